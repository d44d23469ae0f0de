"""A link turns a row's raw score z into its prediction f."""

from collections.abc import Callable
from dataclasses import dataclass

from costfit_gui.core.arrays import Floats
from costfit_gui.core.sigmoid import sigmoid


@dataclass(frozen=True)
class Link:
    predictions: Callable[[Floats], Floats]
    steepest_slope: float
    """The largest value that df/dz can have."""


IDENTITY = Link(lambda z: z, 1.0)
SIGMOID = Link(sigmoid, 0.25)
