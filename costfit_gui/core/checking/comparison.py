"""Replays programs under one set of settings, to find which of them gives a student's history."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.checking.candidates import (
    RIGHT,
    CandidateProgram,
    Replay,
    ReplayedSteps,
    SlowlyReplayedSteps,
    candidates_for,
    pairs_of,
)
from costfit_gui.core.checking.finding import Cell, Finding, Outcome
from costfit_gui.core.checking.history import (
    COST,
    REPLAY_ROUNDING,
    Alignment,
    History,
    alignments,
)
from costfit_gui.core.descent.learning_rate import alpha_of, stability_limit
from costfit_gui.core.descent.mistakes import Mistake
from costfit_gui.core.descent.spec import MIN_ALPHA, RunSpec
from costfit_gui.core.descent.update import most_steps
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
SIGMOID_ROUNDING = 1e-15
"""An f near 1 is wrong by about this much, which ln(1 − f) magnifies."""
VISIBLE_GAP = 1e-6
"""Parameters that differ by more than this share of their scale differ by more than rounding."""


class Comparison:
    """Compares a history with the right program and the wrong ones, for one problem and one run."""

    def __init__(
        self, problem: Fit, run: RunSpec, history: History, checkpoint: Checkpoint, last_step: int | None
    ) -> None:
        self.problem, self.run, self.history, self.checkpoint = problem, run, history, checkpoint
        self.is_rough, self._is_guess, self._mistakes = False, False, 1
        self.admits: Callable[[CandidateProgram], bool] = lambda _candidate: True
        self._walks = cache(self._walk)
        self._singles = cache(lambda has_cost: candidates_for(problem, run, has_cost))
        self._pairs = cache(lambda has_cost: list(pairs_of(self._singles(has_cost))))
        self._second_rows: dict[tuple[object, ...], float] = {}
        self.right = self._replay(RIGHT)
        twin_alpha = max(alpha_of(problem, run) * (1 - ARITHMETIC_ROUNDING), MIN_ALPHA)
        self.twin = ReplayedSteps(problem, replace(run, alpha=twin_alpha), RIGHT.update, checkpoint)
        limit = stability_limit(problem, run)
        is_safe = limit is not None and not run.earlier_alphas and twin_alpha < limit.alpha
        self.can_be_chaotic = not (problem.is_quadratic or is_safe)
        # Every stride that is tried costs a replay that long, and there are many wrong programs to replay.
        self.longest_wrong_stride = min(LONGEST_WRONG_STRIDE, 10**7 // problem.data.rows.size)
        self._spare_steps = (
            min(200_000, 10**9 // problem.cost.size) + 5 * LONGEST_WRONG_STRIDE * history.row_count
        )
        self._has_untried_mistakes = False
        longest_stride = min(
            max(100, 10**8 // problem.cost.size), most_steps(problem, run) // history.row_count
        )
        self.alignments = alignments(history, problem, longest_stride, last_step)

    def explained(self, mistakes: int, *, is_guess: bool = False, is_quick: bool = False) -> Finding | None:
        """Return the finding if the right program, or one with that many mistakes, gives the history.

        If α is a guess, a mistake that only amounts to another α is not tried.
        """
        self._mistakes, self._is_guess = mistakes, is_guess
        if is_quick or is_guess:
            strides = (1,) if is_quick else (1, 10, 100, 1000)
            self.alignments = [each for each in self.alignments if each.timing.stride in strides]
        for self.is_rough in (False, True):
            if finding := self._explained():
                return finding
        return None

    def follows(self, some: Iterable[Alignment]) -> bool:
        """Whether the parameters are those of the right run, whatever J is."""
        self.is_rough = True
        bare = (replace(each, layout={q: s for q, s in each.layout.items() if q != COST}) for each in some)
        return any(not each.layout or self._fitting(self.right, [each]) for each in bare)

    def match_by_steps(self, alignment: Alignment) -> Finding:
        """Return a match for a history whose every step is right, though its start's rounding has grown."""
        finding = self._finding("match", alignment, ())
        return replace(finding, cells=tuple(replace(cell, differs=False) for cell in finding.cells))

    def cost_factor_of(self, candidate: CandidateProgram) -> float | None:
        steps = np.arange(5)
        factors = self._replay(candidate).costs(steps) / self._replay(
            replace(candidate, printed=RIGHT.printed)
        ).costs(steps)
        return float(f"{factors[0]:.12g}") if np.ptp(factors) < REPLAY_ROUNDING * abs(factors[0]) else None

    def _explained(self) -> Finding | None:
        """Look for an explanation at the present precision.

        A stride that nobody stated is a guess, so any explanation without one comes first.
        """
        plain = [each for each in self.alignments if each.timing.stride == 1]
        strided = [each for each in self.alignments if each.timing.stride > 1]
        if alignment := self._fitting(self.right, plain):
            return self._match(alignment)
        matches, right_but_strided = self._matching(plain, self._mistakes), self._fitting(self.right, strided)
        strided = [each for each in strided if each.timing.stride <= self.longest_wrong_stride]
        if right_but_strided and not matches:
            # A wrong program that takes longer steps could have been recorded more often.
            apart, layout = right_but_strided.timing.stride, right_but_strided.layout
            others = [each for each in strided if each.layout is layout and each.timing.stride < apart]
            return self._match(right_but_strided, *others)
        matches = matches or self._matching(strided, self._mistakes)
        if not matches:
            return None
        candidates = tuple(matches)
        if right_but_strided or len(matches) > 1:
            stride = right_but_strided.timing.stride if right_but_strided else None
            return replace(
                self._finding("ambiguous", matches[candidates[0]], candidates), right_stride=stride
            )
        return self._finding("fault", matches[candidates[0]], candidates)

    def unexplained(self, among: Sequence[Alignment] = ()) -> Finding:
        self.is_rough = True

        def merit(alignment: Alignment) -> tuple[int, float]:
            rows = self._rows_agreeing(self.right, alignment)
            if alignment.timing.stride > 1 and rows < 3:
                return -1, 0.0
            cells = self._cells(alignment, min(rows, self.history.row_count - 1), None)
            gaps = np.array(
                [np.abs(np.float64(c.yours) - c.right) / (abs(c.yours) + abs(c.right)) for c in cells]
            )
            return rows, -float(np.nan_to_num(gaps[[cell.differs for cell in cells]], nan=1).sum())

        some = among or self.alignments
        alignment = max(list(filter(self._keeps_labels, some)) or some, key=merit)
        if self._fitting(self.right, [alignment]):
            return self._match(alignment)
        agreeing = tuple(
            (*self.problem.names, "J")[quantity]
            for quantity, series in alignment.layout.items()
            if self._fitting(self.right, [replace(alignment, layout={quantity: series})])
        )
        return replace(self._finding("unknown", alignment, ()), is_rough=False, columns_agreeing=agreeing)

    def _keeps_labels(self, alignment: Alignment) -> bool:
        """Whether the alignment takes each row to be the step of its label, or has a reason not to.

        It has one if the labels count from 0, or if the first row's values show another step.
        """
        if self.history.labels is None or not alignment.timing.shift or not self.history.labels[0]:
            return True
        quantities = alignment.layout.keys() - {COST} or {COST}
        return all(self._agrees(self.right, alignment, each, slice(1))[0] for each in quantities)

    def _match(self, alignment: Alignment, *others: Alignment) -> Finding:
        return self._finding("match", alignment, tuple(self._matching([alignment, *others], 1)))

    def _finding(
        self, outcome: Outcome, alignment: Alignment, candidates: tuple[CandidateProgram, ...]
    ) -> Finding:
        rows = self.history.row_count if outcome == "match" else self._rows_agreeing(self.right, alignment)
        faulty_program = self._replay(candidates[0]) if outcome == "fault" else None
        cells = self._cells(alignment, min(rows, self.history.row_count - 1), faulty_program)
        first_step = int(alignment.timing.steps(self.history, slice(1))[0])
        finding = Finding(
            outcome,
            self.problem,
            self.run,
            self.history,
            alignment,
            first_step,
            rows,
            cells,
            candidates,
            self.is_rough,
        )
        return replace(finding, has_untried_mistakes=self._has_untried_mistakes and not candidates)

    def _can_afford(self, replay: Replay, alignment: Alignment, rows: slice) -> bool:
        if isinstance(replay.walk, SlowlyReplayedSteps):
            last = int(alignment.timing.steps(self.history, rows)[-1])
            return alignment.timing.stride <= LONGEST_SLOW_STRIDE and replay.walk.reaches(last)
        if replay.walk is self.right.walk or self.history.labels is None:
            return True
        needed = max(0, int(alignment.timing.steps(self.history, rows)[-1]) - replay.walk.done)
        if needed > self._spare_steps:
            self._has_untried_mistakes = True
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

    def _matching(self, alignments: list[Alignment], mistakes: int) -> dict[CandidateProgram, Alignment]:
        matches: dict[CandidateProgram, Alignment] = {}
        with_cost = [each for each in alignments if COST in each.layout]
        without_cost = [each for each in alignments if COST not in each.layout]
        for has_cost, some in ((True, with_cost), (False, without_cost)):
            for candidate in (
                (self._singles if mistakes == 1 else self._pairs)(has_cost) if some and mistakes else ()
            ):
                if (self._is_guess and candidate.only_scales_steps) or not self.admits(candidate):
                    continue
                is_new = all(candidate.causes != other.causes for other in matches)
                if is_new and (alignment := self._fitting(self._replay(candidate), some)):
                    matches[candidate] = alignment
        return matches

    def _fitting(self, replay: Replay, alignments: Iterable[Alignment]) -> Alignment | None:
        every_row = self.history.row_count
        fitting = (
            each
            for each in paced(alignments, self.checkpoint)
            if not self._is_far_off(replay, each) and self._rows_agreeing(replay, each) == every_row
        )
        return next(fitting, None)

    def _is_far_off(self, replay: Replay, alignment: Alignment) -> bool:
        """Whether the second row alone rules the program out, or its replay would take too long.

        The expected numbers are cached, since hundreds of programs and alignments share a few of them.
        """
        row = min(1, self.history.row_count - 1)
        rows = slice(row, row + 1)
        if not self._can_afford(replay, alignment, rows):
            return True
        at = int(alignment.timing.steps(self.history, rows)[0])
        for quantity, series in sorted(alignment.layout.items(), key=lambda each: each[0] == COST):
            is_cost = quantity == COST
            key = (
                replay if is_cost else replay.walk,
                quantity,
                alignment.in_data_units,
                at - alignment.timing.cost_lag if is_cost else at,
            )
            if key not in self._second_rows:
                self._second_rows[key] = float(self._expected(replay, alignment, quantity, rows)[0])
            expected, yours = self._second_rows[key], series.values[row]
            size = (
                self.problem.zero_cost
                if is_cost
                else VISIBLE_GAP * self.problem.scales @ np.abs(alignment.units(self.problem)[quantity])
            )
            if (
                OVERFLOWS_FROM
                > abs(yours - expected)
                > 3 * series.tolerances[row] + 0.02 * abs(expected) + size
            ):
                return True
        return False

    def _rows_agreeing(self, replay: Replay, alignment: Alignment) -> int:
        for rows in _growing_blocks(self.history.row_count):
            if not self._can_afford(replay, alignment, rows):
                return int(rows.start)
            agrees = np.logical_and.reduce(
                [self._agrees(replay, alignment, q, rows) for q in alignment.layout]
            )
            if not agrees.all():
                return int(rows.start + np.argmin(agrees))
        return self.history.row_count

    def _cells(self, alignment: Alignment, row: int, faulty_program: Replay | None) -> tuple[Cell, ...]:
        rows, cells = slice(row, row + 1), []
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
                    wrong=float(self._expected(faulty_program, alignment, quantity, rows)[0])
                    if faulty_program
                    else None,
                    differs=not self._agrees(self.right, alignment, quantity, rows)[0],
                )
                cells.append(cell)
        return tuple(cells)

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
            rounding = (
                PARAMETER_ROUNDING * sizes * (problem.scales @ np.abs(alignment.units(problem)[quantity]))
            )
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
        lost = min(SIGMOID_ROUNDING * np.exp(largest_score), 0.01 * expected)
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
