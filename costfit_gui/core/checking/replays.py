"""Replays programs, and tests whether their numbers are those of a student's history but for rounding."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.checking.candidates import (
    RIGHT,
    CandidateProgram,
    Replay,
    ReplayedSteps,
    SlowlyReplayedSteps,
)
from costfit_gui.core.checking.finding import Cell
from costfit_gui.core.checking.history import COST, REPLAY_ROUNDING, Alignment, History
from costfit_gui.core.checking.program_mistakes import Printed
from costfit_gui.core.descent.learning_rate import alpha_of, stability_limit
from costfit_gui.core.descent.mistakes import Mistake
from costfit_gui.core.descent.spec import MIN_ALPHA, RunSpec
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING

# Beyond these, a program in single precision overflows, or rounds f to 1 and takes ln 0.
OVERFLOWS_FROM, SATURATES_FROM = 1e30, 16.0
# Programs overflow a step or two apart, depending on the order of their sums.
NEAR_OVERFLOW = 1e280
MOST_ROWS_AT_A_TIME = 4096
LONGEST_WRONG_STRIDE, LONGEST_SLOW_STRIDE = 1000, 100
PARAMETER_ROUNDING = 1e-13
"""A parameter near 0 still carries this share of the largest one's size as rounding error."""
ROUGH_ROUNDING = 2e-5
"""Single precision, or rounded intermediate results, can move a number by this share."""
SIGMOID_ROUNDING, MOST_LOST_BY_LOG = 1e-15, 0.01
"""An f near 1 is wrong by about this much, which ln(1 − f) magnifies up to this share of J."""
VISIBLE_GAP = 1e-6
"""Parameters that differ by more than this share of their scale differ by more than rounding."""


class EarlyNumber(NamedTuple):
    """One number in the first rows of a history."""

    step: int
    is_cost: bool
    quantity: int
    row: int
    value: float
    tolerance: float


