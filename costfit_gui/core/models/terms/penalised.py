"""This module finds the exact minimum of penalised terms by the proximal Newton method, for L1 or softmax."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.proximal import ProximalNewton
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.design import Design
from costfit_gui.core.models.terms.softmax_cost import class_shifts
from costfit_gui.core.models.terms.solution import Solution, collinear_terms, scaling_gain
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.tolerances import LARGEST_SQUARABLE, SUM_ROUNDING

TIED_SLOPE = 1e-8
"""A weight at 0 whose slope is within this share of its L1 strength could leave 0 at no cost."""


class PenalisedSolver:
    """This finds the minimum on one design under any penalty. θ is in training coordinates.

    It works on terms that are each standardised by themselves, so that each weight keeps its own penalty.
    """

    def __init__(
        self, design: Design, rows: Rows, spec: ModelSpec, loss: Loss, checkpoint: Checkpoint
    ) -> None:
        self._design, self._checkpoint, even = design, checkpoint, design
        if not spec.scaled:
            even = Design.of(design.features.with_terms_standardised(rows.inputs), rows, spec, checkpoint)
        self._to_training = even.features.conversion_to(design.features)
        self._from_training = design.features.conversion_to(even.features)
        self._rows = even.short_cost(loss)

    def steepest_slope(self) -> float:
        """Returns the least L1 strength at which every weight is 0."""
        features = self._design.features
        holding = Penalty.on_weights(features.weight_count, features.parameter_count, 0.0, LARGEST_SQUARABLE)
        theta = self._newton(holding).minimum(np.zeros(features.parameter_count))
        slopes = self._rows.gradient(theta) / self._to_training.diagonal()
        return float(np.abs(slopes[: features.weight_count]).max(initial=0))

    def minima(self, penalties: Iterable[Penalty]) -> Iterator[Floats]:
        """Yields the minimum under each of a series of similar penalties, starting from the one before."""
        theta, earlier = np.zeros(len(self._to_training)), None
        for newton in map(self._newton, penalties):
            if earlier:
                newton.take_hessian_of(earlier)
            theta, earlier = newton.minimum(theta), newton
            yield self._to_training @ theta

    def solution(self, penalty: Penalty, standard: Design, near: Floats | None) -> Solution:
        """Returns the minimum, with the directions in which it is not unique and its least curvature.

        `near` is a minimum on similar rows, in the data's units.
        """
        newton, features = self._newton(penalty), self._design.features
        start = np.zeros(features.parameter_count)
        if near is not None:
            guess = self._from_training @ (features.from_data_units @ near)
            start = min(start, guess, key=lambda each: newton.evaluate(each)[0])
        theta = newton.minimum(start)
        value, slopes = newton.evaluate(theta)
        strengths = penalty.in_units_of(self._to_training.diagonal()).l1_slopes(np.ones(len(theta)))
        free = np.flatnonzero((theta != 0) | (np.abs(slopes) >= strengths * (1 - TIED_SLOPE)))
        flat, least_curvature = flat_axes_and_least_curvature(
            newton.last_hessian[free][:, free], self._from_training[free][:, free]
        )
        theta, flat = self._to_training @ theta, self._to_training[:, free] @ flat
        return Solution(
            Optimum(theta, value, np.linalg.qr(flat)[0] if flat.size else None),
            features.conversion_to(standard.features) @ theta,
            least_curvature,
            collinear_terms(standard) if flat.size else np.zeros(features.term_count, np.bool_),
            scaling_gain(standard, self._design),
        )

    def _newton(self, penalty: Penalty) -> ProximalNewton:
        rows = replace(self._rows, penalty=penalty.in_units_of(self._to_training.diagonal()))
        features, shifts = self._design.features, None
        if features.outputs > 1:  # Under L2 alone, the weights sum to 0 over the classes too.
            shifts = class_shifts(features.term_count, features.outputs)
            shifts = shifts[:, len(features.terms) :] if penalty.has_l1 else shifts
        return ProximalNewton(rows, shifts, self._checkpoint)


def flat_axes_and_least_curvature(hessian: Floats, from_training: Floats) -> tuple[Floats, float]:
    """Returns a Hessian's flat axes as columns, and its least other curvature in training coordinates."""
    curvatures, axes = np.linalg.eigh(hessian)
    is_flat = curvatures <= SUM_ROUNDING * curvatures.max(initial=0)
    roots = np.sqrt(curvatures[~is_flat])
    if not np.array_equal(from_training, np.eye(len(hessian))):
        roots = np.linalg.svd((axes[:, ~is_flat] * roots).T @ from_training, compute_uv=False)
    return axes[:, is_flat], float(roots.min() ** 2) if len(roots) else 0.0
