"""Infers the α of a history, by following the right update with many α at once."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.checking.far_rows import alphas_for_far_rows
from costfit_gui.core.checking.history import COST, REPLAY_ROUNDING, Alignment, History, alignments
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.costs import SquaredCost, cost_at
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import SUM_ROUNDING

MOST_WORK, MOST_LOOPS = 30_000_000, 3000
LARGE_COST_SIZE = 1000
"""A J that touches more numbers than this is left out of the search wherever parameters are printed."""
FIRST_ROWS = 6
TRIED_ALPHAS = np.geomspace(1e-9, 1e4, 131)
"""The values of α that the coarse search tries, as multiples of the stability limit."""
ZOOMS, LEADS = 7, 4
MOST_ROWS_FOR_ALPHA = 2000
NO_SHRINK = 1e-200
"""Where αλ is below this, the geometric series is its number of terms, which avoids 0/0."""
ALPHA_NUDGE = 1e-7
"""This is the relative step of the finite difference in α."""
LARGEST_MISFIT = 0.1
"""An α with a misfit above this is no lead."""
LEVEL_MISFITS = 1.02
"""The search stops closing in on an α once its neighbours' misfits are within this factor of its own."""
CLOSE_MISFIT = 1e-9
"""An α with a misfit below this is kept, however much closer another α comes."""


class Lead(NamedTuple):
    """An α with which the right run comes close to the first rows, under one reading of the history."""

    reading: Alignment
    alpha: float
    misfit: float
    spellings: list[float]
    """This α rounded to each number of digits that fits about as well."""


