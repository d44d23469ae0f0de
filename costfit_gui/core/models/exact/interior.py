"""Mehrotra's interior-point method minimises the absolute error plus a quadratic penalty."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import SquaredCost
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, TINY

MOST_STEPS = 60
LEAST_GAP = 1e-12
"""The minimum is reached once J is within this much of its bound for each row, whose errors are about 1."""
FARTHEST = 1e9
"""An error this many times the largest y shows that the pull outweighs these rows, so that J has no floor."""
STEP_SHARE = 0.9995
"""A step goes this share of the way to the nearest bound, and so stays in the interior."""


def interior_minimum(
    design: Floats,
    y: Floats,
    weights: Floats,
    pull: Floats,
    start: Floats,
    ridge: SquaredCost,
    checkpoint: Checkpoint,
) -> tuple[Floats, bool]:
    """Returns the θ that minimises Σ weight·|error| − pull·θ + ridge, and whether that was reached.

    Each error is split into its parts above and below 0. Its row's force lies between ±weight, with some
    room on each side. At the minimum the forces balance the penalty, and each part or its room is 0.
    """
    design, y, weights = design[:, weights > 0], y[weights > 0], weights[weights > 0]
    signs, curvature = np.array([[1.0], [-1.0]]), ridge.matrix.T @ ridge.matrix
    theta, errors = start, y - start @ design
    parts = np.maximum(signs * errors, 0) + (float(np.abs(errors).mean()) or 1.0)
    rooms = np.array([weights, weights])
    unbalanced, farthest = 1.0, FARTHEST * (1 + np.abs(y).max())
    for _step in paced(range(MOST_STEPS), checkpoint):
        gap = float(np.mean(parts * rooms))
        if gap < LEAST_GAP and unbalanced < LEAST_GAP:
            return theta, True
        if not parts.max() < farthest:
            return start, False
        ratios = parts / rooms
        stiffness = 1 / (ratios[0] + ratios[1])
        roots = design * np.sqrt(stiffness)
        hessian = roots @ roots.T + curvature
        hessian[np.diag_indices(len(theta))] += ARITHMETIC_ROUNDING * hessian.diagonal() + TINY
        imbalance = design @ (rooms[1] - rooms[0]) / 2 + pull - ridge.gradient(theta)
        errors, aims = y - theta @ design, np.zeros_like(parts)
        for _predictor_then_corrector in range(2):
            misses = (errors - aims[0] + aims[1]) * stiffness
            move = np.linalg.solve(hessian, imbalance + design @ misses)
            of_rooms = signs * (stiffness * (move @ design) - misses)
            of_parts = aims - parts - ratios * of_rooms
            share = 1 / max(1, -(of_rooms / rooms).min() / STEP_SHARE, -(of_parts / parts).min() / STEP_SHARE)
            next_parts, next_rooms = parts + share * of_parts, rooms + share * of_rooms
            aims = (np.mean(next_parts * next_rooms) ** 3 / gap**2 - of_parts * of_rooms) / rooms
        theta, parts, rooms = theta + share * move, next_parts, next_rooms
        unbalanced *= 1 - share
    return theta, False
