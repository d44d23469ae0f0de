"""A linear or logistic model on a table, prepared for descent."""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, carry_on
from costfit_gui.core.costs import Cost, RowCost, SquaredCost, cost_at
from costfit_gui.core.features import Features, numbered, term_name
from costfit_gui.core.losses import LogLoss, loss_of
from costfit_gui.core.optimum import (
    Optimum,
    least_squares,
    log_loss_curvature,
    maximum_likelihood,
    split_directions,
)
from costfit_gui.core.problem import Problem
from costfit_gui.core.rows import Rows, Selection, select_rows
from costfit_gui.core.sketch import sketch_of
from costfit_gui.core.spec import ModelSpec
from costfit_gui.core.table import Table

MAX_DESIGN_SIZE = 200_000_000
LARGEST_TERM = 1e100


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

    @property
    def term_names(self) -> list[str]:
        return _term_names(self.table, self.spec, self.features)

    def predict(self, theta: Floats, inputs: Floats) -> Floats:
        return self.rows.loss.predictions(self.features.scores(theta, inputs))


def prepare(table: Table, spec: ModelSpec, checkpoint: Checkpoint = carry_on) -> Regression:
    selection = select_rows(table, spec)
    training, loss = selection.training, loss_of(spec)
    m = len(training)
    features = Features.unscaled(len(spec.x), spec.degree, spec.intercept)
    _check(table, spec, selection, features)

    with np.errstate(all="ignore"):
        standard = Features.standardised(training.inputs, spec.degree, spec.intercept, checkpoint)
        design = standard_design = standard.design(training.inputs, checkpoint)
        if spec.scaled:
            features = standard
        else:
            design = features.design(training.inputs, checkpoint)
        extremes = [
            design.max(),
            -design.min(),
            *(np.abs(c).max() for c in (standard.to_data_units, standard.from_data_units)),
        ]
        if not np.max(extremes) < LARGEST_TERM:
            raise Refusal("extreme_terms", degree=spec.degree)
    to_training = np.eye(len(design)) if spec.scaled else standard.to_data_units
    from_training = np.eye(len(design)) if spec.scaled else standard.from_data_units
    penalty = np.zeros(len(design))
    penalty[: len(features.terms)] = 2 * loss.factor * spec.l2 / m
    penalty_rows = np.diag(np.sqrt(penalty))

    def fold(design: Floats, y: Floats) -> SquaredCost:
        return SquaredCost.of(design, y, spec.intercept, loss.largest_curvature / 2, checkpoint)

    # For squared error a fold is the cost itself. For the other losses it bounds the curvature.
    standard_fold = fold(standard_design, training.y)
    training_fold = standard_fold if spec.scaled else fold(design, training.y)
    rows = RowCost(design, training.y, loss, penalty)
    plain_rows = replace(rows, penalty=np.zeros_like(penalty))
    bound = training_fold.plus_squares_of(penalty_rows)
    is_linear = spec.model == "linear"
    cost: Cost = bound if is_linear else rows

    standard_bound = standard_fold.plus_squares_of(penalty_rows @ to_training)
    directions, flat = split_directions(standard_bound.matrix, _rank_tolerance(standard))
    if is_linear:
        best: Floats | None = least_squares(standard_bound, directions)
        curvature_root = bound.matrix
    else:
        likelihood = replace(plain_rows, design=standard_design, loss=LogLoss())
        best = maximum_likelihood(likelihood, penalty_rows @ to_training, directions, checkpoint)
        curvature_root = bound.matrix
        if best is not None:
            root = log_loss_curvature(likelihood, best, checkpoint) @ from_training
            curvature_root = np.vstack([root * np.sqrt(4 * loss.largest_curvature), penalty_rows])

    is_convex = is_linear or spec.uses_log_loss
    optimum = None
    if best is not None and is_convex:
        theta = to_training @ best
        unpenalised = standard_fold if is_linear else likelihood
        least_cost = cost_at(unpenalised, best) + float(theta**2 @ penalty) / 2
        optimum = Optimum(theta, least_cost, np.linalg.qr(to_training @ flat)[0] if flat.size else None)

    test_cost: Cost | None = None
    if len(selection.test):
        test_design = _test_design(features, selection.test, spec, checkpoint)
        test_rows = replace(plain_rows, design=test_design, y=selection.test.y)
        test_cost = fold(test_design, selection.test.y) if is_linear else test_rows

    rank = directions.shape[1]
    z_size = (float(np.sqrt(np.mean(training.y**2))) or 1.0) if is_linear else 1.0
    term_sizes = np.linalg.norm(training_fold.matrix, axis=0) / np.sqrt(loss.largest_curvature)
    scales = z_size / np.where(term_sizes > 1e-100, term_sizes, 1)
    data_scales = z_size * np.abs(standard.to_data_units).sum(axis=1)
    names = _term_names(table, spec, features)
    involved = np.abs(flat).max(axis=1, initial=0) > 1e-6 * np.abs(flat).max(initial=0)
    return Regression(
        names=(*numbered("w", len(features.terms)), *("b",) * spec.intercept),
        cost=cost,
        sketch=cost if is_linear else sketch_of(rows, optimum.theta if optimum else None),
        optimum=optimum,
        is_convex=is_convex,
        has_no_minimum=best is None,
        largest_curvature=float(np.linalg.norm(bound.matrix, 2) ** 2) or 1.0,
        smallest_curvature=_curvatures(curvature_root, rank)[1] if best is not None else 0.0,
        default_start=np.zeros(len(design)),
        scales=scales,
        to_data_units=features.to_data_units,
        zero_sizes=np.maximum(np.minimum(1e-7 * data_scales, 1e-5), 1e-12 * data_scales),
        zero_cost=1e-14 * float(np.var(training.y)) + 1e-26 * z_size**2,
        table=table,
        spec=spec,
        selection=selection,
        features=features,
        rows=rows,
        unpenalised=training_fold if is_linear else plain_rows,
        test_cost=test_cost,
        test_sketch=sketch_of(test_cost, optimum.theta if optimum else None)
        if isinstance(test_cost, RowCost)
        else test_cost,
        best=(standard, best) if best is not None and is_convex else None,
        collinear=tuple(name for name, flag in zip(names, involved, strict=False) if flag),
        scaling_gain=_roundness(standard_fold.matrix, rank) / _roundness(training_fold.matrix, rank),
        y_variance=float(np.var(training.y)) if np.ptp(training.y) else 0.0,
    )


