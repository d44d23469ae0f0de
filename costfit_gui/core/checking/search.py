"""Explanations of a history, tried in the order of how little they assume."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, product

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.checking.candidates import COST_CONVENTION, CandidateProgram, convention_factor
from costfit_gui.core.checking.final_verdict import final_verdicts
from costfit_gui.core.checking.finding import Finding, Inferred
from costfit_gui.core.checking.history import COST, alignments
from costfit_gui.core.checking.inference import digits_of, first_alphas, likely_alphas
from costfit_gui.core.checking.program_settings import Guess, ProgramSettings, Scaled, is_alike
from costfit_gui.core.checking.row_tests import PartVerdicts
from costfit_gui.core.checking.scalings import Scaling
from costfit_gui.core.descent.learning_rate import alpha_of
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.problem import Fit

ROWS_TO_TELL_A_START = 3
MOST_GUESSES = 6

Attempt = tuple[Finding, Scaling | None]
Kind = Callable[["Search"], Iterator[Attempt]]
"""A method of `Search` that looks for one kind of explanation."""


def best_finding(program_settings: ProgramSettings, others: Iterable[ProgramSettings]) -> Finding:
    """Return the explanation of a history that assumes the least.

    `others` have other models. Each kind of explanation is tried on all of them before the next kind.
    """
    chosen = Search(program_settings)
    as_set = chosen.first(Search.as_set)
    if as_set and as_set.outcome == "match":
        return as_set
    searches = [chosen, *map(Search, others)]
    found = list(filter(None, [as_set, *(each.first(Search.as_set) for each in searches[1:])]))
    if found:
        return min(found, key=lambda each: each.outcome != "match")
    # Once the student's own rows are partly right under one model, those under which they are not are out.
    likely = [each for each in searches if each.has_a_right_part]
    searches = [each for each in searches if not likely or each in likely or not each.has_all_parameters]
    simple: list[Kind] = [
        Search.right_from_the_start,
        partial(Search.wrong, mistakes=1, from_own_rows=False),
        Search.right_from_own_rows,
        partial(Search.wrong, mistakes=1, from_own_rows=True),
    ]
    pairs: list[Kind] = [partial(Search.wrong, mistakes=2, from_own_rows=each) for each in (False, True)]
    tries = [*product(simple, searches), *product(pairs, searches if likely else [chosen])]
    explained = next(filter(None, (search.first(kind) for kind, search in tries)), None)
    if explained:
        return explained
    findings = [each.unexplained() for each in searches]
    # A J that leaves b out is also a fault that programs have, so only the steps can show a model without b.
    shown = [each for each in findings if each.part_verdicts.update or "intercept" not in each.inferred.model]
    return max(shown or findings, key=_how_much_is_right)


def _how_much_is_right(finding: Finding) -> int:
    part_verdicts = finding.part_verdicts
    return bool(part_verdicts.update) + bool(part_verdicts.cost.is_right)


class Search:
    """Looks for explanations under one model."""

    def __init__(self, program_settings: ProgramSettings) -> None:
        self._program_settings = program_settings
        self._history = program_settings.history
        self._run = program_settings.run
        self._as_set = program_settings.comparison(program_settings.problem)

    def first(self, kind: Kind) -> Finding | None:
        """Return the first explanation of this kind, or None.

        The other convention for the ½ needs a printed J: without one, steps twice as long may be a mistake.
        """
        needs_cost = "half" in self._program_settings.model
        attempts = (each for each in kind(self) if COST in each[0].alignment.layout or not needs_cost)
        return next((self._completed(*self._in_every_digit(*each)) for each in attempts), None)

    def _in_every_digit(self, finding: Finding, scaling: Scaling | None) -> Attempt:
        """Return a match in every digit under another scaling, if there is one, in place of a rough match."""
        is_rough_match = finding.outcome == "match" and finding.is_rough
        for other, problem in self._program_settings.scalings() if is_rough_match else ():
            alpha = alpha_of(finding.problem, finding.run)
            start = finding.problem.start_from(finding.run.start)
            found = self._program_settings.comparison(problem, alpha, start).explained(0, is_guess=True)
            if found and not found.is_rough:
                return found, other
        return finding, scaling

    @property
    def has_all_parameters(self) -> bool:
        return bool(self._guesses)

    @property
    def has_a_right_part(self) -> bool:
        """Whether J is right for the student's own parameters, or the steps between them are."""
        return any(each.part_verdicts.cost.is_right or each.part_verdicts.update for each in self._guesses)

    @cached_property
    def _guesses(self) -> list[Guess]:
        return self._program_settings.guesses()

    def _fitting_scalings(self) -> Iterator[Scaled]:
        """Return the scalings under which J is right, in either convention or as the RMSE, or else all."""
        factors = 1, convention_factor(self._program_settings.problem) or 1
        fitting = {
            each.scaling: each.problem
            for each in self._guesses
            if each.part_verdicts.cost.factor in factors or each.part_verdicts.prints_rmse
        }
        return iter(fitting.items()) if fitting else self._program_settings.scalings()

    def as_set(self) -> Iterator[Attempt]:
        """Try the right program, and those with one mistake, under the settings that were given."""
        problem = self._program_settings.problem
        frees_alpha = self._program_settings.frees_alpha
        is_guess = self._run.alpha is None and frees_alpha
        found = self._as_set.explained(mistakes=0 if is_guess else 1, is_guess=is_guess)
        if not found:
            return
        scaled = [each for each in found.candidates if each.only_scales_steps]
        if scaled and frees_alpha and found.outcome != "match":
            # A mistake that only lengthens the steps cannot be told from another α.
            factor = scaled[0].update.factors(1, len(problem.data.rows.y))[0]
            if COST_CONVENTION in scaled[0].causes:
                factor /= convention_factor(problem) or 1
            right_alpha = rounded(factor * alpha_of(problem, self._run), 12)
            found = replace(found, outcome="ambiguous", right_alpha=right_alpha)
        yield found, None

    def right_from_the_start(self) -> Iterator[Attempt]:
        """Try the right program with another α or scaling, or with a start of all ones.

        Under the wrong scaling some α may fit too, so the α with the fewest digits comes first.
        """
        program_settings, given = self._program_settings, self._run.alpha
        numbers = sum(int(np.isfinite(each.values).sum()) for each in self._history.series)
        for from_ones in (False, True) if program_settings.frees_start and numbers > 4 else (False,):
            later: list[Attempt] = []
            for scaling, problem in self._fitting_scalings():
                start = np.ones(len(problem.names)) if from_ones else problem.start_from(self._run.start)
                alphas = self._given_alphas() if scaling or from_ones else []
                if program_settings.frees_alpha and numbers > 1:
                    alphas += self._alphas_from(problem, start)
                for alpha in dict.fromkeys(alphas):
                    comparison = program_settings.comparison(problem, alpha, start if from_ones else None)
                    found = comparison.explained(0, is_guess=alpha != given)
                    digits = digits_of(alpha) if alpha and alpha != given else 0
                    if found and digits <= 1:
                        yield found, scaling
                    elif found and (digits == 2 or (numbers > 5 and (digits == 3 or not found.is_rough))):
                        later.append((found, scaling))
            yield from sorted(later, key=lambda attempt: digits_of(attempt[0].run.alpha or 0))

    def right_from_own_rows(self) -> Iterator[Attempt]:
        """Try the right program from the start that the student's first row shows."""
        rows = self._history.row_count
        if not (self._program_settings.frees_start and rows >= ROWS_TO_TELL_A_START and self._guesses):
            return
        guess = self._guesses[0]
        part_verdicts = guess.part_verdicts
        if part_verdicts.update and (part_verdicts.cost.is_right or COST not in guess.rows.alignment.layout):
            comparison, alignment = self._program_settings.from_own_rows(guess)
            if found := comparison.explained(0):
                yield found, guess.scaling
            elif part_verdicts.rows_judged == rows and np.isfinite(guess.rows.values).all():
                yield comparison.match_by_steps(alignment), guess.scaling

    def wrong(self, mistakes: int, from_own_rows: bool) -> Iterator[Attempt]:
        """Try the programs with that many mistakes. With `from_own_rows`, they start at the first row."""
        best = self._guesses[0] if self._guesses else None
        has_rows = best and self._history.row_count > ROWS_TO_TELL_A_START
        if from_own_rows and not (self._program_settings.frees_start and has_rows):
            return
        scalings = self._fitting_scalings()
        if best and best.part_verdicts.merit and (mistakes > 1 or best.part_verdicts.update):
            scalings = iter([(best.scaling, best.problem)])
        for scaling, problem in islice(scalings, MOST_GUESSES if mistakes == 1 else 2):
            own = [each for each in self._guesses if each.scaling == scaling]
            start = own[0].first_row if own and from_own_rows else None
            if from_own_rows and (start is None or not np.isfinite(start).all()):
                continue
            for alpha in self._alphas_despite_mistakes(problem, own)[: MOST_GUESSES // mistakes]:
                is_guess = alpha != self._run.alpha
                if not (scaling or is_guess or from_own_rows or mistakes > 1):
                    continue  # `as_set` has tried this.
                comparison = self._program_settings.comparison(problem, alpha, start)
                if judgements := [each.part_verdicts for each in own if each.alpha == alpha]:
                    comparison.admits = partial(_is_admitted, judgements[:1] if mistakes > 1 else judgements)
                if found := comparison.explained(mistakes, is_guess=is_guess, is_quick=True):
                    yield found, scaling

    def unexplained(self) -> Finding:
        """Return what can still be said when no replay gives every number."""
        as_set = self._as_set
        if not (self._guesses and self._guesses[0].part_verdicts.merit):
            readings = [each for each in as_set.alignments if each.timing.stride == 1]
            findings = (self._completed(as_set.unexplained([each]), None) for each in readings[:MOST_GUESSES])
            told = next((each for each in findings if each.part_verdicts.update), None)
            return told or self._completed(*self._nearest_scaling())
        best = self._guesses[0]
        comparison = self._program_settings.comparison(best.problem, best.alpha)
        alike = [each for each in comparison.alignments if is_alike(each, best.rows.alignment)]
        if (
            self._program_settings.frees_start
            and best.part_verdicts.update
            and not comparison.replays.follows(alike)
        ):
            comparison, alignment = self._program_settings.from_own_rows(best)
            alike = [alignment]
        return self._completed(comparison.unexplained(alike), best.scaling)

    def _nearest_scaling(self) -> Attempt:
        """Compare under the scaling as set, unless more numbers agree with it switched on or off."""

        def agreement(attempt: Attempt) -> tuple[int, int]:
            return attempt[0].rows_agreeing, -sum(cell.differs for cell in attempt[0].cells)

        attempts: list[Attempt] = [(self._as_set.unexplained(), None)]
        for scaling, problem in self._program_settings.scalings() if self._run.alpha else ():
            if scaling and scaling.is_built_in:
                attempts.append((self._program_settings.comparison(problem).unexplained(), scaling))
        return max(attempts, key=agreement)

    def _given_alphas(self) -> list[float | None]:
        return [self._run.alpha] if self._run.alpha or not self._program_settings.frees_alpha else []

    def _alphas_from(self, problem: Fit, start: Floats) -> list[float]:
        """Return the likely α: first supposing a row for every step, then one for every 10, 100 or 1,000."""
        readings = alignments(self._history, problem, 1000, self._program_settings.last_step)
        alphas: list[float] = []
        for strides in ((1,), (10, 100, 1000)):
            some = [each for each in readings if each.timing.stride in strides]
            likely = likely_alphas(problem, self._history, some, start, self._program_settings.checkpoint)
            alphas += likely[:MOST_GUESSES]
        return alphas

    def _alphas_despite_mistakes(self, problem: Fit, own: list[Guess]) -> list[float | None]:
        alphas = self._given_alphas()
        if self._program_settings.frees_alpha:
            found = first_alphas(problem, self._history, problem.start_from(self._run.start))
            found = [*found, *(each.alpha for each in own if each.alpha)]
            alphas += [each for each in found if each == rounded(each, 2)]
            # A row too few makes the first step a little short, and broadcasting makes it m times long.
            alphas += [rounded(each / m, 1) for m in (1, len(problem.data.rows.y)) for each in found]
        return list(dict.fromkeys(alphas))

    def _completed(self, finding: Finding, scaling: Scaling | None) -> Finding:
        """Return the finding with the inferred settings, and with the verdicts on J and on the update."""
        run = finding.run
        part_verdicts = final_verdicts(
            finding, run.alpha != self._run.alpha, self._program_settings.checkpoint
        )
        # An automatic α that turns out to fit is no more the student's own than one that was searched for.
        is_automatic = run.alpha is None and (finding.outcome == "match" or part_verdicts.update)
        inferred = Inferred(
            alpha_of(finding.problem, run) if is_automatic or run.alpha != self._run.alpha else None,
            run.start if run.start != self._run.start else None,
            scaling,
            self._program_settings.model,
        )
        return replace(finding, inferred=inferred, part_verdicts=part_verdicts)


def _is_admitted(judgements: list[PartVerdicts], candidate: CandidateProgram) -> bool:
    return any(each.admits(candidate) for each in judgements)
