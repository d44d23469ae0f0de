"""This module fits an equation that is not linear in its parameters to many training sets side by side.

Every set starts from the best fit to all the data, and from the few random draws that suit it best.
Levenberg-Marquardt takes each start downhill, and solves for the linear parameters at every step.
"""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, Indices, spread_out
from costfit_gui.core.bias_variance.equations import TypedEquation
from costfit_gui.core.bias_variance.sets import Batch, TrainingSets
from costfit_gui.core.bias_variance.solvers import Fits
from costfit_gui.core.models.equations.equation import EquationCost
from costfit_gui.core.models.equations.many_rows import least_squares_of
from costfit_gui.core.models.equations.marquardt import (
    FIRST_DAMPING,
    MOST_DAMPING,
    RIDGE,
    damped_least_squares,
)
from costfit_gui.core.models.equations.search import PERFECT_FIT, ROUGH_ROWS, Search
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE, SUM_ROUNDING, TINY

DRAWS, DRAWS_KEPT, MOST_STEPS = 40, 3, 60
SAMPLED_ROWS = 2000
"""A set of over twice as many rows is searched on its first rows, which are a random sample of it."""
FEWEST_HINT_ROWS = 8
SAME_SUM = 1e-6
"""Sums of squares within this share are equal, since descent stops a little short of each minimum."""
SAME_CURVE = 1e-2
"""Curves that differ by less than this share of their size are one minimum that was reached twice."""
LEAST_SINGULAR_VALUE = 1e-6
"""Slopes of length 1 that come this close to cancelling leave some mix of the parameters unfixed."""


@np.errstate(all="ignore")
def starts_for(equation: TypedEquation, sets: TrainingSets, checkpoint: Checkpoint) -> Floats:
    """Returns the best fit to the truth or to the table, followed by random draws."""
    order, penalty = np.argsort(sets.test_inputs[0]), Penalty.none(len(equation.names))

    def cost_on(count: int) -> EquationCost:
        rows = order[spread_out(len(order), count)]
        inputs, y = sets.test_inputs[:, rows], sets.targets[rows]
        return EquationCost(inputs, y, SquaredError(), penalty, predictor=equation.predictor)

    whole = cost_on(2 * ROUGH_ROWS)
    try:
        best = least_squares_of(whole, {}, np.arange(len(whole.y)), checkpoint).optimum.theta
    except Refusal:  # Its sentence would name rows that the student has never seen.
        raise equation.undefined() from None
    # The draws come from as few rows as a set has, so that they propose no wave that it is too sparse to see.
    return np.vstack([best, Search(cost_on(max(sets.points, FEWEST_HINT_ROWS)), checkpoint).draws(DRAWS, {})])


@np.errstate(all="ignore")
def searched_fits(
    equation: TypedEquation, starts: Floats, batch: Batch, places: Floats, checkpoint: Checkpoint
) -> Fits:
    """Returns the best fit that is found for each set. Among equals, the one from the first start wins."""
    y = batch.y.reshape(-1, batch.y.shape[2])
    count, each_set = len(y), np.arange(len(y))
    rows = _Rows(equation, np.broadcast_to(batch.inputs, (count, *batch.inputs.shape[1:])), y)
    if y.shape[1] > 2 * SAMPLED_ROWS:
        sample = replace(batch, inputs=batch.inputs[..., :SAMPLED_ROWS], y=batch.y[..., :SAMPLED_ROWS])
        rough = searched_fits(
            equation, starts, sample, places[:, spread_out(places.shape[1], SAMPLED_ROWS)], checkpoint
        )
        if rough.thetas is not None and not (rough.unsettled or rough.unsure):
            thetas, sums = rows.descended(rough.thetas, checkpoint)
            curves = equation.with_slopes(thetas, places[None])[0]
            if (
                np.isfinite(sums).all()
                and not np.isnan(curves).any()
                and rows.is_strict_minimum(thetas).all()
            ):
                return Fits(curves, sums / y.shape[1], 0, thetas)
    promise = [rows.projected(np.tile(start, (count, 1)))[1] for start in paced(starts[1:], checkpoint)]
    chosen = np.vstack([np.zeros(count, int), 1 + np.argsort(promise, axis=0, kind="stable")[:DRAWS_KEPT]])
    thetas, sums = rows.pick(np.tile(each_set, len(chosen))).descended(starts[chosen.ravel()], checkpoint)
    curves = equation.with_slopes(thetas, places[None])[0].reshape(*chosen.shape, -1)
    thetas, sums = thetas.reshape(*chosen.shape, -1), sums.reshape(chosen.shape)
    is_best = sums <= sums.min(axis=0) * (1 + SAME_SUM) + rows.rounding
    best = is_best.argmax(axis=0), each_set
    if np.isnan(curves[best]).any() or np.isinf(sums[best]).any():
        raise equation.undefined()
    differs = np.abs(curves - curves[best]).max(axis=2) > SAME_CURVE * np.abs(curves[best]).max(axis=1)
    is_unsettled = (is_best & differs).any(axis=0) | ~rows.is_strict_minimum(thetas[best])
    has_strayed = ~is_best[0] & ~is_unsettled
    return Fits(
        curves[best], sums[best] / y.shape[1], int(is_unsettled.sum()), thetas[best], int(has_strayed.sum())
    )


