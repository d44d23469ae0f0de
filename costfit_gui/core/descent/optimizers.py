"""The updates. `fill` reads the first row of `states` and fills the others, a step a row, with its own α.

Each works entry by entry, so θ may as well be many θ, which then step side by side.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from costfit_gui.core.arrays import Floats

Gradient = Callable[[Floats], Floats]

EPSILON = 1e-8


@dataclass(frozen=True)
class Optimizer(ABC):
    """Its fields are the settings that it takes, under their names in `RunSpec`."""

    name: ClassVar[str]
    memories: ClassVar[tuple[str, ...]] = ()
    """What it remembers of each parameter. A step's state is θ, with these as further rows."""
    stride: ClassVar[float | None] = None
    """If it divides by the gradient's size: how many α long its first step is, whatever the slope."""
    uses_curvature: ClassVar[bool] = False
    """It is given Newton's damped step in place of the gradient, and always all the rows."""

    @property
    def is_linear(self) -> bool:
        """Its next state is a fixed mix of its state and the gradient."""
        return not (self.stride or self.uses_curvature)

    @abstractmethod
    def fill(self, gradient: Gradient, alphas: Floats, states: Floats, first_step: int) -> None: ...

    def limit(self, curvature: float) -> float | None:
        """The α above which it diverges on a parabola."""
        return None

    def limit_at_rest(self, curvature: float) -> float | None:
        """The α above which it cannot stay at the bottom of a parabola."""
        return self.limit(curvature)

    @property
    def carry(self) -> float:
        """The share of the last move that it repeats."""
        return 0.0

    @property
    def gain(self) -> float:
        """About how many times faster than plain descent it moves, at the same α."""
        return max(1.0, 0.4 / (1 - self.carry))


@dataclass(frozen=True)
class Plain(Optimizer):
    """θ ← θ − α ∂J/∂θ. The whole gradient is taken before any parameter moves."""

    name = "plain"

    def fill(self, gradient: Gradient, alphas: Floats, states: Floats, first_step: int) -> None:
        theta = states[0, 0]
        for alpha, next_theta in zip(alphas, states[1:, 0], strict=True):
            theta = np.subtract(theta, alpha * gradient(theta), next_theta)

    def limit(self, curvature: float) -> float | None:
        return 2 / curvature


@dataclass(frozen=True)
class Momentum(Optimizer):
    name, memories = "momentum", ("velocity",)
    momentum: float = 0.9

    def fill(self, gradient: Gradient, alphas: Floats, states: Floats, first_step: int) -> None:
        theta, velocity = states[0]
        for alpha, state in zip(alphas, states[1:], strict=True):
            state[1] = velocity = self.momentum * velocity + gradient(theta)
            state[0] = theta = theta - alpha * velocity

    def limit(self, curvature: float) -> float:
        return 2 * (1 + self.momentum) / curvature

    @property
    def carry(self) -> float:
        return self.momentum


@dataclass(frozen=True)
class RMSProp(Optimizer):
    name, memories, stride = "rmsprop", ("square",), 0.1**-0.5
    BETA = 0.9

    def fill(self, gradient: Gradient, alphas: Floats, states: Floats, first_step: int) -> None:
        theta, square = states[0]
        for alpha, state in zip(alphas, states[1:], strict=True):
            slope = gradient(theta)
            state[1] = square = self.BETA * square + 0.1 * slope**2
            state[0] = theta = theta - alpha * slope / (np.sqrt(square) + EPSILON)

    def limit_at_rest(self, curvature: float) -> float:
        """With no slope the square fades to 0, which leaves plain descent at the rate α/ε."""
        return 2 * EPSILON / curvature


@dataclass(frozen=True)
class Adam(Optimizer):
    name, memories, stride = "adam", ("mean", "square"), 1.0
    BETA1, BETA2 = 0.9, 0.999

    def fill(self, gradient: Gradient, alphas: Floats, states: Floats, first_step: int) -> None:
        theta, mean, square = states[0]
        for step, (alpha, state) in enumerate(zip(alphas, states[1:], strict=True), first_step + 1):
            slope = gradient(theta)
            state[1] = mean = self.BETA1 * mean + (1 - self.BETA1) * slope
            state[2] = square = self.BETA2 * square + (1 - self.BETA2) * slope**2
            true_mean, true_square = self.without_bias(mean, square, step)
            state[0] = theta = theta - alpha * true_mean / (np.sqrt(true_square) + EPSILON)

    def limit_at_rest(self, curvature: float) -> float:
        """With no slope the square fades to 0, which leaves momentum at the rate (1 − β₁) α/ε."""
        return 2 * EPSILON * (1 + self.BETA1) / (1 - self.BETA1) / curvature

    @classmethod
    def without_bias(cls, mean: Floats, square: Floats, step: int) -> tuple[Floats, Floats]:
        """The averages start at 0, which this makes up for."""
        return mean / (1 - cls.BETA1**step), square / (1 - cls.BETA2**step)


@dataclass(frozen=True)
class Newton(Plain):
    """θ ← θ − α η H⁻¹∇J, where η is halved until J does not climb."""

    name, uses_curvature = "newton", True

    def limit(self, curvature: float) -> None:
        return None


OPTIMIZERS: dict[str, type[Optimizer]] = {
    each.name: each for each in (Plain, Momentum, RMSProp, Adam, Newton)
}
