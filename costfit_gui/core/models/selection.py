"""This module turns the rows that a model uses into numbers, and splits off those that are held out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, Indices
from costfit_gui.core.data.coding import (
    MAX_CATEGORIES,
    Category,
    Coding,
    as_numbers,
    class_words,
    require_known_classes,
    word_numbers,
)
from costfit_gui.core.data.default_columns import default_x
from costfit_gui.core.data.formulas import rows_in_use
from costfit_gui.core.data.held_out import HELD_OUT_SETS, HeldOutSet, random_shares, rows_meeting
from costfit_gui.core.data.table import Table
from costfit_gui.core.data.times import origin_of
from costfit_gui.core.models.spec import LARGEST, SMALLEST, ModelSpec
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import Refusal

RowSet = Literal["training", HeldOutSet]

MAX_DESIGN_SIZE = 200_000_000


@dataclass(frozen=True, eq=False)
class Rows:
    """This holds some rows of a table as numbers: their inputs, their y and their weights."""

    indices: Indices
    """These are the rows' indices in the table, ascending."""
    inputs: Floats
    """The inputs have the shape (inputs, m)."""
    y: Floats
    categories: tuple[range, ...] = ()
    """Each range holds the indicator inputs of one column of words. At most one of them is 1 in a row."""
    weights: Floats | None = None
    """Each row's weight is 1/σ², if the table gives the uncertainty σ of y."""

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def input_ranges(self) -> Floats:
        """These are each input's lowest and highest value, shaped (2, inputs)."""
        return np.array([self.inputs.min(axis=1), self.inputs.max(axis=1)])

    def position_from(self, table_row: int) -> int:
        """Returns the position of the first of these rows from that row of the table on, or of the last."""
        return min(int(np.searchsorted(self.indices, table_row)), len(self) - 1)

    def pick(self, which: Flags | Indices) -> "Rows":
        inputs = np.ascontiguousarray(self.inputs[:, which])
        return Rows(
            self.indices[which],
            inputs,
            self.y[which],
            self.categories,
            None if self.weights is None else self.weights[which],
        )

    def joined_to(self, more: "Rows") -> "Rows":
        """Returns these rows followed by the others, so that `indices` no longer ascend."""
        if not len(more):
            return self
        return Rows(
            np.append(self.indices, more.indices),
            np.hstack([self.inputs, more.inputs]),
            np.append(self.y, more.y),
            self.categories,
            None if self.weights is None or more.weights is None else np.append(self.weights, more.weights),
        )


@dataclass(frozen=True)
class Input:
    """An input is one variable of a model: a column, or the indicator of one word in a column."""

    column: int
    name: str
    is_indicator: bool = False
    origin: float = 0.0
    """An equation subtracts this from a date or a time."""


@dataclass(frozen=True, eq=False)
class Selection:
    """A selection holds a model's training and held-out rows, and says how its columns became numbers."""

    training: Rows
    validation: Rows
    test: Rows
    outside: Rows
    """These rows would be used, but do not meet the condition."""
    left_out: Flags
    """This flags the table rows that are wanted, but have a missing or non-numeric cell in a used column."""
    unwanted: Flags
    """This flags the table rows that are excluded, or do not meet the condition."""
    inputs: tuple[Input, ...]
    codings: tuple[Coding, ...]
    categories: tuple[Category, ...]

    @property
    def held_out(self) -> dict[HeldOutSet, Rows]:
        """These are the held-out sets that have any rows."""
        return {name: rows for name in HELD_OUT_SETS if len(rows := getattr(self, name))}

    @property
    def sets(self) -> dict[RowSet, Rows]:
        """These are the training rows, and then the held-out sets that have any rows."""
        return dict([("training", self.training), *self.held_out.items()])

    @property
    def row_count(self) -> int:
        """This is the number of rows in use, whether for training or held out."""
        return sum(map(len, self.sets.values()))

    @cached_property
    def input_ranges(self) -> Floats:
        """These are each input's lowest and highest value, held-out rows included, shaped (2, inputs)."""
        ends = np.vstack([rows.input_ranges for rows in self.sets.values()])
        return np.array([ends.min(axis=0), ends.max(axis=0)])


