"""This module tells outliers from rows that miss the fit only because the model has the wrong shape."""

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, stretches_of

GAP = 2.5
"""An outlier jumps by more than this many times what the other rows do."""
NEARBY = 3
"""A jump is compared with this many steps on either side of it."""
GROWTH = 1.5
"""A bend departs from the fit by more than this many times its first step."""


def without_bends(is_apart: Flags, residuals: Floats, rounding: float) -> Flags:
    """Clears the flags of rows that carry on from their neighbours. The rows are in order along the fit.

    The residuals are those of the model's fit to the rows that have no flag. An outlier is reached by a jump,
    while a bend, such as a diode's knee or a narrow peak, is reached step by step.
    """
    others = residuals[~is_apart]
    steps = np.abs(np.diff(others))
    # Noise makes this ratio 2, with a standard deviation of 2 / √n. A wrong shape makes it less.
    ratio = (np.square(steps).sum() + 2 * len(others) * rounding**2) / np.square(others).sum()
    is_wrong_shape = ratio < max(1.0, 2 - 4 / np.sqrt(len(others)))
    is_outlier, others_before, stretches = is_apart.copy(), np.cumsum(~is_apart), stretches_of(is_apart)
    if not is_wrong_shape:  # A single row cannot leave the fit step by step.
        stretches = stretches[np.ptp(stretches, axis=1) > 1]
    for first, end in stretches.tolist():
        # Each side that has a neighbour gives the rows' distances from it, nearest first.
        sides = [residuals[first:end] - residuals[first - 1]] if first > 0 else []
        sides += [residuals[first:end][::-1] - residuals[end]] if end < len(residuals) else []
        jump = min(abs(side[0]) for side in sides)
        is_gradual = end - first > len(sides) and all(
            side[np.abs(side).argmax()] / side[0] > GROWTH for side in sides
        )
        nearby = steps[max(others_before[first] - 1 - NEARBY, 0) : others_before[first] + NEARBY]
        # Beyond the last of the other rows, nothing shows how fast a curve runs off.
        ordinary = nearby.max() if len(sides) == 2 else np.ptp(others)
        if is_gradual or (is_wrong_shape and jump < GAP * ordinary):
            is_outlier[first:end] = False
    return is_outlier
