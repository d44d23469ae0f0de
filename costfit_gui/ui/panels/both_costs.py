"""Squared error and log loss of the same sigmoid, side by side: only one of them is convex."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.costs import RowCost
from costfit_gui.core.digits import shown
from costfit_gui.core.landscape import Slice, ranges_for, valley_bottoms
from costfit_gui.core.losses import loss_of
from costfit_gui.core.regression import Regression
from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.viewport import Axis, Range, padded, steady
from costfit_gui.ui.panels.base import DescentPanel, clear_plot, run_colour
from costfit_gui.ui.panels.cost_views import parameter_axes
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, row
from costfit_gui.words.language import _


class BothCostsPanel(DescentPanel):
    name = "both_costs"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner, _("Two costs"), _("Squared error and log loss, side by side"))
        self.plots = {"squared": Plot(_("Squared error")), "log": Plot(_("Log loss"))}
        self.note = LiveLabel("muted")
        self._heights: dict[str, Range] = {}
        plots = row(*self.plots.values())
        for plot in self.plots.values():
            plots.setStretchFactor(plot, 1)
        self.setLayout(column(plots, self.note, grow=plots, spacing=1))

    def applies(self) -> bool:
        return self.session.lab.model.model == "logistic"

    def clear(self) -> None:
        for plot in self.plots.values():
            clear_plot(plot, "w", _("cost J"))

    def draw(self, frame: Frame) -> None:
        problem, theta, c = frame.problem, frame.snapshot.theta, colours()
        if not (isinstance(problem, Regression) and isinstance(problem.sketch, RowCost)):
            self.clear()
            return
        free, start = [self.runner.pair[0]], frame.trace.thetas[0]
        anchor = problem.optimum.theta if problem.optimum else start
        ranges = ranges_for(problem, Slice(problem.sketch, anchor, free), np.array([start, anchor]))
        for loss, plot in self.plots.items():
            spec = replace(problem.spec, loss="log" if loss == "log" else "squared")
            penalty = problem.sketch.penalty * loss_of(spec).factor / problem.sketch.loss.factor
            cost = Slice(replace(problem.sketch, loss=loss_of(spec), penalty=penalty), theta, free)
            places, values = cost.curve(ranges[0, 0], ranges[0, 1], 121 if cost.size < 1000 else 41)
            sketch = Sketch()
            sketch.line(places, values, c.data, label=plot.canvas.accessibleName())
            for w, least in valley_bottoms(cost, places, values):
                sketch.dots(w, least, c.best, 13, "star")
                if len(theta) == 1:
                    sketch.key(f"w = {shown(w)}, J = {shown(least)}", c.best, "star")
            if loss == problem.spec.loss:
                sketch.dots(theta[free], cost.values(theta[None, free]), run_colour(frame), 9)
            self._heights[loss] = steady(self._heights.get(loss), padded(values, 0.12), slack=0.09)
            plot.set_axes(parameter_axes(frame, free, ranges)[0], Axis(_("cost J"), *self._heights[loss]))
            plot.set_live(sketch)
            if self.has_changed(loss):
                plot.set_backdrop(Sketch())
        self.note.show_text(_("A slice: the other parameters are as at this step") if len(theta) > 1 else "")
