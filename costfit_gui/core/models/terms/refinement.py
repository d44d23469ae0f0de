"""Iterative refinement restores the digits that a least-squares optimum loses in the change of units."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.terms.design import Design
from costfit_gui.core.models.terms.features import Term

LARGEST_REFINED_DESIGN = 200_000
Pair = tuple[Floats, Floats]
"""A pair is a double-double number: the sum of a float and a far smaller one, with about 32 digits."""
SINGULAR_CUTOFF = 1e-15
"""The correction drops only the singular values below this share of the largest, which are pure rounding."""


@np.errstate(all="ignore")
def refined(training: Rows, standard: Design, parameters: Floats) -> Floats:
    """Returns `parameters` plus a fit of their residuals, which are computed with twice the digits."""
    if standard.terms.size > LARGEST_REFINED_DESIGN:
        return parameters
    residuals = _residuals(training, standard.features.terms, parameters)
    # Where even rounding the coefficients ruins the fit, the correction would be less exact than they are.
    if not np.linalg.norm(residuals) < np.linalg.norm(training.y) / 2:
        return parameters
    sizes = np.linalg.norm(standard.terms, axis=1)
    correction = np.linalg.lstsq(standard.terms.T / sizes, residuals, rcond=SINGULAR_CUTOFF)[0] / sizes
    better: Floats = parameters + standard.features.to_data_units @ correction
    return better


def _residuals(training: Rows, terms: tuple[Term, ...], parameters: Floats) -> Floats:
    high, low = training.y, np.zeros(len(training))
    for parameter, term in zip(parameters, (*terms, ()), strict=False):
        product = np.full(len(training), -parameter), np.zeros(len(training))
        for index in term:
            product = _times(product, training.inputs[index])
        high, lost = _two_sum(high, product[0])
        low = low + lost + product[1]
    return high + low


def _two_sum(a: Floats, b: Floats) -> Pair:
    """Returns a + b and its rounding error, by Knuth's two-sum."""
    total = a + b
    share_of_b = total - a
    return total, (a - (total - share_of_b)) + (b - share_of_b)


def _times(pair: Pair, factor: Floats) -> Pair:
    """Multiplies a pair by a float with Dekker's product, in which halves of 26 bits multiply exactly."""
    product = pair[0] * factor
    (a, small_a), (b, small_b) = _halves(pair[0]), _halves(factor)
    return product, (a * b - product) + a * small_b + small_a * b + small_a * small_b + pair[1] * factor


def _halves(values: Floats) -> Pair:
    stretched = values * (2**27 + 1)
    high = stretched - (stretched - values)
    return high, values - high
