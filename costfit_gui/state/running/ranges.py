"""The ranges that plots show: those chosen from the numbers, and those that the user has zoomed to."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from costfit_gui.core.tolerances import HUGE

Range = tuple[float, float]


@dataclass
class ViewLimits:
    """The axis ranges that the user has zoomed to. An axis that is None follows the data."""

    subject: object = None
    """What the plot showed when the user zoomed. The limits do not apply to anything else."""
    x: Range | None = None
    y: Range | None = None

    def reset(self) -> None:
        self.subject = self.x = self.y = None


def padded(values: ArrayLike, share: float = 0.07) -> Range:
    """A range with a margin around the finite values."""
    array = np.asarray(values, dtype=np.float64)
    array = array[np.isfinite(array)]
    if not array.size:
        return 0.0, 1.0
    low, high = float(max(array.min(), -HUGE)), float(min(array.max(), HUGE))
    margin = share * (high - low) if high > low else abs(high) / 5 or 1.0
    return low - margin, high + margin


def steady(old: Range | None, wanted: Range, slack: float = 0.05) -> Range:
    """Keep a range for as long as it serves, so that axes move in rare jumps."""
    if old is None:
        return wanted
    width = wanted[1] - wanted[0]
    covers = old[0] <= wanted[0] + slack * width and wanted[1] - slack * width <= old[1]
    return old if covers and old[1] - old[0] < 2.5 * width else wanted


def round_up(value: float) -> float:
    """Rounds up to 1, 2 or 5 times a power of ten, so that a growing axis moves in rare jumps."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= value)
