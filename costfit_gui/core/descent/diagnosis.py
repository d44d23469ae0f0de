"""Diagnoses a run: what happened, why, and which change of settings would help."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.descent import symptoms
from costfit_gui.core.descent.early_stopping import least_held_out_cost
from costfit_gui.core.descent.forecast import steps_to_converge
from costfit_gui.core.descent.learning_rate import stability_limit, steps_needed, suggested_alpha
from costfit_gui.core.descent.network_diagnosis import network_verdict
from costfit_gui.core.descent.spec import DEFAULT_STEPS, MIN_ALPHA
from costfit_gui.core.descent.staying import is_above_exact_limit, is_unstable_at, step_of_leaving
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.descent.update import NEWTON_LIMIT, most_steps
from costfit_gui.core.descent.verdict import (
    ALL_ROWS,
    NEWTON,
    NO_DECAY,
    PLAIN,
    RIGHT_UPDATE,
    USUAL_START,
    Fix,
    Status,
    Verdict,
    use_alpha,
    use_penalty,
)
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.convergence import E_FOLDS_TO_CONVERGE, Convergence
from costfit_gui.core.models.problem import has_rows
from costfit_gui.core.models.spec import MAX_L2
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

NARROW_VALLEY_STEPS = 10_000
AT_THE_LIMIT = 1e-9
"""An α within this share of the stability limit is at the limit, but for rounding."""
SAME_COST = 1e-7
"""Two minima whose J differ by less than this share are equally good."""
FLAT_SLOPE = 1e4
"""A slope of at most this many times the rounding in J is too flat to follow."""


def diagnose(trace: Trace, checkpoint: Checkpoint = no_checkpoint) -> Verdict:
    verdict = replace(
        _verdict(trace, checkpoint), least_validation=least_held_out_cost(trace, "validation", checkpoint)
    )
    if verdict.status == "unfinished" and verdict.convergence:
        return replace(verdict, steps_needed=steps_to_converge(trace, verdict.convergence))
    return verdict


def status_of(trace: Trace, checkpoint: Checkpoint = no_checkpoint) -> Status:
    """Return the status that `diagnose` gives, with less work for a run that plainly rests or blows up."""
    if trace.ending == "growth" and not trace.problem.has_no_minimum:
        return "diverged"
    may_leave = trace.update.optimizer.stride or is_above_exact_limit(trace.update, trace.steps)
    return "converged" if trace.ending == "arrived" and not may_leave else _verdict(trace, checkpoint).status


def _verdict(trace: Trace, checkpoint: Checkpoint) -> Verdict:
    if has_rows(trace.problem) and trace.problem.is_trained:
        return network_verdict(trace, trace.problem, checkpoint)
    with np.errstate(all="ignore"):
        minimum = trace.problem.minimum_near(trace.thetas[-1], checkpoint)
        is_lost = minimum is None
        if is_lost and (best := trace.problem.optimum) and best.is_bottom:
            minimum = best
        convergence = Convergence(trace.problem, minimum) if minimum else None
        diagnoser = _Diagnoser(trace, convergence, is_lost)
        verdict = diagnoser.at_minimum(checkpoint) or (
            diagnoser.wrong_run() if trace.run.mistake else diagnoser.right_run()
        )
    return replace(verdict, convergence=convergence, limit=diagnoser.limit.alpha if diagnoser.limit else None)


class _Diagnoser:
    """Tests a run for one cause after another. Each test returns a verdict, or None to go on to the next."""

    def __init__(self, trace: Trace, convergence: Convergence | None, is_lost: bool) -> None:
        self.is_lost = is_lost
        """Whether no minimum could be reached from where the run ended."""
        self.trace, self.convergence, self.problem, self.run = trace, convergence, trace.problem, trace.run
        self.alpha, self.allowed_steps = trace.update.undecayed_alpha_at(trace.steps), trace.update.step_limit
        self.optimizer = trace.update.optimizer
        self.limit = stability_limit(self.problem, self.run)
        self.suggested = suggested_alpha(self.problem, self.run)
        self.has_blown_up = trace.ending in ("overflow", "growth")
        self.is_cut_short = trace.ending in ("stopped", "running")

    @property
    def smaller_alpha(self) -> Fix:
        if self.limit and self.limit.alpha < 2 * self.alpha:
            return use_alpha(round_down(self.limit.alpha / 2))
        return use_alpha(round_down(max(min(self.suggested, self.alpha / 3), 10 * MIN_ALPHA)))

    def at_minimum(self, checkpoint: Checkpoint) -> Verdict | None:
        trace, goal = self.trace, self.convergence
        if goal and is_unstable_at(trace.update, trace.steps, goal):
            return self._cannot_rest(goal) if self.optimizer.stride and not self.run.mistake else None
        is_resting = trace.ending == "arrived" or (
            goal
            and goal.first_reached(trace.thetas[-1:], trace.costs[-1:]) is not None
            and not step_of_leaving(trace.update, trace.states[-1], trace.steps, goal, checkpoint)
        )
        return self._converged() if is_resting else None

    def _cannot_rest(self, goal: Convergence) -> Verdict | None:
        """Diagnose RMSProp or Adam where it cannot rest at the minimum.

        Such a run may touch the minimum by luck, so that changes only the cause and not the status.
        """
        trace = self.trace
        has_arrived = (
            trace.ending == "arrived" or goal.first_reached(trace.thetas[:], trace.costs) is not None
        )
        hops = not (trace.update.is_batched or self.run.decay) and symptoms.has_zigzagged(trace)
        if hops and (unscaled := self._unscaled()):
            return unscaled
        if not (has_arrived or hops) or self.has_blown_up or trace.ending == "domain":
            return None
        return Verdict("oscillating", "does_not_stay" if has_arrived else "hovers", PLAIN)

    def _converged(self) -> Verdict:
        optimum = self.problem.optimum
        if self.run.mistake:
            return Verdict("converged", "mistake_converged", RIGHT_UPDATE)
        if optimum and self.convergence and (data := self.problem.data) and not self.problem.is_convex:
            excess = self.convergence.minimum.cost - optimum.cost
            if abs(excess) <= SAME_COST * abs(optimum.cost) + self.problem.zero_cost:
                return Verdict("converged", "indistinct" if data.collinear else "best_found")
            if excess > 0:
                return Verdict("converged", "other_minimum", USUAL_START if self.run.start else None)
            values = zip(
                self.problem.names, self.problem.in_data_units(self.convergence.minimum).tolist(), strict=True
            )
            guess = Fix(
                "guess",
                {"start": None},
                {"guess": ", ".join(f"{name} = {value:.8g}" for name, value in values)},
            )
            return Verdict("converged", "lower_minimum", guess if self._takes("guess") else None)
        if optimum is None or optimum.is_unique:
            return Verdict("converged", "unique" if optimum else "local")
        return Verdict(
            "converged",
            "not_unique" if self.problem.data and self.problem.data.collinear else "flat_bottom",
        )

    def wrong_run(self) -> Verdict:
        """Diagnose a run with a mistake from its path alone, since no limit on α holds for it."""
        trace, fix = self.trace, RIGHT_UPDATE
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
        if verdict := self._endless() or self._diverged() or self._separable():
            return verdict
        if self.trace.steps == 0:
            return Verdict("unfinished", "no_steps")
        if verdict := self._at_exact_limit() or self._at_kink() or self._bouncing():
            return verdict
        if self.is_cut_short:
            return Verdict("unfinished", "stopped")
        return self._no_valley() or self._unscaled() or self._badly_set() or self._needs_more_steps()

    def _endless(self) -> Verdict | None:
        data = self.problem.data
        if not (data and self.problem.has_no_minimum and data.loss.is_typed):
            return None
        y, miss = data.rows.y[:1], np.array([-1, 1]) * (data.y_variance**0.5 or 1.0)
        cause = "signed_errors" if np.prod(data.loss.values(y + miss, y)) < 0 else "falls_forever"
        return Verdict("no_minimum", cause, Fix("squared", {"alpha": None}, {"loss": None}))

    def _at_kink(self) -> Verdict | None:
        """Diagnose jitter about a kink in the loss.

        The slope does not shrink near such a minimum, so only a decaying α can bring the run to rest.
        """
        trace, data, best = self.trace, self.problem.data, self.problem.optimum
        if not (data and best and data.loss.has_kink) or self.is_cut_short:
            return None
        is_near = trace.costs[-1] - best.cost <= 0.2 * (trace.costs[0] - best.cost)
        if not (is_near and symptoms.is_jittering(trace)):
            return None
        if self.run.decay:
            return Verdict("unfinished", "kink_decaying")
        arrival = int(np.argmax(trace.costs <= trace.costs[len(trace.costs) // 2 :].max()))
        return Verdict("oscillating", "kink", Fix("decay", {"decay": round_down(1 / max(arrival, 10), 1)}))

    def _separable(self) -> Verdict | None:
        if not (self.problem.data and self.problem.has_no_minimum and self.problem.data.spec.has_classes):
            return None
        cause = "partly_separable" if self.problem.data.rows_on_boundary else "separable"
        cause = "some_separable" if self.problem.data.rows.outputs > 1 else cause
        return Verdict("no_minimum", cause, use_penalty(1.0))

    def _has_fallen_away(self) -> bool:
        return self.trace.ending == "overflow" and self.trace.costs[-1] < min(0, self.trace.costs[0])

    def _is_past_limit(self, share: float) -> bool:
        return self.limit is not None and self.limit.is_exact and self.alpha > share * self.limit.alpha

    def _diverged(self) -> Verdict | None:
        trace = self.trace
        if trace.ending == "domain":
            has_valley = symptoms.shape_downhill(trace) == "valley"
            return Verdict("diverged", "domain", self.smaller_alpha if has_valley else None)
        if self._has_fallen_away():
            return Verdict("no_minimum", "falls_forever")
        is_rising = trace.steps > 0 and trace.costs[-1] > trace.costs[-2]
        if self._is_past_limit(1 + AT_THE_LIMIT) and (is_rising or self.has_blown_up):
            return Verdict("diverged", "above_limit", self.smaller_alpha)
        return Verdict("diverged", "grows", self.smaller_alpha) if self.has_blown_up else None

    def _at_exact_limit(self) -> Verdict | None:
        if self._is_past_limit(1 + AT_THE_LIMIT):
            return Verdict("unfinished", "will_diverge", self.smaller_alpha)
        return (
            Verdict("oscillating", "at_limit", self.smaller_alpha)
            if self._is_past_limit(1 - AT_THE_LIMIT)
            else None
        )

    def _bouncing(self) -> Verdict | None:
        if self.limit and self.alpha <= self.limit.alpha:
            return None
        if symptoms.is_bouncing(self.trace):
            if self.optimizer.stride and (verdict := self._unscaled() or self._hovering()):
                return verdict
            if self.trace.update.is_batched and self.alpha <= 10 * self.suggested:
                return Verdict("oscillating", "noisy", ALL_ROWS)
            return Verdict("oscillating", "above_bound" if self.limit else "bounces", self.smaller_alpha)
        first = min(self.run.continued_from, self.trace.steps)
        first_cost = self.trace.exact_costs(slice(first, first + 1))[0]
        if self.trace.costs[-1] > first_cost and self.alpha > 2 * self.suggested:
            return Verdict("unfinished", "large_alpha", self.smaller_alpha)
        return None

    def _no_valley(self) -> Verdict | None:
        problem = self.problem
        if problem.optimum and not problem.optimum.is_bottom and not self.convergence:
            return Verdict("unfinished", "no_bottom")
        if self.is_lost and self.convergence and problem.data and (problem.data.spec.guess or self.run.start):
            return Verdict("unfinished", "lost", replace(USUAL_START, model={"guess": ""}))
        if problem.is_convex or self.convergence:
            return None
        if not problem.data and symptoms.shape_downhill(self.trace) == "endless":
            return Verdict("no_minimum", "falls_forever")
        slope = np.abs(problem.cost.gradient(self.trace.thetas[-1]) * problem.scales).max()
        return Verdict("unfinished", "flat") if slope <= FLAT_SLOPE * problem.zero_cost else None

    def _hovering(self) -> Verdict | None:
        """Diagnose hovering if α is already small: a smaller one would only hover closer, and be slow."""
        is_small = self.alpha <= (1 + AT_THE_LIMIT) * self.suggested
        return Verdict("oscillating", "hovers", PLAIN) if is_small else None

    def _takes(self, setting: str) -> bool:
        return self.problem.data is not None and self.problem.data.spec.kind.takes(setting)

    def _unscaled(self) -> Verdict | None:
        data, steps = self.problem.data, self.run.steps
        is_slow = self._fewest_steps > self.allowed_steps / 10
        if data and not data.spec.scaled and data.scaling_gain > 100 and is_slow:
            run = {"alpha": None, "steps": steps if steps is None else max(steps, DEFAULT_STEPS // 10)}
            return Verdict("unfinished", "unscaled", Fix("scale", run, {"scaled": True}))
        return None

    def _badly_set(self) -> Verdict | None:
        problem = self.problem
        if self.run.decay * self.trace.steps > 1:
            return Verdict("unfinished", "decayed", NO_DECAY)
        if self.limit and self.limit.is_exact and not self.optimizer.memories:
            zigzag_rate = self.alpha * problem.largest_curvature - 1
            if zigzag_rate > max(0.8, 1 - self.alpha * problem.smallest_curvature):
                return Verdict("unfinished", "overshoots", self.smaller_alpha)
        if self.alpha < self.suggested / 2:
            return Verdict("unfinished", "small_alpha", use_alpha(self.suggested))
        return None

    @property
    def _fewest_steps(self) -> float:
        return steps_needed(self.problem, 1.8 / self.problem.largest_curvature)

    def _needs_more_steps(self) -> Verdict:
        problem, run = self.problem, self.run
        most = most_steps(problem, run)
        is_predictable = problem.smallest_curvature > 0 and not self.optimizer.memories
        if self.trace.update.is_batched and self.allowed_steps >= NARROW_VALLEY_STEPS:
            return Verdict("unfinished", "few_steps", ALL_ROWS)
        needed = steps_needed(problem, self.alpha) if is_predictable else 0.0
        steps = min(most, round_down(max(10 * self.allowed_steps, min(3 * needed, 1e18), 1000), 1))
        more_steps = (
            Fix("steps", {"steps": int(steps)}) if steps > self.allowed_steps and needed < most else None
        )
        if self.allowed_steps >= DEFAULT_STEPS and not is_predictable and self._fewest_steps > most:
            more_steps = None  # Nothing says that any number of steps would do.
        is_narrow = problem.smallest_curvature and self._fewest_steps > max(
            self.allowed_steps, NARROW_VALLEY_STEPS
        )
        if self.optimizer.uses_curvature:
            is_stuck = self.allowed_steps >= NEWTON_LIMIT
            return (
                Verdict("unfinished", "stalled", self._conditioning_penalty())
                if is_stuck
                else Verdict("unfinished", "few_steps", Fix("steps", {"steps": NEWTON_LIMIT}))
            )
        can_use_newton = problem.data and not (problem.data.loss.has_kink or problem.has_l1)
        if can_use_newton and (is_narrow or run.steps is None or self.allowed_steps >= NARROW_VALLEY_STEPS):
            return Verdict("unfinished", "narrow_valley" if is_narrow else "few_steps", NEWTON)
        return Verdict("unfinished", "few_steps", more_steps)

    def _conditioning_penalty(self) -> Fix | None:
        """Suggest an L2 penalty that gives the flattest direction enough curvature.

        There is none if the present penalty is nearly that large, since it may be what narrows the valley.
        """
        if self.problem.data is None or not self._takes("l2"):
            return None
        steps = min(max(self.allowed_steps, 1000), NARROW_VALLEY_STEPS)
        curvature = 4 * E_FOLDS_TO_CONVERGE * self.problem.largest_curvature / steps
        l2 = round_down(curvature * self.trace.update.row_count, 1)
        return use_penalty(l2) if self.problem.data.l2 < l2 / 10 < MAX_L2 / 10 else None
