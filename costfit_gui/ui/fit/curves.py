"""A fit as a curve over one input, or as one curve for each word of a category."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from costfit_gui.core.arrays import Floats, Indices, spread_out
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Rows, RowSet
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.running.runner import Frame
from costfit_gui.ui.descent.base import run_colour
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import Colour, pen
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, SHAPES, DrawnFit, FitView, dot_size, draw_group, jitter
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _
from costfit_gui.words.models import words_of


@np.errstate(all="ignore")
def poles_of(heights: Floats) -> Indices:
    """Return each point after which a curve jumps back, between two stretches that steepen towards it."""
    if len(heights) < 6:
        return np.zeros(0, np.intp)
    far_before, before, jump, after, far_after = sliding_window_view(np.diff(heights), 5).T
    jumps_back = (before * after > 0) & (jump / (before + after) < -1)
    return np.flatnonzero(jumps_back & (before / far_before > 2) & (after / far_after > 2)) + 2


class FitCurve(FitView):
    """Draws the data and the model as a curve over one input."""

    along = 0
    """This is the index of the input on the horizontal axis."""
    has_y_upwards = True

    def __init__(self, problem: Fit, options: ViewOptions) -> None:
        self.in_log_odds = problem.data.spec.has_classes and options.log_odds
        super().__init__(problem, options)

    def natural_axes(self) -> tuple[Axis, Axis]:
        x = self.input_axis(self.along)
        if self.in_log_odds:
            ends = np.array([[x.low, x.high]])
            reach = (
                np.abs(self.problem.data.best[0].scores(self.problem.data.best[1], ends)).max()
                if self.problem.data.best
                else 10
            )
            reach = float(np.clip(np.nan_to_num(reach), 3, 30)) * 1.15
            return x, Axis(_("log-odds z"), -reach, reach)
        if self.has_classes:
            return x, Axis(f"P({self.event_name})", -0.08, 1.08, is_jittered=True)
        y = self.target_axis()
        # A run from zeros starts at y = 0, which should be in view unless that would flatten the data.
        low, high = padded([0, y.low, y.high], 0.04)
        if self.problem.default_start.any():
            return x, y
        return x, replace(y, low=low, high=high) if high - low < 2 * (
            y.high - y.low
        ) and not y.low < 0 < y.high else y

    def heights(self, z: Floats) -> Floats:
        return z if self.in_log_odds else self.problem.data.loss.link.predictions(z)

    def curve_heights(self, z: Floats) -> Floats:
        """Return the heights along a curve, with a gap at each pole, so that no line is drawn across it."""
        heights = np.array(self.heights(z), np.float64)
        heights[poles_of(heights)] = np.nan
        return heights

    def band_heights(self, ends: Floats, curve: Floats) -> Floats:
        """Return the heights of a band's two edges, with a gap wherever its curve has one."""
        return np.where(np.isnan(curve), np.nan, self.heights(ends))

    def places(self, rows: Rows, theta: Floats) -> tuple[Floats, Floats]:
        # A certain class has infinite log-odds, so its rows sit at the edge.
        edge = self.axes[1].high * 0.95
        is_crowded = self.has_classes and len(self.training) > MOST_LIVE_ROWS
        y = rows.y + 0.1 * jitter(rows) if is_crowded else rows.y
        return rows.inputs[self.along], (2 * y - 1) * edge if self.in_log_odds else y

    @cached_property
    def _across(self) -> Floats:
        return np.linspace(*self.axes[0].span, words_of(self.problem.data.spec).curve_points)

    @cached_property
    def _some_rows(self) -> Rows:
        return self.training.pick(spread_out(len(self.training), 150))

    def curves(self) -> list[tuple[Floats, Colour]]:
        """Return the inputs along each curve, and the curve's colour in a finished figure."""
        return [(self._across[None], colours().model)]

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        is_straight = model.predictor.is_straight and (self.in_log_odds or not self.has_classes)
        across = self._across[[0, -1]] if is_straight else self._across
        model.draw(sketch, across, self.curve_heights(model.scores(across[None])))

    def backdrop(self, frame: Frame) -> Sketch:
        sketch = super().backdrop(frame)
        if self.has_classes:
            sketch.rule(
                colours().muted, y=self.threshold_height(frame.threshold), dash="dot", label=_("threshold")
            )
        return sketch

    def live(self, frame: Frame) -> Sketch:
        sketch, rows, c = Sketch(), self._some_rows, colours()
        x, f = rows.inputs[self.along], self.problem.data.predict(frame.snapshot.theta, rows.inputs)
        is_whole = len(rows) == len(self.training)
        if self.options.squares and not self.problem.data.loss.is_likelihood and not self.in_log_odds:
            sketch.marks.append(lambda painter, view: _paint_squares(painter, view, x, rows.y, f))
            sketch.key(_("squared errors"), faded(c.error, 0.3), "area")
        elif self.options.residuals and not self.in_log_odds:
            label = (
                _("residuals") if is_whole else _("residuals, drawn for {count} rows").format(count=len(rows))
            )
            sketch.segments(x, rows.y, x, f, faded(c.error, 0.45), label=label)
        sketch.then(super().live(frame))
        if not self.has_classes and (f.max() < self.axes[1].low or f.min() > self.axes[1].high):
            sketch.note(_("This step is out of view"), run_colour(frame))
        return sketch


class FitGroups(FitCurve):
    """Draws one curve over a numeric input for each value of a category."""

    can_edit, has_groups = False, True

    def __init__(self, problem: Fit, options: ViewOptions) -> None:
        (self._category,) = problem.data.selection.categories
        (self._indicators,) = problem.data.selection.training.categories
        self.along = 0 if self._indicators.start else self._indicators.stop
        super().__init__(problem, options)

    def curves(self) -> list[tuple[Floats, Colour]]:
        switches = np.eye(len(self._category.labels))[:, 1:, None].repeat(len(self._across), axis=2)
        return [
            (np.insert(each, self.along, self._across, axis=0), colour)
            for each, colour in zip(switches, colours().series, strict=False)
        ]

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        for inputs, _colour in self.curves():
            model.draw(sketch, self._across, model.scores(inputs))

    def draw_rows(self, sketch: Sketch, rows: Rows, theta: Floats, rowset: RowSet) -> None:
        groups = np.arange(1, len(self._category.labels)) @ rows.inputs[self._indicators]
        for number, label in enumerate(self._category.labels):
            x, y = self.places(rows.pick(groups == number), theta)
            colour, shape = faded(colours().series[number], 0.8), SHAPES[number % len(SHAPES)]
            draw_group(sketch, x, y, colour, dot_size(len(self.training)) - 1, shape, rowset, label)


def _paint_squares(painter: QPainter, view: Viewport, x: Floats, y: Floats, f: Floats) -> None:
    """Paint each residual as a square in pixels, so that areas compare as the squared errors do."""
    left, actual = view.to_pixels(x, y)
    sides = np.nan_to_num(view.to_pixels(x, f)[1] - actual).clip(-4000, 4000)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(faded(colours().error, 0.5)))
    painter.setBrush(faded(colours().error, 0.12 if len(x) < 20 else 0.05))
    widths = np.where(view.contains(left + sides, actual), sides, -sides)  # Turn inwards at the plot's edge.
    boxes = np.column_stack([left, actual, widths, sides]).tolist()
    painter.drawRects([QRectF(*each).normalized() for each in boxes])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