class Replays:
    """The replays of programs for one problem and one run, each computed only as far as it is needed."""

    def __init__(self, problem: Fit, run: RunSpec, history: History, checkpoint: Checkpoint) -> None:
        self.problem, self.run, self.history, self.checkpoint = problem, run, history, checkpoint
        self.is_rough = False
        """Whether numbers also agree if they differ as much as rounded intermediate results do."""
        self.has_untried_mistakes = False
        self._walks = cache(self._walk)
        self._starts_right, self._early_numbers = cache(self._start_agrees), cache(self._numbers_of_two_rows)
        self._early_rows: dict[tuple[object, ...], tuple[float, float]] = {}
        self._ruled_out: dict[Replay, set[Alignment]] = {}
        self.right = self._replay(RIGHT)
        twin_alpha = max(alpha_of(problem, run) * (1 - ARITHMETIC_ROUNDING), MIN_ALPHA)
        self.twin = ReplayedSteps(problem, replace(run, alpha=twin_alpha), RIGHT.update, checkpoint)
        limit = stability_limit(problem, run)
        is_safe = limit is not None and not run.earlier_alphas and twin_alpha < limit.alpha
        self.can_be_chaotic = not (problem.is_quadratic or is_safe)
        self._spare_steps = (
            min(200_000, 10**9 // problem.cost.size) + 5 * LONGEST_WRONG_STRIDE * history.row_count
        )

    def follows(self, some: Iterable[Alignment]) -> bool:
        """Whether the parameters are those of the right run, whatever J is."""
        self.is_rough = True
        bare = (replace(each, layout={q: s for q, s in each.layout.items() if q != COST}) for each in some)
        return any(not each.layout or self.fitting([each]) for each in bare)

    def cost_factor_of(self, candidate: CandidateProgram) -> float | None:
        steps = np.arange(5)
        with_right_cost = self._replay(replace(candidate, printed=RIGHT.printed))
        factors = self._replay(candidate).costs(steps) / with_right_cost.costs(steps)
        return float(f"{factors[0]:.12g}") if np.ptp(factors) < REPLAY_ROUNDING * abs(factors[0]) else None

    def _can_afford(self, replay: Replay, alignment: Alignment, rows: slice) -> bool:
        if isinstance(replay.walk, SlowlyReplayedSteps):
            last = int(alignment.timing.steps(self.history, rows)[-1])
            return alignment.timing.stride <= LONGEST_SLOW_STRIDE and replay.walk.reaches(last)
        if replay.walk is self.right.walk or self.history.labels is None:
            return True
        needed = max(0, int(alignment.timing.steps(self.history, rows)[-1]) - replay.walk.done)
        if needed > self._spare_steps:
            self.has_untried_mistakes = True
            return False
        self._spare_steps -= needed
        return True

    def _replay(self, candidate: CandidateProgram) -> Replay:
        return Replay(self._walks(candidate.update), candidate.printed)

    def _walk(self, mistake: Mistake) -> ReplayedSteps | SlowlyReplayedSteps:
        if not mistake.is_only_in_programs:
            return ReplayedSteps(self.problem, self.run, mistake, self.checkpoint)
        return SlowlyReplayedSteps(
            self.twin, alpha_of(self.problem, self.run), mistake, self.history.row_count
        )

    def fitting(
        self, alignments: Iterable[Alignment], candidate: CandidateProgram = RIGHT
    ) -> Alignment | None:
        """Return the first alignment under which this program gives every row, or None."""
        possible = [each for each in alignments if self._starts_right(each, candidate.printed)]
        if not possible:
            return None
        replay = self.right if candidate is RIGHT else self._replay(candidate)
        ruled_out = self._ruled_out.setdefault(replay, set())
        for each in paced((each for each in possible if each not in ruled_out), self.checkpoint):
            if self._is_far_off(replay, each):
                ruled_out.add(each)
            elif self.rows_agreeing(replay, each) == self.history.row_count:
                return each
        return None

    def _start_agrees(self, alignment: Alignment, printed: Printed) -> bool:
        """Whether the numbers of step 0 are near those of the start, which no update can change."""
        numbers = [each for each in self._early_numbers(alignment) if each.step == 0]
        return not self._misses(Replay(self.right.walk, printed), alignment, numbers)

    def _is_far_off(self, replay: Replay, alignment: Alignment) -> bool:
        """Whether an early row alone rules the program out, or its replay would take too long."""
        # A step that visits each row in turn is dear, so none is taken unless the whole history is in reach.
        by_row = isinstance(replay.walk, SlowlyReplayedSteps) and replay.walk.goes_by_row
        second = min(1, self.history.row_count - 1)
        if not self._can_afford(replay, alignment, slice(-1, None) if by_row else slice(second, second + 1)):
            return True
        return self._misses(replay, alignment, [each for each in self._early_numbers(alignment) if each.step])

    def _numbers_of_two_rows(self, alignment: Alignment) -> list[EarlyNumber]:
        """Return the numbers of the first two rows, those that are cheapest to replay first."""
        numbers = [
            EarlyNumber(step, quantity == COST, quantity, row, series.values[row], series.tolerances[row])
            for quantity, series in alignment.layout.items()
            for row, step in enumerate(alignment.steps(self.history, quantity, slice(2)).tolist())
        ]
        return sorted(numbers)

    def _misses(self, replay: Replay, alignment: Alignment, numbers: list[EarlyNumber]) -> bool:
        """The expected numbers are cached, since hundreds of programs and alignments share a few of them."""
        for step, is_cost, quantity, row, yours, tolerance in numbers:
            key = (replay, step) if is_cost else (replay.walk, step, quantity, alignment.in_data_units)
            if key not in self._early_rows:
                self._early_rows[key] = (
                    float(self._expected(replay, alignment, quantity, slice(row, row + 1))[0]),
                    self.problem.zero_cost if is_cost else VISIBLE_GAP * self._scale_of(alignment, quantity),
                )
            expected, size = self._early_rows[key]
            is_log_loss = is_cost and self.problem.data.loss.is_likelihood
            share = 2 * MOST_LOST_BY_LOG if is_log_loss else 3 * ROUGH_ROUNDING
            if 3 * tolerance + share * abs(expected) + size < abs(yours - expected) < OVERFLOWS_FROM:
                return True
        return False

    def rows_agreeing(self, replay: Replay, alignment: Alignment) -> int:
        """Return how many rows, from the first, the replay gives."""
        for rows in _growing_blocks(self.history.row_count):
            if not self._can_afford(replay, alignment, rows):
                return int(rows.start)
            agrees = np.logical_and.reduce(
                [self._agrees(replay, alignment, q, rows) for q in alignment.layout]
            )
            if not agrees.all():
                return int(rows.start + np.argmin(agrees))
        return self.history.row_count

    def is_right(self, alignment: Alignment, quantity: int, row: int) -> bool:
        """Whether one number of the history is that of the right run."""
        return bool(self._agrees(self.right, alignment, quantity, slice(row, row + 1))[0])

    def cells(
        self, alignment: Alignment, row: int, faulty_program: CandidateProgram | None = None
    ) -> tuple[Cell, ...]:
        """Return the numbers of this row beside the right ones. Past the end, it takes the last row."""
        row = min(row, self.history.row_count - 1)
        rows, cells = slice(row, row + 1), []
        wrong = self._replay(faulty_program) if faulty_program else None
        for quantity in sorted(alignment.layout, key=lambda quantity: (quantity == COST, quantity)):
            series = alignment.layout[quantity]
            if series.tolerances[row] < np.inf:
                step = int(alignment.steps(self.history, quantity, rows)[0])
                cell = Cell(
                    name=(*self.problem.names, "J")[quantity],
                    step=step,
                    label=step if self.history.labels is None else int(self.history.labels[row]),
                    yours=float(series.values[row]),
                    right=float(self._expected(self.right, alignment, quantity, rows)[0]),
                    wrong=float(self._expected(wrong, alignment, quantity, rows)[0]) if wrong else None,
                    differs=not self.is_right(alignment, quantity, row),
                )
                cells.append(cell)
        return tuple(cells)

    def _scale_of(self, alignment: Alignment, parameter: int) -> float:
        """Return the parameter's natural size, in the units in which the student printed it."""
        return float(self.problem.scales @ np.abs(alignment.units(self.problem)[parameter]))

    def _expected(self, replay: Replay, alignment: Alignment, quantity: int, rows: slice) -> Floats:
        steps = alignment.steps(self.history, quantity, rows)
        if quantity == COST:
            return replay.costs(steps)
        mix = alignment.units(self.problem)[quantity]
        values: Floats = replay.walk.thetas(steps)[:, mix != 0] @ mix[mix != 0]  # 0 · ∞ would spoil the rest.
        return values

    def _agrees(self, replay: Replay, alignment: Alignment, quantity: int, rows: slice) -> Flags:
        problem, series = self.problem, alignment.layout[quantity]
        yours, tolerances = series.values[rows], series.tolerances[rows]
        expected = self._expected(replay, alignment, quantity, rows)
        steps = alignment.steps(self.history, quantity, rows)
        thetas = replay.walk.thetas(steps)
        sizes = np.fmax(1, np.abs(thetas / problem.scales).max(axis=1))
        if quantity == COST:
            rounding = np.full(len(steps), problem.zero_cost)
        else:
            rounding = PARAMETER_ROUNDING * sizes * self._scale_of(alignment, quantity)
        allowed = rounding + (tolerances + REPLAY_ROUNDING * np.abs(expected))
        if self.is_rough:
            allowed += tolerances + ROUGH_ROUNDING * np.abs(expected)

        agrees: Flags = np.select(
            [tolerances == np.inf, ~np.isfinite(expected), np.isinf(yours)],
            [
                True,
                np.abs(yours) > NEAR_OVERFLOW,
                ~(np.abs(np.c_[expected, thetas]).max(axis=1) < OVERFLOWS_FROM),
            ],
            np.abs(yours - expected) <= allowed,
        )
        if quantity == COST and problem.data.loss.is_likelihood:
            for row in paced(np.flatnonzero(~agrees), self.checkpoint):
                agrees[row] = self._is_naive_log_loss(yours[row], expected[row], allowed[row], thetas[row])
                if not agrees[row]:
                    break
        if self.is_rough and replay is self.right and self.can_be_chaotic and not agrees.all():
            chaos_from = self._first_chaotic_step(int(steps[-1]))
            has_rows_before = chaos_from > alignment.steps(self.history, quantity, slice(3))[-1]
            agrees |= has_rows_before & (steps >= chaos_from)
        return agrees

    def _is_naive_log_loss(self, yours: float, expected: float, allowed: float, theta: Floats) -> bool:
        """Whether the student's J is what log loss gives when ln(1 − f) is computed as it is written.

        That loses its digits as f nears 1, and then has no value.
        """
        largest_score = np.abs(self.problem.data.rows.scores(theta)).max()
        if np.isinf(yours):
            return bool(largest_score > SATURATES_FROM)
        lost = min(SIGMOID_ROUNDING * np.exp(largest_score), MOST_LOST_BY_LOG * expected)
        return bool(np.isfinite(expected) and abs(yours - expected) <= allowed + lost)

    def _first_chaotic_step(self, last: int) -> float:
        """Return the first step at which two right programs may part, or infinity.

        With too large an α, rounding errors grow. A twin run with a slightly smaller α shows when.
        """
        steps, scales = np.arange(last + 1), self.problem.scales
        right, twin = self.right.walk.thetas(steps) / scales, self.twin.thetas(steps) / scales
        gaps = np.abs(twin - right).max(axis=1)
        parted = np.flatnonzero(gaps > VISIBLE_GAP * (1 + np.abs(right).max(axis=1)))
        return float(parted[0]) if len(parted) else np.inf


def _growing_blocks(count: int) -> Iterator[slice]:
    """Yield ever longer slices of rows, so that a program that fails early is not replayed far."""
    first = 0
    while first < count:
        last = first + min(max(3, first), MOST_ROWS_AT_A_TIME)
        yield slice(first, last)
        first = last
