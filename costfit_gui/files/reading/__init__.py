"""Reads a table from a file or from pasted text."""

import csv
from collections.abc import Callable
from pathlib import Path

from costfit_gui.core.basics import Checkpoint, carry_on
from costfit_gui.core.table import Column, Table
from costfit_gui.files.reading.options import DETECT, ENCODINGS, Note, Reading, ReadOptions
from costfit_gui.words.language import UserError, _

__all__ = [
    "ENCODINGS",
    "Note",
    "ReadOptions",
    "Reading",
    "parse_cell",
    "read_block",
    "read_table",
    "read_text",
]


def parse_cell(text: str, is_date: bool = False) -> float | str | None:
    try:
        return float(text)
    except ValueError:
        return text.strip() or None


def read_block(text: str) -> list[list[float | str | None]]:
    lines = [line for line in text.splitlines() if line.strip()]
    return [
        [parse_cell(c) for c in row] for row in csv.reader(lines, delimiter="\t" if "\t" in text else ",")
    ]


def read_text(
    text: str,
    options: ReadOptions = DETECT,
    checkpoint: Checkpoint = carry_on,
    progress: Callable[[float], None] | None = None,
) -> Reading:
    rows = read_block(text)
    if not rows:
        raise UserError(_("The file is empty."))
    named = isinstance(rows[0][0], str)
    names = [str(c) for c in rows.pop(0)] if named else [f"column {i + 1}" for i in range(len(rows[0]))]
    table = Table.of(
        Column.of_cells(n, [r[i] if i < len(r) else None for r in rows]) for i, n in enumerate(names)
    )
    return Reading(table, options, (), f"{len(rows)} rows", (), tuple(text.splitlines()[:40]))


def read_table(
    path: Path,
    options: ReadOptions = DETECT,
    checkpoint: Checkpoint = carry_on,
    progress: Callable[[float], None] | None = None,
) -> Reading:
    try:
        return read_text(path.read_text("utf-8-sig"), options, checkpoint, progress)
    except (OSError, ValueError) as error:
        raise UserError(f"{path.name}: {error}") from error
