"""What can be done to the selected cells, rows and columns: by key, by right click, or from the Edit menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Slot
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from costfit_gui.core.arrays import Indices
from costfit_gui.core.data.table import Cell
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.columns import delete_column, insert_column
from costfit_gui.files.export.clipboard import copied_text, pasted_block, starts_with_names
from costfit_gui.state.jobs import Job
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.table.view import DataView
from costfit_gui.words.language import _

Key = QKeySequence.StandardKey

MOST_COPIED_CELLS = 5_000_000
LONGEST_PASTED_BLOCK = 500_000
READ_ONLY_COMMANDS = ("copy", "copy_with_names", "sort_up", "sort_down", "unsort")


class TableCommands(QObject):
    """Holds the actions that copy, paste, edit and sort the table's selection."""

    def __init__(self, session: Session, view: DataView, paste_table: Callable[[], None]) -> None:
        super().__init__(view)
        self._paste_as_table = paste_table
        self._session, self._view, self._cells = session, view, view.cells
        self._copy_job, self._paste_job = Job(self), Job(self)
        self._groups = [
            [
                self._action("cut", _("Cu&t"), self._cut, Key.Cut),
                self._action("copy", _("&Copy"), self._copy, Key.Copy),
                self._action(
                    "copy_with_names", _("Copy &with column names"), partial(self._copy, with_names=True)
                ),
                self._action("paste", _("&Paste"), self._paste, Key.Paste),
                self._action("delete", _("&Delete"), self._delete, "Del", "Backspace"),
            ],
            [
                self._action("insert_row", _("&Insert row"), self._insert_row, "Ctrl+I"),
                self._action("delete_rows", _("De&lete rows"), self._delete_rows, "Ctrl+-"),
                self._action("exclude", _("&Exclude rows from the fit"), self._exclude, "Ctrl+E"),
            ],
            [
                self._action("rename", _("Re&name column"), lambda: view.rename(self._column), "Shift+F2"),
                self._action("insert_column", _("&Add column"), self._add_column),
                self._action("delete_column", _("Delete colu&mn"), self._delete_column),
            ],
            [
                self._action("sort_up", _("&Sort ascending"), partial(self._sort, is_descending=False)),
                self._action("sort_down", _("S&ort descending"), partial(self._sort, is_descending=True)),
                self._action("unsort", _("Ori&ginal order"), lambda: view.cells.sort_by(None)),
            ],
        ]
        self.actions = {action.objectName(): action for group in self._groups for action in group}
        for part in (view, view.horizontalHeader(), view.verticalHeader()):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(self._pop_up)

    def fill(self, menu: QMenu, groups: slice = slice(None)) -> None:
        """Add actions to a menu, greyed out only while it is open so that a refused key can say why."""
        rows, table = self._rows, self._cells.table
        is_out = bool(len(rows)) and bool(table.excluded[rows].all())
        self.actions["exclude"].setText(
            _("Includ&e rows in the fit") if is_out else _("&Exclude rows from the fit")
        )
        for name, action in self.actions.items():
            needs_rows = name in ("cut", "copy", "copy_with_names", "delete", "delete_rows", "exclude")
            is_free = name in READ_ONLY_COMMANDS or not self._cells.is_locked
            action.setEnabled(is_free and bool(len(rows) or not needs_rows))
        self.actions["unsort"].setEnabled(self._cells.sorting is not None)
        for group in self._groups[groups]:
            menu.addSeparator()
            menu.addActions(group)
        menu.aboutToHide.connect(self._enable_all, Qt.ConnectionType.SingleShotConnection)

    @Slot()
    def _enable_all(self) -> None:
        for action in self.actions.values():
            action.setEnabled(True)

    def _action(self, name: str, text: str, command: Callable[[], object], *keys: str | Key) -> QAction:
        action = QAction(text, self)
        action.setObjectName(name)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: command())
        self._view.addAction(action)
        return action

    @Slot(QPoint)
    def _pop_up(self, point: QPoint) -> None:
        view, source, groups = self._view, self.sender(), slice(None)
        assert isinstance(source, QWidget)
        if source is view.horizontalHeader():
            groups = slice(2, None)
            if (column := view.columnAt(point.x())) >= 0:
                view.select_block(max(view.rowAt(0), 0), column)
        elif source is view.verticalHeader():
            groups = slice(2)
            if (position := view.rowAt(point.y())) >= 0 and position not in view.chosen_positions():
                view.selectRow(position)
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill(menu, groups)
        menu.popup((view.viewport() if source is view else source).mapToGlobal(point))

    @property
    def _rows(self) -> Indices:
        return self._cells.rows_at(self._view.chosen_positions())

    @property
    def _column(self) -> int:
        return max(self._view.currentIndex().column(), 0)

    @property
    def _corner(self) -> tuple[int, int]:
        """This is the top left cell of the selection, or else the first cell of the spare row."""
        corners = ((int(positions[0]), columns[0]) for positions, columns in self._view.areas())
        return min(corners, default=(self._cells.table.row_count, 0))

    def _sort(self, *, is_descending: bool) -> None:
        self._cells.sort_by((self._column, is_descending))

    def _copy(self, with_names: bool = False) -> bool:
        indices = sorted({index for _positions, columns in self._view.areas() for index in columns})
        rows, columns = self._rows, [self._cells.table.columns[index] for index in indices]
        if len(rows) * len(columns) > MOST_COPIED_CELLS:
            sentence = _("At most {limit:,} cells can be copied. For more, export the data with predictions.")
            self._session.refuse(sentence.format(limit=MOST_COPIED_CELLS))
            return False
        if len(rows):
            self._copy_job.start(
                lambda worker: copied_text(columns, rows, with_names, worker.checkpoint),
                QGuiApplication.clipboard().setText,
            )
        return bool(len(rows))

    def _cut(self) -> None:
        if self._copy():
            self._clear(_("Cut"))

    def _clear(self, label: str) -> None:
        areas = [(self._cells.rows_at(positions), columns) for positions, columns in self._view.areas()]
        if areas := [area for area in areas if len(area[0])]:
            self._session.edit(label, lambda lab: edits.clear_cells(lab, areas))

    def _delete(self) -> None:
        """Delete the selection if it is whole rows, and otherwise empty its cells."""
        if all(len(columns) == self._cells.columnCount() for _positions, columns in self._view.areas()):
            self._delete_rows()
        else:
            self._clear(_("Clear cells"))

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        table = self._cells.table
        position, column = self._corner
        if not table.row_count and not column and "\n" in text.strip():
            self._paste_as_table()
        elif len(text) > LONGEST_PASTED_BLOCK:
            self._offer_new_table(
                _(
                    "The copied cells are too many to paste into this table. "
                    "Paste them as a new table instead."
                )
            )
        elif text:
            self._paste_job.start(
                lambda _worker: pasted_block(text, table.columns[column:]),
                partial(self._write_pasted, table, position, column),
                failed=self._session.refuse,
            )

    def _write_pasted(self, table: object, position: int, column: int, block: list[list[Cell]]) -> None:
        if table is not self._cells.table:
            self._session.refuse(_("The table changed before the cells could be pasted: paste them again."))
        elif block and self._cells.write(_("Paste"), position, column, block):
            self._view.select_block(position, column, len(block), max(map(len, block)))
            if starts_with_names(block):
                self._offer_new_table(_("The first pasted row looks like column names."))

    def _offer_new_table(self, sentence: str) -> None:
        button = _("Paste as a new table"), self._paste_as_table
        self._session.notify("edit", Notice(sentence, "warning", (button,)))

    def _insert_row(self) -> None:
        position, column = self._corner
        row = self._cells.row_at(position)
        if self._session.edit(_("Insert row"), lambda lab: edits.insert_rows(lab, row)):
            self._cells.sort_by(None)
            self._view.select_block(row, column)

    def _delete_rows(self) -> None:
        rows, corner = self._rows, self._corner
        if len(rows) and self._session.edit(_("Delete rows"), lambda lab: edits.delete_rows(lab, rows)):
            self._view.select_block(*corner)

    def _exclude(self) -> None:
        if len(rows := self._rows):
            excluded = not self._cells.table.excluded[rows].all()
            label = _("Exclude rows") if excluded else _("Include rows")
            self._session.edit(label, lambda lab: edits.set_excluded(lab, rows, excluded))

    def _add_column(self) -> None:
        at = self._column + 1 if self._view.currentIndex().isValid() else self._cells.columnCount()
        if self._session.edit(_("Add column"), lambda lab: insert_column(lab, at)):
            self._view.select_block(0, at)
            self._view.rename(at)

    def _delete_column(self) -> None:
        self._session.edit(_("Delete column"), lambda lab: delete_column(lab, self._column))