def _check(table: Table, spec: ModelSpec, selection: Selection, features: Features) -> None:
    training = selection.training
    if not features.parameter_count:
        raise Refusal("no_parameters")
    if features.parameter_count * (len(training) + len(selection.test)) > MAX_DESIGN_SIZE:
        raise Refusal("too_many_values", limit=MAX_DESIGN_SIZE)
    for index, values in zip(spec.x, training.inputs, strict=True):
        if spec.intercept and spec.degree and not np.ptp(values):
            raise Refusal(
                "one_row" if len(values) == 1 else "constant_input", column=table.columns[index].name
            )
    if spec.model == "logistic" and spec.y is not None and not np.ptp(training.y):
        raise Refusal("not_two_classes", column=table.columns[spec.y].name, count=1)


def _test_design(features: Features, test: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Floats:
    with np.errstate(all="ignore"):
        design = features.design(test.inputs, checkpoint)
        if not np.abs(design).max() < LARGEST_TERM:
            raise Refusal("extreme_terms", degree=spec.degree)
    return design


def _term_names(table: Table, spec: ModelSpec, features: Features) -> list[str]:
    inputs = [table.columns[index].name for index in spec.x]
    return [term_name(term, inputs) for term in features.terms]


def _rank_tolerance(standard: Features) -> float:
    """Centring a column far from zero magnifies the rounding that hides an exact relation between inputs."""
    offset = (
        np.max(np.abs(standard.input_means) / standard.input_scales) if len(standard.input_means) > 1 else 0
    )
    return float(min(1e-8, 2e-14 + 2e-15 * offset))


def _curvatures(root: Floats, rank: int) -> tuple[float, float]:
    """The largest and the least nonzero eigenvalue of rootᵀ·root."""
    sizes = np.linalg.svd(root, compute_uv=False)[: max(rank, 1)]
    return float(sizes[0] ** 2), float(sizes[-1] ** 2)


def _roundness(root: Floats, rank: int) -> float:
    largest, least = _curvatures(root, rank)
    return max(least / largest, 1e-40) if largest else 1.0
