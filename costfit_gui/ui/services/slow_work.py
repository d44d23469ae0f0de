"""Progress and Cancel for background work that has none of its own, once it has taken a second."""

from PySide6.QtCore import QObject, QTimer, Slot
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.jobs import Job, jobs_older_than, on_each_beat
from costfit_gui.state.running.landscape import Landscape
from costfit_gui.state.running.results_updater import ResultsUpdater
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.running.study_updater import StudyUpdater
from costfit_gui.state.running.sweep import AlphaSweep
from costfit_gui.state.session import ENDLESS, Notice, Session
from costfit_gui.state.statistics_updater import StatisticsUpdater
from costfit_gui.ui.fit.rivals import RivalFits
from costfit_gui.ui.table.commands import TableCommands
from costfit_gui.ui.table.model import DataModel
from costfit_gui.words.language import N_, _

KEY = "slow_work"
PATIENCE_SECONDS = 1.0
TEXTS: dict[type, str] = {
    Runner: N_("Preparing the fit…"),
    ResultsUpdater: N_("Working out the results…"),
    StudyUpdater: N_("Fitting the training sets…"),
    AlphaSweep: N_("Trying each α…"),
    KeptRunsEditor: N_("Comparing…"),
    RivalFits: N_("Comparing…"),
    Landscape: N_("Drawing the cost…"),
    StatisticsUpdater: N_("The rows are being counted…"),
    DataModel: N_("Sorting the rows…"),
    TableCommands: N_("Copying the cells…"),
}
"""What the jobs of each kind of owner are doing."""


class SlowWork(QObject):
    """Shows one notice for all such work. What is cancelled waits for Start again, or for a change."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._held: list[Job] = []
        self._text = ""
        self._while_held = QTimer(self, interval=200)  # An owner may drop its work while no job runs.
        self._while_held.timeout.connect(self._follow)
        on_each_beat(self._follow)

    def _slow_jobs(self) -> list[Job]:
        return [job for job in jobs_older_than(PATIENCE_SECONDS) if job.is_busy and self._covers(job)]

    def _covers(self, job: Job) -> bool:
        """A run has Stop, and the search for an equation's parameters has Cancel in the status."""
        if isinstance(owner := job.parent(), Runner):
            if owner.workspace == "function":  # No other workspace waits for it.
                return owner.is_preparing and owner is self._session.player
            return owner.is_preparing and not self._session.lab.model.equation
        return type(owner) in TEXTS

    @Slot()
    def _follow(self) -> None:
        session, slow = self._session, self._slow_jobs()
        self._held = [job for job in self._held if isValid(job) and job.is_held]
        text = (
            _(TEXTS[type(slow[0].parent())]) if slow else _("The work was cancelled.") if self._held else ""
        )
        if text == self._text:
            return
        self._text = text
        self._while_held.start() if self._held else self._while_held.stop()
        session.player.state_changed.emit()  # The status says whether its work was cancelled.
        if slow:
            session.notify(KEY, Notice(text, "info", ((_("Cancel"), self._cancel),), ENDLESS))
        elif self._held:
            session.notify(KEY, Notice(text, "warning", ((_("Start again"), self._start_again),)))
        else:
            session.dismiss(KEY)

    def _cancel(self) -> None:
        for job in self._slow_jobs():
            job.hold()
            self._held.append(job)
        self._follow()

    def _start_again(self) -> None:
        for job in self._held:
            if isValid(job) and job.is_held:
                job.start_waiting()
        self._follow()
