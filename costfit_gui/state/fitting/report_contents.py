"""What a report needs worked out before it is laid on paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.results.results import FitRecord, Results, results_and_record
from costfit_gui.core.results.trained import fit_at
from costfit_gui.lessons.course import Course, Records
from costfit_gui.state.jobs import Job
from costfit_gui.state.running.runner import Frame
from costfit_gui.state.session import Session
from costfit_gui.words.runs.names import data_name


@dataclass(frozen=True, eq=False)
class PrintedFit:
    """One fit as a report prints it."""

    name: str
    data_name: str
    model: ModelSpec
    record: FitRecord
    results: Results | None
    """The fit's full results, or None if the data has changed since it was kept."""


@dataclass(frozen=True, eq=False)
class ReportContents:
    """The computed parts of a report: the marked answers, the present fit and the kept fits."""

    records: Records
    present: PrintedFit | None
    kept: dict[int, PrintedFit]
    """Each fit is listed under the `id` of its kept run."""

    @property
    def results(self) -> Results | None:
        return self.present.results if self.present else None

    @property
    def compared(self) -> list[PrintedFit]:
        """The kept fits that have the present one's target, and then that, or none if it is alone."""
        if not (present := self.present):
            return []
        others = [
            each
            for each in self.kept.values()
            if each.record.target == present.record.target and not self.is_present(each)
        ]
        return [*others, present] if others else []

    def is_present(self, fit: PrintedFit) -> bool:
        present = self.present
        return bool(present and fit.results and (fit.model, fit.record) == (present.model, present.record))


def is_present_model(run: KeptRun, lab: Lab) -> bool:
    """Returns whether the run's results are those of the lab's fit. A network's also depend on the run."""
    is_same = run.subject == lab.model and _grouping_column(run.record, lab) == lab.results.each
    return is_same and run.network is None and run.ran_on(lab.table)


def _grouping_column(record: FitRecord | None, lab: Lab) -> int | None:
    return lab.table.places.get(record.each.name) if record and record.each else None


def report_contents_of(
    lab: Lab, frame: Frame | None, kept: Sequence[KeptRun] = (), checkpoint: Checkpoint = no_checkpoint
) -> ReportContents:
    def printed(name: str, source: str, fitted: Fit, record: FitRecord | None = None) -> PrintedFit:
        """Computes a fit's results. A kept fit keeps the numbers that it was kept with."""
        spec = lab.results
        if record is not None:
            spec = replace(spec, each=_grouping_column(record, lab), levels=(), readings=())
        if record is None or not record.scores:
            results, fresh = results_and_record(fitted, spec, lab.threshold, checkpoint)
            return PrintedFit(name, source, fitted.data.spec, fresh, results)
        results, fresh = results_and_record(
            fitted, replace(spec, folds=0, group=None), lab.threshold, checkpoint
        )
        now, then = ([(group.value, group.row_count) for group in each.groups] for each in (fresh, record))
        return PrintedFit(name, source, fitted.data.spec, record, results if now == then else None)

    fits = {}
    for run in kept:
        if run.subject and run.ran_on(lab.table):
            fitted = run.fit_on(prepare(lab.table, run.subject, checkpoint))
            fits[id(run)] = printed(run.name, data_name(run, lab), fitted, run.record)
        elif run.subject and run.record:
            fits[id(run)] = PrintedFit(run.name, data_name(run, lab), run.subject, run.record, None)
    present = None
    if frame and frame.problem.data:
        name = next((run.name for run in lab.fit_runs.kept if is_present_model(run, lab)), "")
        present = printed(name, isolated(lab.title), fit_at(frame.trace, frame.snapshot.step))
    return ReportContents(Course(lab, checkpoint).records(), present, fits)


class ReportUpdater(QObject):
    """Computes a report's contents in the background, and again whenever the lab or the step changes."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._job = session, Job(self)
        self.contents: ReportContents | None = None
        """The contents of the lab as it is now, or None while they are not ready."""
        self._kept: tuple[KeptRun, ...] | None = None
        """The kept fits that are asked for, or None while no report is wanted."""
        self._needs_run = False
        self._subject: object = None
        session.document.changed.connect(self._follow)
        session.workspace_changed.connect(self._follow)
        session.restrictions_changed.connect(self._follow)
        for player in (*session.runners.values(), session.study_updater):
            player.state_changed.connect(self._follow)

    def request(self, kept: tuple[KeptRun, ...], *, needs_run: bool) -> None:
        """Asks for a report with these kept fits. `changed` is emitted even if that is ready already."""
        self._kept, self._needs_run = kept, needs_run
        if not self._follow():
            self.changed.emit()

    def stop(self) -> None:
        self._job.cancel()
        self._kept = self._subject = self.contents = None

    @Slot()
    def _follow(self) -> bool:
        """Starts whatever is missing, and returns whether `changed` was emitted."""
        session, lab, kept = self._session, self._session.lab, self._kept
        if kept is None:
            return False
        runner = None if session.withholds_answers else session.runner
        frame = runner.frame if runner else None
        is_needed = self._needs_run or bool(frame and frame.problem.is_trained)
        if runner and is_needed and runner.can_play and not (runner.has_run or runner.tries):
            runner.go_to(math.inf)  # A report of the bare start would say nothing.
            frame = runner.frame
        unsigned = replace(lab, report=ReportText(), classroom=replace(lab.classroom, student_name=""))
        step = frame and (frame.trace, frame.snapshot.step)
        subject = session.player.is_settled and (unsigned, session.workspace, step, kept)
        if subject == self._subject:
            return False
        self._subject, self.contents = subject, None
        self._job.cancel()
        if subject:
            self._job.start(
                lambda worker: report_contents_of(lab, frame, kept, worker.checkpoint),
                self._accept,
                failed=self.failed.emit,
            )
        self.changed.emit()
        return True

    def _accept(self, contents: ReportContents) -> None:
        self.contents = contents
        self.changed.emit()
