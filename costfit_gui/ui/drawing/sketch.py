"""A list of marks in data coordinates. Marks may lie anywhere, or be NaN: what cannot be seen is skipped."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from costfit_gui.core.arrays import Floats, stretches_of
from costfit_gui.core.tolerances import LARGEST_SQUARABLE
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.strokes import (
    Colour,
    Dash,
    DotStyle,
    density_image,
    distinct,
    image_of,
    paint_shapes,
    pen,
    polygon,
    stamp,
    stroke,
    stroke_through,
)
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours, faded

Shape = Literal["circle", "triangle", "square", "diamond", "star", "ring", "cross"]

MOST_DOTS = 5000
FARTHEST_CORNER, FARTHEST_IMAGE_EDGE = 1e4, 1e5
"""Beyond these pixels a polygon is clipped and an image is skipped, because Qt is slow or wrong there."""


@dataclass(frozen=True)
class Key:
    """An entry of the legend: a shape, a dash, "arrow", "area" or "none"."""

    text: str
    colour: int
    style: str
    is_hollow: bool = False


def _floats(*arrays: ArrayLike) -> list[Floats]:
    floats = [np.array(each, dtype=np.float64, ndmin=1, copy=None) for each in arrays]
    return floats if len({each.shape for each in floats}) == 1 else list(np.broadcast_arrays(*floats))


class Sketch:
    """Collects lines, dots, areas and text, with their legend keys, to be painted on any viewport."""

    def __init__(self) -> None:
        self.marks: list[Callable[[QPainter, Viewport], None]] = []
        self.keys: list[Key] = []
        self.texts: list[str] = []
        """These are the texts written on the sketch, for screen readers."""
        self.points: list[tuple[Floats, Floats]] = []
        self.has_image = False

    @np.errstate(all="ignore")
    def paint(self, painter: QPainter, view: Viewport) -> None:
        for mark in self.marks:
            mark(painter, view)

    def then(self, other: "Sketch") -> "Sketch":
        """Add the other sketch's marks on top of this one's, and return this sketch."""
        self.marks += other.marks
        self.keys += other.keys
        self.texts += other.texts
        self.points += other.points
        self.has_image |= other.has_image
        return self

    def key(self, label: str, colour: Colour, style: str, *, hollow: bool = False) -> None:
        if label:
            self.keys.append(Key(label, QColor(colour).rgba(), style, hollow))

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour,
        width: float = 2,
        dash: Dash = "solid",
        label: str = "",
    ) -> None:
        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = distinct(*view.path_to_pixels(*_floats(x, y)), 0.5 if view.is_paper else 3)
            stroke_through(painter, view, px, py, pen(colour, width, dash))

        self.marks.append(mark)
        self.key(label, colour, dash)

    def segments(
        self,
        x0: ArrayLike,
        y0: ArrayLike,
        x1: ArrayLike,
        y1: ArrayLike,
        colour: Colour,
        width: float = 1,
        label: str = "",
    ) -> None:
        def mark(painter: QPainter, view: Viewport) -> None:
            a, b, c, d = _floats(x0, y0, x1, y1)
            stroke(
                painter, view, np.array([*view.to_pixels(a, b), *view.to_pixels(c, d)]), pen(colour, width)
            )

        self.marks.append(mark)
        self.key(label, colour, "solid")

    def rule(
        self,
        colour: Colour,
        *,
        x: float | None = None,
        y: float | None = None,
        width: float = 1,
        dash: Dash = "dash",
        label: str = "",
    ) -> None:
        """Add a line across the whole plot, at `x` or at `y`."""

        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = view.to_pixels(
                *_floats(view.x_range if x is None else [x, x], view.y_range if y is None else [y, y])
            )
            stroke(painter, view, np.array([px[:1], py[:1], px[1:], py[1:]]), pen(colour, width, dash))

        self.marks.append(mark)
        self.key(label, colour, dash)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: Colour,
        size: float = 7,
        shape: Shape = "circle",
        *,
        hollow: bool = False,
        label: str = "",
    ) -> None:
        """Add a dot for each point. More than MOST_DOTS points are drawn as a density image."""
        across, up = _floats(x, y)
        self.points.append((across, up))

        @lru_cache(maxsize=1)
        def density(x_axis: Axis, y_axis: Axis) -> QImage:
            return density_image(across, up, x_axis, y_axis, colour)

        def mark(painter: QPainter, view: Viewport) -> None:
            if len(across) > MOST_DOTS:
                painter.drawImage(view.rect, density(view.x_axis, view.y_axis))
                return
            px, py = view.to_pixels(across, up)
            is_seen = view.contains(px, py, margin=size)
            px, py = distinct(px[is_seen], py[is_seen], 1)
            style = DotStyle(shape, size * view.zoom, hollow, colours().card)
            if view.is_paper:
                paint_shapes(painter, (px + 1j * py).tolist(), style, QColor(colour))
                return
            scale = painter.deviceTransform().m11()
            pixmap = stamp(style, QColor(colour).rgba(), scale)
            half = pixmap.width() / scale / 2
            for left, top in zip((px - half).tolist(), (py - half).tolist(), strict=True):
                painter.drawPixmap(QPointF(left, top), pixmap)

        self.marks.append(mark)
        self.key(label, colour, shape, hollow=hollow)

    def area(
        self, x: ArrayLike, y: ArrayLike, fill: Colour, outline: Colour | None = None, label: str = ""
    ) -> None:
        """Add a filled polygon, or one for each row if x and y have two dimensions."""

        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = (
                np.atleast_2d(p).clip(-FARTHEST_CORNER, FARTHEST_CORNER)
                for p in view.path_to_pixels(*_floats(x, y))
            )
            painter.setPen(pen(outline) if outline else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(fill))
            for row in np.flatnonzero(~np.isnan(px + py).any(axis=1)):
                painter.drawPolygon(polygon(px[row], py[row]))

        self.marks.append(mark)
        self.key(label, fill, "area")

    def band(self, x: Floats, low: Floats, high: Floats, fill: Colour) -> None:
        """Fill between two curves, where both are defined."""
        for part in (slice(*each) for each in stretches_of(~np.isnan(low + high))):
            self.area(np.append(x[part], x[part][::-1]), np.append(low[part], high[part][::-1]), fill)

    def image(self, rgba: NDArray[np.uint8], x_range: Any, y_range: Any, *, smooth: bool = True) -> None:
        """Add an RGBA image that fills the two ranges, with its row 0 at the bottom."""
        picture, self.has_image = image_of(rgba[::-1]), True

        def mark(painter: QPainter, view: Viewport) -> None:
            (left, right), (bottom, top) = view.to_pixels(*_floats(x_range, y_range))
            if max(abs(left), abs(right), abs(top), abs(bottom)) < FARTHEST_IMAGE_EDGE:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
                painter.drawImage(QRectF(left, top, right - left, bottom - top), picture)

        self.marks.append(mark)

    def arrow(self, x0: float, y0: float, x1: float, y1: float, colour: Colour, label: str = "") -> None:
        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = view.to_pixels(*_floats([x0, x1], [y0, y1]))
            tip, along = complex(px[1], py[1]), complex(px[1] - px[0], py[1] - py[0])
            if 3 < abs(along.real) + abs(along.imag) < LARGEST_SQUARABLE:
                back = along / abs(along) * min(9 * view.zoom, abs(along))
                neck = tip - 0.8 * back
                stroke(painter, view, np.array([px[:1], py[:1], [neck.real], [neck.imag]]), pen(colour, 2))
                if view.contains(px, py, margin=10)[1]:
                    head = np.array([tip, tip - back * (1 + 0.45j), tip - back * (1 - 0.45j)])
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(colour))
                    painter.drawPolygon(polygon(head.real, head.imag))

        self.marks.append(mark)
        self.key(label, colour, "arrow")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour,
        align: tuple[float, float] = (0, 1),
        *,
        boxed: bool = True,
    ) -> None:
        """Add plain text, kept inside the plot. `align` is its part at (x, y): (0, 1) is the bottom left."""

        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = view.to_pixels(*_floats(x, y))
            if not view.contains(px, py, margin=2)[0]:
                return
            size, rect = painter.fontMetrics().size(0, text), view.rect
            width, height = size.width() + 8, size.height() + 2
            left = min(px[0] - align[0] * width + 4 - 8 * align[0], rect.right() - width)
            top = min(py[0] - align[1] * height + 4 - 8 * align[1], rect.bottom() - height)
            box = QRectF(max(left, rect.left()), max(top, rect.top()), width, height)
            if boxed:
                painter.fillRect(box, faded(colours().card, 0.85))
            painter.setPen(QColor(colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        self.marks.append(mark)
        self.texts.append(text)

    def note(self, text: str, colour: Colour) -> None:
        """Add text in the top left corner of the plot."""

        def mark(painter: QPainter, view: Viewport) -> None:
            corner = Sketch()
            corner.text(view.x_range[0], view.y_range[1], text, colour, (0, 0))
            corner.paint(painter, view)

        self.marks.append(mark)
        self.texts.append(text)
