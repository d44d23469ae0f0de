"""A regression's exact minimum and the shape of its bowl.

It is solved on standardised terms, whatever the run trains on, and then converted.
"""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.basics import Checkpoint, Flags, Floats
from costfit_gui.core.costs import cost_at
from costfit_gui.core.design import Design
from costfit_gui.core.features import Features
from costfit_gui.core.losses import LogLoss
from costfit_gui.core.optimum import (
    Optimum,
    least_squares,
    log_loss_curvature,
    maximum_likelihood,
    split_directions,
)
from costfit_gui.core.rows import Rows
from costfit_gui.core.separation import rows_on_boundary


@dataclass(frozen=True, eq=False)
class Solution:
    optimum: Optimum | None
    """In training coordinates. For classes it is that of log loss, and None if they are separable."""
    standard_theta: Floats
    smallest_curvature: float
    is_collinear: Flags
    scaling_gain: float
    rows_on_boundary: int = 0


def solve(
    rows: Rows, standard: Design, training: Design, penalty: Floats, checkpoint: Checkpoint
) -> Solution:
    to_training, from_training = standard.features.to_data_units, standard.features.from_data_units
    if training is standard:
        to_training = from_training = np.eye(len(penalty))
    penalty_rows = np.diag(np.sqrt(penalty))
    bowl = standard.fold.plus_squares_of(penalty_rows @ to_training)
    directions, flat = split_directions(bowl.matrix, _rank_tolerance(standard.features))
    if penalty.any():  # The minimum is unique, even where rounding hides a very small penalty.
        flat = flat[:, :0]
    rank = directions.shape[1]
    is_collinear = np.abs(flat).max(axis=1, initial=0) > 1e-6 * np.abs(flat).max(initial=0)
    checkpoint()
    scaling_gain = _roundness(standard.fold.matrix, rank) / _roundness(training.fold.matrix, rank)

    if standard.is_linear:
        best = least_squares(bowl, directions)
        least_loss, curvature_root = cost_at(standard.fold, best), training.fold.matrix
    else:
        likelihood = replace(standard.rows, loss=LogLoss())
        degree, intercept = max(map(len, standard.features.terms), default=0), standard.features.intercept
        if not penalty.any() and (count := rows_on_boundary(rows, degree, intercept, checkpoint)) is not None:
            return Solution(None, np.zeros(len(penalty)), 0.0, is_collinear, scaling_gain, count)
        best = maximum_likelihood(likelihood, penalty_rows @ to_training, directions, checkpoint)
        least_loss = likelihood.value_and_gradient(best, checkpoint)[0]
        like_log_loss = np.sqrt(standard.rows.loss.largest_curvature / LogLoss.largest_curvature)
        curvature_root = log_loss_curvature(likelihood, best, checkpoint) @ from_training * like_log_loss

    checkpoint()
    theta = to_training @ best
    optimum = Optimum(
        theta,
        least_loss + float(theta**2 @ penalty) / 2,
        np.linalg.qr(to_training @ flat)[0] if flat.size else None,
    )
    smallest_curvature = _curvatures(np.vstack([curvature_root, penalty_rows]), rank)[1]
    return Solution(optimum, best, smallest_curvature, is_collinear, scaling_gain)


def _rank_tolerance(standard: Features) -> float:
    """Centring a column far from zero magnifies the rounding that hides an exact relation between inputs."""
    offsets = np.abs(standard.input_means) / standard.input_scales
    return float(min(1e-8, 2e-14 + 2e-15 * (offsets.max() if len(offsets) > 1 else 0)))


def _curvatures(root: Floats, rank: int) -> tuple[float, float]:
    """The largest and the least nonzero eigenvalue of rootᵀ·root."""
    sizes = np.linalg.svd(root, compute_uv=False)[: max(rank, 1)]
    return float(sizes[0] ** 2), float(sizes[-1] ** 2)


def _roundness(root: Floats, rank: int) -> float:
    largest, least = _curvatures(root, rank)
    return max(least / largest, 1e-40) if largest else 1.0
