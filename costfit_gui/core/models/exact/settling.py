"""This module descends from a start to a local minimum, for a mean over rows that may have several."""

from collections.abc import Iterator

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import RowCost, cost_at
from costfit_gui.core.models.exact.absolute import least_absolute
from costfit_gui.core.models.exact.newton import Newton, hessian_factor_at
from costfit_gui.core.models.exact.optimum import Optimum, split_directions
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import (
    ARITHMETIC_ROUNDING,
    LARGEST_SQUARABLE,
    SMALLEST_SQUARABLE,
    SUM_ROUNDING,
)

RANK_TOLERANCE = 1e-10
"""A smaller share of a Jacobian's largest singular value belongs to a direction that the data leaves open."""
HARMLESS_ROUNDING = 1e-11
"""A model's rounding error is always accepted while it is below this share of y."""
ROUNDING_BY_RESIDUAL = 1e-7
"""Rounding above this share of the residuals could hide a minimum from the probes, or pass for one."""
LEAST_GAIN = 1e-22
"""A Newton step that promises less than this share of J changes no digit that matters."""
PROBE_BY_RESIDUAL, PROBE_BY_Y = 1e-3, 1e-9
"""A probe moves z by this share of the residuals or, for a nearly perfect fit, by this share of y."""
FAR_FROM_DATA = 1e3
"""A prediction of this many times the largest y has left the data behind."""


@np.errstate(all="ignore")
def settled(rows: RowCost, start: Floats, rank: int, checkpoint: Checkpoint) -> Optimum:
    """Returns the point that Newton's method reaches from `start`, marked as a true minimum or not.

    `rank` is how many of the parameters can be told apart, at best.
    """
    if not np.isfinite(cost_at(rows, start)):
        return Optimum(start, np.inf, is_bottom=False)
    theta = _walk(rows, start, 40 if rows.loss.is_quadratic else 300, checkpoint)
    return _checked_optimum(rows, theta, rank, checkpoint)


def _walk(rows: RowCost, theta: Floats, most_steps: int, checkpoint: Checkpoint) -> Floats:
    """Returns the θ where the downhill moves end, or the last before rounding could pass for a better fit."""
    most_rounding = max(2 * rows.rounding(theta), HARMLESS_ROUNDING * _root_mean_square(rows, rows.y))
    for move in _moves(rows, theta, most_steps, checkpoint):
        if not np.abs(theta + move).max() < LARGEST_SQUARABLE or rows.rounding(theta + move) > most_rounding:
            break
        theta = theta + move
    return theta


def _moves(rows: RowCost, theta: Floats, most_steps: int, checkpoint: Checkpoint) -> Iterator[Floats]:
    """Yields the moves downhill from θ, one after the other, for as long as they gain anything."""
    if rows.loss.has_kink:
        for _step in paced(range(most_steps), checkpoint):
            move = _absolute_move(rows, theta, checkpoint)
            if np.all(np.abs(move) <= ARITHMETIC_ROUNDING * np.abs(theta)):
                return
            yield move
            theta = theta + move
        return
    least_gain, last_gain = LEAST_GAIN * abs(cost_at(rows, theta)), np.inf
    for _theta, step in Newton(rows, None, checkpoint).steps(theta, most_steps):
        gain = float(step.move @ step.hessian @ step.move)
        # A constant in a typed loss can make any gain look small, so its steps must also stop shrinking.
        if gain < least_gain and (rows.loss.is_quadratic or rows.loss.is_relative or gain >= last_gain):
            return
        last_gain = gain
        yield step.move


def _root_mean_square(rows: RowCost, values: Floats) -> float:
    return float(np.sqrt(rows.as_squares().weighted(values**2).mean()))


