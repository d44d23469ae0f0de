"""The programs that students really write, right and wrong, replayed for comparison."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice
from types import SimpleNamespace
from typing import cast

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, blocks
from costfit_gui.core.checking.quirks import Printed, Quirk, quirks_for
from costfit_gui.core.descent.learning_rate import is_batched
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE, Mistake
from costfit_gui.core.descent.spec import MAX_STEPS, RunSpec
from costfit_gui.core.descent.stepper import PLAIN_STEPS, Stepper
from costfit_gui.core.descent.update import Update, obstacle_to
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.parts import takes

OTHER_CONVENTION, COST_CONVENTION = "other-convention", "cost-convention"
NO_STEP = Mistake("integer-division", times=0)
NUMBERS_AT_A_TIME = 200_000
USUAL_REACH, LONGEST_REACH = 5000, 300_000
"""How many small gradients the loop of a quirk may take for a few rows, and for a long history."""


def _right_cost(problem: Fit, thetas: Floats) -> Floats:
    return problem.cost.values(thetas)


def _summed(problem: Fit, thetas: Floats) -> Floats:
    return len(problem.data.rows.y) * problem.cost.values(thetas)


def convention_factor(problem: Fit) -> float | None:
    """What the other convention for the ½ multiplies J and its gradient by, if the loss has two."""
    return 2 / problem.data.loss.scale**2 if takes(problem.data.loss, "half") else None


def _multiplied(factor: float, problem: Fit, thetas: Floats) -> Floats:
    return factor * problem.cost.values(thetas)


def _with_loss(loss: Callable[[Floats, Floats], Floats]) -> Printed:
    def costs(problem: Fit, thetas: Floats) -> Floats:
        rows = problem.data.rows
        means: Floats = loss(thetas @ rows.design, rows.y).mean(axis=1) + rows.penalty.values(thetas)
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

    causes: tuple[str, ...] = ()
    """Sorted."""
    update: Mistake = NO_MISTAKE
    printed: Printed = _right_cost
    quirk: Quirk | None = None
    singles: tuple["Suspect", ...] = ()
    """If it has two causes: the programs that have one each."""

    @property
    def mistake(self) -> str | None:
        """Another convention is no mistake, and two are not one."""
        is_one = len(self.causes) == 1 and self.causes[0] not in (OTHER_CONVENTION, COST_CONVENTION)
        return self.causes[0] if is_one else None

    @property
    def can_be_run(self) -> bool:
        """Its update is one that a run can be told to make."""
        return MISTAKES.get(self.update.name) is self.update and self.quirk is None

    @property
    def has_right_update(self) -> bool:
        return self.update.name in (NO_MISTAKE.name, OTHER_CONVENTION) and self.quirk is None

    @property
    def has_right_cost(self) -> bool:
        return self.printed is _right_cost

    @property
    def only_scales_steps(self) -> bool:
        """It is the right program with another α, in one convention for the ½ or the other."""
        update = replace(self.update, name="", times=1, averages=True)
        has_a_right_cost = self.has_right_cost or COST_CONVENTION in self.causes
        return update == NO_MISTAKE and self.update.times > 0 and self.quirk is None and has_a_right_cost


RIGHT = Suspect()


def is_plain(problem: Fit, run: RunSpec) -> bool:
    """Each step follows from θ and α alone."""
    optimizer = run.make_optimizer()
    return optimizer.is_linear and not (
        optimizer.memories or run.decay or run.earlier_alphas or is_batched(problem, run)
    )


def suspects_for(problem: Fit, run: RunSpec, has_cost: bool) -> list[Suspect]:
    suspects = []
    for name, mistake in MISTAKES.items():
        if obstacle_to(mistake, problem, run):
            continue
        orders = OTHER_TURNS[: 1 if len(problem.names) < 3 else None] if mistake.turns else []
        costs = WRONG_COSTS.get(name, []) if has_cost else []
        suspects += [
            Suspect((name,), each) for each in (mistake, *(replace(mistake, turns=t) for t in orders))
        ]
        suspects += [Suspect((name,), mistake, printed) for printed in costs]
        suspects += [Suspect((name,), printed=printed) for printed in costs[:1]]
    factor = convention_factor(problem)
    if factor and has_cost:
        suspects.append(Suspect((COST_CONVENTION,), printed=partial(_multiplied, factor)))
    elif factor:  # With J, the other convention is tried as a model of its own.
        suspects.append(Suspect((OTHER_CONVENTION,), Mistake(OTHER_CONVENTION, times=factor)))
    suspects.append(Suspect((NO_STEP.name,), NO_STEP))
    for quirk in quirks_for(problem) if is_plain(problem, run) else ():
        costs = list(quirk.printed) * has_cost
        suspects += [
            Suspect((quirk.name,), printed=printed, quirk=quirk) for printed in (_right_cost, *costs)
        ]
        suspects += [Suspect((quirk.name,), printed=printed) for printed in costs]
    return suspects


def pairs_of(suspects: list[Suspect]) -> Iterator[Suspect]:
    """The programs that make two of these mistakes."""
    moving = [each for each in suspects if each.update is not NO_STEP]
    for one, other in combinations(moving, 2):
        causes = tuple(sorted({*one.causes, *other.causes}))
        updates = [each.update for each in (one, other) if each.update is not NO_MISTAKE]
        quirks = [each.quirk for each in (one, other) if each.quirk]
        clashes = (
            len(causes) < 2,
            causes == ("b-sign", "plus-sign"),  # That is one wrong sign, on w.
            not (one.has_right_cost or other.has_right_cost),
            bool(quirks) and any(each.log_loss_slopes for each in updates),
            len(quirks) > 1 and (quirks[0].has_own_loop == quirks[1].has_own_loop),
        )
        if not any(clashes):
            update = _both_mistakes(*updates) if updates[1:] else updates[0] if updates else NO_MISTAKE
            quirk = _both_quirks(*quirks) if quirks[1:] else quirks[0] if quirks else None
            printed = other.printed if one.has_right_cost else one.printed
            yield Suspect(causes, update, printed, quirk, (one, other))


def _both_mistakes(one: Mistake, other: Mistake) -> Mistake:
    factors = one.sign * other.sign, one.times * other.times, one.b_times * other.b_times
    ways = one.turns or other.turns, one.log_loss_slopes or other.log_loss_slopes
    return Mistake("two", *factors, one.averages and other.averages, *ways)


def _both_quirks(one: Quirk, other: Quirk) -> Quirk:
    looping, sloping = (one, other) if one.has_own_loop else (other, one)
    return replace(looping, gradient=sloping.gradient)


class QuirkWalk:
    """The same as a `Walk`, in a slow loop. So it is not asked to go far."""

    def __init__(self, walk: "Walk", alpha: float, mistake: Mistake, quirk: Quirk, row_count: int) -> None:
        self.problem, self.checkpoint, self.done = walk.problem, walk.checkpoint, 0
        rows, start = walk.problem.data.rows, walk.thetas(np.zeros(1, np.int64))[0]
        count = len(rows.y) if quirk.goes_by_row else 1
        each_step = count if quirk.goes_by_row else 1 + rows.size // 5000
        self._reach = min(max(USUAL_REACH // each_step, row_count + 1), LONGEST_REACH // each_step)

        def move(theta: Floats, some: RowCost = rows) -> Floats:
            cost = cast(Cost, SimpleNamespace(gradient=partial(quirk.gradient, some)))
            return alpha * mistake.gradient(cost, len(rows.y), alpha, theta)

        def by_rows(theta: Floats) -> Iterator[Floats]:
            singles = [rows.of_rows(np.array([row])) for row in paced(range(count), self.checkpoint)]
            while True:
                for single in paced(singles, self.checkpoint):
                    theta = theta - move(theta, single)
                yield theta

        self._loop = by_rows(start) if quirk.goes_by_row else quirk.loop(move, start, rows)
        self._thetas = [start]

    def thetas(self, steps: Indices) -> Floats:
        if (last := int(steps[-1])) > self.done:
            self._thetas += paced(islice(self._loop, last - self.done), self.checkpoint)
            self.done = last
        return np.array([self._thetas[step] for step in steps])

    def reaches(self, step: int) -> bool:
        return step <= self._reach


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

    walk: Walk | QuirkWalk
    printed: Printed

    def costs(self, steps: Indices) -> Floats:
        thetas, problem = self.walk.thetas(steps), self.walk.problem
        size = problem.cost.size if self.printed is _right_cost else problem.data.rows.size
        parts = paced(blocks(len(thetas), max(1, NUMBERS_AT_A_TIME // size)), self.walk.checkpoint)
        return np.concatenate([self.printed(problem, thetas[part]) for part in parts])
