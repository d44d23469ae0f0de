"""The numbers that a student's own program recorded, and the ways in which they can be read."""

from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.refusal import Refusal

COST = -1
"""The place of J among a problem's quantities, which are its parameters and then J."""
STRIDES = (2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000)
ROWS_TO_TELL_A_STRIDE = 3
MOST_GUESSED = 3
REPLAY_ROUNDING = 1e-9
"""Two right programs in double precision can differ by this share, through the order of their sums."""


@dataclass(frozen=True, eq=False)
class Series:
    """One column of a student's history, with the precision to which it was printed."""

    values: Floats
    """The numbers, which are infinite where the student's overflowed or were undefined."""
    tolerances: Floats
    """Half a unit of each number's last printed digit, or infinity for an empty cell."""
    label: str = ""
    """The student's name for the column, or else # and its position."""

    @property
    def is_empty(self) -> bool:
        return bool(np.isinf(self.tolerances).all())


Layout = dict[int, Series]
"""A layout maps a parameter's index, or COST, to the column that holds it."""


@dataclass(frozen=True, eq=False)
class History:
    """The columns that a student's program printed, sorted by what their names say they are."""

    row_count: int
    labels: Indices | None = None
    """The student's own step numbers, ascending."""
    cost: Series | None = None
    weights: tuple[Series, ...] = ()
    """The columns of weights. If there is no `bias`, b may be the first or the last of them, as in θ₀, θ₁."""
    bias: Series | None = None
    unnamed: tuple[Series, ...] = ()
    """Columns without a header. A history has either these or named ones."""
    others: tuple[Series, ...] = ()
    """The columns beside the named ones whose values change, and whose names are not recognised."""
    step_label: str = ""
    asides: tuple[str, ...] = ()
    """The labels of what is known to be something else, such as a gradient or a time."""
    is_final: bool = False
    """Whether the history is one line that says where the run ended."""
    repeated: tuple[str, ...] = ()
    """The labels of the columns that `without_repeats` has emptied."""

    @property
    def series(self) -> list[Series]:
        return list(filter(None, (self.cost, *self.weights, self.bias, *self.unnamed, *self.others)))

    def without_repeats(self) -> "History":
        """Return the history with each parameter emptied that is one number, other than 0, in every row.

        A program that stores one array again and again, and changes it in place, prints its last value so.
        """
        repeated = [
            each
            for each in filter(None, (*self.weights, self.bias, *self.unnamed))
            if self.row_count > 1 and each.values[0] and (each.values == each.values[0]).all()
        ]

        def emptied(series: Series) -> Series:
            blank = Series(np.full(self.row_count, np.nan), np.full(self.row_count, np.inf), series.label)
            return blank if series in repeated else series

        return replace(
            self,
            weights=tuple(map(emptied, self.weights)),
            bias=self.bias and emptied(self.bias),
            unnamed=tuple(map(emptied, self.unnamed)),
            repeated=tuple(each.label for each in repeated),
        )


@dataclass(frozen=True)
class Timing:
    """Which step a row shows. A step is the number of updates made so far."""

    shift: int
    """The offset that is added to the student's step number or, if there is none, to stride · row."""
    stride: int = 1
    cost_lag: int = 0
    """1 if J was recorded before the update, and the parameters after it. −1 if the other way round."""

    def steps(self, history: History, rows: slice) -> Indices:
        if history.labels is not None:
            return history.labels[rows] + self.shift
        return np.arange(*rows.indices(history.row_count)) * self.stride + self.shift


@dataclass(frozen=True, eq=False)
class Alignment:
    """One way to read a history: which column is which quantity, in what units, and at which steps."""

    layout: Layout
    in_data_units: bool
    timing: Timing

    def steps(self, history: History, quantity: int, rows: slice) -> Indices:
        return self.timing.steps(history, rows) - (self.timing.cost_lag if quantity == COST else 0)

    def units(self, problem: Problem) -> Floats:
        """Return the matrix that turns training parameters into the student's."""
        return problem.to_data_units if self.in_data_units else np.eye(len(problem.names))

    def has_all_parameters(self, problem: Problem) -> bool:
        return len(self.layout.keys() - {COST}) == len(problem.names)


