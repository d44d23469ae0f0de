"""Chooses the separator with which a text looks most like a table."""

import re

from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.layout import Layout, find_layout
from costfit_gui.files.tables.options import SPACES
from costfit_gui.files.tables.rows import Row
from costfit_gui.files.tables.text import TextSource

SEPARATORS = ("\t", ";", ",", "|", "，", SPACES)
_DECLARED = re.compile(r'"?sep=([^"\0])', re.IGNORECASE)
_UNSPLIT = re.compile(r"[-+.,\deE]*\d(,|,?[;|\s]+[-+.,\deE;|\s]*)|[-+\d]+\.\d+,[-+.,\deE]+")


def find_separator(source: TextSource, header_row: int | None, checkpoint: Checkpoint) -> str:
    if declared := _DECLARED.match("".join(source.preview()[:1])):
        return declared[1]
    layouts = {}
    for separator in SEPARATORS:
        source.separator = separator
        if layout := find_layout(source, header_row, checkpoint):
            layouts[separator] = layout

    def rank(separator: str) -> tuple[int, ...]:
        # Every separator parts a monitor's stamp from the rest, so there the header breaks a tie.
        header = layouts[separator].header
        return *_score(layouts[separator]), header.length if header and source.monitor.has_stamps else 0

    best = max(layouts, key=rank, default="\t")
    # One name over numbers such as 1,5 or 1 500 is a single column, not a title over two.
    whole = layouts.get("\t")
    if best in (",", SPACES) and whole and _is_one_named_column(whole, layouts[best]):
        return "\t"
    return best


def _score(layout: Layout) -> tuple[bool, int, int]:
    """Whether it has numbers, how many rows split cleanly, and how many digits end up in numbers."""
    pattern, header = layout.pattern, layout.header
    if pattern.length == 1:
        return bool(pattern.numeric), 0, 0
    rows = [row for row in layout.data if len(row.cells) == pattern.length and _is_split(row)]
    if pattern.numeric:
        rows = [row for row in rows if row.values and not row.words & pattern.numeric]
    has_numbers = bool(pattern.numeric and rows)
    clean = len(rows) + (header is not None and len(header.cells) >= pattern.length)
    if pattern.is_spaced:  # Any text splits at spaces, so they lose every tie.
        return (True, clean, -1) if has_numbers and 3 * len(rows) > len(layout.data) else (False, -1, -1)
    return (
        has_numbers,
        clean,
        sum(sum(map(str.isdigit, row.cells[i])) for row in rows[:20] for i in row.values),
    )


def _is_split(row: Row) -> bool:
    return not any(_UNSPLIT.fullmatch(cell[:50]) for i, cell in enumerate(row.cells) if i not in row.values)


def _is_one_named_column(whole: Layout, split: Layout) -> bool:
    if whole.width > 1 or not whole.header or not whole.data or whole.data[0].after_gap:
        return False
    name = whole.header.cells[0]
    if re.search("[,#@]", name) or (split.header and split.header.length > 1):
        return False
    is_uneven = len({len(row.cells) for row in split.data}) > 1
    is_thousands = all(len(cell) == 3 and cell.isdecimal() for row in split.data for cell in row.cells[1:])
    return not any(row.words for row in whole.data) and (is_uneven or is_thousands or " " not in name)
