"""The rows of a table that a model uses, as numbers, split into training and test rows."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Flags, Floats, Indices, Refusal
from costfit_gui.core.columns import Coding, as_numbers
from costfit_gui.core.spec import ModelSpec
from costfit_gui.core.table import Table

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


def select_rows(table: Table, spec: ModelSpec) -> Selection:
    if not table.row_count:
        raise Refusal("empty_table")
    if spec.y is None or not spec.x:
        raise Refusal("choose_columns")
    if spec.y in spec.x:
        raise Refusal("x_is_y", column=table.columns[spec.y].name)
    wanted = ~table.excluded
    if not wanted.any():
        raise Refusal("no_complete_rows")

    has_classes = spec.model == "logistic"
    converted = [
        as_numbers(
            table, index, wanted, as_classes=has_classes and index == spec.y, swapped=index in spec.swapped
        )
        for index in spec.columns
    ]
    complete = np.logical_and.reduce([~np.isnan(values) for values, _coding in converted])
    indices = np.flatnonzero(wanted & complete)
    if not len(indices):
        raise Refusal("no_complete_rows")
    numbers = np.array([values[indices] for values, _coding in converted])
    for index, values in zip(spec.columns, numbers, strict=True):
        size = np.abs(values).max()
        if size > LARGEST or 0 < size < SMALLEST:
            raise Refusal("extreme_numbers", column=table.columns[index].name, low=SMALLEST, high=LARGEST)

    rows = Rows(indices, numbers[:-1], numbers[-1])
    is_test = _test_rows(rows.y, spec)
    codings = tuple(coding for _values, coding in converted if coding)
    return Selection(
        rows.pick(~is_test) if is_test.any() else rows, rows.pick(is_test), wanted & ~complete, codings
    )


def _test_rows(y: Floats, spec: ModelSpec) -> Flags:
    """Each class gives the same share of its rows, and keeps at least one for training."""
    is_test = np.zeros(len(y), dtype=np.bool_)
    if spec.test_fraction:
        shuffled = np.random.default_rng(spec.split_seed).permutation(len(y))
        groups = [shuffled[y[shuffled] == c] for c in (0, 1)] if spec.model == "logistic" else [shuffled]
        for group in groups:
            is_test[group[: min(max(1, round(spec.test_fraction * len(group))), len(group) - 1)]] = True
    return is_test
