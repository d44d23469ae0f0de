"""This module finds a regression's exact minimum, and the curvature of J there.

It is solved on standardised terms, whatever the run trains on, and then converted.
"""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.models.costs import SquaredCost, cost_at
from costfit_gui.core.models.exact.absolute import least_absolute
from costfit_gui.core.models.exact.newton import ConvexNewton, hessian_factor_at
from costfit_gui.core.models.exact.optimum import FLAT_SHARE, Optimum, least_squares, split_directions
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.targets import Target
from costfit_gui.core.models.terms.design import Design
from costfit_gui.core.models.terms.refinement import refined
from costfit_gui.core.models.terms.separation import rows_on_boundary
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.tolerances import SUM_ROUNDING

CENTRED_RANK_TOLERANCE = 2e-14
"""For inputs near 0, a singular value below this share of the largest is rounding."""
ROUNDING_PER_OFFSET = 2e-15
"""Centring adds this much rounding for each standard deviation that an input's mean lies from 0."""
LOOSEST_RANK_TOLERANCE = 1e-8
"""The rank tolerance stops growing here, so that inputs which really differ are not called collinear."""
LEAST_INVERSE_CONDITION = 1e-40
"""The inverse of a condition number is kept above this, so that it can be divided by."""


@dataclass(frozen=True, eq=False)
class Solution:
    """A solution is a regression's exact minimum, with its curvature and its collinear terms."""

    optimum: Optimum | None
    """This is the minimum in training coordinates, or None if the classes are separable."""
    standard_theta: Floats
    smallest_curvature: float
    is_collinear: Flags
    scaling_gain: float
    rows_on_boundary: int = 0
    standard_factor: Floats | None = None
    """This is R such that RᵀR is the Hessian of the mean loss at the minimum, on standardised terms."""


def solve(
    rows: Rows,
    standard: Design,
    training: Design,
    target: Target,
    loss: Loss,
    penalty: Penalty,
    checkpoint: Checkpoint,
) -> Solution:
    """Finds the exact minimum. A loss that is not convex is replaced by its target's usual one."""
    features = standard.features
    to_training, from_training = (
        features.conversion_to(training.features),
        training.features.conversion_to(features),
    )
    training_penalty = penalty.hessian_factor
    standard_penalty = replace(penalty, basis=to_training)
    quadratic_bound = standard.quadratic_bound.plus_squares_of(standard_penalty.hessian_factor)
    directions, flat = range_and_null_space(quadratic_bound.matrix, standard)
    if penalty:  # The minimum is unique, even where rounding hides a very small penalty.
        flat = flat[:, :0]
    rank = directions.shape[1]
    is_collinear = _has_part_in(flat)
    checkpoint()
    gain = scaling_gain(standard, training, rank)

    best = (
        np.zeros(features.parameter_count)
        if target.has_classes
        else least_squares(quadratic_bound, directions)
    )
    if target.has_classes and not penalty:
        degree = max(map(len, features.terms), default=0)
        if (count := rows_on_boundary(rows, degree, features.intercept, checkpoint)) is not None:
            return Solution(None, best, 0.0, is_collinear, gain, count)
    if loss.is_quadratic:
        least_loss, root = cost_at(standard.quadratic_bound, best), training.quadratic_bound.matrix
        standard_factor = standard.quadratic_bound.matrix
    elif loss.has_kink:
        best = _least_absolute(standard, standard_penalty, directions, best, checkpoint)
        least_loss = cost_at(standard.row_cost(loss), best)
        root = 0 * quadratic_bound.matrix
        standard_factor = None
    else:
        convex = standard.row_cost(loss if loss.is_convex else target.usual_loss())
        best = ConvexNewton(replace(convex, penalty=standard_penalty), directions, checkpoint).minimum(best)
        least_loss = convex.value_and_gradient(best, checkpoint)[0]
        root = standard_factor = hessian_factor_at(convex, best, checkpoint)
        if loss.has_straight_parts:
            bent, flat = range_and_null_space(np.vstack([root, standard_penalty.hessian_factor]), standard)
            rank = bent.shape[1]
        root = root @ from_training * np.sqrt(loss.largest_curvature / convex.loss.largest_curvature)

    checkpoint()
    theta = to_training @ best
    optimum = Optimum(
        theta,
        least_loss + float(penalty.values(theta)),
        np.linalg.qr(to_training @ flat)[0] if flat.size else None,
    )
    if loss.is_quadratic and rows.weights is None and not (penalty or flat.size):
        optimum = replace(optimum, refined=refined(rows, standard, training.features.to_data_units @ theta))
    smallest_curvature = _curvatures(np.vstack([root, training_penalty]), rank)[1]
    return Solution(optimum, best, smallest_curvature, is_collinear, gain, 0, standard_factor)


