"""This module minimises the absolute error, as a linear program or, with a penalty, a quadratic one."""

import math

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, spread_out
from costfit_gui.core.models.costs import SquaredCost, cost_at, gram_of, mean_weight, qr_blocks
from costfit_gui.core.models.exact.interior import interior_minimum
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import TINY

FEW_ROWS, FEW_ROWS_PER_TERM = 30, 15
"""The first linear program takes this many rows, and this many more for each term."""
MOST_SIMPLEX_TERMS = 30
"""On more terms, the interior-point method is several times faster than the simplex method."""
PRESOLVED_ROWS = 2000
"""Only a larger program, which many tied rows call for, repays the solver's simplifying it first."""
ROUNDED_ROWS = 2
"""Newton's method rounds the kinks of this many times as many rows, which then show how J curves."""
MOST_STEPS, STEP_SHARES = 60, (1.0, 0.5, 0.25, 0.1, 0.03, 0.01, 0.003)
SHORT_STEP = 0.1
"""Newton's method stops at a step that takes no row across more than this share of its rounded kink."""
SIGN_SLACK = 1e-9
"""A row may lie this far on the wrong side of the fit, as the linear program is not exact."""


def least_absolute(
    design: Floats,
    y: Floats,
    weights: Floats | None,
    checkpoint: Checkpoint,
    ridge: SquaredCost | None = None,
) -> Floats:
    """Returns the θ with the least sum of the weighted absolute errors and `ridge`.

    The terms must be about orthonormal, and θ = 0 should be a fair fit.
    Only rows near the fit can change sides. The others pull with a fixed sign, which is checked afterwards.
    """
    usual_weight = mean_weight(weights)
    weights = np.ones(len(y)) if weights is None else weights / usual_weight
    size = float(np.median(np.abs(y[spread_out(len(y))]))) or float(np.abs(y).max()) or 1.0
    scale = float((reaches := _reaches(design)).mean())
    y, design, reaches = y / size, design / scale, reaches / scale
    is_simplex = ridge is None and len(design) <= MOST_SIMPLEX_TERMS
    ridge = ridge or SquaredCost(np.zeros((1, len(design))), np.zeros(1))
    root = (size * usual_weight) ** 0.5
    ridge = SquaredCost(ridge.matrix * (size / scale / root), ridge.target / root)
    count = FEW_ROWS + FEW_ROWS_PER_TERM * len(design)
    theta = _approach(design, y, weights, ridge, reaches, ROUNDED_ROWS * count, checkpoint)
    errors = y - theta @ design
    while True:
        checkpoint()
        near = _nearest(errors / reaches, count)
        pulls = np.sign(errors) * weights
        pulls[near] = 0
        some = design[:, near], y[near], weights[near], design @ pulls
        theta, is_solved = (
            _simplex_minimum(*some, theta)
            if is_simplex
            else interior_minimum(*some, theta, ridge, checkpoint)
        )
        if count >= len(y) or (is_solved and np.all(pulls * (y - theta @ design) >= -SIGN_SLACK)):
            return theta * size / scale
        count *= 3


def _simplex_minimum(
    design: Floats, y: Floats, weights: Floats, pull: Floats, start: Floats
) -> tuple[Floats, bool]:
    """Returns the θ that minimises Σ weight·|error| − pull·θ and True, or else the start and False."""
    from scipy.optimize import linprog  # Only here, to keep start-up light.

    bounds, options = np.outer(weights, [-1, 1]), {"presolve": len(y) > PRESOLVED_ROWS}
    dual = linprog(-y, A_eq=design, b_eq=-pull, bounds=bounds, options=options)
    return (-dual.eqlin.marginals, True) if dual.success else (start, False)


