"""The numbers that a student's own program recorded, and the ways in which they can be read."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.refusal import Refusal

COST = -1
"""The place of J among a problem's quantities, which are its parameters and then J."""
STRIDES = (2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000)
ROWS_TO_TELL_A_STRIDE = 3


@dataclass(frozen=True, eq=False)
class Series:
    values: Floats
    """Infinite where the student's number overflowed or was undefined."""
    tolerances: Floats
    """Half the last printed digit. Infinite for an empty cell."""


Layout = dict[int, Series]
"""Each series under the place of its quantity."""


@dataclass(frozen=True, eq=False)
class History:
    row_count: int
    labels: Indices | None = None
    """The student's own step numbers, ascending."""
    cost: Series | None = None
    weights: tuple[Series, ...] = ()
    """If there is no `bias`, b may be the first or the last of them, as in θ₀, θ₁."""
    bias: Series | None = None
    unnamed: tuple[Series, ...] = ()
    """Columns without a header. A history has either these or named ones."""


@dataclass(frozen=True)
class Timing:
    """Which step a row shows. A step is the number of updates made so far."""

    shift: int
    """Added to the student's step number or, if there is none, to stride · row."""
    stride: int = 1
    cost_lag: int = 0
    """1 if J was recorded before the update, and the parameters after it."""

    def steps(self, history: History, rows: slice) -> Indices:
        if history.labels is not None:
            return history.labels[rows] + self.shift
        return np.arange(*rows.indices(history.row_count)) * self.stride + self.shift


def layouts(history: History, problem: Problem) -> list[Layout]:
    """Every sensible assignment of the columns to this problem's quantities, the likeliest first."""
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
    if not (found and found[0]):
        raise Refusal("history_columns", count=len(series) + len(known), names=[*problem.names, "J"])
    return found


def timings(history: History, layout: Layout, longest_stride: int) -> list[Timing]:
    """Every usual way of counting steps, the plainest first."""
    if history.labels is not None:
        counts = [(0, 1), (1, 1), (-1, 1)]
    else:
        can_tell = history.row_count >= ROWS_TO_TELL_A_STRIDE
        strides = [stride for stride in STRIDES if can_tell and stride <= longest_stride]
        counts = [(shift, stride) for stride in (1, *strides) for shift in sorted({0, 1, stride - 1, stride})]
    lags = (0, 1) if COST in layout and len(layout) > 1 else (0,)
    found = (Timing(shift, stride, lag) for shift, stride in counts for lag in lags)
    return [timing for timing in found if timing.steps(history, slice(1))[0] >= timing.cost_lag]
