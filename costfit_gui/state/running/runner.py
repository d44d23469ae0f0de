"""Keeps one workspace's problem and run in step with the lab, and hands the panels one frame at a time."""

import math
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.snapshot import Snapshot, snapshot_at
from costfit_gui.core.descent.trace import Trace, descend, run_to_end, starting_point
from costfit_gui.core.descent.verdict import Verdict
from costfit_gui.core.lab.kept import MAX_KEPT, KeptRun
from costfit_gui.core.lab.lab import Lab, Workspace
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Problem, has_rows
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.player import Player
from costfit_gui.words.language import _

INSTANT_SIZE = 100_000
"""Work on fewer numbers than this is done at once, on the GUI thread."""
MAX_TRIES = 400
QUICK_SECONDS = 0.15
"""Under a dragged slider, a run that takes no longer is shown whole, in place of its first steps."""
QUICK_BATCH_SECONDS = 0.06
"""The same for a run of batches, which may be far too long to wait for while its first steps say the most."""
SILENT_SHARE = 0.8
"""The worker reports no steps for this share of that wait, so that its first report arrives just in time."""


@dataclass(frozen=True, eq=False)
class RunResult:
    """A run's trace so far, with its verdict once it has ended."""

    trace: Trace
    verdict: Verdict | None = None
    right_run: KeptRun | None = None
    """The same run without its mistake."""


@dataclass(frozen=True, eq=False)
class Frame:
    """All that panels draw from, so that new data never meets old parameters."""

    snapshot: Snapshot
    verdict: Verdict | None
    right_run: KeptRun | None
    kept: tuple[KeptRun, ...]
    threshold: float

    @property
    def trace(self) -> Trace:
        return self.snapshot.trace

    @property
    def problem(self) -> Problem:
        return self.snapshot.trace.problem

    @property
    def milestone(self) -> object:
        """A key that changes with the trace but, while the run goes on, only when its length doubles."""
        return (
            (self.trace.update, self.trace.steps.bit_length())
            if self.trace.ending == "running"
            else self.trace
        )

    @property
    def is_at_end(self) -> bool:
        return self.snapshot.step == self.trace.steps and self.trace.ending != "running"


