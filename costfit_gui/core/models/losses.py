"""This module defines each loss L of one row, from its raw score z and its target y. Arrays broadcast."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.formula import Formula, parse_formula
from costfit_gui.core.models.links import IDENTITY, SIGMOID, SOFTMAX, Link, softmax
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.core.tolerances import TINY

ScoreGradient = Callable[[Floats], Floats]
"""This function takes each row's z, which it may overwrite, and returns ∂J/∂z."""
LEAST_SPREAD = 1e-9
"""A median deviation below this share of the largest residual is only rounding, and is no use as δ."""
RESIDUAL_NUDGE = 1e-5
"""A typed loss's curvature is a central difference over this share of the residual."""
LEAST_NUDGE = 1e-12
"""The difference also spans this share of z, so that rounding does not swallow it at a perfect fit."""
LARGEST_EXPONENT = 700
"""Up to this power, e^u does not overflow."""


@dataclass(frozen=True)
class Loss(ABC):
    """This is the base class of the losses. A loss's fields are its settings, named as in `ModelSpec`."""

    name: ClassVar[str]
    link: ClassVar[Link]
    is_convex: ClassVar[bool] = True
    is_quadratic: ClassVar[bool] = False
    has_straight_parts: ClassVar[bool] = False
    """This is true if large errors have no curvature, or too little to compute, so that J can be flat."""
    is_likelihood: ClassVar[bool] = False
    """This is true if e^−L is the probability of the row's class."""
    has_kink: ClassVar[bool] = False
    is_typed: ClassVar[bool] = False
    is_relative: ClassVar[bool] = False
    """This is true for squared error on the logarithms, for which y and f must be above 0."""
    curvature_bound: ClassVar[float] = 1.0
    """This bounds d²L/dz² before `scale` is applied. It is only nominal unless `is_bounded` is true."""

    @property
    def is_bounded(self) -> bool:
        return not (self.has_kink or self.is_typed or self.is_relative)

    @property
    def scale(self) -> float:
        """This is 2 in the convention that drops the ½ from the loss and the penalty, and otherwise 1."""
        return 1.0

    @property
    def largest_curvature(self) -> float:
        return self.scale * self.curvature_bound

    def tuned(self, residuals: Callable[[], Floats]) -> "Loss":
        """Returns this loss with its automatic settings chosen from the residuals of least squares."""
        return self

    def residuals(self, z: Floats, y: Floats) -> Floats:
        return y - z

    def errors(self, z: Floats, y: Floats) -> Floats:
        """Returns f − y."""
        return self.link.predictions(z) - y

    def weights_of_squares(self, y: Floats, weights: Floats | None) -> Floats | None:
        """Returns the rows' weights in the squared error that is most like this loss near a good fit."""
        return weights

    @abstractmethod
    def values(self, z: Floats, y: Floats) -> Floats: ...

    @abstractmethod
    def slopes(self, z: Floats, y: Floats) -> Floats:
        """Returns dL/dz for each row."""

    @abstractmethod
    def curvatures(self, z: Floats, y: Floats) -> Floats:
        """Returns d²L/dz² for each row."""

    def score_gradient(self, y: Floats, weights: Floats) -> ScoreGradient:
        """Returns the function from z to ∂J/∂z, for J = Σ weight · L. Work that needs no z is done once."""
        return lambda z: self.slopes(z, y) * weights

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        return float(self.values(z, y).sum()), self.slopes(z, y)


@dataclass(frozen=True)
class SquaredError(Loss):
    """L = ½(f − y)²."""

    name, link, is_quadratic = "squared", IDENTITY, True
    half: bool = True

    @property
    def scale(self) -> float:
        return 1.0 if self.half else 2.0

    def values(self, z: Floats, y: Floats) -> Floats:
        return self.scale / 2 * (self.link.predictions(z) - y) ** 2

    def slopes(self, z: Floats, y: Floats) -> Floats:
        return self.scale * (z - y)

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        return np.full_like(z - y, self.scale)


@dataclass(frozen=True)
class RelativeError(Loss):
    """L = ½(ln f − ln y)², for scatter that is a share of y."""

    name, link, is_convex, is_relative = "relative", IDENTITY, False, True

    @np.errstate(all="ignore")
    def residuals(self, z: Floats, y: Floats) -> Floats:
        residuals: Floats = np.log(y / z)
        return residuals

    def weights_of_squares(self, y: Floats, weights: Floats | None) -> Floats:
        return y**-2.0

    def values(self, z: Floats, y: Floats) -> Floats:
        return self.residuals(z, y) ** 2 / 2

    @np.errstate(all="ignore")
    def slopes(self, z: Floats, y: Floats) -> Floats:
        return -self.residuals(z, y) / z

    @np.errstate(all="ignore")
    def curvatures(self, z: Floats, y: Floats) -> Floats:
        """Returns the Gauss-Newton curvature, which leaves out the part that is small near a good fit."""
        return 1 / z**2 + 0 * y


