"""What the Lessons menu does beyond turning pages, and the offer of the first lesson."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.files.lab.lab_file import SUFFIX
from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.state.session import Notice
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.widgets.basic import discard
from costfit_gui.ui.widgets.dialogs import ask_lesson_path, bring_to_front
from costfit_gui.words.language import _

if TYPE_CHECKING:
    from costfit_gui.ui.authoring.editor import LessonEditor

OFFER = "first_lesson"


class InstructorWindows(QObject):
    """Opens the instructor's windows, importing each only when needed to keep start-up light."""

    lab_requested = Signal(object, str, QWidget)
    """The desk asks for a window on a student's lab. This carries the lab, whose it is, and the desk."""

    def __init__(self, lesson_state: LessonState, saver: Saver, window: QWidget) -> None:
        super().__init__(window)
        self._session = lesson_state.session
        self._lesson_state = lesson_state
        self._saver = saver
        self._window = window
        self._opening_table = lesson_state.session.lab.table
        self._editor: LessonEditor | None = None
        lesson_state.changed.connect(self._follow)
        lesson_state.session.document.changed.connect(self._follow)
        lesson_state.session.workspace_changed.connect(self._follow)
        lesson_state.session.runners["fit"].state_changed.connect(self._follow)

    def greet(self) -> None:
        if not (
            preferences().contains(OFFER) or self._lesson_state.opened or self._lesson_state.classroom.handout
        ):
            preferences().setValue(OFFER, "offered")
            self._offer_first_lesson()

    def open_lesson_file(self) -> None:
        if path := ask_lesson_path(self._window):
            self._lesson_state.start_file(path)

    def editor(self, shown_panels: Callable[[], list[str]]) -> "LessonEditor":
        from costfit_gui.ui.authoring.editor import LessonEditor

        self._editor = self._editor or LessonEditor(self._lesson_state, shown_panels, self._window)
        bring_to_front(self._editor)
        return self._editor

    def close_editor(self) -> None:
        """Close the lesson editor. Its draft is stored in the lab, so that stays."""
        if self._editor:
            discard(self._editor)
            self._editor = None

    def make_handout(self) -> None:
        from costfit_gui.ui.classroom.handout_dialog import HandoutDialog

        HandoutDialog(self._window, self._lesson_state).open()

    def hand_in(self) -> None:
        """Save the lab under a name that cannot clash with a classmate's, or with another homework's."""
        if self._lesson_state.insist_on_id():
            self._saver.save_as(
                (self._lesson_state.classroom.file_stem or "lab") + SUFFIX, _("Save your hand-in")
            )

    def mark_hand_ins(self) -> None:
        from costfit_gui.ui.marking.desk import MarkingWindow

        desk = MarkingWindow(self._window)
        desk.lab_requested.connect(self.lab_requested)
        desk.show()

    def _offer_first_lesson(self) -> None:
        text = _("New to cost functions? Lesson 1 takes five minutes, and your own work stays as it is.")
        button = _("Start lesson 1"), lambda: self._lesson_state.start(self._lesson_state.lessons[0])
        self._session.notify(OFFER, Notice(text, buttons=(button,)))

    @Slot()
    def _follow(self) -> None:
        """Withdraw the offer of lesson 1 once the user runs, changes workspace or opens data or a lesson."""
        if (
            self._lesson_state.opened
            or self._lesson_state.shows_overview
            or self._session.lab.table is not self._opening_table
            or self._session.runners["fit"].has_run
            or self._session.screen != "fit"
        ):
            self._session.dismiss(OFFER)
        elif OFFER in self._session.notices:
            self._offer_first_lesson()  # The language may have changed.
