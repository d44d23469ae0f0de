"""This module turns inputs into polynomial terms, and a model's parameters back into the data's units."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from costfit_gui.core.arrays import Floats, row_blocks
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.subscripts import SUPERSCRIPTS

Term = tuple[int, ...]
"""A term lists the inputs that it multiplies: (0, 0, 1) is x₁²x₂."""

MAX_TERMS = 200
CONSTANT_SPREAD = 4e-16
"""A spread below this share of a term's size is rounding, as in a balanced two-valued input's square."""


def polynomial_terms(input_count: int, degree: int, categories: tuple[range, ...] = ()) -> tuple[Term, ...]:
    """Returns the products of the inputs up to `degree`, lowest degree first, without the constant.

    A product of two indicators of one category is 0, or one of them again, so it is left out.
    """
    free = input_count - sum(map(len, categories))
    counts = np.array(
        [math.comb(free + power - 1, power) if power else 1 for power in range(degree + 1)], object
    )
    for category in categories:
        counts[1:] += len(category) * counts[:-1]
    if (count := counts.sum() - 1) > MAX_TERMS:
        raise Refusal("too_many_terms", count=count, limit=MAX_TERMS)
    firsts = {index: category.stop for category in categories for index in category}
    terms: list[Term] = [()]
    for term in terms:  # Each adds its longer ones to the end.
        first = firsts.get(term[-1], term[-1]) if term else 0
        terms += [(*term, index) for index in range(first, input_count) if len(term) < degree]
    return tuple(terms[1:])


def term_name(term: Term, input_names: list[str]) -> str:
    return "·".join(
        input_names[index] + (str(power).translate(SUPERSCRIPTS) if power > 1 else "")
        for index, power in Counter(term).items()
    )


@dataclass(frozen=True)
class Features(Predictor):
    """This predictor scales the inputs, multiplies them into terms, scales those, and weighs them by θ.

    A design has a row for each term, then a row of ones if b is free, and a column for each row of the data.
    """

    terms: tuple[Term, ...]
    intercept: bool
    input_means: tuple[float, ...]
    input_scales: tuple[float, ...]
    term_means: tuple[float, ...]
    term_scales: tuple[float, ...]
    outputs: int = 1
    """Each of this many scores z has its own weights. θ holds a term's weights together, and the b's last."""
    is_min_max: bool = False
    """If true, `term_means` holds each term's least value (0 without b), and `term_scales` its range."""

    @classmethod
    def unscaled(
        cls, input_count: int, degree: int, intercept: bool, categories: tuple[range, ...] = ()
    ) -> "Features":
        terms = polynomial_terms(input_count, degree, categories)
        count = len(terms)
        return cls(
            terms, intercept, (0.0,) * input_count, (1.0,) * input_count, (0.0,) * count, (1.0,) * count
        )

    def standardised(self, inputs: Floats, checkpoint: Checkpoint = no_checkpoint) -> "Features":
        """Returns these unscaled features with the means and scales that standardise them on `inputs`."""
        means, scales = _moments(inputs, self.intercept, checkpoint)
        features = replace(self, input_means=means, input_scales=scales)
        has_products = len(self.terms) > len(inputs)
        return features.with_terms_standardised(inputs, checkpoint) if has_products else features

    def with_terms_standardised(
        self, inputs: Floats, checkpoint: Checkpoint = no_checkpoint, *, is_sample: bool = False
    ) -> "Features":
        """Returns these features with each term standardised. A sample's SD divides by m − 1, and not m."""
        terms = self.design(inputs, checkpoint)[: len(self.terms)]
        means, scales = _moments(terms, self.intercept, checkpoint, is_sample=is_sample)
        return replace(self, term_means=means, term_scales=scales)

    def with_terms_from_0_to_1(self, inputs: Floats, checkpoint: Checkpoint = no_checkpoint) -> "Features":
        """Returns these features with min-max scaling of each term."""
        terms = self.design(inputs, checkpoint)[: len(self.terms)]
        least, most = terms.min(axis=1), terms.max(axis=1)
        scales = _divisors(most - least, np.maximum(-least, most))
        shifts = least if self.intercept else np.zeros(len(terms))
        return replace(
            self, term_means=tuple(shifts.tolist()), term_scales=tuple(scales.tolist()), is_min_max=True
        )

    @property
    def term_count(self) -> int:
        """This counts the rows of a design: the terms, and the constant if b is free."""
        return len(self.terms) + self.intercept

    @property
    def parameter_count(self) -> int:
        return self.term_count * self.outputs

    @property
    def weight_count(self) -> int:
        return len(self.terms) * self.outputs

    @property
    def meaning(self) -> object:
        return self.terms, self.intercept, self.outputs

    @property
    def is_straight(self) -> bool:
        return len(self.terms) <= 1

    def design(self, inputs: Floats, checkpoint: Checkpoint = no_checkpoint) -> Floats:
        design = np.empty((self.term_count, inputs.shape[1]))
        row_of = {term: row for row, term in enumerate(self.terms)}
        for term, row in paced(row_of.items(), checkpoint):
            if len(term) == 1:
                np.subtract(inputs[row], self.input_means[row], out=design[row])
                design[row] /= self.input_scales[row]
            else:
                np.multiply(design[row_of[term[:-1]]], design[term[-1]], out=design[row])
        for row, (mean, scale) in enumerate(zip(self.term_means, self.term_scales, strict=True)):
            if (mean, scale) != (0, 1):
                checkpoint()
                design[row] -= mean
                design[row] /= scale
        design[len(self.terms) :] = 1
        return design

    def scores(self, theta: Floats, inputs: Floats) -> Floats:
        """Returns z from the scaled terms, as unscaled coefficients cancel badly at high degrees."""
        with np.errstate(over="ignore", invalid="ignore"):
            return by_output(theta, self.outputs) @ self.design(inputs)

    def jacobian(self, theta: Floats, inputs: Floats) -> Floats:
        return self.design(inputs)

    @cached_property
    def to_data_units(self) -> Floats:
        """This matrix turns training parameters into those of the raw inputs."""
        means, scales = np.array(self.term_means), np.array(self.term_scales)
        unscale_terms = np.diag([*(1 / scales), 1])
        unscale_terms[-1, :-1] = -means / scales
        means, scales = np.array(self.input_means), np.array(self.input_scales)
        matrix: Floats = self._substitute(1 / scales, -means / scales) @ unscale_terms
        return self._for_each_output(matrix)

    @cached_property
    def from_data_units(self) -> Floats:
        scale_terms = np.diag([*self.term_scales, 1])
        scale_terms[-1, :-1] = self.term_means
        matrix = scale_terms @ self._substitute(np.array(self.input_scales), np.array(self.input_means))
        return self._for_each_output(matrix)

    def conversion_to(self, other: "Features") -> Floats:
        """Returns the matrix that turns θ into that of the same terms, scaled otherwise on the same rows."""
        if other == self:
            return np.eye(self.parameter_count)
        matrix = other.from_data_units @ self.to_data_units
        if all(any(each.input_means + each.term_means) and not each.is_min_max for each in (self, other)):
            # Both are centred, so b is the mean z in both. The product would only give that after cancelling.
            matrix[-self.outputs :] = np.eye(self.parameter_count)[-self.outputs :]
        return matrix

    def _for_each_output(self, matrix: Floats) -> Floats:
        matrix = matrix[: self.term_count, : self.term_count]
        return matrix if self.outputs == 1 else np.kron(matrix, np.eye(self.outputs)).astype(np.float64)

    def _substitute(self, slopes: Floats, offsets: Floats) -> Floats:
        """Returns the matrix whose column j expands term j, with each input x made slope·x + offset."""
        terms = (*self.terms, ())
        place = {term: index for index, term in enumerate(terms)}
        matrix = np.zeros((len(place), len(place)))
        matrix[-1, -1] = 1
        for column, term in enumerate(self.terms):
            shorter, last = matrix[:, place[term[:-1]]], term[-1]
            matrix[:, column] = offsets[last] * shorter
            for row in shorter.nonzero()[0].tolist():
                if len(terms[row]) < len(term):
                    matrix[place[tuple(sorted((*terms[row], last)))], column] += slopes[last] * shorter[row]
        return matrix