@dataclass(frozen=True)
class Huber(Loss):
    """L = ½e² up to |e| = δ, and δ(|e| − ½δ) beyond, with e = f − y."""

    name, link, has_straight_parts = "huber", IDENTITY, True
    delta: float = math.nan

    def tuned(self, residuals: Callable[[], Floats]) -> "Huber":
        """Sets a missing δ to the residuals' median absolute deviation, scaled to be σ for normal noise."""
        if not math.isnan(self.delta):
            return self
        errors = residuals()
        spread = 1.4826 * float(np.median(np.abs(errors - np.median(errors))))
        largest = float(np.abs(errors).max())
        return Huber(spread if spread > LEAST_SPREAD * largest else float(np.abs(errors).mean()))

    def values(self, z: Floats, y: Floats) -> Floats:
        slopes = self.slopes(z, y)
        return slopes * (z - y - slopes / 2)

    def slopes(self, z: Floats, y: Floats) -> Floats:
        return np.minimum(np.maximum(z - y, -self.delta), self.delta)

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        return (np.abs(z - y) <= self.delta).astype(np.float64)

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        slopes = (errors := z - y).clip(-self.delta, self.delta)
        return float(slopes @ errors - slopes @ slopes / 2), slopes


@dataclass(frozen=True)
class AbsoluteError(Loss):
    """L = |f − y|."""

    name, link, has_straight_parts, has_kink = "absolute", IDENTITY, True, True

    def values(self, z: Floats, y: Floats) -> Floats:
        return np.abs(z - y)

    def slopes(self, z: Floats, y: Floats) -> Floats:
        return np.sign(z - y)

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        return np.zeros_like(z - y)

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        slopes = np.sign(errors := z - y)
        return float(slopes @ errors), slopes


@lru_cache(maxsize=16)
def _parsed_loss(text: str) -> Formula:
    formula = parse_formula(text, ("f", "y"))
    if "f" not in formula.used:
        raise Refusal("loss_without_f")
    return formula


@dataclass(frozen=True)
class TypedLoss(Loss):
    """This loss is a formula in f and y that the user types."""

    name, link, is_convex, is_typed = "typed", IDENTITY, False, True
    loss_formula: str = "(f - y)^4"

    @property
    def formula(self) -> Formula:
        return _parsed_loss(self.loss_formula)

    def values(self, z: Floats, y: Floats) -> Floats:
        return self.formula.value(f=z, y=y)

    @np.errstate(all="ignore")
    def slopes(self, z: Floats, y: Floats) -> Floats:
        slopes: Floats = self.formula.tree.with_slopes({"f": z, "y": y}, ("f",))[1]["f"] + np.zeros_like(
            z - y
        )
        return np.where(np.isnan(slopes) & (z == y), 0.0, slopes)

    @np.errstate(all="ignore")
    def curvatures(self, z: Floats, y: Floats) -> Floats:
        nudge = RESIDUAL_NUDGE * np.abs(z - y) + LEAST_NUDGE * np.abs(z) + TINY
        return np.nan_to_num((self.slopes(z + nudge, y) - self.slopes(z - nudge, y)) / (2 * nudge))


