"""Contour lines and maps."""

import numpy as np
from contourpy import LineType, contour_generator
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.descent.experiments import UNSETTLED
from costfit_gui.core.digits import shown
from costfit_gui.core.models.landscape import Grid, contour_levels
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import wash
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _


def contour_line(grid: Grid, level: float) -> tuple[Floats, Floats]:
    """x and y, with NaN between the separate pieces."""
    generator = contour_generator(grid.across, grid.up, grid.values, line_type=LineType.ChunkCombinedNan)
    points = generator.lines(level)[0][0]
    x, y = np.full((2, 1), np.nan) if points is None else np.transpose(points)
    return x, y


def contour_map(grid: Grid, *, shaded: bool = True) -> Sketch:
    """Rings of equal J, with the values of a few, shaded more deeply where J is low."""
    sketch, c, levels = Sketch(), colours(), contour_levels(grid)
    ends = (grid.across[0], grid.across[-1]), (grid.up[0], grid.up[-1])
    if shaded and len(levels) > 1:
        depth = np.interp(grid.values, levels, np.linspace(1, 0, len(levels)))
        sketch.image(wash(c.model, 0.24 * depth**1.5), *ends)
    labels, labelled = Sketch(), [0j]
    for rank, level in enumerate(levels):
        x, y = contour_line(grid, level)
        sketch.line(x, y, faded(c.muted, 0.45), 1)
        across, up = (2 * (v - low) / (high - low) - 1 for v, (low, high) in zip((x, y), ends, strict=True))
        # Each label goes as far to the upper right as its ring reaches, clear of the middle and the others.
        is_clear = np.abs(np.subtract.outer(across + 1j * up, labelled)).min(axis=1) > 0.35
        reach = np.where(is_clear & (np.maximum(np.abs(across), np.abs(up)) < 0.88), across + up, -np.inf)
        if rank % 3 == 1 and np.isfinite(reach).any():
            place = np.argmax(reach)
            labelled.append(across[place] + 1j * up[place])
            labels.text(x[place], y[place], shown(level), c.muted, (0.5, 0.5))
    return sketch.then(labels)


def basin_map(basins: Indices, x_range: ArrayLike, y_range: ArrayLike) -> Sketch:
    # Turning by the golden angle keeps any number of hues apart.
    sketch, count = Sketch(), max(int(basins.max()) + 1, 1)
    hues = [QColor.fromHslF((0.58 + 0.382 * n) % 1, 0.6, 0.42 + 0.2 * (n % 2), 0.3) for n in range(count)]
    table = np.array([hue.getRgb() for hue in (*hues, faded(colours().card, 0))], dtype=np.uint8)
    sketch.image(table[np.where(basins == UNSETTLED, count, basins)], x_range, y_range, smooth=False)
    sketch.key(_("one colour for each valley"), hues[0], "area")
    return sketch
