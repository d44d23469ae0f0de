"""The steps that each α needs, computed in the background."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from costfit_gui.core.descent.experiments import SweepPoint, sweep_alphas
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.runner import Frame


class AlphaSweep(QObject):
    """Runs the problem in view with a range of α, and collects the points as they arrive."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.points: list[SweepPoint] = []
        self.job, self._has_changed = Job(self), ChangeTracker()

    def follow(self, frame: Frame) -> None:
        problem, run = frame.problem, replace(frame.trace.run, alpha=None, earlier_alphas=())

        def work(worker: Worker) -> list[SweepPoint]:
            points: list[SweepPoint] = []
            for point in sweep_alphas(problem, run, worker.checkpoint):
                worker.report(points := [point, *points])
            return points

        if self._has_changed("run", problem, run):
            self.points = []
            self.job.start(work, self._accept, self._accept)

    def rest(self) -> None:
        """Cancels an unfinished sweep, which starts again at the next call of `follow`."""
        if self.job.is_busy:
            self.job.cancel()
            self._has_changed.forget()

    def _accept(self, points: list[SweepPoint]) -> None:
        self.points = points
        self.changed.emit()