@dataclass(frozen=True, eq=False)
class _Rows:
    """This holds the training rows of each of many θ. A "sum" is a sum of squared residuals, or ∞."""

    equation: TypedEquation
    inputs: Floats
    y: Floats

    def pick(self, which: Indices) -> "_Rows":
        return _Rows(self.equation, self.inputs[which], self.y[which])

    @property
    def rounding(self) -> Floats:
        """A sum below this is only rounding."""
        sums: Floats = np.vecdot(self.y, self.y)
        return PERFECT_FIT * sums

    @property
    def _is_linear(self) -> Flags:
        return np.isin(self.equation.names, self.equation.predictor.linear_names)

    def _linearised(self, thetas: Floats, names: tuple[str, ...]) -> tuple[Floats, Floats, Floats]:
        """Returns the residuals, the slopes scaled to length 1, and their lengths."""
        z, slopes = self.equation.with_slopes(thetas, self.inputs, names)
        lengths = np.sqrt(np.vecdot(slopes, slopes))
        lengths[~(lengths > TINY)] = np.inf
        return self.y - z, slopes / lengths[..., None], lengths

    def projected(self, thetas: Floats) -> tuple[Floats, Floats]:
        """Returns each θ with its linear parameters solved for, and the sum that remains."""
        is_linear = self._is_linear
        thetas = np.where(is_linear, 0.0, thetas)
        residuals, terms, lengths = self._linearised(thetas, self.equation.predictor.linear_names)
        if is_linear.any():
            weights = damped_least_squares(terms, residuals, RIDGE)
            residuals -= (weights[:, None] @ terms)[:, 0]
            thetas[:, is_linear] = weights / lengths
        sums = np.vecdot(residuals, residuals)
        return thetas, np.where(
            np.isfinite(sums) & (np.abs(thetas).max(axis=1) < LARGEST_SQUARABLE), sums, np.inf
        )

    def descended(self, starts: Floats, checkpoint: Checkpoint) -> tuple[Floats, Floats]:
        thetas, sums = self.projected(starts)
        damping, going = np.full(len(sums), FIRST_DAMPING), np.flatnonzero(np.isfinite(sums))
        for _step in paced(range(MOST_STEPS), checkpoint):
            if not len(going):
                break
            rows = self.pick(going)
            residuals, slopes, lengths = rows._linearised(thetas[going], self.equation.names)
            step = damped_least_squares(
                slopes, residuals, np.where(self._is_linear, RIDGE, damping[going, None])
            )
            gains = np.vecdot(step, (slopes @ residuals[..., None])[..., 0])
            tried, tried_sums = rows.projected(thetas[going] + step / lengths)
            is_better = tried_sums < sums[going]
            thetas[going[is_better]], sums[going[is_better]] = tried[is_better], tried_sums[is_better]
            damping[going] = np.maximum(damping[going] * np.where(is_better, 0.1, 8), RIDGE)
            going = going[
                (gains > SUM_ROUNDING * sums[going] + rows.rounding) & (damping[going] < MOST_DAMPING)
            ]
        return thetas, sums

    def is_strict_minimum(self, thetas: Floats) -> Flags:
        """Returns whether the rows fix every parameter at θ, and a Gauss-Newton step would gain nothing."""
        residuals, slopes, _lengths = self._linearised(thetas, self.equation.names)
        _left, values, right = np.linalg.svd(slopes, full_matrices=False)
        gains = np.sum((right @ residuals[..., None]) ** 2, axis=(1, 2))
        is_fixed = np.count_nonzero(values > LEAST_SINGULAR_VALUE, axis=1) == thetas.shape[1]
        is_strict: Flags = is_fixed & (gains <= SAME_SUM * np.vecdot(residuals, residuals) + self.rounding)
        return is_strict
