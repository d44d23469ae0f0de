"""Looks for outliers ("wild rows") in each problem of the Fit workspace, in the background."""

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.lab.edits import set_excluded
from costfit_gui.core.models.problem import Fit, Problem, has_rows
from costfit_gui.core.results.wild_rows import WildRows, wild_rows
from costfit_gui.settings.descent import DATA
from costfit_gui.state.jobs import Job
from costfit_gui.state.session import Session
from costfit_gui.words.language import _


def can_leave_out(session: Session) -> bool:
    return session.offers_fixes and not session.is_locked(DATA)


def leave_out(session: Session, problem: Fit, wild: WildRows) -> None:
    """Excludes the outliers, unless the table has changed, as their row numbers may then be out of date."""
    if problem.data.table is session.lab.table:
        session.edit(_("Exclude rows"), lambda lab: set_excluded(lab, wild.rows, excluded=True))


class WildRowWatch(QObject):
    """Holds the outliers of the problem in view, and searches again whenever that problem changes."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._runner, self._job = session.runners["fit"], Job(self)
        self._problem: Problem | None = None
        self.found: tuple[Fit, WildRows] | None = None
        self._runner.frame_changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        problem = self._runner.frame.problem if self._runner.frame else None
        if problem is self._problem:
            return
        self._problem = problem
        if problem and has_rows(fit := problem):
            self._job.start(
                lambda worker: (fit, wild) if (wild := wild_rows(fit, worker.checkpoint)) else None,
                self._accept,
            )
        else:
            self._job.cancel()
            self._accept(None)

    def _accept(self, found: tuple[Fit, WildRows] | None) -> None:
        self.found = found
        self.changed.emit()
