"""Rows from a sheet of an Excel workbook."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import BinaryIO

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.source import PREVIEW_LINES, Record, check_width
from costfit_gui.files.tables.xls import sheet_spans
from costfit_gui.words.language import UserError, _

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 25_000_000
CELLS_AT_ONCE = 4_000
_BLOCK = 1 << 17
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")


class Workbook:
    def __init__(self, file: BinaryIO, is_zip: bool, checkpoint: Checkpoint) -> None:
        for _step in _check_archive(file) if is_zip else _check_xls(file):
            checkpoint()
        file.seek(0)
        with _damage_refused():
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sheets)
        self.visible = tuple(sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)

    def sheet(self, wanted: str) -> "SheetSource":
        """By its name, or else its name in any letter case, or else its number."""
        names = {str(number): name for number, name in enumerate(self.names, 1)}
        names |= {name.strip().casefold(): name for name in self.names}
        name = wanted if wanted in self.names else names.get(wanted.strip().casefold())
        if name is None:
            raise UserError(
                _("It has no sheet “{sheet}”. Its sheets are: {sheets}.").format(
                    sheet=wanted, sheets=", ".join(self.names)
                )
            )
        return SheetSource(self._book, name)


class SheetSource:
    separator: str | None = None

    def __init__(self, book: CalamineWorkbook, name: str) -> None:
        self.name = name
        with _damage_refused():
            self._sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_width(self._sheet.width)
        self.rewind(1)

    def rewind(self, line: int, width: int = 0) -> None:
        rows: Iterable[Sequence[object]] = (
            self._sheet.iter_rows(preserve_errors=True) if self._sheet.height else ()
        )
        self._rows = islice(enumerate(rows, 1), min(line - 1, MAX_SHEET_CELLS), None)
        self._line = line

    def take(self) -> list[Record]:
        with _damage_refused():
            rows = list(islice(self._rows, CELLS_AT_ONCE // max(self._sheet.width, 1)))
        self._line += len(rows)
        return [(line, [_as_text(cell) for cell in row]) for line, row in rows]

    def take_numbers(self, width: int, mark: str) -> None:
        return None

    def share_read(self) -> float:
        return min(self._line / (self._sheet.total_height + 1), 1)

    def preview(self) -> tuple[str, ...]:
        self.rewind(1)
        return tuple("\t".join(cells) for _line, cells in self.take()[:PREVIEW_LINES])


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # So that 1.234 is never taken for 1234.
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, date):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\0", "")


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise UserError(_("It is protected by a password. Save a copy without one.")) from error
    except (UserError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise UserError(_("It is damaged or cut short, or it is not an xlsx or xls workbook.")) from error


def _check_archive(file: BinaryIO) -> Iterator[None]:
    """Refuse what would fill the memory: calamine makes room for every cell between a sheet's corners."""
    with _damage_refused(), zipfile.ZipFile(file) as archive:
        if not any(name.lower().endswith("workbook.xml") for name in archive.namelist()):
            raise UserError(_("It is not an xlsx workbook. Unpack it, or save its table as xlsx or CSV."))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(_("It unpacks to more than 1 GB. Save the sheet as CSV."))
        for member in archive.infolist():
            if member.file_size > max(20_000_000, 200 * member.compress_size):
                raise UserError(_("It unpacks to far more than a real workbook of its size would."))
            with archive.open(member) as part:
                rows = columns = filled = 0
                tail = b""
                while block := part.read(_BLOCK):
                    cells = _FILLED_CELL.findall(tail + block)
                    tail = block[-200:]
                    filled += len(cells)
                    rows = max([rows, *(int(row) for _letters, row in cells)])
                    columns = max([columns, *map(_column_number, {letters for letters, _row in cells})])
                    yield
                    if rows * columns > MAX_SHEET_CELLS:
                        break
            _check_span(rows, columns, filled)


def _check_xls(file: BinaryIO) -> Iterator[None]:
    file.seek(0)
    with _damage_refused():
        for count, (rows, columns, filled) in enumerate(sheet_spans(file.read())):
            _check_span(rows, columns, filled)
            if count % CELLS_AT_ONCE == 0:
                yield


def _check_span(rows: int, columns: int, filled: int) -> None:
    if rows * columns > min(MAX_SHEET_CELLS, 5_000_000 + 20 * filled):
        raise UserError(
            _(
                "A sheet spans {rows:,} rows and {columns:,} columns, which is too many. "
                "Delete any stray cells far from the table, or save the sheet as CSV."
            ).format(rows=rows, columns=columns)
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
