"""An expectation, worked out as a sum: of the predictions at the marker, or of a typed list."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent

from costfit_gui.core.arrays import Floats
from costfit_gui.core.bias_variance.expectation import Distribution, typed_distribution
from costfit_gui.core.bias_variance.study import Study
from costfit_gui.core.digits import shown
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain, placed
from costfit_gui.state.running.ranges import Range, padded, steady
from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance.base import StudyPanel, part_colour
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.live_panel import LivePanel
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import column, scrolling
from costfit_gui.words.bias_variance import expectation_sum, marker_place
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _, ngettext

BINS = 35
PROBABILITIES = -0.03, 1.03
# Heights above the tallest bar, where the spread and the bias are marked.
SPREAD_HEIGHT, BIAS_HEIGHT, TOP = 1.12, 1.3, 1.45
SAME_PREDICTION = 1e-9
"""Predictions within this share of their size differ only by rounding, and belong in one bar."""


class SteadyFormulas(FormulaView):
    """A formula view that never shrinks while its width stays, so the plot above holds still in a drag."""

    _tallest = 0

    def sizeHint(self) -> QSize:
        self._tallest = max(self._tallest, super().sizeHint().height())
        return QSize(0, self._tallest)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._tallest = 0
            self.updateGeometry()


def _marks(distribution: Distribution, symbol: str, tallest: float) -> Sketch:
    sketch, mean, spread = Sketch(), distribution.expectation, distribution.spread
    sketch.rule(part_colour("bias_squared"), x=mean, width=2.5, dash="solid", label=f"E[{symbol}]")
    if distribution.truth is not None:
        sketch.rule(colours().best, x=distribution.truth, width=2, label=_("truth"))
        height = BIAS_HEIGHT * tallest
        label = _("bias {value}").format(value=shown(distribution.bias or 0, 4))
        sketch.arrow(distribution.truth, height, mean, height, part_colour("bias_squared"), label)
    height, label = SPREAD_HEIGHT * tallest, _("spread ±{value}").format(value=shown(spread, 4))
    for end in (mean - spread, mean + spread):
        sketch.arrow(mean, height, end, height, part_colour("variance"), label)
    return sketch


def bars(sketch: Sketch, left: Floats, right: Floats, heights: Floats) -> None:
    floor = np.zeros_like(heights)
    x, y = np.column_stack([left, right, right, left]), np.column_stack([floor, floor, heights, heights])
    sketch.area(x, y, faded(part_colour("variance"), 0.45))


class PredictionsPanel(StudyPanel):
    """Shows a histogram of the fits' predictions at the marker, and works out their expectation."""

    name = "predictions"

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("At the marker"), _("What each fit predicts at the marker"))
        self.plot, self.formulas = self.new_plot(), SteadyFormulas(_("Expectation"))
        self.plot.canvas.setMinimumHeight(11 * self.fontMetrics().height() // 2)
        self.printed.append(self.formulas)
        self.setLayout(column(scrolling(column(self.plot, self.formulas, grow=self.plot, spacing=0))))
        self._span: Range | None = None

    def clear(self) -> None:
        self._span = None
        self.plot.clear(_("prediction"), _("fits"))
        self.formulas.set_lines([])

    def draw(self, study: Study) -> None:
        marker = self.session.lab.bias_variance.marker
        predictions = study.fan.predictions(marker)
        self._span = (
            PROBABILITIES if study.sets.has_classes else steady(self._span, _histogram_range(predictions))
        )
        counts, edges = np.histogram(predictions.values, np.linspace(*self._span, BINS + 1))
        tallest, gap = max(int(counts.max()), 1), 0.06 * (edges[1] - edges[0])
        sketch = Sketch()
        bars(sketch, edges[:-1] + gap, edges[1:] - gap, counts.astype(np.float64))
        sketch.then(_marks(predictions, _("fit"), tallest))
        sketch.dots(
            predictions.values[self.study_updater.position], 0.06 * tallest, colours().model, 9, "diamond"
        )
        if outside := len(predictions.values) - int(counts.sum()):
            text = ngettext("{count} is outside the plot", "{count} are outside the plot", outside).format(
                count=f"{outside:,}"
            )
            sketch.text(self._span[1], 0.5 * tallest, text, colours().muted, (1, 0.5))
        across = _("prediction at {place}").format(place=marker_place(study.fan, marker))
        self.plot.set_axes(Axis(across, *self._span), Axis(_("fits"), 0, TOP * tallest, is_whole=True))
        self.plot.set_backdrop(sketch)
        self.formulas.set_lines([expectation_sum(predictions, _("fit"), most_terms=3)])


def _histogram_range(predictions: Distribution) -> Range:
    """Return a range that holds the truth and all the predictions except outliers."""
    values = predictions.values
    low, high = np.quantile(values, [0.1, 0.9])
    ends = [max(values.min(), low - 1.5 * (high - low)), min(values.max(), high + 1.5 * (high - low))]
    ends += [] if predictions.truth is None else [predictions.truth]
    return padded(
        ends[0] if np.ptp(ends) < SAME_PREDICTION * np.abs(ends).max() or not predictions.spread else ends,
        0.1,
    )


class ListPanel(LivePanel):
    """Plots values and probabilities that the user types, and works out their expectation."""

    name = "expectation"
    manual_page = "bias-variance"

    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            "bias_variance",
            session.study_updater.frame_changed,
            _("Your own list"),
            _("The expectation of values that you type"),
        )
        self.plot, self.formulas = self.new_plot(), FormulaView(_("Expectation"))
        self.plot.canvas.setMinimumHeight(11 * self.fontMetrics().height() // 2)
        sheet = column(
            Form(session, placed("bias_variance", "panel")),
            self.formulas,
            self.plot,
            grow=self.plot,
            spacing=2,
        )
        self.printed.append(self.formulas)
        self.setLayout(column(scrolling(sheet)))

    def refresh(self) -> None:
        spec = self.session.lab.bias_variance
        if not self.has_changed("list", spec.values, spec.probabilities):
            return
        try:
            distribution = typed_distribution(spec.values, spec.probabilities)
        except Refusal as refusal:
            self.formulas.set_lines([Line(explain(refusal), "wrong")])
            self.plot.clear(_("value x"), "p")
            return
        values, which = np.unique(distribution.values, return_inverse=True)
        chances = np.bincount(which, distribution.probabilities).astype(np.float64)
        chances /= chances.sum()
        mean, spread = distribution.expectation, distribution.spread
        low, high = padded([values[0], values[-1], mean - spread, mean + spread])
        sketch, half = Sketch(), (high - low) / 80
        bars(sketch, values - half, values + half, chances)
        self.plot.set_axes(Axis(_("value x"), low, high), Axis("p", 0, BIAS_HEIGHT * chances.max()))
        self.plot.set_backdrop(sketch.then(_marks(distribution, "X", chances.max())))
        self.formulas.set_lines([expectation_sum(distribution, "X", most_terms=10)])
