"""The layout of the two descent workspaces."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from costfit_gui.state.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.contained import contained
from costfit_gui.ui.controls.panel import ControlsPanel
from costfit_gui.ui.data_table.panel import TablePanel
from costfit_gui.ui.panels.base import DescentPanel
from costfit_gui.ui.panels.both_costs import BothCostsPanel
from costfit_gui.ui.panels.by_hand import ByHandPanel
from costfit_gui.ui.panels.classes import ClassesPanel
from costfit_gui.ui.panels.cost import CostPanel
from costfit_gui.ui.panels.fit import FitPanel
from costfit_gui.ui.panels.history import HistoryPanel
from costfit_gui.ui.panels.loss import LossPanel
from costfit_gui.ui.panels.rows import RowsPanel
from costfit_gui.ui.panels.runs import RunsPanel
from costfit_gui.ui.panels.step import StepPanel
from costfit_gui.ui.panels.sweep import SweepPanel
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.basic import column
from costfit_gui.ui.widgets.cards import Card, Split

FIT_TABS = StepPanel, RowsPanel, LossPanel, ClassesPanel, BothCostsPanel, ByHandPanel, RunsPanel, SweepPanel
FUNCTION_TABS = StepPanel, RunsPanel, SweepPanel


class Tabs(Card):
    """The open tab is one of the runner's view options, so that a lesson can choose it."""

    def __init__(self, runner: Runner, *panels: DescentPanel) -> None:
        super().__init__(*panels)
        self._runner, self._name = runner, ""
        runner.frame_changed.connect(self._follow)
        self._follow()

    def choose(self, name: str) -> None:
        self._name = ""
        self._runner.set_options(tab=name)

    @Slot()
    def _follow(self) -> None:
        if self._runner.options.tab != self._name:
            self._name = self._runner.options.tab
            self.show_panel(self._name)


class FitWorkspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        runner = session.runners["fit"]
        self._controls = ControlsPanel(session, runner)
        self._left = Split(
            session, "", (Card(self._controls), 1), (Card(TablePanel(session)), 1), vertical=True
        )
        fit, history, cost = (Card(kind(session, runner)) for kind in (FitPanel, HistoryPanel, CostPanel))
        tabs = Tabs(runner, *(kind(session, runner) for kind in FIT_TABS))
        middle = Split(session, "fit_middle", (fit, 55), (history, 45), vertical=True)
        right = Split(session, "fit_right", (cost, 55), (tabs, 45), vertical=True)
        columns = Split(session, "fit_columns", (self._left, 21), (middle, 39), (right, 40))
        self.transport = Transport(session, runner)
        self.setLayout(column(columns, self.transport, grow=columns, spacing=6))
        self._controls.wanted_height_changed.connect(self._make_room)

    @contained
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    @Slot()
    def _make_room(self) -> None:
        """The settings get the height that they need, and the table the rest."""
        total = self._left.height()
        wanted = min(self._controls.wanted_height + 2 * self.fontMetrics().height() + 18, total * 4 // 5)
        self._left.setSizes([wanted, total - wanted])


class FunctionWorkspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        runner = session.runners["function"]
        controls, cost, history = (
            Card(kind(session, runner)) for kind in (ControlsPanel, CostPanel, HistoryPanel)
        )
        tabs = Tabs(runner, *(kind(session, runner) for kind in FUNCTION_TABS))
        right = Split(session, "function_right", (history, 50), (tabs, 50), vertical=True)
        columns = Split(session, "function_columns", (controls, 22), (cost, 44), (right, 34))
        self.transport = Transport(session, runner)
        self.setLayout(column(columns, self.transport, grow=columns, spacing=6))
