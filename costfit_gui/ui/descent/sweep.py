"""The steps needed against α. A click picks that α."""

import numpy as np
from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QHideEvent

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.experiments import SweepPoint, seldom_converges
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.digits import shown
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.running.sweep import AlphaSweep
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column
from costfit_gui.words.language import N_, _


def _is_judged_by_cost(frame: Frame) -> bool:
    """The runs of a network, of batches or on a kink end at different J, so their steps say little."""
    return frame.problem.is_trained or seldom_converges(frame.problem, frame.trace.run)


class SweepPanel(DescentPanel):
    """Plots the steps needed to converge against the learning rate α, or else the J that each reaches."""

    name = "sweep"
    heading = N_("Sweep")
    purpose = N_("The steps needed for each α")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.plot, self.hint = self.new_plot(), LiveLabel("muted")
        self.sweep = AlphaSweep(self)
        self.sweep.changed.connect(self.redraw)
        self.setLayout(column(self.plot, self.hint, grow=self.plot, spacing=1))
        self.plot.clicked.connect(self._pick)
        self.plot.key_pressed.connect(self._key)

    @property
    def points(self) -> list[SweepPoint]:
        return self.sweep.points if self.runner.frame else []

    def hideEvent(self, event: QHideEvent) -> None:
        self.sweep.rest()

    def clear(self) -> None:
        self.hint.show_text("")
        self.sweep.rest()
        self.plot.clear(_("learning rate α"), _("steps to converge"))

    def draw(self, frame: Frame) -> None:
        self.sweep.follow(frame)
        if self.has_changed("backdrop", self.points, self.runner.options):
            self._draw_points(frame)
        if self.has_changed("live", frame.trace.update.alpha, bool(self.points)):
            live = Sketch()
            if self.points:
                live.rule(
                    colours().model, x=frame.trace.update.alpha, width=1.5, dash="solid", label=_("your α")
                )
            self.plot.set_live(live)
        best = min((p for p in self.points if p.has_arrived), key=lambda p: p.steps, default=None)
        if self.sweep.job.is_busy:
            self.hint.show_text(_("Trying each α…"))
        elif _is_judged_by_cost(frame) and self.points:
            lowest = min(self.points, key=lambda point: point.last_cost)
            text = _("J ends lowest at α = {alpha}. Click to pick an α.")
            self.hint.show_text(text.format(alpha=shown(lowest.alpha)))
        elif best:
            text = _("Fewest steps: {steps}, at α = {alpha}. Click to pick an α.")
            self.hint.show_text(text.format(steps=f"{best.steps:,}", alpha=shown(best.alpha)))
        else:
            self.hint.show_text(_("No α converges within the steps that the sweep tries."))

    def _draw_points(self, frame: Frame) -> None:
        if not self.points:
            measure = _("Final J") if _is_judged_by_cost(frame) else _("steps to converge")
            self.plot.clear(_("learning rate α"), measure, _("Trying each α…"))
            return
        alphas = np.array([point.alpha for point in self.points])
        across = Axis(_("learning rate α"), alphas[-1] / 850, alphas[-1] * 1.25, is_log=True)
        sketch, up = (self._last_costs if _is_judged_by_cost(frame) else self._steps)(frame, alphas)
        self.plot.set_axes(across, up)
        self.plot.set_backdrop(sketch)

    def _last_costs(self, frame: Frame, alphas: Floats) -> tuple[Sketch, Axis]:
        sketch, c = Sketch(), colours()
        costs = np.array([point.last_cost for point in self.points])
        wild = ("diverged", "oscillating") if frame.problem.is_trained else ("diverged",)
        is_wild = np.array([point.status in wild for point in self.points])
        top = 1.2 * float((costs if is_wild.all() else costs[~is_wild]).max()) or 1.0
        sketch.line(alphas[~is_wild], costs[~is_wild], c.best, 1.5)
        label = _("after at most {steps} steps").format(steps=f"{self.points[0].step_limit:,}")
        sketch.dots(alphas[~is_wild], costs[~is_wild], c.best, 6, label=label)
        if is_wild.any():
            sketch.dots(
                alphas[is_wild], costs[is_wild].clip(max=top), c.error, 7, "triangle", label=_("unstable")
            )
        if 0 < (low := float(costs.min())) < top / 30:
            return sketch, Axis(
                _("{axis} (log scale)").format(axis=_("Final J")), low / 1.5, 1.3 * top, is_log=True
            )
        return sketch, Axis(_("Final J"), -0.04 * top, 1.06 * top)

    def _steps(self, frame: Frame, alphas: Floats) -> tuple[Sketch, Axis]:
        sketch, c, most = Sketch(), colours(), max(self.points[0].step_limit, 10)
        steps = np.array([max(point.steps, 1) if point.has_arrived else np.nan for point in self.points])
        is_wild = np.array([point.status in ("diverged", "oscillating") for point in self.points])
        does_stay = not np.any(is_wild & ~np.isnan(steps))
        is_wild &= np.isnan(steps)
        is_slow = np.isnan(steps) & ~is_wild
        sketch.line(alphas, steps, c.best, 1.5)
        sketch.dots(
            alphas, steps, c.best, 6, label=_("converged") if does_stay else _("arrives, but cannot rest")
        )
        if is_slow.any():
            sketch.dots(
                alphas[is_slow],
                most,
                c.muted,
                6,
                hollow=True,
                label=_("not by step {steps}").format(steps=f"{most:,}"),
            )
        if is_wild.any():
            sketch.dots(alphas[is_wild], most, c.error, 7, "triangle", label=_("unstable"))
        if (limit := stability_limit(frame.problem, frame.trace.run)) and not self.runner.options.hides(
            "limit"
        ):
            label = _("limit {value}") if limit.is_exact else _("safe up to {value}")
            sketch.rule(c.error, x=limit.alpha, width=1.5, label=label.format(value=shown(limit.alpha)))
        return sketch, Axis(_("steps to converge"), 0.7, most * 1.8, is_log=True)

    def _use(self, alpha: float) -> None:
        if self.session.edit(
            "α", lambda lab: lab.with_run(self.runner.workspace, alpha=alpha, earlier_alphas=())
        ):
            self.runner.go_to(np.inf)

    @Slot(Pointer)
    def _pick(self, pointer: Pointer) -> None:
        if self.points:
            self._use(
                min((point.alpha for point in self.points), key=lambda alpha: abs(np.log(alpha / pointer.x)))
            )

    @Slot(int)
    def _key(self, key: int) -> None:
        if self.runner.frame:
            now, alphas = self.runner.frame.trace.update.alpha, [point.alpha for point in self.points]
            if key == Qt.Key.Key_Left:
                self._use(max((alpha for alpha in alphas if alpha < now), default=now))
            elif key == Qt.Key.Key_Right:
                self._use(min((alpha for alpha in alphas if alpha > now), default=now))