def collinear_terms(standard: Design) -> Flags:
    return _has_part_in(range_and_null_space(standard.quadratic_bound.matrix, standard)[1])


def _has_part_in(flat: Floats) -> Flags:
    has_part: Flags = np.abs(flat).max(axis=1, initial=0) > FLAT_SHARE * np.abs(flat).max(initial=0)
    return has_part


def scaling_gain(standard: Design, training: Design, rank: int | None = None) -> float:
    """Returns how many times smaller the condition number of J is on the standardised terms."""
    if training is standard:
        return 1.0
    if rank is None:
        rank = range_and_null_space(standard.quadratic_bound.matrix, standard)[0].shape[1]
    better, worse = (_inverse_condition(each.quadratic_bound.matrix, rank) for each in (standard, training))
    return better / worse


def _least_absolute(
    standard: Design, penalty: Penalty, directions: Floats, start: Floats, checkpoint: Checkpoint
) -> Floats:
    errors, root = standard.y - start @ standard.terms, penalty.hessian_factor * len(standard.y) ** 0.5
    ridge = SquaredCost(root @ directions, -root @ start) if penalty else None
    terms = standard.along(directions, checkpoint)
    return start + directions @ least_absolute(terms, errors, standard.weights, checkpoint, ridge)


def least_squares_residuals(standard: Design) -> Floats:
    directions = range_and_null_space(standard.quadratic_bound.matrix, standard)[0]
    z = least_squares(standard.quadratic_bound, directions) @ standard.terms
    return noise_residuals(z - standard.y, standard.y)


def noise_residuals(of_fit: Floats, y: Floats) -> Floats:
    """Returns the residuals of a fit or, if that fit is perfect, those of the mean.

    Rounding is no measure of the noise. If y is constant too, each residual is the size of y, or 1.
    """
    size = np.abs(y).max()
    for residuals in (of_fit, y.mean() - y):
        if np.abs(residuals).max() > SUM_ROUNDING * size:
            return np.asarray(residuals)
    return np.full(len(y), size or 1.0)


def range_and_null_space(matrix: Floats, standard: Design) -> tuple[Floats, Floats]:
    """Returns the directions that `matrix` determines, and its null space, as columns.

    The tolerance grows with the inputs' offsets, as centring a column far from zero magnifies the rounding
    that hides an exact relation between inputs.
    """
    offsets = np.abs(standard.features.input_means) / standard.features.input_scales
    offset = offsets.max() if len(offsets) > 1 else 0
    tolerance = float(min(LOOSEST_RANK_TOLERANCE, CENTRED_RANK_TOLERANCE + ROUNDING_PER_OFFSET * offset))
    usual = np.linalg.norm(standard.quadratic_bound.matrix, axis=0)
    is_rounding = (usual < tolerance * usual.max()) & (
        np.linalg.norm(matrix, axis=0) < tolerance * usual.max()
    )
    return split_directions(matrix * ~is_rounding, tolerance)


def _curvatures(root: Floats, rank: int) -> tuple[float, float]:
    """Returns the largest and the least nonzero eigenvalue of rootᵀ·root."""
    sizes = np.linalg.svd(root, compute_uv=False)[: max(rank, 1)]
    return float(sizes[0] ** 2), float(sizes[-1] ** 2)


def _inverse_condition(root: Floats, rank: int) -> float:
    largest, least = _curvatures(root, rank)
    return max(least / largest, LEAST_INVERSE_CONDITION) if largest else 1.0
