"""A linear or logistic model on a table, prepared for descent."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, carry_on, paced
from costfit_gui.core.costs import Cost, RowCost
from costfit_gui.core.design import Design
from costfit_gui.core.features import Features, numbered, term_name
from costfit_gui.core.problem import Problem
from costfit_gui.core.rows import Selection, select_rows
from costfit_gui.core.sketch import sketch_of
from costfit_gui.core.solution import solve
from costfit_gui.core.spec import ModelSpec
from costfit_gui.core.table import Table

MAX_DESIGN_SIZE = 200_000_000


@dataclass(frozen=True, eq=False)
class Regression(Problem):
    table: Table
    spec: ModelSpec
    selection: Selection
    features: Features
    rows: RowCost
    """The training cost row by row, for batches and for explaining. `cost` may be a faster equal."""
    unpenalised: Cost
    test_cost: Cost | None
    test_sketch: Cost | None
    best: tuple[Features, Floats] | None
    """The optimum on standardised features, which predicts accurately whatever the run trains on."""
    collinear: tuple[str, ...]
    scaling_gain: float
    """How many times rounder the bowl would be with scaled inputs."""
    y_variance: float
    input_ranges: Floats
    """Shape (2, inputs): the lowest and the highest value of each input, test rows included."""
    rows_on_boundary: int
    """Where a boundary separates the classes: how many rows lie on it."""

    @property
    def term_names(self) -> list[str]:
        return _term_names(self.table, self.spec, self.features)

    def predict(self, theta: Floats, inputs: Floats) -> Floats:
        return self.rows.loss.predictions(self.features.scores(theta, inputs))


def prepare(table: Table, spec: ModelSpec, checkpoint: Checkpoint = carry_on) -> Regression:
    selection = select_rows(table, spec, checkpoint)
    training, is_linear = selection.training, spec.model == "linear"
    unscaled = Features.unscaled(len(spec.x), spec.degree, spec.intercept)
    _check(table, spec, selection, unscaled, checkpoint)

    with np.errstate(all="ignore"):
        standardised = Features.standardised(training.inputs, spec.degree, spec.intercept, checkpoint)
    standard = Design.of(standardised, training, spec, checkpoint)
    design = standard if spec.scaled else Design.of(unscaled, training, spec, checkpoint)
    features = design.features

    penalty = np.zeros(features.parameter_count)
    penalty[: len(features.terms)] = 2 * design.rows.loss.factor * spec.l2 / len(training)
    rows = replace(design.rows, penalty=penalty)
    bound = design.fold.plus_squares_of(np.diag(np.sqrt(penalty)))
    solution = solve(training, standard, design, penalty, checkpoint)
    is_convex = is_linear or spec.uses_log_loss
    optimum = solution.optimum if is_convex else None

    def sketch(cost: Cost) -> Cost:
        best = optimum.theta if optimum else None
        return sketch_of(cost, best, checkpoint) if isinstance(cost, RowCost) else cost

    cost: Cost = bound if is_linear else rows
    test_cost = Design.of(features, selection.test, spec, checkpoint).cost if len(selection.test) else None
    y_variance = float(np.var(training.y)) if np.ptp(training.y) else 0.0
    z_size = (float(np.sqrt(np.mean(training.y**2))) or 1.0) if is_linear else 1.0
    z_spread = y_variance**0.5 if is_linear else 1.0
    per_unit_of_z = np.abs(standardised.to_data_units) @ (1 / standard.term_sizes)
    return Regression(
        names=(*numbered("w", len(features.terms)), *("b",) * spec.intercept),
        cost=cost,
        sketch=sketch(cost),
        optimum=optimum,
        is_convex=is_convex,
        has_no_minimum=solution.optimum is None,
        largest_curvature=float(np.linalg.norm(bound.matrix, 2) ** 2) or 1.0,
        smallest_curvature=solution.smallest_curvature,
        default_start=np.zeros(features.parameter_count),
        scales=z_size / design.term_sizes,
        to_data_units=features.to_data_units,
        zero_sizes=np.maximum(
            np.minimum(1e-7 * z_spread * per_unit_of_z, 1e-5), 1e-12 * z_size * per_unit_of_z
        ),
        zero_cost=1e-14 * y_variance + 1e-26 * z_size**2,
        table=table,
        spec=spec,
        selection=selection,
        features=features,
        rows=rows,
        unpenalised=design.cost,
        test_cost=test_cost,
        test_sketch=sketch(test_cost) if test_cost else None,
        best=(standardised, solution.standard_theta) if optimum else None,
        collinear=tuple(compress(_term_names(table, spec, features), solution.is_collinear)),
        scaling_gain=solution.scaling_gain,
        y_variance=y_variance,
        input_ranges=_input_ranges(selection),
        rows_on_boundary=solution.rows_on_boundary,
    )


def _input_ranges(selection: Selection) -> Floats:
    parts = [rows.inputs for rows in (selection.training, selection.test) if len(rows)]
    ends = np.array([end for inputs in parts for end in (inputs.min(axis=1), inputs.max(axis=1))])
    return np.array([ends.min(axis=0), ends.max(axis=0)])


def _check(
    table: Table, spec: ModelSpec, selection: Selection, features: Features, checkpoint: Checkpoint
) -> None:
    training = selection.training
    if not features.parameter_count:
        raise Refusal("no_parameters")
    if features.parameter_count * (len(training) + len(selection.test)) > MAX_DESIGN_SIZE:
        raise Refusal("too_many_values", limit=MAX_DESIGN_SIZE)
    for index, values in zip(spec.x, paced(training.inputs, checkpoint), strict=True):
        if spec.intercept and spec.degree and not np.ptp(values):
            raise Refusal(
                "one_row" if len(values) == 1 else "constant_input", column=table.columns[index].name
            )
    if spec.model == "logistic" and spec.y is not None and not np.ptp(training.y):
        raise Refusal("not_two_classes", column=table.columns[spec.y].name, count=1)


def _term_names(table: Table, spec: ModelSpec, features: Features) -> list[str]:
    inputs = [table.columns[index].name for index in spec.x]
    return [term_name(term, inputs) for term in features.terms]
