"""The rows of a table that a model uses, as numbers, split into training and test rows."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, Indices
from costfit_gui.core.data.coding import Coding, as_numbers
from costfit_gui.core.data.default_columns import default_x
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.core.refusal import Refusal

# Squares of these, summed over millions of rows, stay far inside what a float holds.
SMALLEST, LARGEST = 1e-60, 1e60


@dataclass(frozen=True, eq=False)
class Rows:
    indices: Indices
    """Each row's place in the table, ascending."""
    inputs: Floats
    """Shape (inputs, m)."""
    y: Floats

    def __len__(self) -> int:
        return len(self.y)

    def pick(self, which: Flags | Indices) -> "Rows":
        return Rows(self.indices[which], np.ascontiguousarray(self.inputs[:, which]), self.y[which])


@dataclass(frozen=True, eq=False)
class Selection:
    training: Rows
    test: Rows
    left_out: Flags
    """For each table row: it has a missing or non-numeric cell in a used column."""
    codings: tuple[Coding, ...]


def select_rows(table: Table, spec: ModelSpec, checkpoint: Checkpoint = carry_on) -> Selection:
    if not table.row_count:
        raise Refusal("empty_table")
    if spec.y is None or not spec.x:
        if not default_x(table, spec.y):
            _refuse_text(table)
        raise Refusal("choose_columns")
    if spec.y in spec.x:
        raise Refusal("x_is_y", column=table.columns[spec.y].name)
    wanted = ~table.excluded
    if not wanted.any():
        raise Refusal("no_complete_rows")

    columns, codings, is_used = [], [], wanted.copy()
    for index in spec.columns:
        checkpoint()
        as_classes = spec.has_classes and index == spec.y
        values, coding = as_numbers(
            table, index, wanted, as_classes=as_classes, swapped=index in spec.swapped
        )
        columns.append(values)
        codings += [coding] if coding else []
        is_used &= ~np.isnan(values)
    indices = np.flatnonzero(is_used)
    if not len(indices):
        raise Refusal("no_complete_rows")

    def gather(indices: Indices) -> Rows:
        numbers = np.empty((len(columns), len(indices)))
        for index, values, gathered in zip(spec.columns, columns, numbers, strict=True):
            checkpoint()
            gathered[:] = values[indices]
            size = np.abs(gathered).max(initial=0)
            if size > LARGEST or 0 < size < SMALLEST:
                raise Refusal("extreme_numbers", column=table.columns[index].name, low=SMALLEST, high=LARGEST)
        return Rows(indices, numbers[:-1], numbers[-1])

    checkpoint()
    is_test = _test_rows(columns[-1][indices], spec, checkpoint)
    return Selection(gather(indices[~is_test]), gather(indices[is_test]), wanted & ~is_used, tuple(codings))


def _refuse_text(table: Table) -> None:
    """Where there is nothing to choose from, say what is wrong with the likeliest column of text."""
    columns = table.columns
    texts = [index for index, column in enumerate(columns) if column.words]
    for index in sorted(texts, key=lambda index: not any(map(str.isdigit, columns[index].words[0]))):
        as_numbers(table, index, ~table.excluded)


def _test_rows(y: Floats, spec: ModelSpec, checkpoint: Checkpoint) -> Flags:
    """Each class gives the same share of its rows, and keeps at least one for training."""
    is_test = np.zeros(len(y), dtype=np.bool_)
    if spec.test_fraction:
        shuffled = np.random.default_rng(spec.split_seed).permutation(len(y))
        for label in (0, 1) if spec.has_classes else (None,):
            checkpoint()
            group = shuffled if label is None else shuffled[(y == label)[shuffled]]
            is_test[group[: min(max(1, round(spec.test_fraction * len(group))), len(group) - 1)]] = True
    return is_test
