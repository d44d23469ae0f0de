"""From data to pixels: ranges, ticks and clipping."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from costfit_gui.core.basics import Flags, Floats
from costfit_gui.core.digits import shown

Range = tuple[float, float]
FAR_PIXELS = 1e12
DATE_RANGE = (-700_000, 2_900_000)  # The years 53 to 9909, in days since 1970.


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    is_log: bool = False
    is_date: bool = False
    is_whole: bool = False
    names: tuple[tuple[float, str], ...] = ()
    """Ticks to show in place of numbers."""

    def over(self, ends: Range) -> "Axis":
        return replace(self, low=ends[0], high=ends[1])

    def scaled(self, values: ArrayLike) -> Floats:
        """On a log axis, 0 and below lie far beyond the low end."""
        values = np.asarray(values, dtype=np.float64)
        return np.log10(np.maximum(values, 1e-320)) if self.is_log else values

    @property
    def span(self) -> Range:
        """The scaled ends, finite and apart whatever was asked for."""
        low, high = np.nan_to_num(self.scaled([self.low, self.high])).clip(-1e300, 1e300).tolist()
        least = max(1e-12 * abs(low), 1e-290)
        if high - low >= least:
            return low, high
        half = 0.5 if self.is_log or not low else abs(low) / 10
        return low - half, low + half

    def unscaled(self, value: float) -> float:
        return float(10 ** min(value, 305)) if self.is_log else value

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Scaled places and their texts."""
        low, high = self.span
        if self.names:
            return [(float(self.scaled(value)), name) for value, name in self.names]
        if self.is_log and high - low >= 1.5:
            return [(power, shown(10.0**power)) for power in round_values(low, high, most, whole=True)]
        if self.is_date and DATE_RANGE[0] < low < high < DATE_RANGE[1]:
            return _date_ticks(low, high, most)
        values = round_values(self.unscaled(low), self.unscaled(high), most, self.is_whole)
        digits = next(
            (
                d
                for d in range(3, 16)
                if all(math.isclose(float(f"{v:.{d}g}"), v, rel_tol=1e-14) for v in values)
            ),
            15,
        )
        return [(float(self.scaled(value)), shown(value, digits)) for value in values]


def round_values(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    rough = max((high - low) / max(most, 2), float(whole), 1e-300)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _date_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    unit, days, room = next(
        each
        for each in (("Y", 365.2425, 1), ("M", 30.436875, 1.5), ("D", 1, 2), ("m", 1 / 1440, 3))
        if high - low > 3 * each[1] or each[0] == "m"
    )
    counts = round_values(low / days, high / days, int(most / room), whole=True)
    dates = np.array(counts, dtype=np.int64).astype(f"datetime64[{unit}]")
    places = dates.astype("datetime64[m]").astype(np.int64) / 1440
    return [(float(place), str(date).replace("T", " ")) for place, date in zip(places, dates, strict=True)]


def padded(values: ArrayLike, share: float = 0.07) -> Range:
    """A range with a margin around the finite values."""
    array = np.asarray(values, dtype=np.float64)
    array = array[np.isfinite(array)]
    if not array.size:
        return 0.0, 1.0
    low, high = float(max(array.min(), -1e300)), float(min(array.max(), 1e300))
    margin = share * (high - low) if high > low else abs(high) / 5 or 1.0
    return low - margin, high + margin


def steady(old: Range | None, wanted: Range, slack: float = 0.05) -> Range:
    """Keep a range for as long as it serves, so that axes move in rare jumps."""
    if old is None:
        return wanted
    width = wanted[1] - wanted[0]
    covers = old[0] <= wanted[0] + slack * width and wanted[1] - slack * width <= old[1]
    return old if covers and old[1] - old[0] < 2.5 * width else wanted


def zoomed(span: Range, centre: float, notches: float) -> Range:
    """A turn of the wheel, about the point under the mouse."""
    scale = 0.8**notches
    low, high = (centre + (end - centre) * scale for end in span)
    return (low, high) if max(1e-9 * abs(centre), 1e-90) < high - low < 1e90 else span


@dataclass(frozen=True, eq=False)
class Viewport:
    rect: QRectF
    x_span: Range
    y_span: Range
    x_axis: Axis
    y_axis: Axis
    zoom: float = 1.0
    """Lines and dots grow with the text."""

    @property
    def x_range(self) -> Range:
        return self.x_axis.unscaled(self.x_span[0]), self.x_axis.unscaled(self.x_span[1])

    @property
    def y_range(self) -> Range:
        return self.y_axis.unscaled(self.y_span[0]), self.y_axis.unscaled(self.y_span[1])

    @np.errstate(all="ignore")
    def to_pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        (left, right), (bottom, top), rect = self.x_span, self.y_span, self.rect
        px = (self.x_axis.scaled(x) - left) * (rect.width() / (right - left)) + rect.left()
        py = (self.y_axis.scaled(y) - bottom) * (-rect.height() / (top - bottom)) + rect.bottom()
        return px, py

    def to_data(self, point: QPointF) -> tuple[float, float]:
        """A point outside the plot is moved to its edge."""
        across = (point.x() - self.rect.left()) / max(self.rect.width(), 1)
        up = (self.rect.bottom() - point.y()) / max(self.rect.height(), 1)
        x, y = float(np.interp(across, (0, 1), self.x_span)), float(np.interp(up, (0, 1), self.y_span))
        return self.x_axis.unscaled(x), self.y_axis.unscaled(y)

    def contains(self, px: Floats, py: Floats, margin: float = 0) -> Flags:
        rect = self.rect.adjusted(-margin, -margin, margin, margin)
        return (px >= rect.left()) & (px <= rect.right()) & (py >= rect.top()) & (py <= rect.bottom())


def clip_segments(ends: Floats, rect: QRectF) -> Floats:
    """The parts of segments near the plot. Qt is slow, or wrong, with coordinates far outside it."""
    low = np.array([[rect.left() - 10], [rect.top() - 10]])
    high = np.array([[rect.right() + 10], [rect.bottom() + 10]])
    start, end = ends[:2], ends[2:]
    if np.all((np.minimum(start, end) >= low) & (np.maximum(start, end) <= high)):
        return ends
    start, end = start.clip(-FAR_PIXELS, FAR_PIXELS), end.clip(-FAR_PIXELS, FAR_PIXELS)
    change = np.where(end == start, 1e-9, end - start)
    to_low, to_high = (low - start) / change, (high - start) / change
    enters = np.maximum(np.minimum(to_low, to_high).max(axis=0), 0)
    leaves = np.minimum(np.maximum(to_low, to_high).min(axis=0), 1)
    return np.vstack([start + enters * change, start + leaves * change])[:, enters < leaves]
