"""The update rules. Each reads the first row of its arrays and fills the others, a step a row."""

from collections.abc import Callable

import numpy as np

from costfit_gui.core.basics import Floats

Gradient = Callable[[Floats], Floats]

MOMENTUM = 0.9
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8


def gradient_descent(gradient: Gradient, learning_rate: float, thetas: Floats) -> None:
    """θ ← θ − α ∂J/∂θ. The whole gradient is taken before any parameter moves."""
    alpha = np.array(learning_rate)  # Converted once here, not by NumPy in every step.
    theta = thetas[0]
    for next_theta in thetas[1:]:
        theta = np.subtract(theta, alpha * gradient(theta), next_theta)


def momentum(gradient: Gradient, learning_rate: float, thetas: Floats, velocities: Floats) -> None:
    theta, velocity = thetas[0], velocities[0]
    for step in range(1, len(thetas)):
        velocities[step] = velocity = MOMENTUM * velocity + gradient(theta)
        thetas[step] = theta = theta - learning_rate * velocity


def adam(
    gradient: Gradient,
    learning_rate: float,
    thetas: Floats,
    means: Floats,
    squares: Floats,
    steps_before: int,
) -> None:
    theta, mean, square = thetas[0], means[0], squares[0]
    for step in range(1, len(thetas)):
        slope = gradient(theta)
        means[step] = mean = ADAM_BETA1 * mean + (1 - ADAM_BETA1) * slope
        squares[step] = square = ADAM_BETA2 * square + (1 - ADAM_BETA2) * slope**2
        true_mean, true_square = without_bias(mean, square, steps_before + step)
        thetas[step] = theta = theta - learning_rate * true_mean / (np.sqrt(true_square) + ADAM_EPSILON)


def without_bias(mean: Floats, square: Floats, step: int) -> tuple[Floats, Floats]:
    """Adam's averages start at 0, which this makes up for."""
    return mean / (1 - ADAM_BETA1**step), square / (1 - ADAM_BETA2**step)
