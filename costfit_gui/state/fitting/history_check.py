"""Check my numbers: the student's history, and a verdict that follows it and the settings."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.checking.models import prepare_for_check
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.student_history.history import parse_history, read_history
from costfit_gui.settings.catalogue import compared_with
from costfit_gui.settings.compared import compared_sentence
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.session import Notice, NoticeKind
from costfit_gui.words.checking.verdict import reading_notes, verdict_sentence
from costfit_gui.words.language import _

TYPING_PAUSE_MS = 200
QUIET_MS = 150
KINDS: dict[str, NoticeKind] = {
    "match": "good",
    "fault": "error",
    "ambiguous": "warning",
    "unknown": "warning",
}


class HistoryCheck(QObject):
    """Compares the history from a student's own program with the lab's descent, in the background."""

    changed = Signal()

    def __init__(self, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._runner, self._is_active = runner, False
        self.source: str | Path = ""
        self.roles: dict[str, str] = {}
        """The role that the user chose for a column of the history, by the column's label."""
        self.typed_alpha: float | None = None
        """The α that the user said is in their program. It is trusted, and the lab's is not."""
        self.verdict, self.notes = Notice(""), ""
        self.finding: Finding | None = None
        self._job, self._has_changed = Job(self), ChangeTracker()
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._pause.timeout.connect(self._check)
        self._slow.timeout.connect(self._say_busy)
        runner.frame_changed.connect(self._check)

    @property
    def is_settled(self) -> bool:
        return not (self._pause.isActive() or self._job.is_busy)

    def set_source(self, source: str | Path) -> None:
        if self.source and not source:
            self.typed_alpha = None  # The next history may be that of another α.
        self.source, self.roles = source, self.roles if source else {}
        self._pause.start() if source else self._pause.stop()
        self.set_active(self._is_active)

    def set_role(self, label: str, role: str) -> None:
        """Gives a column a role. Any other column loses that role, unless it is "weight" or "aside"."""
        kept = {each: old for each, old in self.roles.items() if old != role or role in ("weight", "aside")}
        self.roles = kept | {label: role}
        self.set_active(self._is_active)

    def set_typed_alpha(self, alpha: float | None) -> None:
        self.typed_alpha = alpha
        self.set_active(self._is_active)

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        self._job.cancel()
        self._has_changed.forget()  # A file that is opened again may have changed.
        self._check()

    @Slot()
    def _check(self) -> None:
        """Starts the comparison if its inputs have changed. It is called for every frame."""
        if not self._is_active or self._pause.isActive():
            return
        frame, refusal, lab = self._runner.frame, self._runner.refusal, self._runner.document.lab
        source, roles, alpha = self.source, self.roles, self.typed_alpha
        run = replace(frame.trace.run if frame else lab.fit_runs.current, mistake=None, stop_early=True)
        if alpha:
            run = replace(run, alpha=alpha, earlier_alphas=())
        if not self._has_changed("run", frame.problem if frame else (lab.table, lab.model), run, refusal):
            return
        self._job.cancel()
        if (problem := self._problem()) is None:
            self._say(_("There is no run to compare with. {cause}").format(cause=refusal), "warning")
        elif isinstance(source, str) and not source.strip():
            text = _(
                "Open the data and choose the model of your own program. Then paste its J, "
                "its w and b, or all three: as a table, or just as they were printed."
            )
            self._say(text, "info", compared_with(problem, run))
        else:

            def work(worker: Worker) -> Finding:
                pause = worker.checkpoint
                history = (
                    read_history(source, pause, roles)
                    if isinstance(source, Path)
                    else parse_history(source, pause, roles)
                )
                return check_history(problem, run, history, pause, trusted=["alpha"] if alpha else [])

            def show(finding: Finding) -> None:
                notes = "\n".join([compared_sentence(problem, finding), *reading_notes(finding)[1:]])
                is_in_doubt = finding.outcome == "match" and finding.inferred.alpha
                kind = "warning" if is_in_doubt else KINDS[finding.outcome]
                self._say(verdict_sentence(finding), kind, notes, finding)

            def refuse(sentence: str) -> None:
                self.roles = {}  # With no verdict, there would be nowhere to take a correction back.
                self._say(sentence, "warning")

            self._job.start(work, show, failed=refuse)
            self._slow.start()

    def _problem(self) -> Fit | None:
        """Returns the problem of the run in view.

        A table of one row has no run, but a descent on it can be checked, so its problem is prepared here.
        """
        frame, lab = self._runner.frame, self._runner.document.lab
        if frame:
            return frame.problem if has_rows(frame.problem) else None
        if lab.table.row_count == 1 and lab.model.kind.takes("intercept"):
            with suppress(Refusal):
                problem = prepare_for_check(lab.table, lab.model)
                problem.start_from(lab.fit_runs.current.start)
                return problem
        return None

    @Slot()
    def _say_busy(self) -> None:
        if self._job.is_busy:
            self._say(_("Checking…"), "info")

    def _say(self, sentence: str, kind: NoticeKind, notes: str = "", finding: Finding | None = None) -> None:
        self.verdict, self.notes, self.finding = Notice(sentence, kind), notes, finding
        self.changed.emit()
