"""This module holds what any kind of model learns from its training rows."""

from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import Cost, RowCost, mean_weight
from costfit_gui.core.models.doubts import Doubts
from costfit_gui.core.models.exact.newton import hessian_factor_at
from costfit_gui.core.models.exact.optimum import FLAT_SHARE, Optimum, split_directions
from costfit_gui.core.models.exact.settling import RANK_TOLERANCE, squared_error_factor
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.predictor import NonlinearCost, Predictor
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.tolerances import LARGEST_CURVATURE, LARGEST_SQUARABLE, SMALLEST_SQUARABLE

DRAWN_ROWS = 500
KINK_MARGIN = 10
"""At a kink a run jitters by about α. Overstating the curvature this much keeps α, and the jitter, small."""


@dataclass(frozen=True, eq=False)
class TrainingFit:
    """This is what `ModelKind.fit` returns: a model's predictor, cost, start and minimum.

    `BaseProblem` and `FitData` describe the fields that they share with it.
    """

    names: tuple[str, ...]
    labels: tuple[str, ...]
    predictor: Predictor
    rows: RowCost
    cost: Cost
    optimum: Optimum | None
    best: tuple[Predictor, Floats] | None
    hessian_factor: Floats | None
    start: Floats
    term_sizes: Floats
    """These are the root mean squares of ∂z/∂θ, one for each parameter."""
    per_unit_of_z: Floats
    """Each parameter moves this far in the data's units, when z moves by 1."""
    largest_curvature: float
    smallest_curvature: float
    collinear: tuple[str, ...]
    scaling_gain: float | None = None
    searched_rank: int | None = None
    has_no_minimum: bool = False
    rows_on_boundary: int = 0
    doubts: Doubts = field(default_factory=Doubts)

    def cost_on(self, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        """Returns the cost on other rows: their mean loss, without the penalty."""
        no_penalty = Penalty.none(len(self.names))
        return replace(self.rows, design=rows.inputs, y=rows.y, weights=rows.weights, penalty=no_penalty)

    def squared_error(self, training: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        """Returns the cost that is the mean of ½(z − y)² on the training rows, with no weights or penalty."""
        return replace(self.rows, loss=SquaredError(), weights=None, penalty=Penalty.none(len(self.names)))

    def cost_to_draw(self, cost: RowCost, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        """Returns a cost that is close to `cost`, and cheap enough to be plotted many times a second."""
        return cost.of_rows(spread_out(len(cost.y), DRAWN_ROWS))


@np.errstate(all="ignore")
def nonlinear_fit(
    rows: NonlinearCost,
    names: tuple[str, ...],
    start: Floats,
    found: Optimum,
    checkpoint: Checkpoint,
    factor: Floats | None = None,
) -> TrainingFit:
    """Builds the fit of a model whose lowest point was found by a search, or by descent from a start.

    `factor` is `gauss_newton_factor` at that point, if the caller already has it.
    """
    loss, theta = rows.loss, found.theta
    factor = gauss_newton_factor(rows, theta, checkpoint) if factor is None else factor
    lengths = np.linalg.norm(factor, axis=0)
    term_sizes = (
        np.where(lengths > SMALLEST_SQUARABLE, lengths, 1.0) / mean_weight(rows.as_squares().weights) ** 0.5
    )
    flat = split_directions(factor / term_sizes, RANK_TOLERANCE)[1]
    steepest = max(
        np.linalg.norm(each, 2) ** 2 for each in (factor, gauss_newton_factor(rows, start, checkpoint))
    )
    steepest *= 1 if loss.is_relative else usual_curvature(rows, start, theta)
    curvatures = np.linalg.svd(factor, compute_uv=False)[: max(len(names) - flat.shape[1], 1)] ** 2
    return TrainingFit(
        names=names,
        labels=names,
        predictor=rows.predictor,
        rows=rows,
        cost=rows,
        optimum=found,
        best=(rows.predictor, theta),
        hessian_factor=factor * loss.scale**0.5,
        start=start,
        term_sizes=term_sizes,
        per_unit_of_z=np.abs(rows.predictor.to_data_units) @ (1 / term_sizes),
        largest_curvature=float(np.clip(steepest, LARGEST_SQUARABLE**-2, LARGEST_SQUARABLE**2)),
        smallest_curvature=float(curvatures[-1]) * loss.scale
        if loss.is_quadratic or loss.is_relative
        else 0.0,
        collinear=tuple(compress(names, np.abs(flat).max(axis=1, initial=0) > FLAT_SHARE)),
        searched_rank=len(names) - flat.shape[1],
    )


@np.errstate(all="ignore")
def gauss_newton_factor(rows: RowCost, theta: Floats, checkpoint: Checkpoint) -> Floats:
    """Returns a finite R such that RᵀR is the Gauss-Newton Hessian of the squared, or relative, error."""
    factor_at = hessian_factor_at if rows.loss.is_relative else squared_error_factor
    return np.nan_to_num(factor_at(rows, theta, checkpoint)).clip(-LARGEST_SQUARABLE, LARGEST_SQUARABLE)


@np.errstate(all="ignore")
def usual_curvature(rows: RowCost, *thetas: Floats) -> float:
    """Returns the loss's bound on d²L/dz² or, if it has none, about the most that it has at these θ."""
    if rows.loss.is_bounded:
        return rows.loss.largest_curvature
    some = rows.of_rows(spread_out(len(rows.y), 2000))
    first, *_others = scores = [some.scores(theta) for theta in thetas]
    secant = np.abs(rows.loss.slopes(first, some.y)).mean() / np.abs(first - some.y).mean()
    found = [
        secant * (KINK_MARGIN if rows.loss.has_kink else 1),
        *(np.abs(rows.loss.curvatures(z, some.y)).mean() for z in scores),
    ]
    return float(max((each for each in found if 0 < each < LARGEST_CURVATURE), default=1.0))
