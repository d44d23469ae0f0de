"""Newton's method finds the exact minima, and is also an optimizer that a student can choose."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import (
    Cost,
    RowCost,
    SquaredCost,
    cost_at,
    numerical_hessian,
    qr_blocks,
    triangular_factor,
)
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, SINGULAR_VALUE_ROUNDING, SUM_ROUNDING, TINY

HALVINGS = 60
SLIGHT_CURVATURE = 1e-3
"""Where a loss is straight, it counts as curving by this share of its slope over its error."""
CONVEX_STEPS, SAMPLED_ROWS = 200, 8000
SAMPLE_RIDGE = 1e-6
"""This L2 penalty keeps the minimum of a sample finite, even if the sample's classes are separable."""
SHORT_STEP = 1e-3
"""A step that moves z by less than this share leaves the Hessian of a smooth loss all but the same."""
STALLED_STEP = 1e-7
"""Steps that move z by less than this share, and no longer halve, follow only rounding."""
STRAIGHT_CURVATURE = 1e-10
"""Under an exact line search, this curvature is enough to keep a straight loss's Hessian invertible."""
FEW_PARAMETERS, STEP_CONDITION = 10, 1e9
"""On more parameters Cholesky is far faster than an SVD. Up to this condition, its step has seven digits."""
LINE_SEARCH_TOLERANCE = 1e-4
"""The exact line search stops once the slope is this share of its first value."""


def hessian_factor_at(rows: RowCost, theta: Floats, checkpoint: Checkpoint, least: float = 0.0) -> Floats:
    """Returns R such that RᵀR is the Hessian of the mean loss, in Gauss-Newton form if z is not linear.

    `least` is added to the curvature of every row's loss.
    """
    if rows.outputs > 1:  # A row's outputs are tied together, so R comes from the Hessian itself.
        hessian = replace(rows, penalty=Penalty.none(len(theta))).hessian(theta, checkpoint)
        sizes = np.sqrt(hessian.diagonal()) + TINY**0.5
        curvatures, axes = np.linalg.eigh(np.nan_to_num(hessian / sizes / sizes[:, None]))
        factor: Floats = (axes * np.sqrt(np.where(curvatures > SUM_ROUNDING, curvatures, 0))).T * sizes
        return factor

    def weighted(block: slice) -> Floats:
        z, jacobian = rows.linearised(theta, block)
        some = slice(1 if rows.loss.is_quadratic else None)  # A quadratic loss curves alike on every row.
        curvatures = np.abs(rows.loss.curvatures(z[some], rows.y[block][some])) + least
        return jacobian * np.sqrt(rows.weighted(curvatures, block) / len(rows.y))

    return triangular_factor(map(weighted, qr_blocks(rows.design)), checkpoint)


@dataclass(frozen=True, eq=False)
class NewtonStep:
    """This is one step of Newton's method, with the Hessian H that it used."""

    hessian: Floats
    direction: Floats
    """This is H⁻¹∇J, which the step subtracts from θ."""
    share: float
    """The line search keeps this share of the direction. It is 0 if no share helps."""

    @property
    def move(self) -> Floats:
        return -self.share * self.direction


def _sound_factor(hessian: Floats) -> Floats | None:
    """Returns R such that RᵀR is the Hessian, or None if its condition is too poor for a step."""
    with suppress(np.linalg.LinAlgError):
        factor = np.asarray(np.linalg.cholesky(hessian).T, np.float64)
        if np.sum(np.linalg.inv(factor) ** 2) * np.trace(hessian) < STEP_CONDITION:
            return factor
    return None


def _inverse_factor(factor: Floats) -> Floats:
    """Returns S such that S·Sᵀ is the pseudo-inverse of factorᵀ·factor."""
    square = _sound_factor(factor.T @ factor) if factor.shape[1] > FEW_PARAMETERS else None
    inverse = np.linalg.pinv(factor, SINGULAR_VALUE_ROUNDING) if square is None else np.linalg.inv(square)
    return np.asarray(inverse, np.float64)


