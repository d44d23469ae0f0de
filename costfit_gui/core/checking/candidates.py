"""The programs that students really write, right and wrong, replayed for comparison."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import combinations, islice

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, blocks
from costfit_gui.core.checking.program_mistakes import Printed, program_mistakes
from costfit_gui.core.descent.learning_rate import is_batched
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE, Mistake
from costfit_gui.core.descent.spec import MAX_STEPS, RunSpec
from costfit_gui.core.descent.stepper import PLAIN_STEPS, Stepper
from costfit_gui.core.descent.update import Update, obstacle_to
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.parts import takes

OTHER_CONVENTION, COST_CONVENTION = "other-convention", "cost-convention"
NO_STEP = Mistake("integer-division", times=0)
NUMBERS_AT_A_TIME, ROWS_AT_A_TIME = 200_000, 500
FIRST_STEPS = 2
"""Most programs are ruled out within these steps, so they are taken singly and without J."""
USUAL_REACH, LONGEST_REACH = 5000, 300_000
"""How many small gradients a slow replay may take for a few rows, and for a long history."""
MOST_ROWS_IN_TURN, MOST_ROWS_IN_TURN_FOR_A_PAIR = 5000, 200
"""On more rows, an update after every row is replayed only under the settings that were given."""


def _right_cost(problem: Fit, thetas: Floats) -> Floats:
    return problem.cost.values(thetas)


def _summed(problem: Fit, thetas: Floats) -> Floats:
    return len(problem.data.rows.y) * problem.cost.values(thetas)


def convention_factor(problem: Fit) -> float | None:
    """Return what the other convention for the ½ multiplies J and its gradient by, if the loss has two."""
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
"""The wrong formulas for J that go with each mistake. The first may also occur with a right update."""
OTHER_TURNS: list[Callable[[int], list[list[int]]]] = [
    lambda count: [[count - 1], list(range(count - 1))],
    lambda count: [[index] for index in range(count)],
    lambda count: [[index % count] for index in range(-1, count - 1)],
]


@dataclass(frozen=True)
class CandidateProgram:
    """A program that a student may have written: its update and its J. The default is the right program."""

    causes: tuple[str, ...] = ()
    """The sorted names of the ways in which it differs from the right program."""
    update: Mistake = NO_MISTAKE
    printed: Printed = _right_cost
    singles: tuple["CandidateProgram", ...] = ()
    """The two programs that have one cause each, if this one has two causes."""

    @property
    def mistake(self) -> str | None:
        """The name of its one mistake. It is None for two mistakes, and for another convention for the ½."""
        is_one = len(self.causes) == 1 and self.causes[0] not in (OTHER_CONVENTION, COST_CONVENTION)
        return self.causes[0] if is_one else None

    @property
    def can_be_run(self) -> bool:
        """Whether its update is one of the mistakes that a run can be told to make."""
        return MISTAKES.get(self.update.name) is self.update

    @property
    def has_right_update(self) -> bool:
        return self.update.name in (NO_MISTAKE.name, OTHER_CONVENTION)

    @property
    def has_right_cost(self) -> bool:
        return self.printed is _right_cost

    @property
    def only_scales_steps(self) -> bool:
        """Whether it is the right program with another α, in either convention for the ½."""
        update = self.update
        is_alike = (
            update.only_multiplies and not update.changes_the_loop and update.sign == update.b_times == 1
        )
        return is_alike and update.times > 0 and (self.has_right_cost or COST_CONVENTION in self.causes)


RIGHT = CandidateProgram()


def is_plain(problem: Fit, run: RunSpec) -> bool:
    """Whether each step follows from θ and one fixed α alone, as in plain batch descent."""
    optimizer = run.make_optimizer()
    return optimizer.is_linear and not (
        optimizer.memories or run.decay or run.earlier_alphas or is_batched(problem, run)
    )


def candidates_for(problem: Fit, run: RunSpec, has_cost: bool) -> list[CandidateProgram]:
    candidates = []
    for name, mistake in MISTAKES.items():
        if obstacle_to(mistake, problem, run):
            continue
        orders = OTHER_TURNS[: 1 if len(problem.names) < 3 else None] if mistake.turns else []
        costs = WRONG_COSTS.get(name, []) if has_cost else []
        candidates += [
            CandidateProgram((name,), each)
            for each in (mistake, *(replace(mistake, turns=t) for t in orders))
        ]
        candidates += [CandidateProgram((name,), mistake, printed) for printed in costs]
        candidates += [CandidateProgram((name,), printed=printed) for printed in costs[:1]]
    factor = convention_factor(problem)
    if factor and has_cost:
        candidates.append(CandidateProgram((COST_CONVENTION,), printed=partial(_multiplied, factor)))
    elif factor:  # With J, the other convention is tried as a model of its own.
        candidates.append(CandidateProgram((OTHER_CONVENTION,), Mistake(OTHER_CONVENTION, times=factor)))
    candidates.append(CandidateProgram((NO_STEP.name,), NO_STEP))
    for mistake, wrong_costs in program_mistakes(problem) if is_plain(problem, run) else ():
        costs = list(wrong_costs) if has_cost else []
        candidates += [
            CandidateProgram((mistake.name,), mistake, printed) for printed in (_right_cost, *costs)
        ]
        candidates += [CandidateProgram((mistake.name,), printed=printed) for printed in costs]
    return candidates


def pairs_of(candidates: list[CandidateProgram]) -> Iterator[CandidateProgram]:
    """Yield the programs that make two of these mistakes at once."""
    moving = [each for each in candidates if each.update is not NO_STEP]
    for one, other in combinations(moving, 2):
        causes = tuple(sorted({*one.causes, *other.causes}))
        updates = [each.update for each in (one, other) if each.update is not NO_MISTAKE]
        slow = [each for each in updates if each.is_only_in_programs]
        clashes = (
            len(causes) < 2,
            causes == ("b-sign", "plus-sign"),  # That is one wrong sign, on w.
            not (one.has_right_cost or other.has_right_cost),
            "row-by-row" in causes and any(each.name in ("skipped-row", "broadcast") for each in updates),
            bool(slow) and any(each.log_loss_slopes for each in updates),
            len(slow) > 1 and slow[0].changes_the_loop == slow[1].changes_the_loop,
        )
        if not any(clashes):
            update = reduce(Mistake.combined_with, updates) if updates else NO_MISTAKE
            printed = other.printed if one.has_right_cost else one.printed
            yield CandidateProgram(causes, update, printed, (one, other))


def is_too_slow_to_guess(candidate: CandidateProgram, problem: Fit) -> bool:
    wrong_updates = sum(not each.has_right_update for each in candidate.singles)
    most = MOST_ROWS_IN_TURN_FOR_A_PAIR if wrong_updates > 1 else MOST_ROWS_IN_TURN
    return candidate.update.goes_by_row and len(problem.data.rows.y) > most


class SlowlyReplayedSteps:
    """The updates of a mistake that only a program can make. Its loop is slow, so it does not go far."""

    def __init__(self, walk: "ReplayedSteps", alpha: float, mistake: Mistake, row_count: int) -> None:
        self.problem, self.checkpoint, self.done = walk.problem, walk.checkpoint, 0
        rows, start = walk.problem.data.rows, walk.thetas(np.zeros(1, np.int64))[0]
        self.goes_by_row = mistake.goes_by_row
        count = len(rows.y) if mistake.goes_by_row else 1
        each_step = count if mistake.goes_by_row else 1 + rows.size // 5000
        self._reach = min(max(USUAL_REACH // each_step, row_count + 1), LONGEST_REACH // each_step)

        def move(theta: Floats, some: RowCost = rows) -> Floats:
            return alpha * mistake.gradient(some, len(rows.y), alpha, theta)

        def plain_loop(theta: Floats) -> Iterator[Floats]:
            parts = [rows]
            if mistake.goes_by_row:
                parts = [rows.of_rows(np.array([row])) for row in paced(range(count), self.checkpoint)]
            while True:
                for part in paced(parts, self.checkpoint):
                    theta = theta - move(theta, part)
                yield theta

        def right_gradient_by_row(theta: Floats) -> Iterator[Floats]:
            """This is `plain_loop` without a cost for each row, which makes it several times as fast."""
            rates, has_l2 = alpha * mistake.factors(len(theta), count), rows.penalty.has_l2
            while True:
                for part in paced(blocks(count, ROWS_AT_A_TIME), self.checkpoint):
                    terms = rows.design[:, part]
                    moves = rows.weighted(terms, part).T * rates
                    for x, y, unit_move in zip(terms.T, rows.y[part], moves, strict=True):
                        step = rows.loss.slopes(theta.dot(x), y) * unit_move
                        theta = theta - (step + rates * rows.penalty.gradient(theta) if has_l2 else step)
                yield theta

        has_right_gradient = not (mistake.own_gradient or mistake.turns or mistake.log_loss_slopes)
        loop = right_gradient_by_row if mistake.goes_by_row and has_right_gradient else plain_loop
        self._loop = mistake.own_loop(move, start, rows) if mistake.own_loop else loop(start)
        self._thetas = [start]

    def thetas(self, steps: Indices) -> Floats:
        if (last := int(steps[-1])) > self.done:
            self._thetas += paced(islice(self._loop, last - self.done), self.checkpoint)
            self.done = last
        return np.array([self._thetas[step] for step in steps])

    def reaches(self, step: int) -> bool:
        return step <= self._reach


class ReplayedSteps:
    """A program's updates, computed only as far as it is asked for. It overflows as a student's would."""

    def __init__(self, problem: Fit, run: RunSpec, mistake: Mistake, checkpoint: Checkpoint) -> None:
        self.problem, self.checkpoint, self.done = problem, checkpoint, 0
        self._update = update = Update(problem, run, mistake)
        self._states, self._costs = update.first_state(problem.start_from(run.start))[None], np.zeros(1)

    @cached_property
    def _stepper(self) -> Stepper:
        update = self._update
        return Stepper(
            Update(self.problem, replace(update.run, steps=MAX_STEPS), update.mistake), self.checkpoint
        )

    def thetas(self, steps: Indices) -> Floats:
        """Return θ at each of these steps, which must be in ascending order."""
        last = int(steps[-1])
        if last >= len(self._states):
            room = max(last + 1 - len(self._states), len(self._states) // 2, PLAIN_STEPS)
            self._states = np.concatenate([self._states, np.zeros((room, *self._states.shape[1:]))])
            self._costs = np.append(self._costs, np.zeros(room))
        if self.done < last <= FIRST_STEPS:
            self.checkpoint()
            self._update.advance(self.problem.cost, self._states[self.done : last + 1], self.done)
            self.done = last
        while self.done < last:
            self.checkpoint()
            self.done = self._stepper.advance(self._states, self._costs, self.done)
        thetas: Floats = self._states[steps, 0]
        return thetas


@dataclass(frozen=True)
class Replay:
    """A candidate program's steps, and the J that it prints."""

    walk: ReplayedSteps | SlowlyReplayedSteps
    printed: Printed

    def costs(self, steps: Indices) -> Floats:
        thetas, problem = self.walk.thetas(steps), self.walk.problem
        size = problem.cost.size if self.printed is _right_cost else problem.data.rows.size
        parts = paced(blocks(len(thetas), max(1, NUMBERS_AT_A_TIME // size)), self.walk.checkpoint)
        return np.concatenate([self.printed(problem, thetas[part]) for part in parts])
