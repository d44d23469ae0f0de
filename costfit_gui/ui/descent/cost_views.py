"""The three ways to draw the cost: a curve over one parameter, and a map or a surface over two."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.verdict import Status
from costfit_gui.core.models.landscape import Slice
from costfit_gui.core.models.problem import has_rows
from costfit_gui.state.running.landscape import Region
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.ui.descent.base import overlays, run_colour, run_label, steps_to_draw
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.surface import Camera
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _

DOTTED_STEPS = 40


def parameter_axes(frame: Frame, free: list[int], ranges: Floats) -> tuple[Axis, ...]:
    problem = frame.problem
    labels = [problem.names[index] for index in free]
    if has_rows(problem):
        terms = problem.data.labels
        labels = [
            f"{label}: {terms[i]}" if i < len(terms) > 1 and terms[i] != label else label
            for i, label in zip(free, labels, strict=True)
        ]
        if problem.data.spec.scaled:
            labels = [_("{name} (scaled)").format(name=label) for label in labels]
    return tuple(Axis(label, low, high) for label, (low, high) in zip(labels, ranges.tolist(), strict=True))


def cost_axis(values: Floats) -> Axis:
    """Return an axis for J that starts at 0, unless J is negative or varies too little to be seen."""
    low, high = padded(values, 0)
    return Axis(_("cost J"), *padded([0 if 0 < low < 0.6 * high else low, high], 0.06))


class CostView:
    """Draws the marks that all views of the cost share. A subclass maps parameters and J to the plot."""

    def __init__(self, region: Region) -> None:
        self.region = region

    def places(self, thetas: Floats, costs: Floats) -> tuple[Floats, Floats]:
        raise NotImplementedError

    def draw_step(self, sketch: Sketch, frame: Frame) -> None:
        snapshot = frame.snapshot
        thetas = np.array([snapshot.theta, snapshot.next_state[0]])
        x, y = self.places(thetas, np.full(2, snapshot.cost))
        is_plain = not (
            frame.trace.update.optimizer.memories
            or snapshot.newton
            or frame.trace.run.mistake
            or frame.problem.has_l1
        )
        sketch.arrow(x[0], y[0], x[1], y[1], colours().text, _("−α × slope") if is_plain else _("next step"))

    def _count_worth_drawing(self, path: Floats, status: Status | None) -> int:
        """Return how many steps to draw. A diverging path is cut soon after it leaves the view."""
        if status != "diverged":
            return len(path)
        return min(len(path), 4 + int(np.argmin(np.append(self.region.holds(path), False))))

    def other_runs(self, frame: Frame, runner: Runner) -> Sketch:
        sketch, c, problem = Sketch(), colours(), frame.problem
        for trail in runner.trails:
            if (path := trail.path_on(problem)) is not None:
                x, y = self.places(path, trail.arrays[2])
                sketch.line(x, y, faded(c.text, 0.5), 1)
                sketch.dots(x[0], y[0], faded(c.start, 0.7), 6, "square")
                sketch.dots(x[-1], y[-1], faded(c.text, 0.6), 7)
        for overlay in overlays(frame):
            if (path := overlay.run.path_on(problem)) is not None:
                count = self._count_worth_drawing(path[: overlay.count], overlay.run.status)
                x, y = self.places(path[:count], overlay.run.arrays[2][:count])
                sketch.line(x, y, overlay.colour, 1.5, overlay.dash)
                sketch.dots(
                    x[-1], y[-1], overlay.colour, 7, label=overlay.label if overlay.is_one_of_few else ""
                )
        return sketch

    def live(self, frame: Frame, runner: Runner) -> Sketch:
        sketch, c, trace, problem = Sketch(), colours(), frame.trace, frame.problem
        if runner.tries:
            tries = np.array(runner.tries)
            sketch.dots(*self.places(tries[:, :-1], tries[:, -1]), c.test, 6, label=_("your tries"))

        steps, colour = steps_to_draw(frame.snapshot.step), run_colour(frame)
        x, y = self.places(trace.thetas[steps], trace.costs[steps])
        count = self._count_worth_drawing(
            trace.thetas[steps], frame.verdict.status if frame.verdict else None
        )
        sketch.line(x[:count], y[:count], colour, 2, label=run_label(frame, _("path")))
        sketch.dots(x[:DOTTED_STEPS], y[:DOTTED_STEPS], colour, 5)
        sketch.dots(x[0], y[0], c.start, 10, "square", label=_("start"))
        if not runner.options.hides("minimum"):
            minimum = problem.nearest_optimum(trace.thetas[0]) if problem.optimum else None
            if minimum is None and frame.verdict and frame.verdict.convergence and runner.has_seen_end:
                minimum = frame.verdict.convergence.minimum
            if minimum:
                label = (
                    _("minimum")
                    if problem.is_convex
                    else _("best found")
                    if problem.optimum
                    else _("local minimum")
                )
                sketch.dots(
                    *self.places(minimum.theta[None], np.array([minimum.cost])),
                    c.best,
                    14,
                    "star",
                    label=label,
                )
        options = runner.options
        if (options.look_ahead or runner.has_run) and not (options.hide_curve or options.hides("slope")):
            self.draw_step(sketch, frame)
        sketch.dots(x[-1], y[-1], colour, 9)
        if not self.region.holds(frame.snapshot.theta[None])[0]:
            sketch.note(_("This step is out of view"), colour)
        return sketch


class CostCurve(CostView):
    """Draws J against one parameter, with the tangent at the step in view."""

    def places(self, thetas: Floats, costs: Floats) -> tuple[Floats, Floats]:
        return thetas[:, self.region.cost.free[0]], costs

    def heights(self, start: Floats) -> Axis:
        cost, ends = self.region.cost, self.region.ranges[0]
        through_start = Slice(cost.cost, start, cost.free).values(start[None, cost.free])
        return cost_axis(
            np.append(cost.curve(*ends)[1], through_start if self.region.holds(start[None])[0] else [])
        )

    def live(self, frame: Frame, runner: Runner) -> Sketch:
        sketch, snapshot, c = Sketch(), frame.snapshot, colours()
        if not runner.options.hide_curve:
            cost = Slice(frame.problem.drawn_cost, snapshot.theta, self.region.cost.free)
            name = frame.problem.names[cost.free[0]]
            low, high = self.region.ranges[0]
            sketch.line(
                *cost.curve(low, high, 161 if cost.size < 1000 else 61), c.data, 2, label=f"J({name})"
            )
            here = snapshot.theta[cost.free]
            reach = np.array([-0.16, 0.16]) * (high - low)
            with np.errstate(all="ignore"):
                slope, data = cost.gradient(here), frame.problem.data
                slope += data.rows.penalty.l1_slopes(snapshot.theta)[cost.free] if data else 0.0
                heights = snapshot.cost + slope * reach
            if not runner.options.hides("slope"):
                sketch.line(here + reach, heights, c.start, 1.5, "dash", _("tangent"))
        return sketch.then(super().live(frame, runner))


class CostMap(CostView):
    """Draws paths on a contour map over two parameters."""

    def places(self, thetas: Floats, costs: Floats) -> tuple[Floats, Floats]:
        x, y = thetas[:, self.region.cost.free].T
        return x, y


class CostSurface(CostView):
    """Draws paths on the 3-D surface of J over two parameters."""

    def __init__(self, region: Region, camera: Camera) -> None:
        super().__init__(region)
        self.camera = camera

    def places(self, thetas: Floats, costs: Floats) -> tuple[Floats, Floats]:
        x, y = thetas[:, self.region.cost.free].T
        return self.camera.project(x, y, costs)
