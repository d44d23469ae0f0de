"""Reads a table from a file or from pasted text, as people really save and type them.

`opening` makes a source of rows (`text` with `monitors`, or `workbook`). `separators` and `layout` find the
table among the first rows, and `turning` may turn it. `assembly` sends every row through `body` into
`columns`, which `meaning` reads as numbers or `dates`, and `totals` takes out the rows that sum up others.
"""

from costfit_gui.files.tables.opening import read_bytes, read_table, read_text
from costfit_gui.files.tables.options import DATE_ORDERS, ENCODINGS, Note, Reading, ReadOptions
from costfit_gui.files.tables.typed import parse_cell, read_block

__all__ = [
    "DATE_ORDERS",
    "ENCODINGS",
    "Note",
    "ReadOptions",
    "Reading",
    "parse_cell",
    "read_block",
    "read_bytes",
    "read_table",
    "read_text",
]
