"""The honest status of a run: what happened, why, and what would help."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from costfit_gui.core import symptoms
from costfit_gui.core.basics import Checkpoint, carry_on
from costfit_gui.core.digits import round_down
from costfit_gui.core.learning_rate import E_FOLDS_TO_CONVERGE, stability_limit, steps_needed, suggested_alpha
from costfit_gui.core.problem import Goal
from costfit_gui.core.regression import Regression
from costfit_gui.core.rule import step_limit
from costfit_gui.core.spec import DEFAULT_STEPS, MAX_L2, MIN_ALPHA
from costfit_gui.core.trace import Trace

Status = Literal["converged", "unfinished", "oscillating", "diverged", "no_minimum"]
Remedy = Literal["alpha", "steps", "scale", "l2", "all_rows", "no_mistake", "plain"]

NARROW_VALLEY_STEPS = 10_000
AT_THE_LIMIT = 1e-9


@dataclass(frozen=True)
class Fix:
    remedy: Remedy
    value: float = 0.0


@dataclass(frozen=True, eq=False)
class Verdict:
    status: Status
    cause: str
    fix: Fix | None = None
    goal: Goal | None = None
    """The minimum that the run reached or was heading for."""
    numbers: dict[str, float] = field(default_factory=dict)


def diagnose(trace: Trace, checkpoint: Checkpoint = carry_on) -> Verdict:
    with np.errstate(all="ignore"):
        minimum = trace.problem.minimum_near(trace.thetas[-1], checkpoint)
        goal = Goal(trace.problem, minimum) if minimum else None
        judge = _Judge(trace, goal)
        verdict = judge.converged() or (judge.wrong_run() if trace.run.mistake else judge.right_run())
    return replace(verdict, goal=goal, numbers={"limit": judge.limit.alpha} if judge.limit else {})


class _Judge:
    """Each question gives a verdict, or None to pass the run on to the next."""

    def __init__(self, trace: Trace, goal: Goal | None) -> None:
        self.trace, self.goal, self.problem, self.run = trace, goal, trace.problem, trace.run
        self.alpha, self.allowed_steps = trace.rule.alpha_at(trace.steps), trace.rule.step_limit
        self.limit = stability_limit(self.problem, self.run)
        self.suggested = suggested_alpha(self.problem, self.run)
        self.has_blown_up = trace.ending in ("overflow", "growth")
        self.is_cut_short = trace.ending in ("stopped", "running")

    @property
    def gentler(self) -> Fix:
        if self.limit and self.limit.alpha < 2 * self.alpha:
            return Fix("alpha", round_down(self.limit.alpha / 2))
        return Fix("alpha", round_down(max(min(self.suggested, self.alpha / 3), 10 * MIN_ALPHA)))

    def converged(self) -> Verdict | None:
        trace, optimum = self.trace, self.problem.optimum
        is_there = self.goal and self.goal.first_reached(trace.thetas[-1:], trace.costs[-1:]) is not None
        if not (is_there or trace.ending == "goal"):
            return None
        if self.run.mistake:
            return Verdict("converged", "mistake_converged", Fix("no_mistake"))
        return Verdict(
            "converged", "local" if not optimum else "unique" if optimum.flat is None else "not_unique"
        )

    def wrong_run(self) -> Verdict:
        """A wrong update obeys none of the limits, so only its path can speak."""
        trace, fix = self.trace, Fix("no_mistake")
        if trace.steps == 0 and trace.ending == "limit":
            return Verdict("unfinished", "no_steps")
        if trace.ending == "domain":
            return Verdict("diverged", "domain", fix)
        if self._has_fallen_away():
            return Verdict("no_minimum", "mistake_no_minimum", fix)
        if self.has_blown_up or symptoms.is_climbing(trace):
            return Verdict("diverged", "mistake_diverged", fix)
        if symptoms.is_bouncing(trace):
            return Verdict("oscillating", "mistake_oscillating", fix)
        if symptoms.has_settled(trace):
            return Verdict("unfinished", "mistake_settled", fix)
        return self._separable() or Verdict("unfinished", "mistake_unfinished", fix)

    def right_run(self) -> Verdict:
        if verdict := self._diverged() or self._separable():
            return verdict
        if self.trace.steps == 0:
            return Verdict("unfinished", "no_steps")
        if verdict := self._at_exact_limit() or self._bouncing():
            return verdict
        if self.is_cut_short:
            return Verdict("unfinished", "stopped")
        return self._no_valley() or self._unscaled() or self._badly_set() or self._needs_more_steps()

    def _separable(self) -> Verdict | None:
        if not (isinstance(self.problem, Regression) and self.problem.has_no_minimum):
            return None
        cause = "partly_separable" if self.problem.rows_on_boundary else "separable"
        return Verdict("no_minimum", cause, Fix("l2", 1.0))

    def _has_fallen_away(self) -> bool:
        return self.trace.ending == "overflow" and self.trace.costs[-1] < min(0, self.trace.costs[0])

    def _is_past_limit(self, share: float) -> bool:
        return self.limit is not None and self.limit.is_exact and self.alpha > share * self.limit.alpha

    def _diverged(self) -> Verdict | None:
        trace = self.trace
        if trace.ending == "domain":
            has_valley = symptoms.ground_ahead(trace) == "valley"
            return Verdict("diverged", "domain", self.gentler if has_valley else None)
        if self._has_fallen_away():
            return Verdict("no_minimum", "falls_forever")
        is_rising = trace.steps > 0 and trace.costs[-1] > trace.costs[-2]
        if self._is_past_limit(1 + AT_THE_LIMIT) and (is_rising or self.has_blown_up):
            return Verdict("diverged", "above_limit", self.gentler)
        return Verdict("diverged", "grows", self.gentler) if self.has_blown_up else None

    def _at_exact_limit(self) -> Verdict | None:
        if self._is_past_limit(1 + AT_THE_LIMIT):
            return Verdict("unfinished", "will_diverge", self.gentler)
        return (
            Verdict("oscillating", "at_limit", self.gentler)
            if self._is_past_limit(1 - AT_THE_LIMIT)
            else None
        )

    def _bouncing(self) -> Verdict | None:
        if self.limit and self.alpha <= self.limit.alpha:
            return None
        if symptoms.is_bouncing(self.trace):
            if self.trace.rule.is_batched and self.alpha <= 10 * self.suggested:
                return Verdict("oscillating", "noisy", Fix("all_rows"))
            if self.run.optimizer == "adam" and (verdict := self._unscaled() or self._hovering()):
                return verdict
            return Verdict("oscillating", "above_bound" if self.limit else "bounces", self.gentler)
        first_cost = self.trace.costs[min(self.trace.rule.last_leg_start, self.trace.steps)]
        if self.trace.costs[-1] > first_cost and self.alpha > 2 * self.suggested:
            return Verdict("unfinished", "large_alpha", self.gentler)
        return None

    def _no_valley(self) -> Verdict | None:
        problem = self.problem
        if problem.is_convex or self.goal:
            return None
        if not isinstance(problem, Regression) and symptoms.ground_ahead(self.trace) == "endless":
            return Verdict("no_minimum", "falls_forever")
        slope = np.abs(problem.cost.gradient(self.trace.thetas[-1]) * problem.scales).max()
        return Verdict("unfinished", "flat") if slope <= 1e4 * problem.zero_cost else None

    def _hovering(self) -> Verdict | None:
        """A still smaller α would only make Adam hover closer, and crawl on the way there."""
        return Verdict("oscillating", "hovers", Fix("plain")) if self.alpha <= self.suggested else None

    def _unscaled(self) -> Verdict | None:
        problem = self.problem
        is_unscaled = isinstance(problem, Regression) and problem.scaling_gain > 100
        if is_unscaled and self._fewest_steps > self.allowed_steps / 10:
            return Verdict("unfinished", "unscaled", Fix("scale"))
        return None

    def _badly_set(self) -> Verdict | None:
        problem = self.problem
        if self.limit and self.limit.is_exact and self.run.optimizer == "plain":
            zigzag_rate = self.alpha * problem.largest_curvature - 1
            if zigzag_rate > max(0.8, 1 - self.alpha * problem.smallest_curvature):
                return Verdict("unfinished", "overshoots", self.gentler)
        if self.alpha < self.suggested / 2:
            return Verdict("unfinished", "small_alpha", Fix("alpha", self.suggested))
        return None

    @property
    def _fewest_steps(self) -> float:
        return steps_needed(self.problem, 1.8 / self.problem.largest_curvature)

    def _needs_more_steps(self) -> Verdict:
        problem, run = self.problem, self.run
        most = step_limit(problem, run)
        is_predictable = problem.smallest_curvature > 0 and run.optimizer == "plain"
        if self.trace.rule.is_batched and self.allowed_steps >= NARROW_VALLEY_STEPS:
            return Verdict("unfinished", "few_steps", Fix("all_rows"))
        needed = steps_needed(problem, self.alpha) if is_predictable else 0.0
        steps = min(most, round_down(max(10 * self.allowed_steps, min(3 * needed, 1e18), 1000), 1))
        more_steps = Fix("steps", steps) if steps > self.allowed_steps and needed < most else None
        if self.allowed_steps >= DEFAULT_STEPS and not is_predictable and self._fewest_steps > most:
            more_steps = None  # Nothing says that any number of steps would do.
        if problem.smallest_curvature and self._fewest_steps > max(self.allowed_steps, NARROW_VALLEY_STEPS):
            return Verdict("unfinished", "narrow_valley", more_steps or self._rounder_bowl())
        return Verdict("unfinished", "few_steps", more_steps)

    def _rounder_bowl(self) -> Fix | None:
        """The penalty that lifts the floor of the valley enough, unless the penalty is what narrows it."""
        if not isinstance(self.problem, Regression):
            return None
        steps = min(max(self.allowed_steps, 1000), NARROW_VALLEY_STEPS)
        curvature = 4 * E_FOLDS_TO_CONVERGE * self.problem.largest_curvature / steps
        l2 = round_down(curvature * self.trace.rule.row_count, 1)
        return Fix("l2", l2) if self.problem.spec.l2 < l2 / 10 < MAX_L2 / 10 else None
