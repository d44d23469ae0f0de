"""The settings of the bias-variance workspace."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BiasVarianceSpec:
    truth: str = "sin(2*pi*x)"
    points: int = 20
    noise: float = 0.3
    degree: int = 3
    l2: float = 0.0
    repeats: int = 500
    seed: int = 0
