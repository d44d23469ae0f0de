"""Blocks of cells as spreadsheets copy and paste them: lines with tabs between the cells."""

import csv
import io
from collections.abc import Sequence

from costfit_gui.core.arrays import Indices, blocks
from costfit_gui.core.data.table import Column
from costfit_gui.core.lab.edits import Cell
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.files.export.spreadsheets import CELLS_AT_A_TIME, column_cells, spreadsheet_text
from costfit_gui.files.tables import parse_cell, read_block


def copied_text(
    columns: Sequence[Column], rows: Indices, with_names: bool, checkpoint: Checkpoint = carry_on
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
    """`columns` are those that the block lands in, as far as they exist."""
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
