"""Edits to a lab's cells and rows. Each gives a new lab, which shares the untouched columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from costfit_gui.core.arrays import Indices
from costfit_gui.core.data.coding import folded
from costfit_gui.core.data.default_columns import default_x, default_y
from costfit_gui.core.data.formulas import recomputed
from costfit_gui.core.data.table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, NO_WORD, Cell, Column, Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal

RowNumbers = Sequence[int] | Indices


def blank_lab(lab: Lab | None = None, title: str = "") -> Lab:
    """Return a lab with the empty columns x and y: this lab with its data replaced, or else a new one."""
    table = Table.of_numbers(x=[], y=[])
    return (lab or Lab(table)).with_new_data(table, title, ModelSpec(x=(0,), y=1, scaled=False))


def set_cells(lab: Lab, rows: Sequence[int], column: int, block: Sequence[Sequence[Cell]]) -> Lab:
    """Write a block from this column on. Its rows need not be neighbours, and the table grows to hold it."""
    width = max(map(len, block), default=0)
    if not width:
        return lab
    table = grown(lab.table, max(rows) + 1, column + width)
    columns = list(table.columns)
    for offset in range(width):
        reached = [row for row, cells in zip(rows, block, strict=True) if offset < len(cells)]
        written = [cells[offset] for cells in block if offset < len(cells)]
        columns[column + offset] = _edited(lab, columns[column + offset], reached, written)
    return with_table(lab, replace(table, columns=tuple(columns)))


def set_point(lab: Lab, row: int, cells: Mapping[int, Cell]) -> Lab:
    """Write some cells of one row, by column. The row after the last is a new one."""
    table = grown(lab.table, row + 1, 0)
    columns = tuple(
        _edited(lab, column, [row], [cells[index]]) if index in cells else column
        for index, column in enumerate(table.columns)
    )
    return with_table(lab, replace(table, columns=columns))


def clear_cells(lab: Lab, areas: Sequence[tuple[RowNumbers, range]]) -> Lab:
    """Empty each area, which is some rows of some columns."""
    columns = list(lab.table.columns)
    for rows, indices in areas:
        for index in [index for index in indices if not columns[index].formula] or indices:
            columns[index] = _edited(lab, columns[index], rows, [None])
    return with_table(lab, replace(lab.table, columns=tuple(columns)))


def insert_rows(lab: Lab, at: int, count: int = 1) -> Lab:
    _require_room(lab.table.row_count + count, len(lab.table.columns))
    return with_table(lab, _with_gap(lab.table, at, count))


def delete_rows(lab: Lab, rows: RowNumbers) -> Lab:
    stays = np.ones(lab.table.row_count, dtype=np.bool_)
    stays[np.asarray(rows, dtype=np.intp)] = False
    table = _rearranged(lab.table, lambda cells, _empty: cells[stays])
    columns = tuple(map(_without_unused_words, table.columns))
    deleted_count = table.deleted_count + _count_read_rows(lab.table, np.flatnonzero(~stays))
    return with_table(lab, replace(table, columns=columns, deleted_count=deleted_count))


def _count_read_rows(table: Table, rows: Indices) -> int:
    """Count those of the rows that still hold a cell as it was read. The others are the user's own."""
    is_read = np.zeros(len(rows), np.bool_)
    for column in (each for each in table.columns if not each.formula):
        is_filled = column.is_filled()[rows]
        is_read |= is_filled if column.edited is None else is_filled & ~column.edited[rows]
    return int(np.count_nonzero(is_read))


def set_excluded(lab: Lab, rows: RowNumbers, excluded: bool) -> Lab:
    flags = lab.table.excluded.copy()
    flags[np.asarray(rows, dtype=np.intp)] = excluded
    return with_table(lab, replace(lab.table, excluded=flags))


def with_table(lab: Lab, table: Table) -> Lab:
    """Return the lab with an edited table, and its formula columns up to date.

    A continued run starts afresh, as its earlier steps ran on other data.
    """
    return with_columns_chosen(replace(lab, table=recomputed(table, lab.table)).with_run(earlier_alphas=()))


def with_columns_chosen(lab: Lab) -> Lab:
    """Return the lab with a default x or y, if its model lacks one and the table now offers it."""
    model = lab.model
    if model.x and model.y is not None:
        return lab
    y = default_y(lab.table, model.x) if model.y is None else model.y
    x = model.x or default_x(lab.table, y)
    # With one usable column there is no telling yet whether it is x or y.
    return lab.with_model(x=x, y=y) if x and y is not None else lab