def select_rows(table: Table, spec: ModelSpec, checkpoint: Checkpoint = no_checkpoint) -> Selection:
    wanted = _wanted_rows(table, spec)
    meeting = rows_meeting(table, wanted, spec.held_out)
    is_free = ~np.any([~wanted, *meeting.values()], axis=0)
    values, codings, words = {}, [], {}
    for index in paced(spec.columns, checkpoint):
        column = table.columns[index]
        found = class_words(column, wanted) if index != spec.y and not column.unclear_dates else {}
        if len(found) > MAX_CATEGORIES:
            example = column.words[next(iter(found.values()))[0]][:40]
            raise Refusal("too_many_categories", column=column.name, example=example, limit=MAX_CATEGORIES)
        if found and len(found) != 2:
            words[index] = [column.words[found[word][0]].strip() for word in sorted(found)]
            values[index] = word_numbers(column, sorted(found))
            continue
        if index == spec.y and spec.has_classes:
            values[index], coding = spec.target.coded(table, index, is_free, swapped=index in spec.swapped)
            require_known_classes(column, values[index], wanted & ~is_free)
        else:
            values[index], coding = as_numbers(table, index, wanted, swapped=index in spec.swapped)
        codings += [coding] if coding else []
    sigmas = [table.columns[index].values for index in spec.used_sigma]
    is_complete = ~np.any([np.isnan(each) for each in paced([*values.values(), *sigmas], checkpoint)], axis=0)
    indices = np.flatnonzero(wanted & is_complete)
    if not len(indices):
        raise Refusal("no_complete_rows")
    if len(indices) == 1 and spec.intercept and spec.degree:
        counts = {index: np.count_nonzero(wanted & ~np.isnan(each)) for index, each in values.items()}
        if min(counts.values()) == 1 < max(counts.values()) - 1:
            raise Refusal("one_number", column=table.columns[min(counts, key=counts.__getitem__)].name)

    for index, sigma in zip(spec.used_sigma, sigmas, strict=True):
        if len(bad := indices[~((sigma[indices] >= SMALLEST) & (sigma[indices] <= LARGEST))]):
            raise Refusal("bad_sigma", column=table.columns[index].name, rows=(bad[:20] + 1).tolist())
    if spec.loss_type.is_relative and len(bad := indices[values[spec.columns[-1]][indices] <= 0]):
        raise Refusal(
            "not_positive", column=table.columns[spec.columns[-1]].name, rows=(bad[:20] + 1).tolist()
        )
    if words and not spec.kind.accepts_categories:
        raise Refusal("equation_words", column=table.columns[next(iter(words))].name)
    strata = spec.target.strata(values[spec.columns[-1]][indices])
    drawn = random_shares([each & is_free[indices] for each in strata], spec.held_out, spec.split_seed)
    is_training, categories = is_free[indices], {}
    for is_drawn in drawn.values():
        is_training &= ~is_drawn
    for index, labels in words.items():
        numbers = values[index][indices].astype(np.intp)
        present = np.flatnonzero(np.bincount(numbers))
        if len(present) < 2:
            raise Refusal("one_category", column=table.columns[index].name, label=labels[present[0]])
        for number in np.setdiff1d(present, np.flatnonzero(np.bincount(numbers[is_training]))):
            if not (may_train := (numbers == number) & is_free[indices]).any():
                raise Refusal("held_out_word", column=table.columns[index].name, label=labels[number][:40])
            is_training[np.argmax(may_train)] = True  # Nothing could be learnt of it otherwise.
        categories[index] = Category(index, tuple(labels[number] for number in present))
    held = {name: indices[is_drawn & ~is_training] for name, is_drawn in drawn.items()}
    for name, meets in meeting.items():
        held[name] = indices[meets[indices]]
        if not len(held[name]):
            first, condition = np.argmax(meets), spec.held_out[name].where
            cells = values | dict(zip(spec.used_sigma, sigmas, strict=True))
            empty = table.columns[max(cells, key=lambda index: np.isnan(cells[index][first]))].name
            code = "incomplete_held_out" if meets.any() else "none_held_out"
            raise Refusal(code, condition=condition, column=empty)
    if not is_training.any():
        raise Refusal("no_complete_rows")
    inputs = tuple(each for index in spec.x for each in _inputs_of(table, spec, index, categories.get(index)))
    if len(inputs) * len(indices) > MAX_DESIGN_SIZE:
        raise Refusal("too_many_values", limit=MAX_DESIGN_SIZE)
    places = [each.column for each in inputs]
    ranges = tuple(range(places.index(i), places.index(i) + places.count(i)) for i in categories)

    def gather(indices: Indices, is_used: bool = True) -> Rows:
        numbers, place = np.empty((len(inputs) + 1, len(indices))), 0
        rows = slice(None) if len(indices) == table.row_count else indices
        for index in paced(spec.columns if len(indices) else (), checkpoint):
            category, column = categories.get(index), table.columns[index]
            part = category.indicators(column, rows) if category else values[index][rows][None]
            numbers[place : (place := place + len(part))] = part
            size = max(part.max(), -part.min())
            if is_used and (size > LARGEST or 0 < size < SMALLEST):
                raise Refusal("extreme_numbers", column=column.name, low=SMALLEST, high=LARGEST)
        return Rows(
            indices, numbers[:-1], numbers[-1], ranges, sigmas[0][rows] ** -2 if sigmas and is_used else None
        )

    return Selection(
        training=gather(indices[is_training]),
        validation=gather(held.get("validation", indices[:0])),
        test=gather(held.get("test", indices[:0])),
        outside=gather(np.flatnonzero(is_complete & ~wanted & ~table.excluded), is_used=False),
        left_out=wanted & ~is_complete,
        unwanted=~wanted,
        inputs=inputs,
        codings=tuple(codings),
        categories=tuple(categories.values()),
    )


