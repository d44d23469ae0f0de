"""Squared error and log loss of the same sigmoid, side by side: only one of them is convex."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.digits import shown
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.landscape import Slice, ranges_for, valley_bottoms
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.targets import TWO_CLASSES
from costfit_gui.core.parts import made_from
from costfit_gui.state.running.ranges import Range, padded, steady
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel, run_colour
from costfit_gui.ui.descent.cost_views import parameter_axes
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, row
from costfit_gui.words.language import N_, _
from costfit_gui.words.models.losses import LOSS_WORDS


class BothCostsPanel(DescentPanel):
    """Plots J against one parameter under squared error and under log loss."""

    name = "both_costs"
    heading = N_("Two costs")
    purpose = N_("Squared error and log loss, side by side")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        losses = reversed(TWO_CLASSES.losses.values())
        self.plots = {loss: self.new_plot(_(LOSS_WORDS[loss].title)) for loss in losses}
        self.note = LiveLabel("muted")
        self._heights: dict[type[Loss], Range] = {}
        plots = row(*self.plots.values())
        for plot in self.plots.values():
            plots.setStretchFactor(plot, 1)
        self.printed.append(self.note)
        self.setLayout(column(plots, self.note, grow=plots, spacing=1))

    @classmethod
    def suits(cls, lab: Lab) -> bool:
        return lab.model.has_threshold and not (lab.model.used_l1 or lab.model.kind.is_trained)

    def clear(self) -> None:
        self.note.show_text("")
        for plot in self.plots.values():
            plot.clear("w", _("cost J"))

    def draw(self, frame: Frame) -> None:
        problem, theta, c = frame.problem, frame.snapshot.theta, colours()
        if problem.is_trained or not (
            problem.data and isinstance(rows := problem.drawn_cost, RowCost) and type(rows.loss) in self.plots
        ):
            self.has_changed.forget()
            self.clear()
            return
        free, start = [self.runner.pair[0]], frame.trace.thetas[0]
        anchor = problem.optimum.theta if problem.optimum else start
        ranges = ranges_for(problem, Slice(problem.drawn_cost, anchor, free), np.array([start, anchor]))
        for kind, plot in self.plots.items():
            loss = made_from(kind, problem.data.spec)
            cost = Slice(
                replace(rows, loss=loss, penalty=rows.penalty.times(loss.scale / rows.loss.scale)),
                theta,
                free,
            )
            across = parameter_axes(frame, free, ranges)[0]
            ends = plot.limited(across, Axis(_("cost J"), 0, 1))[0].span
            places, values = cost.curve(*ends, 121 if cost.size < 1000 else 41)
            sketch = Sketch()
            sketch.line(places, values, c.data, label=plot.canvas.accessibleName())
            for w, least in valley_bottoms(cost, places, values):
                sketch.dots(w, least, c.best, 13, "star")
                if len(theta) == 1:
                    sketch.key(f"w = {shown(w)}, J = {shown(least)}", c.best, "star")
            if loss == rows.loss:
                sketch.dots(theta[free], cost.values(theta[None, free]), run_colour(frame), 9)
            self._heights[kind] = steady(self._heights.get(kind), padded(values, 0.12), slack=0.09)
            plot.set_axes(across, Axis(_("cost J"), *self._heights[kind]))
            plot.set_live(sketch)
            if self.has_changed(kind.name):
                plot.set_backdrop(Sketch())
        self.note.show_text(_("A slice: the other parameters are as at this step") if len(theta) > 1 else "")
