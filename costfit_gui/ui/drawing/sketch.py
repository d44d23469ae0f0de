"""A list of marks in data coordinates. Marks may lie anywhere, or be NaN: what cannot be seen is skipped."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap, QPolygonF

from costfit_gui.core.basics import Floats
from costfit_gui.core.costs import blocks
from costfit_gui.ui.drawing.viewport import Axis, Viewport, clip_segments
from costfit_gui.ui.theme import colours, faded

Colour = str | QColor
Shape = Literal["circle", "triangle", "square", "diamond", "star", "ring"]
Dash = Literal["solid", "dash", "dot", "dashdot"]

MOST_DOTS = 5000
DENSITY_CELLS = 240, 130
# Qt strokes a long zigzag hundreds of times slower with a wide pen than with a thin one.
LONGEST_WIDE_LINE = 2500
DASHES = {
    "solid": Qt.PenStyle.SolidLine,
    "dash": Qt.PenStyle.DashLine,
    "dot": Qt.PenStyle.DotLine,
    "dashdot": Qt.PenStyle.DashDotLine,
}


@dataclass(frozen=True)
class Key:
    """An entry of the legend: a shape, a dash, "arrow", "area" or "none"."""

    text: str
    colour: int
    style: str


def _floats(*arrays: ArrayLike) -> list[Floats]:
    return list(np.broadcast_arrays(*(np.atleast_1d(np.asarray(a, dtype=np.float64)) for a in arrays)))


def pen(colour: Colour, width: float = 1, dash: Dash = "solid") -> QPen:
    return QPen(QColor(colour), width, DASHES[dash], Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def polygon(x: Floats, y: Floats) -> QPolygonF:
    result: QPolygonF = pg.functions.create_qpolygonf(len(x))
    pg.functions.ndarray_from_qpolygonf(result)[:] = np.column_stack([x, y])
    return result


@lru_cache(maxsize=256)
def stamp(shape: str, rgba: int, size: float, is_hollow: bool, card: str, scale: float) -> QPixmap:
    side = int(size * 1.5) + 4
    pixmap = QPixmap(round(side * scale), round(side * scale))
    pixmap.setDevicePixelRatio(scale)
    pixmap.fill(Qt.GlobalColor.transparent)
    colour, radius = QColor.fromRgba(rgba), size / 2
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        is_hollow |= shape == "ring"
        rim = pen(card, 0.7) if size > 5.5 else QPen(Qt.PenStyle.NoPen)
        painter.setPen(pen(colour, 1.6) if is_hollow else rim)
        painter.setBrush(QColor(Qt.GlobalColor.transparent) if is_hollow else colour)
        if shape in ("circle", "ring"):
            painter.drawEllipse(QPointF(), radius, radius)
        else:
            corners = {"triangle": 3, "square": 4, "diamond": 4, "star": 10}[shape]
            angles = 2 * np.pi * (np.arange(corners) + (shape == "square") / 2) / corners
            radii = 1.3 * radius * np.resize([1, 0.45 if shape == "star" else 1], corners)
            painter.drawPolygon(polygon(radii * np.sin(angles), -radii * np.cos(angles)))
    return pixmap


def _stroke(painter: QPainter, view: Viewport, ends: Floats, style: QPen, is_joined: bool) -> None:
    """`ends` holds x0, y0, x1, y1 in pixels, a column for each segment."""
    ends = clip_segments(ends, view.rect)
    if not ends.size:
        return
    style.setWidthF(style.widthF() * view.zoom)
    if np.abs(ends[2:] - ends[:2]).sum() > LONGEST_WIDE_LINE:
        style.setWidthF(1)
        style.setStyle(Qt.PenStyle.SolidLine)
        style.setCosmetic(painter.deviceTransform().m11() <= 2)
    x, y = ends[0::2].T.ravel(), ends[1::2].T.ravel()
    connect = np.resize([True, False], len(x))
    if is_joined:
        is_repeat = np.append(np.all(np.abs(ends[2:, :-1] - ends[:2, 1:]) < 1e-6, axis=0), False)
        keep = np.column_stack([np.ones_like(is_repeat), ~is_repeat]).ravel()
        x, y, connect = x[keep], y[keep], connect[keep]
    painter.strokePath(pg.arrayToQPath(x, y, connect=connect, finiteCheck=False), style)


def _distinct(x: Floats, y: Floats, pixels: float) -> tuple[Floats, Floats]:
    """Without the points that fall where the one before did. The last always stays."""
    keep = np.ones(len(x), dtype=np.bool_)
    keep[1:-1] = (np.diff(x[:-1] // pixels) != 0) | (np.diff(y[:-1] // pixels) != 0)
    return x[keep], y[keep]


def image_of(rgba: NDArray[np.uint8]) -> QImage:
    rgba = np.ascontiguousarray(rgba)
    return QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888).copy()


def wash(colour: Colour, opacity: Floats) -> NDArray[np.uint8]:
    """An RGBA array of one colour."""
    rgba, solid = np.empty((*opacity.shape, 4), dtype=np.uint8), QColor(colour)
    rgba[..., :3] = solid.red(), solid.green(), solid.blue()
    rgba[..., 3] = 255 * np.nan_to_num(opacity).clip(0, 1)
    return rgba


class Sketch:
    def __init__(self) -> None:
        self.marks: list[Callable[[QPainter, Viewport], None]] = []
        self.keys: list[Key] = []
        self.texts: list[str] = []
        """What is written on it, for screen readers."""

    @np.errstate(all="ignore")
    def paint(self, painter: QPainter, view: Viewport) -> None:
        for mark in self.marks:
            mark(painter, view)

    def then(self, other: "Sketch") -> "Sketch":
        """With the other's marks on top."""
        self.marks += other.marks
        self.keys += other.keys
        self.texts += other.texts
        return self

    def key(self, label: str, colour: Colour, style: str) -> None:
        if label:
            self.keys.append(Key(label, QColor(colour).rgba(), style))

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
            px, py = _distinct(*view.to_pixels(*_floats(x, y)), 2)
            _stroke(
                painter, view, np.array([px[:-1], py[:-1], px[1:], py[1:]]), pen(colour, width, dash), True
            )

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
            _stroke(
                painter,
                view,
                np.array([*view.to_pixels(a, b), *view.to_pixels(c, d)]),
                pen(colour, width),
                False,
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
        """A line across the whole plot, at `x` or at `y`."""

        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = view.to_pixels(
                *_floats(view.x_range if x is None else [x, x], view.y_range if y is None else [y, y])
            )
            _stroke(
                painter, view, np.array([px[:1], py[:1], px[1:], py[1:]]), pen(colour, width, dash), False
            )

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
        """Past MOST_DOTS they are drawn as a density."""
        across, up = _floats(x, y)

        @lru_cache(maxsize=1)
        def density(x_axis: Axis, y_axis: Axis) -> QImage:
            return _density(across, up, x_axis, y_axis, colour)

        def mark(painter: QPainter, view: Viewport) -> None:
            if len(across) > MOST_DOTS:
                painter.drawImage(view.rect, density(view.x_axis, view.y_axis))
                return
            px, py = view.to_pixels(across, up)
            is_seen = view.contains(px, py, margin=size)
            px, py = _distinct(px[is_seen], py[is_seen], 1)
            scale = painter.deviceTransform().m11()
            pixmap = stamp(shape, QColor(colour).rgba(), size * view.zoom, hollow, colours().card, scale)
            half = pixmap.width() / scale / 2
            for left, top in zip((px - half).tolist(), (py - half).tolist(), strict=True):
                painter.drawPixmap(QPointF(left, top), pixmap)

        self.marks.append(mark)
        self.key(label, colour, "ring" if hollow else shape)

    def area(
        self, x: ArrayLike, y: ArrayLike, fill: Colour, outline: Colour | None = None, label: str = ""
    ) -> None:
        """A filled polygon, or one for each row where x and y have two dimensions."""

        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = (np.atleast_2d(p).clip(-1e4, 1e4) for p in view.to_pixels(*_floats(x, y)))
            painter.setPen(pen(outline) if outline else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(fill))
            for row in np.flatnonzero(~np.isnan(px + py).any(axis=1)):
                painter.drawPolygon(polygon(px[row], py[row]))

        self.marks.append(mark)
        self.key(label, fill, "area")

    def image(self, rgba: NDArray[np.uint8], x_range: Any, y_range: Any, *, smooth: bool = True) -> None:
        """Row 0 is at the bottom."""
        picture = image_of(rgba[::-1])

        def mark(painter: QPainter, view: Viewport) -> None:
            (left, right), (bottom, top) = view.to_pixels(*_floats(x_range, y_range))
            if max(abs(left), abs(right), abs(top), abs(bottom)) < 1e5:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
                painter.drawImage(QRectF(left, top, right - left, bottom - top), picture)

        self.marks.append(mark)

    def arrow(self, x0: float, y0: float, x1: float, y1: float, colour: Colour, label: str = "") -> None:
        def mark(painter: QPainter, view: Viewport) -> None:
            px, py = view.to_pixels(*_floats([x0, x1], [y0, y1]))
            tip, along = complex(px[1], py[1]), complex(px[1] - px[0], py[1] - py[0])
            if 3 < abs(along.real) + abs(along.imag) < 1e100:
                back = along / abs(along) * min(9 * view.zoom, abs(along))
                neck = tip - 0.8 * back
                _stroke(
                    painter, view, np.array([px[:1], py[:1], [neck.real], [neck.imag]]), pen(colour, 2), False
                )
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
        """Plain text, kept inside the plot. `align` is its part at (x, y): (0, 1) is the bottom left."""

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
        """Text in the top left corner."""

        def mark(painter: QPainter, view: Viewport) -> None:
            corner = Sketch()
            corner.text(view.x_range[0], view.y_range[1], text, colour, (0, 0))
            corner.paint(painter, view)

        self.marks.append(mark)
        self.texts.append(text)


def _density(x: Floats, y: Floats, x_axis: Axis, y_axis: Axis, colour: Colour) -> QImage:
    """A fixed grid of cells, so that a resized plot need not count its points again."""
    width, height = DENSITY_CELLS
    # A border of one cell collects what lies outside.
    grid = Viewport(QRectF(1, 1, width, height), x_axis.span, y_axis.span, x_axis, y_axis)
    counts = np.zeros((height + 2) * (width + 2), dtype=np.intp)
    for part in blocks(len(x), 65_536):
        columns, rows = (
            np.fmin(np.fmax(pixels, 0), size + 1).astype(np.int32)
            for pixels, size in zip(grid.to_pixels(x[part], y[part]), DENSITY_CELLS, strict=True)
        )
        counts += np.bincount(rows * (width + 2) + columns, minlength=len(counts))
    seen = counts.reshape(height + 2, -1)[1:-1, 1:-1]
    return image_of(
        wash(colour, np.where(seen > 0, 0.3 + 0.55 * np.log1p(seen) / np.log1p(max(seen.max(), 1)), 0))
    )
