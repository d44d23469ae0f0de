"""Keeps one workspace's problem and run in step with the lab, and hands the panels one frame at a time."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.diagnosis import Verdict, diagnose
from costfit_gui.core.functions import prepare_function
from costfit_gui.core.kept import MAX_KEPT, KeptRun
from costfit_gui.core.lab import Bench, Lab
from costfit_gui.core.problem import Problem
from costfit_gui.core.regression import Regression, prepare
from costfit_gui.core.snapshot import Snapshot, snapshot_at
from costfit_gui.core.trace import Trace, descend, run_to_end, starting_point
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import Job, Task
from costfit_gui.state.playback import Playback
from costfit_gui.words.language import _

INSTANT_SIZE = 100_000
"""Work on fewer numbers than this is done at once, on the GUI thread."""
MAX_TRIES = 400


@dataclass(frozen=True)
class ViewOptions:
    """How a workspace is looked at. These are not part of the lab."""

    cost_view: Literal["curve", "contour", "surface"] = "contour"
    pair: tuple[int, int] = (0, -1)
    """The two parameters that the cost views and the inspector show."""
    history: Literal["cost", "parameters", "step_length"] = "cost"
    log_cost: bool = False
    log_steps: bool = False
    residuals: bool = True
    squares: bool = False
    best_fit: bool = True
    log_odds: bool = False
    basins: bool = False
    look_ahead: bool = True
    """Off, the first step’s arrow and the limit of α are left for the student to predict."""
    hide_curve: bool = False
    """While fitting by hand, the shape of J is there to be discovered."""
    tab: str = "step"
    more: bool = False
    """The rarely used settings are unfolded."""


@dataclass(frozen=True, eq=False)
class Scene:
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
    def is_at_end(self) -> bool:
        return self.snapshot.step == self.trace.steps and self.trace.ending != "running"


class Runner(QObject):
    frame_changed = Signal()
    state_changed = Signal()
    """Something that the transport shows has changed."""

    def __init__(self, document: Document, bench: Bench) -> None:
        super().__init__(document)
        self.document, self.bench = document, bench
        self.playback = Playback(self)
        self.options = ViewOptions()
        self.frame: Frame | None = None
        self.refusal = ""
        """Why there is no frame."""
        self.has_run = False
        self.has_seen_end = False
        self.tries: list[list[float]] = []
        """Parameters tried by hand, each followed by its J."""
        self.trails: tuple[KeptRun, ...] = ()
        """Runs from starts that were dropped earlier."""
        self._scene: Scene | None = None
        self._is_by_hand = False
        self._asked: tuple[object, ...] = ()
        self._prepared: tuple[object, Problem] | None = None
        self._drawn: tuple[object, ...] = ()
        self._job = Job(self, grace_ms=45)
        self._frame_job = Job(self, grace_ms=5000)
        document.replaced.connect(self.reset)
        document.changed.connect(self._follow_lab)
        self.playback.changed.connect(self._show)
        self._follow_lab()

    @property
    def is_computing(self) -> bool:
        return self._job.is_busy

    @property
    def is_settled(self) -> bool:
        """The frame is that of the lab's present settings, and of the cursor."""
        return not (self._job.is_busy or self._frame_job.is_busy)

    @property
    def pair(self) -> tuple[int, int]:
        """The chosen two parameters, made valid for this problem. They differ unless there is only one."""
        count = len(self.frame.problem.names) if self.frame else 1
        first, second = self.options.pair
        second = second % count if second < count else count - 1
        return (first, second) if first < count and first != second else (0, count - 1)

    def set_options(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.frame_changed.emit()
        self.state_changed.emit()

    def run(self, from_step: int = 0) -> None:
        """Play, computing the run if need be."""
        self._ensure_run()
        self.has_seen_end = False
        self.playback.play(from_step)

    def toggle_play(self) -> None:
        playback = self.playback
        if playback.is_playing:
            playback.seek(playback.step)
        elif self.has_run and (playback.step < playback.steps or self.is_computing):
            playback.play(playback.step)
        else:
            self.run()

    def go_to(self, step: float) -> None:
        if step > 0 and not self.has_run:
            self._ensure_run()
        self.playback.seek(step)

    def stop(self) -> None:
        """Keep the steps so far, and compute no more."""
        if self.has_run and self.is_computing:
            scene = self._scene
            if scene and scene.verdict is None and self._shows_asked_run(scene.trace):
                trace = replace(scene.trace, ending="stopped")
                self._job.cancel()
                self._job.start(lambda task: Scene(trace, diagnose(trace, task.checkpoint)), self._accept)
                self._accept(Scene(trace))
                self.playback.seek(math.inf)
            else:
                self.reset()
        else:
            self.playback.seek(self.playback.step)

    @Slot()
    def reset(self) -> None:
        """Forget the run, and stand at the start."""
        self.has_run = self.has_seen_end = self._is_by_hand = False
        self._job.cancel()
        self._compute()
        self.playback.seek(0)

    def begin_try(self) -> None:
        """The next start is a try by hand, which leaves a dot."""
        if self.has_run:
            self.reset()
        self._is_by_hand = True

    def clear_marks(self) -> None:
        self.tries, self.trails = [], ()
        self.frame_changed.emit()

    def drop_start(self) -> None:
        """The next start runs at once, and the present path stays as a trail."""
        if self._scene and self._scene.verdict and self.is_settled:
            trail = KeptRun.of("", self._scene.trace, self._scene.verdict.status)
            self.trails = (*self.trails, trail)[-MAX_KEPT:]
        self.go_to(math.inf)

    def _subject(self, lab: Lab) -> object:
        return (lab.table, lab.model) if self.bench == "fit" else lab.function

    def _shows_asked_run(self, trace: Trace) -> bool:
        return (self._prepared, trace.run) == ((self._asked[0], trace.problem), self._asked[1])

    def _ensure_run(self) -> None:
        is_cut_short = self._scene is not None and self._scene.trace.ending == "stopped"
        if not self.has_run or is_cut_short:
            self.has_run, self._is_by_hand = True, False
            self._compute()

    @Slot()
    def _follow_lab(self) -> None:
        lab = self.document.lab
        if (self._subject(lab), lab.runs(self.bench).current) == self._asked:
            self._show()
            return
        self._compute()
        if self.has_run:
            self.playback.seek(math.inf)

    def _compute(self) -> None:
        lab, has_run = self.document.lab, self.has_run
        subject, run = self._asked = self._subject(lab), lab.runs(self.bench).current
        known = self._prepared[1] if self._prepared and self._prepared[0] == subject else None
        is_fit, right_name = self.bench == "fit", _("right update")

        def work(task: Task) -> Scene:
            problem = known or (
                prepare(lab.table, lab.model, task.checkpoint)
                if is_fit
                else prepare_function(lab.function, task.checkpoint)
            )
            if not has_run:
                return Scene(starting_point(problem, run))
            is_large = problem.cost.size > INSTANT_SIZE
            for trace in descend(problem, run, task.end_if_cancelled if is_large else task.checkpoint):
                task.report(Scene(trace))
            right_run = None
            if run.mistake:
                right = run_to_end(problem, replace(run, mistake=None), task.checkpoint)
                right_run = KeptRun.of(right_name, right, diagnose(right, task.checkpoint).status)
            return Scene(trace, diagnose(trace, task.checkpoint), right_run)

        def accept(scene: Scene) -> None:
            if self._prepared is None or self._prepared[1] is not scene.trace.problem:
                self.tries, self.trails, self._is_by_hand = [], (), False
            self._prepared = subject, scene.trace.problem
            self._accept(scene)

        self.playback.set_length(self.playback.steps, is_growing=has_run)
        self._job.start(work, accept, accept, self._refuse)
        self.state_changed.emit()

    def _accept(self, scene: Scene) -> None:
        self._scene, self.refusal = scene, ""
        # The cursor stays a step behind the worker, where the move is known without a pass over the rows.
        steps = max(0, scene.trace.steps - (scene.trace.ending == "running"))
        self.playback.set_length(steps, self.has_run and self.is_computing)
        if self._is_by_hand and not self.has_run:
            start, cost = scene.trace.thetas[0], scene.trace.costs[0]
            is_zero = abs(cost) <= scene.trace.problem.zero_cost
            self.tries = [*self.tries, [*start, 0.0 if is_zero else cost]][-MAX_TRIES:]
        if scene.verdict or not self.playback.is_playing:
            self._show()

    def _refuse(self, sentence: str) -> None:
        self._frame_job.cancel()
        self._scene = self.frame = None
        self._drawn, self.refusal = (), sentence
        self.playback.set_length(0, is_growing=False)
        self.playback.seek(0)
        self.frame_changed.emit()

    @Slot()
    def _show(self) -> None:
        scene, lab = self._scene, self.document.lab
        step, kept, threshold = self.playback.step, lab.runs(self.bench).kept, lab.threshold
        if scene and (scene, step, id(kept), threshold) != self._drawn:
            self._drawn = scene, step, id(kept), threshold

            def make_frame(_task: object = None) -> Frame:
                snapshot = snapshot_at(
                    scene.trace, step, threshold, scene.verdict.goal if scene.verdict else None
                )
                return Frame(snapshot, scene.verdict, scene.right_run, kept, threshold)

            if _frame_size(scene.trace) <= INSTANT_SIZE:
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
    return (
        problem.rows.size if isinstance(problem, Regression) and trace.rule.is_batched else problem.cost.size
    )