class Newton:
    """This is Newton's method on any cost, with a line search that halves a step until J does not climb.

    Where J curves downwards the size of its curvature is used, so that the step still leads down.
    """

    def __init__(
        self, cost: Cost, scales: Floats | None = None, checkpoint: Checkpoint = no_checkpoint
    ) -> None:
        """`scales` are the parameters' natural sizes, if those are known."""
        self._cost, self._scales, self._checkpoint = cost, scales, checkpoint

    def steps(self, theta: Floats, most: int) -> Iterator[tuple[Floats, NewtonStep]]:
        """Yields each θ with the step from it, until a step moves it by no more than rounding."""
        for _step in paced(range(most), self._checkpoint):
            step = self.step(theta)
            yield theta, step
            if np.all(np.abs(step.move) <= ARITHMETIC_ROUNDING * np.abs(theta)):
                return
            theta = theta + step.move

    @np.errstate(all="ignore")
    def step(self, theta: Floats, alpha: float = 1.0) -> NewtonStep:
        factor, gradient = self._factor(theta), self._gradient(theta)
        if not (np.isfinite(factor).all() and np.isfinite(gradient).all()):
            return NewtonStep(np.zeros((len(theta),) * 2), 0 * theta, 0.0)
        basis, cost = self._basis(factor), self._cost
        if isinstance(cost, SquaredCost):
            # Residuals give the step without squaring the condition of H, as the gradient would.
            inverse = np.linalg.pinv(factor @ basis, rcond=SINGULAR_VALUE_ROUNDING)
            direction = (basis @ inverse) @ (cost.matrix @ theta - cost.target)
        else:
            inverse = basis @ _inverse_factor(factor @ basis)
            direction = inverse @ (gradient @ inverse)
        return NewtonStep(factor.T @ factor, direction, self._line_search(theta, -alpha * direction))

    def _gradient(self, theta: Floats) -> Floats:
        return self._cost.gradient(theta)

    def _factor(self, theta: Floats) -> Floats:
        """Returns R such that RᵀR is the Hessian of J."""
        cost = self._cost
        if isinstance(cost, SquaredCost):
            return cost.matrix
        if isinstance(cost, RowCost):
            of_loss = hessian_factor_at(cost, theta, self._checkpoint, self._least_curvature(cost, theta))
            return np.vstack([of_loss, cost.penalty.hessian_factor])
        scales = np.ones(len(theta)) if self._scales is None else self._scales
        hessian = np.nan_to_num(numerical_hessian(cost, theta, scales) * np.outer(scales, scales))
        curvatures, axes = np.linalg.eigh(hessian)
        least = SLIGHT_CURVATURE * float(np.abs(cost.gradient(theta) * scales).max())
        factor: Floats = (axes * np.sqrt(np.maximum(np.abs(curvatures), least))).T / scales
        return factor

    def _least_curvature(self, rows: RowCost, theta: Floats) -> float:
        z, loss = rows.scores(theta), rows.loss
        if not (loss.has_straight_parts or (loss.is_typed and not loss.curvatures(z, rows.y).all())):
            return 0.0
        return SLIGHT_CURVATURE * float(
            np.abs(loss.slopes(z, rows.y)).mean() / (np.abs(z - rows.y).mean() or 1)
        )

    def _basis(self, factor: Floats) -> Floats:
        """Returns the directions that a step may take, as columns that are scaled to curve alike."""
        sizes = np.linalg.norm(factor, axis=0)
        # On a plateau a parameter hardly counts. Its step would be so long that halving stalls the others.
        is_idle = sizes == 0
        if self._scales is not None and isinstance(self._cost, RowCost):
            is_idle |= sizes * self._scales < ARITHMETIC_ROUNDING * (sizes * self._scales).max()
        return np.diag(np.where(is_idle, 0, 1 / sizes))

    def _line_search(self, theta: Floats, move: Floats) -> float:
        value = cost_at(self._cost, theta)
        shares = (0.5**halvings for halvings in range(HALVINGS))
        highest = value + ARITHMETIC_ROUNDING * abs(value)
        return next((each for each in shares if cost_at(self._cost, theta + each * move) <= highest), 0.0)


class RowNewton(Newton):
    """This is Newton's method on a mean over rows, where one pass gives both J and its gradient."""

    def __init__(self, rows: RowCost, checkpoint: Checkpoint) -> None:
        super().__init__(rows, None, checkpoint)
        self._rows = rows
        self._evaluated: tuple[Floats, float, Floats] | None = None

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """Returns J and the gradient of its smooth part. The line search has usually just computed them."""
        if self._evaluated is None or not np.array_equal(self._evaluated[0], theta):
            self._evaluated = theta, *self._rows.value_and_gradient(theta, self._checkpoint)
        return self._evaluated[1:]


