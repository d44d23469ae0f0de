"""The three ways to draw a fit: a curve over one input, a map over two, and predicted against actual."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.models.features import Features
from costfit_gui.core.models.landscape import Grid
from costfit_gui.core.models.problem import Regression
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.sigmoid import log_odds, sigmoid
from costfit_gui.state.player import ViewOptions
from costfit_gui.state.ranges import Range, padded
from costfit_gui.state.runner import Frame
from costfit_gui.ui.descent.base import overlays, run_colour, run_label
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.contours import contour_line
from costfit_gui.ui.drawing.sketch import Shape, Sketch
from costfit_gui.ui.drawing.strokes import Colour, Dash, pen, wash
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _

MOST_LIVE_ROWS = 400
CLASS_SHAPES: tuple[Shape, Shape] = ("circle", "triangle")


@dataclass(frozen=True, eq=False)
class DrawnFit:
    """A fit, and how to draw it."""

    features: Features
    theta: Floats
    colour: Colour
    dash: Dash = "solid"
    label: str = ""
    width: float = 1.5

    def scores(self, inputs: Floats) -> Floats:
        return self.features.scores(self.theta, inputs)

    def draw(self, sketch: Sketch, x: Floats, y: Floats) -> None:
        sketch.line(x, y, self.colour, self.width, self.dash, self.label)


def spread_out(count: int, most: int = MOST_LIVE_ROWS) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def _extent(*arrays: Floats) -> Range:
    return padded([end for array in arrays if len(array) for end in (array.min(), array.max())])


class FitView:
    """The drawing of one problem. `axes` may be set to other ranges before anything is drawn."""

    can_edit = True
    in_log_odds = False

    def __init__(self, problem: Regression, options: ViewOptions) -> None:
        self.problem, self.options = problem, options
        self.training, self.test = problem.data.selection.training, problem.data.selection.test
        self.has_classes = problem.data.spec.has_classes
        self.axes = self.natural_axes()

    def natural_axes(self) -> tuple[Axis, Axis]:
        raise NotImplementedError

    def places(self, rows: Rows, theta: Floats) -> tuple[Floats, Floats]:
        """Where rows are drawn."""
        raise NotImplementedError

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        raise NotImplementedError

    def threshold_height(self, threshold: float) -> float:
        return log_odds(threshold) if self.in_log_odds else threshold

    def column_axis(self, index: int, *values: Floats) -> Axis:
        column = self.problem.data.table.columns[index]
        coding = next((each for each in self.problem.data.selection.codings if each.column == index), None)
        names: tuple[tuple[float, str], ...] = ()
        if (
            coding
            and self.problem.data.table.columns[index].words
            and (self.has_classes or index != self.problem.data.spec.y)
        ):
            names = tuple(zip(coding.numbers, coding.labels, strict=True))
        return Axis(column.label, *_extent(*values), is_date=column.is_date, names=names)

    def input_axis(self, which: int) -> Axis:
        return self.column_axis(
            self.problem.data.spec.x[which], self.training.inputs[which], self.test.inputs[which]
        )

    def target_axis(self) -> Axis:
        return self.column_axis(self.problem.data.spec.columns[-1], self.training.y, self.test.y)

    @property
    def event_name(self) -> str:
        target = self.problem.data.selection.codings[-1]
        return f"{self.problem.data.table.columns[target.column].name} = {target.labels[1]}"

    def draw_rows(self, sketch: Sketch, rows: Rows, theta: Floats, *, is_test: bool = False) -> None:
        c, (x, y) = colours(), self.places(rows, theta)
        size = 8 if len(self.training) <= 60 else 6.5 if len(self.training) <= 400 else 4.5
        if self.has_classes:
            labels = self.problem.data.selection.codings[-1].labels
            for number, (colour, shape) in enumerate(zip(c.classes, CLASS_SHAPES, strict=True)):
                mine = rows.y == number
                name = (
                    ""
                    if is_test
                    else f"y = {number}" + f" ({labels[number]})" * (labels[number] != str(number))
                )
                sketch.dots(x[mine], y[mine], colour, size, shape, hollow=is_test, label=name)
            sketch.key(_("test rows (hollow)") if is_test else "", c.muted, "ring")
        elif is_test:
            sketch.dots(x, y, c.test, size, hollow=True, label=_("test rows"))
        else:
            sketch.dots(x, y, faded(c.data, 0.85), size, label=_("data"))

    def draw_data(self, sketch: Sketch, theta: Floats, most: int | None = None) -> None:
        for rows in (self.training, self.test):
            if len(rows):
                some = rows.pick(spread_out(len(rows), most)) if most else rows
                self.draw_rows(sketch, some, theta, is_test=rows is self.test)

    def backdrop(self, frame: Frame) -> Sketch:
        sketch = Sketch()
        if self.problem.terms.best and self.options.best_fit and not self.options.hide_curve:
            best = DrawnFit(*self.problem.terms.best, faded(colours().best, 0.75), "dash", _("best fit"))
            self.draw_model(sketch, best, frame.threshold)
        self.draw_data(sketch, frame.snapshot.theta)
        return sketch

    def other_runs(self, frame: Frame) -> Sketch:
        sketch = Sketch()
        for overlay in overlays(frame):
            if overlay.run.features and overlay.run.shares_axes_with(self.problem):
                theta = overlay.run.arrays[1][overlay.count - 1]
                self.draw_model(
                    sketch,
                    DrawnFit(overlay.run.features, theta, overlay.colour, overlay.dash),
                    frame.threshold,
                )
        return sketch

    def live(self, frame: Frame) -> Sketch:
        sketch = Sketch()
        theta, label = frame.snapshot.theta, self.model_label(frame)
        self.draw_model(
            sketch,
            DrawnFit(self.problem.terms.features, theta, run_colour(frame), label=label, width=2.5),
            frame.threshold,
        )
        return sketch

    def model_label(self, frame: Frame) -> str:
        return run_label(frame, _("this step"))


class FitCurve(FitView):
    def __init__(self, problem: Regression, options: ViewOptions) -> None:
        self.in_log_odds = problem.data.spec.has_classes and options.log_odds
        super().__init__(problem, options)

    def natural_axes(self) -> tuple[Axis, Axis]:
        x = self.input_axis(0)
        if self.in_log_odds:
            ends = np.array([[x.low, x.high]])
            reach = (
                np.abs(self.problem.terms.best[0].scores(self.problem.terms.best[1], ends)).max()
                if self.problem.terms.best
                else 10
            )
            reach = float(np.clip(np.nan_to_num(reach), 3, 30)) * 1.15
            return x, Axis(_("log-odds z"), -reach, reach)
        if self.has_classes:
            return x, Axis(f"P({self.event_name})", -0.08, 1.08)
        y = self.target_axis()
        # A run starts from the line y = 0, which should be in view unless that would flatten the data.
        low, high = padded([0, y.low, y.high], 0.04)
        return x, replace(y, low=low, high=high) if high - low < 2 * (
            y.high - y.low
        ) and not y.low < 0 < y.high else y

    def heights(self, z: Floats) -> Floats:
        return z if self.in_log_odds else self.problem.data.loss.model.predictions(z)

    def places(self, rows: Rows, theta: Floats) -> tuple[Floats, Floats]:
        # A certain class has infinite log-odds, so its rows sit at the edge.
        edge = self.axes[1].high * 0.95
        return rows.inputs[0], (2 * rows.y - 1) * edge if self.in_log_odds else rows.y

    @cached_property
    def _across(self) -> Floats:
        return np.linspace(*self.axes[0].span, 200)

    @cached_property
    def _some_rows(self) -> Rows:
        return self.training.pick(spread_out(len(self.training), 150))

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        is_straight = len(model.features.terms) <= 1 and (self.in_log_odds or not self.has_classes)
        across = self._across[[0, -1]] if is_straight else self._across
        model.draw(sketch, across, self.heights(model.scores(across[None])))

    def backdrop(self, frame: Frame) -> Sketch:
        sketch = super().backdrop(frame)
        if self.has_classes:
            sketch.rule(
                colours().muted, y=self.threshold_height(frame.threshold), dash="dot", label=_("threshold")
            )
        return sketch

    def live(self, frame: Frame) -> Sketch:
        sketch, rows, c = Sketch(), self._some_rows, colours()
        x, f = rows.inputs[0], self.problem.data.predict(frame.snapshot.theta, rows.inputs)
        is_whole = len(rows) == len(self.training)
        if self.options.squares and not self.problem.data.loss.is_likelihood and not self.in_log_odds:
            sketch.marks.append(lambda painter, view: _paint_squares(painter, view, x, rows.y, f))
            sketch.key(_("squared errors"), faded(c.error, 0.3), "area")
        elif self.options.residuals and not self.in_log_odds:
            label = _("errors") if is_whole else _("errors of {count} rows").format(count=len(rows))
            sketch.segments(x, rows.y, x, f, faded(c.error, 0.45), label=label)
        sketch.then(super().live(frame))
        if not self.has_classes and (f.max() < self.axes[1].low or f.min() > self.axes[1].high):
            sketch.note(_("This step is out of view"), run_colour(frame))
        return sketch


def _paint_squares(painter: QPainter, view: Viewport, x: Floats, y: Floats, f: Floats) -> None:
    """Square on the screen, so that areas compare as the squared errors do."""
    left, actual = view.to_pixels(x, y)
    sides = np.nan_to_num(view.to_pixels(x, f)[1] - actual).clip(-4000, 4000)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(pen(faded(colours().error, 0.5)))
    painter.setBrush(faded(colours().error, 0.12 if len(x) < 20 else 0.05))
    corners = zip(left.tolist(), actual.tolist(), sides.tolist(), strict=True)
    painter.drawRects([QRectF(px, py, side, side).normalized() for px, py, side in corners])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class FitMap(FitView):
    SIDE = 64

    def natural_axes(self) -> tuple[Axis, Axis]:
        return self.input_axis(0), self.input_axis(1)

    def places(self, rows: Rows, theta: Floats) -> tuple[Floats, Floats]:
        return rows.inputs[0], rows.inputs[1]

    def _scores(self, features: Features, theta: Floats) -> Grid:
        across, up = (np.linspace(*axis.span, self.SIDE) for axis in self.axes)
        z = features.scores(theta, np.reshape(np.meshgrid(across, up), (2, -1)))
        return Grid(across, up, np.nan_to_num(z).clip(-1e300, 1e300).reshape(self.SIDE, self.SIDE))

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        level = float(np.clip(log_odds(threshold), -50, 50))
        model.draw(sketch, *contour_line(self._scores(model.features, model.theta), level))

    def model_label(self, frame: Frame) -> str:
        return run_label(frame, _("boundary at P = {threshold}").format(threshold=f"{frame.threshold:g}"))

    def live(self, frame: Frame) -> Sketch:
        sketch, (zero, one) = Sketch(), colours().classes
        lean = 2 * sigmoid(self._scores(self.problem.terms.features, frame.snapshot.theta).values) - 1
        rgba = np.where(lean[..., None] > 0, wash(one, 0.24 * lean), wash(zero, -0.24 * lean))
        sketch.image(rgba, self.axes[0].span, self.axes[1].span)
        return sketch.then(super().live(frame))


class FitParity(FitView):
    can_edit = False

    def natural_axes(self) -> tuple[Axis, Axis]:
        target = self.target_axis()
        actual = replace(target, label=_("actual {column}").format(column=target.label))
        if self.has_classes:
            return replace(actual, low=-0.5, high=1.5, is_whole=True), Axis(
                f"P({self.event_name})", -0.05, 1.05
            )
        low, high = padded([0, target.low, target.high], 0.04)
        low, high = (low, high) if high - low < 2 * (target.high - target.low) else (target.low, target.high)
        return actual, replace(target, label=_("predicted"), low=low, high=high)

    def _across(self, rows: Rows) -> Floats:
        """Each class is spread sideways, the same way in every frame, so that its rows can be told apart."""
        return rows.y + (rows.indices * 0.6180339887 % 1 - 0.5) * 0.6 if self.has_classes else rows.y

    def places(self, rows: Rows, theta: Floats) -> tuple[Floats, Floats]:
        return self._across(rows), self.problem.data.predict(theta, rows.inputs)

    def draw_model(self, sketch: Sketch, model: DrawnFit, threshold: float) -> None:
        rows = self.training.pick(spread_out(len(self.training), 150))
        predictions = self.problem.data.loss.model.predictions(model.scores(rows.inputs))
        sketch.dots(self._across(rows), predictions, faded(model.colour, 0.6), 3.5, "square")

    def backdrop(self, frame: Frame) -> Sketch:
        sketch, c = Sketch(), colours()
        if self.has_classes:
            sketch.rule(c.muted, y=frame.threshold, dash="dot", label=_("threshold"))
        else:
            sketch.line(self.axes[0].span, self.axes[0].span, c.best, 1.5, "dash", _("predicted = actual"))
        if len(self.training) > MOST_LIVE_ROWS:
            shown = _("{count} of {total} rows").format(count=MOST_LIVE_ROWS, total=f"{len(self.training):,}")
            sketch.key(shown, c.card, "none")
        return sketch

    def live(self, frame: Frame) -> Sketch:
        sketch = Sketch()
        self.draw_data(sketch, frame.snapshot.theta, MOST_LIVE_ROWS)
        sketch.key(run_label(frame, ""), run_colour(frame), "none")
        return sketch


def view_of(problem: Regression, options: ViewOptions) -> FitView:
    inputs = len(problem.data.spec.x)
    is_map = inputs == 2 and problem.data.spec.has_classes
    return (FitCurve if inputs == 1 else FitMap if is_map else FitParity)(problem, options)
