"""What the Lessons menu does beyond turning pages, and the offer of the first lesson."""

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.files.lab.lab_file import SUFFIX
from costfit_gui.lessons.grading import grade_folder
from costfit_gui.state.errand import Errand
from costfit_gui.state.preferences import preferences
from costfit_gui.state.session import Notice
from costfit_gui.state.tutor import Tutor
from costfit_gui.ui.classroom.handout_dialog import HandoutDialog, ask_lesson_path
from costfit_gui.ui.classroom.marks_dialog import MarksDialog
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.widgets.dialogs import ask_folder, ask_open_path
from costfit_gui.words.language import _

OFFER = "first_lesson"


class Teaching(QObject):
    def __init__(self, tutor: Tutor, saver: Saver, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._tutor, self._saver, self._window = tutor.session, tutor, saver, window
        self._grading, self._opening_table = Errand(tutor.session, "marking", self), tutor.session.lab.table
        tutor.changed.connect(self._follow)
        tutor.session.document.changed.connect(self._follow)

    def greet(self) -> None:
        if not (preferences().contains(OFFER) or self._tutor.opened or self._tutor.classroom.handout):
            preferences().setValue(OFFER, "offered")
            self._offer_first_lesson()

    def open_lesson_file(self) -> None:
        if path := ask_lesson_path(self._window):
            self._tutor.start_file(path)

    def make_handout(self) -> None:
        HandoutDialog(self._window, self._tutor).open()

    def hand_in(self) -> None:
        """Save as, under a name that cannot clash with a classmate's."""
        if self._tutor.insist_on_id():
            self._saver.save_as((self._tutor.classroom.file_stem or "lab") + SUFFIX, _("Save your hand-in"))

    def mark_folder(self) -> None:
        handout = ask_open_path(self._window, _("Choose the handout"), f"{_('costfit lab')} (*{SUFFIX})")
        if handout and (folder := ask_folder(self._window, _("Choose the folder of hand-ins"))):
            self._grading.start(
                _("Marking the hand-ins…"),
                lambda worker: grade_folder(handout, folder, worker.checkpoint, worker.report),
                lambda sheet: MarksDialog(self._window, sheet).show(),
            )

    def _offer_first_lesson(self) -> None:
        text = _("New to cost functions? Lesson 1 takes five minutes, and your own work stays as it is.")
        button = _("Start lesson 1"), lambda: self._tutor.start(self._tutor.lessons[0])
        self._session.notify(OFFER, Notice(text, buttons=(button,)))

    @Slot()
    def _follow(self) -> None:
        """Whoever brings data has found their way, and needs the room."""
        if (
            self._tutor.opened
            or self._tutor.shows_overview
            or self._session.lab.table is not self._opening_table
        ):
            self._session.dismiss(OFFER)
        elif OFFER in self._session.notices:
            self._offer_first_lesson()  # The language may have changed.