def _require_room(row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS or row_count * column_count > MAX_CELLS:
        raise Refusal("table_full", rows=MAX_ROWS, columns=MAX_COLUMNS, cells=MAX_CELLS)


def grown(table: Table, row_count: int, column_count: int) -> Table:
    """Return the table with empty rows and columns added, until it has at least this many."""
    row_count, column_count = max(row_count, table.row_count), max(column_count, len(table.columns))
    _require_room(row_count, column_count)
    if row_count > table.row_count:
        table = _with_gap(table, table.row_count, row_count - table.row_count)
    taken = {folded(column.name) for column in table.columns}
    # Not translated: commands and scripts refer to columns by name.
    names = (name for n in count(len(table.columns) + 1) if (name := f"column {n}") not in taken)
    added = [
        Column(next(names), np.full(row_count, np.nan)) for _n in range(len(table.columns), column_count)
    ]
    return replace(table, columns=(*table.columns, *added))


def _with_gap(table: Table, at: int, size: int) -> Table:
    return _rearranged(
        table,
        lambda cells, empty: np.concatenate([cells[:at], np.full(size, empty, cells.dtype), cells[at:]]),
    )


def _rearranged(table: Table, rearrange: Callable[[NDArray[Any], float], NDArray[Any]]) -> Table:
    """Apply `rearrange` to each array of the table, along with what stands for an empty cell in it."""
    columns = tuple(
        replace(
            column,
            values=rearrange(column.values, np.nan),
            codes=None if column.codes is None else rearrange(column.codes, NO_WORD),
            edited=None if column.edited is None else rearrange(column.edited, False),
        )
        for column in table.columns
    )
    return replace(table, columns=columns, excluded=rearrange(table.excluded, False))


def _edited(lab: Lab, column: Column, rows: RowNumbers, cells: Sequence[Cell]) -> Column:
    """Write the cells and mark those that change, unless the whole table is the user's own typing."""
    if column.formula:
        raise Refusal("computed_cell", column=column.name)
    new, places = _written(column, rows, cells), np.asarray(rows, dtype=np.intp)
    if lab.is_typed:
        return new
    before, after = column.values[places], new.values[places]
    differs = (before != after) & ~(np.isnan(before) & np.isnan(after))
    differs |= _words_at(column, places) != _words_at(new, places)
    edited = np.zeros(len(new.values), np.bool_) if column.edited is None else column.edited.copy()
    edited[places] |= differs
    return replace(new, edited=edited)


def _words_at(column: Column, rows: Indices) -> NDArray[np.object_]:
    words = np.array([*column.words, None], dtype=np.object_)  # The last entry serves NO_WORD.
    return words[np.full(len(rows), NO_WORD) if column.codes is None else column.codes[rows]]


def _written(column: Column, rows: RowNumbers, cells: Sequence[Cell]) -> Column:
    """Return the column with the cells written to these rows. A single cell is written to all of them."""
    new, places = Column.of_cells("", cells), np.asarray(rows, dtype=np.intp)
    if np.isinf(new.values).any():
        raise Refusal("number_too_large")
    values = column.values.copy()
    values[places] = new.values
    if column.codes is None and new.codes is None:
        return replace(column, values=values)

    wanted = set(new.words)
    code_of = {word: code for code, word in enumerate(column.words) if word in wanted} if wanted else {}
    added = tuple(word for word in new.words if word not in code_of)
    code_of.update(zip(added, count(len(column.words))))
    recoded = np.array([*(code_of[word] for word in new.words), NO_WORD])  # The last entry serves NO_WORD.
    codes = np.full(len(values), NO_WORD, np.int32) if column.codes is None else column.codes.copy()
    codes[places] = NO_WORD if new.codes is None else recoded[new.codes]
    return _without_unused_words(replace(column, values=values, codes=codes, words=column.words + added))


def _without_unused_words(column: Column) -> Column:
    """Drop the words that no cell holds, so that what the user deleted does not live on in a saved lab."""
    if column.codes is None:
        return column
    is_used = np.zeros(len(column.words) + 1, dtype=np.bool_)
    is_used[column.codes] = True
    is_used = is_used[:-1]
    if not is_used.any():
        return replace(column, codes=None, words=(), unclear_dates=False)
    if is_used.all():
        return column
    recoded = np.append(np.cumsum(is_used) - 1, NO_WORD).astype(np.int32)
    return replace(column, codes=recoded[column.codes], words=tuple(compress(column.words, is_used.tolist())))
