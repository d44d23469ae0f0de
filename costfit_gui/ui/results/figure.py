"""The figure to hand in: the data, the best fit and its confidence band."""

from dataclasses import replace

from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import NO_ROWS, Session
from costfit_gui.ui.drawing.sketch import MOST_DOTS, Sketch
from costfit_gui.ui.fit.curves import FitCurve
from costfit_gui.ui.fit.view import DrawnFit
from costfit_gui.ui.fit.view_choice import view_of
from costfit_gui.ui.fit.views import FitMap, FitParity
from costfit_gui.ui.results.base import ResultsPanel
from costfit_gui.ui.results.groups import draw_groups
from costfit_gui.ui.results.inverse import Points, mark_crossings, widened_for_crossings
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import column
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.results.typeset import model_lines, value_lines


class FigurePanel(ResultsPanel):
    """Plots the data and the best fit, with a 95% confidence band where there is one."""

    name = "figure"
    shows_unused_rows = True

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, _("Figure"), _("The data and the best fit"))
        self.plot = self.new_plot()
        self.setLayout(column(self.plot))

    def equation_lines(self) -> list[Line]:
        results, record = self.source.results, self.source.record
        if not (results and results.fit and record):
            return []
        return [*model_lines(results), *value_lines(record)]

    def clear(self) -> None:
        self.plot.clear("x", "y")

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        if not self.has_changed(
            "figure", fit, record.threshold, self.plot.zoom, results.groups, record.inverse
        ):
            return
        if results.groups and results.each == record.each:
            draw_groups(self.plot, results, record)
            return
        view, sketch = view_of(results.problem, ViewOptions()), Sketch()
        if not self.shows_unused_rows:
            view.outside = view.outside.pick(NO_ROWS)
        x, y = view.natural_axes()
        if not view.has_classes:
            y = replace(view.target_axis(), label=y.label)
        self.plot.set_axes(*widened_for_crossings(x, y, record))
        view.axes = self.plot.x_axis, self.plot.y_axis
        theta = results.problem.optimum.theta if results.problem.optimum else fit.theta
        if isinstance(view, FitParity):
            view.draw_data(sketch, theta, MOST_DOTS)
            sketch.then(view.guides(record.threshold, MOST_DOTS))
        elif isinstance(view, FitCurve):
            view.draw_data(sketch, theta)
            curves = _draw_curves(sketch, view, fit, record.threshold)
            mark_crossings(sketch, record, view.axes, curves)
        else:
            name = view.boundary_name(record.threshold) if isinstance(view, FitMap) else _fit_name(fit)
            best = DrawnFit(fit.predictor, fit.theta, colours().model, label=name, width=2)
            if not record.has_threshold:
                view.draw_shading(sketch, best)
            view.draw_data(sketch, theta)
            view.draw_model(sketch, best, record.threshold)
        self.plot.set_backdrop(sketch)


def _fit_name(fit: BestFit) -> str:
    training = fit.problem.data.training
    return _("step {step}").format(step=f"{training.step:,}") if training else _("best fit")


def _draw_curves(sketch: Sketch, view: FitCurve, fit: BestFit, threshold: float) -> list[Points]:
    curves, drawn = view.curves(), []
    key_colour = curves[0][1] if len(curves) == 1 else colours().muted
    for inputs, colour in curves:
        across = inputs[view.along]
        heights = view.curve_heights(fit.predictor.scores(fit.theta, inputs))
        if (ends := fit.interval(inputs)) is not None:
            low, high = view.band_heights(ends, heights)
            sketch.band(across, low, high, faded(colour, 0.18))
        drawn.append((across, heights))
        sketch.line(*drawn[-1], colour)
    sketch.key(_fit_name(fit), key_colour, "solid")
    sketch.key(_("95% confidence band") if fit.spread else "", faded(key_colour, 0.25), "area")
    if view.has_classes:
        sketch.rule(colours().muted, y=threshold, dash="dot", label=_("threshold"))
    return drawn
