"""One row's loss L, from its raw score z = w·x + b and its target y. Arrays broadcast."""

import math
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Floats
from costfit_gui.core.spec import ModelSpec


def sigmoid(z: Floats) -> Floats:
    # Where e^−z overflows, 1/∞ = 0 is the right answer.
    with np.errstate(over="ignore"):
        f: Floats = 1 / (1 + np.exp(-z))
    return f


@dataclass(frozen=True)
class SquaredError:
    """L = factor · (f − y)², with f = z."""

    factor: float = 0.5

    @property
    def largest_curvature(self) -> float:
        """The most that d²L/dz² can be."""
        return 2 * self.factor

    def predictions(self, z: Floats) -> Floats:
        return z

    def losses(self, z: Floats, y: Floats) -> Floats:
        return self.factor * (self.predictions(z) - y) ** 2

    def slopes(self, z: Floats, y: Floats) -> Floats:
        """dL/dz."""
        return 2 * self.factor * (z - y)

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        return float(self.losses(z, y).sum()), self.slopes(z, y)


@dataclass(frozen=True)
class SquaredErrorOfSigmoid(SquaredError):
    """Squared error with f = sigmoid(z), which is not convex."""

    @property
    def largest_curvature(self) -> float:
        return 2 * self.factor * 0.0771  # The peak of f²(1 − f)(2 − 3f), rounded up.

    def predictions(self, z: Floats) -> Floats:
        return sigmoid(z)

    def slopes(self, z: Floats, y: Floats) -> Floats:
        f = sigmoid(z)
        return 2 * self.factor * (f - y) * f * (1 - f)


@dataclass(frozen=True)
class LogLoss:
    """L = −y ln f − (1 − y) ln(1 − f), with f = sigmoid(z).

    With u = z for y = 0 and u = −z for y = 1, that is ln(1 + e^u), which needs no clipping.
    """

    factor = 0.5  # Only for the penalty: log loss has one convention.
    largest_curvature = 0.25

    def predictions(self, z: Floats) -> Floats:
        return sigmoid(z)

    def losses(self, z: Floats, y: Floats) -> Floats:
        u = z * (1 - 2 * y)
        return np.maximum(u, 0) + np.log1p(np.exp(-np.abs(u)))

    def slopes(self, z: Floats, y: Floats) -> Floats:
        """f − y, without losing the digits of a tiny difference."""
        sign = 1 - 2 * y
        return sign * sigmoid(sign * z)

    def total_and_slopes(self, z: Floats, y: Floats) -> tuple[float, Floats]:
        """Both from one exponential, in place: this is the inner loop of a run on a large table."""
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
            return float(self.losses(z, y).sum()), self.slopes(z, y)
        if total < 0.01 * len(z):  # Adding 1 has rounded away digits of such small losses.
            total = float(np.log1p(odds).sum())
        sign *= odds
        sign /= inverse_likelihoods
        return total, sign


Loss = SquaredError | LogLoss


def loss_of(spec: ModelSpec) -> Loss:
    if spec.uses_log_loss:
        return LogLoss()
    factor = 0.5 if spec.half else 1.0
    return SquaredError(factor) if spec.model == "linear" else SquaredErrorOfSigmoid(factor)
