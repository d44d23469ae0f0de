"""This module finds the strongest frequencies in some values, from their periodogram."""

import numpy as np

from costfit_gui.core.arrays import Floats

PEAKS = 6
OVERSAMPLING = 4
"""The periodogram has this many frequencies for each further cycle across the data."""
MOST_BINS = 2**20
SMALLEST_UNEVEN_GAP = 1e-4


def usual_gap(x: Floats) -> float:
    """Returns the gap between values that limits how fast a wave can be seen, as a share of their range.

    Unevenly spaced values show faster waves than their median gap would, so a small gap counts.
    """
    if not len(gaps := np.diff(np.unique(x))):
        return 1.0
    small, median = np.quantile(gaps / gaps.sum(), (0.1, 0.5))
    return float(max(small, min(median, SMALLEST_UNEVEN_GAP)))


def strongest_waves(x: Floats, values: Floats) -> Floats:
    """Returns the frequencies of the strongest waves, strongest first, in cycles across the range of x.

    None is faster than one cycle in two gaps. On evenly spaced x, a faster one is an alias of these.
    """
    gap, places = usual_gap(x), (x - x.min()) / np.ptp(x)
    centred = places - places.mean()
    values = values - values.mean() - centred * (centred @ values) / (centred @ centred)
    # Each row goes to the nearest bin of a fine, even grid, so that one FFT serves uneven x too.
    bins = min(round(2 / gap), max(MOST_BINS, len(x)))
    length = 1 << (OVERSAMPLING * bins).bit_length()
    power = np.abs(np.fft.rfft(np.bincount(np.rint(places * bins).astype(np.intp), values), length))
    power = power[: int(0.5 / gap * length / bins) + 2]
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    strongest: Floats = peaks[np.argsort(-power[peaks], kind="stable")[:PEAKS]] * bins / length
    return strongest