def numbers_of_all_rows(table: Table, spec: ModelSpec, selection: Selection) -> list[Floats]:
    """Returns each input and then y for every row of the table, with NaN where a cell cannot be used.

    A target of classes is not coded.
    """
    categories, numbers = {each.column: each for each in selection.categories}, []
    for index in spec.columns:
        if index == spec.y and spec.has_classes:
            numbers.append(table.columns[index].values)
        elif index in categories:
            numbers += list(categories[index].indicators(table.columns[index], slice(None)))
        else:
            numbers.append(as_numbers(table, index, ~selection.unwanted, swapped=index in spec.swapped)[0])
    return numbers


def _wanted_rows(table: Table, spec: ModelSpec) -> Flags:
    if not table.row_count:
        raise Refusal("empty_table")
    if spec.kind.takes("equation") and spec.y is not None and not spec.equation:
        raise Refusal("no_equation")
    if spec.y is None or not spec.x:
        if not default_x(table, spec.y):
            _refuse_text(table)
        raise Refusal("choose_columns")
    if spec.y in spec.x:
        raise Refusal("x_is_y", column=table.columns[spec.y].name)
    if table.columns[spec.y].is_filled_down:
        raise Refusal("filled_target", column=table.columns[spec.y].name)
    if table.excluded.all():
        raise Refusal("no_complete_rows")
    wanted = rows_in_use(table, spec.where)
    if not wanted.any():
        raise Refusal("no_rows_meet", condition=spec.where)
    return wanted


def _inputs_of(table: Table, spec: ModelSpec, index: int, category: Category | None) -> list[Input]:
    name = table.columns[index].name
    if category is None:
        origin = origin_of(table.columns[index], spec.time_zero) if spec.kind.takes("time_zero") else 0.0
        return [Input(index, name, origin=origin)]
    return [Input(index, f"({name} = {label})", is_indicator=True) for label in category.labels[1:]]


def _refuse_text(table: Table) -> None:
    """Raises the refusal of the likeliest column of text, for a table that has no usable input."""
    columns = table.columns
    texts = [index for index, column in enumerate(columns) if column.words]
    for index in sorted(texts, key=lambda index: not any(map(str.isdigit, columns[index].words[0]))):
        as_numbers(table, index, ~table.excluded)
