"""Check my numbers: does a student's history follow the right run and, if not, which mistake gives it?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, Indices
from costfit_gui.core.checking.history import COST, History, Layout, Timing, layouts, timings
from costfit_gui.core.checking.suspects import RIGHT, Replay, Suspect, Walk, suspects_for
from costfit_gui.core.descent.learning_rate import alpha_of, is_batched, stability_limit
from costfit_gui.core.descent.spec import MIN_ALPHA, RunSpec
from costfit_gui.core.descent.update import most_steps
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, carry_on, paced
from costfit_gui.core.refusal import Refusal

Outcome = Literal["match", "fault", "ambiguous", "unknown"]

# Beyond these, a program in single precision overflows, or rounds f to 1 and takes ln 0.
OVERFLOWS_FROM, SATURATES_FROM = 1e30, 16.0
# Programs overflow a step or two apart, depending on the order of their sums.
NEAR_THE_END = 1e280
MOST_ROWS_AT_A_TIME = 4096
STEPS_FOR_A_ROW = 1000
"""However many rows a history has, each earns a replay of this many steps."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """One way to lay a history beside a run."""

    layout: Layout
    in_data_units: bool
    timing: Timing


@dataclass(frozen=True)
class Cell:
    name: str
    step: int
    yours: float
    right: float
    wrong: float | None
    """What the fault that was found gives."""
    differs: bool


@dataclass(frozen=True, eq=False)
class Finding:
    outcome: Outcome
    alignment: Alignment
    first_step: int
    """The step that the first row shows."""
    rows_agreeing: int
    """How many rows, from the first, follow the right run."""
    cells: tuple[Cell, ...]
    """The first row that differs, or else the last row."""
    suspects: tuple[Suspect, ...] = ()
    """The programs that give these numbers, one for each fault. Beside a match: those not ruled out."""
    is_rough: bool = False
    """The agreement is that of rounded intermediate results, not that of every printed digit."""
    right_stride: int | None = None
    """If ambiguous: the right run would also fit, had only every so many steps been recorded."""
    has_untried_mistakes: bool = False
    """The rows are so few and so far apart that replaying every mistake would take minutes."""

    @property
    def first_difference(self) -> int | None:
        return min((cell.step for cell in self.cells if cell.differs), default=None)

    @property
    def culprit(self) -> Suspect | None:
        return self.suspects[0] if self.outcome == "fault" else None

    @property
    def mistake(self) -> str | None:
        return self.culprit.mistake if self.culprit else None


def check_history(problem: Fit, run: RunSpec, history: History, checkpoint: Checkpoint = carry_on) -> Finding:
    """The run's own mistake and step limit play no part."""
    is_quick = problem.is_quadratic and not is_batched(problem, run)
    if problem.terms is None or run.make_optimizer().uses_curvature:
        raise Refusal("history_needs_line")
    farthest = 1_000_000 if is_quick else min(100_000, 10**9 // problem.data.rows.size)
    limit = min(most_steps(problem, run) - 1, max(farthest, STEPS_FOR_A_ROW * history.row_count))
    if (history.row_count if history.labels is None else history.labels[-1]) > limit:
        raise Refusal("history_too_long", limit=limit)
    with np.errstate(all="ignore"):
        comparison = _Comparison(problem, run, history, checkpoint)
        if finding := comparison.explained():
            return finding
        comparison.is_rough = True
        return comparison.explained() or comparison.unexplained()


class _Comparison:
    def __init__(self, problem: Fit, run: RunSpec, history: History, checkpoint: Checkpoint) -> None:
        self.problem, self.run, self.history, self.checkpoint = problem, run, history, checkpoint
        self.is_rough = False
        self._walks = cache(lambda mistake: Walk(problem, run, mistake, checkpoint))
        self._first_rows: dict[tuple[object, ...], bool] = {}
        self.right = self._replay(RIGHT)
        twin_alpha = max(alpha_of(problem, run) * (1 - 1e-14), MIN_ALPHA)
        self.twin = Walk(problem, replace(run, alpha=twin_alpha), RIGHT.update, checkpoint)
        limit = stability_limit(problem, run)
        is_safe = limit is not None and not run.earlier_alphas and twin_alpha < limit.alpha
        self.can_be_chaotic = not (problem.is_quadratic or is_safe)
        # Every stride that is tried costs a replay that long, and there are many wrong programs to replay.
        self.longest_wrong_stride = min(STEPS_FOR_A_ROW, 10**7 // problem.data.rows.size)
        self._spare_steps = min(200_000, 10**9 // problem.cost.size) + 5 * STEPS_FOR_A_ROW * history.row_count
        self._has_untried_mistakes = False
        longest_stride = min(
            max(100, 10**8 // problem.cost.size), most_steps(problem, run) // history.row_count
        )
        self.alignments = [
            Alignment(layout, in_data_units, timing)
            for layout in layouts(history, problem)
            for in_data_units in (
                (True, False) if problem.data.spec.scaled and set(layout) != {COST} else (True,)
            )
            for timing in timings(history, layout, longest_stride)
        ]

    def explained(self) -> Finding | None:
        """A stride that nobody stated is a guess, so any explanation without one comes first."""
        plain = [each for each in self.alignments if each.timing.stride == 1]
        strided = [each for each in self.alignments if each.timing.stride > 1]
        if alignment := self._fitting(self.right, plain):
            return self._match(alignment)
        guilty, right_but_strided = self._guilty(plain), self._fitting(self.right, strided)
        strided = [each for each in strided if each.timing.stride <= self.longest_wrong_stride]
        if right_but_strided and not guilty:
            # A wrong program that takes longer steps could have been recorded more often.
            apart, layout = right_but_strided.timing.stride, right_but_strided.layout
            others = [each for each in strided if each.layout is layout and each.timing.stride < apart]
            return self._match(right_but_strided, *others)
        guilty = guilty or self._guilty(strided)
        if not guilty:
            return None
        suspects = tuple(guilty)
        if right_but_strided or len(guilty) > 1:
            stride = right_but_strided.timing.stride if right_but_strided else None
            return replace(self._finding("ambiguous", guilty[suspects[0]], suspects), right_stride=stride)
        return self._finding("fault", guilty[suspects[0]], suspects)

    def unexplained(self) -> Finding:
        def merit(alignment: Alignment) -> tuple[int, float]:
            rows = self._rows_agreeing(self.right, alignment)
            if alignment.timing.stride > 1 and rows < 3:
                return -1, 0.0
            cells = self._cells(alignment, rows, None)
            gaps = np.array(
                [np.abs(np.float64(c.yours) - c.right) / (abs(c.yours) + abs(c.right)) for c in cells]
            )
            return rows, -float(np.nan_to_num(gaps[[cell.differs for cell in cells]], nan=1).sum())

        return replace(self._finding("unknown", max(self.alignments, key=merit), ()), is_rough=False)

    def _match(self, alignment: Alignment, *others: Alignment) -> Finding:
        return self._finding("match", alignment, tuple(self._guilty([alignment, *others])))

    def _finding(self, outcome: Outcome, alignment: Alignment, suspects: tuple[Suspect, ...]) -> Finding:
        rows = self.history.row_count if outcome == "match" else self._rows_agreeing(self.right, alignment)
        culprit = self._replay(suspects[0]) if outcome == "fault" else None
        cells = self._cells(alignment, min(rows, self.history.row_count - 1), culprit)
        first_step = int(alignment.timing.steps(self.history, slice(1))[0])
        finding = Finding(outcome, alignment, first_step, rows, cells, suspects, self.is_rough)
        return replace(finding, has_untried_mistakes=self._has_untried_mistakes and not suspects)

    def _can_afford(self, replay: Replay, alignment: Alignment, rows: slice) -> bool:
        if replay.walk is self.right.walk or self.history.labels is None:
            return True
        needed = max(0, int(alignment.timing.steps(self.history, rows)[-1]) - replay.walk.done)
        if needed > self._spare_steps:
            self._has_untried_mistakes = True
            return False
        self._spare_steps -= needed
        return True

    def _replay(self, suspect: Suspect) -> Replay:
        return Replay(self._walks(suspect.update), suspect.printed)

    def _guilty(self, alignments: list[Alignment]) -> dict[Suspect, Alignment]:
        guilty: dict[Suspect, Alignment] = {}
        with_cost = [each for each in alignments if COST in each.layout]
        without_cost = [each for each in alignments if COST not in each.layout]
        for has_cost, some in ((True, with_cost), (False, without_cost)):
            for suspect in suspects_for(self.problem, self.run, has_cost) if some else ():
                is_new = all(suspect.fault != other.fault for other in guilty)
                if is_new and (alignment := self._fitting(self._replay(suspect), some)):
                    guilty[suspect] = alignment
        return guilty

    def _fitting(self, replay: Replay, alignments: Iterable[Alignment]) -> Alignment | None:
        every_row = self.history.row_count
        fitting = (
            a for a in paced(alignments, self.checkpoint) if self._rows_agreeing(replay, a) == every_row
        )
        return next(fitting, None)

    def _starts_alike(self, replay: Replay, alignment: Alignment) -> bool:
        """Thousands of alignments share a few readings of the first row, and most fail on it."""
        first = slice(0, 1)
        for quantity, series in alignment.layout.items():
            step = int(self._steps(alignment, quantity, first)[0])
            key = replay, series, quantity, alignment.in_data_units, step, self.is_rough
            if key not in self._first_rows:
                self._first_rows[key] = bool(self._agrees(replay, alignment, quantity, first)[0])
            if not self._first_rows[key]:
                return False
        return True

    def _rows_agreeing(self, replay: Replay, alignment: Alignment) -> int:
        if not (self._can_afford(replay, alignment, slice(1)) and self._starts_alike(replay, alignment)):
            return 0
        for rows in _growing_blocks(self.history.row_count):
            if not self._can_afford(replay, alignment, rows):
                return int(rows.start)
            agrees = np.logical_and.reduce(
                [self._agrees(replay, alignment, q, rows) for q in alignment.layout]
            )
            if not agrees.all():
                return int(rows.start + np.argmin(agrees))
        return self.history.row_count

    def _cells(self, alignment: Alignment, row: int, culprit: Replay | None) -> tuple[Cell, ...]:
        rows, cells = slice(row, row + 1), []
        for quantity in sorted(alignment.layout, key=lambda quantity: (quantity == COST, quantity)):
            series = alignment.layout[quantity]
            if series.tolerances[row] < np.inf:
                cell = Cell(
                    name=(*self.problem.names, "J")[quantity],
                    step=int(self._steps(alignment, quantity, rows)[0]),
                    yours=float(series.values[row]),
                    right=float(self._expected(self.right, alignment, quantity, rows)[0]),
                    wrong=float(self._expected(culprit, alignment, quantity, rows)[0]) if culprit else None,
                    differs=not self._agrees(self.right, alignment, quantity, rows)[0],
                )
                cells.append(cell)
        return tuple(cells)

    def _steps(self, alignment: Alignment, quantity: int, rows: slice) -> Indices:
        timing = alignment.timing
        return timing.steps(self.history, rows) - timing.cost_lag * (quantity == COST)

    def _expected(self, replay: Replay, alignment: Alignment, quantity: int, rows: slice) -> Floats:
        steps = self._steps(alignment, quantity, rows)
        if quantity == COST:
            return replay.costs(steps)
        mix = self._mix(alignment, quantity)
        values: Floats = replay.walk.thetas(steps)[:, mix != 0] @ mix[mix != 0]  # 0 · ∞ would spoil the rest.
        return values

    def _mix(self, alignment: Alignment, parameter: int) -> Floats:
        """How much of each training parameter goes into this one of the student's."""
        units = self.problem.to_data_units if alignment.in_data_units else np.eye(len(self.problem.names))
        mix: Floats = units[parameter]
        return mix

    def _agrees(self, replay: Replay, alignment: Alignment, quantity: int, rows: slice) -> Flags:
        problem, series = self.problem, alignment.layout[quantity]
        yours, tolerances = series.values[rows], series.tolerances[rows]
        expected = self._expected(replay, alignment, quantity, rows)
        steps = self._steps(alignment, quantity, rows)
        thetas = replay.walk.thetas(steps)
        sizes = np.fmax(1, np.abs(thetas / problem.scales).max(axis=1))
        if quantity == COST:
            rounding = np.full(len(steps), problem.zero_cost)
        else:
            rounding = 1e-13 * sizes * (problem.scales @ np.abs(self._mix(alignment, quantity)))
        allowed = rounding + (tolerances + 1e-9 * np.abs(expected))
        if self.is_rough:
            allowed += tolerances + 2e-5 * np.abs(expected)

        agrees: Flags = np.select(
            [tolerances == np.inf, ~np.isfinite(expected), np.isinf(yours)],
            [
                True,
                np.abs(yours) > NEAR_THE_END,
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
            chaos_from = self._chaos_from(int(steps[-1]))
            has_rows_before = chaos_from > self._steps(alignment, quantity, slice(3))[-1]
            agrees |= has_rows_before & (steps >= chaos_from)
        return agrees

    def _is_naive_log_loss(self, yours: float, expected: float, allowed: float, theta: Floats) -> bool:
        """ln(1 − f), computed as it is written, loses its digits as f nears 1, and then has no value."""
        sureness = np.abs(self.problem.data.rows.scores(theta)).max()
        if np.isinf(yours):
            return bool(sureness > SATURATES_FROM)
        return bool(abs(yours - expected) <= allowed + min(1e-15 * np.exp(sureness), 0.01 * expected))

    def _chaos_from(self, last: int) -> float:
        """With too large an α, rounding errors grow until two right programs part. A twin run shows when."""
        steps, scales = np.arange(last + 1), self.problem.scales
        right, twin = self.right.walk.thetas(steps) / scales, self.twin.thetas(steps) / scales
        parted = np.flatnonzero(np.abs(twin - right).max(axis=1) > 1e-6 * (1 + np.abs(right).max(axis=1)))
        return float(parted[0]) if len(parted) else np.inf


def _growing_blocks(count: int) -> Iterator[slice]:
    """Most alignments fail in their first rows, so a replay is not run far for them."""
    first = 0
    while first < count:
        last = first + min(max(1, first), MOST_ROWS_AT_A_TIME)
        yield slice(first, last)
        first = last
