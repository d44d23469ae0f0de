"""From data to pixels, for whole arrays. Qt is slow, or wrong, with coordinates far outside the plot."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.state.running.ranges import Range
from costfit_gui.ui.drawing.axis import Axis

FAR_PIXELS = 1e12
LEAST_CHANGE = 1e-9
"""This many pixels stand in for 0 along a horizontal or vertical segment, so that clipping can divide."""
NEAREST_SHARE = 1e-9
"""A straight piece is sampled this close to its ends, where a log axis bends it most."""


@dataclass(frozen=True, eq=False)
class Viewport:
    """Maps data coordinates on two axes to the pixels of a rectangle."""

    rect: QRectF
    x_axis: Axis
    y_axis: Axis
    zoom: float = 1.0
    """Lines and dots are enlarged by this factor, so that they grow with the text."""
    is_paper: bool = False
    draws_lines_as_curves: bool = False
    """An axis was made logarithmic after the marks were drawn, so their straight pieces are curves."""

    @property
    def x_range(self) -> Range:
        return self.x_axis.unscaled(self.x_axis.span[0]), self.x_axis.unscaled(self.x_axis.span[1])

    @property
    def y_range(self) -> Range:
        return self.y_axis.unscaled(self.y_axis.span[0]), self.y_axis.unscaled(self.y_axis.span[1])

    @np.errstate(all="ignore")
    def to_pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        (left, right), (bottom, top), rect = self.x_axis.span, self.y_axis.span, self.rect
        px = (self.x_axis.scaled(x) - left) * (rect.width() / (right - left)) + rect.left()
        py = (self.y_axis.scaled(y) - bottom) * (-rect.height() / (top - bottom)) + rect.bottom()
        return px, py

    def path_to_pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        if self.draws_lines_as_curves and 1 < x.shape[-1] <= 500 and x.ndim == 1:
            near = np.geomspace(NEAREST_SHARE, 0.5, max(20, 2000 // len(x)))
            shares = (np.arange(len(x) - 1)[:, None] + [0, *near, *(1 - near[::-1])]).ravel()
            x, y = (np.interp(shares, np.arange(len(x)), each) for each in (x, y))
        return self.to_pixels(x, y)

    def contains(self, px: Floats, py: Floats, margin: float = 0) -> Flags:
        rect = self.rect.adjusted(-margin, -margin, margin, margin)
        return (px >= rect.left()) & (px <= rect.right()) & (py >= rect.top()) & (py <= rect.bottom())


def clip_segments(ends: Floats, rect: QRectF) -> Floats:
    """Clip segments to just outside the rectangle (Liang–Barsky), and drop those that miss it."""
    low = np.array([[rect.left() - 10], [rect.top() - 10]])
    high = np.array([[rect.right() + 10], [rect.bottom() + 10]])
    start, end = ends[:2], ends[2:]
    if np.all((np.minimum(start, end) >= low) & (np.maximum(start, end) <= high)):
        return ends
    start, end = start.clip(-FAR_PIXELS, FAR_PIXELS), end.clip(-FAR_PIXELS, FAR_PIXELS)
    change = np.where(end == start, LEAST_CHANGE, end - start)
    to_low, to_high = (low - start) / change, (high - start) / change
    enters = np.maximum(np.minimum(to_low, to_high).max(axis=0), 0)
    leaves = np.minimum(np.maximum(to_low, to_high).min(axis=0), 1)
    return np.vstack([start + enters * change, start + leaves * change])[:, enters < leaves]
