"""A task on a lesson's page: its question, the place for the answer, and what the check said."""

from dataclasses import replace

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QLayout, QLineEdit, QRadioButton, QWidget

from costfit_gui.core.lab.classroom import Answer
from costfit_gui.lessons.checks.goals import evidence_in
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, Lesson, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.marking import NOT_A_NUMBER, answer_text, number_in
from costfit_gui.lessons.records import Record
from costfit_gui.lessons.solutions import TRIES_BEFORE_SOLUTION, hint_after
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.classroom.prose import Passage, Prose
from costfit_gui.ui.widgets.basic import column, describe, label, push_button, restyle, row, tool_button
from costfit_gui.ui.widgets.essay import LongTextField
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _


class TaskView(QWidget):
    """The base class for the widget of one task.

    An answer is saved as soon as it is given. It becomes a try, and is marked, only on Check.
    """

    def __init__(self, lesson_state: LessonState, lesson: Lesson, task: Task) -> None:
        super().__init__()
        self.lesson_state, self.task, self.is_retired, self._files = lesson_state, task, False, lesson.files
        self.question, self._awaits_run = plain_text(str(task.ask)), False
        text, tip = _("Check"), _("Check your answer. Every try is kept.")
        if task.is_prediction:
            text = _("Commit")
            tip = _("You cannot change a prediction later. It earns its point whether it is right or wrong.")
        self.check = push_button(text, tip, self.submit, autoDefault=True)
        self.show_solution = tool_button(
            _("Show the worked solution"),
            _("If you look at the solution, this task earns no points."),
            lambda: lesson_state.check(task, is_solution=True),
        )
        self.feedback, self.remark, self.solution = QFrame(), Passage(), Passage()
        self.earlier_hints = tool_button(_("Earlier hints"), _("Show or hide the hints before this one"))
        self.earlier_hints.setCheckable(True)
        self.earlier_hints.clicked.connect(self.refresh)
        offers = row(self.earlier_hints, None), row(self.show_solution, None)
        self.feedback.setLayout(column(self.remark, *offers, self.solution, margins=(8, 5, 8, 5)))
        self.setLayout(column(Passage(str(task.ask), lesson.files), self.build(), self.feedback, spacing=5))
        self.feedback.hide()
        self.earlier_hints.hide()
        lesson_state.changed.connect(self.refresh)
        for runner in lesson_state.session.runners.values():
            runner.state_changed.connect(self._follow_run)
        self.refresh()

    def build(self) -> QLayout:
        raise NotImplementedError

    def show_answer(self, answer: Answer | None) -> None:
        raise NotImplementedError

    def save(self, text: str) -> None:
        if not self.is_retired:
            self.lesson_state.answer(Answer(self.lesson_state.classroom.lesson, self.task.id, text))

    @Slot()
    def submit(self) -> None:
        self._awaits_run = self.task.is_prediction and "run" in self.task.hides
        self.lesson_state.check(self.task)

    @property
    def is_done(self) -> bool:
        is_settled = self.feedback.property("kind") == "good" or (self.is_closed and not self._awaits_run)
        return is_settled and not self.feedback.isHidden()

    @property
    def is_closed(self) -> bool:
        return self.task.is_prediction and self.lesson_state.answers.is_committed(self.task)

    def say(self, kind: str, text: str) -> None:
        self.remark.show_text(text, self._files)
        restyle(self.feedback, "kind", kind)
        self.feedback.setVisible(bool(text))

    @Slot()
    def refresh(self) -> None:
        if self.is_retired:
            return
        self.show_answer(self.lesson_state.answers.answer_to(self.task))
        if (record := self.lesson_state.record_of(self.task)) is None:
            return
        solution = self.lesson_state.solution_of(self.task)
        is_stuck = record.wrong_count >= TRIES_BEFORE_SOLUTION and record.mark.grade == "wrong"
        self.show_solution.setVisible(is_stuck and solution is None)
        self.solution.setVisible(solution is not None)
        if solution:
            lines = list(solution.lines)
            if solution.answer:
                lines.append(Line(_("The answer: {answer}").format(answer=solution.answer), "note"))
            self.solution.show_text(str(self.task.working), self._files, lines)
        kind, remark = self._remark_on(record) if record.is_checked or not self.task.is_checked else ("", "")
        if solution and not remark:
            kind, remark = "info", _("You have given up this task’s points.")
        self.say(kind, remark)
        has_earlier = kind == "warning" and self._hint(record, False) != self._hint(record, True)
        self.earlier_hints.setVisible(has_earlier)

    def _hint(self, record: Record, with_earlier: bool) -> str:
        typed = record.answer.text if record.answer else ""
        return hint_after(len(record.tries), self.task, record.mark, typed, with_earlier=with_earlier)

    def _remark_on(self, record: Record) -> tuple[str, str]:
        task, mark, explanation = self.task, record.mark, f"\n\n{self.task.explain}"
        if mark.grade == "unmarkable":
            return "error", f"**{_('This cannot be checked.')}** {mark.hint}"
        if mark.grade in ("blank", "written"):
            return "info", str(task.explain) if mark.grade == "written" else ""
        if self._awaits_run:
            return (
                "info",
                f"**{_('Your prediction is kept.')}** {_('Now press [[Run]] to see what happens.')}",
            )
        if task.is_prediction and mark.grade == "right":
            return "good", f"**{_('As you predicted.')}** {explanation}"
        if task.is_prediction:
            hint = hint_after(1, task, replace(mark, slip="", right=None), "")
            return "info", f"**{_('The result differs from your prediction.')}** {hint}{explanation}"
        if later := record.with_later_tries:
            kept = _("Your right answer still counts: {answer}").format(
                answer=answer_text(task, record.answer)
            )
            verdict = (
                f"**{_('Your new answer is not right.')}** {later.mark.hint}\n\n" if later.is_checked else ""
            )
            return "good", verdict + kept
        if mark.grade == "right":
            return "good", f"**{_('Right.')}**{explanation}"
        hint = self._hint(record, self.earlier_hints.isChecked())
        return "warning", f"**{_('That try was wrong.')}** {hint}"

    @Slot()
    def _follow_run(self) -> None:
        if self._awaits_run and (runner := self.lesson_state.session.runner) and runner.has_seen_end:
            self._awaits_run = False
            self.refresh()


