"""Keeping, comparing and continuing runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.update import most_steps
from costfit_gui.core.direction import without_direction_marks
from costfit_gui.core.lab.kept import MAX_KEPT, KeptRun
from costfit_gui.core.lab.kept_picture import pictures_of
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import Problem, has_rows
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.results.results import FitRecord, Results, record_alone, record_of
from costfit_gui.settings.naming import MAX_NAME, name_for
from costfit_gui.state.jobs import Job
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.words.language import UserError, _
from costfit_gui.words.runs.names import comparison_runs, other_start_runs


class KeptRunsEditor(QObject):
    """The commands that keep, rename, compare and continue the runs of one workspace."""

    busy_changed = Signal()

    def __init__(self, session: Session, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._runner = session, runner
        self._job = Job(self)
        session.document.replaced.connect(self._job.cancel)

    @property
    def is_busy(self) -> bool:
        return self._job.is_busy

    @property
    def kept(self) -> tuple[KeptRun, ...]:
        return self._session.lab.runs(self._runner.workspace).kept

    def set_kept(self, label: str, kept: tuple[KeptRun, ...]) -> None:
        def change(lab: Lab) -> Lab:
            if len(kept) > MAX_KEPT:
                raise UserError(
                    _("At most {limit} runs can be kept: remove some first.").format(limit=MAX_KEPT)
                )
            return lab.with_kept(self._runner.workspace, kept)

        self._session.edit(label, change)

    def keep(self) -> None:
        frame = self._runner.frame
        if frame is None or frame.verdict is None or self._runner.is_computing:
            self._session.refuse(_("There is no finished run to keep: press Run first."))
            return
        self._add(_("Keep run"), KeptRun.of("", frame.trace, frame.verdict.status), frame.problem)

    def keep_fit(self) -> None:
        """Keeps the exact minimum as a fit, which needs no run, or a network at the step in view."""
        frame, is_settled = self._runner.frame, self._session.results_updater.is_settled
        if frame and frame.problem.is_trained and is_settled:
            status = frame.verdict.status if frame.verdict and frame.is_at_end else "unfinished"
            self._add(_("Keep fit"), KeptRun.of("", frame.trace, status, frame.snapshot.step), frame.problem)
        elif frame and (optimum := frame.problem.optimum) and is_settled:
            path: dict[str, Any] = {
                "steps": (0,),
                "thetas": (tuple(optimum.theta.tolist()),),
                "costs": (optimum.cost,),
            }
            run = replace(KeptRun.of("", frame.trace, "converged"), is_exact=True, **path)
            self._add(_("Keep fit"), replace(run, run=replace(run.run, mistake=None)), frame.problem)
        else:
            self._session.refuse(_("There is no finished fit to keep."))

    def _add(self, label: str, run: KeptRun, problem: Problem) -> None:
        """Keeps the run at once. Results that are not ready are computed and filled in later."""
        lab, results_updater, job = self._session.lab, self._session.results_updater, Job(self)
        known = results_updater.record if results_updater.is_settled else None
        known = known if known and known.step in (None, run.steps[-1]) else None
        if has_rows(problem):
            bare = record_of(Results(problem, None, {}), lab.results.derived, lab.threshold)
            grouped = results_updater.results if known and known.groups else None
            pictures = pictures_of(grouped or Results(run.fit_on(problem), None, {}))
            run = replace(run, record=known or bare, pictures=pictures)
        self.set_kept(label, (*self.kept, replace(run, name=name_for(run, self.kept))))

        def accept(record: FitRecord) -> None:
            kept = tuple(
                replace(each, record=record) if each.record is run.record else each for each in self.kept
            )
            self._session.document.amend(self._session.lab.with_kept("fit", kept))
            job.deleteLater()

        if has_rows(problem) and known is None:
            job.start(
                lambda worker: record_alone(
                    run.fit_on(problem), lab.results, lab.threshold, worker.checkpoint
                ),
                accept,
            )
        else:
            job.deleteLater()

    def compare(self) -> None:
        """Keep four runs that show what α does, in place of the last comparison's."""
        self._keep_comparison(_("Compare α"), comparison_runs)

    def try_other_starts(self) -> None:
        """Keep a network's run from four other random starts, in place of the last comparison's."""
        if self._runner.frame and self._runner.frame.problem.is_trained:
            self._keep_comparison(_("Try other starts"), other_start_runs)

    def _keep_comparison(
        self, label: str, runs_of: Callable[[Problem, RunSpec, Checkpoint], list[KeptRun]]
    ) -> None:
        if (frame := self._runner.frame) is None or not self._runner.can_play:
            return
        title = self._session.lab.title

        def accept(runs: list[KeptRun]) -> None:
            others = (run for run in self.kept if not run.is_comparison)
            if self._runner.frame is None or self._runner.frame.problem is not frame.problem:
                runs = [replace(run, is_of_this_table=False, data_title=title) for run in runs]
            self.set_kept(label, (*others, *runs))
            self.busy_changed.emit()

        self._runner.set_options(tab="runs")
        self._job.start(lambda worker: runs_of(frame.problem, frame.trace.run, worker.checkpoint), accept)
        self.busy_changed.emit()

    def rename(self, index: int, name: str) -> None:
        if name := " ".join(without_direction_marks(name).split())[:MAX_NAME]:
            kept = list(self.kept)
            kept[index] = replace(kept[index], name=name, is_comparison=False)
            self.set_kept(_("Rename run"), tuple(kept))

    def continue_with(self, alpha: float) -> None:
        """Continues the run from the cursor with this α, and leaves the earlier steps as they are."""
        runner, frame = self._runner, self._runner.frame
        if frame is None:
            return
        run, step = frame.trace.run, frame.snapshot.step
        earlier_alphas = tuple(earlier for earlier in run.earlier_alphas if earlier.until_step < step)
        if step:
            earlier_alphas += (EarlierAlpha(step, frame.trace.update.undecayed_alpha_at(step - 1)),)
        steps = (
            run.steps
            if frame.trace.update.step_limit > step
            else min(2 * step, most_steps(frame.problem, run))
        )
        if self._session.edit(
            _("Continue from this step"),
            lambda lab: lab.with_run(
                runner.workspace, alpha=alpha, earlier_alphas=earlier_alphas, steps=steps
            ),
        ):
            runner.run(from_step=step)
