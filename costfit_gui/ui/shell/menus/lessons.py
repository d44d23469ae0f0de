"""The Lessons menu, with the student's progress."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction

from costfit_gui.lessons.course import answered_count
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.shell.menus.menu import Menu
from costfit_gui.ui.widgets.basic import menu_text
from costfit_gui.words.language import _


class LessonsMenu(Menu):
    """Lists the lessons with the number of tasks answered, and the instructor's commands."""

    def __init__(self, services: Services, shown_panels: Callable[[], list[str]]) -> None:
        super().__init__(_("&Lessons"))
        self._lesson_state = services.lesson_state
        teaching = services.teaching
        self._has_changed = ChangeTracker()
        self._lessons: list[QAction] = []
        self._divider = self.addSeparator()
        self._leave = self.add("leave_lesson", _("&Leave the lesson"), self._lesson_state.leave)
        self.add("overview", _("&Name, ID and progress"), self._lesson_state.show_overview)
        self.add("present", _("&Present"), self._lesson_state.present, "F5")
        self.addSeparator()
        self._for_authors = [
            self.add("open_lesson", _("&Open a lesson file…"), teaching.open_lesson_file),
            self.add(
                "add_page",
                _("&Add this view as a page"),
                lambda: teaching.editor(shown_panels).add_view(),
                "Ctrl+Shift+A",
            ),
            self.add("edit_lesson", _("&Write a lesson…"), lambda: teaching.editor(shown_panels)),
        ]
        self.add("make_handout", _("Make a &handout…"), teaching.make_handout)
        self._mark = self.add("mark", _("&Mark hand-ins…"), teaching.mark_hand_ins)
        self.aboutToShow.connect(self._list_lessons)
        self._lesson_state.changed.connect(self._enable)

    @Slot()
    def _enable(self) -> None:
        self._leave.setEnabled(bool(self._lesson_state.opened))
        for action in (*self._for_authors, self._mark):
            action.setEnabled(self._lesson_state.classroom.handout is None)

    @Slot()
    def _list_lessons(self) -> None:
        progress = [
            (lesson, answered_count(lesson, self._lesson_state.classroom))
            for lesson in self._lesson_state.lessons
        ]
        if not self._has_changed("entries", progress):
            return
        for action in self._lessons:
            self.removeAction(action)
            action.setObjectName("")
            action.deleteLater()
        self._lessons = []
        for number, (lesson, answered) in enumerate(progress, 1):
            count = f"\t{answered}/{len(list(lesson.tasks))}" if answered else ""
            text = menu_text(f"{number}. {lesson.title}") + count
            self._lessons.append(
                self.add(f"lesson:{lesson.id}", text, partial(self._lesson_state.start, lesson))
            )
            self.insertAction(self._divider, self._lessons[-1])
