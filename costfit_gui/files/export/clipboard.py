"""Converts cells to and from the clipboard formats of spreadsheets: tab-separated text, and HTML."""

import csv
import html
import io
import re
from collections.abc import Sequence

from costfit_gui.core.arrays import Indices, blocks
from costfit_gui.core.data.table import Cell, Column
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.files.export.spreadsheets import CELLS_AT_A_TIME, column_cells, spreadsheet_text
from costfit_gui.files.tables import parse_cell, read_block
from costfit_gui.words.sheets import Entry, Sheet

PLAIN_NUMBER = re.compile(r"-?[\d.]+(e-?\d+)?")


def copied_text(
    columns: Sequence[Column], rows: Indices, with_names: bool, checkpoint: Checkpoint = no_checkpoint
) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    if with_names:
        writer.writerow(spreadsheet_text(column.label) for column in columns)
    for part in blocks(len(rows), max(1, CELLS_AT_A_TIME // len(columns))):
        checkpoint()
        cells = (map(spreadsheet_text, column_cells(column, rows[part])) for column in columns)
        writer.writerows(zip(*cells, strict=True))
    return text.getvalue()


def pasted_block(text: str, columns: Sequence[Column]) -> list[list[Cell]]:
    """Parses pasted text into rows of cells. `columns` are the existing columns that it lands in."""
    dates = {index for index, column in enumerate(columns) if column.is_date}

    def landed(index: int, cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        if (
            spreadsheet_text(cell[1:]) == cell
        ):  # Copying added the apostrophe, to keep a formula from forming.
            return cell[1:]
        return parse_cell(cell, is_date=True) if index in dates else cell

    return [[landed(index, cell) for index, cell in enumerate(row)] for row in read_block(text)]


def starts_with_names(block: Sequence[Sequence[Cell]]) -> bool:
    return (
        len(block) > 1
        and all(isinstance(cell, str) for cell in block[0])
        and any(isinstance(cell, float) for cell in block[1])
    )


def _pasteable(entry: Entry) -> str:
    """Returns a number that a spreadsheet can compute with, or text that it will not take for a formula."""
    plain = entry.text.removeprefix("± ").replace("−", "-").replace(",", "")
    return plain if entry.is_number and PLAIN_NUMBER.fullmatch(plain) else spreadsheet_text(entry.text)


def sheets_as_text(sheets: Sequence[Sheet]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for number, sheet in enumerate(sheets):
        if number:
            writer.writerow([])
        writer.writerows(map(_pasteable, row) for row in sheet.rows)
    return text.getvalue()


def sheets_as_html(sheets: Sequence[Sheet]) -> str:
    def cells(row: Sequence[Entry], tag: str) -> str:
        return "".join(
            f'<{tag} align="{"right" if each.is_number else "left"}">{html.escape(_pasteable(each))}</{tag}>'
            for each in row
        )

    tables = (
        "".join(f"<tr>{cells(row, 'td' if number else 'th')}</tr>" for number, row in enumerate(sheet.rows))
        for sheet in sheets
    )
    return '<meta charset="utf-8">' + "<br>".join(
        f'<table border="1" cellspacing="0" cellpadding="3">{each}</table>' for each in tables
    )