def can_follow(problem: Fit, count: int, steps: int) -> bool:
    """Whether that many runs can be taken that far while a student waits."""
    return isinstance(problem.cost, SquaredCost) or steps <= min(
        MOST_LOOPS, max(2, MOST_WORK // (count * problem.cost.size))
    )


def right_thetas(
    problem: Fit, alphas: Floats, starts: Floats, steps: Indices, checkpoint: Checkpoint
) -> Floats:
    """Return θ of plain descent at these steps, in the shape (steps, runs, parameters).

    There is one α or start for each run, or one for all.
    """
    thetas = np.broadcast_to(starts, (max(len(alphas), len(starts)), starts.shape[1]))
    if isinstance(cost := problem.cost, SquaredCost) and steps.max() > 1:
        curvatures, axes = cost.curvatures
        shrinks, counts = alphas[:, None] * curvatures, steps[:, None, None]
        # 1 + r + r² + …, with r = 1 − αλ.
        lost = np.where(
            shrinks < 0.5,
            -np.expm1(counts * np.log1p(-np.minimum(shrinks, 0.5))),
            1 - (1 - shrinks) ** counts,
        )
        sums = np.where(np.abs(shrinks) > NO_SHRINK, lost / shrinks, counts)
        ends: Floats = thetas - (sums * (alphas[:, None] * cost.gradient(thetas) @ axes)) @ axes.T
        return ends
    found, rates, done = np.empty((len(steps), *thetas.shape)), np.outer(alphas, np.ones(len(starts.T))), 0
    for place in np.argsort(steps):
        for step in paced(range(done, steps[place]), checkpoint):
            thetas = thetas - rates * cost.gradient(thetas if step else starts)
        found[place], done = thetas, steps[place]
    return found


def costs_at(problem: Fit, thetas: Floats) -> Floats:
    """Return J for a grid of θ, whose last axis holds the parameters."""
    return problem.cost.values(thetas.reshape(-1, thetas.shape[-1])).reshape(thetas.shape[:-1])


class Misfits:
    """Measures how far the right run from one start is from the first rows of a history, for many α."""

    def __init__(self, problem: Fit, history: History, start: Floats, checkpoint: Checkpoint) -> None:
        self._problem, self._history, self._start, self._checkpoint = problem, history, start, checkpoint
        self._start_cost, self._numbers = cost_at(problem.cost, start), cache(self._printed_numbers)

    def last_step(self, reading: Alignment) -> int:
        return int(reading.timing.steps(self._history, self._rows(reading)).max(initial=0))

    def _rows(self, reading: Alignment) -> slice:
        steps = reading.timing.steps(self._history, slice(FIRST_ROWS))
        return slice(sum(can_follow(self._problem, len(TRIED_ALPHAS), step) for step in steps))

    def _printed_numbers(self, reading: Alignment) -> dict[int, tuple[Indices, Floats, Floats]]:
        """Return for each quantity its steps, its printed values, and the scale of their misfits."""
        rows, numbers = self._rows(reading), {}
        for quantity, series in reading.layout.items():
            steps, yours = reading.steps(self._history, quantity, rows), series.values[rows]
            known = np.isfinite(scale := np.abs(yours) + 30 * series.tolerances[rows])
            numbers[quantity] = steps[known], yours[known, None], scale[known, None]
        # Parameters that are printed after a step tell α well enough, and on many rows J is dear.
        if self._problem.cost.size > LARGE_COST_SIZE and any(
            numbers[each][0].any() for each in numbers.keys() - {COST}
        ):
            numbers.pop(COST, None)
        return numbers

    def of(self, readings: Sequence[Alignment], alphas: Floats, last: float = np.inf) -> Floats:
        """Return the misfits up to step `last`, in the shape (readings, α).

        `alphas` is one row for all the readings, or a row for each.
        """
        every = [self._numbers(each) for each in readings]
        steps = np.unique(np.concatenate([[0], *(each[0] for some in every for each in some.values())]))
        steps = steps[steps <= last]
        thetas = right_thetas(self._problem, alphas.ravel(), self._start[None], steps, self._checkpoint)
        costs = np.full(thetas.shape[:2], self._start_cost)
        if any(COST in each for each in every):
            costs[1:] = costs_at(self._problem, thetas[1:])
        totals = np.zeros((len(readings), count := alphas.shape[-1]))
        for place, (reading, numbers) in enumerate(zip(readings, every, strict=True)):
            own = slice(place * count, (place + 1) * count) if alphas.ndim > 1 else slice(None)
            units = reading.units(self._problem)
            for quantity, (at, yours, scale) in numbers.items():
                found = np.searchsorted(steps, at[at <= last])
                right = costs[found, own] if quantity == COST else thetas[found, own] @ units[quantity]
                logs = np.log1p(((right - yours[: len(found)]) / scale[: len(found)]) ** 2)
                totals[place] += np.where(np.isfinite(logs), logs, 50).sum(axis=0)
        return totals

    def least(self, readings: list[Alignment], alphas: Floats, width: float) -> Iterator[Lead]:
        """Yield the best α within a factor of e^width of each of these, unless it fits its reading badly."""
        misfits = np.zeros(len(alphas))
        for zoom in range(ZOOMS):
            near = np.outer(alphas, np.exp(np.linspace(-width, width, 17) / 8**zoom))
            found = self.of(readings, near)
            alphas, misfits = near[np.arange(len(near)), found.argmin(axis=1)], found.min(axis=1)
            is_kept = (misfits < LARGEST_MISFIT) | (not zoom)
            readings, alphas, misfits = list(compress(readings, is_kept)), alphas[is_kept], misfits[is_kept]
            if not readings:
                return
            # Once the nearest α fit almost as well as the best, closer ones could hardly fit better.
            if zoom and np.all(np.sort(found[is_kept])[:, 2] < LEVEL_MISFITS * misfits):
                break
        spellings = np.array([[rounded(alpha, digits) for digits in range(3, 9)] for alpha in alphas])
        is_as_good = self.of(readings, spellings) <= 3 * misfits[:, None] + SUM_ROUNDING
        for place, reading in enumerate(readings):
            yield Lead(reading, alphas[place], misfits[place], spellings[place, is_as_good[place]].tolist())


def likely_alphas(
    problem: Fit, history: History, readings: Sequence[Alignment], start: Floats, checkpoint: Checkpoint
) -> list[float]:
    """Return the values of α with which the right run comes closest to the first rows, the rounder first.

    The caller must still test each against the whole history.
    """
    misfits = Misfits(problem, history, start, checkpoint)
    at_the_start = misfits.of(readings, np.ones(1), last=0)[:, 0]  # No α can mend the numbers of step 0.
    possible = list(compress(readings, at_the_start < LARGEST_MISFIT))
    far = [each for each in possible if not misfits.last_step(each) and history.labels is not None]
    from_afar = alphas_for_far_rows(problem, history, far, start, checkpoint)
    if not (usable := list(filter(misfits.last_step, possible))):
        return from_afar
    grid = TRIED_ALPHAS * 2 / problem.largest_curvature
    coarse = np.pad(misfits.of(usable, grid), ((0, 0), (1, 1)), constant_values=np.inf)
    dips = np.argwhere((coarse[:, 1:-1] < coarse[:, :-2]) & (coarse[:, 1:-1] <= coarse[:, 2:]))
    dips = dips[np.argsort(coarse[dips[:, 0], dips[:, 1] + 1], kind="stable")[: 2 * LEADS]]
    strides, found = np.array([usable[each].timing.stride for each in dips[:, 0]]), []
    for stride in np.unique(strides):  # Runs of about one length are followed side by side.
        which, places = dips[strides == stride].T
        for lead in misfits.least(
            [usable[each] for each in which], grid[places], math.log(grid[1] / grid[0])
        ):
            exact = _exact_alpha(problem, history, lead.reading, start, lead.alpha, checkpoint)
            longer = [exact] if exact else lead.spellings[:2]
            alphas = rounded(lead.alpha, 1), rounded(lead.alpha, 2), *longer
            found += [(digits_of(each), lead.misfit, each) for each in alphas]
    closest = min((misfit for _digits, misfit, _alpha in found), default=0)
    close = [alpha for _digits, misfit, alpha in sorted(found) if misfit <= 100 * closest + CLOSE_MISFIT]
    return list(dict.fromkeys(map(float, [*from_afar, *close])))


def digits_of(alpha: float) -> int:
    """Return how many significant digits it takes to type α."""
    return next(digits for digits in range(1, 18) if rounded(alpha, digits) == alpha)


def _exact_alpha(
    problem: Fit, history: History, reading: Alignment, start: Floats, alpha: float, checkpoint: Checkpoint
) -> float | None:
    """Return the α with the fewest digits, near this one, with which the right run gives every digit.

    Over so short a range each number is a straight line in α, so each allows an interval of α.
    """
    steps = reading.timing.steps(history, slice(MOST_ROWS_FOR_ALPHA))
    reach = sum(can_follow(problem, 2, step) for step in steps)
    alphas = alpha * np.array([1, 1 + ALPHA_NUDGE])
    low, high = 0.0, math.inf
    for rows in (slice(min(FIRST_ROWS, reach)), slice(reach)):  # Most leads fail in the first rows.
        wanted = {quantity: reading.steps(history, quantity, rows) for quantity in reading.layout}
        steps = np.unique(np.concatenate(list(wanted.values())))
        every_theta = right_thetas(problem, alphas, start[None], steps, checkpoint)
        for quantity, series in reading.layout.items():
            thetas = every_theta[np.searchsorted(steps, wanted[quantity])]
            right = (
                costs_at(problem, thetas) if quantity == COST else thetas @ reading.units(problem)[quantity]
            )
            slack = series.tolerances[rows] + REPLAY_ROUNDING * np.abs(right[:, 0])
            slopes = (right[:, 1] - right[:, 0]) / (alphas[1] - alphas[0])
            middles, widths = alpha + (series.values[rows] - right[:, 0]) / slopes, slack / np.abs(slopes)
            tells = np.isfinite(middles + widths)
            low = (middles - widths)[tells].max(initial=low)
            high = (middles + widths)[tells].min(initial=high)
        if not low < high < math.inf:
            return None
    spellings = (rounded((low + high) / 2, digits) for digits in range(1, 18))
    return next(each for each in spellings if low <= each <= high)


def first_alphas(problem: Fit, history: History, start: Floats) -> list[float]:
    """Return the values of α that the size of the first step suggests.

    Most mistakes leave that size alone, in one parameter at least.
    """
    found = []
    for each in alignments(history, problem, 1, None):
        for row in np.flatnonzero(each.timing.steps(history, slice(2)) == 1):
            slopes, origin = (each.units(problem) @ part for part in (problem.cost.gradient(start), start))
            for place in each.layout.keys() & {0, len(start) - 1}:
                size = abs((each.layout[place].values[row] - origin[place]) / slopes[place])
                slack = 2 * each.layout[place].tolerances[row] / abs(slopes[place])
                if 0 < 3 * slack < size < np.inf:
                    spellings = (rounded(size, digits) for digits in range(1, 9))
                    found += [alpha for alpha in spellings if abs(alpha - size) <= slack][:1]
    return found
