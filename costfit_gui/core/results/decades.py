"""This module notices a y that spans many powers of ten, for which squared error is a poor choice."""

import numpy as np

from costfit_gui.core.arrays import spread_out
from costfit_gui.core.models.problem import Fit


def is_led_by_largest_rows(problem: Fit) -> bool:
    """Returns whether y is positive, unweighted and so skewed that its largest rows dominate the fit.

    A rate that spreads over decades is like that. A line that starts near 0 is not.
    """
    rows = problem.data.rows
    y = rows.y[spread_out(len(rows.y), 10_000)]
    is_weighted = rows.weights is not None or rows.loss.is_relative
    if not problem.data.spec.takes_sigma or is_weighted or len(y) < 4 or rows.y.min() <= 0:
        return False
    low, middle, high = np.quantile(y, (0.25, 0.5, 0.75), method="nearest")
    return bool(high > 20 * low and y.max() > 10 * middle)


def suits_relative_error(problem: Fit) -> bool:
    """Returns whether y is positive, unweighted and spans decades, so that relative error suits it."""
    rows = problem.data.rows
    # With an intercept the fit may pass through 0, so that any y which starts near 0 would span decades.
    is_plain = (
        not problem.data.spec.kind.takes("intercept") and rows.weights is None and not rows.loss.is_relative
    )
    is_plain &= not problem.is_trained
    return bool(is_plain and 0 < 100 * rows.y.min() <= rows.y.max()) or is_led_by_largest_rows(problem)
