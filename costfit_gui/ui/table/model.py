"""The lab's table for Qt, with one row to spare. Cells are looked up when drawn, through a sort order."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFont, QFontMetrics
from PySide6.QtWidgets import QTableView
from shiboken6 import isValid

from costfit_gui.core.arrays import Indices
from costfit_gui.core.data.sorting import sorted_rows
from costfit_gui.core.data.table import Cell, Column, Table
from costfit_gui.core.data.unit_names import unit_in_name
from costfit_gui.core.digits import shown_within
from costfit_gui.core.lab import edits
from costfit_gui.files.tables import parse_cell
from costfit_gui.settings.descent import DATA
from costfit_gui.state.jobs import Job
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.table.marks import SIGNS, RowMarks, Use, use_sentence
from costfit_gui.ui.theme import colours, tint
from costfit_gui.ui.widgets.basic import plain_tip
from costfit_gui.ui.widgets.items import LEFT, RIGHT, ROOT, Index, Role
from costfit_gui.words.cells import cell_text
from costfit_gui.words.language import _

Sorting = tuple[int, bool]
"""A sorting is the index of a column, and whether the order is descending."""

SELECTABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = SELECTABLE | Qt.ItemFlag.ItemIsEditable
INSTANT_SORT_ROWS = 5000
LONGEST_SHOWN = 200
CELL_MARGINS = 9
BRACKETS_AT_END = re.compile(r"(?P<name>.*\S)(?P<gap> ?)(?P<unit>\([^()]*\)|\[[^][]*\])")


def shown_cell(column: Column, row: int, fits: Callable[[str], bool] = lambda _text: True) -> str:
    cell = column.cell(row)
    if isinstance(cell, float) and not column.is_date:
        whole = f"{cell + 0.0:.{6 if column.formula and cell % 1 else 12}g}".replace("-", "−")
        return whole if fits(whole) else shown_within(cell, 11, fits)
    return " ".join(cell_text(column, row)[:LONGEST_SHOWN].splitlines())


def heading_lines(column: Column) -> list[str]:
    """Return the column's name and, if it has one, its unit. That may be in brackets at the name's end."""
    name, unit = column.name, f"({column.unit})" if column.unit else ""
    match = None if unit else BRACKETS_AT_END.fullmatch(name[:LONGEST_SHOWN])
    if match and (match["gap"] or unit_in_name(name)):  # The brackets of ln(x) stay.
        name, unit = match["name"], match["unit"]
    name = f"ƒ {name}" if column.formula else name
    return [name, unit] if unit else [name]


class DataModel(QAbstractTableModel):
    """The Qt model of the table. A position counts rows as shown, and a row counts them as stored."""

    order_changed = Signal()
    columns_changed = Signal()
    changed_elsewhere = Signal()

    def __init__(self, session: Session, view: QTableView) -> None:
        super().__init__(view)
        self._session, self._view = session, view
        self.table = session.lab.table
        self.marks = RowMarks(session, self)
        self.sorting: Sorting | None = None
        self._order: Indices | None = None
        self._is_writing = False
        self._used = session.lab.model.columns
        self._shape = self._wanted_shape()
        self._sort_job = Job(self)
        session.document.changed.connect(self._follow_lab)
        session.restrictions_changed.connect(self._reshape)

    @property
    def is_locked(self) -> bool:
        return self._session.is_locked(DATA)

    def row_at(self, position: int) -> int:
        order = self._order
        return position if order is None or position >= len(order) else int(order[position])

    def rows_at(self, positions: Indices) -> Indices:
        positions = positions[positions < self.table.row_count]
        return positions if self._order is None else self._order[positions]

    def positions_of(self, rows: Indices) -> Indices:
        """Return the positions at which these rows are shown, in ascending order."""
        is_wanted = np.zeros(self.table.row_count, np.bool_)
        is_wanted[rows[rows < self.table.row_count]] = True
        return np.flatnonzero(is_wanted if self._order is None else is_wanted[self._order])

    def sort_by(self, sorting: Sorting | None) -> None:
        self.sorting = sorting
        self._sort_job.cancel()
        if sorting is None:
            self._set_order(None)
            return
        column, descending = self.table.columns[sorting[0]], sorting[1]
        if self.table.row_count <= INSTANT_SORT_ROWS:
            self._set_order(sorted_rows(column, descending))
        else:
            self._sort_job.start(
                lambda worker: sorted_rows(column, descending, worker.checkpoint), self._set_order
            )

    def write(self, label: str, position: int, column: int, block: list[list[Cell]]) -> bool:
        rows = [self.row_at(position + offset) for offset in range(len(block))]
        self._is_writing = True
        try:
            return self._session.edit(label, lambda lab: edits.set_cells(lab, rows, column, block))
        finally:
            self._is_writing = False

    def _set_order(self, order: Indices | None) -> None:
        self._order = order
        self.order_changed.emit()

    @Slot()
    def _follow_lab(self) -> None:
        lab, old = self._session.lab, self.table
        if lab.table is old and lab.model.columns == self._used:
            return
        has_other_roles = lab.model.columns != self._used
        self.table, self._used = lab.table, lab.model.columns
        if self.table is not old and not self._is_writing:
            self.changed_elsewhere.emit()
        self._follow_order(old)
        self._reshape()
        if has_other_roles or [column.label for column in old.columns] != [
            column.label for column in self.table.columns
        ]:
            self.columns_changed.emit()

    def _follow_order(self, old: Table) -> None:
        """As in a spreadsheet, rows stay where they are while their cells are edited."""
        new = self.table
        if self.sorting is None or new is old:
            return
        is_shared = bool(set(map(id, old.columns)) & set(map(id, new.columns)))
        index = self.sorting[0]
        if self._order is not None and self._is_writing:
            self._order = np.append(self._order, np.arange(old.row_count, new.row_count))
        elif len(new.columns) != len(old.columns) or not (
            is_shared or new.columns[index].name == old.columns[index].name
        ):
            self.sort_by(None)
        elif new.row_count != old.row_count or not is_shared or self._order is None:
            self._order = None
            self.sort_by(self.sorting)

    def _wanted_shape(self) -> tuple[int, int]:
        return self.table.row_count + (not self.is_locked), len(self.table.columns)

    @Slot()
    def _reshape(self) -> None:
        """Only the ends grow and shrink, so that the scroll position and the cell being typed in stay."""
        (rows, columns), (new_rows, new_columns) = self._shape, self._wanted_shape()
        if new_columns != columns:
            self.beginResetModel()
            self._shape = new_rows, new_columns
            self.endResetModel()
        elif new_rows > rows:
            self.beginInsertRows(ROOT, rows, new_rows - 1)
            self._shape = new_rows, columns
            self.endInsertRows()
        elif new_rows < rows:
            self.beginRemoveRows(ROOT, new_rows, rows - 1)
            self._shape = new_rows, columns
            self.endRemoveRows()
        self.marks.changed.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self._shape[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_computed = index.column() < len(self.table.columns) and self.table.columns[index.column()].formula
        return SELECTABLE if self.is_locked or is_computed else EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row = self.row_at(index.row())
        if row >= self.table.row_count or index.column() >= len(self.table.columns):
            return None
        column = self.table.columns[index.column()]
        match role:
            case Role.DisplayRole:
                mark = "*" if column.is_edited(row) else ""
                width_of = self._view.fontMetrics().horizontalAdvance
                room = self._view.columnWidth(index.column()) - CELL_MARGINS
                return mark + shown_cell(column, row, lambda text: width_of(mark + text) <= room)
            case Role.AccessibleTextRole:
                return shown_cell(column, row)
            case Role.EditRole:
                return cell_text(column, row)
            case Role.TextAlignmentRole:
                return None if isinstance(column.cell(row), str) else RIGHT
            case Role.ForegroundRole:
                return self._colour(self.marks.use_of(row))
            case Role.FontRole if self.table.excluded[row]:
                font = QFont()
                font.setStrikeOut(True)
                return font
            case Role.BackgroundRole if self.marks.is_cause(row, index.column()):
                return QColor(tint(colours().error, 0.2))
            case Role.BackgroundRole if column.formula:
                return QColor(tint(colours().model, 0.07))
            case Role.BackgroundRole if column.is_edited(row):
                return QColor(tint(colours().start, 0.2))
            case Role.ToolTipRole:
                edit = _("You changed this cell.") if column.is_edited(row) else ""
                lines = (
                    cell_text(column, row)[: 5 * LONGEST_SHOWN],
                    edit,
                    use_sentence(self.marks.use_of(row)),
                )
                return plain_tip("\n".join(filter(None, lines)))
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        column, row = self.table.columns[index.column()], self.row_at(index.row())
        cell, is_there = parse_cell(value, column.is_date, column.unit), row < self.table.row_count
        if cell == (column.cell(row) if is_there else None) or (is_there and value == cell_text(column, row)):
            return False
        write = partial(self.write, _("Type in a cell"), index.row(), index.column(), [[cell]])
        if not (isinstance(cell, str) and cell.startswith("=") and cell[1:]):
            return write()
        table, session = self.table, self._session
        buttons = (
            (_("Make a formula column"), partial(session.propose_formula, cell[1:].strip())),
            (
                _("Keep it as text"),
                lambda: write() if session.lab.table is table and isValid(self) else session.dismiss("edit"),
            ),
        )
        text = _(
            "A single cell cannot hold a formula. Make a formula column, whose formula uses column names."
        )
        session.notify("edit", Notice(text, "info", buttons))
        return False

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self._row_heading(self.row_at(section), role)
        if section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        name = column.label[:LONGEST_SHOWN]
        match role:
            case Role.DisplayRole:
                lines = heading_lines(column)
                if self.sorting and self.sorting[0] == section:
                    lines[0] = ("▾ " if self.sorting[1] else "▴ ") + lines[0]
                return "\n".join(self._fitted(line, section) for line in lines)
            case Role.AccessibleTextRole:
                return name
            case Role.TextAlignmentRole if self.table.row_count:
                return LEFT if isinstance(column.cell(0), str) else RIGHT
            case Role.FontRole if section in self._used:
                font = QFont()
                font.setWeight(QFont.Weight.DemiBold)
                return font
            case Role.ToolTipRole:
                definition = f"{name} = {column.formula}" if column.formula else name
                return plain_tip(definition + "\n" + _("Click to sort, and double-click to rename."))
        return None

    def _fitted(self, line: str, section: int) -> str:
        """Shorten one line of a heading. Qt would shorten a name and its unit as if they were one line."""
        metrics = QFontMetrics(self.headerData(section, Qt.Orientation.Horizontal, Role.FontRole) or QFont())
        return metrics.elidedText(
            line[:LONGEST_SHOWN], Qt.TextElideMode.ElideRight, self._view.columnWidth(section) - 10
        )

    def _row_heading(self, row: int, role: int) -> Any:
        is_spare = row >= self.table.row_count
        match role:
            case Role.DisplayRole:
                return "+" if is_spare else f"{SIGNS[self.marks.use_of(row)]} {row + 1}".lstrip()
            case Role.ToolTipRole | Role.AccessibleDescriptionRole:
                return _("Type here to add a row.") if is_spare else use_sentence(self.marks.use_of(row))
        return None

    def _colour(self, use: Use) -> QColor | None:
        return None if use == "used" else QColor(colours().test if use == "test" else colours().muted)
