"""A linear or logistic model on a table, prepared for descent."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.binning import binned
from costfit_gui.core.models.convergence import E_FOLDS_TO_CONVERGE
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.models.design import Design
from costfit_gui.core.models.exact.solution import Solution, least_squares_residuals, solve
from costfit_gui.core.models.features import Features, numbered, term_name
from costfit_gui.core.models.problem import FitData, LinearTerms, ProblemWith, Regression
from costfit_gui.core.models.selection import MAX_DESIGN_SIZE, Rows, Selection, select_rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, carry_on, paced
from costfit_gui.core.refusal import Refusal


@dataclass(frozen=True, eq=False)
class Solved:
    standard: Design
    design: Design
    """What a run trains on."""
    rows: RowCost
    solution: Solution


def solved(training: Rows, spec: ModelSpec, checkpoint: Checkpoint = carry_on) -> Solved:
    """All that is learnt from these rows, their scaling included."""
    unscaled = Features.unscaled(len(training.inputs), spec.degree, spec.intercept, training.categories)
    with np.errstate(all="ignore"):
        standardised = unscaled.standardised(training.inputs, checkpoint)
    standard = Design.of(standardised, training, spec, checkpoint)
    design = standard if spec.scaled else Design.of(unscaled, training, spec, checkpoint)
    loss = spec.make_loss().tuned(lambda: least_squares_residuals(standard))
    penalty = np.zeros(unscaled.parameter_count)
    penalty[: len(unscaled.terms)] = loss.scale * spec.l2 / len(training)
    rows = replace(design.row_cost(loss), penalty=penalty)
    return Solved(standard, design, rows, solve(training, standard, design, loss, penalty, checkpoint))


def prepare(table: Table, spec: ModelSpec, checkpoint: Checkpoint = carry_on) -> Regression:
    selection = select_rows(table, spec, checkpoint)
    training = selection.training
    _check(table, spec, selection, checkpoint)
    fit = solved(training, spec, checkpoint)
    standard, design, rows, solution = fit.standard, fit.design, fit.rows, fit.solution
    features, standardised, loss = design.features, standard.features, rows.loss
    bowl = design.bowl.plus_squares_of(np.diag(np.sqrt(rows.penalty)))
    optimum = solution.optimum if loss.is_convex else None

    def drawn(cost: Cost) -> Cost:
        return (
            binned(cost, optimum.theta if optimum else None, checkpoint)
            if isinstance(cost, RowCost)
            else cost
        )

    cost: Cost = bowl if loss.is_quadratic else rows
    test_cost = (
        Design.of(features, selection.test, spec, checkpoint).cost(loss) if len(selection.test) else None
    )
    y_variance = float(np.var(training.y)) if np.ptp(training.y) else 0.0
    z_size = 1.0 if spec.has_classes else float(np.sqrt(np.mean(training.y**2))) or 1.0
    z_spread = 1.0 if spec.has_classes else y_variance**0.5
    per_unit_of_z = np.abs(standardised.to_data_units) @ (1 / standard.term_sizes)
    names = tuple(term_name(term, [each.name for each in selection.inputs]) for term in features.terms)
    return ProblemWith(
        names=(*numbered("w", len(names)), *("b",) * spec.intercept),
        cost=cost,
        drawn_cost=drawn(cost),
        largest_curvature=float(np.linalg.norm(bowl.matrix, 2) ** 2) or 1.0,
        default_start=np.zeros(features.parameter_count),
        scales=z_size / design.term_sizes,
        to_data_units=features.to_data_units,
        zero_sizes=np.maximum(
            np.minimum(1e-7 * z_spread * per_unit_of_z, 1e-5), 1e-12 * z_size * per_unit_of_z
        ),
        zero_cost=1e-14 * y_variance + 1e-26 * z_size**2,
        data=FitData(
            table=table,
            spec=spec,
            selection=selection,
            predictor=features,
            rows=rows,
            squared_error=design.bowl,
            test_cost=test_cost,
            drawn_test_cost=drawn(test_cost) if test_cost else None,
            y_variance=y_variance,
            rows_on_boundary=solution.rows_on_boundary,
        ),
        terms=LinearTerms(
            features=features,
            names=names,
            best=(standardised, solution.standard_theta) if optimum else None,
            best_root=solution.standard_root,
            collinear=tuple(compress(names, solution.is_collinear)),
            scaling_gain=solution.scaling_gain,
            input_ranges=_input_ranges(selection),
        ),
        optimum=optimum,
        is_convex=loss.is_convex,
        is_quadratic=loss.is_quadratic,
        has_no_minimum=solution.optimum is None,
        smallest_curvature=_slowest_rate(rows, solution),
    )


def _slowest_rate(rows: RowCost, solution: Solution) -> float:
    """Where a loss is straight, a run may take longer to walk to the minimum than to settle in it."""
    if not (rows.loss.has_straight_parts and solution.optimum and solution.optimum.theta.any()):
        return solution.smallest_curvature
    theta = solution.optimum.theta
    walking = float(np.linalg.norm(rows.gradient(0 * theta)) / np.linalg.norm(theta)) * E_FOLDS_TO_CONVERGE
    return min(solution.smallest_curvature or np.inf, walking)


def _input_ranges(selection: Selection) -> Floats:
    parts = [rows.inputs for rows in (selection.training, selection.test) if len(rows)]
    ends = np.array([end for inputs in parts for end in (inputs.min(axis=1), inputs.max(axis=1))])
    return np.array([ends.min(axis=0), ends.max(axis=0)])


def _check(table: Table, spec: ModelSpec, selection: Selection, checkpoint: Checkpoint) -> None:
    training = selection.training
    features = Features.unscaled(len(training.inputs), spec.degree, spec.intercept, training.categories)
    if not features.parameter_count:
        raise Refusal("no_parameters")
    if features.parameter_count * (len(training) + len(selection.test)) > MAX_DESIGN_SIZE:
        raise Refusal("too_many_values", limit=MAX_DESIGN_SIZE)
    for each, values in zip(selection.inputs, paced(training.inputs, checkpoint), strict=True):
        if spec.intercept and spec.degree and not np.ptp(values):
            raise Refusal("one_row" if len(values) == 1 else "constant_input", column=each.name)
    if spec.has_classes and spec.y is not None and not np.ptp(training.y):
        raise Refusal("not_two_classes", column=table.columns[spec.y].name, count=1)
