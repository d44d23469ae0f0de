"""The fields in which the instructor gives points, comments and a late penalty. Each saves at once."""

from PySide6.QtCore import QStringListModel, Qt, Signal, Slot
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter

from costfit_gui.lessons.desk.grading import HandIn
from costfit_gui.lessons.desk.reviews import WrittenAnswerKey
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.widgets.basic import describe, restyle
from costfit_gui.ui.widgets.fields import NumberField, TextField
from costfit_gui.words.language import _


def _is_enter(event: QKeyEvent) -> bool:
    """Whether Enter was pressed. A key that is held down must not give points to a whole class."""
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat()


class PointsField(NumberField):
    """A field for a number from 0 to `most`, which is saved as the points of `subject`."""

    entered = Signal()
    """Enter was pressed on a number that is in range, or on an empty field."""

    def __init__(self, marking_state: MarkingState) -> None:
        super().__init__(5, optional=True)
        self._marking_state = marking_state
        self.subject: WrittenAnswerKey | None = None
        self.most = 0.0
        self.was_cleared = False
        """Whether the last key found that the user had emptied the field, to take the points back."""
        self.edited.connect(self.give)
        self.refused.connect(self._complain)

    def show_for(self, subject: WrittenAnswerKey | None, value: float | None) -> None:
        if subject != self.subject:
            self.subject = subject
            self.setModified(False)
        self.setEnabled(subject is not None)
        self.show_value(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.was_cleared = self.isModified() and not self.text().strip()
        super().keyPressEvent(event)
        if _is_enter(event) and not self.property("invalid"):
            self.entered.emit()

    @Slot(object)
    def give(self, value: float | None) -> None:
        if value is not None and not 0 <= value <= self.most:
            restyle(self, "invalid", True)
            self._complain(self._range_sentence())
        elif self.subject:
            self._save(value)

    def _save(self, value: float | None) -> None:
        self._marking_state.decide({("points", self.subject): value})

    def _range_sentence(self) -> str:
        return _("Give from 0 to {most} points.").format(most=rounded_points(self.most))

    @Slot(str)
    def _complain(self, sentence: str) -> None:
        self._marking_state.told.emit(sentence, True)


class PenaltyField(PointsField):
    """A field for the percentage of its score that a late hand-in loses."""

    def __init__(self, marking_state: MarkingState) -> None:
        super().__init__(marking_state)
        self.most = 100
        describe(self, _("Late penalty (%)"), _("This share of the score is taken off."))

    def _save(self, value: float | None) -> None:
        self._marking_state.decide({("penalty", self.subject): value})

    def _range_sentence(self) -> str:
        return _("Give a penalty from 0 to 100%.")


class CommentField(TextField):
    """A field for a comment, which offers those that were written before."""

    entered = Signal()

    def __init__(self, marking_state: MarkingState, name: str) -> None:
        super().__init__()
        self._marking_state, self._earlier = marking_state, QStringListModel(self)
        self.subject: WrittenAnswerKey | None = None
        self._completer = QCompleter(self._earlier, self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(self._completer)
        self.textChanged.connect(self._count_as_typed)
        self._completer.activated.connect(self._keep)
        self.setPlaceholderText(name)
        describe(
            self,
            name,
            _("The student reads this comment in their feedback. Press ↓ to list your earlier comments."),
        )
        self.edited.connect(self._keep)

    def show_for(self, subject: WrittenAnswerKey | None, comment: str) -> None:
        if subject != self.subject:
            self.subject = subject
            self.setModified(False)
        self.setEnabled(subject is not None)
        self.show_value(comment)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._list_earlier()
        super().focusInEvent(event)

    def _list_earlier(self) -> None:
        sheet = self._marking_state.sheet
        self._earlier.setStringList(sheet.reviews.comments if sheet else [])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self._completer.popup()
        assert popup
        if event.key() == Qt.Key.Key_Down and not popup.isVisible():
            self._list_earlier()
            self._completer.setCompletionPrefix("")
            self._completer.complete()
            popup.setCurrentIndex(self._completer.completionModel().index(0, 0))
        elif _is_enter(event):
            popup.hide()
            super().keyPressEvent(event)
            event.accept()  # Or the list would put its comment into the field again, for the next student.
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    @Slot()
    def _count_as_typed(self) -> None:
        """Makes a comment that is picked in the list count as typed, so that leaving the field saves it."""
        if (popup := self._completer.popup()) and popup.isVisible():
            self.setModified(True)

    @Slot(object)
    @Slot(str)
    def _keep(self, comment: str) -> None:
        if self.subject:
            self._marking_state.decide({("comment", self.subject): comment or None})


class OverallFields:
    """The overall comment and the late penalty, which every hand-in can have."""

    def __init__(self, marking_state: MarkingState) -> None:
        self.comment = CommentField(marking_state, _("Overall comment"))
        self.penalty = PenaltyField(marking_state)

    def show_for(self, sheet: MarkSheet | None, hand_in: HandIn | None) -> None:
        if sheet and hand_in and hand_in.lab:
            self.comment.show_for(sheet.whole(hand_in), sheet.overall(hand_in).comment)
            self.penalty.show_for(sheet.whole(hand_in), sheet.overall(hand_in).penalty)
        else:
            self.comment.show_for(None, "")
            self.penalty.show_for(None, None)
