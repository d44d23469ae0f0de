"""The table of marks, with the notes on the selected hand-in."""

import textwrap
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal, Slot
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QTableView, QWidget

from costfit_gui.core.data.table import Cell
from costfit_gui.lessons.desk.grading import HandIn, Question
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.marking.credit_dialog import CreditDialog
from costfit_gui.ui.marking.giving import OverallFields
from costfit_gui.ui.theme import colours, tint
from costfit_gui.ui.widgets.basic import column, label, plain_tip, push_button, row
from costfit_gui.ui.widgets.items import ROOT, Index, Role
from costfit_gui.words.language import _

LONGEST_TIP = 2000
NOTE_LETTERS = 36


class MarksModel(QAbstractTableModel):
    """A read-only table model of a sheet of marks, with a row for each hand-in."""

    def __init__(self, sheet: MarkSheet, parent: QWidget) -> None:
        super().__init__(parent)
        self._sheet, self._header, self._hand_ins = sheet, sheet.header, sheet.graded.hand_ins
        self._rows: dict[HandIn, list[Cell]] = {}

    def show_sheet(self, sheet: MarkSheet) -> None:
        """Takes other marks for the same hand-ins and columns."""
        self._sheet, self._rows = sheet, {}
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.rowCount() - 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._hand_ins)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            hand_in = self._hand_ins[section]  # It stays in view while the tasks scroll.
            typed = f"({hand_in.student_id})" if hand_in.student_id else ""
            student_id = self._sheet.credits[hand_in].student_id or typed
            return (student_id or "—")[:30] if role == Role.DisplayRole else None
        if role == Role.DisplayRole:
            return textwrap.fill(self._header[section], 16, max_lines=3, placeholder="…")
        return plain_tip(self._header[section]) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if (hand_in := self._hand_ins[index.row()]) not in self._rows:
            self._rows[hand_in] = self._sheet.cells(hand_in)
        cell = self._rows[hand_in][index.column()]
        text = "" if cell is None else str(cell)[:LONGEST_TIP]
        if role == Role.DisplayRole:
            return (
                _wrapped(text)
                if index.column() == self._sheet.about.index("Note")
                else " ".join(text.split())
            )
        if role == Role.ToolTipRole:
            if (question := _question_in(self._sheet, index)) and not question.is_criterion:
                text = hand_in.answer_to(question)[:LONGEST_TIP]
            return plain_tip(text)
        if role == Role.TextAlignmentRole and isinstance(cell, int | float):
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole and needs_a_look(self._sheet, hand_in):
            return QColor(tint(colours().start, 0.13))
        return None


def _wrapped(note: str) -> str:
    return textwrap.fill(note, NOTE_LETTERS, max_lines=6, placeholder="…")


def _question_in(sheet: MarkSheet, index: Index) -> Question | None:
    place = index.column() - len(sheet.about)
    return sheet.columns[place][0] if 0 <= place < len(sheet.columns) else None


def _points_first(sheet: MarkSheet) -> list[int]:
    """Returns the order of the columns on screen, where the wide texts of answers follow all the points."""
    texts = {
        place for place, (_each, has_points) in enumerate(sheet.columns, len(sheet.about)) if not has_points
    }
    return sorted(range(len(sheet.header)), key=texts.__contains__)


def needs_a_look(sheet: MarkSheet, hand_in: HandIn) -> bool:
    # Nothing asks for an ID in open homework, so a whole class may have none.
    usual = ("marked", "uncredited", "unsigned") if hand_in.work else ("marked", "uncredited")
    return sheet.status(hand_in) not in usual or hand_in in sheet.likenesses