class Runner(Player):
    """Computes one workspace's descent in the background, and holds the frame at the cursor."""

    def __init__(self, document: Document, workspace: Workspace) -> None:
        super().__init__(document, workspace)
        self.frame: Frame | None = None
        self.refusal = ""
        """Why there is no frame."""
        self.has_run = False
        self.has_seen_end = self.has_given_up = False
        self.tries: list[list[float]] = []
        """Parameters tried by hand, each followed by its J."""
        self.trails: tuple[KeptRun, ...] = ()
        """The paths from starts that the user clicked earlier."""
        self._result: RunResult | None = None
        self._is_by_hand = False
        self._requested: tuple[object, ...] = ()
        """The subject (a table and model, or a function) and run settings last sent to the worker."""
        self._prepared: tuple[object, Problem] | None = None
        """The last subject that was prepared, with its problem, which later runs reuse."""
        self._frame_key: tuple[object, ...] = ()
        """What the present frame was made from. It is made again only when this changes."""
        self._job = Job(self, grace_ms=round(1000 * QUICK_SECONDS))
        self._frame_job = Job(self, grace_ms=5000)
        document.replaced.connect(self.reset)
        document.changed.connect(self.follow_lab)
        self.playback.changed.connect(self._show)
        if workspace == "fit":  # The other waits until it is shown, to keep start-up light.
            self.follow_lab()

    @property
    def is_computing(self) -> bool:
        return self._job.is_busy

    @property
    def is_preparing(self) -> bool:
        """Whether the problem that is being computed is not yet the one in view."""
        return self.is_computing and (self._prepared is None or self._prepared[0] != self._requested[0])

    @property
    def is_settled(self) -> bool:
        return not (self._job.is_busy or self._frame_job.is_busy)

    @property
    def can_play(self) -> bool:
        return not (self.refusal or self.options.hides("run"))

    @property
    def position(self) -> int:
        return self.frame.snapshot.step if self.frame else 0

    @property
    def can_advance(self) -> bool:
        return (
            self.frame is not None
            and self.can_play
            and (not self.has_run or self.is_computing or super().can_advance)
        )

    @property
    def can_stop(self) -> bool:
        return self.playback.is_playing or (self.has_run and self.is_computing)

    @property
    def is_untouched(self) -> bool:
        """Whether nothing has been run or tried, so that plots leave out the arbitrary starting curve."""
        is_wanted = (
            self.has_run or self.options.shows_start or self.options.hide_curve or self.options.squares
        )
        return not is_wanted and self.frame is not None and self.frame.trace.run.start is None

    @property
    def pair(self) -> tuple[int, int]:
        """The chosen two parameters, made valid for this problem. They differ unless there is only one."""
        count = len(self.frame.problem.names) if self.frame else 1
        first, second = self.options.pair
        problem = self.frame.problem if self.frame else None
        if second < 0 and problem and problem.data and problem.has_l1 and problem.optimum:
            # The diamond of L1 needs two weights, and the largest are the last to become 0.
            sizes = np.abs(problem.optimum.theta[: len(problem.data.labels)])
            if len(sizes) > 1:
                first, second = sorted(np.argsort(-sizes, kind="stable")[:2].tolist())
        second = second % count if second < count else count - 1
        return (first, second) if first < count and first != second else (0, count - 1)

    def choose_parameter(self, which: int, index: int) -> None:
        """Make this parameter the first or the second of `pair`. If it is the other already, they swap."""
        pair = list(self.pair)
        if pair[1 - which] == index:
            pair.reverse()
        pair[which] = index
        self.set_options(pair=tuple(pair))

    def run(self, from_step: int = 0) -> None:
        """Play, computing the run if need be."""
        if not self.options.hides("run"):
            self._ensure_run()
            self.has_seen_end = False
            super().run(from_step)

    def go_to(self, step: float) -> None:
        if self.options.hides("run"):
            return
        if step > 0 and not self.has_run:
            self._ensure_run()
        self.playback.seek(step)

    def stop(self) -> None:
        """Keep the steps so far, and compute no more."""
        if self.has_run and self.is_computing:
            result = self._result
            if result and result.verdict is None and self._is_requested_run(result.trace):
                trace = replace(result.trace, ending="stopped")
                self._job.cancel()
                self._job.start(
                    lambda worker: RunResult(trace, diagnose(trace, worker.checkpoint)), self._accept
                )
                self._accept(RunResult(trace))
                self.playback.seek(math.inf)
            else:
                self.reset()
        else:
            super().stop()

    @Slot()
    def reset(self) -> None:
        """Forget the run, and stand at the start."""
        self.has_run = self.has_seen_end = self._is_by_hand = False
        self._job.cancel()
        self._compute()
        self.playback.seek(0)

    def give_up(self) -> None:
        self._job.cancel()
        self.has_given_up = True
        self._refuse(_("The search was cancelled, so the equation has not been fitted."))

    def begin_try(self) -> None:
        """Treats the next start as a try by hand, which leaves a dot on the plot."""
        if self.has_run:
            self.reset()
        self._is_by_hand = True

    def clear_marks(self) -> None:
        self.tries, self.trails = [], ()
        self.frame_changed.emit()

    def begin_new_path(self) -> None:
        """Keeps the present path as a trail, and makes the next start run at once."""
        if self._result and self._result.verdict and self.is_settled:
            trail = KeptRun.of("", self._result.trace, self._result.verdict.status)
            self.trails = (*self.trails, trail)[-MAX_KEPT:]
        self.go_to(math.inf)

    def _subject(self, lab: Lab) -> object:
        return (lab.table, lab.model) if self.workspace == "fit" else lab.function

    def _is_requested_run(self, trace: Trace) -> bool:
        return (self._prepared, trace.run) == ((self._requested[0], trace.problem), self._requested[1])

    def _ensure_run(self) -> None:
        is_cut_short = self._result is not None and self._result.trace.ending == "stopped"
        if not self.has_run or is_cut_short:
            self.has_run, self._is_by_hand = True, False
            self._compute()

    @Slot()
    def follow_lab(self) -> None:
        lab = self.document.lab
        if (self._subject(lab), lab.runs(self.workspace).current) == self._requested:
            self._show()
            return
        self._compute()
        if self.has_run:
            self.playback.seek(math.inf)

    def _compute(self) -> None:
        lab, has_run, self.has_given_up = self.document.lab, self.has_run, False
        subject, run = self._requested = self._subject(lab), lab.runs(self.workspace).current
        known = self._prepared[1] if self._prepared and self._prepared[0] == subject else None
        is_fit, right_name = self.workspace == "fit", _("right update")
        quick = QUICK_BATCH_SECONDS if run.batch_size else QUICK_SECONDS
        wait = quick if self._result and not self.playback.is_playing and known else 0

        def work(worker: Worker) -> RunResult:
            problem = known or (
                prepare(lab.table, lab.model, worker.checkpoint)
                if is_fit
                else prepare_function(lab.function, worker.checkpoint)
            )
            if not has_run:
                return RunResult(starting_point(problem, run))
            shown_from = perf_counter() + SILENT_SHARE * wait
            releases_gil = problem.cost.size > INSTANT_SIZE // 5 and not (
                run.batch_size or problem.is_trained
            )
            for trace in descend(
                problem, run, worker.end_if_cancelled if releases_gil else worker.checkpoint
            ):
                if perf_counter() > shown_from:
                    worker.report(RunResult(trace))
            right_run = None
            if run.mistake:
                right = run_to_end(problem, replace(run, mistake=None), worker.checkpoint)
                right_run = KeptRun.of(right_name, right, diagnose(right, worker.checkpoint).status)
            return RunResult(trace, diagnose(trace, worker.checkpoint), right_run)

        def accept(result: RunResult) -> None:
            if self._prepared is None or self._prepared[1] is not result.trace.problem:
                self.tries, self.trails, self._is_by_hand = [], (), False
            self._prepared = subject, result.trace.problem
            self._accept(result)

        def accept_first_steps(result: RunResult) -> None:
            accept(result)
            if run.batch_size and self._requested != (subject, run):  # The slider has moved on.
                self._job.cancel()
                self._compute()

        self.playback.set_length(self.playback.steps, is_growing=has_run)
        self._job.start(work, accept, accept_first_steps, self._refuse)
        self.state_changed.emit()

    def _accept(self, result: RunResult) -> None:
        self._result, self.refusal = result, ""
        # The cursor stays a step behind the worker, where the move is known without a pass over the rows.
        steps = max(0, result.trace.steps - (result.trace.ending == "running"))
        self.playback.set_length(steps, self.has_run and self.is_computing)
        if self._is_by_hand and not self.has_run:
            start, cost = result.trace.thetas[0], result.trace.costs[0]
            is_zero = abs(cost) <= result.trace.problem.zero_cost
            self.tries = [*self.tries, [*start, 0.0 if is_zero else cost]][-MAX_TRIES:]
        if result.verdict or not self.playback.is_playing:
            self._show()

    def _refuse(self, sentence: str) -> None:
        self._frame_job.cancel()
        self._result = self.frame = None
        self._frame_key, self.refusal = (), sentence
        self.playback.set_length(0, is_growing=False)
        self.playback.seek(0)
        self.frame_changed.emit()

    @Slot()
    def _show(self) -> None:
        result, lab = self._result, self.document.lab
        step, kept, threshold = self.playback.step, lab.runs(self.workspace).kept, lab.threshold
        if result and (result, step, id(kept), threshold) != self._frame_key:
            self._frame_key = result, step, id(kept), threshold

            def make_frame(_worker: object = None) -> Frame:
                snapshot = snapshot_at(
                    result.trace, step, threshold, result.verdict.convergence if result.verdict else None
                )
                return Frame(snapshot, result.verdict, result.right_run, kept, threshold)

            if _frame_size(result.trace) <= INSTANT_SIZE:
                self._frame_job.cancel()
                self._present(make_frame())
                return
            self._frame_job.start(make_frame, self._present)
        self.state_changed.emit()

    def _present(self, frame: Frame) -> None:
        self.frame = frame
        self.has_seen_end |= self.has_run and frame.is_at_end and frame.verdict is not None
        self.frame_changed.emit()
        self.state_changed.emit()


def _frame_size(trace: Trace) -> int:
    problem = trace.problem
    size = problem.data.rows.size if has_rows(problem) and trace.update.is_batched else problem.cost.size
    return size * trace.stride
