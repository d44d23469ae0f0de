"""The sheet of marks for a folder of hand-ins."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QPushButton, QTableView, QWidget

from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.grading import MarkSheet
from costfit_gui.state.jobs import Job
from costfit_gui.ui.contained import contained
from costfit_gui.ui.theme import colours, tint
from costfit_gui.ui.widgets.basic import column, describe, label, plain_tip, row
from costfit_gui.ui.widgets.dialogs import ask_save_path
from costfit_gui.words.language import _

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NO_PARENT = QModelIndex()
LONGEST_TIP = 2000


class MarksModel(QAbstractTableModel):
    def __init__(self, sheet: MarkSheet, parent: QWidget) -> None:
        super().__init__(parent)
        self._sheet, self._header = sheet, sheet.header
        self._rows = [sheet.cells(hand_in) for hand_in in sheet.hand_ins]
        self._first_task = len(self._header) - len(sheet.tasks)

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._header)

    @contained
    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            hand_in = self._sheet.hand_ins[section]  # It stays in view while the tasks scroll.
            return (hand_in.student_id or hand_in.file)[:20] if role == Role.DisplayRole else None
        if section < self._first_task:
            return self._header[section] if role == Role.DisplayRole else None
        lesson, task = self._sheet.tasks[section - self._first_task]
        if role == Role.ToolTipRole:
            return plain_tip(plain_text(str(task.ask)))
        if role != Role.DisplayRole:
            return None
        right = _("{count} right").format(count=sum(cells[section] == 1 for cells in self._rows))
        return f"{lesson.id}\n{task.id}\n{right if task.is_checked else ''}"

    @contained
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        hand_in, cell = self._sheet.hand_ins[index.row()], self._rows[index.row()][index.column()]
        text = "" if cell is None else str(cell)[:LONGEST_TIP]
        if role == Role.DisplayRole:
            return " ".join(text.split())
        if role == Role.ToolTipRole:
            if index.column() >= self._first_task:
                lesson, task = self._sheet.tasks[index.column() - self._first_task]
                text = hand_in.answers.get((lesson.id, task.id), "")[:LONGEST_TIP]
            return plain_tip(text)
        if role == Role.TextAlignmentRole and isinstance(cell, int):
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole and hand_in.status != "marked":
            return QColor(tint(colours().start, 0.13))
        return None


class MarksDialog(QDialog):
    manual_page = "instructors"

    def __init__(self, parent: QWidget, sheet: MarkSheet) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Marks"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._sheet, self._job = sheet, Job(self)
        self.table = QTableView(wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName(_("Marks"))
        self.table.setModel(MarksModel(sheet, self))
        header = self.table.horizontalHeader()
        header.setMaximumSectionSize(26 * self.fontMetrics().height())
        header.setMinimumSectionSize(3 * self.fontMetrics().height())
        header.setResizeContentsPrecision(40)
        self.table.resizeColumnsToContents()
        header.setMaximumSectionSize(-1)

        flagged = sum(hand_in.status != "marked" for hand_in in sheet.hand_ins)
        counts = _("Files: {count}. To look at: {flagged}. Point at a mark to see the answer.")
        self.message = label(counts.format(count=len(sheet.hand_ins), flagged=flagged), wrap=True)
        self.save, close = QPushButton(_("Save as CSV…"), default=True), QPushButton(_("Close"))
        self.save.setProperty("role", "primary")
        describe(self.save, self.save.text(), _("A row for each file, and a column for each task"))
        self.save.clicked.connect(self._save)
        close.clicked.connect(self.reject)
        bottom = row(self.message, close, self.save, grow=self.message)
        self.setLayout(layout := column(self.table, bottom, grow=self.table, spacing=8))
        layout.setContentsMargins(10, 10, 10, 10)
        self.resize(parent.size() * 0.88)

    @Slot()
    def _save(self) -> None:
        if path := ask_save_path(self, _("Save the marks"), "marks.csv", _("CSV table")):
            sheet, saved = self._sheet, _("Saved “{file}”.").format(file=path.name)
            self._job.start(
                lambda task: sheet.write(path, task.checkpoint),
                lambda _nothing: self.message.setText(saved),
                failed=self.message.setText,
            )