class ConvexNewton(RowNewton):
    """This is Newton's method on a convex loss of standardised terms, with an exact line search.

    It keeps to the columns of `directions`, and makes as few passes over the rows as it can.
    """

    def __init__(self, rows: RowCost, directions: Floats, checkpoint: Checkpoint) -> None:
        super().__init__(rows, checkpoint)
        self._directions = directions
        self._kept_factor: Floats | None = None
        self._reach = np.inf
        """This is the most that the last full step would move any row's z, as a share of its size."""

    def minimum(self, start: Floats) -> Floats:
        """Returns the θ of the minimum, which must exist.

        A large table starts from the minimum of a sample, which a slight ridge keeps finite.
        """
        rows = self._rows
        if len(rows.y) > 10 * SAMPLED_ROWS and not rows.loss.has_straight_parts:
            sample = replace(
                rows.of_rows(spread_out(len(rows.y), SAMPLED_ROWS)),
                penalty=rows.penalty.plus_ridge(SAMPLE_RIDGE),
            )
            guess = ConvexNewton(sample, self._directions, self._checkpoint).minimum(start)
            start = min(start, guess, key=lambda theta: self.evaluate(theta)[0])
        most = CONVEX_STEPS + (10 * len(start) if rows.loss.has_straight_parts else 0)
        return deque(self.steps(start, most), maxlen=1)[0][0]

    def _gradient(self, theta: Floats) -> Floats:
        return self.evaluate(theta)[1]

    def _factor(self, theta: Floats) -> Floats:
        """Returns the Hessian's factor. A smooth loss reuses the last one after a very short step."""
        if self._kept_factor is None or self._rows.loss.has_straight_parts or not self._reach < SHORT_STEP:
            quick = self._cholesky_factor(theta) if len(theta) > FEW_PARAMETERS else None
            self._kept_factor = super()._factor(theta) if quick is None else quick
        return self._kept_factor

    def _cholesky_factor(self, theta: Floats) -> Floats | None:
        """Returns the factor from the Hessian itself, which is far faster than QR, if that is sound."""
        hessian = replace(self._rows, penalty=Penalty.none(len(theta))).hessian(theta, self._checkpoint)
        penalty = self._rows.penalty.hessian_factor
        return _sound_factor(hessian + penalty.T @ penalty)

    def _least_curvature(self, rows: RowCost, theta: Floats) -> float:
        """Returns a tiny curvature for a straight loss, as the exact line search can cut any step back."""
        return STRAIGHT_CURVATURE if rows.loss.has_straight_parts else 0.0

    def _basis(self, factor: Floats) -> Floats:
        return self._directions

    def _line_search(self, theta: Floats, move: Floats) -> float:
        rows, last_reach = self._rows, self._reach
        scores, changes = rows.scores(theta, self._checkpoint), rows.scores(move, self._checkpoint)
        self._reach = (np.abs(changes) / ((np.abs(rows.y).max() or 1.0) + np.abs(scores))).max()
        # Near the minimum each step is far shorter than the last, until only rounding is left.
        has_stalled = not rows.loss.has_straight_parts and last_reach / 2 < self._reach < STALLED_STEP
        if self._reach < ARITHMETIC_ROUNDING or has_stalled:
            return 0.0
        value, gradient = self.evaluate(theta)
        is_too_far = self.evaluate(theta + move)[0] > value * (1 + 10 * ARITHMETIC_ROUNDING)
        share = self._exact_line_search(theta, move) if is_too_far else 1.0
        new_value, new_gradient = self.evaluate(theta + share * move)
        gains_nothing = not new_value < value and np.abs(new_gradient).max() >= np.abs(gradient).max()
        return 0.0 if rows.loss.has_straight_parts and gains_nothing else share

    def _exact_line_search(self, theta: Floats, move: Floats) -> float:
        """Returns the share of an overlong move at which J stops falling, by bisection on the slope.

        Merely halving the move would zigzag between kinks.
        """

        def slope(share: float) -> float:
            return float(self._gradient(theta + share * move) @ move)

        first, high = slope(0), 1.0
        while high > TINY and slope(high / 16) > 0:
            high /= 16
        low = high / 16
        for _halving in range(HALVINGS):
            if abs(middle := slope(share := (low + high) / 2)) <= LINE_SEARCH_TOLERANCE * abs(first):
                return share
            low, high = (low, share) if middle > 0 else (share, high)
        return low
