"""The programs that students really write, right and wrong, replayed for comparison."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, blocks
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE, Mistake
from costfit_gui.core.descent.spec import MAX_STEPS, RunSpec
from costfit_gui.core.descent.stepper import PLAIN_STEPS, Stepper
from costfit_gui.core.descent.update import Update, obstacle_to
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.parts import takes

Printed = Callable[[Fit, Floats], Floats]
"""What a program prints as J, for each row of θ."""

OTHER_CONVENTION, COST_CONVENTION = "other-convention", "cost-convention"
NUMBERS_AT_A_TIME = 200_000


def _right_cost(problem: Fit, thetas: Floats) -> Floats:
    return problem.cost.values(thetas)


def _summed(problem: Fit, thetas: Floats) -> Floats:
    return len(problem.data.rows.y) * problem.cost.values(thetas)


def _other_convention(problem: Fit) -> float:
    return 2 / problem.data.loss.scale**2


def _in_other_convention(problem: Fit, thetas: Floats) -> Floats:
    return _other_convention(problem) * problem.cost.values(thetas)


def _with_loss(loss: Callable[[Floats, Floats], Floats]) -> Printed:
    def costs(problem: Fit, thetas: Floats) -> Floats:
        rows = problem.data.rows
        means: Floats = loss(thetas @ rows.design, rows.y).mean(axis=1) + thetas**2 @ rows.penalty / 2
        return means

    return costs


_LN_Z = _with_loss(lambda z, y: -y * np.log(z) - (1 - y) * np.log(1 - z))
WRONG_COSTS: dict[str, list[Printed]] = {
    "no-average": [_summed],
    "no-sigmoid": [_LN_Z, _with_loss(lambda z, y: (z - y) ** 2 / 2)],
    "wrong-log-loss": [_with_loss(lambda z, _y: np.logaddexp(0, -z))],
}
"""What a mistake does to J, where it is made there too. The first may also be made in J alone."""
OTHER_TURNS: list[Callable[[int], list[list[int]]]] = [
    lambda count: [[count - 1], list(range(count - 1))],
    lambda count: [[index] for index in range(count)],
    lambda count: [[index % count] for index in range(-1, count - 1)],
]


@dataclass(frozen=True)
class Suspect:
    """A program. `Suspect()` is the right one."""

    fault: str | None = None
    update: Mistake = NO_MISTAKE
    printed: Printed = _right_cost

    @property
    def mistake(self) -> str | None:
        """Another convention is not one of the known mistakes."""
        return self.fault if self.fault in MISTAKES else None

    @property
    def can_be_run(self) -> bool:
        """Its update is one that a run can be told to make."""
        return MISTAKES.get(self.update.name) is self.update


RIGHT = Suspect()


def suspects_for(problem: Fit, run: RunSpec, has_cost: bool) -> list[Suspect]:
    suspects = []
    for name, mistake in MISTAKES.items():
        if obstacle_to(mistake, problem, run):
            continue
        orders = OTHER_TURNS[: 1 if len(problem.names) < 3 else None] if mistake.turns else []
        costs = WRONG_COSTS.get(name, []) if has_cost else []
        suspects += [Suspect(name, each) for each in (mistake, *(replace(mistake, turns=t) for t in orders))]
        suspects += [Suspect(name, mistake, printed) for printed in costs]
        suspects += [Suspect(name, printed=printed) for printed in costs[:1]]
    if takes(problem.data.loss, "half"):
        other = Mistake(OTHER_CONVENTION, times=_other_convention(problem))
        if has_cost or other.times < 1:  # Without J, twice the slope is a doubled gradient.
            suspects.append(Suspect(OTHER_CONVENTION, other, _in_other_convention))
        suspects += [Suspect(COST_CONVENTION, printed=_in_other_convention)] * has_cost
    return suspects


class Walk:
    """A program's updates, computed only as far as it is asked for. It overflows as a student's would."""

    def __init__(self, problem: Fit, run: RunSpec, mistake: Mistake, checkpoint: Checkpoint) -> None:
        self.problem, self.checkpoint, self.done = problem, checkpoint, 0
        update = Update(problem, replace(run, steps=MAX_STEPS), mistake)
        self._stepper = Stepper(update, checkpoint)
        self._states, self._costs = update.first_state(problem.start_from(run.start))[None], np.zeros(1)

    def thetas(self, steps: Indices) -> Floats:
        """`steps` ascend."""
        last = int(steps[-1])
        if last >= len(self._states):
            room = max(last + 1 - len(self._states), len(self._states) // 2, PLAIN_STEPS)
            self._states = np.pad(self._states, ((0, room), (0, 0), (0, 0)))
            self._costs = np.pad(self._costs, (0, room))
        while self.done < last:
            self.checkpoint()
            self.done = self._stepper.advance(self._states, self._costs, self.done)
        thetas: Floats = self._states[steps, 0]
        return thetas


@dataclass(frozen=True)
class Replay:
    """A suspect's updates, and the J that it prints."""

    walk: Walk
    printed: Printed

    def costs(self, steps: Indices) -> Floats:
        thetas, problem = self.walk.thetas(steps), self.walk.problem
        size = problem.cost.size if self.printed is _right_cost else problem.data.rows.size
        parts = paced(blocks(len(thetas), max(1, NUMBERS_AT_A_TIME // size)), self.walk.checkpoint)
        return np.concatenate([self.printed(problem, thetas[part]) for part in parts])
