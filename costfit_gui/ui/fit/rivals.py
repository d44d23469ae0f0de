"""The best fit under each of the usual losses, side by side, to show how hard an outlier pulls them."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.losses import AbsoluteError, Huber, Loss, SquaredError
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.models.problem import Fit
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.ui.descent.base import kept_style
from costfit_gui.ui.fit.view import DrawnFit
from costfit_gui.words.language import _
from costfit_gui.words.models.losses import LOSS_WORDS

RIVALS: tuple[type[Loss], ...] = SquaredError, Huber, AbsoluteError
Found = dict[type[Loss], tuple[Predictor, Floats]]


class RivalFits(QObject):
    """Finds the best fit under squared, Huber and absolute loss in the background."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job = Job(self, grace_ms=150)
        self._problem: Fit | None = None
        self.found: Found = {}
        self.count = 0
        """This counts how often fits have arrived, so that a panel can tell when to redraw."""

    def follow(self, problem: Fit | None) -> None:
        """Start fitting a new problem. While a point is dragged the last fits stay, to avoid flicker."""
        before, self._problem = self._problem, problem
        if problem is before:
            return
        if not (problem and before and _subject(problem) == _subject(before)):
            self._job.cancel()
            self.found = {}
        if problem:
            self._job.start(
                lambda worker: _fits(problem, worker), self._accept, failed=lambda _why: self._accept({})
            )

    def drawn(self) -> list[DrawnFit]:
        return [
            DrawnFit(*fit, *kept_style(RIVALS.index(loss) + 1), _(LOSS_WORDS[loss].title), 2)
            for loss, fit in self.found.items()
        ]

    def _accept(self, found: Found) -> None:
        self.found, self.count = found, self.count + 1
        self.changed.emit()


def _subject(problem: Fit) -> object:
    return problem.data.spec, [each.name for each in problem.data.selection.inputs]


def _fits(problem: Fit, worker: Worker) -> Found:
    selection, found = problem.data.selection, Found()
    near = problem.in_data_units(problem.optimum) if problem.optimum else None
    for loss in RIVALS:
        spec = replace(problem.data.spec, loss=loss.name)
        if best := kind_of(spec).fit(selection.training, selection, spec, worker.checkpoint, near).best:
            found[loss] = best
    return found
