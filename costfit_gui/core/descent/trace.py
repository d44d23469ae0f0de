"""Runs a descent, and records its every step."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.replay import States, ThinnedStates
from costfit_gui.core.descent.spec import MAX_START, NEAR_OVERFLOW, RunSpec
from costfit_gui.core.descent.staying import (
    can_jitter_for_good,
    can_rest_elsewhere,
    is_at_rest,
    is_unstable_at,
    jitters_for_good,
    step_of_leaving,
)
from costfit_gui.core.descent.stepper import SPARE_ROOM, KnownSteps, Stepper
from costfit_gui.core.descent.training import train
from costfit_gui.core.descent.update import Update, most_steps
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.models.costs import cost_at
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal

BLOWN_UP = 1e6
"""A run has diverged once J is this many times its starting size."""
SMALLEST_START = 1e11
"""That starting size is at least this many times `zero_cost`, so a perfect start may still move a little."""

Ending = Literal[
    "running", "stopped", "arrived", "levelled", "rest", "jitter", "limit", "growth", "overflow", "domain"
]
"""This says why a trace ends where it does.

It is "stopped" if the user stopped the run or has not started it, "arrived" at a minimum, "levelled" where a
network's J has stopped falling, "rest" where a mistake has stopped θ away from the minimum, "jitter" where
more steps would only jitter in the same way, and "limit" at the step limit. It is "growth" if J blew up,
"overflow" if the next step is too large to compute, and "domain" if J is undefined there.
"""


@dataclass(frozen=True, eq=False)
class Trace:
    """The state and J at every step of a run.

    Step 0 is the start. A running trace views arrays that the worker goes on filling past its end.
    """

    update: Update
    states: States
    """The shape is (steps + 1, 1 + memories, parameters). A state is θ, then the optimizer's memories."""
    costs: Floats
    """J at each step, for drawing.

    It may be interpolated, except at the first and the last step. A J that is shown as a number comes from
    `exact_costs`.
    """
    ending: Ending

    @property
    def problem(self) -> Problem:
        return self.update.problem

    @property
    def run(self) -> RunSpec:
        return self.update.run

    @property
    def thetas(self) -> States:
        return self.states.thetas if isinstance(self.states, ThinnedStates) else self.states[:, 0]

    @property
    def stride(self) -> int:
        """Only every so many states are stored. Any other is computed again when it is asked for."""
        return self.states.stride if isinstance(self.states, ThinnedStates) else 1

    def at_hand(self, steps: Indices) -> Indices:
        """Return the nearest steps before these whose states are stored, and the last of them as it is."""
        if not isinstance(self.states, ThinnedStates):
            return steps
        stored = np.where(steps < len(self.states.early), steps, steps - steps % self.stride)
        return np.unique(np.append(stored, steps[-1]))

    def step_lengths(self, steps: Indices) -> Floats:
        """Return how far θ moves from each of these steps to the next. The last step has the length 0."""
        if isinstance(self.states, ThinnedStates):
            return np.where(steps < self.steps, self.states.lengths[steps], 0.0)
        lengths: Floats = np.linalg.norm(
            self.thetas[np.minimum(steps + 1, self.steps)] - self.thetas[steps], axis=1
        )
        return lengths

    @property
    def steps(self) -> int:
        return len(self.costs) - 1

    def exact_costs(self, steps: slice, checkpoint: Checkpoint = no_checkpoint) -> Floats:
        if self.update.cost_stride == 1:
            return self.costs[steps]
        return self.update.costs_at(self.thetas[steps], checkpoint)


def starting_point(problem: Problem, run: RunSpec) -> Trace:
    """Return a trace of no steps, or raise the refusal that keeps the run from starting."""
    update, start = Update(problem, run), problem.start_from(run.start, run.seed)
    if update.step_limit > (limit := most_steps(problem, run)):
        raise Refusal("too_many_steps", setting="run.steps", limit=limit)
    with np.errstate(all="ignore"):
        cost = cost_at(problem.cost, start)
    if not abs(cost) < NEAR_OVERFLOW**2:
        raise Refusal("bad_start")
    return Trace(update, update.first_state(start)[None], np.array([cost]), "stopped")


def run_to_end(
    problem: Problem,
    run: RunSpec,
    checkpoint: Checkpoint = no_checkpoint,
    *,
    may_end_early: bool = False,
    known: Floats | None = None,
) -> Trace:
    return deque(descend(problem, run, checkpoint, may_end_early=may_end_early, known=known), maxlen=1)[0]


def descend(
    problem: Problem,
    run: RunSpec,
    checkpoint: Checkpoint = no_checkpoint,
    *,
    may_end_early: bool = False,
    known: Floats | None = None,
) -> Iterator[Trace]:
    """Yield the trace so far about every millisecond. Only the last has an ending other than "running".

    A run with a step limit of its own goes on through rest and jitter, unless `may_end_early` is true.
    `known` holds the states of a run of batches, if they have been computed already.
    """
    start = starting_point(problem, run)
    update, finish = start.update, _EndFinder(start, checkpoint, may_end_early or run.steps is None)
    if problem.data and problem.is_trained:
        ceiling = min(_ceiling(update, float(start.costs[0])) if run.stop_early else np.inf, NEAR_OVERFLOW)
        for so_far in train(update, problem.data.rows, start.states[0], start.costs[0], ceiling, checkpoint):
            yield Trace(update, *so_far)
        return
    room = update.step_limit + SPARE_ROOM
    states, costs = np.empty((room, *start.states[0].shape)), np.empty(room)
    states[0], costs[0] = start.states[0], start.costs[0]
    stepper = Stepper(update, checkpoint) if known is None else KnownSteps(update, checkpoint, known)
    done = filled = 0
    end = finish.check(states[:1], costs[:1], 0)
    while end is None:
        if done == filled:
            yield Trace(update, states[: done + 1], costs[: done + 1], "running")
            checkpoint()
            filled = stepper.advance(states, costs, done)
        last = min(filled, finish.next_review)
        end = finish.check(states[: last + 1], costs[: last + 1], done + 1)
        done = last
    steps, ending = end
    if update.cost_stride > 1:
        costs[steps] = cost_at(problem.cost, states[steps, 0])
    keep = np.array if steps < room // 4 else np.asarray  # A copy lets the unused room go.
    yield Trace(update, keep(states[: steps + 1]), keep(costs[: steps + 1]), ending)


