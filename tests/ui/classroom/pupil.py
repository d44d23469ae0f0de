"""A student who also knows their way around a lesson."""

from pypdf import PdfReader
from PySide6.QtWidgets import QAbstractButton

from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.ui.marking.desk import MarkingWindow
from tests.ui.student import Student


class Pupil(Student):
    def __init__(self, shell):
        super().__init__(shell)
        self.lesson_state, self.paths = self.services.lesson_state, []

    @property
    def side(self):
        return self.contents.side.view

    def task(self, name):
        return next(view for view in self.side.tasks if view.task.id == name)

    def feedback(self, view):
        return plain_text(view.remark.source) if view.feedback.isVisible() else ""

    def press_button(self, parent, text):
        buttons = parent.findChildren(QAbstractButton)
        self.click(next(each for each in buttons if each.text() == text and each.isVisible()))

    def reopen(self, path):
        """Whatever is unsaved is given up."""
        self.session.document.mark_saved(self.session.lab, None)
        self.services.opener.open_path(path)
        self.settle()

    def sign(self, name, student_id):
        self.type(self.side.name, name)
        self.type(self.side.student_id, student_id)

    def open_desk(self):
        """It takes the handout and the folder from `paths`."""
        self.menu("mark")
        desk = self.window.findChild(MarkingWindow)
        desk.activateWindow()
        self.click(desk.buttons["handout"])
        desk.buttons["place"].menu().actions()[0].trigger()
        self.settle()
        return desk

    def report(self, path):
        """The text of the exported PDF, with single spaces."""
        self.paths.append(path)
        self.menu("report")
        return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
