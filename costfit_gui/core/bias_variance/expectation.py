"""Computes the expectation E[X] = Σ xᵢpᵢ, for the predictions at one x or for a typed list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING
from costfit_gui.core.typed_numbers import typed_numbers

LARGEST_VALUE = 1e60
# Probabilities typed as 0.333 three times are meant to add up to 1.
PROBABILITY_SLACK = 0.0011


@dataclass(frozen=True, eq=False)
class Distribution:
    """A discrete distribution, with its expectation, its variance, and its bias if the truth is known."""

    values: Floats
    probabilities: Floats | None = None
    """The probability of each value, or None if they are equally likely."""
    truth: float | None = None

    @cached_property
    def expectation(self) -> float:
        return self._without_rounding(float(np.average(self.values, weights=self.probabilities)))

    @cached_property
    def spread(self) -> float:
        """The standard deviation."""
        squares = (self.values - self.expectation) ** 2
        return self._without_rounding(float(np.sqrt(np.average(squares, weights=self.probabilities))))

    @property
    def variance(self) -> float:
        return self.spread**2

    @property
    def bias(self) -> float | None:
        return None if self.truth is None else self._without_rounding(self.expectation - self.truth)

    def _without_rounding(self, value: float) -> float:
        """Return 0 for a value that is only rounding error, as 0.1 + 0.2 − 0.3 is."""
        size = np.average(np.abs(self.values), weights=self.probabilities)
        return value if abs(value) > ARITHMETIC_ROUNDING * size else 0.0


def typed_distribution(values: str, probabilities: str = "") -> Distribution:
    numbers, chances = _numbers(values), _numbers(probabilities)
    if not len(numbers):
        raise Refusal("list_empty")
    if not len(chances):
        return Distribution(numbers)
    if len(chances) != len(numbers):
        raise Refusal("probability_count", values=len(numbers), probabilities=len(chances))
    if chances.min() < 0:
        raise Refusal("probability_negative")
    if abs(chances.sum() - 1) > PROBABILITY_SLACK:
        raise Refusal("probability_sum", total=float(chances.sum()))
    return Distribution(numbers, chances / chances.sum())


def _numbers(text: str) -> Floats:
    numbers = np.array(typed_numbers(text))
    if np.any(np.abs(numbers) > LARGEST_VALUE):
        raise Refusal("list_value_too_large", limit=LARGEST_VALUE)
    return numbers
