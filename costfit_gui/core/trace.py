"""Running a descent, and the record of its every step."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter
from typing import Literal

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, carry_on
from costfit_gui.core.costs import Cost, RowCost, cost_at
from costfit_gui.core.learning_rate import stability_limit
from costfit_gui.core.problem import Goal, Problem
from costfit_gui.core.regression import Regression
from costfit_gui.core.rule import LAYERS, Rule, step_limit
from costfit_gui.core.spec import MAX_START, RunSpec

NEAR_OVERFLOW = 1e150  # for a parameter; J may reach its square
BLOWN_UP = 1e6
CHUNK_SECONDS = 0.001
MANY_ROWS = 16_000

Ending = Literal["running", "stopped", "goal", "limit", "growth", "overflow", "domain"]


@dataclass(frozen=True, eq=False)
class Trace:
    """Step 0 is the start. A running trace views arrays that the worker goes on filling past its end."""

    rule: Rule
    states: Floats
    costs: Floats
    ending: Ending

    @property
    def problem(self) -> Problem:
        return self.rule.problem

    @property
    def run(self) -> RunSpec:
        return self.rule.run

    @property
    def thetas(self) -> Floats:
        return self.states[:, 0]

    @property
    def steps(self) -> int:
        return len(self.costs) - 1


def starting_point(problem: Problem, run: RunSpec) -> Trace:
    """A trace of no steps. It raises whatever would keep the run from starting."""
    rule, start = Rule(problem, run), problem.start_of(run)
    if (run.steps or 0) > (limit := step_limit(problem, run)):
        raise Refusal("too_many_steps", setting="steps", limit=limit)
    states = np.zeros((1, LAYERS[run.optimizer], len(start)))
    states[0, 0] = start
    with np.errstate(all="ignore"):
        cost = cost_at(problem.cost, start)
    if not abs(cost) < NEAR_OVERFLOW**2:
        raise Refusal("bad_start")
    return Trace(rule, states, np.array([cost]), "stopped")


def run_to_end(problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on) -> Trace:
    return deque(descend(problem, run, checkpoint), maxlen=1)[0]


def descend(problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on) -> Iterator[Trace]:
    """Yield the trace so far about every millisecond. Only the last has an ending other than "running"."""
    start = starting_point(problem, run)
    rule, finish = start.rule, _FinishLine(start, checkpoint)
    room = rule.step_limit + 1
    states, costs = np.empty((room, *start.states.shape[1:])), np.empty(room)
    states[0], costs[0] = start.states[0], start.costs[0]
    cost: Cost = problem.cost
    if isinstance(cost, RowCost) and len(cost.y) > MANY_ROWS and rule.follows_true_gradient:
        cost = _SharedPass(cost, checkpoint)

    done, chunk = 0, 1
    with np.errstate(all="ignore"):
        end = finish.check(start.thetas, start.costs, 0)
    while end is None:
        yield Trace(rule, states[: done + 1], costs[: done + 1], "running")
        checkpoint()
        began = perf_counter()
        changes_of_alpha = (leg.until_step for leg in run.legs if leg.until_step > done)
        last = min(done + chunk, finish.next_review, *changes_of_alpha)
        with np.errstate(all="ignore"):
            rule.advance(cost, states[done : last + 1], done)
            costs[done + 1 : last + 1] = cost.values(states[done + 1 : last + 1, 0])
            end = finish.check(states[: last + 1, 0], costs[: last + 1], done + 1)
        if not isinstance(cost, _SharedPass):
            pace = (last - done) * CHUNK_SECONDS / max(perf_counter() - began, 1e-6)
            chunk = int(np.clip(pace, 1, 4 * chunk))
        done = last
    steps, ending = end
    keep = np.array if steps < room // 4 else np.asarray  # A copy lets the unused room go.
    yield Trace(rule, keep(states[: steps + 1]), keep(costs[: steps + 1]), ending)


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
        self._rule, self._problem, self._run = start.rule, start.problem, start.run
        self._checkpoint = checkpoint
        self._goal: Goal | None = None
        self._ceiling: float | None = None
        self.next_review = 0 if start.run.stop_early else start.rule.step_limit

    def check(self, thetas: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        last = len(costs) - 1
        end: tuple[int, Ending] | None = (last, "limit") if last == self._rule.step_limit else None
        if end_of_numbers := self._end_of_numbers(thetas, costs, first_new):
            last = (end := end_of_numbers)[0]
        if not self._run.stop_early:
            return end
        # The earlier legs of a continued run are replayed whole, whatever happens in them.
        free_from = self._rule.last_leg_start
        if last >= free_from:
            self._ceiling = self._ceiling or _ceiling(self._rule, float(costs[free_from]))
            first = max(first_new, free_from)
            if len(grown := np.flatnonzero(costs[first : last + 1] > self._ceiling)):
                last = first + int(grown[0])
                end = last, "growth"
        has_new_goal = (last == self.next_review or end is not None) and self._review(thetas[last], last)
        new = slice(max(0 if has_new_goal else first_new, free_from), last + 1)
        hit = self._goal.first_reached(thetas[new], costs[new]) if self._goal else None
        return end if hit is None else (new.start + hit, "goal")

    def _end_of_numbers(self, thetas: Floats, costs: Floats, first_new: int) -> tuple[int, Ending] | None:
        """The last step before one that nears overflow or is undefined."""
        sizes, cost_sizes = np.abs(thetas[first_new:]), np.abs(costs[first_new:])
        if cost_sizes.max() < NEAR_OVERFLOW**2 and sizes.max() < NEAR_OVERFLOW:
            return None
        bad = first_new + int(
            np.argmin((cost_sizes < NEAR_OVERFLOW**2) & (sizes.max(axis=1) < NEAR_OVERFLOW))
        )
        if isinstance(self._problem, Regression):
            return bad - 1, "overflow"
        has_no_slope = not np.isfinite(self._problem.cost.gradient(thetas[bad - 1])).all()
        has_no_value = np.isnan(costs[bad]) and np.abs(thetas[bad]).max() < MAX_START
        return bad - 1, "domain" if has_no_slope or has_no_value else "overflow"

    def _review(self, theta: Floats, step: int) -> bool:
        """Look again for the minimum that the run is heading for, unless there is only one."""
        optimum = self._problem.optimum
        is_settled = optimum is not None and optimum.flat is None
        limit = self._rule.step_limit
        self.next_review = limit if is_settled else min(max(8, 2 * step), limit)
        if is_settled and self._goal:
            return False
        minimum = self._problem.minimum_near(theta, self._checkpoint)
        self._goal = Goal(self._problem, minimum) if minimum else None
        return True


def _ceiling(rule: Rule, first_cost: float) -> float:
    """A J above this can only grow. Some runs may leap very high and still come back, so they have none."""
    problem, run = rule.problem, rule.run
    limit = stability_limit(problem, run)
    is_known_stable = limit and limit.is_exact and rule.alpha <= limit.alpha and not run.mistake
    has_bounded_slope = isinstance(problem, Regression) and problem.spec.model == "logistic"
    if is_known_stable or has_bounded_slope or run.optimizer == "adam":
        return np.inf
    usual = abs(cost_at(problem.cost, problem.default_start))
    return BLOWN_UP * max(abs(first_cost), usual, 1e11 * problem.zero_cost)
