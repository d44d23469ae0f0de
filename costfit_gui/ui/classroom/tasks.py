"""A task on a lesson's page: its question, the place for the answer, and what the check said."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFocusEvent, QMouseEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QWidget,
)

from costfit_gui.core.lab.classroom import Answer
from costfit_gui.lessons.checks.goals import evidence_in
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.marking import answer_text
from costfit_gui.state.document import Document
from costfit_gui.state.tutor import Tutor
from costfit_gui.ui.classroom.prose import Prose
from costfit_gui.ui.widgets.basic import column, describe, label, restyle, row
from costfit_gui.words.language import _


class TaskView(QWidget):
    """An answer is saved as soon as it is given. Its mark waits for Check, so that one can predict first."""

    def __init__(self, tutor: Tutor, task: Task) -> None:
        super().__init__()
        self.tutor, self.task, self.is_retired = tutor, task, False
        self.question = plain_text(str(task.ask))
        self._checked = tutor.answer_to(task)
        self.check = QPushButton(_("Check"), autoDefault=True)
        describe(self.check, _("Check"), _("Check your answer. You can try as often as you like."))
        self.check.clicked.connect(self.submit)
        self.feedback, self.remark = QFrame(), Prose()
        self.feedback.setLayout(inner := column(self.remark))
        inner.setContentsMargins(8, 5, 8, 5)
        self.setLayout(column(Prose(str(task.ask)), self.build(), self.feedback, spacing=5))
        tutor.changed.connect(self.refresh)
        self.refresh()

    def build(self) -> QLayout:
        raise NotImplementedError

    def show_answer(self, answer: Answer | None) -> None:
        raise NotImplementedError

    def save(self, text: str) -> None:
        if not self.is_retired:
            self.tutor.answer(Answer(self.tutor.classroom.lesson, self.task.id, text))

    @Slot()
    def submit(self) -> None:
        self._checked = self.tutor.answer_to(self.task)
        self.tutor.changed.emit()

    @property
    def is_done(self) -> bool:
        return not self.feedback.isHidden() and self.feedback.property("kind") == "good"

    @Slot()
    def refresh(self) -> None:
        answer, mark = self.tutor.answer_to(self.task), self.tutor.mark_of(self.task)
        self.show_answer(answer)
        explanation = str(self.task.explain)
        kind, text = "info", ""
        if mark is None:
            text = _("Checking…")
        elif mark.grade == "right":
            kind, text = "good", f"**{_('Right.')}** {explanation}"
        elif mark.grade == "wrong":
            kind, text = "warning", f"**{_('Not yet.')}** {mark.hint}"
        elif mark.grade == "unmarkable":
            kind, text = "error", f"**{_('This cannot be checked.')}** {mark.hint}"
        elif mark.grade == "written":
            text = explanation
        self.remark.show_text(text)
        restyle(self.feedback, "kind", kind)
        self.feedback.setVisible(bool(text) and (answer == self._checked or not self.task.is_checked))


class NumberView(TaskView):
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

    @Slot()
    def submit(self) -> None:
        self._save_typing()
        super().submit()

    @Slot()
    def _save_typing(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            self.save(self.field.text())


class _Caption(Prose):
    """A radio button cannot wrap its own text."""

    def __init__(self, text: str, button: QRadioButton) -> None:
        super().__init__(text)
        self._button = button

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._button.click()


class ChoiceView(TaskView):
    task: ChoiceTask

    def build(self) -> QLayout:
        self.options, rows = QButtonGroup(self), []
        for number, choice in enumerate(self.task.choices, 1):
            button = QRadioButton()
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
        self.options.setExclusive(True)
        self.check.setEnabled(answer is not None)


class GoalView(TaskView):
    def build(self) -> QLayout:
        self._claim = label(role="muted", wrap=True)
        describe(self.check, _("Check"), _("Check the settings that you have now"))
        return row(self._claim, self.check, grow=self._claim)

    def show_answer(self, answer: Answer | None) -> None:
        self._claim.setText(answer_text(self.task, answer) or _("Set it up, then check."))

    @Slot()
    def submit(self) -> None:
        evidence = evidence_in(self.tutor.session.lab, self.task.setup)
        self.tutor.answer(Answer(self.tutor.classroom.lesson, self.task.id, evidence=evidence))
        super().submit()


class _Essay(QPlainTextEdit):
    """All that is typed while it has the focus is one step to undo."""

    def __init__(self, document: Document) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=_("Explain in a sentence or two."))
        self._document = document
        self.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._document.set_gesture(True)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._document.set_gesture(False)


class TextView(TaskView):
    def build(self) -> QLayout:
        self.field = _Essay(self.tutor.session.document)
        describe(self.field, self.question, _("Your words are saved as you type. They are not scored."))
        self.field.textChanged.connect(self._save_typing)
        return column(self.field)

    def show_answer(self, answer: Answer | None) -> None:
        if (text := answer.text if answer else "") != self.field.toPlainText():
            self.field.setPlainText(text)

    @Slot()
    def _save_typing(self) -> None:
        saved = self.tutor.answer_to(self.task)
        if self.field.toPlainText() != (saved.text if saved else ""):
            self.save(self.field.toPlainText())


def task_view(tutor: Tutor, task: Task) -> TaskView:
    views: dict[type, type[TaskView]] = {NumberTask: NumberView, ChoiceTask: ChoiceView, GoalTask: GoalView}
    return views.get(type(task), TextView)(tutor, task)
