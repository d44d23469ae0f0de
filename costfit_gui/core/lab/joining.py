"""Puts the columns of a second file beside those of a table, as when x and y come in separate files."""

from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from costfit_gui.core.data.coding import folded
from costfit_gui.core.data.table import NO_WORD, Column, Table
from costfit_gui.core.lab.edits import grown
from costfit_gui.core.refusal import Refusal


def side_by_side(table: Table, other: Table, title: str) -> Table:
    """Returns the table with the other's columns on its right, row by row.

    A column that both have, such as an ID, is kept once. If it shows that the rows are in another order, the
    other table is refused.
    """
    if other.row_count != table.row_count:
        raise Refusal("file_other_length", file=title, theirs=other.row_count, own=table.row_count)
    own, columns = {folded(each.name): each for each in table.columns}, list(table.columns)
    for column in other.columns:
        if namesake := own.get(folded(column.name)):
            numbering: dict[str, int] = {}
            cells, theirs = _cells(namesake, numbering), _cells(column, numbering)
            if np.array_equal(cells, theirs):
                continue
            if np.array_equal(np.sort(cells), np.sort(theirs)):
                raise Refusal("file_other_order", file=title, column=column.name)
            taken = {folded(each.name) for each in (*columns, *other.columns)}
            names = (f"{column.name} {number}" for number in count(2))
            column = replace(column, name=next(name for name in names if folded(name) not in taken))
        columns.append(column)
    return replace(grown(table, table.row_count, len(columns)), columns=tuple(columns))


def _cells(column: Column, numbering: dict[str, int]) -> NDArray[np.complex128]:
    """Returns each cell as one number that can be compared and sorted.

    Its imaginary part is 0 for a number, −1 for an empty cell, and otherwise the word's in `numbering`.
    """
    kinds = np.where(np.isnan(column.values), -1, 0)
    if column.codes is not None:
        words = [numbering.setdefault(each, len(numbering) + 1) for each in column.words]
        kinds = np.where(column.codes == NO_WORD, kinds, np.array([*words, 0])[column.codes])
    return np.nan_to_num(column.values) + 1j * kinds
