"""The fields in which a cell or a column's name is typed."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from costfit_gui.core.lab.columns import rename_column
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import describe
from costfit_gui.ui.widgets.items import Index
from costfit_gui.words.language import _


class CellDelegate(QStyledItemDelegate):
    """Makes the text field in which a cell is edited."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(parent)
        editor.setStyleSheet("padding: 0; border-radius: 0")
        editor.editingFinished.connect(self._commit)
        return editor

    @Slot()
    def _commit(self) -> None:
        """Lets a shortcut such as Ctrl+S take in what is being typed. Esc has moved the focus by now."""
        if isinstance(editor := self.sender(), QLineEdit) and editor.hasFocus() and editor.isVisible():
            self.commitData.emit(editor)


class NameEditor(QLineEdit):
    """A field that lies over a column's heading and renames the column."""

    def __init__(self, session: Session, view: QTableView, column: int) -> None:
        header = view.horizontalHeader()
        super().__init__(session.lab.table.columns[column].name, header.viewport())
        self._session, self._view, self._column = session, view, column
        self._table = session.lab.table
        describe(self, _("Column name"))
        self.setGeometry(
            header.sectionViewportPosition(column), 0, header.sectionSize(column), header.height()
        )
        self.editingFinished.connect(self._commit)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._commit()
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._commit()

    @Slot()
    def _commit(self) -> None:
        if self.isModified() and self._session.lab.table is self._table:
            self.setModified(False)
            self._session.edit(_("Rename column"), lambda lab: rename_column(lab, self._column, self.text()))
        if self.hasFocus():
            self._view.setFocus()
        self.hide()
        self.deleteLater()
