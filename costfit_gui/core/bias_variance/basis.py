"""The polynomial terms of many training sets at once."""

import math
from functools import cached_property

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.terms.features import polynomial_terms
from costfit_gui.core.pacing import Checkpoint

# A term that adds less than this to the earlier terms, relative to its size, adds only rounding.
NOTHING_NEW = 1e-9
INPUT_ROUNDING, TERM_ROUNDING = 4e-16, 1e-13
"""An input, or a product of inputs, that varies by less than this share of its size is constant."""


def parameter_count(input_count: int, degree: int) -> int:
    return math.comb(input_count + degree, degree)


class Basis:
    """The polynomial terms at each group's m training points, and then at the places to predict.

    `orthonormal` and `standardised` have the shape (groups, parameters, m + places). Their first row is all
    ones, and the rows of a lower degree come first, so one basis serves every degree up to its own.
    """

    def __init__(self, inputs: Floats, places: Floats, degree: int, checkpoint: Checkpoint) -> None:
        groups, self.input_count, self.m = inputs.shape
        self.checkpoint = checkpoint
        everywhere = np.concatenate([inputs, np.broadcast_to(places, (groups, *places.shape))], axis=2)
        self._inputs = self._standardise(everywhere, INPUT_ROUNDING)
        terms = ((), *polynomial_terms(self.input_count, degree))
        self._recipes = [(terms.index(term[:-1]), term[-1]) for term in terms[1:]]
        """Each term is an earlier term times an input."""
        self.is_new = np.ones((groups, len(terms)), np.bool_)
        """Whether a term is independent of earlier ones on the training x, as (groups, parameters)."""
        self.orthonormal = self._orthonormalise(_distinct_points(self._inputs[..., : self.m]))

    def count(self, degree: int) -> int:
        return parameter_count(self.input_count, degree)

    @cached_property
    def standardised(self) -> Floats:
        """The terms of `Features.standardised`, whose weights λ penalises."""
        terms = np.ones_like(self.orthonormal)
        for row, (earlier, factor) in enumerate(self._recipes, 1):
            np.multiply(terms[:, earlier], self._inputs[:, factor], out=terms[:, row])
        self.checkpoint()
        terms[:, 1:] = self._standardise(terms[:, 1:], TERM_ROUNDING)
        return terms

    def _orthonormalise(self, most: Floats) -> Floats:
        """Return an orthonormal basis of the terms, by the Arnoldi process.

        Powers of x are never formed: at degree 15 they are too alike to tell apart.
        """
        m = self.m
        rows = np.ones((*self.is_new.shape, self._inputs.shape[2]))
        for row, (earlier, factor) in enumerate(self._recipes, 1):
            self.checkpoint()
            term, known = (rows[:, earlier] * self._inputs[:, factor])[:, None], rows[:, :row]
            for _pass in range(2):  # The second pass removes the rounding of the first.
                term -= (term[..., :m] @ known[..., :m].mT / m) @ known
            size = np.sqrt(np.mean(term[:, 0, :m] ** 2, axis=1))
            self.is_new[:, row] = (size > NOTHING_NEW) & (self.is_new[:, :row].sum(axis=1) < most)
            rows[:, row] = term[:, 0] / np.where(self.is_new[:, row], size, np.inf)[:, None]
        return rows

    def _standardise(self, rows: Floats, rounding: float) -> Floats:
        """Return z-scores by the training points. A row that is constant there but for rounding becomes 0."""
        training = rows[..., : self.m]
        varies = np.ptp(training, axis=2, keepdims=True) > rounding * np.abs(training).max(2, keepdims=True)
        spread = np.where(varies, training.std(axis=2, keepdims=True), np.inf)
        standardised: Floats = (rows - training.mean(axis=2, keepdims=True)) / spread
        return standardised


def _distinct_points(inputs: Floats) -> Floats:
    # Irrational weights give different points different sums.
    keys = np.sort((inputs * np.exp(-np.arange(inputs.shape[1]) / 7)[:, None]).sum(axis=1))
    counts: Floats = 1.0 + np.count_nonzero(np.diff(keys), axis=1)
    return counts
