"""The programs that students really write, right and wrong, replayed for comparison."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Indices, paced
from costfit_gui.core.costs import blocks
from costfit_gui.core.mistakes import obstacle_to
from costfit_gui.core.regression import Regression
from costfit_gui.core.rule import LAYERS, Rule
from costfit_gui.core.spec import Mistake, RunSpec

Fault = Mistake | Literal["other-convention", "cost-convention"]
Printed = Literal["right", "sum", "other-convention", "ln-f-twice", "ln-z", "squared-error"]
Order = Literal["together", "b-first", "each", "each-from-b"]

NUMBERS_AT_A_TIME = 200_000
STEPS_AT_A_TIME = 200


@dataclass(frozen=True)
class Suspect:
    """A program. `Suspect()` is the right one."""

    fault: Fault | None = None
    update: Mistake | None = None
    """The known mistake that its update makes."""
    printed: Printed = "right"
    """What it prints as J."""
    order: Order = "together"
    """The order of a sequential update, other than all w and then b."""

    @property
    def mistake(self) -> Mistake | None:
        """Another convention is not one of the known mistakes."""
        return None if self.fault in ("other-convention", "cost-convention") else self.fault

    @property
    def has_right_update(self) -> bool:
        return self.update is None and self.order == "together" and self.fault != "other-convention"

    @property
    def without_printing(self) -> "Suspect":
        """The same for all the programs that make the same updates."""
        return Suspect() if self.has_right_update else replace(self, printed="right")


RIGHT = Suspect()
SUSPECTS = (
    Suspect("sequential", "sequential"),
    Suspect("sequential", order="b-first"),
    Suspect("sequential", order="each"),
    Suspect("sequential", order="each-from-b"),
    Suspect("plus-sign", "plus-sign"),
    Suspect("b-sign", "b-sign"),
    Suspect("no-average", "no-average"),
    Suspect("no-average", "no-average", "sum"),
    Suspect("no-average", printed="sum"),
    Suspect("double-gradient", "double-gradient"),
    Suspect("other-convention", printed="other-convention"),
    Suspect("cost-convention", printed="other-convention"),
    Suspect("frozen-b", "frozen-b"),
    Suspect("no-sigmoid", "no-sigmoid"),
    Suspect("no-sigmoid", "no-sigmoid", "ln-z"),
    Suspect("no-sigmoid", "no-sigmoid", "squared-error"),
    Suspect("no-sigmoid", printed="ln-z"),
    Suspect("wrong-log-loss", "wrong-log-loss"),
    Suspect("wrong-log-loss", "wrong-log-loss", "ln-f-twice"),
    Suspect("wrong-log-loss", printed="ln-f-twice"),
)


def suspects_for(problem: Regression, run: RunSpec, has_cost: bool) -> list[Suspect]:
    def is_possible(suspect: Suspect) -> bool:
        if suspect.mistake and obstacle_to(suspect.mistake, problem, run.optimizer):
            return False
        if suspect.fault == "other-convention" and not has_cost:
            return not (problem.spec.half or problem.spec.uses_log_loss)  # Else it is a doubled gradient.
        if suspect.printed == "other-convention" and problem.spec.uses_log_loss:
            return False
        if suspect.order.startswith("each") and len(problem.names) < 3:
            return False
        return has_cost or suspect.printed == "right"

    return [suspect for suspect in SUSPECTS if is_possible(suspect)]


class Walk:
    """A suspect's updates, computed only as far as it is asked for. It overflows as a student's would."""

    def __init__(self, problem: Regression, run: RunSpec, suspect: Suspect, checkpoint: Checkpoint) -> None:
        self.problem, self.suspect, self.checkpoint = problem, suspect, checkpoint
        self._rule = Rule(problem, replace(run, mistake=suspect.update))
        self._states = np.zeros((1, LAYERS[run.optimizer], len(problem.names)))
        self._states[0, 0] = problem.start_of(run)
        self.done = 0

    def thetas(self, steps: Indices) -> Floats:
        """`steps` ascend."""
        last = int(steps[-1])
        if last >= len(self._states):
            room = max(last + 1 - len(self._states), len(self._states) // 4)
            self._states = np.pad(self._states, ((0, room), (0, 0), (0, 0)))
        pace = int(np.clip(NUMBERS_AT_A_TIME // self.problem.cost.size, 1, STEPS_AT_A_TIME))
        while self.done < last:
            self.checkpoint()
            changes_of_alpha = (leg.until_step for leg in self._rule.run.legs if leg.until_step > self.done)
            self._advance(min(last, self.done + pace, *changes_of_alpha))
        thetas: Floats = self._states[steps, 0]
        return thetas

    def _advance(self, last: int) -> None:
        states = self._states[self.done : last + 1]
        if self.suspect.has_right_update or self.suspect.update:
            self._rule.advance(self.problem.cost, states, self.done)
        else:
            steps = count(self.done)
            self._rule.update(lambda theta: self._gradient(next(steps), theta), states, self.done)
        self.done = last

    def _gradient(self, step: int, theta: Floats) -> Floats:
        if self.suspect.fault == "other-convention":
            return _other_convention(self.problem) * self._rule.gradient_at(step, theta)
        *weights, b = range(len(theta))
        each = [[w] for w in weights]
        turns = {"b-first": [[b], weights], "each": [*each, [b]], "each-from-b": [[b], *each]}
        moved, gradient = theta.copy(), np.empty_like(theta)
        for turn in turns[self.suspect.order]:
            gradient[turn] = self._rule.gradient_at(step, moved)[turn]
            moved[turn] -= self._rule.alpha_at(step) * gradient[turn]
        return gradient


def _other_convention(problem: Regression) -> float:
    return 2 if problem.spec.half else 0.5


@dataclass(frozen=True)
class Replay:
    """A suspect's updates, and the J that it prints."""

    walk: Walk
    printed: Printed

    def costs(self, steps: Indices) -> Floats:
        thetas, problem = self.walk.thetas(steps), self.walk.problem
        size = problem.cost.size if self.printed == "right" else problem.rows.size
        parts = paced(blocks(len(thetas), max(1, NUMBERS_AT_A_TIME // size)), self.walk.checkpoint)
        return np.concatenate([self._costs_at(thetas[part]) for part in parts])

    def _costs_at(self, thetas: Floats) -> Floats:
        problem, rows, printed = self.walk.problem, self.walk.problem.rows, self.printed
        factors = {"right": 1, "sum": len(rows.y), "other-convention": _other_convention(problem)}
        if printed in factors:
            return factors[printed] * problem.cost.values(thetas)
        z, y = thetas @ rows.design, rows.y
        if printed == "ln-f-twice":
            losses = np.logaddexp(0, -z)
        else:
            losses = (
                (z - y) ** 2 / 2 if printed == "squared-error" else -y * np.log(z) - (1 - y) * np.log(1 - z)
            )
        costs: Floats = losses.mean(axis=1) + thetas**2 @ rows.penalty / 2
        return costs
