"""Decides whether the numbers under a seam continue the table. A seam is empty or odd lines between rows."""

from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats

LOOK_BACK, LOOK_AHEAD = 30, 6
"""This many rows above and below a seam are compared. A spreadsheet's block of fit statistics has five."""
Verdict = Literal["goes on", "doubtful", "ends"]


def judge_seam(above: Floats, below: Floats, is_wide: bool) -> Verdict:
    """Decides from the rows on either side of a seam whether the table goes on.

    A narrow seam is a single empty line, or lines of text without one.
    """
    if continues_trend(above, below):
        return "goes on"
    if len(above) < 3:
        return "ends" if is_wide else "goes on"
    is_alike = all(_is_in_range(*pair) for pair in zip(above.T, below.T, strict=True))
    if is_wide:
        is_alike &= len(below) >= LOOK_AHEAD and not any(map(_direction, above.T))
        is_alike &= all(_overlap(*pair) for pair in zip(above.T, below.T, strict=True))
    return "doubtful" if is_alike else "ends"


def continues_trend(above: Floats, below: Floats) -> bool:
    """Returns whether a rising or falling column keeps its pace across the seam, and no other one jumps."""
    paces = [_keeps_pace(*pair) for pair in zip(above.T, below.T, strict=True)]
    return any(paces) and all(
        pace or _is_in_range(*pair) for pace, *pair in zip(paces, above.T, below.T, strict=True)
    )


def stray_tail(rows: Floats) -> int:
    """Counts the last rows that break a column's order and lie far from the rest, with no seam above them."""
    for count in range(1, min(LOOK_AHEAD, len(rows) - LOOK_AHEAD + 1)):
        above, below = rows[:-count], rows[-count:]
        is_broken = any(_direction(column[:-count]) and not _direction(column) for column in rows.T)
        are_far = [not all(map(_is_in_range, above.T, row[:, None])) for row in below]
        if is_broken and 2 * sum(are_far) > count and judge_seam(above, below, False) == "ends":
            return count + (not continues_trend(above[:-1], above[-1:]))
    return 0


def _without_nan(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _direction(values: Floats) -> int:
    """Returns 1 for values that only rise, -1 for values that only fall, and otherwise 0."""
    steps = np.diff(_without_nan(values))
    return int(np.all(steps >= 0)) - int(np.all(steps <= 0))


def _keeps_pace(above: Floats, below: Floats) -> bool:
    above, below = _without_nan(above), _without_nan(below)
    if not (len(above) and len(below) and _direction(np.append(above, below))):
        return False
    widest = np.abs(np.diff(above if len(above) > 1 else below)).max(initial=0)
    return bool(np.abs(np.diff(np.append(above[-1], below))).max() <= 10 * widest)


def _overlap(above: Floats, below: Floats) -> bool:
    """Returns whether each side's median lies within the range of the other."""
    sides = _without_nan(above), _without_nan(below)
    return all(
        len(one) and len(other) and other.min() <= np.median(one) <= other.max()
        for one, other in (sides, sides[::-1])
    )


def _is_in_range(above: Floats, below: Floats) -> bool:
    """Returns whether the values below lie near the range of those above.

    The fewer rows have been seen, the further the next may lie from them.
    """
    above, below = _without_nan(above), _without_nan(below)
    if not (len(above) and len(below)):
        return True
    margin = max(0.5, 8 / len(above)) * (np.ptp(above) or abs(above[0]) or 1)
    return bool(above.min() - margin <= below.min() and below.max() <= above.max() + margin)
