"""A model on a table, prepared for descent."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.binning import binned
from costfit_gui.core.models.costs import Cost, RowCost, SquaredCost, mean_weight
from costfit_gui.core.models.design import Design
from costfit_gui.core.models.equations.solving import solve_equation
from costfit_gui.core.models.features import Features
from costfit_gui.core.models.losses import Loss, SquaredError
from costfit_gui.core.models.problem import Fit, FitData, ProblemWith
from costfit_gui.core.models.regression import solve_regression
from costfit_gui.core.models.selection import MAX_DESIGN_SIZE, Rows, Selection, select_rows
from costfit_gui.core.models.solved import Solved
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, carry_on, paced
from costfit_gui.core.refusal import Refusal

DRAWN_ROWS = 500


def solved(
    training: Rows,
    selection: Selection,
    spec: ModelSpec,
    checkpoint: Checkpoint = carry_on,
    near: Floats | None = None,
) -> Solved:
    """All that is learnt from these rows, their scaling included. `near` spares an equation its search."""
    if spec.kind.is_typed:
        return solve_equation(training, spec, selection.inputs, checkpoint, near)
    return solve_regression(training, spec, [each.name for each in selection.inputs], checkpoint)


def prepare(
    table: Table, spec: ModelSpec, checkpoint: Checkpoint = carry_on, *, accepts_one_row: bool = False
) -> Fit:
    selection = select_rows(table, spec, checkpoint)
    training, test = selection.training, selection.test
    if accepts_one_row and len(training) == 1 and spec.intercept:
        spec = replace(spec, scaled=False)  # One row has no spread to scale by.
    elif not spec.kind.is_typed:
        _check_terms(table, spec, selection, checkpoint)
    fit = solved(training, selection, spec, checkpoint)
    loss, theta = fit.rows.loss, fit.optimum.theta if fit.optimum else None

    def cost_of(rows: Rows, loss: Loss) -> Cost:
        if fit.terms is None:
            return replace(fit.rows, design=rows.inputs, y=rows.y, loss=loss, weights=rows.weights)
        return Design.of(fit.terms.features, rows, spec, checkpoint).cost(loss)

    def drawn(cost: Cost) -> Cost:
        if not isinstance(cost, RowCost):
            return cost
        return (
            binned(cost, theta, checkpoint)
            if fit.terms
            else cost.of_rows(spread_out(len(cost.y), DRAWN_ROWS))
        )

    if fit.terms is None:
        squared_error: Cost = replace(fit.rows, loss=SquaredError(), weights=None)
    else:
        bowl = (
            fit.terms.bowl
            if training.weights is None
            else Design.of(fit.terms.features, replace(training, weights=None), spec, checkpoint).bowl
        )
        squared_error = SquaredCost(
            *(each / loss.largest_curvature**0.5 for each in (bowl.matrix, bowl.target))
        )
    test_cost = cost_of(test, loss) if len(test) else None
    y_variance = float(np.var(training.y)) if np.ptp(training.y) else 0.0
    weights = loss.weights_of_squares(training.y, training.weights)
    z_size = 1.0 if spec.has_classes else float(np.average(training.y**2, weights=weights)) ** 0.5 or 1.0
    y_spread = min(y_variance**0.5, z_size)
    z_spread, per_unit = 1.0 if spec.has_classes else y_spread, fit.per_unit_of_z
    least_miss = np.array((1e-14 * y_spread**2 + 1e-26 * z_size**2) ** 0.5)
    return ProblemWith(
        names=fit.names,
        cost=fit.cost,
        drawn_cost=drawn(fit.cost),
        largest_curvature=fit.largest_curvature,
        default_start=fit.start,
        scales=z_size / fit.term_sizes,
        to_data_units=fit.predictor.to_data_units,
        zero_sizes=np.maximum(np.minimum(1e-7 * z_spread * per_unit, 1e-5), 1e-12 * z_size * per_unit),
        zero_cost=_zero_cost(loss, least_miss, training) * mean_weight(training.weights),
        data=FitData(
            table=table,
            spec=spec,
            selection=selection,
            predictor=fit.predictor,
            rows=fit.rows,
            squared_error=squared_error,
            test_cost=test_cost,
            drawn_test_cost=drawn(test_cost) if test_cost else None,
            y_variance=y_variance,
            rows_on_boundary=fit.rows_on_boundary,
            labels=fit.labels,
            best=fit.best,
            best_root=fit.best_root,
            collinear=fit.collinear,
            searched_rank=fit.searched_rank,
            doubts=fit.doubts,
        ),
        terms=fit.terms,
        optimum=fit.optimum,
        is_convex=loss.is_convex and fit.terms is not None,
        is_quadratic=loss.is_quadratic and fit.terms is not None,
        has_no_minimum=fit.has_no_minimum,
        smallest_curvature=fit.smallest_curvature,
    )


def _zero_cost(loss: Loss, least_miss: Floats, rows: Rows) -> float:
    """What a miss that is only rounding adds to the loss."""
    if loss.is_bounded:
        return float(least_miss**2)
    y = rows.y[:100]
    with np.errstate(all="ignore"):
        return (
            float(np.nan_to_num(np.abs(loss.values(y + least_miss, y) - loss.values(y, y))).mean()) or 1e-300
        )


def _check_terms(table: Table, spec: ModelSpec, selection: Selection, checkpoint: Checkpoint) -> None:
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