@dataclass(frozen=True)
class LogLoss(Loss):
    """L = −y ln f − (1 − y) ln(1 − f).

    With u = z for y = 0 and u = −z for y = 1, that is ln(1 + e^u), which needs no clipping.
    """

    name, link, is_likelihood, curvature_bound = "log", SIGMOID, True, 0.25

    def values(self, z: Floats, y: Floats) -> Floats:
        u = np.asarray(z * (1 - 2 * y))
        if u.max(initial=0) < LARGEST_EXPONENT:
            return np.log1p(np.exp(u, u), u)
        return np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))

    def slopes(self, z: Floats, y: Floats) -> Floats:
        """Returns f − y, without losing the digits of a tiny difference."""
        sign = 1 - 2 * y
        return sign * sigmoid(sign * z)

    def score_gradient(self, y: Floats, weights: Floats) -> ScoreGradient:
        """Returns a function that computes ∂J/∂z in place, as this is the inner loop of a run."""
        sign = 2 * y - 1
        return partial(_log_loss_score_gradient, sign, -weights * sign)

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        return sigmoid(z) * sigmoid(-z)

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        """Returns the total loss and each dL/dz from one exponential, for speed on a large table."""
        sign = y * -2
        sign += 1
        odds = z * sign
        with np.errstate(over="ignore"):
            np.exp(odds, out=odds)
            inverse_likelihoods = odds + 1
            # One logarithm serves eight rows, as ln a + ln b = ln ab.
            products = inverse_likelihoods.reshape(math.gcd(8, len(z)), -1).prod(axis=0)
        total = float(np.log(products).sum())
        if not total < np.inf:
            return super().total_and_slopes(z, y)
        if total < 0.01 * len(z):  # Adding 1 has rounded away digits of such small losses.
            total = float(np.log1p(odds).sum())
        sign *= odds
        sign /= inverse_likelihoods
        return total, sign


@np.errstate(over="ignore")
def _log_loss_score_gradient(sign: Floats, tops: Floats, z: Floats) -> Floats:
    z *= sign
    np.exp(z, z)
    z += 1.0
    return np.divide(tops, z, z)


@dataclass(frozen=True)
class SquaredErrorOfSigmoid(SquaredError):
    """L = ½(f − y)² with f = sigmoid(z), which is not convex in z."""

    link, is_convex, is_quadratic = SIGMOID, False, False
    curvature_bound = 0.0771  # The peak of f²(1 − f)(2 − 3f), rounded up.

    def slopes(self, z: Floats, y: Floats) -> Floats:
        f = sigmoid(z)
        return self.scale * (f - y) * f * (1 - f)

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        f = sigmoid(z)
        return self.scale * f * (1 - f) * (f * (1 - f) + (f - y) * (1 - 2 * f))


@dataclass(frozen=True)
class SoftmaxLoss(Loss):
    """L = −ln f of the true class. z has a row for each class, and y is the number of the true one.

    With u = z less the true class's z, that is ln(1 + Σ e^u) over the other classes.
    """

    name, link, is_likelihood, curvature_bound = "log", SOFTMAX, True, 0.5

    def values(self, z: Floats, y: Floats) -> Floats:
        odds: Floats = _odds_against(z, y).sum(axis=-2)
        if odds.max(initial=0) < np.inf:
            return np.log1p(odds)
        losses: Floats = np.logaddexp.reduce(z, axis=-2) - z[..., *_true_classes(y)]
        return losses

    def slopes(self, z: Floats, y: Floats) -> Floats:
        slopes = softmax(z)
        slopes[..., *_true_classes(y)] = 0
        slopes[..., *_true_classes(y)] = -slopes.sum(axis=-2)  # f − 1 would lose the digits of a tiny slope.
        return slopes

    errors = slopes

    def curvatures(self, z: Floats, y: Floats) -> Floats:
        """Returns the second derivative by each class's own z."""
        f = softmax(z)
        return f * (1 - f)

    def score_gradient(self, y: Floats, weights: Floats) -> ScoreGradient:
        true_classes = ..., *_true_classes(y)

        def gradient(z: Floats) -> Floats:
            z -= z.max(axis=-2, keepdims=True)
            np.exp(z, z)
            z *= weights / z.sum(axis=-2, keepdims=True)
            z[true_classes] -= weights
            return z

        return gradient

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        slopes = _odds_against(z, y)
        if not (odds := slopes.sum(axis=0)).max() < np.inf:
            return super().total_and_slopes(z, y)
        slopes[_true_classes(y)] = -odds
        slopes /= 1 + odds
        return float(np.log1p(odds).sum()), slopes


def _true_classes(y: Floats) -> tuple[Indices, Indices]:
    """Returns the index of each row's true class in an array of the shape (classes, rows)."""
    return y.astype(np.intp), np.arange(len(y))


@np.errstate(over="ignore")
def _odds_against(z: Floats, y: Floats) -> Floats:
    """Returns how many times likelier each class is than the true one, with 0 for that one itself."""
    true_classes = ..., *_true_classes(y)
    odds: Floats = z - z[true_classes][..., None, :]
    np.exp(odds, odds)
    odds[true_classes] = 0
    return odds


LOSSES: tuple[type[Loss], ...] = (
    SquaredError,
    AbsoluteError,
    Huber,
    RelativeError,
    TypedLoss,
    LogLoss,
    SquaredErrorOfSigmoid,
    SoftmaxLoss,
)