class _EndFinder:
    """Finds the step at which a run ends. The answer does not depend on how the steps were chunked."""

    def __init__(self, start: Trace, checkpoint: Checkpoint, may_end_early: bool) -> None:
        self._update, self._problem, self._run = start.update, start.problem, start.run
        self._checkpoint = checkpoint
        self._ends_in_jitter = may_end_early and can_jitter_for_good(start.update)
        self._ends_at_rest = may_end_early and can_rest_elsewhere(start.update)
        self._convergence: Convergence | None = None
        self._ceiling: float | None = None
        self._away_at = 0
        """The run is known to be away from the minimum at this step, so it cannot have arrived before."""
        self.next_review = 0 if start.run.stop_early else start.update.step_limit

    @np.errstate(all="ignore")
    def check(self, states: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        thetas, last = states[:, 0], len(costs) - 1
        end: tuple[int, Ending] | None = (last, "limit") if last == self._update.step_limit else None
        if last_finite := self._last_finite_step(thetas, costs, first_new):
            last = (end := last_finite)[0]
        if not self._run.stop_early:
            return end
        # A run that the user continued is computed again from step 0, and must not end in the earlier part.
        free_from = self._run.continued_from
        if last >= free_from:
            self._ceiling = self._ceiling or _ceiling(self._update, float(costs[free_from]))
            first = max(first_new, free_from)
            if costs[first : last + 1].max(initial=-np.inf) > self._ceiling:
                last = first + int(np.argmax(costs[first : last + 1] > self._ceiling))
                end = last, "growth"
        is_due = last == self.next_review
        is_worth_a_search = is_due if end is None else end[1] != "growth"
        has_new_minimum = is_worth_a_search and self._review(thetas[last], last)
        first_open = 0 if has_new_minimum else max(first_new, self._away_at)
        step, goal = max(first_open, free_from), self._convergence
        while (
            goal and (hit := goal.first_reached(thetas[step : last + 1], costs[step : last + 1])) is not None
        ):
            step += hit
            # An unstable run ends here too, and the verdict then says that it would not stay.
            if is_unstable_at(self._update, step, goal):
                return step, "arrived"
            if (leaving := step_of_leaving(self._update, states[step], step, goal, self._checkpoint)) is None:
                return step, "arrived"
            step = self._away_at = leaving
        if is_due and not end and self._ends_at_rest and is_at_rest(self._update, thetas):
            return last, "rest"
        if is_due and not end and self._ends_in_jitter and jitters_for_good(self._update, thetas, costs):
            return last, "jitter"
        return end

    def _last_finite_step(self, thetas: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        """Return the last step before one that nears overflow or is undefined, and which of the two it is."""
        thetas_new, costs_new = thetas[first_new:], costs[first_new:]
        if np.vdot(thetas_new, thetas_new) + np.vdot(costs_new, costs_new) < NEAR_OVERFLOW**2:
            return None  # One quick pass settles it for nearly every stretch.
        is_fine = (np.abs(costs_new) < NEAR_OVERFLOW**2) & (np.abs(thetas_new).max(axis=1) < NEAR_OVERFLOW)
        if is_fine.all():
            return None
        bad = first_new + int(np.argmin(is_fine))
        if self._problem.has_bounded_curvature:
            return bad - 1, "overflow"
        has_no_slope = not np.isfinite(self._problem.cost.gradient(thetas[bad - 1])).all()
        has_no_value = np.isnan(costs[bad]) and np.abs(thetas[bad]).max() < MAX_START
        return bad - 1, "domain" if has_no_slope or has_no_value else "overflow"

    def _review(self, theta: Floats, step: int) -> bool:
        """Look again for the minimum that the run is heading for, unless there is only one."""
        optimum = self._problem.optimum
        is_settled = optimum is not None and optimum.flat is None and self._problem.is_convex
        limit = self._update.step_limit
        may_end_sooner = self._ends_in_jitter or self._ends_at_rest
        self.next_review = limit if is_settled and not may_end_sooner else min(max(8, 2 * step), limit)
        if is_settled and self._convergence:
            return False
        minimum = self._problem.minimum_near(theta, self._checkpoint)
        self._convergence = Convergence(self._problem, minimum) if minimum else None
        return True


def _ceiling(update: Update, first_cost: float) -> float:
    """Return the J above which the run counts as diverged.

    It is infinite for a run that may rise very high and still come back.
    """
    problem, run = update.problem, update.run
    limit = stability_limit(problem, run)
    is_known_stable = limit and limit.is_exact and update.alpha <= limit.alpha and not run.mistake
    has_bounded_slopes = problem.has_bounded_curvature and problem.data and not problem.data.loss.is_quadratic
    has_bounded_steps = update.optimizer.stride or has_bounded_slopes
    if is_known_stable or has_bounded_steps or run.decay:
        return np.inf
    usual = abs(cost_at(problem.cost, problem.default_start))
    return BLOWN_UP * max(abs(first_cost), usual, SMALLEST_START * problem.zero_cost)