def has_two_units(problem: Problem) -> bool:
    return not np.array_equal(problem.to_data_units, np.eye(len(problem.names)))


def alignments(
    history: History, problem: Problem, longest_stride: int, last_step: int | None
) -> list[Alignment]:
    return [
        Alignment(layout, in_data_units, timing)
        for layout in layouts(history, problem)
        for in_data_units in ((True, False) if has_two_units(problem) and set(layout) != {COST} else (True,))
        for timing in timings(history, layout, longest_stride, last_step)
    ]


def layouts(history: History, problem: Problem) -> list[Layout]:
    """Return every sensible assignment of the columns to this problem's quantities, the likeliest first."""
    everything = list(range(len(problem.names)))
    has_b = "b" in problem.names
    weights, b = (everything[:-1], everything[-1:]) if has_b else (everything, [])
    orders = [everything, b + weights] if b and weights else [everything]
    if history.unnamed:
        series, known = history.unnamed, {}
        parts = [*orders, weights] if b else orders
        choices = [[COST], *parts, *([COST, *part] for part in parts), *([*part, COST] for part in parts)]
    else:
        series = history.weights
        known = {COST: history.cost} if history.cost else {}
        if history.bias and has_b:
            known[b[0]] = history.bias
        elif history.bias and np.any(history.bias.values != 0):
            raise Refusal("history_has_b")
        choices = [[], weights] if history.bias or not b else [[], weights, *reversed(orders)]
    found = [known | dict(zip(c, series, strict=True)) for c in choices if len(c) == len(series)]
    if history.others and len(series) < len(weights) and not found:
        found = [known | dict(zip(weights, series, strict=False))]
    found = [full for layout in found for full in _with_others(layout, history.others, [*everything, COST])]
    found = [{place: series for place, series in each.items() if not series.is_empty} for each in found]
    if not (found := list(filter(None, found))):
        raise Refusal("history_columns", count=len(series) + len(known), names=[*problem.names, "J"])
    return found


def _with_others(layout: Layout, others: tuple[Series, ...], quantities: list[int]) -> list[Layout]:
    """Return the layouts in which columns with unknown names stand for the missing quantities.

    w and b may also trade places, since in y = a + bx the slope is called b.
    """
    missing = [each for each in quantities if each not in layout]
    if not (others and missing) or max(len(others), len(missing)) > MOST_GUESSED:
        return [layout]
    count = min(len(others), len(missing))
    found = [
        layout | dict(zip(places, some, strict=True))
        for places in combinations(missing, count)
        for some in permutations(others, count)
    ]
    if quantities == [0, 1, COST] and 0 in missing and 1 in layout:
        found += [each | {0: each[1], 1: each[0]} for each in found if 0 in each]
    return [*found, layout]


def timings(history: History, layout: Layout, longest_stride: int, last_step: int | None) -> list[Timing]:
    """Return every usual way of counting steps, the plainest first. A lone row may be at `last_step`."""
    if history.labels is not None:
        # A program that counts from 1 has made one update by its step 1, or none, but never two.
        counts = [(0, 1), (-1, 1)] if history.labels[0] == 1 else [(0, 1), (1, 1), (-1, 1)]
    elif history.row_count == 1 and last_step:
        shifts = last_step, last_step - 1, last_step + 1, *(() if history.is_final else (0, 1))
        counts = [(shift, 1) for shift in shifts]
    else:
        can_tell = history.row_count >= ROWS_TO_TELL_A_STRIDE
        strides = [stride for stride in STRIDES if can_tell and stride <= longest_stride]
        counts = [(shift, stride) for stride in (1, *strides) for shift in sorted({0, 1, stride - 1, stride})]
    lags = (0, 1, -1) if COST in layout and len(layout) > 1 else (0,)
    found = (
        Timing(shift, stride, lag) for shift, stride in counts for lag in lags if lag >= 0 or stride == 1
    )
    return [timing for timing in found if timing.steps(history, slice(1))[0] >= max(timing.cost_lag, 0)]
