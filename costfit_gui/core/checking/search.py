"""Explanations of a history, tried in the order of how little they assume."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.checking.comparison import Comparison
from costfit_gui.core.checking.finding import Finding, Inferred
from costfit_gui.core.checking.history import COST, alignments
from costfit_gui.core.checking.inference import first_alphas, likely_alphas
from costfit_gui.core.checking.inquiry import Guess, Inquiry, Scaled, is_alike
from costfit_gui.core.checking.judging import Judgement
from costfit_gui.core.checking.scalings import Scaling
from costfit_gui.core.checking.suspects import COST_CONVENTION, Suspect
from costfit_gui.core.checking.weighing import weighed
from costfit_gui.core.descent.learning_rate import alpha_of
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.problem import Fit

ROWS_TO_TELL_A_START = 3
MOST_GUESSES = 6

Attempt = tuple[Finding, Scaling | None]


class Search:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._history = inquiry.history
        self._run = inquiry.run

    def finding(self) -> Finding:
        as_set = self._inquiry.comparison(self._inquiry.problem)
        attempts = chain(
            self._as_set(as_set),
            self._right_from_the_start(),
            self._wrong(mistakes=1, from_own_rows=False),
            self._right_from_own_rows(),
            self._wrong(mistakes=1, from_own_rows=True),
            self._wrong(mistakes=2, from_own_rows=False),
            self._wrong(mistakes=2, from_own_rows=True),
        )
        attempt = next(attempts, None)
        return self._completed(*attempt) if attempt else self._unexplained(as_set)

    @cached_property
    def _guesses(self) -> list[Guess]:
        return self._inquiry.guesses()

    def _fitting_scalings(self) -> Iterator[Scaled]:
        """Where J is right under some scalings, it rules out the rest."""
        fitting = {each.scaling: each.problem for each in self._guesses if each.judgement.cost.is_right}
        return iter(fitting.items()) if fitting else self._inquiry.scalings()

    def _as_set(self, as_set: Comparison) -> Iterator[Attempt]:
        problem = self._inquiry.problem
        frees_alpha = self._inquiry.frees_alpha
        is_guess = self._run.alpha is None and frees_alpha
        found = as_set.explained(mistakes=0 if is_guess else 1, is_guess=is_guess)
        if not found:
            return
        scaled = [each for each in found.suspects if each.only_scales_steps]
        if scaled and frees_alpha and found.outcome != "match":
            # A mistake that only lengthens the steps cannot be told from another α.
            factor = scaled[0].update.factors(1, len(problem.data.rows.y))[0]
            right_alpha = rounded(factor * alpha_of(problem, self._run), 12)
            found = replace(found, outcome="ambiguous", right_alpha=right_alpha)
        yield found, None

    def _right_from_the_start(self) -> Iterator[Attempt]:
        """A right program with another α or scaling, or one that starts from ones."""
        inquiry, given = self._inquiry, self._run.alpha
        numbers = sum(int(np.isfinite(each.values).sum()) for each in self._history.series)
        for from_ones in (False, True) if inquiry.frees_start and numbers > 4 else (False,):
            for scaling, problem in self._fitting_scalings():
                start = np.ones(len(problem.names)) if from_ones else problem.start_from(self._run.start)
                alphas = self._given_alphas() if scaling or from_ones else []
                if inquiry.frees_alpha and numbers > 1:
                    alphas += self._alphas_from(problem, start)
                for alpha in dict.fromkeys(alphas):
                    comparison = inquiry.comparison(problem, alpha, start if from_ones else None)
                    found = comparison.explained(0, is_guess=alpha != given)
                    is_round = not alpha or alpha in (given, rounded(alpha, 2))
                    if found and (is_round or (numbers > 5 and not found.is_rough)):
                        yield found, scaling

    def _right_from_own_rows(self) -> Iterator[Attempt]:
        """A right program that started anywhere."""
        rows = self._history.row_count
        if not (self._inquiry.frees_start and rows >= ROWS_TO_TELL_A_START and self._guesses):
            return
        guess = self._guesses[0]
        judgement = guess.judgement
        if judgement.update and (judgement.cost.is_right or COST not in guess.rows.alignment.layout):
            comparison, alignment = self._inquiry.from_own_rows(guess)
            if found := comparison.explained(0):
                yield found, guess.scaling
            elif judgement.rows_judged == rows and np.isfinite(guess.rows.values).all():
                yield comparison.vouched_for(alignment), guess.scaling

    def _wrong(self, mistakes: int, from_own_rows: bool) -> Iterator[Attempt]:
        """With that many mistakes. From the first row on, a program may have started anywhere."""
        best = self._guesses[0] if self._guesses else None
        has_rows = best and self._history.row_count > ROWS_TO_TELL_A_START
        if from_own_rows and not (self._inquiry.frees_start and has_rows):
            return
        scalings = self._fitting_scalings()
        if best and best.judgement.merit and (mistakes > 1 or best.judgement.update):
            scalings = iter([(best.scaling, best.problem)])
        for scaling, problem in islice(scalings, MOST_GUESSES if mistakes == 1 else 2):
            own = [each for each in self._guesses if each.scaling == scaling]
            start = own[0].first_row if own and from_own_rows else None
            if from_own_rows and (start is None or not np.isfinite(start).all()):
                continue
            tried = []
            for alpha in self._alphas_despite_mistakes(problem, own)[: MOST_GUESSES // mistakes]:
                is_guess = alpha != self._run.alpha
                if not (scaling or is_guess or from_own_rows or mistakes > 1):
                    continue  # `_as_set` has tried this.
                comparison = self._inquiry.comparison(problem, alpha, start)
                if judgements := [each.judgement for each in own if each.alpha == alpha]:
                    comparison.admits = partial(_is_admitted, judgements[:1] if mistakes > 1 else judgements)
                if found := comparison.explained(mistakes, is_guess=is_guess, is_quick=True):
                    tried.append(found)
            for found in sorted(tried, key=self._is_only_a_convention):
                yield found, scaling

    def _is_only_a_convention(self, finding: Finding) -> bool:
        """Under an α that is only inferred, a J without the ½ is simply the other convention."""
        lacks_half = any(COST_CONVENTION in each.causes for each in finding.suspects)
        return lacks_half and finding.run.alpha != self._run.alpha

    def _unexplained(self, as_set: Comparison) -> Finding:
        """What can still be said when no replay gives every number."""
        if not (self._guesses and self._guesses[0].judgement.merit):
            readings = [each for each in as_set.alignments if each.timing.stride == 1]
            findings = (self._completed(as_set.unexplained([each]), None) for each in readings[:MOST_GUESSES])
            told = next((each for each in findings if each.judgement.update), None)
            return told or self._completed(as_set.unexplained(), None)
        best = self._guesses[0]
        comparison = self._inquiry.comparison(best.problem, best.alpha)
        alike = [each for each in comparison.alignments if is_alike(each, best.rows.alignment)]
        if self._inquiry.frees_start and best.judgement.update and not comparison.follows(alike):
            comparison, alignment = self._inquiry.from_own_rows(best)
            alike = [alignment]
        return self._completed(comparison.unexplained(alike), best.scaling)

    def _given_alphas(self) -> list[float | None]:
        return [self._run.alpha] if self._run.alpha or not self._inquiry.frees_alpha else []

    def _alphas_from(self, problem: Fit, start: Floats) -> list[float]:
        """Those for a row in every step come before those for a row in every 10, 100 or 1,000."""
        readings = alignments(self._history, problem, 1000, self._inquiry.last_step)
        alphas: list[float] = []
        for strides in ((1,), (10, 100, 1000)):
            some = [each for each in readings if each.timing.stride in strides]
            likely = likely_alphas(problem, self._history, some, start, self._inquiry.checkpoint)
            alphas += likely[:MOST_GUESSES]
        return alphas

    def _alphas_despite_mistakes(self, problem: Fit, own: list[Guess]) -> list[float | None]:
        alphas = self._given_alphas()
        if self._inquiry.frees_alpha:
            found = first_alphas(problem, self._history, problem.start_from(self._run.start))
            found = [*found, *(each.alpha for each in own if each.alpha)]
            alphas += [each for each in found if each == rounded(each, 2)]
            # A row too few makes the first step a little short, and broadcasting makes it m times long.
            alphas += [rounded(each / m, 1) for m in (1, len(problem.data.rows.y)) for each in found]
            if own and own[0].judgement.cost.factor == 2:
                alphas += [each / 2 for each in alphas if each]
        return list(dict.fromkeys(alphas))

    def _completed(self, finding: Finding, scaling: Scaling | None) -> Finding:
        """With what was inferred, and with the judgement of the student's own rows."""
        run = finding.run
        alpha = alpha_of(finding.problem, run) if run.alpha is None else run.alpha
        is_inferred = alpha != self._run.alpha and (run.alpha is not None or finding.outcome == "match")
        start = run.start if run.start != self._run.start else None
        judgement = weighed(
            finding, alpha if is_inferred or self._run.alpha else None, self._inquiry.checkpoint
        )
        inferred = Inferred(alpha if is_inferred else None, start, scaling)
        return replace(finding, inferred=inferred, judgement=judgement)


def _is_admitted(judgements: list[Judgement], suspect: Suspect) -> bool:
    return any(each.admits(suspect) for each in judgements)
