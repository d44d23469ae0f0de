"""The honest status of a run: what happened, why, and what would help."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from costfit_gui.core.basics import Checkpoint, carry_on
from costfit_gui.core.digits import round_down
from costfit_gui.core.learning_rate import stability_limit, steps_needed, suggested_alpha
from costfit_gui.core.problem import Goal
from costfit_gui.core.regression import Regression
from costfit_gui.core.trace import Trace, step_limit

Status = Literal["converged", "unfinished", "oscillating", "diverged", "no_minimum"]
Remedy = Literal["alpha", "steps", "scale", "l2", "all_rows", "no_mistake"]

TAIL = 2000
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
        verdict = replace(_judge(trace, goal), goal=goal)
    if trace.run.mistake and verdict.cause not in ("stopped", "no_steps", "separable"):
        return replace(verdict, cause=f"mistake_{verdict.status}", fix=Fix("no_mistake"))
    return verdict


def _judge(trace: Trace, goal: Goal | None) -> Verdict:
    problem, run, alpha = trace.problem, trace.run, trace.rule.alpha
    if trace.ending == "goal" or (
        goal and goal.first_reached(trace.thetas[-1:], trace.costs[-1:]) is not None
    ):
        is_unique = not (problem.optimum and problem.optimum.flat is not None)
        return Verdict(
            "converged", "local" if not problem.is_convex else "unique" if is_unique else "not_unique"
        )

    limit = stability_limit(problem, run)
    gentler = Fix(
        "alpha", round_down(limit.alpha / 2 if limit and limit.alpha < 2 * alpha else _safer(trace))
    )
    numbers = {"limit": limit.alpha} if limit else {}
    costs = trace.costs[-min(TAIL, max(4, len(trace.costs) // 2)) :]
    changes, rounding = np.diff(costs), 1e-12 * np.abs(costs).max() + problem.zero_cost
    if trace.ending == "domain":
        return Verdict("diverged", "domain", gentler)
    if trace.ending == "overflow" and trace.costs[-1] < min(0, trace.costs[0]):
        return Verdict("no_minimum", "falls_forever")
    is_past_limit = limit is not None and limit.is_exact and alpha > limit.alpha * (1 + AT_THE_LIMIT)
    is_rising = trace.steps > 0 and changes[-1] > 0
    is_climbing = trace.steps > 2 and changes.min() > rounding and trace.costs[-1] > trace.costs[0]
    if run.mistake:
        is_past_limit = False
    elif run.optimizer != "plain" or trace.rule.is_batched or not isinstance(problem, Regression) or limit:
        is_climbing = False  # A right update may climb for a while and come back.
    if trace.ending in ("overflow", "growth") or (is_past_limit and is_rising) or is_climbing:
        return Verdict("diverged", "above_limit" if is_past_limit else "grows", gentler, numbers=numbers)
    if problem.has_no_minimum:
        return Verdict("no_minimum", "separable", Fix("l2", 1.0))
    if trace.steps == 0:
        return Verdict("unfinished", "no_steps")
    if is_past_limit:
        return Verdict("unfinished", "will_diverge", gentler, numbers=numbers)
    if limit and limit.is_exact and not run.mistake:
        if alpha >= limit.alpha * (1 - AT_THE_LIMIT):
            return Verdict("oscillating", "at_limit", gentler, numbers=numbers)
    elif _is_bouncing(trace, rounding) and not (limit and alpha <= limit.alpha and not run.mistake):
        if trace.rule.is_batched:
            return Verdict("oscillating", "noisy", Fix("all_rows"))
        return Verdict("oscillating", "above_bound" if limit else "bounces", gentler, numbers=numbers)
    if trace.ending in ("stopped", "running"):
        return Verdict("unfinished", "stopped")
    return _why_unfinished(trace, gentler)


def _safer(trace: Trace) -> float:
    return max(min(suggested_alpha(trace.problem, trace.run), trace.rule.alpha / 3), 1e-299)


def _is_bouncing(trace: Trace, rounding: float) -> bool:
    """The run keeps moving, but back and forth, and J has stopped improving."""
    count = min(TAIL, len(trace.costs) // 2) // 2 * 2
    if count < 4:
        return False
    thetas, costs = trace.thetas[-count - 1 :] / trace.problem.scales, trace.costs[-count:]
    travelled = np.linalg.norm(np.diff(thetas, axis=0), axis=1).sum()
    if not travelled > max(3 * np.linalg.norm(thetas[-1] - thetas[0]), 1e-12 * count * np.abs(thetas).max()):
        return False
    earlier, later = costs[: count // 2], costs[count // 2 :]
    return bool(earlier.mean() - later.mean() <= later.std() + rounding)


def _why_unfinished(trace: Trace, gentler: Fix) -> Verdict:
    problem, run, alpha = trace.problem, trace.run, trace.rule.alpha
    most_steps = step_limit(problem, run)
    limit = stability_limit(problem, run)
    suggested = suggested_alpha(problem, run)
    best_alpha = 1.8 / problem.largest_curvature
    slope = np.abs(problem.cost.gradient(trace.thetas[-1]) * problem.scales).max()
    if not problem.is_convex and slope <= 1e4 * problem.zero_cost:
        return Verdict("unfinished", "flat")
    if (
        isinstance(problem, Regression)
        and problem.scaling_gain > 100
        and steps_needed(problem, best_alpha) > run.steps / 10
    ):
        return Verdict("unfinished", "unscaled", Fix("scale"))
    if limit and limit.is_exact and run.optimizer == "plain":
        zigzag_rate = alpha * problem.largest_curvature - 1
        if zigzag_rate > 1 - alpha * problem.smallest_curvature and zigzag_rate > 0.8:
            return Verdict("unfinished", "overshoots", gentler, numbers={"limit": limit.alpha})
    if alpha < suggested / 2:
        return Verdict("unfinished", "small_alpha", Fix("alpha", suggested))
    needed = steps_needed(problem, alpha) if problem.smallest_curvature and run.optimizer == "plain" else 0.0
    steps = min(most_steps, round_down(max(10 * run.steps, min(3 * needed, 1e18), 1000), 1))
    more_steps = Fix("steps", steps) if steps > run.steps and needed < most_steps else None
    if problem.smallest_curvature and steps_needed(problem, best_alpha) > max(run.steps, 10_000):
        return Verdict("unfinished", "narrow_valley", more_steps or Fix("l2", 1.0))
    return Verdict("unfinished", "few_steps", more_steps)
