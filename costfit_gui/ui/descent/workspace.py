"""The parts of a workspace that runs a descent, and the layout of Any function."""

from functools import partial

from PySide6.QtCore import Slot

from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.state.statuses import run_status
from costfit_gui.ui.descent.cost import CostPanel
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.descent.runs import RunsPanel
from costfit_gui.ui.descent.step import StepPanel
from costfit_gui.ui.descent.sweep import SweepPanel
from costfit_gui.ui.forms.panel import SettingsPanel
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.cards import Card, Tab
from costfit_gui.ui.workspace import WorkspaceView
from costfit_gui.words.language import _


class Tabs(Card):
    """A card of descent panels whose open tab is a view option, so that a lesson can choose it."""

    def __init__(self, session: Session, runner: Runner, *others: Tab) -> None:
        working = StepPanel(session, runner)
        super().__init__(working, *others, group=_("This step"), part=_("Working"))
        self.working = working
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


def experiment_tabs(
    session: Session, runner: Runner, runs_editor: KeptRunsEditor, group: str = ""
) -> list[Tab]:
    return [
        RunsPanel.tab(session, runner, runs_editor, group=group),
        SweepPanel.tab(session, runner, group=group),
    ]


def run_transport(session: Session, runner: Runner) -> Transport:
    def position() -> str:
        text = _("step {step} of {total}") if runner.has_run else _("step {step}")
        return text.format(step=f"{runner.position:,}", total=f"{runner.playback.steps:,}")

    purpose = _("Run gradient descent from the start (Ctrl+R)")
    return Transport(session, runner, purpose, position, partial(run_status, session, runner))


class FunctionWorkspace(WorkspaceView):
    """Arranges the panels for gradient descent on a typed function, with no data."""

    def __init__(self, session: Session, runs_editor: KeptRunsEditor) -> None:
        super().__init__(session, "function")
        runner = session.runners["function"]
        settings, cost, history = (
            Card(kind(session, runner)) for kind in (SettingsPanel, CostPanel, HistoryPanel)
        )
        right = self.split(
            "function_right",
            (history, 50),
            (Tabs(session, runner, *experiment_tabs(session, runner, runs_editor)), 50),
            vertical=True,
        )
        self.lay_out(
            self.split("function_columns", (settings, 22), (cost, 44), (right, 34)),
            run_transport(session, runner),
        )
