"""A network's J over two of its parameters, with all the others as they are at the step in view."""

from dataclasses import dataclass
from time import monotonic

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.arrays import Floats
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.landscape import Grid, Slice, grid_of, ranges_around
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.state.jobs import Job
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.descent.cost_views import parameter_axes
from costfit_gui.ui.drawing.contours import ContourMap
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, row
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.language import N_, _

SLICES_PER_SECOND = 6
FINE, COARSE, FINE_SIZE, LARGEST_SIZE = 33, 17, 400_000, 5_000_000
"""The grid has this many points a side. Above these costs it is coarse, and then of a sample of the rows."""


@dataclass(frozen=True, eq=False)
class StepSlice:
    """This holds J on a grid, with the frame and the two parameters that it was computed for."""

    frame: Frame
    free: list[int]
    ranges: Floats
    grid: Grid
    is_sampled: bool


def _slice_at(frame: Frame, free: list[int], checkpoint: Checkpoint) -> StepSlice:
    problem, theta = frame.problem, frame.snapshot.theta
    cost = problem.cost if problem.cost.size <= LARGEST_SIZE else problem.drawn_cost
    ranges = ranges_around(theta[free])
    is_fine = cost.size <= FINE_SIZE and frame.trace.ending != "running"  # Training needs the time more.
    grid = grid_of(Slice(cost, theta, free), ranges, FINE if is_fine else COARSE, checkpoint)
    return StepSlice(frame, free, ranges, grid, cost.size < problem.cost.size)


def _moment(frame: Frame) -> object:
    """Returns a key that changes with the step or, while the network is training, a few times a second."""
    is_training = frame.trace.ending == "running"
    return is_training, int(monotonic() * SLICES_PER_SECOND) if is_training else frame.snapshot.step


class SlicePanel(DescentPanel):
    """Maps J through the step in view. It draws no path, because the other steps do not lie in this slice."""

    name = "slice"
    heading = N_("Cost")
    purpose = N_("J over two weights, with the others as they are at this step")
    manual_page = "networks"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.plot, self.hint, self.choices = self.new_plot(), LiveLabel("muted"), (DropDown(), DropDown())
        for choice, name in zip(self.choices, (_("Parameter across"), _("Parameter up")), strict=True):
            describe(choice, name)
            choice.edited.connect(lambda chosen: runner.choose_parameter(*chosen))
        self.printed.append(self.hint)
        self.setLayout(
            column(self.plot, row(*self.choices, self.hint, grow=self.hint), grow=self.plot, spacing=1)
        )
        self.slice: StepSlice | None = None
        self._job = Job(self, grace_ms=1000)

    @classmethod
    def suits(cls, lab: Lab) -> bool:
        return lab.model.kind.is_trained

    def clear(self) -> None:
        self._job.cancel()
        self.slice = None
        self.hint.show_text("")
        self.plot.clear("w", "w")

    def draw(self, frame: Frame) -> None:
        names, free = frame.problem.names, list(self.runner.pair)
        if not frame.problem.is_trained:
            self.clear()
            return
        has_new_names = self.has_changed("names", frame.problem)
        for which, choice in enumerate(self.choices):
            if has_new_names:
                choice.set_options([((which, index), name) for index, name in enumerate(names)])
            choice.show_value((which, free[which]))
        if self.is_still:
            self._show(_slice_at(frame, free, no_checkpoint))
        elif self.has_changed("slice", frame.trace.update, _moment(frame), free):
            self._job.start(lambda worker: _slice_at(frame, free, worker.checkpoint), self._show)
        elif self.slice and self.has_changed("look", self.size(), self.runner.options):
            self._show(self.slice)

    @Slot(object)
    def _show(self, found: StepSlice) -> None:
        """Draw the slice with the point of its own step, which may lag a little behind a playing run."""
        self.slice, snapshot, c = found, found.frame.snapshot, colours()
        self.plot.set_axes(*parameter_axes(found.frame, found.free, found.ranges)[:2])
        contours, marks = ContourMap(found.grid), Sketch()
        (x, next_x), (y, next_y) = snapshot.states[:, 0, found.free].T
        options = self.runner.options
        if (options.look_ahead or self.runner.has_run) and not options.hides("slope"):
            marks.arrow(x, y, next_x, next_y, c.text)
        marks.dots(x, y, c.model, 9, label=_("step {step}").format(step=f"{snapshot.step:,}"))
        self.plot.set_backdrop(contours.sketch)
        labels = contours.labels([(np.array([x, next_x]), np.array([y, next_y]))], self.plot.label_size())
        self.plot.set_overlay(Sketch() if options.hides("cost-value") else labels)
        self.plot.set_live(marks)
        self.hint.show_text(
            _("A slice of J, computed on a sample of the rows")
            if found.is_sampled
            else _("A slice: the other weights are as at this step")
        )