class MarksView(QWidget):
    """The table of marks, with buttons that choose which file counts and whom it is credited to."""

    opened = Signal(HandIn, object)
    """The user asked to see a hand-in. This also carries the question of that column, or None."""

    def __init__(self, marking_state: MarkingState) -> None:
        super().__init__()
        self._marking_state = marking_state
        self._sheet: MarkSheet | None = None
        self.table, self.notes = QTableView(wordWrap=False), label("", wrap=True)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName(_("Marks"))
        heading = label(_("Student ID"), "muted")
        heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.findChildren(QAbstractButton)[0].setLayout(row(heading))  # This is the table's corner.
        self.table.verticalHeader().setMinimumWidth(heading.sizeHint().width() + self.fontMetrics().height())
        tip = _("Of the files with this ID, use this one for the gradebook")
        self.count = push_button(_("Count this file"), tip, self._count, autoDefault=False)
        tip = _("Choose the student whom this hand-in counts for")
        self.credit = push_button(_("Credit to…"), tip, self._ask_whose, autoDefault=False)
        below = row(self.notes, self.count, self.credit, grow=self.notes)
        self.overall = overall = OverallFields(marking_state)
        giving = row(overall.comment, label(_("Late penalty (%)")), overall.penalty, grow=overall.comment)
        self.setLayout(column(self.table, below, giving, grow=self.table))
        self.table.activated.connect(self._open)
        marking_state.changed.connect(self._refresh)

    @Slot(QModelIndex)
    def _open(self, index: QModelIndex) -> None:
        if self._sheet and self._hand_in:
            self.opened.emit(self._hand_in, _question_in(self._sheet, index))

    def _count(self) -> None:
        if self._hand_in:
            self._marking_state.count(self._hand_in)

    def _ask_whose(self) -> None:
        if self._hand_in:
            CreditDialog(self, self._marking_state, self._hand_in).open()

    @property
    def _hand_in(self) -> HandIn | None:
        place, sheet = self.table.currentIndex().row(), self._marking_state.sheet
        return sheet.graded.hand_ins[place] if sheet and 0 <= place < len(sheet.graded.hand_ins) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        if (sheet := self._marking_state.sheet) is None or sheet is self._sheet or not self.isVisible():
            return
        old = self.table.model()
        if self._sheet and self._sheet.graded is sheet.graded and self._sheet.header == sheet.header:
            assert isinstance(old, MarksModel)
            self._sheet = sheet
            old.show_sheet(sheet)  # The selection and the scrolling stay, as a click may be on its way.
            self._fit_notes(sheet)
            self._show_notes()
            return
        selection = self.table.selectionModel()
        place = self.table.currentIndex().row()
        self._sheet = sheet
        self.table.setModel(model := MarksModel(sheet, self))
        for each in filter(None, (old, selection)):
            each.deleteLater()
        self.table.hideColumn(sheet.about.index("Student ID"))  # The head of each row shows it.
        header = self.table.horizontalHeader()
        for seen_at, section in enumerate(_points_first(sheet)):
            header.moveSection(header.visualIndex(section), seen_at)
        header.setMaximumSectionSize(12 * self.fontMetrics().height())
        header.setResizeContentsPrecision(40)
        self.table.resizeColumnsToContents()
        header.setMaximumSectionSize(-1)
        self._fit_notes(sheet)
        self.table.setCurrentIndex(model.index(place, 0))
        self.table.selectionModel().currentRowChanged.connect(self._show_notes)
        self._show_notes()

    def _fit_notes(self, sheet: MarkSheet) -> None:
        """Makes room for each note. Qt's own fitting of the rows would ask for every cell of the class."""
        metrics, usual = self.fontMetrics(), self.table.verticalHeader().defaultSectionSize()
        sizes = [metrics.size(0, _wrapped(" ".join(sheet.notes(each)))) for each in sheet.graded.hand_ins]
        for place, size in enumerate(sizes):
            self.table.setRowHeight(place, usual + max(size.height() - metrics.height(), 0))
        width = max((size.width() for size in sizes), default=0) + metrics.height()
        self.table.setColumnWidth(sheet.about.index("Note"), max(width, 4 * metrics.height()))

    @Slot()
    def _show_notes(self) -> None:
        sheet, hand_in = self._marking_state.sheet, self._hand_in
        self.notes.setText(
            f"{hand_in.file}  {' '.join(sheet.notes(hand_in))}"[:LONGEST_TIP] if sheet and hand_in else ""
        )
        self.overall.show_for(sheet, hand_in)
        self.count.setVisible(bool(sheet and hand_in and sheet.status(hand_in) == "duplicate"))
        self.credit.setVisible(bool(hand_in and hand_in.lab))
