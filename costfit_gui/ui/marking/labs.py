"""Open homework, one student at a time: their fit and their text, beside the points for each criterion."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from costfit_gui.lessons.desk.grading import HandIn, Question
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.marking.figure import WorkFigure
from costfit_gui.ui.marking.giving import CommentField, OverallFields, PointsField
from costfit_gui.ui.marking.marks import LONGEST_TIP, needs_a_look
from costfit_gui.ui.marking.rubric_dialog import RubricDialog
from costfit_gui.ui.widgets.basic import (
    LiveLabel,
    column,
    describe,
    discard,
    label,
    note_label,
    push_button,
    row,
    show_message,
)
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.ui.widgets.typing import commit_typing
from costfit_gui.words.language import _
from costfit_gui.words.results.parameters import parameter_sheet
from costfit_gui.words.results.scores import score_sheet
from costfit_gui.words.sheets import Sheet

LONGEST_NOTES = 500


class LabsView(QWidget):
    """The view in which an instructor reads and marks open homework."""

    lab_requested = Signal(object, str)
    """The user asked to see a whole lab. This carries it, and says whose it is."""

    def __init__(self, marking_state: MarkingState) -> None:
        super().__init__()
        self._marking_state, line = marking_state, self.fontMetrics().height()
        self._shown: HandIn | None = None
        self._hand_ins: tuple[HandIn, ...] = ()
        self.students = QListWidget()
        self.students.setFixedWidth(12 * line)
        self.students.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.students.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        describe(
            self.students, _("Students"), _("Page Down goes to the next student, and Page Up goes back.")
        )
        self.who, self.model, self.equation = LiveLabel("title"), LiveLabel("muted"), LiveLabel()
        self.notes, self.figure = note_label(), WorkFigure()
        self.parameters, self.scores = SheetView(_("Parameters"), 2), SheetView(_("Scores"), 8)
        self.text = QPlainTextEdit(readOnly=True, placeholderText=_("The lab holds no report text."))
        describe(self.text, _("The student’s text"))
        self.text.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.open = push_button(
            _("Open the lab"), _("Look at the whole lab, read-only (Ctrl+O)"), self._open, autoDefault=False
        )
        self.criteria = push_button(
            _("Criteria…"),
            _("Set the criteria, and the points that each is worth"),
            self._ask_criteria,
            autoDefault=False,
        )
        self.fields: dict[Question, tuple[PointsField, CommentField]] = {}
        self._form, self._form_place = QWidget(), column()
        self.overall, self.score = OverallFields(marking_state), label("", "title")
        self._hint = note_label()
        tables = row(self.parameters, self.scores)
        tables.setStretch(0, 5)
        tables.setStretch(1, 4)
        for table in (self.parameters, self.scores):
            table.setFixedHeight(9 * line)
        head = row(self.who, self.open, grow=self.who)
        fit = column(head, self.model, self.equation, self.notes, self.figure, tables, grow=self.figure)
        penalty = row(self.score, None, label(_("Late penalty (%)")), self.overall.penalty)
        side = QWidget()
        side.setFixedWidth(22 * line)
        giving = (
            self._form_place,
            self.overall.comment,
            penalty,
            row(self._hint, self.criteria, grow=self._hint),
        )
        side.setLayout(column(self.text, *giving, grow=self.text, spacing=6))
        self.setLayout(row(self.students, fit, side, grow=fit, spacing=10))
        for key, command in (
            ("PgDown", partial(self._go, 1)),
            ("PgUp", partial(self._go, -1)),
            ("Ctrl+O", self._open),
        ):
            QShortcut(QKeySequence(key), self).activated.connect(command)
        self.students.currentRowChanged.connect(self._show)
        self.overall.comment.entered.connect(self._next)
        self.overall.penalty.entered.connect(self._next)
        marking_state.marked.connect(self._begin)
        marking_state.changed.connect(self._refresh)

    def go_to(self, hand_in: HandIn) -> None:
        self.students.setCurrentRow(self._hand_ins.index(hand_in))
        self.focus_first()

    def focus_first(self) -> None:
        first = next(iter(self.fields.values()))[0] if self.fields else self.criteria
        (first if first.isEnabled() else self.students).setFocus(Qt.FocusReason.TabFocusReason)
        if isinstance(first, PointsField):
            first.selectAll()

    @Slot()
    def _begin(self) -> None:
        """Lists the hand-ins, and starts at the first that still needs points."""
        sheet = self._marking_state.sheet
        self._hand_ins = sheet.graded.hand_ins if sheet and sheet.graded.is_open else ()
        self.students.clear()
        self.students.addItems([""] * len(self._hand_ins))
        waiting = (place for place, each in enumerate(self._hand_ins) if sheet and sheet.unread(each))
        self.students.setCurrentRow(next(waiting, 0))

    @Slot()
    def _next(self) -> None:
        self._go(1)

    def _go(self, by: int) -> None:
        commit_typing()
        if 0 <= (place := self.students.currentRow() + by) < len(self._hand_ins):
            self.students.setCurrentRow(place)
            self.focus_first()

    @Slot()
    def _show(self) -> None:
        commit_typing()
        place = self.students.currentRow()
        self._shown = self._hand_ins[place] if 0 <= place < len(self._hand_ins) else None
        work = self._shown.work if self._shown else None
        record = work.record if work and work.record and work.record.scores else None
        self.model.show_text(work.model_above_equation if work else "")
        self.equation.show_text(work.equation if work else "")
        self.text.setPlainText(work.text if work else "")
        self.parameters.show_sheet(parameter_sheet(record) if record else Sheet())
        self.scores.show_sheet(score_sheet(record) if record else Sheet())
        self.figure.show_work(work)
        self.open.setEnabled(work is not None)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        sheet, hand_in = self._marking_state.sheet, self._shown
        if not (sheet and hand_in):
            return
        is_new = tuple(self.fields) != sheet.questions
        if is_new:
            self._build_form(sheet.questions)
        for place, each in enumerate(self._hand_ins):
            self.students.item(place).setText(_listed(sheet, each))
        self.who.show_text(sheet.label(hand_in))
        remarks = (
            each for each in (hand_in.work.remarks if hand_in.work else ()) if each not in hand_in.note
        )
        text = " ".join((*sheet.facts(hand_in), *remarks))
        if sheet.status(hand_in) == "unsigned":
            no_id = _(
                "The lab has no ID. To find its student, use “Fill a gradebook…”, or “Credit to…” in Marks."
            )
            text = f"{text} {no_id}".lstrip()
        show_message(self.notes, text[:LONGEST_NOTES], "problem" if needs_a_look(sheet, hand_in) else "muted")
        describe(self.notes, text[:LONGEST_TIP])
        for question, (points, comment) in self.fields.items():
            subject, review = sheet.written(hand_in, question), sheet.review(hand_in, question)
            points.show_for(subject if hand_in.work else None, review.points)
            comment.show_for(subject if hand_in.work else None, review.comment)
        self.overall.show_for(sheet, hand_in)
        score = sheet.score(hand_in)
        self.score.setText(
            "" if score is None else f"{rounded_points(score)} / {rounded_points(sheet.out_of)}"
        )
        self._hint.setText(
            _("Enter goes to the next field. In an empty field, it gives full points.")
            if self.fields
            else _("To give points, first name the criteria.")
        )
        if is_new:
            self.focus_first()

    def _build_form(self, questions: tuple[Question, ...]) -> None:
        state, rows = self._marking_state, []
        self.fields = {each: (PointsField(state), CommentField(state, _("Comment"))) for each in questions}
        for question, (points, comment) in self.fields.items():
            points.most = question.task.points
            describe(points, question.title)
            name, worth = LiveLabel(), label(f"/ {rounded_points(points.most)}", "muted")
            name.setFixedWidth(6 * self.fontMetrics().height())
            name.show_text(question.title)
            worth.setMinimumWidth(self.fontMetrics().horizontalAdvance("/ 00"))
            rows.append(row(name, points, worth, comment, grow=comment))
            points.entered.connect(partial(self._accept_points, question))
            comment.entered.connect(partial(self._focus_after, question))
        discard(self._form)
        self._form = QWidget()
        self._form.setLayout(column(*rows))
        self._form_place.addWidget(self._form)
        order = [
            self.students,
            *(each for pair in self.fields.values() for each in pair),
            self.overall.comment,
        ]
        for before, after in pairwise([*order, self.overall.penalty, self.criteria]):
            self.setTabOrder(before, after)

    def _accept_points(self, question: Question) -> None:
        if question in self.fields:  # Saving takes in other desks' work, which may change the criteria.
            points = self.fields[question][0]
            if not (points.text().strip() or points.was_cleared):
                points.give(points.most)
        self._focus_after(question)

    def _focus_after(self, question: Question) -> None:
        questions = list(self.fields)
        later = questions[questions.index(question) + 1 :] if question in questions else []
        (self.fields[later[0]][0] if later else self.overall.comment).setFocus(Qt.FocusReason.TabFocusReason)

    def _ask_criteria(self) -> None:
        RubricDialog(self, self._marking_state).open()

    def _open(self) -> None:
        commit_typing()
        if (sheet := self._marking_state.sheet) and self._shown and self._shown.work:
            self.lab_requested.emit(self._shown.work.lab, sheet.label(self._shown))


def _listed(sheet: MarkSheet, hand_in: HandIn) -> str:
    score = None if sheet.unread(hand_in) else sheet.score(hand_in)
    flag = "! " if needs_a_look(sheet, hand_in) else ""
    name = " ".join(sheet.label(hand_in)[:80].split())
    return flag + name + ("" if score is None else f"  · {rounded_points(score)}")
