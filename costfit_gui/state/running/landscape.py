"""Which part of the cost is in view, and the background work that maps it."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from costfit_gui.core.arrays import Flags, Floats, Indices
from costfit_gui.core.descent.experiments import basins_of
from costfit_gui.core.models.landscape import Grid, Slice, grid_of, ranges_for, with_aspect
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job
from costfit_gui.state.running.ranges import steady
from costfit_gui.state.running.runner import Frame

INSTANT_COST_SIZE = 400


@dataclass(frozen=True, eq=False)
class Region:
    """A slice of the cost along one or two parameters, and the range of each that is in view."""

    cost: Slice
    ranges: Floats

    def holds(self, thetas: Floats) -> Flags:
        places = thetas[:, self.cost.free]
        return np.asarray(((self.ranges[:, 0] <= places) & (places <= self.ranges[:, 1])).all(axis=1))


class Landscape(QObject):
    """The region, grid and basins that the cost views draw, and the angle of the 3D view."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.turn, self.tilt = -0.65, 0.5
        self._natural: Region | None = None
        self._grid: tuple[Slice, Grid] | None = None
        self._basins: Indices | None = None
        self._has_changed = ChangeTracker()
        self._grid_job, self._basin_job = Job(self, grace_ms=100), Job(self)

    def rotate(self, turn: float, tilt: float) -> None:
        self.turn, self.tilt = self.turn + turn, min(max(self.tilt + tilt, 0.05), 1.25)
        self.changed.emit()

    def natural_region(self, frame: Frame, free: list[int], aspect: float | None) -> Region:
        """Returns the default region, which holds the start and the minimum or the run's end.

        The last region is kept for as long as it still holds them.
        """
        problem, trace, old = frame.problem, frame.trace, self._natural
        start = trace.thetas[0]
        has_tame_end = frame.verdict and frame.verdict.status in ("converged", "unfinished", "no_minimum")
        end = (
            trace.thetas[-1]
            if has_tame_end and trace.ending != "overflow" and not trace.run.mistake
            else start
        )
        held = [] if problem.optimum or len(free) == 1 else np.delete(end, free).tolist()
        is_new = self._has_changed("slice", problem, free, held, aspect)
        if (
            old
            and not is_new
            and old.holds(np.array([start, old.cost.anchor if problem.optimum else end])).all()
        ):
            return old
        anchor = problem.nearest_optimum(start).theta if problem.optimum else end
        cost, places = Slice(problem.drawn_cost, anchor, free), np.array([start, anchor])
        ranges = with_aspect(ranges_for(problem, cost, places), aspect)
        meaning = (
            problem.data
            and (problem.data.labels, problem.data.predictor.meaning, problem.data.predictor.natural_sizes),
            problem.data and problem.data.spec.scaled,
        )
        if not self._has_changed("axes", problem.names, meaning, free, aspect) and old and problem.data:
            # While points are dragged, the bowl should move and the axes should not.
            spans = np.array(
                [
                    steady(tuple(was), tuple(now), slack=0.2)
                    for was, now in zip(old.ranges, ranges, strict=True)
                ]
            )
            ranges = with_aspect(spans, aspect) if Region(cost, spans).holds(places).all() else ranges
        self._natural = Region(cost, ranges)
        return self._natural

    def grid(self, region: Region, *, at_once: bool) -> Grid | None:
        """Returns J on a grid over the region.

        While a slow grid is being computed, it returns the last grid of this cost, or None.
        """
        cost, count = region.cost, 97 if region.cost.size < 60 else 49

        def accept(grid: Grid) -> None:
            self._grid = cost, grid
            self.changed.emit()

        if self._has_changed("grid", cost, region.ranges.tolist()):
            if at_once or cost.size <= INSTANT_COST_SIZE:
                self._grid_job.cancel()
                self._grid = cost, grid_of(cost, region.ranges, count)
            else:
                self._grid_job.start(
                    lambda worker: grid_of(cost, region.ranges, count, worker.checkpoint), accept
                )
        return self._grid[1] if self._grid and self._grid[0] is cost else None

    def basins(self, frame: Frame, region: Region, is_wanted: bool) -> Indices | None:
        """Returns the valley that each start in the region ends in, or None if unwanted or not yet known."""
        problem, run = frame.problem, replace(frame.trace.run, start=None)
        is_wanted = is_wanted and not problem.data and region.cost.free == list(range(len(problem.names)))

        def accept(basins: Indices) -> None:
            self._basins = basins
            self.changed.emit()

        if self._has_changed("basins", is_wanted and (problem, region.ranges.tolist(), run)):
            self._basins = None
            self._basin_job.cancel()
            if is_wanted:
                run = frame.trace.run
                self._basin_job.start(
                    lambda worker: basins_of(problem, run, region.ranges, worker.checkpoint), accept
                )
        return self._basins
