"""What is still being typed counts: a command acts on all of it, down to a half-built Hangul syllable."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Slot
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QWidget


def _is_for_the_lab(field: QObject | None, key: QKeyEvent) -> bool:
    """Whether the key is Undo or Redo in a field that has no typing to undo or redo."""
    if isinstance(field, QAbstractSpinBox):
        field = field.findChild(QLineEdit)
    if isinstance(field, QLineEdit):
        can_undo, can_redo = field.isModified() and field.isUndoAvailable(), field.isRedoAvailable()
    elif isinstance(field, QPlainTextEdit):
        can_undo, can_redo = field.document().isUndoAvailable(), field.document().isRedoAvailable()
    else:
        return False
    keys = QKeySequence.StandardKey
    return (key.matches(keys.Undo) and not can_undo) or (key.matches(keys.Redo) and not can_redo)


class _Composition(QObject):
    """Watches the widget that has the focus. Qt has no way to ask a field what is being composed in it."""

    def __init__(self) -> None:
        super().__init__()
        self._text = ""

    @Slot(QWidget, QWidget)
    def follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new:
            new.installEventFilter(self)
        self._text = ""

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            self._text = event.preeditString()
        elif event.type() == QEvent.Type.FocusOut:
            self.finish(field)
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            return _is_for_the_lab(field, event)  # A field claims these keys from the menu if it sees them.
        return False

    def finish(self, field: QObject) -> None:
        # Input methods differ in which of the two makes them hand the syllable over.
        for request in (QApplication.inputMethod().commit, QApplication.inputMethod().reset):
            if self._text:
                request()
        if self._text:
            event = QInputMethodEvent()
            event.setCommitString(self._text)
            QApplication.sendEvent(field, event)


_composition = _Composition()


def watch_typing(app: QApplication) -> None:
    app.focusChanged.connect(_composition.follow_focus)


def commit_typing() -> None:
    if field := QApplication.focusWidget():
        _composition.finish(field)
    if isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()


def after_typing(command: Callable[[], object]) -> None:
    """Commit any typing, and then run the command. Menus and tool buttons do not take a field's focus."""
    commit_typing()
    command()
