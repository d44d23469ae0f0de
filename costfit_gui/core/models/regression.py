"""A linear or logistic model on some rows, with its exact minimum."""

from dataclasses import replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.convergence import E_FOLDS_TO_CONVERGE
from costfit_gui.core.models.costs import RowCost, SquaredCost, cost_at
from costfit_gui.core.models.design import Design
from costfit_gui.core.models.exact.newton import curvature_root
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.settling import has_fallen_away, require_loss_defined, settled
from costfit_gui.core.models.exact.solution import Solution, least_squares_residuals, solve
from costfit_gui.core.models.features import Features, numbered, term_name
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.models.problem import LinearTerms
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.solved import Solved, usual_curvature
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint


def solve_regression(
    training: Rows, spec: ModelSpec, input_names: list[str], checkpoint: Checkpoint
) -> Solved:
    unscaled = Features.unscaled(len(training.inputs), spec.degree, spec.intercept, training.categories)
    with np.errstate(all="ignore"):
        standardised = unscaled.standardised(training.inputs, checkpoint)
    standard = Design.of(standardised, training, spec, checkpoint)
    design = standard if spec.scaled else Design.of(unscaled, training, spec, checkpoint)
    loss = spec.make_loss().tuned(lambda: least_squares_residuals(standard))
    penalty, start = np.zeros((2, unscaled.parameter_count))
    penalty[: len(unscaled.terms)] = loss.scale * spec.l2 / len(training)
    rows = replace(design.row_cost(loss), penalty=penalty)
    labels = tuple(term_name(each, input_names) for each in unscaled.terms)
    is_searched = loss.is_typed or loss.is_relative
    solution = solve(training, standard, design, SquaredError() if is_searched else loss, penalty, checkpoint)
    optimum = solution.optimum if loss.is_convex else None
    best, root = solution.standard_theta, solution.standard_root
    rank = None
    has_no_minimum = solution.optimum is None
    if is_searched and (first := solution.optimum):
        rank = len(start) - (0 if first.flat is None else first.flat.shape[1])
        near = first.theta
        if loss.is_relative and spec.intercept and not np.isfinite(cost_at(rows, near)):
            near = np.append(start[:-1], np.median(training.y))  # A level line is above 0 on every row.
        optimum, has_no_minimum = _typed_minimum(rows, near, rank, checkpoint)
        if not np.isfinite(cost_at(rows, start)):  # A loss such as f − y·ln(f) has no value at f = 0.
            start = (optimum.theta if optimum and loss.is_relative else near) / 2
        best = optimum.theta if optimum else best
        best = best if spec.scaled else standardised.from_data_units @ best
        root = curvature_root(standard.row_cost(loss), best, checkpoint) if loss.is_relative else root
    steepness = usual_curvature(rows, start, optimum.theta if optimum else start) / loss.largest_curvature
    bowl = SquaredCost(design.bowl.matrix * steepness**0.5, design.bowl.target).plus_squares_of(
        np.diag(penalty**0.5)
    )
    return Solved(
        names=(*numbered("w", len(labels)), *("b",) * spec.intercept),
        labels=labels,
        predictor=design.features,
        rows=rows,
        cost=bowl if loss.is_quadratic else rows,
        optimum=optimum,
        best=(standardised, best) if optimum else None,
        best_root=root,
        start=start,
        term_sizes=design.term_sizes,
        per_unit_of_z=np.abs(standardised.to_data_units) @ (1 / standard.term_sizes),
        largest_curvature=float(np.linalg.norm(bowl.matrix, 2) ** 2) or 1.0,
        smallest_curvature=_slowest_rate(rows, solution) if loss.is_bounded else 0.0,
        collinear=tuple(compress(labels, solution.is_collinear)),
        terms=LinearTerms(design.features, solution.scaling_gain, design.bowl),
        searched_rank=rank,
        has_no_minimum=has_no_minimum,
        rows_on_boundary=solution.rows_on_boundary,
    )


def _typed_minimum(
    rows: RowCost, start: Floats, rank: int, checkpoint: Checkpoint
) -> tuple[Optimum | None, bool]:
    """And whether J falls without end."""
    require_loss_defined(rows, start)
    found = settled(rows, start, rank, checkpoint)
    has_run_away = has_fallen_away(rows, found)
    return None if has_run_away else found, has_run_away


def _slowest_rate(rows: RowCost, solution: Solution) -> float:
    """Where a loss is straight, a run may take longer to walk to the minimum than to settle in it."""
    if not (rows.loss.has_straight_parts and solution.optimum and solution.optimum.theta.any()):
        return solution.smallest_curvature
    theta = solution.optimum.theta
    walking = float(np.linalg.norm(rows.gradient(0 * theta)) / np.linalg.norm(theta)) * E_FOLDS_TO_CONVERGE
    return min(solution.smallest_curvature or np.inf, walking)
