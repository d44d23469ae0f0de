"""The exact minimum, found without gradient descent. The solvers expect standardised features."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, carry_on
from costfit_gui.core.costs import (
    Cost,
    RowCost,
    SquaredCost,
    cost_at,
    numerical_hessian,
    qr_blocks,
    triangular_factor,
)
from costfit_gui.core.losses import sigmoid

NEWTON_STEPS = 200


@dataclass(frozen=True, eq=False)
class Optimum:
    theta: Floats
    cost: float
    flat: Floats | None = None
    """If it is not unique: orthonormal columns along which J does not change."""

    def nearest_to(self, theta: Floats) -> "Optimum":
        if self.flat is None:
            return self
        return replace(self, theta=self.theta + self.flat @ (self.flat.T @ (theta - self.theta)))


def split_directions(matrix: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Directions, as columns, that `matrix` maps to orthonormal vectors, and those that it maps to 0."""
    norms = np.linalg.norm(matrix, axis=0)
    norms[norms < tolerance] = 1
    _left, sizes, right = np.linalg.svd(matrix / norms)
    rank = int(np.sum(sizes > tolerance * sizes[0]))
    directions = right.T / norms[:, None]
    return directions[:, :rank] / sizes[:rank], directions[:, rank:]


def least_squares(cost: SquaredCost, directions: Floats) -> Floats:
    theta = np.zeros(len(directions))
    for _refinement in range(3):
        theta -= directions @ ((cost.matrix @ directions).T @ (cost.matrix @ theta - cost.target))
    return theta


def log_loss_curvature(rows: RowCost, theta: Floats, checkpoint: Checkpoint = carry_on) -> Floats:
    """R such that RᵀR is the Hessian of the mean log loss."""

    def weighted(block: slice) -> Floats:
        z = theta @ rows.design[:, block]
        return rows.design[:, block] * np.sqrt(sigmoid(z) * sigmoid(-z) / len(rows.y))

    return triangular_factor(map(weighted, qr_blocks(rows.design)), checkpoint)


def maximum_likelihood(
    rows: RowCost, penalty_rows: Floats, directions: Floats, checkpoint: Checkpoint
) -> Floats:
    """The classes must overlap, or there must be a penalty."""
    return deque(newton_steps(rows, penalty_rows, directions, checkpoint), maxlen=1)[0][0]


def newton_steps(
    rows: RowCost, penalty_rows: Floats, directions: Floats, checkpoint: Checkpoint
) -> Iterator[tuple[Floats, Floats]]:
    """Newton's method on log loss + ½‖penalty_rows·θ‖²: each θ, with the whole step that it suggests."""

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        value, gradient = rows.value_and_gradient(theta, checkpoint)
        pull = penalty_rows @ theta
        return value + float(pull @ pull) / 2, gradient + pull @ penalty_rows

    theta = np.zeros(len(rows.design))
    value, gradient = evaluate(theta)
    last_reach = np.inf
    for _iteration in range(NEWTON_STEPS):
        root = np.vstack([log_loss_curvature(rows, theta, checkpoint), penalty_rows]) @ directions
        checkpoint()
        inverse_root = directions @ np.linalg.pinv(root, rcond=1e-14)
        step = -inverse_root @ (gradient @ inverse_root)
        yield theta, step.copy()
        scores, changes = rows.scores(theta, checkpoint), rows.scores(step, checkpoint)
        reach = (np.abs(changes) / (1 + np.abs(scores))).max()
        # Near the minimum each step is far shorter than the last, until only rounding is left.
        if reach < 1e-14 or last_reach / 2 < reach < 1e-7:
            return
        last_reach = reach
        while (trial := evaluate(theta + step))[0] > value * (1 + 1e-13) and np.any(theta + step != theta):
            step /= 2
        theta, (value, gradient) = theta + step, trial


def local_minimum(
    cost: Cost, start: Floats, scales: Floats, checkpoint: Checkpoint = carry_on
) -> Optimum | None:
    """The bottom of the valley that `start` is already close to, if there is one."""
    theta = start
    with np.errstate(all="ignore"):
        for _iteration in range(60):
            checkpoint()
            hessian = numerical_hessian(cost, theta, scales) * np.outer(scales, scales)
            gradient = cost.gradient(theta) * scales
            if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
                return None
            step = np.linalg.lstsq(hessian, gradient, rcond=1e-9)[0]
            theta = theta - step * scales
            if not np.all(np.abs(theta - start) <= 0.1 * (scales + np.abs(start))):
                return None
            if np.all(np.abs(step) <= 1e-13 * (1 + np.abs(theta / scales))):
                break
        axes = np.linalg.eigh(hessian)[1].T * (scales + np.abs(theta))
        return Optimum(theta, cost_at(cost, theta)) if _is_bottom(cost, theta, axes) else None


def _is_bottom(cost: Cost, theta: Floats, axes: Floats) -> bool:
    """Probing tells a minimum from a saddle or a plateau even where the curvature is zero, as for w⁴ + 1."""
    value = cost_at(cost, theta)
    rounding = 1e-15 * abs(value)
    for size in (1e-4, 1e-3, 1e-2):
        rises = cost.values(theta + size * np.vstack([axes, -axes])) - value
        if not rises.min() >= -rounding:
            return False
        if rises.max() > 10 * rounding:
            # Beside a kink, as of |w|, both probes rise although the slope is not 0.
            return bool(np.abs(size * axes @ cost.gradient(theta)).max() <= 1e-3 * rises.max())
    return False
