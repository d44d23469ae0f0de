"""The layout of the Fit workspace."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtGui import QResizeEvent

from costfit_gui.settings.catalogue import placed
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.cost import CostPanel
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.descent.workspace import Tabs, experiment_tabs, run_transport
from costfit_gui.ui.fit.both_costs import BothCostsPanel
from costfit_gui.ui.fit.by_hand import ByHandPanel
from costfit_gui.ui.fit.classes import ClassesPanel
from costfit_gui.ui.fit.loss import LossPanel
from costfit_gui.ui.fit.notes import DataNotes
from costfit_gui.ui.fit.panel import FitPanel
from costfit_gui.ui.fit.predict import PredictPanel
from costfit_gui.ui.fit.rows import RowsPanel
from costfit_gui.ui.fit.why import WhyPanel
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.forms.panel import SettingsPanel
from costfit_gui.ui.network.panel import NetworkPanel
from costfit_gui.ui.network.slice import SlicePanel
from costfit_gui.ui.table.panel import TablePanel
from costfit_gui.ui.widgets.cards import Card, Tab
from costfit_gui.ui.workspace import WorkspaceView
from costfit_gui.words.language import _

FEWEST_TABLE_LINES = 8
"""This many lines of text hold the table's title, its headings, a row and the count."""


def own_tabs(session: Session, runner: Runner, runs_editor: KeptRunsEditor) -> list[Tab]:
    return [
        RowsPanel.tab(session, runner, group=_("This step")),
        PredictPanel.tab(session, runner, group=_("This step")),
        WhyPanel.tab(session, runner),
        LossPanel.tab(session, runner, group=_("Loss"), part=_("One row")),
        BothCostsPanel.tab(session, runner, group=_("Loss")),
        ClassesPanel.tab(session, runner),
        *experiment_tabs(session, runner, runs_editor, _("Experiment")),
        ByHandPanel.tab(session, runner, group=_("Experiment")),
    ]


class FitWorkspace(WorkspaceView):
    """Arranges the settings, the table and the plots for gradient descent on data."""

    def __init__(
        self, session: Session, runs_editor: KeptRunsEditor, paste_table: Callable[[], None]
    ) -> None:
        super().__init__(session, "fit")
        runner = session.runners["fit"]
        self.notes, self.table = DataNotes(session), TablePanel(session, paste_table)
        self._controls = SettingsPanel(session, runner, Form(session, placed("fit", "main")), self.notes)
        self._left = self.split("", (Card(self._controls), 1), (Card(self.table), 1), vertical=True)
        fit, history, cost = (Card(kind(session, runner)) for kind in (FitPanel, HistoryPanel, CostPanel))
        tabs = Tabs(session, runner, *own_tabs(session, runner, runs_editor))
        middle = self.split("fit_middle", (fit, 55), (history, 45), vertical=True)
        links = NetworkPanel(session, runner)
        links.weight_chosen.connect(tabs.working.show_weight)
        network = Card(links, SlicePanel.tab(session, runner))
        picture = self.split("", (network, 1), (cost, 1))
        right = self.split("fit_right", (picture, 55), (tabs, 45), vertical=True)
        self.lay_out(
            self.split("fit_columns", (self._left, 21), (middle, 39), (right, 40)),
            run_transport(session, runner),
        )
        self._controls.wanted_height_changed.connect(self._make_room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    @Slot()
    def _make_room(self) -> None:
        """The settings get the height that they need, and the table the rest."""
        total, line = self._left.height(), self.fontMetrics().height()
        wanted = min(
            self._controls.wanted_height + 2 * line + 18,
            max(total - FEWEST_TABLE_LINES * line, total * 3 // 5),
        )
        self._left.setSizes([wanted, total - wanted])
