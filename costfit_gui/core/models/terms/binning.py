"""This module approximates a large table's cost, so that its surface can be drawn many times a second."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.pacing import Checkpoint, paced

EXACT_UP_TO_ROWS = 2000
ERROR_EDGES = np.array([0.02, 0.08, 0.16, 0.3, 0.5, 0.7, 0.84, 0.92, 0.98])
BINS_FOR_DIMENSIONS = {1: (256,), 2: (40, 20), 3: (24, 6, 6)}


def binned(rows: RowCost, best: Floats | None, has_classes: bool, checkpoint: Checkpoint) -> RowCost:
    """Returns a cheaper cost in which similar rows are merged into means. A random sample errs far more."""
    if len(rows.y) <= EXACT_UP_TO_ROWS:
        return rows
    varying = [term for term in rows.design[:3] if np.ptp(term)][:2]
    if len(varying) > 1 and len(rows.design) > 3 and best is not None:
        varying.insert(0, rows.scores(best, checkpoint))
    if has_classes or best is None:
        cells = rows.y.astype(np.intp)
    else:
        errors = rows.scores(best, checkpoint) - rows.y
        cells = np.searchsorted(np.quantile(errors[:: len(errors) // 2000], ERROR_EDGES), errors)
    for values, count in zip(
        paced(varying, checkpoint), BINS_FOR_DIMENSIONS.get(len(varying), ()), strict=True
    ):
        bins = ((values - values.min()) * (count / (np.ptp(values) or 1))).astype(np.intp)
        cells = cells * count + np.minimum(bins, count - 1)
    counts = np.bincount(cells, rows.weights)
    filled = counts > 0

    def means(values: Floats) -> Floats:
        return np.bincount(cells, rows.weighted(values))[filled] / counts[filled]

    design = np.array([means(term) for term in paced(rows.design, checkpoint)])
    return replace(rows, design=design, y=means(rows.y), weights=counts[filled] * filled.sum() / len(rows.y))
