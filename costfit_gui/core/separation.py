"""Whether a polynomial in one input can separate two classes, decided by counting, with no rounding."""

import numpy as np

from costfit_gui.core.basics import Floats


def is_separable(x: Floats, y: Floats, degree: int, intercept: bool) -> bool:
    """It can if it needs no more roots than its degree allows.

    It needs a root at each x that has both classes, and one more wherever the class changes without one.
    """
    signs = 2 * y - 1
    if not intercept:  # The polynomial is x times one of a lower degree.
        x, signs, degree = x[x != 0], (signs * np.sign(x))[x != 0], degree - 1
    _places, place_of_row = np.unique(x, return_inverse=True)
    totals = np.bincount(place_of_row, signs)
    is_mixed = np.abs(totals) < np.bincount(place_of_row)
    # Each root at a mixed x turns the sign over for all that follow.
    wanted = (np.sign(totals) * (-1) ** np.cumsum(is_mixed))[~is_mixed]
    return bool(len(wanted) and is_mixed.sum() + np.count_nonzero(np.diff(wanted)) <= degree)
