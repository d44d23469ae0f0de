"""The Lessons menu, with the student's progress."""

from functools import partial

from PySide6.QtCore import Slot

from costfit_gui.lessons.course import answered_count
from costfit_gui.state.changes import Changes
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.shell.menus.menu import Menu
from costfit_gui.ui.widgets.basic import menu_text
from costfit_gui.words.language import _


class LessonsMenu(Menu):
    def __init__(self, services: Services) -> None:
        super().__init__(_("&Lessons"))
        self._tutor, self._teaching, self._has_changed = services.tutor, services.teaching, Changes()
        self.aboutToShow.connect(self._fill)

    @Slot()
    def _fill(self) -> None:
        tutor, teaching = self._tutor, self._teaching
        progress = [(lesson, answered_count(lesson, tutor.classroom)) for lesson in tutor.lessons]
        if not self._has_changed("entries", progress, bool(tutor.opened), tutor.classroom.handout):
            return
        for action in self.actions():  # One of them may be what called, so `clear` would come too soon.
            self.removeAction(action)
            action.setObjectName("")
            action.deleteLater()
        for number, (lesson, answered) in enumerate(progress, 1):
            count = f"\t{answered}/{len(list(lesson.tasks))}" if answered else ""
            self.add(
                f"lesson:{lesson.id}",
                menu_text(f"{number}. {lesson.title}") + count,
                partial(tutor.start, lesson),
            )
        self.addSeparator()
        self.add("leave_lesson", _("&Leave the lesson"), tutor.leave).setEnabled(bool(tutor.opened))
        self.add("overview", _("&Name, ID and progress"), tutor.show_overview)
        self.addSeparator()
        open_file = self.add("open_lesson", _("&Open a lesson file…"), teaching.open_lesson_file)
        open_file.setEnabled(tutor.classroom.handout is None)
        self.add("make_handout", _("Make a &handout…"), teaching.make_handout)
        self.add("mark", _("&Mark hand-ins…"), teaching.mark_folder)
