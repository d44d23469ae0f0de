"""Mistakes that only a program can make, each as the gradient or the loop that it really has."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.mistakes import Mistake, Move
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.problem import Fit

Printed = Callable[[Fit, Floats], Floats]
"""A function that returns what a program prints as J, for each row of θ."""


def _stale(move: Move, theta: Floats, _rows: RowCost) -> Iterator[Floats]:
    step = move(theta)
    while True:
        yield (theta := theta - step)


def _not_reset(is_divided: bool, move: Move, theta: Floats, rows: RowCost) -> Iterator[Floats]:
    """Yield the steps of a program that never resets its gradient sum.

    If `is_divided`, what is left in the sum is divided by m again in every step.
    """
    step = 0 * theta
    while True:
        step = step / (len(rows.y) if is_divided else 1) + move(theta)
        yield (theta := theta - step)


def _truncated(move: Move, theta: Floats, _rows: RowCost) -> Iterator[Floats]:
    while True:
        yield (theta := np.trunc(theta - move(theta)))


def _slopes(rows: RowCost, theta: Floats) -> Floats:
    return rows.weighted(rows.loss.slopes(theta @ rows.design, rows.y))


def _missing_x(rows: RowCost, theta: Floats) -> Floats:
    gradient: Floats = _slopes(rows, theta).mean() + rows.penalty.gradient(theta)
    return gradient


def _broadcast(is_summed: bool, x_goes_with_y: bool, rows: RowCost, theta: Floats) -> Floats:
    """Return the gradient of a program whose f − y broadcasts to an m × m matrix.

    The errors are linear in f and in y, so one of the two can be averaged first.
    """
    f = rows.loss.link.predictions(theta @ rows.design)
    errors = rows.loss.scale * (f.mean() - rows.y if x_goes_with_y else f - rows.y.mean())
    gradient: Floats = rows.design @ errors / (1 if is_summed else len(f)) + rows.penalty.gradient(theta)
    return gradient


def _broadcast_cost(is_summed: bool, problem: Fit, thetas: Floats) -> Floats:
    rows = problem.data.rows
    z = thetas @ rows.design
    if rows.loss.is_likelihood:
        means = (np.logaddexp(0, z) - rows.y.mean() * z).mean(axis=1)
    else:
        means = rows.loss.values(z, np.array(rows.y.mean())).mean(axis=1) + rows.loss.scale / 2 * rows.y.var()
    costs: Floats = means * (len(rows.y) if is_summed else 1) + rows.penalty.values(thetas)
    return costs


def _without_row(place: int, fewer: int, rows: RowCost, theta: Floats) -> Floats:
    slopes = _slopes(rows, theta)
    slopes[place] = 0
    gradient: Floats = rows.design @ slopes / (len(slopes) - fewer) + rows.penalty.gradient(theta)
    return gradient


def _cost_without_row(place: int, fewer: int, problem: Fit, thetas: Floats) -> Floats:
    rows = problem.data.rows
    losses = rows.weighted(rows.loss.values(thetas @ rows.design, rows.y))
    costs: Floats = (losses.sum(axis=1) - losses[:, place]) / (len(rows.y) - fewer) + rows.penalty.values(
        thetas
    )
    return costs


def _penalising_b(rows: RowCost) -> RowCost:
    return replace(rows, penalty=Penalty(np.full(len(rows.design), rows.penalty.strengths.max())))


def program_mistakes(problem: Fit) -> Iterator[tuple[Mistake, tuple[Printed, ...]]]:
    """Yield each mistake that these rows allow, with the wrong J of a program that makes it in J too."""
    rows, both = problem.data.rows, (False, True)
    yield Mistake("stale-gradient", own_loop=_stale), ()
    for is_divided in both:
        yield Mistake("not-reset", own_loop=partial(_not_reset, is_divided)), ()
    yield Mistake("integer-parameters", own_loop=_truncated), ()
    yield Mistake("missing-x", own_gradient=_missing_x), ()
    if len(rows.y) > 1:
        yield Mistake("row-by-row", goes_by_row=True), ()
        yield Mistake("row-by-row", times=1 / len(rows.y), goes_by_row=True), ()
        for place, fewer in ((0, 0), (-1, 0), (0, 1), (-1, 1)):
            mistake = Mistake("skipped-row", own_gradient=partial(_without_row, place, fewer))
            yield mistake, (partial(_cost_without_row, place, fewer),)
    if len(rows.y) > 1 and rows.weights is None and (rows.loss.is_quadratic or rows.loss.is_likelihood):
        costs = tuple(partial(_broadcast_cost, each) for each in both)
        for one, other in product(both, both):
            yield Mistake("broadcast", own_gradient=partial(_broadcast, one, other)), costs
    if problem.has_b and rows.penalty:
        mistake = Mistake("penalised-b", own_gradient=lambda rows, theta: _penalising_b(rows).gradient(theta))
        yield mistake, (lambda problem, thetas: _penalising_b(problem.data.rows).values(thetas),)
