"""The kinds of model. Each turns a row's raw score z = w·x + b into its prediction f."""

from collections.abc import Callable
from dataclasses import dataclass

from costfit_gui.core.arrays import Floats
from costfit_gui.core.sigmoid import sigmoid


@dataclass(frozen=True)
class Model:
    name: str
    predictions: Callable[[Floats], Floats]
    steepest: float = 1.0
    """The most that df/dz can be."""
    has_classes: bool = False
    """y is 0 or 1, and f is the probability of 1."""
    is_typed: bool = False
    """z is the user's own equation."""


LINEAR = Model("linear", lambda z: z)
LOGISTIC = Model("logistic", sigmoid, steepest=0.25, has_classes=True)
EQUATION = Model("equation", lambda z: z, is_typed=True)
MODELS = {model.name: model for model in (LINEAR, LOGISTIC, EQUATION)}
