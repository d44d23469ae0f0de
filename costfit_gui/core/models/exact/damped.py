"""One step of Newton's method, halved until J does not climb."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import Cost, RowCost, SquaredCost, cost_at, numerical_hessian
from costfit_gui.core.models.exact.newton import curvature_root
from costfit_gui.core.pacing import carry_on

HALVINGS, ROUNDING, RANK_TOLERANCE, SLIGHT_BEND, IDLE = 60, 1e-14, 1e-13, 1e-3, 1e-14


@dataclass(frozen=True, eq=False)
class NewtonStep:
    hessian: Floats
    direction: Floats
    """H⁻¹∇J."""
    share: float
    """What the halving leaves of it. 0 if nothing helps."""


@np.errstate(all="ignore")
def newton_step(cost: Cost, theta: Floats, scales: Floats | None, alpha: float = 1.0) -> NewtonStep:
    """Where J curves downwards the size of its curvature is used, so that the step still leads down."""
    root = _root_of_curvature(cost, theta, np.ones(len(theta)) if scales is None else scales)
    gradient = cost.gradient(theta)
    if not (np.isfinite(root).all() and np.isfinite(gradient).all()):
        return NewtonStep(np.zeros((len(theta),) * 2), 0 * theta, 0.0)
    sizes = np.linalg.norm(root, axis=0)
    # On a plateau a parameter hardly counts. Its step would be so long that halving would stall the others.
    is_idle = sizes == 0
    if scales is not None and isinstance(cost, RowCost):
        is_idle |= sizes * scales < IDLE * (sizes * scales).max()
    sizes[is_idle] = np.inf
    inverse = np.linalg.pinv(root / sizes, rcond=RANK_TOLERANCE) / sizes[:, None]
    # Residuals give the step without squaring the condition of H, as the gradient would.
    pull = cost.matrix @ theta - cost.target if isinstance(cost, SquaredCost) else gradient @ inverse
    direction, value = inverse @ pull, cost_at(cost, theta)
    shares = (0.5**halvings for halvings in range(HALVINGS))
    is_down = (
        each
        for each in shares
        if cost_at(cost, theta - alpha * each * direction) <= value + ROUNDING * abs(value)
    )
    return NewtonStep(root.T @ root, direction, next(is_down, 0.0))


def _root_of_curvature(cost: Cost, theta: Floats, scales: Floats) -> Floats:
    if isinstance(cost, SquaredCost):
        return cost.matrix
    if isinstance(cost, RowCost):
        z, loss, least = cost.scores(theta), cost.loss, 0.0
        if loss.has_straight_parts or (loss.is_typed and not loss.curvatures(z, cost.y).all()):
            least = SLIGHT_BEND * float(
                np.abs(loss.slopes(z, cost.y)).mean() / (np.abs(z - cost.y).mean() or 1)
            )
        return np.vstack([curvature_root(cost, theta, carry_on, least), cost.penalty.hessian_factor])
    curvatures, axes = np.linalg.eigh(
        np.nan_to_num(numerical_hessian(cost, theta, scales) * np.outer(scales, scales))
    )
    least = SLIGHT_BEND * float(np.abs(cost.gradient(theta) * scales).max())
    root: Floats = (axes * np.sqrt(np.maximum(np.abs(curvatures), least))).T / scales
    return root
