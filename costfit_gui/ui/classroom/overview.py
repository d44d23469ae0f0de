"""Between lessons: who the student is, how far they have come, and the hand-in."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFormLayout, QPushButton, QSizePolicy, QWidget

from costfit_gui.lessons.course import answered_count, depends_on_id, reopened_by
from costfit_gui.lessons.records import COST_OF_A_TRY_TIP, COUNTING_TITLES
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.classroom.page import heading, rule
from costfit_gui.ui.widgets.basic import (
    add_field,
    column,
    describe,
    label,
    menu_text,
    plain_tip,
    push_button,
    row,
    scrolling,
    tool_button,
)
from costfit_gui.ui.widgets.dialogs import Button, ask
from costfit_gui.ui.widgets.fields import TextField
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.refusals import listed

LONGEST_NAME = 100


class Overview(QWidget):
    """The side panel's view between lessons: the name and ID, the list of lessons, and the hand-in."""

    def __init__(
        self, lesson_state: LessonState, hand_in: Callable[[], None], report: Callable[[], None]
    ) -> None:
        super().__init__()
        self._lesson_state, handout = lesson_state, lesson_state.classroom.handout
        self.name, self.student_id, form = TextField(), TextField(), QFormLayout()
        for title, field in ((_("Name"), self.name), (_("Student ID"), self.student_id)):
            field.setMaxLength(LONGEST_NAME)
            add_field(form, title, field, _("Your name and ID are written in your hand-in and your report."))
        self.name.edited.connect(lambda text: lesson_state.sign(text, lesson_state.classroom.student_id))
        self.student_id.edited.connect(self._change_id)
        notes = []
        if handout and depends_on_id(lesson_state.lessons, lesson_state.classroom):
            note = _("Your numbers depend on your ID, so check it before you begin.")
            notes.append(label(note, "muted", wrap=True))
        if handout:
            notes.append(label(_(COUNTING_TITLES[handout.counting]) + ".", "muted", wrap=True))
            notes[-1].setToolTip(plain_tip(_(COST_OF_A_TRY_TIP)) if handout.counting == "falling" else "")

        self.starts, self._counts = {}, {}
        rows = [row(None, label(_("answered"), "muted"))]
        for number, lesson in enumerate(lesson_state.lessons, 1):
            start = QPushButton(menu_text(f"{number}. {lesson.title}"), flat=True, autoDefault=True)
            start.setStyleSheet("text-align: left; padding: 3px")
            start.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            describe(start, str(lesson.title))
            start.clicked.connect(partial(self._start, number - 1))
            self.starts[lesson.id], self._counts[lesson] = start, label(role="muted")
            describe(self._counts[lesson], _("Tasks answered"))
            rows.append(row(start, self._counts[lesson], grow=start))
        key = _("The counts include wrong answers. Open a lesson to see which are right.")
        rows.append(row(label(key, "muted", wrap=True)))
        sheet = column(form, *notes, rule(), column(*rows, spacing=0), None, spacing=8, margins=(4, 4, 4, 0))
        area = scrolling(sheet)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        head = heading((handout and handout.title[:LONGEST_NAME]) or _("Lessons"))
        close = tool_button("×", _("Hide this panel"), lambda: lesson_state.show_overview(False))
        self.report = tool_button(_("PDF report…"), _("Export your figures and answers"), report)
        tip = _("Save this lab under your ID, to give to your instructor")
        self.hand_in = push_button(_("Save hand-in…"), tip, hand_in, autoDefault=True)
        bottom = row(self.report, None, self.hand_in)
        self.setLayout(column(row(head, close, grow=head), area, bottom, grow=area))
        self.hand_in.setVisible(handout is not None)
        self.setFocusProxy(self.name)
        lesson_state.changed.connect(self._refresh)
        self._refresh()

    def retire(self) -> None:
        for field in (self.name, self.student_id):
            field.blockSignals(True)

    def _start(self, place: int, _checked: bool = False) -> None:
        """Starts the lesson at this index. It is looked up afresh, since its numbers follow the ID."""
        self._lesson_state.start(self._lesson_state.lessons[place])

    def _change_id(self, student_id: str) -> None:
        reopened = reopened_by(student_id, self._lesson_state.classroom)
        question = ngettext(
            "Your numbers depend on your ID. With the ID “{id}” you get other numbers, "
            "so {count} answer is cleared and its task reopened, in: {lessons}.",
            "Your numbers depend on your ID. With the ID “{id}” you get other numbers, "
            "so {count} answers are cleared and their tasks reopened, in: {lessons}.",
            len(reopened),
        )
        lessons = listed(list(dict.fromkeys(str(lesson.title) for lesson, _task in reopened)))
        question = question.format(id=student_id, count=len(reopened), lessons=lessons)
        answers = {Button.Cancel: _("&Keep the old ID"), Button.Yes: _("&Change the ID")}
        if not reopened or ask(self, question, answers) == Button.Yes:
            self._lesson_state.sign(self._lesson_state.classroom.student_name, student_id)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        classroom = self._lesson_state.classroom
        self.name.show_value(classroom.student_name)
        self.student_id.show_value(classroom.student_id)
        for lesson, count in self._counts.items():
            total = len(list(lesson.tasks))
            count.setText(f"{answered_count(lesson, classroom)}/{total}" if total else "")
