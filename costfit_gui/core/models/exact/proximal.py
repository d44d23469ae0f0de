"""The proximal Newton method finds the exact minimum of a smooth convex loss plus an L1 penalty.

It forms the Hessian itself and not its factor, so it also serves a model with very many parameters.
"""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.exact.newton import (
    CONVEX_STEPS,
    HALVINGS,
    SAMPLE_RIDGE,
    NewtonStep,
    RowNewton,
)
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, SINGULAR_VALUE_ROUNDING, SUM_ROUNDING

SAMPLED_ROWS = 4000
LEAST_GAIN = 1e-19
"""A step that promises less than this share of J is the last, as it changes no digit that matters."""
SLIGHT_GAIN = 1e-4
"""A step that promises less than this share of J leaves the Hessian all but the same."""
QUICK_FALL = 0.01
"""An old Hessian is kept for as long as each step promises at most this share of the one before."""
TRIED_SHARES = np.array([1, 0.5, 0.1])
"""These shares of a move are tried beside the share at which the first weight reaches 0."""


class ProximalNewton(RowNewton):
    """In this Newton's method, each step goes to the minimum of the loss's parabola plus the L1 penalty.

    The terms must be standardised, and the penalty must have no basis.
    """

    def __init__(self, rows: RowCost, flat: Floats | None, checkpoint: Checkpoint) -> None:
        """J does not change along the orthonormal columns of `flat`, and no step moves along them."""
        super().__init__(rows, checkpoint)
        self._flat = flat
        self._hessian: Floats | None = None
        self._gain, self._is_done = np.inf, False
        self.last_hessian: Floats = np.empty((0, 0))
        """This is the Hessian of J as it was last computed, close to the minimum."""

    def minimum(self, start: Floats) -> Floats:
        """Returns the θ of the minimum, which must exist. A large table starts from that of a sample."""
        rows, count = self._rows, max(SAMPLED_ROWS, 10 * len(start))
        if len(rows.y) > 5 * count and not start.any():
            sample = replace(
                rows.of_rows(spread_out(len(rows.y), count)), penalty=rows.penalty.plus_ridge(SAMPLE_RIDGE)
            )
            guess = ProximalNewton(sample, self._flat, self._checkpoint).minimum(start)
            start = min(start, guess, key=lambda theta: self.evaluate(theta)[0])
        for theta, step in self.steps(start, CONVEX_STEPS):
            start = theta + step.move
            if self._is_done:
                break
        return start

    def take_hessian_of(self, earlier: "ProximalNewton") -> None:
        """Starts with the last Hessian of a fit to the same rows under a similar penalty."""
        change = self._rows.penalty.strengths - earlier._rows.penalty.strengths
        self.last_hessian = earlier.last_hessian + np.diag(change)
        self._hessian = invertible(self.last_hessian, self._flat)

    def step(self, theta: Floats, alpha: float = 1.0) -> NewtonStep:
        (value, gradient), strengths = self.evaluate(theta), self._rows.penalty.l1_strengths
        hessian = self._hessian if self._hessian is not None else self._invertible_hessian(theta)
        if strengths is None:
            move = np.asarray(np.linalg.solve(hessian, -gradient), np.float64)
        else:
            move = active_set_minimum(hessian, gradient, theta, strengths, self._checkpoint) - theta
        last_gain, self._gain = self._gain, float(move @ hessian @ move)
        is_quick = self._gain < min(SLIGHT_GAIN * value, QUICK_FALL * last_gain)
        self._hessian = hessian if is_quick or self._rows.loss.is_quadratic else None
        self._is_done = self._gain <= LEAST_GAIN * value
        if self._is_done:
            return NewtonStep(hessian, -move, 1.0)
        highest, shares = value * (1 + ARITHMETIC_ROUNDING), (0.5**halvings for halvings in range(HALVINGS))
        share = next((each for each in shares if self.evaluate(theta + each * move)[0] <= highest), 0.0)
        # Near the minimum each step is far shorter than the last, until only rounding is left.
        self._is_done = self._gain > last_gain / 2 and not self.evaluate(theta + share * move)[0] < value
        return NewtonStep(hessian, -move, share)

    def _invertible_hessian(self, theta: Floats) -> Floats:
        self.last_hessian = self._rows.hessian(theta, self._checkpoint)
        return invertible(self.last_hessian, self._flat)


def invertible(hessian: Floats, flat: Floats | None) -> Floats:
    """Returns the Hessian, with curvature lent to the flat directions and a trace added everywhere."""
    diagonal = hessian.diagonal()
    hessian = hessian + np.diag(SINGULAR_VALUE_ROUNDING * (diagonal + SUM_ROUNDING))
    if flat is not None:
        hessian += diagonal.min(where=diagonal > 0, initial=1.0) * flat @ flat.T
    return hessian


def active_set_minimum(
    hessian: Floats, gradient: Floats, start: Floats, strengths: Floats, checkpoint: Checkpoint
) -> Floats:
    """Returns the θ that minimises the parabola about `start` plus Σ strength·|θ|, by an active-set method.

    With the signs of the weights fixed the sum is a parabola too. A move to its minimum stops where a weight
    reaches 0. Once it is reached, the weights at 0 whose slopes outweigh their strengths are set free.
    """
    theta, is_penalised, is_at_rest = start, strengths > 0, False
    for attempt in paced(range(100 + 20 * len(start)), checkpoint):
        slopes = gradient + hessian @ (theta - start)
        is_free = (theta != 0) | ~is_penalised
        excess = np.where(is_free, 0.0, np.abs(slopes) - strengths * (1 + SUM_ROUNDING))
        is_entering = (excess > 0) & (is_at_rest or not attempt)
        is_entering[np.argsort(-excess)[np.count_nonzero(theta) + 20 :]] = (
            False  # This keeps each solve small.
        )
        if is_at_rest and not is_entering.any():
            break
        signs = np.where(is_entering, -np.sign(slopes), np.sign(theta))
        while True:
            free, move = np.flatnonzero(is_free | is_entering), np.zeros(len(theta))
            move[free] = np.linalg.solve(hessian[free][:, free], -(slopes + strengths * signs)[free])
            if not (goes_wrong_way := is_entering & (move * signs <= 0)).any():
                break
            is_entering &= ~goes_wrong_way
        if is_at_rest and not is_entering.any():
            break
        crosses = is_penalised & (theta * (theta + move) < 0)
        if is_at_rest := not crosses.any():
            theta = theta + move
            continue
        crossings = np.full(len(theta), np.inf)
        crossings[crosses] = -theta[crosses] / move[crosses]
        shares = np.append(crossings.min(), TRIED_SHARES[crossings.min() < TRIED_SHARES])[:, None]
        tried = np.where(crossings <= shares, 0.0, theta + shares * move)
        moves = tried - theta
        changes = np.vecdot(moves, slopes + moves @ hessian / 2) + (np.abs(tried) - np.abs(theta)) @ strengths
        theta = tried[np.argmin(changes)]
    return theta
