"""The waves that some values hold, from their periodogram."""

import numpy as np

from costfit_gui.core.arrays import Floats

PEAKS = 6
OVERSAMPLING = 4
"""The periodogram has this many frequencies for each further cycle across the data."""
MOST_BINS = 2**20


def usual_gap(x: Floats) -> float:
    """Between neighbouring values, as a share of their whole range."""
    gaps = np.diff(np.unique(x))
    return float(np.median(gaps) / gaps.sum()) if len(gaps) else 1.0


def strongest_waves(x: Floats, values: Floats) -> Floats:
    """The cycles across the range of x of the strongest waves, strongest first.

    None is faster than one cycle in two rows. On evenly spaced x, a faster one is an alias of these.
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
