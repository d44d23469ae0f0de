"""Chooses the separator with which a text looks most like a table."""

import re

from costfit_gui.core.basics import Checkpoint
from costfit_gui.files.reading.layout import Layout, find_layout
from costfit_gui.files.reading.options import SPACES
from costfit_gui.files.reading.rows import Row
from costfit_gui.files.reading.text import TextSource

SEPARATORS = ("\t", ";", ",", "|", SPACES)
_DECLARED = re.compile(r'"?sep=([^"\0])', re.IGNORECASE)
_UNSPLIT = re.compile(r"[-+.,\deE]*\d,?[;|\s]+[-+.,\deE;|\s]*")


def find_separator(source: TextSource, header_row: int | None, checkpoint: Checkpoint) -> str:
    if declared := _DECLARED.match("".join(source.preview()[:1])):
        return declared[1]
    layouts = {}
    for separator in SEPARATORS:
        source.separator = separator
        if layout := find_layout(source, header_row, checkpoint):
            layouts[separator] = layout
    best = max(layouts, key=lambda separator: _score(layouts[separator]), default="\t")
    # One name over numbers such as 1,5 or 1 500 is a single column, not a title over two.
    whole = layouts.get("\t")
    if best in (",", SPACES) and whole and _is_one_named_column(whole, layouts[best]):
        return "\t"
    return best


def _score(layout: Layout) -> tuple[bool, int, int]:
    """Rows that split cleanly count first. In a tie, the split that leaves more digits in numbers wins."""
    pattern, header = layout.pattern, layout.header
    if pattern.length == 1:
        return bool(pattern.numeric), 0, 0
    rows = [row for row in layout.data if len(row.cells) == pattern.length and _is_split(row)]
    if pattern.numeric:
        rows = [row for row in rows if row.values]
    is_named = header is not None and len(header.cells) >= pattern.length
    digits = sum(sum(map(str.isdigit, row.cells[i])) for row in rows[:20] for i in row.values)
    if pattern.is_spaced:
        is_table = bool(pattern.numeric) and 2 * len(rows) > len(layout.data)
        return is_table, len(rows) + is_named if is_table else -1, -1
    return bool(pattern.numeric and rows) or (is_named and bool(rows)), len(rows) + is_named, digits


def _is_split(row: Row) -> bool:
    return not any(_UNSPLIT.fullmatch(cell[:50]) for i, cell in enumerate(row.cells) if i not in row.values)


def _is_one_named_column(whole: Layout, split: Layout) -> bool:
    return (
        whole.width == 1
        and whole.header is not None
        and not any(mark in whole.header.cells[0] for mark in ",#")
        and (split.header is None or split.header.length == 1)
        and bool(whole.data)
        and not whole.data[0].after_gap
        and all(row.values or not row.words for row in whole.data)
    )
