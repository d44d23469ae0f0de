"""The offer to bring back work that a crash left unsaved. On a shared PC it may be somebody else's."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.files.lab.lab_file import load_lab
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.state.job_with_progress import JobWithProgress
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.remembered.recovery import Recovery, RecoveryFolder
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.widgets.dialogs import Button, ask, ask_text
from costfit_gui.words.language import _


class RecoveryOffer(QObject):
    """Keeps a recovery copy of the lab, and offers each copy that a crash left behind."""

    def __init__(self, session: Session, saver: Saver, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._saver, self._window = session, saver, window
        self.recovery = Recovery(session.document, self)
        self._progress_job, self._naming = JobWithProgress(session, "recovering", self), Job(self)
        self.recovery.failed.connect(self._warn)

    def start(self) -> None:
        self.recovery.find_orphans()
        self._offer_next()

    def _offer_next(self) -> None:
        self._progress_job.cancel()
        self._session.dismiss("recovery")
        if self.recovery.orphans:
            offer = partial(self._offer, self.recovery.orphans[0])
            self._naming.start(
                partial(_name_of, self.recovery.orphans[0]), offer, failed=lambda _cause: offer("")
            )

    def _offer(self, orphan: RecoveryFolder, name: str) -> None:
        time = datetime.fromtimestamp(orphan.written_at).strftime("%Y-%m-%d %H:%M")
        about = {"name": isolated(name[:80]) or _("Untitled"), "time": time}
        text = _("costfit did not close properly. It kept unsaved work on “{name}” from {time}.")
        buttons = (
            (_("Recover"), partial(self._recover, orphan)),
            (_("Not mine"), partial(self._pass_over, orphan)),
            (_("Discard…"), partial(self._discard, orphan, about)),
        )
        self._session.notify("recovery", Notice(text.format(**about), "warning", buttons))

    def _recover(self, orphan: RecoveryFolder) -> None:
        def accept(lab: Lab) -> None:
            if self._is_owner(lab.classroom) and self._saver.may_discard():
                self._session.document.open(lab, is_modified=True)
                self.recovery.take_over(orphan)
                self._offer_next()

        self._progress_job.start(
            _("Recovering your work…"), lambda worker: load_lab(orphan.path, worker.checkpoint), accept
        )

    def _is_owner(self, classroom: Classroom) -> bool:
        signature = plain_id(classroom.student_id) or plain_id(classroom.student_name)
        if not signature:
            return True
        if plain_id(classroom.student_id):
            typed = ask_text(self._window, _("This work has a student ID. Enter your student ID to open it:"))
        else:
            typed = ask_text(self._window, _("This work has a student’s name. Enter your name to open it:"))
        if typed is not None and plain_id(typed) != signature:
            text = _("That work has a different ID or name, so it was not opened. It is kept for its owner.")
            self._session.notify("recovering", Notice(text, "warning"))
        return plain_id(typed or "") == signature

    def _pass_over(self, orphan: RecoveryFolder) -> None:
        self.recovery.pass_over(orphan)
        self._offer_next()

    def _discard(self, orphan: RecoveryFolder, about: dict[str, str]) -> None:
        question = _(
            "Discard the work on “{name}” from {time}? This is its only copy, and it may be somebody else’s."
        )
        answers = {Button.Cancel: _("&Keep it"), Button.Discard: _("&Discard it")}
        self._progress_job.cancel()
        if ask(self._window, question.format(**about), answers) == Button.Discard:
            self.recovery.discard(orphan)
            self._offer_next()

    @Slot(str)
    def _warn(self, cause: str) -> None:
        text = _("costfit cannot keep a copy of your work in case of a crash, so save often. {cause}")
        self._session.notify("no_recovery", Notice(text.format(cause=cause), "warning"))


def _name_of(orphan: RecoveryFolder, worker: Worker) -> str:
    """Return a name for recovered work. Signed work goes by its title, as its file names the student."""
    lab = load_lab(orphan.path, worker.checkpoint)
    classroom = lab.classroom
    title = (classroom.handout and classroom.handout.title) or Course(lab, worker.checkpoint).own_work.title
    return title if classroom.file_stem else orphan.file_name or title
