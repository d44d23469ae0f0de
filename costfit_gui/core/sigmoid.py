"""The sigmoid turns a raw score into a probability, and the log odds turn it back."""

import numpy as np

from costfit_gui.core.arrays import Floats


def sigmoid(z: Floats) -> Floats:
    # Where e^−z overflows, 1/∞ = 0 is the right answer.
    with np.errstate(over="ignore"):
        f: Floats = 1 / (1 + np.exp(-z))
    return f


def log_odds(probability: float) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(probability) - np.log1p(-probability))
