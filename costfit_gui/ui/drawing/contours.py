"""Contour lines and maps."""

import numpy as np
from contourpy import LineType, contour_generator
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.descent.experiments import UNSETTLED
from costfit_gui.core.digits import shown
from costfit_gui.core.models.landscape import Grid, contour_levels
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import wash
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _

Complexes = NDArray[np.complex128]


def contour_line(grid: Grid, level: float) -> tuple[Floats, Floats]:
    """Return the x and y of the contour at this level, with NaN between its separate pieces."""
    generator = contour_generator(grid.across, grid.up, grid.values, line_type=LineType.ChunkCombinedNan)
    points = generator.lines(level)[0][0]
    x, y = np.full((2, 1), np.nan) if points is None else np.transpose(points)
    return x, y


class ContourMap:
    """Rings of equal J, shaded more deeply where J is low."""

    def __init__(self, grid: Grid, *, shaded: bool = True) -> None:
        self.sketch, c, levels = Sketch(), colours(), contour_levels(grid)
        self._ends = (grid.across[0], grid.across[-1]), (grid.up[0], grid.up[-1])
        if shaded and len(levels) > 1:
            depth = np.interp(grid.values, levels, np.linspace(1, 0, len(levels)))
            self.sketch.image(wash(c.model, 0.24 * depth**1.5), *self._ends)
        self._rings = [(float(level), *contour_line(grid, level)) for level in levels]
        for _level, x, y in self._rings:
            self.sketch.line(x, y, faded(c.muted, 0.45), 1)

    def _normalised(self, x: Floats, y: Floats) -> Complexes:
        """Return points as x + iy, scaled so that the map runs from −1 to 1 on each axis."""
        across, up = (
            2 * (v - low) / (high - low) - 1 for v, (low, high) in zip((x, y), self._ends, strict=True)
        )
        places: Complexes = across.clip(-9, 9) + 1j * up.clip(-9, 9)
        return places

    @np.errstate(all="ignore")
    def labels(self, paths: list[tuple[Floats, Floats]], size: tuple[float, float]) -> Sketch:
        """Label a few contours, clear of the paths. `size` is a label's share of each axis."""
        labels, labelled = [], [0j]
        taken = np.concatenate([_points_along(self._normalised(*path)) for path in paths])
        taken = np.unique(taken)
        for level, all_x, all_y in self._rings[1::3]:
            x, y = (each[:: 1 + len(each) // 60] for each in (all_x, all_y))
            places = self._normalised(x, y)
            gaps = np.subtract.outer(places, taken)
            is_clear = (np.abs(np.subtract.outer(places, labelled)).min(axis=1) > 0.35) & (
                np.maximum(np.abs(places.real), np.abs(places.imag)) < 0.88
            )
            is_clear &= ~((np.abs(gaps.real) < size[0] + 0.04) & (np.abs(gaps.imag) < size[1] + 0.04)).any(
                axis=1
            )
            if is_clear.any():  # It goes as far to the upper right as its ring reaches.
                place = np.argmax(np.where(is_clear, places.real + places.imag, -np.inf))
                labelled.append(places[place])
                labels.append((x[place], y[place], shown(level)))
        return labels_apart(labels)


def labels_apart(labels: list[tuple[float, float, str]]) -> Sketch:
    """Write each text at its place, unless at the size that it is painted it would touch an earlier one."""
    sketch, colour = Sketch(), colours().muted

    def mark(painter: QPainter, view: Viewport) -> None:
        kept, boxes = Sketch(), list[QRectF]()
        for x, y, text in labels:
            (px, py), size = view.to_pixels(x, y), painter.fontMetrics().size(0, text + "00")
            left = min(max(float(px) - size.width() / 2, view.rect.left()), view.rect.right() - size.width())
            box = QRectF(left, float(py), size.width(), size.height() + 2)
            if not any(map(box.intersects, boxes)):
                boxes.append(box)
                kept.text(x, y, text, colour, (0.5, 0.5))
        kept.paint(painter, view)

    sketch.marks.append(mark)
    sketch.texts += [text for _x, _y, text in labels]
    return sketch


def _points_along(path: Complexes) -> Complexes:
    """Return closely spaced points along a path, without duplicates."""
    lengths = np.nancumsum(np.abs(np.diff(path, prepend=path[0])))
    places = np.interp(np.linspace(0, lengths[-1], 1 + min(int(lengths[-1] * 30), 3000)), lengths, path)
    return np.unique((places * 25).round()) / 25


def basin_map(basins: Indices, x_range: ArrayLike, y_range: ArrayLike) -> Sketch:
    # Turning by the golden angle keeps any number of hues apart.
    sketch, count = Sketch(), max(int(basins.max()) + 1, 1)
    hues = [QColor.fromHslF((0.58 + 0.382 * n) % 1, 0.6, 0.42 + 0.2 * (n % 2), 0.3) for n in range(count)]
    table = np.array([hue.getRgb() for hue in (*hues, faded(colours().card, 0))], dtype=np.uint8)
    sketch.image(table[np.where(basins == UNSETTLED, count, basins)], x_range, y_range, smooth=False)
    sketch.key(_("one colour for each valley"), hues[0], "area")
    return sketch