def _absolute_move(rows: RowCost, theta: Floats, checkpoint: Checkpoint) -> Floats:
    """Returns the move to the least absolute error of the linearised model, halved until J falls, or 0."""
    z, jacobian = rows.linearised(theta)
    directions = split_directions(squared_error_factor(rows, theta, checkpoint), RANK_TOLERANCE)[0]
    lower = cost_at(rows, theta) * (1 - ARITHMETIC_ROUNDING)
    move = (
        directions @ least_absolute(directions.T @ jacobian, rows.y - z, rows.weights, checkpoint)
        if directions.size
        else 0 * theta
    )
    moves = (move * 0.5**halvings for halvings in range(30))
    return next((each for each in moves if cost_at(rows, theta + each) < lower), 0 * theta)


def squared_error_factor(rows: RowCost, theta: Floats, checkpoint: Checkpoint) -> Floats:
    """Returns R such that RᵀR is the Gauss-Newton Hessian of the squared error most like the loss."""
    return hessian_factor_at(rows.as_squares(), theta, checkpoint)


def _checked_optimum(rows: RowCost, theta: Floats, rank: int, checkpoint: Checkpoint) -> Optimum:
    """Returns θ as an optimum, which is a true minimum if J is level and rises both ways on every axis."""
    value, root = cost_at(rows, theta), squared_error_factor(rows, theta, checkpoint)
    if not (np.isfinite(value) and np.abs(root).max() < LARGEST_SQUARABLE):
        return Optimum(theta, np.inf, is_bottom=False)
    miss, size = (_root_mean_square(rows, each) for each in (rows.scores(theta) - rows.y, rows.y))
    axes = split_directions(root, RANK_TOLERANCE)[0].T * max(
        PROBE_BY_RESIDUAL * miss, PROBE_BY_Y * size, SMALLEST_SQUARABLE
    )
    probed_hessian = (
        np.array([rows.gradient(theta + each) - rows.gradient(theta - each) for each in axes]).reshape(
            axes.shape
        )
        @ axes.T
    )
    if len(axes) < max(rank, 1) or not np.isfinite(probed_hessian).all():
        return Optimum(theta, value, is_bottom=False)
    axes = np.linalg.eigh(probed_hessian + probed_hessian.T)[1].T @ axes
    rises = rows.values(theta + np.vstack([axes, -axes])).reshape(2, -1).min(axis=0) - value
    if rows.rounding(theta) > max(ROUNDING_BY_RESIDUAL * miss, HARMLESS_ROUNDING * size):
        return Optimum(theta, value, is_bottom=False)
    if rows.loss.has_kink:
        is_level = (
            bool(np.all(rises >= -SUM_ROUNDING * value)) and not _absolute_move(rows, theta, checkpoint).any()
        )
    else:
        if rows.loss.is_quadratic or rows.loss.is_relative:
            # A straight step climbs the wall of a curved valley, however the valley's own floor slopes.
            tangent = np.sum((axes @ hessian_factor_at(rows, theta, checkpoint).T) ** 2, axis=1)
            rises = np.minimum(rises, 10 * tangent)
        is_level = bool(np.all(np.abs(axes @ rows.gradient(theta)) < 0.01 * rises))
    return Optimum(theta, value, is_bottom=is_level)


def require_loss_defined(rows: RowCost, theta: Floats) -> None:
    with np.errstate(all="ignore"):
        if count := np.count_nonzero(~np.isfinite(rows.loss.values(rows.scores(theta), rows.y))):
            raise Refusal("loss_undefined", count=int(count))


def falls_without_end(rows: RowCost, found: Optimum) -> bool:
    """Returns whether J seems to fall without end.

    That is so if no minimum was found, and either the loss has no floor or the predictions have left the data
    far behind.
    """
    y, size = rows.y[:1], float(np.abs(rows.y).max()) or 1.0
    with np.errstate(all="ignore"):
        near, far = (
            np.fmin.reduce(rows.loss.values(y + np.array([-reach, reach]) * size, y))
            for reach in (FAR_FROM_DATA, FAR_FROM_DATA**2)
        )
        has_no_floor = far < 1.5 * near < 0
        return not found.is_bottom and bool(
            has_no_floor or not np.abs(rows.scores(found.theta)).max() < FAR_FROM_DATA * size
        )