class NumberView(TaskView):
    """A task with a field for a number."""

    def build(self) -> QLayout:
        self.field = QLineEdit(maxLength=200, placeholderText=_("a number"))
        describe(self.field, self.question, _("A number such as 0.25 or 3e-7, or a sum such as 1/4"))
        self.field.editingFinished.connect(self._save_typing)
        self.field.returnPressed.connect(self.submit)
        return row(self.field, self.check, grow=self.field)

    def show_answer(self, answer: Answer | None) -> None:
        text = answer.text if answer else ""
        if not self.field.isModified() and text != self.field.text():
            self.field.setText(text)
        self.field.setReadOnly(self.is_closed)
        self.check.setEnabled(not self.is_closed)

    @Slot()
    def submit(self) -> None:
        """Checks the answer. Text that is no number gets a warning, and does not count as a try."""
        if number_in(self.field.text()) is None:
            self.say("warning", _(NOT_A_NUMBER))
        else:
            self._save_typing()
            super().submit()

    @Slot()
    def _save_typing(self) -> None:
        if self.field.isModified() and not (
            self.field.text().strip() and number_in(self.field.text()) is None
        ):
            self.field.setModified(False)
            self.save(self.field.text())


class _Caption(Prose):
    """The clickable text beside a radio button, which cannot wrap its own text."""

    def __init__(self, text: str, button: QRadioButton) -> None:
        super().__init__(text)
        self._button = button

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._button.click()


class ChoiceView(TaskView):
    """A task with a radio button for each choice."""

    task: ChoiceTask

    def build(self) -> QLayout:
        self.options, rows = QButtonGroup(self), []
        for number, choice in enumerate(self.task.choices, 1):
            button = QRadioButton()
            button.setMinimumHeight(self.fontMetrics().height())  # It is level with the first line.
            describe(button, plain_text(str(choice.text)))
            self.options.addButton(button, number)
            caption = _Caption(str(choice.text), button)
            rows.append(row(button, caption, grow=caption))
            rows[-1].setAlignment(button, Qt.AlignmentFlag.AlignTop)
        self.options.idClicked.connect(lambda number: self.save(str(number)))
        return column(*rows, row(None, self.check), spacing=3)

    def show_answer(self, answer: Answer | None) -> None:
        self.options.setExclusive(False)  # Or undoing the first choice could not clear it.
        for button in self.options.buttons():
            button.setChecked(answer is not None and answer.text == str(self.options.id(button)))
            button.setEnabled(not self.is_closed)
        self.options.setExclusive(True)
        self.check.setEnabled(answer is not None and not self.is_closed)


class GoalView(TaskView):
    """A task whose Check button submits the lab's present settings as the answer."""

    def build(self) -> QLayout:
        self._claim = label(role="muted", wrap=True)
        describe(self.check, _("Check"), _("Check the settings that you have now"))
        return row(self._claim, self.check, grow=self._claim)

    def show_answer(self, answer: Answer | None) -> None:
        self._claim.setText(answer_text(self.task, answer) or _("Change the settings, then press Check."))

    @Slot()
    def submit(self) -> None:
        evidence = evidence_in(self.lesson_state.session.lab, self.task.setup)
        self.lesson_state.answer(Answer(self.lesson_state.classroom.lesson, self.task.id, evidence=evidence))
        super().submit()


class TextView(TaskView):
    """A task with a box for free text, which is saved as it is typed."""

    def build(self) -> QLayout:
        self.field = LongTextField(self.lesson_state.session.document, 4)
        self.field.setPlaceholderText(_("Explain in a sentence or two."))
        describe(
            self.field, self.question, _("Your words are saved as you type. Your instructor reads them.")
        )
        self.field.textChanged.connect(self._save_typing)
        return column(self.field)

    def show_answer(self, answer: Answer | None) -> None:
        if (text := answer.text if answer else "") != self.field.toPlainText():
            self.field.setPlainText(text)

    @Slot()
    def _save_typing(self) -> None:
        saved = self.lesson_state.answers.answer_to(self.task)
        if self.field.toPlainText() != (saved.text if saved else ""):
            self.save(self.field.toPlainText())


def task_view(lesson_state: LessonState, lesson: Lesson, task: Task) -> TaskView:
    views: dict[type, type[TaskView]] = {NumberTask: NumberView, ChoiceTask: ChoiceView, GoalTask: GoalView}
    return views.get(type(task), TextView)(lesson_state, lesson, task)
