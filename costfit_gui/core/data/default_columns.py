"""Which columns a table is first fitted on."""

import re

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.coding import as_numbers, folded, two_numbers
from costfit_gui.core.data.table import Table
from costfit_gui.core.refusal import Refusal

_UNNAMED = re.compile(r"column \d+|unnamed: \d+|\.\.\.\d+")
_ROW_NUMBER_NAME = re.compile(r"(?:row ?)?(?:index|id|no\.|nr\.?|#)|row(?:names)?|번호|순번|연번|학번")


def _usable_values(table: Table, index: int) -> Floats | None:
    try:
        values, _coding = as_numbers(table, index, ~table.excluded)
    except Refusal:
        return None
    return values[~np.isnan(values)]


def is_two_valued(table: Table, index: int) -> bool:
    values = _usable_values(table, index)
    return values is not None and two_numbers(values) is not None


def _lacks_its_name(table: Table, index: int) -> bool:
    """Whether the header has a gap here. A table without a header has no gaps."""
    unnamed = [bool(_UNNAMED.fullmatch(folded(column.name))) for column in table.columns]
    return unnamed[index] and not all(unnamed)


def _is_row_number(table: Table, index: int, values: Floats) -> bool:
    """R and pandas keep the old numbers when rows are dropped or sorted, so the header counts too."""
    if _ROW_NUMBER_NAME.fullmatch(folded(table.columns[index].name)) or _lacks_its_name(table, index):
        return bool(np.all(values == np.floor(values)))
    return len(values) > 1 and values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))


def _is_side_note(table: Table, index: int, values: Floats) -> bool:
    """A few cells beside the table, such as a slope that was worked out in the spreadsheet."""
    return 2 * len(values) <= table.row_count and _lacks_its_name(table, index)


def default_y(table: Table, taken: tuple[int, ...] = ()) -> int | None:
    """The last usable column, passing over side notes where there is a choice."""
    side_notes = []
    for index in reversed(range(len(table.columns))):
        if index in taken or (values := _usable_values(table, index)) is None:
            continue
        if not _is_side_note(table, index, values):
            return index
        side_notes.append(index)
    return side_notes[0] if side_notes else None


def default_x(table: Table, y: int | None) -> tuple[int, ...]:
    """The first other usable column, passing over row numbers and constants where there is a choice."""
    last_resorts = []
    for index in range(len(table.columns)):
        if index == y or (values := _usable_values(table, index)) is None:
            continue
        is_useless = values.min() == values.max() or _is_side_note(table, index, values)
        if not (is_useless or _is_row_number(table, index, values)):
            return (index,)
        last_resorts.append((is_useless, index))
    return (min(last_resorts)[1],) if last_resorts else ()
