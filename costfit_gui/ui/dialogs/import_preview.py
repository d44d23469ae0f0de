"""A file beside the table that it gives, with the choices that decide how it is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QGridLayout,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from costfit_gui.files.tables import CLOCKS, ENCODINGS, Note, Reading, ReadOptions
from costfit_gui.files.tables.options import RawSheet, UnreadableTable
from costfit_gui.files.tables.origin import Origin
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.session import Notice
from costfit_gui.ui.dialogs.raw_sheet import RawSheetView
from costfit_gui.ui.table.model import shown_cell
from costfit_gui.ui.widgets.basic import (
    column,
    describe,
    label,
    menu_text,
    row,
    scrolling,
    set_up_table,
)
from costfit_gui.ui.widgets.dialogs import Dialog, room_for_dialog
from costfit_gui.ui.widgets.fields import DropDown, NumberField, TextField
from costfit_gui.ui.widgets.items import RIGHT
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.words.language import UserError, _

MOST_ROWS, MOST_COLUMNS, MOST_NOTES = 40, 30, 50


def _choices(sheet: RawSheet) -> dict[str, dict[Any, str]]:
    regions = {"cp949": _("Korean"), "cp1252": _("Western European"), "cp1250": _("Central European")}
    return {
        "sheet": {name: name for name in sheet.sheet_names},
        "separator": {",": _("Comma"), ";": _("Semicolon"), "\t": _("Tab"), " ": _("Spaces"), "|": _("Bar")},
        "decimal": {".": _("Point (1.5)"), ",": _("Comma (1,5)")},
        "encoding": {
            name: f"{regions[name]} ({name})" if name in regions else name.upper() for name in ENCODINGS
        },
        "date_order": {"dmy": _("Day first"), "mdy": _("Month first"), "ymd": _("Year first")},
        "clock": dict(zip(CLOCKS, (_("h:mm"), _("m:ss")), strict=True)),
        "turn": {False: _("As they are"), True: _("Turned")},
    }


class ImportPreview(Dialog):
    """Shows how a file is read, and reads it again whenever an option changes."""

    def __init__(
        self,
        parent: QWidget,
        origin: Origin,
        reading: Reading | None,
        accept: Callable[[Origin, Reading], None],
    ) -> None:
        super().__init__(parent, _("How “{file}” is read").format(file=origin.title))
        self._origin, self._reading, self._last_good = origin, reading, reading
        self._job = Job(self)
        self._sheet = RawSheet()
        self.raw = RawSheetView()
        self.raw.chosen.connect(self._choose_cells)
        self.tables, self.cells = DropDown(), TextField()
        describe(self.tables, _("Table"), _("The tables that were found in the file"))
        describe(self.cells, _("Cells"), _("Such as B3:D20, or B3:D to read on to the end of the table"))
        self.tables.edited.connect(self._choose_cells)
        self.cells.edited.connect(self._choose_cells)
        self.table = QTableWidget()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        set_up_table(self.table, 6)
        self.table.setAccessibleName(_("The table that it gives"))
        self.status = Banner()
        self.notes = scrolling(column())
        self.notes.setMaximumHeight(7 * self.fontMetrics().height())
        buttons = QDialogButtonBox()
        self.use = buttons.addButton(_("Use this table"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(_("Cancel"), QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: accept(self._origin, self._reading) if self._reading else None)
        self.finished.connect(self._job.cancel)

        sides = QGridLayout()
        choice = row(
            label(_("Table"), "muted"), self.tables, label(_("Cells"), "muted"), self.cells, grow=self.tables
        )
        titles = _("The file: drag over the cells that you want to read"), self.table.accessibleName()
        for index, side in enumerate((column(self.raw, choice, grow=self.raw), column(self.table))):
            sides.addWidget(label(titles[index], "title"), 0, index)
            sides.addLayout(side, 1, index)
            sides.setColumnStretch(index, 1)
        self.set_contents(self._build_fields(), sides, self.status, self.notes, buttons, grow=sides)
        self.fields["separator"].setFocus()
        self.resize((QSize(80, 44) * self.fontMetrics().height()).boundedTo(room_for_dialog(parent)))
        if reading:
            self._show(reading)
        else:
            self._read_with(origin.options)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field applies that field, and must not also close the dialog."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or not (
            self.fields["header_row"].hasFocus() or self.cells.hasFocus()
        ):
            super().keyPressEvent(event)

    def _build_fields(self) -> QGridLayout:
        titles = {
            "sheet": _("Sheet"),
            "separator": _("Separator"),
            "decimal": _("Decimal mark"),
            "header_row": _("Header row"),
            "encoding": _("Encoding"),
            "date_order": _("Date order"),
            "clock": _("0:30 is"),
            "turn": _("Rows and columns"),
        }
        self.fields: dict[str, Any] = {}
        self._titles = {name: label(title, "muted") for name, title in titles.items()}
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for index, (name, title) in enumerate(titles.items()):
            self.fields[name] = field = (
                NumberField(whole=True, optional=True) if name == "header_row" else DropDown()
            )
            describe(field, title)
            field.edited.connect(partial(self._set_option, name))
            grid.addWidget(self._titles[name], 0, index)
            grid.addWidget(field, 1, index)
        describe(
            self.fields["header_row"],
            titles["header_row"],
            _("The line with the column names, or 0 for none"),
        )
        self.fields["header_row"].refused.connect(self._fail)
        self._grid = grid
        return grid

    def _choose_cells(self, cells: str | None) -> None:
        self._change(cells=(cells or "").strip() or None, header_row=None)

    def _set_option(self, name: str, value: object) -> None:
        if name == "sheet":
            self._change(sheet=value, header_row=None, cells=None)  # Another sheet has its table elsewhere.
        else:
            self._change(**{name: value})

    def _change(self, **changes: Any) -> None:
        try:
            self._read_with(replace(self._origin.options, **changes))
        except UserError as error:
            self._fail(str(error))

    def _read_with(self, options: ReadOptions) -> None:
        self._origin = origin = replace(self._origin, options=options)
        self._reading = None
        self.use.setEnabled(False)
        self._show_fields()

        def work(worker: Worker) -> Reading | UnreadableTable:
            try:
                return origin.read(worker.checkpoint, worker.report)
            except UnreadableTable as failure:
                return failure

        self._job.start(
            work,
            self._show,
            lambda share: self.status.show_notice(Notice(_("Reading…"), progress=share)),
            self._fail,
        )

    def _fail(self, sentence: str) -> None:
        self._job.cancel()
        self._reading = None
        self.use.setEnabled(False)
        self.status.show_notice(Notice(sentence, "error"))
        self.table.setRowCount(0)
        self.table.setColumnCount(0)
        self.notes.hide()

    def _show(self, reading: Reading | UnreadableTable) -> None:
        self._sheet = reading.sheet if reading.sheet.rows else self._sheet
        self.raw.show_sheet(self._sheet, reading.cells if isinstance(reading, Reading) else None)
        if isinstance(reading, UnreadableTable):
            self._show_fields()
            self._fail(str(reading))
            return
        self._reading = self._last_good = reading
        self.use.setEnabled(True)
        self.status.show_notice(Notice(reading.summary))
        self._show_fields()
        self._show_table(reading)
        self._show_notes(reading.notes)

    def _show_fields(self) -> None:
        """Fill in the option fields. The first choice of each is automatic, and says what was detected."""
        wanted, reading = self._origin.options, self._last_good
        found = reading.options if reading else ReadOptions()

        def automatic(name: str, names: dict[Any, str]) -> str:
            value = getattr(found, name)
            if value is None or getattr(wanted, name) is not None:
                return _("Automatic")
            return _("Auto: {found}").format(found=names.get(value, value))

        for name, names in _choices(self._sheet).items():
            if (value := getattr(wanted, name)) is not None:
                names.setdefault(value, value)
            self.fields[name].set_options([(None, automatic(name, names)), *names.items()])
            self.fields[name].show_value(value)
        self.fields["header_row"].setPlaceholderText(automatic("header_row", {0: _("none")}))
        self.fields["header_row"].show_value(wanted.header_row)
        self._show_tables(reading)
        is_workbook = bool(self._sheet.sheet_names)
        applies = {
            "sheet": is_workbook or wanted.sheet is not None,
            "separator": not is_workbook,
            "encoding": not is_workbook and self._origin.path is not None,
            "clock": (wanted.clock or found.clock) is not None,
        }
        for index, (name, field) in enumerate(self.fields.items()):
            field.setVisible(is_shown := applies.get(name, True))
            self._titles[name].setVisible(is_shown)
            self._grid.setColumnStretch(index, is_shown)

    def _show_tables(self, reading: Reading | None) -> None:
        wanted = self._origin.options.cells
        found = [reading.cells, *reading.other_tables] if reading else []
        found.sort(key=lambda each: (each.top, each.columns[0]))
        names = {str(each): str(each) for each in found} | ({wanted: wanted} if wanted else {})
        self.tables.set_options([(None, _("Automatic")), *names.items()])
        self.tables.show_value(wanted)
        self.cells.setPlaceholderText(str(reading.cells) if reading else "")
        self.cells.show_value(wanted or "")

    def _show_table(self, reading: Reading) -> None:
        columns, count = reading.table.columns[:MOST_COLUMNS], min(reading.table.row_count, MOST_ROWS)
        self.table.setRowCount(count)
        self.table.setColumnCount(len(columns))
        self.table.setHorizontalHeaderLabels([each.label[:40] for each in columns])
        for index, each in enumerate(columns):
            for position in range(count):
                item = QTableWidgetItem(shown_cell(each, position)[:40])
                if not isinstance(each.cell(position), str):
                    item.setTextAlignment(RIGHT)
                self.table.setItem(position, index, item)
        self.table.resizeColumnsToContents()

    def _show_notes(self, notes: tuple[Note, ...]) -> None:
        lines = column(spacing=3)
        for note in notes[:MOST_NOTES]:
            text = label("• " + note.text, wrap=True)
            line = row(text, grow=text)
            if note.alternative:
                button = QPushButton(menu_text(note.alternative_label), autoDefault=False)
                button.clicked.connect(lambda _checked=False, other=note.alternative: self._read_with(other))
                line.addWidget(button)
            lines.addLayout(line)
        if len(notes) > MOST_NOTES:
            lines.addWidget(label(_("… and {count:,} more").format(count=len(notes) - MOST_NOTES)))
        lines.addStretch()
        sheet = QWidget()
        sheet.setProperty("role", "sheet")
        sheet.setLayout(lines)
        self.notes.setWidget(sheet)
        self.notes.setVisible(bool(notes))