class AbsoluteRefits:
    """This finds the least absolute error again with some rows left out, where θ = 0 is that of all rows.

    The fit then moves little. The rows far above it count as one row, their sum, and so do those far below.
    This is the preprocessing of Portnoy and Koenker.
    """

    def __init__(self, design: Floats, y: Floats, weights: Floats, checkpoint: Checkpoint) -> None:
        self._design, self._y, self._weights, self._checkpoint = design, y, weights, checkpoint
        # About the square root of the design's size is how many rows change sides.
        self._near = _nearest(y / _reaches(design), FEW_ROWS + 2 * math.isqrt(design.size))
        self._sides = np.sign(y)
        self._sides[self._near] = 0
        self._shares = np.array([self._sides > 0, self._sides < 0]) * weights
        self._sums = design @ self._shares.T, self._shares @ y

    def without(self, rows: Indices | slice, ridge: SquaredCost | None) -> Floats:
        """Returns the θ of least absolute error on all rows but these."""
        design, y, weights, shares = self._design, self._y, self._weights.copy(), self._shares[:, rows]
        weights[rows] = 0
        theta = least_absolute(
            np.hstack([design[:, self._near], self._sums[0] - design[:, rows] @ shares.T]),
            np.append(y[self._near], self._sums[1] - shares @ y[rows]),
            np.append(weights[self._near], [1, 1]),
            self._checkpoint,
            ridge,
        )
        has_crossed = (np.sign(y - theta @ design) != self._sides) & (weights > 0)
        has_crossed[self._near] = False
        return least_absolute(design, y, weights, self._checkpoint, ridge) if has_crossed.any() else theta


def _reaches(design: Floats) -> Floats:
    """Returns the most that a step of length 1 moves each row's z, which is never quite 0."""
    reaches: Floats = np.sqrt(np.einsum("ij,ij->j", design, design) + TINY)
    return reaches


def _nearest(distances: Floats, count: int) -> Indices:
    """Returns the `count` rows whose distances are least in size."""
    if count >= len(distances):
        return np.arange(len(distances))
    return np.argpartition(np.abs(distances), count)[:count]


def _approach(
    design: Floats,
    y: Floats,
    weights: Floats,
    ridge: SquaredCost,
    reaches: Floats,
    count: int,
    checkpoint: Checkpoint,
) -> Floats:
    """Returns a θ close to the minimum, by Newton's method on a Huber loss that rounds `count` kinks."""

    def cost(theta: Floats, errors: Floats) -> float:
        return float(weights @ np.abs(errors)) + cost_at(ridge, theta)

    theta, errors = np.zeros(len(design)), y
    for _step in paced(range(MOST_STEPS if count < len(y) else 0), checkpoint):
        near = _nearest(distances := errors / reaches, count)
        if (width := np.abs(distances[near]).max()) < SIGN_SLACK:
            break
        downhill = design @ (weights * distances.clip(-width, width)) - width * ridge.gradient(theta)
        lowest = cost(theta, errors)
        # Newton's step fails if the near rows say too little. That of reweighted least squares is safe.
        for rows in (near, slice(None)):
            some, softening = design[:, rows], np.maximum(np.abs(distances[rows]) / width, 1)
            roots = np.sqrt(weights[rows] / (reaches[rows] * softening))
            parts = (gram_of(some[:, part] * roots[part]) for part in paced(qr_blocks(some), checkpoint))
            hessian = sum(parts, np.zeros((len(theta),) * 2))
            # A direction that no near row decides, as that of a rare category, curves as much as one row.
            hessian += np.trace(hessian) / count * np.eye(len(theta)) + width * ridge.matrix.T @ ridge.matrix
            step: Floats = np.linalg.lstsq(hessian, downhill, rcond=None)[0]
            if rows is near and np.linalg.norm(step) < SHORT_STEP * width:
                return theta + step
            changes = step @ design
            lower = (
                each for each in STEP_SHARES if cost(theta + each * step, errors - each * changes) < lowest
            )
            if share := next(lower, 0.0):
                break
        else:
            break
        theta, errors = theta + share * step, errors - share * changes
    return theta
