"""A 3-D surface drawn with QPainter, as lab PCs often have no working OpenGL."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtGui import QColor, QPainter

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.landscape import Grid
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import pen, polygon
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours, tint

CELLS = 24
SHADES = 24
HEIGHT = 1.5
SCREEN_AXES = Axis("", -1.95, 1.75), Axis("", -1.42, 1.3)


@dataclass(frozen=True)
class Camera:
    """An orthographic projection of three axes onto the screen, turned and tilted by angles in radians."""

    axes: tuple[Axis, Axis, Axis]
    turn: float
    tilt: float

    def in_box(self, *values: ArrayLike) -> list[Floats]:
        """Scale x, y and z so that each axis runs from −1 to 1."""
        return [
            2 * (np.asarray(each, dtype=np.float64) - axis.span[0]) / (axis.span[1] - axis.span[0]) - 1
            for each, axis in zip(values, self.axes, strict=True)
        ]

    def look(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Return the screen x, the screen y and the depth along the floor of points scaled to −1…1."""
        x, y, z = np.broadcast_arrays(x, y, z)
        across = x * np.cos(self.turn) - y * np.sin(self.turn)
        away = x * np.sin(self.turn) + y * np.cos(self.turn)
        return across, away * np.sin(self.tilt) * 0.9 + z * HEIGHT / 2 * np.cos(self.tilt), away

    @np.errstate(all="ignore")
    def project(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats]:
        return self.look(*self.in_box(x, y, z))[:2]


def surface_sketch(grid: Grid, camera: Camera) -> Sketch:
    sketch, c = Sketch(), colours()
    _draw_box(sketch, camera)
    stride = max(1, (len(grid.across) - 1) // CELLS)
    x, y = np.meshgrid(grid.across[::stride], grid.up[::stride])
    x, y, z = camera.in_box(x, y, grid.values[::stride, ::stride])
    z = z.clip(-1, 1)
    across, up, away, z = (
        np.stack([a[:-1, :-1], a[:-1, 1:], a[1:, 1:], a[1:, :-1]], axis=-1).reshape(-1, 4)
        for a in (*camera.look(x, y, z), z)
    )
    order = [cell for cell in np.argsort(-away.mean(axis=1)).tolist() if not np.isnan(z[cell]).any()]
    levels = np.sqrt((np.nan_to_num(z).mean(axis=1) + 1) / 2)
    shades = [QColor(tint(c.model, 0.42 - 0.38 * shade / SHADES)) for shade in range(SHADES + 1)]
    outline = pen(tint(c.muted, 0.5), 0.6)

    def paint_mesh(painter: QPainter, view: Viewport) -> None:
        px, py = view.to_pixels(across, up)
        painter.setPen(outline)
        for cell in order:
            painter.setBrush(shades[int(levels[cell] * SHADES)])
            painter.drawConvexPolygon(polygon(px[cell], py[cell]))

    sketch.marks.append(paint_mesh)
    return sketch.then(_labels(camera))


def _draw_box(sketch: Sketch, camera: Camera) -> None:
    c = colours()
    sketch.area(*camera.look([-1, 1, 1, -1], [-1, -1, 1, 1], -1)[:2], c.grid, c.border)
    x, y = _leftmost_corner(camera)
    sketch.line(*camera.look(x, y, [-1, 1])[:2], c.muted, 1)


def _leftmost_corner(camera: Camera) -> tuple[int, int]:
    return -1 if np.cos(camera.turn) > 0 else 1, 1 if np.sin(camera.turn) > 0 else -1


def _labels(camera: Camera) -> Sketch:
    """Draw ticks and names along the two nearest edges of the floor, and up the leftmost corner."""
    sketch, c = Sketch(), colours()
    near_x, near_y = (-1 if np.sin(camera.turn) > 0 else 1), (-1 if np.cos(camera.turn) > 0 else 1)

    def put(
        x: float, y: float, z: float, text: str, colour: str, align: tuple[float, float] = (0.5, 0.5)
    ) -> None:
        across, up, _away = camera.look(x, y, z)
        sketch.text(float(across), float(up), text, colour, align, boxed=False)

    for which, axis in enumerate(camera.axes):
        low, high = axis.span
        ticks = [(2 * (place - low) / (high - low) - 1, text) for place, text in axis.ticks(5)]
        if which == 2:
            for place, text in ticks:
                if place > -0.8:
                    put(*_leftmost_corner(camera), place, text, c.muted, (1, 0.5))
            put(*_leftmost_corner(camera), 1.02, axis.label, c.text, (0, 1))
            continue
        marks = [(place, 1.2, text, c.muted) for place, text in ticks if abs(place) < 0.9]
        for along, out, text, colour in [*marks, (0, 1.62, axis.label, c.text)]:
            x, y = (along, near_y * out) if which == 0 else (near_x * out, along)
            put(x, y, -1, text, colour)
    return sketch
