"""A field for several lines of text."""

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit

from costfit_gui.state.document import Document


class LongTextField(QPlainTextEdit):
    """A text box in which all that is typed while it has the focus is one step to undo."""

    def __init__(self, document: Document, lines: int) -> None:
        """The box is `lines` lines high."""
        super().__init__(tabChangesFocus=True)
        self._document = document
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 12)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._document.set_gesture(True)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._document.set_gesture(False)
