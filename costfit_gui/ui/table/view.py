"""The grid: typing as in a spreadsheet, sorting, renaming, and a selection that the plots share."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, QModelIndex, Qt, Slot
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QTableView,
    QWidget,
)

from costfit_gui.core.arrays import Flags, Indices
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.session import Session
from costfit_gui.ui.table.editors import CellDelegate, NameEditor
from costfit_gui.ui.table.model import DataModel, Sorting, heading_lines, shown_cell
from costfit_gui.ui.widgets.basic import set_up_table
from costfit_gui.ui.widgets.items import RIGHT
from costfit_gui.words.language import _

Hint = QAbstractItemDelegate.EndEditHint
Select = QItemSelectionModel.SelectionFlag

Key = Qt.Key
Modifier = Qt.KeyboardModifier
Move = QTableView.CursorAction

JUMP_KEYS = Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End
MOST_SHOWN_RANGES = 200
MOST_ANNOUNCED_CELLS = 1000
MEASURED_CELLS = 400
USUAL_CHARACTERS = 9
FEW_COLUMNS = 4
"""A view with no room for this many columns starts at x and y, if they are neighbours."""


def _ranges(selection: QItemSelection) -> list[QItemSelectionRange]:
    return [selection.at(index) for index in range(selection.size())]


def edge_of(is_filled: Flags, start: int, step: int) -> int:
    """Return where Ctrl+arrow goes: the end of this run of filled cells, the next filled one, or the last."""
    ahead = is_filled[start::step]
    is_in_run = len(ahead) > 1 and ahead[0] and ahead[1]
    stops = ~ahead[1:] if is_in_run else ahead[1:]
    return start + step * (int(np.argmax(stops)) + (not is_in_run) if stops.any() else len(ahead) - 1)


class DataView(QTableView):
    """Shows and edits the table like a spreadsheet, and keeps its selection in step with the plots."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cells = DataModel(session, self)
        self._is_linking = self._is_jumping = False
        self._earlier_sorting: Sorting | None = None
        self._first_tabbed: tuple[int, int] | None = None
        self._has_changed = ChangeTracker()
        self._needed_widths: list[tuple[int, int]] = []
        """Each column has the width that its cells need, and the width that its heading needs too."""
        self.setModel(self.cells)
        self.setItemDelegate(CellDelegate(self))
        self.setAccessibleName(_("Data table"))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._set_up_headers()
        self.cells.order_changed.connect(self._after_sort)
        self.cells.columns_changed.connect(self._measure_columns)
        self.cells.changed_elsewhere.connect(self._give_up_typing)
        self.cells.marks.changed.connect(self._redraw)
        session.selection_changed.connect(self._show_selection)
        self._measure_columns()
        self._redraw()
        self._show_selection()

    def _set_up_headers(self) -> None:
        columns, rows = self.horizontalHeader(), self.verticalHeader()
        for header in (columns, rows):
            # To draw itself, a header asks about every selected cell: seconds for a million rows.
            header.setSelectionModel(QItemSelectionModel(self.cells, header))
            header.setDefaultAlignment(RIGHT)
        rows.setMinimumSectionSize(1)
        set_up_table(self, 6)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        columns.sectionPressed.disconnect()
        columns.sectionEntered.disconnect()
        columns.sectionClicked.connect(self._sort_next_way)
        columns.sectionDoubleClicked.connect(self._rename_instead_of_sorting)

    def areas(self) -> list[tuple[Indices, range]]:
        """Return the positions and columns of each selected block, or else of the current cell."""
        current = self.currentIndex()
        ranges = _ranges(self.selectionModel().selection())
        if not ranges and current.isValid():
            ranges = [QItemSelectionRange(current)]
        return [
            (np.arange(each.top(), each.bottom() + 1), range(each.left(), each.right() + 1))
            for each in ranges
        ]

    def chosen_positions(self) -> Indices:
        is_chosen = np.zeros(self.cells.rowCount(), np.bool_)
        for positions, _columns in self.areas():
            is_chosen[positions] = True
        return np.flatnonzero(is_chosen)

    def select_block(self, position: int, column: int, height: int = 1, width: int = 1) -> None:
        position = min(position, self.cells.rowCount() - 1)
        first = self.cells.index(position, min(column, self.cells.columnCount() - 1))
        last = self.cells.index(position + height - 1, first.column() + width - 1)
        self.selectionModel().setCurrentIndex(first, Select.NoUpdate)
        self.selectionModel().select(QItemSelection(first, last), Select.ClearAndSelect)

    def rename(self, column: int) -> None:
        if not self.cells.is_locked:
            self.scrollTo(self.cells.index(max(self.rowAt(0), 0), column))
            NameEditor(self._session, self, column)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Where a screen reader or touch screen is active, Qt lists every cell that changed.
        changed = sum(each.width() * each.height() for each in _ranges(selected) + _ranges(deselected))
        if changed <= MOST_ANNOUNCED_CELLS:
            super().selectionChanged(selected, deselected)
        self.viewport().update()
        if not self._is_linking:
            self._is_linking = True
            has_any = not self.selectionModel().selection().isEmpty()
            rows = self.cells.rows_at(self.chosen_positions() if has_any else np.arange(0))
            self._session.select_rows(np.sort(rows))
            self._is_linking = False

    @Slot()
    def _show_selection(self, scroll: bool = True) -> None:
        if self._is_linking:
            return
        positions = self.cells.positions_of(self._session.selected_rows)
        last_column = self.cells.columnCount() - 1
        breaks = np.flatnonzero(np.diff(positions) > 1)[:MOST_SHOWN_RANGES] + 1
        selection = QItemSelection()
        for run in np.split(positions, breaks)[:MOST_SHOWN_RANGES] if len(positions) else ():
            selection.select(self.cells.index(int(run[0]), 0), self.cells.index(int(run[-1]), last_column))
        self._is_linking = True
        if len(positions):
            first = self.cells.index(int(positions[0]), max(self.columnAt(0), 0))
            self.setAutoScroll(scroll)
            self.selectionModel().setCurrentIndex(first, Select.NoUpdate)
            self.setAutoScroll(True)
        self.selectionModel().select(selection, Select.ClearAndSelect)
        self._is_linking = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._is_jumping = event.key() in JUMP_KEYS and bool(event.modifiers() & Modifier.ControlModifier)
        if self._is_jumping:  # With Ctrl, Qt would move the cursor and leave the selection.
            super().keyPressEvent(
                QKeyEvent(event.type(), event.key(), event.modifiers() & Modifier.ShiftModifier)
            )
            self._is_jumping = False
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.state() != QTableView.State.EditingState:
            self.edit(self.currentIndex(), QTableView.EditTrigger.EditKeyPressed, event)

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Modifier) -> QModelIndex:
        """Ctrl goes to the edge of the filled cells, as in a spreadsheet."""
        table, current = self.cells.table, self.currentIndex()
        if not (self._is_jumping and current.isValid() and table.row_count):
            return super().moveCursor(action, modifiers)
        position, column = min(current.row(), table.row_count - 1), current.column()
        step = -1 if action in (Move.MoveUp, Move.MoveLeft) else 1
        if action in (Move.MoveUp, Move.MoveDown):
            is_filled = table.columns[column].is_filled()[self.cells.rows_at(np.arange(table.row_count))]
            position = edge_of(is_filled, position, step)
        elif action in (Move.MoveLeft, Move.MoveRight):
            row = self.cells.row_at(position)
            column = edge_of(np.array([each.cell(row) is not None for each in table.columns]), column, step)
        elif action == Move.MoveHome:
            position, column = 0, 0
        else:
            position, column = table.row_count - 1, len(table.columns) - 1
        return self.cells.index(position, column)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._first_tabbed = None
        super().mousePressEvent(event)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """Enter moves down, to the column where the row's typing began."""
        position, column = self.currentIndex().row(), self.currentIndex().column()
        first = self._first_tabbed
        if first is None or first[0] != position:
            first = position, column
        self._first_tabbed = first if hint == Hint.EditNextItem else None
        super().closeEditor(editor, hint)
        if hint == Hint.SubmitModelCache:
            self.select_block(position + 1, first[1])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    @Slot(int)
    def _sort_next_way(self, column: int) -> None:
        """Cycle the column's sorting through ascending, descending and the original order."""
        self._earlier_sorting = now = self.cells.sorting
        self.cells.sort_by(None if now == (column, True) else (column, now == (column, False)))

    @Slot(int)
    def _rename_instead_of_sorting(self, column: int) -> None:
        self.cells.sort_by(self._earlier_sorting)
        self.rename(column)

    @Slot()
    def _give_up_typing(self) -> None:
        """What was being typed into the old table must not land in the new one."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, Hint.NoHint)

    @Slot()
    def _after_sort(self) -> None:
        self._show_selection(scroll=False)
        self._redraw()

    @Slot()
    def _redraw(self) -> None:
        widest = "T " + "0" * len(str(self.cells.table.row_count))
        self.verticalHeader().setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 16)
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    @Slot()
    def _measure_columns(self) -> None:
        table, width_of = self.cells.table, self.fontMetrics().horizontalAdvance
        rows = range(min(table.row_count, 30, MEASURED_CELLS // max(len(table.columns), 1)))
        self._needed_widths = []
        for column in table.columns:
            texts = (shown_cell(column, row, lambda text: len(text) <= USUAL_CHARACTERS) for row in rows)
            cells = max([width_of("000"), *map(width_of, texts)])
            heading = round(1.15 * max(width_of(line[:40]) for line in heading_lines(column)))
            least, wanted = (min(width, width_of("0" * 20)) + 14 for width in (cells, max(cells, heading)))
            self._needed_widths.append((least, wanted))
        self._share_width()

    def _share_width(self) -> None:
        """Whole columns fill the view, because a number that is cut off reads as another number."""
        room, widths = self.viewport().width(), [wanted for _least, wanted in self._needed_widths]
        used, first = self._session.lab.model.columns, 0
        if used and max(used) == min(used) + 1 and sum(widths[: min(max(used) + 1, FEW_COLUMNS)]) > room:
            first = min(used)
        pair = slice(first, first + 2)
        if sum(widths[pair]) > room:  # x and y matter more than their whole names.
            widths[pair] = [least for least, _wanted in self._needed_widths[pair]]
        whole = int(np.searchsorted(np.cumsum(widths[first:]), room, side="right"))
        spare = (room - sum(widths[first : first + whole])) // max(whole, 1)
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width + spare if first <= index < first + whole else width)
        if self._has_changed("first", first, widths[:first]):
            self.updateGeometries()
            self.horizontalScrollBar().setValue(sum(widths[:first]))
