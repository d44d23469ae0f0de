"""This module fits a linear or logistic model to some rows, and finds its exact minimum."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.convergence import E_FOLDS_TO_CONVERGE
from costfit_gui.core.models.costs import Cost, RowCost, SquaredCost, cost_at
from costfit_gui.core.models.exact.newton import hessian_factor_at
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.settling import falls_without_end, require_loss_defined, settled
from costfit_gui.core.models.kind import ModelKind, PathPoint, PenaltyName
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import MAX_DESIGN_SIZE, Rows, Selection
from costfit_gui.core.models.spec import MAX_L2, ModelSpec
from costfit_gui.core.models.terms.binning import binned
from costfit_gui.core.models.terms.centring import centred_terms, input_centres, to_centred, weighed_terms
from costfit_gui.core.models.terms.design import Design, designs_of, penalty_of
from costfit_gui.core.models.terms.features import Features, features_of, term_name
from costfit_gui.core.models.terms.penalised import PenalisedSolver
from costfit_gui.core.models.terms.solution import Solution, least_squares_residuals, solve
from costfit_gui.core.models.training_fit import TrainingFit, usual_curvature
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.subscripts import numbered
from costfit_gui.core.units import PURE, Unit

PATH_POINTS = 100
PATH_DECADES = {"l1": 4, "l2": 7}


@dataclass(frozen=True, eq=False)
class TermsFit(TrainingFit):
    """This is the fit of a weighted sum of terms, which has faster costs than other models."""

    design: Design = field(kw_only=True)

    def cost_on(self, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        return Design.of(self.design.features, rows, spec, checkpoint).cost(self.rows.loss)

    def squared_error(self, training: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        design = self.design
        if training.weights is not None:
            design = Design.of(design.features, replace(training, weights=None), spec, checkpoint)
        steepness = self.rows.loss.largest_curvature**0.5
        return SquaredCost(
            design.quadratic_bound.matrix / steepness, design.quadratic_bound.target / steepness
        )

    def cost_to_draw(self, cost: RowCost, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        return binned(cost, self.optimum.theta if self.optimum else None, spec.has_classes, checkpoint)


class TermsKind(ModelKind):
    """In this kind of model z = w·x + b, where the x are the products of the inputs up to a degree."""

    settings = frozenset({"degree", "intercept", "l2", "l1", "scaling"})
    is_linear = True

    def fit(
        self,
        training: Rows,
        selection: Selection,
        spec: ModelSpec,
        checkpoint: Checkpoint,
        near: Floats | None = None,
    ) -> TrainingFit:
        return _fitted(training, spec, [each.name for each in selection.inputs], checkpoint, near)

    def check(self, table: Table, spec: ModelSpec, selection: Selection, checkpoint: Checkpoint) -> None:
        training = selection.training
        features = Features.unscaled(len(training.inputs), spec.degree, spec.intercept, training.categories)
        if not features.parameter_count:
            raise Refusal("no_parameters")
        if features.parameter_count * selection.row_count > MAX_DESIGN_SIZE:
            raise Refusal("too_many_values", limit=MAX_DESIGN_SIZE)
        for each, values in zip(selection.inputs, paced(training.inputs, checkpoint), strict=True):
            if spec.intercept and spec.degree and not np.ptp(values):
                raise Refusal("one_row" if len(values) == 1 else "constant_input", column=each.name)
        if spec.has_classes and spec.y is not None and not np.ptp(training.y):
            raise Refusal("not_two_classes", column=table.columns[spec.y].name, count=1)

    def weight_path(self, problem: Fit, setting: PenaltyName, checkpoint: Checkpoint) -> Iterator[PathPoint]:
        data = problem.data
        training, features = data.selection.training, features_of(data.predictor)
        design = Design.of(features, training, data.spec, checkpoint)
        solver = PenalisedSolver(design, training, data.spec, data.loss, checkpoint)
        per_strength = len(training) / data.loss.scale
        # L2 never reaches 0, so its path begins where it outweighs the steepest curvature of the loss.
        steepest = float(np.linalg.norm(design.quadratic_bound.matrix[:, : len(features.terms)], 2)) ** 2
        top = per_strength * (1.3 * solver.steepest_slope() if setting == "l1" else 100 * steepest)
        values = (
            (min(top, MAX_L2) * np.logspace(0, -PATH_DECADES[setting], PATH_POINTS)).tolist() if top else []
        )
        penalties = (
            penalty_of(replace(data.spec, **{setting: each}), features, len(training)) for each in values
        )
        for value, theta in zip(values, solver.minima(penalties), strict=True):
            yield PathPoint(value, theta[: features.weight_count])

    def parameter_units(self, problem: Fit) -> list[Unit | None]:
        """Returns the unit of each weight and then that of a constant, whether or not b is free.

        A weight is a change of z for a change of its term, so a scale such as °C counts as a difference.
        """
        data, columns = problem.data, problem.data.table.columns
        coded = {each.column for each in data.selection.codings if columns[each.column].words}
        of_z = PURE if data.spec.has_classes else columns[data.spec.columns[-1]].known_unit
        of_inputs = [
            PURE if each.is_indicator or each.column in coded else columns[each.column].known_unit
            for each in data.selection.inputs
        ]

        def per(unit: Unit | None, index: int) -> Unit | None:
            below = of_inputs[index]
            return unit.times(below, -1) if unit and below else None

        return [reduce(per, term, of_z) for term in (*features_of(data.predictor).terms, ())]

    def weighed_terms(self, selection: Selection, spec: ModelSpec) -> dict[str, str]:
        return weighed_terms(selection, spec)

    def centred_coefficients(self, problem: Fit) -> dict[str, tuple[str, Floats]]:
        selection, spec, best = problem.data.selection, problem.data.spec, problem.data.best
        if not (best and (terms := centred_terms(selection, spec))):
            return {}
        gradients = to_centred(features_of(best[0]), input_centres(selection, spec))
        return dict(zip(terms, zip(terms.values(), gradients, strict=True), strict=True))


def _fitted(
    training: Rows, spec: ModelSpec, input_names: list[str], checkpoint: Checkpoint, near: Floats | None
) -> TermsFit:
    unscaled = Features.unscaled(len(training.inputs), spec.degree, spec.intercept, training.categories)
    standard, design = designs_of(unscaled, training, spec, checkpoint)
    standardised, start = standard.features, np.zeros(unscaled.parameter_count)
    loss = spec.make_loss().tuned(lambda: least_squares_residuals(standard))
    penalty = penalty_of(spec, unscaled, len(training))
    rows = replace(design.row_cost(loss), penalty=penalty)
    labels = tuple(term_name(each, input_names) for each in unscaled.terms)
    is_searched = loss.is_typed or loss.is_relative
    if penalty.has_l1:
        solver = PenalisedSolver(design, training, spec, loss, checkpoint)
        solution = solver.solution(penalty, standard, near)
    else:
        solved_loss = SquaredError() if is_searched else loss
        solution = solve(training, standard, design, spec.target, solved_loss, penalty, checkpoint)
    optimum = solution.optimum if loss.is_convex else None
    best, root = solution.standard_theta, solution.standard_factor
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
        best = design.features.conversion_to(standardised) @ optimum.theta if optimum else best
        root = hessian_factor_at(standard.row_cost(loss), best, checkpoint) if loss.is_relative else root
    steepness = usual_curvature(rows, start, optimum.theta if optimum else start) / loss.largest_curvature
    quadratic_bound = SquaredCost(
        design.quadratic_bound.matrix * steepness**0.5, design.quadratic_bound.target
    ).plus_squares_of(penalty.hessian_factor)
    cost: Cost = rows
    if loss.is_quadratic:
        cost = design.quadratic_bound.as_rows(penalty) if penalty.has_l1 else quadratic_bound
    weight_names = tuple(numbered("w", len(labels)))
    return TermsFit(
        names=(*weight_names, "b") if spec.intercept else weight_names,
        labels=labels,
        predictor=design.features,
        rows=rows,
        cost=cost,
        optimum=optimum,
        best=(standardised, best) if optimum else None,
        hessian_factor=root,
        start=start,
        term_sizes=design.term_sizes,
        per_unit_of_z=np.abs(standardised.to_data_units) @ (1 / standard.term_sizes),
        largest_curvature=float(np.linalg.norm(quadratic_bound.matrix, 2) ** 2) or 1.0,
        smallest_curvature=_slowest_rate(rows, solution) if loss.is_bounded else 0.0,
        collinear=tuple(compress(labels, solution.is_collinear)),
        design=design,
        scaling_gain=solution.scaling_gain,
        searched_rank=rank,
        has_no_minimum=has_no_minimum,
        rows_on_boundary=solution.rows_on_boundary,
    )


def _typed_minimum(
    rows: RowCost, start: Floats, rank: int, checkpoint: Checkpoint
) -> tuple[Optimum | None, bool]:
    """Returns the minimum that Newton's method reaches, or None, and whether J falls without end."""
    require_loss_defined(rows, start)
    found = settled(rows, start, rank, checkpoint)
    has_run_away = falls_without_end(rows, found)
    return None if has_run_away else found, has_run_away


def _slowest_rate(rows: RowCost, solution: Solution) -> float:
    """Returns the curvature that sets how many steps a run takes.

    Where a loss is straight, a run may take longer to walk to the minimum than to settle in it.
    """
    if not (rows.loss.has_straight_parts and solution.optimum and solution.optimum.theta.any()):
        return solution.smallest_curvature
    theta = solution.optimum.theta
    walking = float(np.linalg.norm(rows.gradient(0 * theta)) / np.linalg.norm(theta)) * E_FOLDS_TO_CONVERGE
    return min(solution.smallest_curvature or np.inf, walking)
