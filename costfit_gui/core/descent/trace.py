"""Running a descent, and the record of its every step."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.spec import MAX_START, RunSpec
from costfit_gui.core.descent.update import Update, most_steps
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.models.costs import Cost, RowCost, cost_at
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.core.refusal import Refusal

NEAR_OVERFLOW = 1e150  # for a parameter; J may reach its square
BLOWN_UP = 1e6
CHUNK_SECONDS = 0.001
MANY_ROWS = 16_000

Ending = Literal["running", "stopped", "converged", "limit", "growth", "overflow", "domain"]


@dataclass(frozen=True, eq=False)
class Trace:
    """Step 0 is the start. A running trace views arrays that the worker goes on filling past its end."""

    update: Update
    states: Floats
    costs: Floats
    ending: Ending

    @property
    def problem(self) -> Problem:
        return self.update.problem

    @property
    def run(self) -> RunSpec:
        return self.update.run

    @property
    def thetas(self) -> Floats:
        return self.states[:, 0]

    @property
    def steps(self) -> int:
        return len(self.costs) - 1


def starting_point(problem: Problem, run: RunSpec) -> Trace:
    """A trace of no steps. It raises whatever would keep the run from starting."""
    update, start = Update(problem, run), problem.start_from(run.start)
    if update.step_limit > (limit := most_steps(problem, run)):
        raise Refusal("too_many_steps", setting="run.steps", limit=limit)
    with np.errstate(all="ignore"):
        cost = cost_at(problem.cost, start)
    if not abs(cost) < NEAR_OVERFLOW**2:
        raise Refusal("bad_start")
    return Trace(update, update.first_state(start)[None], np.array([cost]), "stopped")


def run_to_end(problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on) -> Trace:
    return deque(descend(problem, run, checkpoint), maxlen=1)[0]


def descend(problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on) -> Iterator[Trace]:
    """Yield the trace so far about every millisecond. Only the last has an ending other than "running"."""
    start = starting_point(problem, run)
    update, finish = start.update, _FinishLine(start, checkpoint)
    room = update.step_limit + 1
    states, costs = np.empty((room, *start.states.shape[1:])), np.empty(room)
    states[0], costs[0] = start.states[0], start.costs[0]
    cost: Cost = problem.cost
    if isinstance(cost, RowCost) and len(cost.y) > MANY_ROWS and update.follows_true_gradient:
        cost = _SharedPass(cost, checkpoint)

    done, chunk = 0, 1
    with np.errstate(all="ignore"):
        end = finish.check(start.thetas, start.costs, 0)
    while end is None:
        yield Trace(update, states[: done + 1], costs[: done + 1], "running")
        checkpoint()
        began = perf_counter()
        last = min(done + chunk, finish.next_review)
        with np.errstate(all="ignore"):
            update.advance(cost, states[done : last + 1], done)
            costs[done + 1 : last + 1] = cost.values(states[done + 1 : last + 1, 0])
            end = finish.check(states[: last + 1, 0], costs[: last + 1], done + 1)
        if not isinstance(cost, _SharedPass):
            pace = (last - done) * CHUNK_SECONDS / max(perf_counter() - began, 1e-6)
            chunk = int(np.clip(pace, 1, 4 * chunk))
        done = last
    steps, ending = end
    keep = np.array if steps < room // 4 else np.asarray  # A copy lets the unused room go.
    yield Trace(update, keep(states[: steps + 1]), keep(costs[: steps + 1]), ending)


class _SharedPass:
    """On a large table, the pass that gives one step's J also gives the next step's gradient."""

    def __init__(self, rows: RowCost, checkpoint: Checkpoint) -> None:
        self._rows, self._checkpoint, self.size = rows, checkpoint, rows.size
        self._gradient: Floats | None = None

    def values(self, thetas: Floats) -> Floats:
        (theta,) = thetas
        value, self._gradient = self._rows.value_and_gradient(theta, self._checkpoint)
        return np.array([value])

    def gradient(self, theta: Floats) -> Floats:
        return self._rows.gradient(theta) if self._gradient is None else self._gradient


class _FinishLine:
    """Finds the step at which a run ends. The answer does not depend on how the steps were chunked."""

    def __init__(self, start: Trace, checkpoint: Checkpoint) -> None:
        self._update, self._problem, self._run = start.update, start.problem, start.run
        self._checkpoint = checkpoint
        self._convergence: Convergence | None = None
        self._ceiling: float | None = None
        self.next_review = 0 if start.run.stop_early else start.update.step_limit

    def check(self, thetas: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        last = len(costs) - 1
        end: tuple[int, Ending] | None = (last, "limit") if last == self._update.step_limit else None
        if end_of_numbers := self._end_of_numbers(thetas, costs, first_new):
            last = (end := end_of_numbers)[0]
        if not self._run.stop_early:
            return end
        # The earlier part of a continued run is replayed whole, whatever happens in it.
        free_from = self._run.continued_from
        if last >= free_from:
            self._ceiling = self._ceiling or _ceiling(self._update, float(costs[free_from]))
            first = max(first_new, free_from)
            if len(grown := np.flatnonzero(costs[first : last + 1] > self._ceiling)):
                last = first + int(grown[0])
                end = last, "growth"
        has_new_minimum = (last == self.next_review or end is not None) and self._review(thetas[last], last)
        new = slice(max(0 if has_new_minimum else first_new, free_from), last + 1)
        hit = self._convergence.first_reached(thetas[new], costs[new]) if self._convergence else None
        return end if hit is None else (new.start + hit, "converged")

    def _end_of_numbers(self, thetas: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        """The last step before one that nears overflow or is undefined."""
        sizes, cost_sizes = np.abs(thetas[first_new:]), np.abs(costs[first_new:])
        if cost_sizes.max() < NEAR_OVERFLOW**2 and sizes.max() < NEAR_OVERFLOW:
            return None
        bad = first_new + int(
            np.argmin((cost_sizes < NEAR_OVERFLOW**2) & (sizes.max(axis=1) < NEAR_OVERFLOW))
        )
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
        self.next_review = limit if is_settled else min(max(8, 2 * step), limit)
        if is_settled and self._convergence:
            return False
        minimum = self._problem.minimum_near(theta, self._checkpoint)
        self._convergence = Convergence(self._problem, minimum) if minimum else None
        return True


def _ceiling(update: Update, first_cost: float) -> float:
    """A J above this can only grow. Some runs may leap very high and still come back, so they have none."""
    problem, run = update.problem, update.run
    limit = stability_limit(problem, run)
    is_known_stable = limit and limit.is_exact and update.alpha <= limit.alpha and not run.mistake
    has_bounded_steps = update.optimizer.stride or (
        problem.has_bounded_curvature and not problem.is_quadratic
    )
    if is_known_stable or has_bounded_steps or run.decay:
        return np.inf
    usual = abs(cost_at(problem.cost, problem.default_start))
    return BLOWN_UP * max(abs(first_cost), usual, 1e11 * problem.zero_cost)