def by_output(theta: Floats, outputs: int) -> Floats:
    """Returns θ with a row of weights for each output, or as it is if there is only one."""
    return theta if outputs == 1 else theta.reshape(*theta.shape[:-1], -1, outputs).mT


def features_of(predictor: Predictor) -> Features:
    """Returns the predictor of a linear, logistic or softmax model, typed as `Features`."""
    return cast(Features, predictor)


def _moments(
    rows: Floats, centre: bool, checkpoint: Checkpoint, *, is_sample: bool = False
) -> tuple[tuple[float, ...], tuple[float, ...]]:
    means, scales = np.zeros(len(rows)), np.ones(len(rows))
    for part in paced(row_blocks(rows), checkpoint):
        sizes = np.abs(rows[part]).max(axis=1)
        spreads = rows[part].std(axis=1, ddof=1 if is_sample and rows.shape[1] > 1 else 0)
        means[part] = rows[part].mean(axis=1) if centre else 0.0
        scales[part] = _divisors(spreads, sizes)
    return tuple(means.tolist()), tuple(scales.tolist())


def _divisors(spreads: Floats, sizes: Floats) -> Floats:
    """Returns each term's spread or, if the term never varies, its size."""
    return np.where(spreads > CONSTANT_SPREAD * sizes, spreads, np.where(sizes > 0, sizes, 1.0))
