"""Measures a zipped workbook first, as the calamine reader allocates all cells between a sheet's corners."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.addresses import column_index
from costfit_gui.words.language import UserError, _

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 25_000_000
_BLOCK = 1 << 17
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]*(?<!/)>""")
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s[^<>]*?hidden=["'](?:1|true)""")
_BARE_FORMULA = re.compile(rb"(?:</f>|<f [^<>]*/>)(?:<v ?/>|<v></v>)?</c>")


@dataclass
class SheetSurvey:
    """The size of one sheet, and whether it has hidden rows, merged cells or formulas without values."""

    rows: int = 0
    columns: int = 0
    filled: int = 0
    last_merged_row: int = 0
    """This is set only for ods files, whose merged cells calamine does not report."""
    has_hidden_rows: bool = False
    has_bare_formulas: bool = False
    """A formula is bare if no value was stored for it."""

    def add(self, row: int, column: int, count: int = 1) -> None:
        self.rows = max(self.rows, row)
        self.columns = max(self.columns, column)
        self.filled = self.filled + count
        check_span(self.rows, self.columns, MAX_SHEET_CELLS)


def check_span(rows: int, columns: int, filled: int) -> None:
    if rows * columns > min(MAX_SHEET_CELLS, 5_000_000 + 20 * filled):
        raise UserError(
            _(
                "A sheet spans {rows:,} rows and {columns:,} columns, which is too many. "
                "Delete any stray cells far from the table, or save the sheet as CSV."
            ).format(rows=rows, columns=columns)
        )


def survey(archive: zipfile.ZipFile, checkpoint: Checkpoint) -> dict[str, SheetSurvey]:
    """Surveys each sheet, by its name, and refuses a workbook that would fill the memory."""
    if not any(
        name.lower().endswith(("workbook.xml", "workbook.bin", "content.xml")) for name in archive.namelist()
    ):
        raise UserError(_("It is not an xlsx workbook. Unpack it, or save its table as xlsx or CSV."))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UserError(_("It unpacks to more than 1 GB. Save the sheet as CSV."))
    found: dict[str, SheetSurvey] = {}
    for member in archive.infolist():
        if member.file_size > max(20_000_000, 200 * member.compress_size):
            raise UserError(
                _("It unpacks to far more than a real workbook of its size would. Save the sheet as CSV.")
            )
        with archive.open(member) as part:
            if (name := member.filename.lower()) == "content.xml":
                found |= _Ods().read(_blocks(part, checkpoint))
            elif name.endswith(".bin") and "sheets/" in name and "index" not in name:
                found[name] = _xlsb(part.read(), checkpoint)
            else:
                found[name] = _xlsx(_blocks(part, checkpoint))
    for each in found.values():
        check_span(each.rows, each.columns, each.filled)
    return found | {name: found[part] for name, part in _sheet_parts(archive) if part in found}


def _blocks(part: IO[bytes], checkpoint: Checkpoint) -> Iterator[bytes]:
    while block := part.read(_BLOCK):
        checkpoint()
        yield block


def _sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        links = {
            each.get("Id"): each.get("Target", "")
            for each in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        }
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            link = next((links.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
            yield sheet.get("name", ""), "xl/" + link.lower().removeprefix("/xl/")


def _xlsx(blocks: Iterator[bytes]) -> SheetSurvey:
    sheet, tail = SheetSurvey(), b""
    for block in blocks:
        cells, tail = _FILLED_CELL.findall(text := tail + block), block[-200:]
        columns = (column_index(each.decode().upper()) + 1 for each in {letters for letters, _row in cells})
        sheet.add(max((int(row) for _letters, row in cells), default=0), max(columns, default=0), len(cells))
        sheet.has_hidden_rows |= b"hidden" in text and bool(_HIDDEN_ROW.search(text))
        sheet.has_bare_formulas |= b"<f" in text and bool(_BARE_FORMULA.search(text))
    return sheet


def _xlsb(data: bytes, checkpoint: Checkpoint) -> SheetSurvey:
    """Surveys a sheet of an xlsb file.

    A record starts with its kind and size, in bytes of seven bits. Kind 0 is a row, and 2 to 11 cells.
    """
    sheet, at, row = SheetSurvey(), 0, 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in (0, 7, 14, 21):
            value, at = value | (data[at] & 127) << shift, at + 1
            if data[at - 1] < 128:
                break
        return value

    while at + 1 < len(data):
        kind, size = number(), number()
        place = 1 + int.from_bytes(data[at : at + 4], "little")
        if kind == 0:
            checkpoint()
            row = place
            sheet.has_hidden_rows = sheet.has_hidden_rows or (size > 11 and bool(data[at + 11] & 16))
        elif 2 <= kind <= 11:
            sheet.add(row, place)
        at += size
    return sheet


@dataclass
class _Ods:
    """Surveys the sheets of an ods file, in which a row or a cell can stand for any number of equal ones."""

    sheets: dict[str, SheetSurvey] = field(default_factory=dict)
    _sheet: SheetSurvey = field(default_factory=SheetSurvey)
    _row: int = 0
    _column: int = 0

    def read(self, blocks: Iterator[bytes]) -> dict[str, SheetSurvey]:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        for block in blocks:
            parser.Parse(block)
        return self.sheets

    def _start(self, tag: str, about: dict[str, str]) -> None:
        if tag == "table:table":
            self._sheet, self._row = self.sheets.setdefault(about.get("table:name", ""), SheetSurvey()), 0
        elif tag == "table:table-row":
            self._row, self._column = self._row + int(about.get("table:number-rows-repeated", 1)), 0
            self._sheet.has_hidden_rows |= about.get("table:visibility", "visible") != "visible"
        elif tag.endswith("table-cell"):
            self._column += int(about.get("table:number-columns-repeated", 1))
            if "covered" in tag:
                self._sheet.last_merged_row = self._row
            if any(key.startswith("office:") for key in about):
                self._sheet.add(self._row, self._column)
            else:
                self._sheet.has_bare_formulas |= "table:formula" in about
