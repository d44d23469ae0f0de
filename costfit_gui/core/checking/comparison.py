"""Finds which program, under one set of settings, gives a student's history."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from costfit_gui.core.checking.candidates import (
    CandidateProgram,
    candidates_for,
    is_too_slow_to_guess,
    pairs_of,
)
from costfit_gui.core.checking.finding import Finding, Outcome
from costfit_gui.core.checking.history import COST, Alignment, History, alignments
from costfit_gui.core.checking.replays import LONGEST_WRONG_STRIDE, Replays
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.update import most_steps
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint


class Comparison:
    """Compares a history with the right program and the wrong ones, for one problem and one run."""

    def __init__(
        self, problem: Fit, run: RunSpec, history: History, checkpoint: Checkpoint, last_step: int | None
    ) -> None:
        self.problem, self.run, self.history = problem, run, history
        self.replays = Replays(problem, run, history, checkpoint)
        self._is_guess, self._is_quick, self._mistakes = False, False, 1
        self.admits: Callable[[CandidateProgram], bool] = lambda _candidate: True
        self._singles = cache(lambda has_cost: candidates_for(problem, run, has_cost))
        self._pairs = cache(lambda has_cost: list(pairs_of(self._singles(has_cost))))
        # Every stride that is tried costs a replay that long, and there are many wrong programs to replay.
        self.longest_wrong_stride = min(LONGEST_WRONG_STRIDE, 10**7 // problem.data.rows.size)
        longest_stride = min(
            max(100, 10**8 // problem.cost.size), most_steps(problem, run) // history.row_count
        )
        self.alignments = alignments(history, problem, longest_stride, last_step)

    def explained(self, mistakes: int, *, is_guess: bool = False, is_quick: bool = False) -> Finding | None:
        """Return the finding if the right program, or one with that many mistakes, gives the history.

        If α is a guess, a mistake that only amounts to another α is not tried.
        """
        self._mistakes, self._is_guess, self._is_quick = mistakes, is_guess, is_quick
        if is_quick or is_guess:
            strides = (1,) if is_quick else (1, 10, 100, 1000)
            self.alignments = [each for each in self.alignments if each.timing.stride in strides]
        for is_rough in (False, True):
            self.replays.is_rough = is_rough
            if finding := self._explained():
                return finding
        return None

    def match_by_steps(self, alignment: Alignment) -> Finding:
        """Return a match for a history whose every step is right, though its start's rounding has grown."""
        finding = self._finding("match", alignment, ())
        return replace(finding, cells=tuple(replace(cell, differs=False) for cell in finding.cells))

    def _explained(self) -> Finding | None:
        """Look for an explanation at the present precision.

        A stride that nobody stated is a guess, so any explanation without one comes first.
        """
        plain = [each for each in self.alignments if each.timing.stride == 1]
        strided = [each for each in self.alignments if each.timing.stride > 1]
        if alignment := self.replays.fitting(plain):
            return self._match(alignment)
        matches, right_but_strided = self._matching(plain, self._mistakes), self.replays.fitting(strided)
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
            finding = self._finding("ambiguous", matches[candidates[0]], candidates)
            return replace(finding, right_stride=stride)
        return self._finding("fault", matches[candidates[0]], candidates)

    def unexplained(self, among: Sequence[Alignment] = ()) -> Finding:
        self.replays.is_rough = True

        def merit(alignment: Alignment) -> tuple[int, float]:
            rows = self.replays.rows_agreeing(self.replays.right, alignment)
            if alignment.timing.stride > 1 and rows < 3:
                return -1, 0.0
            cells = self.replays.cells(alignment, rows)
            gaps = np.array(
                [np.abs(np.float64(c.yours) - c.right) / (abs(c.yours) + abs(c.right)) for c in cells]
            )
            return rows, -float(np.nan_to_num(gaps[[cell.differs for cell in cells]], nan=1).sum())

        some = among or self.alignments
        alignment = max(list(filter(self._keeps_labels, some)) or some, key=merit)
        if self.replays.fitting([alignment]):
            return self._match(alignment)
        agreeing = tuple(
            (*self.problem.names, "J")[quantity]
            for quantity, series in alignment.layout.items()
            if self.replays.fitting([replace(alignment, layout={quantity: series})])
        )
        return replace(self._finding("unknown", alignment, ()), is_rough=False, columns_agreeing=agreeing)

    def _keeps_labels(self, alignment: Alignment) -> bool:
        """Whether the alignment takes each row to be the step of its label, or has a reason not to.

        It has one if the labels count from 0, or if the first row's values show another step.
        """
        if self.history.labels is None or not alignment.timing.shift or not self.history.labels[0]:
            return True
        quantities = alignment.layout.keys() - {COST} or {COST}
        return all(self.replays.is_right(alignment, each, 0) for each in quantities)

    def _match(self, alignment: Alignment, *others: Alignment) -> Finding:
        return self._finding("match", alignment, tuple(self._matching([alignment, *others], 1)))

    def _finding(
        self, outcome: Outcome, alignment: Alignment, candidates: tuple[CandidateProgram, ...]
    ) -> Finding:
        rows = (
            self.history.row_count
            if outcome == "match"
            else self.replays.rows_agreeing(self.replays.right, alignment)
        )
        faulty_program = candidates[0] if outcome == "fault" else None
        return Finding(
            outcome,
            self.problem,
            self.run,
            self.history,
            alignment,
            rows,
            self.replays.cells(alignment, rows, faulty_program),
            candidates,
            self.replays.is_rough,
            has_untried_mistakes=self.replays.has_untried_mistakes and not candidates,
        )

    def _matching(self, alignments: list[Alignment], mistakes: int) -> dict[CandidateProgram, Alignment]:
        matches: dict[CandidateProgram, Alignment] = {}
        with_cost = [each for each in alignments if COST in each.layout]
        without_cost = [each for each in alignments if COST not in each.layout]
        for has_cost, some in ((True, with_cost), (False, without_cost)):
            if not (some and mistakes):
                continue
            for candidate in self._singles(has_cost) if mistakes == 1 else self._pairs(has_cost):
                if (self._is_guess and candidate.only_scales_steps) or not self.admits(candidate):
                    continue
                if self._is_quick and is_too_slow_to_guess(candidate, self.problem):
                    continue
                is_new = all(candidate.causes != other.causes for other in matches)
                if is_new and (alignment := self.replays.fitting(some, candidate)):
                    matches[candidate] = alignment
        return matches
