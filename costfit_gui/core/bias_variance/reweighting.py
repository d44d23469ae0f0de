"""This module fits polynomials to the resamples of a large table, on one shared basis.

A resample is the table with each row weighted by how often it was drawn. Terms that are orthonormal on the
table are nearly so on a resample, whose normal equations therefore lose next to no digits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from costfit_gui.core.arrays import BLOCK, Floats, blocks
from costfit_gui.core.bias_variance.basis import Basis
from costfit_gui.core.bias_variance.candidates import Candidate
from costfit_gui.core.bias_variance.linear import LinearProblems
from costfit_gui.core.bias_variance.sets import Bootstrap, Trials
from costfit_gui.core.bias_variance.solvers import LEAST_PENALTY, Fits, errors_by_count
from costfit_gui.core.models.terms.features import Features
from costfit_gui.core.pacing import Checkpoint, paced

SETS_AT_ONCE, COUNTS_AT_ONCE = 20, 100_000
"""This many sets are fitted side by side, or more if they still hold only this many rows in all."""
LEAST_CURVATURE = 1e-7
"""A resample whose Gram matrix has a smaller eigenvalue lacks some deciding rows, and is fitted alone."""


class TableBasis:
    """This holds terms that are orthonormal on a table's rows, and the table's own fit on them."""

    def __init__(self, sets: Bootstrap, degree: int, places: Floats, checkpoint: Checkpoint) -> None:
        self.sets, self.checkpoint, y = sets, checkpoint, sets.targets
        self._degree, self.points = degree, sets.points
        others = places[:, :0] if places is sets.test_inputs else places
        self._basis = Basis(sets.test_inputs[None], others, degree, sets.spec.intercept, checkpoint)
        terms = self._basis.orthonormal[0, 0 if sets.spec.intercept else 1 :]
        self.terms, self.at_places = terms[:, : len(y)], terms[:, -places.shape[1] :]
        self.theta, self._residuals = np.zeros(len(terms)), y
        for _pass in range(2):  # The second pass removes the rounding of the first.
            self.theta += (shares := self.terms @ self._residuals / len(y))
            self._residuals = self._residuals - shares @ self.terms

    def count(self, degree: int) -> int:
        return self._basis.count(degree) - (not self._basis.intercept)

    def own_terms(self, factor: Floats) -> Floats:
        """Returns a resample's standardised terms, as mixes of its orthonormal ones other than the constant.

        `factor` mixes those into the table's orthonormal terms. The model must have an intercept.
        """
        features, mixes = self._products[0], self._products[1] @ factor
        centred = replace(features, input_means=tuple(mixes[: len(features.input_means), 0]))
        mixes = (centred.to_data_units.T @ mixes)[:-1, 1:]
        standardised: Floats = mixes / np.linalg.norm(mixes, axis=1, keepdims=True)
        return standardised

    @cached_property
    def _products(self) -> tuple[Features, Floats]:
        """These are the products of the table's z-scores, and each as a mix of the orthonormal terms."""
        inputs = self.sets.test_inputs
        unscaled = Features.unscaled(len(inputs), self._degree, intercept=True)
        on_z_scores = replace(
            unscaled, input_means=tuple(inputs.mean(axis=1)), input_scales=tuple(inputs.std(axis=1))
        )
        return unscaled, on_z_scores.design(inputs, self.checkpoint) @ self.terms.T / inputs.shape[1]

    def runs(self, fits_of: "type[ReweightedFits]") -> Iterator[tuple[range, "ReweightedFits | None"]]:
        """Yields the numbers of some sets at a time, in order, with their fits if this basis suits them."""
        sets, y = self.sets, self.sets.targets
        for part in blocks(sets.spec.repeats, max(SETS_AT_ONCE, COUNTS_AT_ONCE // len(y))):
            numbers = range(sets.spec.repeats)[part]
            counts = np.empty((len(numbers), len(y)))
            for row, number in zip(counts, paced(numbers, self.checkpoint), strict=True):
                row[:] = np.bincount(sets.drawn(number), minlength=len(y))
            grams = weighted_grams([*self.terms, self._residuals], counts, self.checkpoint) / sets.points
            are_sound = np.all(np.linalg.eigvalsh(grams[:, :-1, :-1]) > LEAST_CURVATURE, axis=1)
            if sets.has_classes and SETS_AT_ONCE * len(y) < COUNTS_AT_ONCE:
                are_sound &= are_sound.all()  # On so few rows, Newton's method is slow on short runs of sets.
            own = slice(0, 0)
            for is_sound, run in groupby(are_sound):
                own = slice(own.stop, own.stop + len(list(run)))
                yield numbers[own], fits_of(self, grams[own], counts[own]) if is_sound else None


def weighted_grams(terms: Iterable[Floats], weights: Floats, checkpoint: Checkpoint) -> Floats:
    """Returns the lower triangle of the terms' Gram matrix, for each row of weights."""
    size = len(terms := list(terms))
    grams = np.zeros((len(weights), size, size))
    for part in paced(blocks(weights.shape[1], BLOCK // max(size, SETS_AT_ONCE)), checkpoint):
        rows = np.array([term[part] for term in terms])
        if 3 * len(weights) < size:  # Too few sets would share the products of the terms.
            grams += np.tril(rows * weights[:, None, part] @ rows.T)
            continue
        for index, row in enumerate(rows):
            grams[:, index, : index + 1] += weights[:, part] @ (rows[: index + 1] * row).T
    return grams


class ReweightedFits:
    """This solves the normal equations of some resamples. One Cholesky factor serves every degree."""

    def __init__(self, basis: TableBasis, grams: Floats, counts: Floats) -> None:
        self._basis, self._counts = basis, counts
        self.trials = Trials(np.broadcast_to(basis.sets.targets, counts.shape), counts == 0)
        self._made_up: dict[tuple[int, float], LinearProblems] = {}
        self._last_axes: dict[int, tuple[Floats, Floats]] = {}
        self._factors = factors = np.linalg.cholesky(grams[:, :-1, :-1])
        self._inverses = np.linalg.inv(factors)
        of_residuals = np.vecdot(self._inverses, grams[:, -1:, :-1])
        self._shares = basis.theta @ factors + of_residuals
        unexplained = grams[:, -1, -1] - np.vecdot(of_residuals, of_residuals)
        self._errors = errors_by_count(self._shares, np.maximum(unexplained, 0)[:, None])

    def fit(self, model: Candidate) -> Fits:
        count, l2 = self._basis.count(model.degree), model.l2
        if model.step is not None:
            fits = self._problems(count, l2).after_steps(model.step, model.alpha)
            errors = fits.training_errors + self._errors[:, count]
            return Fits(fits.scores, errors, 0, terms=self._basis.at_places[:count])
        shares, errors = self._shares[:, None, :count].copy(), self._errors[:, count]
        if l2 and count > 1:
            sizes, turn = self._penalty_axes(count)
            kept = sizes**2 / (sizes**2 + max(l2 / self._basis.points, LEAST_PENALTY))
            shrunk = shares[..., 1:] @ turn.mT * kept[:, None] @ turn
            errors = errors + np.sum((shares[..., 1:] - shrunk) ** 2, axis=(1, 2))
            shares[..., 1:] = shrunk
        thetas = (shares @ self._inverses[:, :count, :count])[:, 0]
        return Fits(thetas, errors, 0, terms=self._basis.at_places[:count])

    def _penalty_axes(self, count: int) -> tuple[Floats, Floats]:
        """Returns the singular values and axes of each set's standardised terms, which every λ shares."""
        if count not in self._last_axes:
            _left, sizes, turn = np.linalg.svd(self._mixes[:, : count - 1, : count - 1])
            self._last_axes = {count: (sizes, turn)}
        return self._last_axes[count]

    def _problems(self, count: int, l2: float) -> LinearProblems:
        """Returns each resample's J on a few made-up rows. Its z at the places weighs the table's terms."""
        if (count, l2) not in self._made_up:
            mixes = np.pad(self._mixes[:, : count - 1, : count - 1], ((0, 0), (1, 0), (1, 0)))
            mixes[:, 0, 0] = 1
            terms = np.concatenate([mixes * count**0.5, mixes @ self._inverses[:, :count, :count]], axis=2)
            y = self._shares[:, None, :count] * count**0.5
            strengths = np.append(0, np.full(count - 1, l2 / self._basis.points))
            self._made_up[count, l2] = LinearProblems(terms, 0 * terms[:, :1], y, strengths)
        return self._made_up[count, l2]

    @cached_property
    def _mixes(self) -> Floats:
        return np.tril([self._basis.own_terms(factor) for factor in self._factors])
