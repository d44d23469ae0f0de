"""From a start to the bottom of its valley, for a mean over rows that may have several."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import RowCost, cost_at
from costfit_gui.core.models.exact.absolute import least_absolute
from costfit_gui.core.models.exact.damped import newton_step
from costfit_gui.core.models.exact.newton import curvature_root
from costfit_gui.core.models.exact.optimum import Optimum, split_directions
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.refusal import Refusal

RANK_TOLERANCE = 1e-10
WALL = 1e100
"""The residual of a row on which the model is undefined, from which a solver backs away."""


@np.errstate(all="ignore")
def least_squares_from(
    rows: RowCost, start: Floats, checkpoint: Checkpoint, method: str = "lm", effort: int = 0
) -> Floats:
    """`effort` limits the evaluations, for a rough answer."""
    from scipy.optimize import least_squares  # Only here, to keep start-up light.

    roots = rows.weighted(np.ones(len(rows.y))) ** 0.5
    roots /= float(np.abs(rows.y * roots).max()) or 1.0

    def residuals(theta: Floats) -> Floats:
        checkpoint()
        return np.fmin(np.maximum((rows.scores(theta) - rows.y) * roots, -WALL), WALL)

    def jacobian(theta: Floats) -> Floats:
        return (rows.jacobian(theta) * roots).T.clip(-WALL, WALL)

    tolerances = dict.fromkeys(("ftol", "xtol", "gtol"), 1e-8 if effort else 1e-15)
    method = method if len(rows.y) >= len(start) else "trf"
    try:
        found = least_squares(
            residuals, start, jacobian, method=method, x_scale="jac", max_nfev=effort or 3000, **tolerances
        )
    except (ValueError, np.linalg.LinAlgError):
        return start
    return np.asarray(found.x)


@np.errstate(all="ignore")
def settled(
    rows: RowCost, start: Floats, rank: int, checkpoint: Checkpoint, *, is_far: bool = False
) -> Optimum:
    """`rank` is how many of the parameters can be told apart, at best. From afar, two solvers are tried."""
    if not np.isfinite(cost_at(rows, start)):
        return Optimum(start, np.inf, is_bottom=False)
    if not rows.loss.is_quadratic:
        return _judged(rows, _walk(rows, start, 300, checkpoint), rank, checkpoint)
    if rank < len(start):  # SciPy's solvers drift along a level floor, where the shortest steps stay put.
        nearest = _judged(rows, _walk(rows, start, 30, checkpoint), rank, checkpoint)
        if nearest.is_bottom:
            return nearest
    found = []
    for method in ("lm", "trf")[: 1 + is_far]:
        theta = _walk(rows, least_squares_from(rows, start, checkpoint, method), 12, checkpoint)
        found.append(_judged(rows, theta, rank, checkpoint))
        if found[-1].is_bottom and len(rows.y) > 5000:
            break
    return lowest(found)


def lowest(found: list[Optimum]) -> Optimum:
    """The first of those that only rounding parts, and a true bottom before any other."""
    least = min(each.cost for each in found)
    alike = [each for each in found if each.cost <= least + 1e-9 * abs(least)] or found
    return next((each for each in alike if each.is_bottom), alike[0])


def _walk(rows: RowCost, theta: Floats, most_steps: int, checkpoint: Checkpoint) -> Floats:
    for _step in range(most_steps):
        checkpoint()
        if rows.loss.has_kink:
            move = _absolute_move(rows, theta, checkpoint)
        else:
            step = newton_step(rows, theta, None)
            move = -step.share * step.direction
        if np.all(np.abs(move) <= 1e-14 * np.abs(theta)) or not np.abs(theta + move).max() < WALL:
            break
        theta = theta + move
    return theta


def _absolute_move(rows: RowCost, theta: Floats, checkpoint: Checkpoint) -> Floats:
    """Towards the least absolute error of the model's tangent, as far as J falls."""
    z, jacobian = rows.linearised(theta)
    directions = split_directions(squares_root(rows, theta, checkpoint), RANK_TOLERANCE)[0]
    value = cost_at(rows, theta)
    move = (
        directions @ least_absolute(directions.T @ jacobian, rows.y - z, rows.weights, checkpoint)
        if directions.size
        else 0 * theta
    )
    moves = (move * 0.5**halvings for halvings in range(30))
    return next((each for each in moves if cost_at(rows, theta + each) < value * (1 - 1e-14)), 0 * theta)


def squares_root(rows: RowCost, theta: Floats, checkpoint: Checkpoint) -> Floats:
    """R such that RᵀR is the weighted mean of ∂z/∂θ times itself."""
    return curvature_root(replace(rows, loss=SquaredError()), theta, checkpoint)


def _judged(rows: RowCost, theta: Floats, rank: int, checkpoint: Checkpoint) -> Optimum:
    """A bottom has no slope, and J rises both ways along every axis of its bowl."""
    value, root = cost_at(rows, theta), squares_root(rows, theta, checkpoint)
    if not (np.isfinite(value) and np.abs(root).max() < WALL):
        return Optimum(theta, np.inf, is_bottom=False)
    miss, size = (
        float(np.sqrt(rows.weighted(each**2).mean())) for each in (rows.scores(theta) - rows.y, rows.y)
    )
    axes = split_directions(root, RANK_TOLERANCE)[0].T * max(1e-3 * miss, 1e-9 * size, 1e-100)
    bends = (
        np.array([rows.gradient(theta + each) - rows.gradient(theta - each) for each in axes]).reshape(
            axes.shape
        )
        @ axes.T
    )
    if len(axes) < max(rank, 1) or not np.isfinite(bends).all():
        return Optimum(theta, value, is_bottom=False)
    axes = np.linalg.eigh(bends + bends.T)[1].T @ axes
    rises = rows.values(theta + np.vstack([axes, -axes])).reshape(2, -1).min(axis=0) - value
    if rows.loss.has_kink:
        is_level = bool(np.all(rises >= -1e-12 * value)) and not _absolute_move(rows, theta, checkpoint).any()
    else:
        is_level = bool(np.all(np.abs(axes @ rows.gradient(theta)) < 0.01 * rises))
    return Optimum(theta, value, is_bottom=is_level)


def require_loss_defined(rows: RowCost, theta: Floats) -> None:
    with np.errstate(all="ignore"):
        if count := np.count_nonzero(~np.isfinite(rows.loss.values(rows.scores(theta), rows.y))):
            raise Refusal("loss_undefined", count=int(count))


def has_fallen_away(rows: RowCost, found: Optimum) -> bool:
    """There is no bottom, and either the loss has no floor or the predictions have left the data behind."""
    y, size = rows.y[:1], float(np.abs(rows.y).max()) or 1.0
    with np.errstate(all="ignore"):
        near, far = (
            np.fmin.reduce(rows.loss.values(y + np.array([-reach, reach]) * size, y)) for reach in (1e3, 1e6)
        )
        has_no_floor = far < 1.5 * near < 0
        return not found.is_bottom and bool(
            has_no_floor or not np.abs(rows.scores(found.theta)).max() < 1e3 * size
        )
