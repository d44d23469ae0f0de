"""The Lessons menu, the lesson beside the workspace, and the PDF report."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.files.lab_file import SUFFIX
from costfit_gui.lessons.course import Course, Marks, answered_count
from costfit_gui.lessons.grading import grade_folder
from costfit_gui.lessons.lesson import Lesson
from costfit_gui.state.jobs import Task
from costfit_gui.state.preferences import preferences
from costfit_gui.state.session import Notice
from costfit_gui.state.tutor import Tutor
from costfit_gui.ui.actions.errand import Errand
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.actions.files import Files
from costfit_gui.ui.classroom.handout_dialog import HandoutDialog, ask_lesson_path
from costfit_gui.ui.classroom.marks_dialog import MarksDialog
from costfit_gui.ui.classroom.side_panel import SidePanel
from costfit_gui.ui.typing import commit_typing
from costfit_gui.ui.widgets.basic import menu_text
from costfit_gui.ui.widgets.dialogs import ask_folder, ask_open_path, ask_save_path
from costfit_gui.words.language import UserError, _

if TYPE_CHECKING:
    from costfit_gui.ui.window import Window

OFFER = "first_lesson"


class ClassroomActions(Feature):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.tutor = Tutor(self.session)
        self.panel: SidePanel
        self._menu: QMenu
        self._listed: object = None
        self._reporting = Errand(self.session, "report", self)
        self._grading = Errand(self.session, "marking", self)
        self._opening_table = self.session.lab.table
        self.tutor.changed.connect(self._follow_tutor)
        self.session.document.changed.connect(self._withdraw_offer)

    def build(self, menus: Menus) -> None:
        self.panel = SidePanel(self.window, self.tutor, self._hand_in, self._export_report)
        self.window.side.addWidget(self.panel)
        self._menu, self._listed = menus.lessons, None
        add_action(menus.file, "report", _("Export a &PDF report…"), self._export_report)
        self.tutor.refresh()
        if OFFER in self.session.notices:
            self._offer_first_lesson()

    def start(self) -> None:
        settings = preferences()
        if not (settings.contains(OFFER) or self.tutor.opened or self.tutor.classroom.handout):
            settings.setValue(OFFER, "offered")
            self._offer_first_lesson()

    def _offer_first_lesson(self) -> None:
        text = _("New to cost functions? Lesson 1 takes five minutes, and your own work stays as it is.")
        button = _("Start lesson 1"), lambda: self.tutor.start(self.tutor.lessons[0])
        self.session.notify(OFFER, Notice(text, buttons=(button,)))

    @Slot()
    def _withdraw_offer(self) -> None:
        """Whoever brings data has found their way, and needs the room."""
        if self.session.lab.table is not self._opening_table:
            self.session.dismiss(OFFER)

    @Slot()
    def _follow_tutor(self) -> None:
        tutor = self.tutor
        if tutor.opened or tutor.shows_overview:
            self.session.dismiss(OFFER)
        progress = [(lesson, answered_count(lesson, tutor.classroom)) for lesson in tutor.lessons]
        if (listed := (progress, bool(tutor.opened), tutor.classroom.handout)) != self._listed:
            self._listed = listed
            self._fill_menu(progress)

    def _fill_menu(self, progress: list[tuple[Lesson, int]]) -> None:
        menu, tutor = self._menu, self.tutor
        for action in menu.actions():  # One of them may be what called, so `clear` would come too soon.
            menu.removeAction(action)
            action.setObjectName("")
            action.deleteLater()
        for number, (lesson, answered) in enumerate(progress, 1):
            text = menu_text(f"{number}. {lesson.title}")
            count = f"\t{answered}/{len(list(lesson.tasks))}" if answered else ""
            add_action(menu, f"lesson:{lesson.id}", text + count, partial(tutor.start, lesson))
        menu.addSeparator()
        leave = add_action(menu, "leave_lesson", _("&Leave the lesson"), tutor.leave)
        leave.setEnabled(bool(tutor.opened))
        add_action(menu, "overview", _("&Name, ID and progress"), tutor.show_overview)
        menu.addSeparator()
        open_file = add_action(menu, "open_lesson", _("&Open a lesson file…"), self._open_lesson_file)
        open_file.setEnabled(tutor.classroom.handout is None)
        add_action(
            menu, "make_handout", _("Make a &handout…"), lambda: HandoutDialog(self.window, tutor).open()
        )
        add_action(menu, "mark", _("&Mark hand-ins…"), self._mark_folder)

    def _open_lesson_file(self) -> None:
        if path := ask_lesson_path(self.window):
            self.tutor.start_file(path)

    def _hand_in(self) -> None:
        """Save as, under a name that cannot clash with a classmate's."""
        commit_typing()
        if self.tutor.insist_on_id():
            name = (self.tutor.classroom.file_stem or "lab") + SUFFIX
            self.window.feature(Files).saver.save_as(name, _("Save your hand-in"))

    def _export_report(self) -> None:
        commit_typing()
        name = (self.tutor.classroom.file_stem or "report") + ".pdf"
        if path := ask_save_path(self.window, _("Export a PDF report"), name, _("PDF document")):
            if (runner := self.session.runner) and not runner.has_run and not runner.tries:
                runner.go_to(math.inf)  # A report of the bare start would say nothing.
            self._report_to(path)

    def _report_to(self, path: Path) -> None:
        from costfit_gui.ui.classroom.report import write_report  # It brings in every workspace.

        lab = self.session.lab

        def write(marks: Marks) -> None:
            runner = self.session.runner
            if self.session.lab is not lab or (runner and not runner.is_settled):
                self._report_to(path)
                return
            try:
                write_report(self.window, path, marks)
            except UserError as error:
                self.session.notify("report", Notice(str(error), "error"))
            else:
                self._reporting.confirm(_("Saved “{file}”.").format(file=path.name))

        text = _("Saving “{file}”…").format(file=path.name)

        def work(task: Task) -> Marks:
            while (runner := self.session.runner) and runner.is_computing:
                task.checkpoint()
                task.msleep(20)
            return Course(lab, task.checkpoint).marks()

        self._reporting.start(text, work, write)

    def _mark_folder(self) -> None:
        handout = ask_open_path(self.window, _("Choose the handout"), f"{_('costfit lab')} (*{SUFFIX})")
        if handout and (folder := ask_folder(self.window, _("Choose the folder of hand-ins"))):
            self._grading.start(
                _("Marking the hand-ins…"),
                lambda task: grade_folder(handout, folder, task.checkpoint, task.report),
                lambda sheet: MarksDialog(self.window, sheet).show(),
            )
