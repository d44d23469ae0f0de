"""This module fits softmax regression to some rows, and finds its exact minimum."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.costs import Cost, RowCost, cost_at
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.proximal import ProximalNewton
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import MAX_DESIGN_SIZE, Rows, Selection
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.design import Design, designs_of, penalty_of
from costfit_gui.core.models.terms.features import Features, features_of, term_name
from costfit_gui.core.models.terms.kind import TermsKind
from costfit_gui.core.models.terms.penalised import PenalisedSolver, flat_axes_and_least_curvature
from costfit_gui.core.models.terms.separation import are_some_classes_separable
from costfit_gui.core.models.terms.softmax_cost import class_shifts
from costfit_gui.core.models.terms.solution import (
    Solution,
    collinear_terms,
    range_and_null_space,
    scaling_gain,
)
from costfit_gui.core.models.training_fit import TrainingFit
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.subscripts import SUBSCRIPTS
from costfit_gui.core.units import Unit

MAX_PARAMETERS = 2000


@dataclass(frozen=True, eq=False)
class SoftmaxFit(TrainingFit):
    """This is the fit of softmax regression, whose costs are built from terms and not from inputs."""

    def cost_on(self, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        terms = features_of(self.predictor).design(rows.inputs, checkpoint)
        return super().cost_on(replace(rows, inputs=terms), spec, checkpoint)

    def cost_to_draw(self, cost: RowCost, spec: ModelSpec, checkpoint: Checkpoint) -> Cost:
        sample = super().cost_to_draw(cost, spec, checkpoint)
        is_off = cost is self.cost and sample.size < cost.size
        return _Corrected(sample, cost, self.optimum.theta) if is_off and self.optimum else sample


class _Corrected:
    """This is J on a sample of the rows, tilted and lifted to agree with the whole J at its minimum."""

    def __init__(self, sample: Cost, whole: Cost, minimum: Floats) -> None:
        self._sample, self.size = sample, sample.size
        self._tilt = whole.gradient(minimum) - sample.gradient(minimum)
        self._lift = cost_at(whole, minimum) - cost_at(sample, minimum) - float(minimum @ self._tilt)

    def values(self, thetas: Floats) -> Floats:
        return self._sample.values(thetas) + thetas @ self._tilt + self._lift

    def gradient(self, theta: Floats) -> Floats:
        return self._sample.gradient(theta) + self._tilt


class SoftmaxKind(TermsKind):
    """In this kind of model each class has its own z = w·x + b, which softmax turns into a probability."""

    def check(self, table: Table, spec: ModelSpec, selection: Selection, checkpoint: Checkpoint) -> None:
        require_every_class(table, selection)
        features = _unscaled(selection.training, selection, spec)
        if features.parameter_count > MAX_PARAMETERS:
            raise Refusal("too_many_weights", count=features.parameter_count, limit=MAX_PARAMETERS)
        if features.outputs * selection.row_count > MAX_DESIGN_SIZE // 4:
            raise Refusal("too_many_scores", limit=MAX_DESIGN_SIZE // 4)
        super().check(table, spec, selection, checkpoint)

    def fit(
        self,
        training: Rows,
        selection: Selection,
        spec: ModelSpec,
        checkpoint: Checkpoint,
        near: Floats | None = None,
    ) -> TrainingFit:
        standard, design = designs_of(_unscaled(training, selection, spec), training, spec, checkpoint)
        features, loss = design.features, spec.make_loss()
        penalty = penalty_of(spec, features, len(training))
        solution = _solution(training, standard, design, spec, penalty, near, checkpoint)
        inputs = [each.name for each in selection.inputs]
        terms = [term_name(term, inputs) for term in features.terms]
        rows = replace(design.row_cost(loss), penalty=penalty)
        bound = design.quadratic_bound.plus_squares_of(np.diag(penalty.strengths[:: features.outputs] ** 0.5))
        return SoftmaxFit(
            names=_parameter_names(features),
            labels=tuple(f"{term} → {label}" for term in terms for label in selection.codings[-1].labels),
            predictor=features,
            rows=rows,
            cost=rows,
            optimum=solution.optimum,
            best=(standard.features, solution.standard_theta) if solution.optimum else None,
            hessian_factor=None,
            start=np.zeros(features.parameter_count),
            term_sizes=design.term_sizes.repeat(features.outputs),
            per_unit_of_z=np.abs(standard.features.to_data_units)
            @ (1 / standard.term_sizes).repeat(features.outputs),
            largest_curvature=float(np.linalg.norm(bound.matrix, 2) ** 2) or 1.0,
            smallest_curvature=solution.smallest_curvature,
            collinear=tuple(compress(terms, solution.is_collinear)),
            scaling_gain=solution.scaling_gain,
            has_no_minimum=solution.optimum is None,
        )

    def parameter_units(self, problem: Fit) -> list[Unit | None]:
        return [
            unit for unit in super().parameter_units(problem) for _class in range(problem.data.rows.outputs)
        ]

    def weighed_terms(self, selection: Selection, spec: ModelSpec) -> dict[str, str]:
        features, inputs = (
            _unscaled(selection.training, selection, spec),
            [each.name for each in selection.inputs],
        )
        labels = selection.codings[-1].labels
        terms = (f"{term_name(term, inputs)} → {label}" for term in features.terms for label in labels)
        return dict(zip(_parameter_names(features), terms, strict=False))

    def centred_coefficients(self, problem: Fit) -> dict[str, tuple[str, Floats]]:
        return {}


def _unscaled(rows: Rows, selection: Selection, spec: ModelSpec) -> Features:
    features = Features.unscaled(len(rows.inputs), spec.degree, spec.intercept, rows.categories)
    return replace(features, outputs=len(selection.codings[-1].labels))


def require_every_class(table: Table, selection: Selection) -> None:
    classes = selection.codings[-1]
    if absent := _absent_classes(selection.training, len(classes.labels)):
        column = table.columns[classes.column].name
        raise Refusal("class_without_rows", column=column, label=classes.labels[absent[0]][:40])


def _absent_classes(rows: Rows, count: int) -> list[int]:
    return np.flatnonzero(np.bincount(rows.y.astype(np.intp), minlength=count) == 0).tolist()


def _parameter_names(features: Features) -> tuple[str, ...]:
    """Names each weight by its class, from 0, and then by its term, from 1, as in w₀₂."""
    count, classes = len(features.terms), range(features.outputs)
    comma = "," if count > 9 or features.outputs > 10 else ""
    names = [f"w{k}" + (f"{comma}{j + 1}" if count > 1 else "") for j in range(count) for k in classes]
    names += [f"b{k}" for k in classes] if features.intercept else []
    return tuple(name.translate(SUBSCRIPTS) for name in names)


def _solution(
    rows: Rows,
    standard: Design,
    design: Design,
    spec: ModelSpec,
    penalty: Penalty,
    near: Floats | None,
    checkpoint: Checkpoint,
) -> Solution:
    """Finds the minimum in which each parameter that is free to do so sums to 0 over the classes."""
    features, loss = design.features, spec.make_loss()
    if _absent_classes(rows, features.outputs) or (
        not penalty and are_some_classes_separable(rows, features, checkpoint)
    ):
        nowhere = np.zeros(features.parameter_count)
        return Solution(None, nowhere, 0.0, collinear_terms(standard), scaling_gain(standard, design))
    if penalty:
        solution = PenalisedSolver(design, rows, spec, loss, checkpoint).solution(penalty, standard, near)
    else:
        solution = _unpenalised_solution(standard, design, loss, checkpoint)
    assert solution.optimum
    theta = solution.optimum.theta.copy()
    if features.intercept:
        theta[-features.outputs :] -= (features.to_data_units[-features.outputs :] @ theta).mean()
    optimum = replace(
        solution.optimum, theta=theta, shifts=int(features.intercept) if penalty else features.term_count
    )
    return replace(solution, optimum=optimum, is_collinear=solution.is_collinear & (not optimum.is_unique))


def _unpenalised_solution(standard: Design, design: Design, loss: Loss, checkpoint: Checkpoint) -> Solution:
    """Solves on orthonormal terms, on which the Hessian keeps its digits at any degree."""
    bound, count = standard.quadratic_bound.matrix, standard.features.outputs
    directions, null_space = range_and_null_space(bound, standard)
    each_class, rank = np.eye(count), directions.shape[1]
    rows = replace(
        standard.row_cost(loss),
        design=standard.along(directions, checkpoint),
        penalty=Penalty.none(rank * count),
    )
    newton = ProximalNewton(rows, class_shifts(rank, count), checkpoint)
    theta = newton.minimum(np.zeros(rank * count))
    to_standard = np.kron(directions, each_class)
    to_training = standard.features.conversion_to(design.features)
    from_training = np.kron((bound @ directions).T @ bound, each_class) @ design.features.conversion_to(
        standard.features
    )
    flat = np.hstack([to_standard @ class_shifts(rank, count), np.kron(null_space, each_class)])
    return Solution(
        Optimum(
            to_training @ to_standard @ theta, newton.evaluate(theta)[0], np.linalg.qr(to_training @ flat)[0]
        ),
        to_standard @ theta,
        flat_axes_and_least_curvature(newton.last_hessian, from_training)[1],
        collinear_terms(standard),
        scaling_gain(standard, design, rank),
    )
