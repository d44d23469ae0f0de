"""Check my numbers. Explanations are tried in the order of how little they assume."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, islice

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.checking.comparison import Comparison
from costfit_gui.core.checking.finding import Finding, Inferred
from costfit_gui.core.checking.history import COST, Alignment, History, Timing, alignments, has_two_units
from costfit_gui.core.checking.inference import first_alphas, likely_alphas
from costfit_gui.core.checking.judging import Judgement, Rows, judged
from costfit_gui.core.checking.scalings import Scaling, other_scalings
from costfit_gui.core.checking.suspects import COST_CONVENTION, Suspect, is_plain
from costfit_gui.core.checking.weighing import weighed
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.learning_rate import alpha_of, is_batched
from costfit_gui.core.descent.spec import MAX_ALPHA, MAX_START, MIN_ALPHA, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.descent.update import most_steps, planned_steps
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.costs import numerical_hessian
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.core.refusal import Refusal

SETTINGS = ("alpha", "start", "scaling")
STEPS_FOR_A_ROW = 1000
"""However many rows a history has, each earns a replay of this many steps."""
ROWS_TO_TELL_A_START = 3
MOST_GUESSES = 6


def check_history(
    problem: Fit,
    run: RunSpec,
    history: History,
    checkpoint: Checkpoint = carry_on,
    trusted: Collection[str] = SETTINGS,
) -> Finding:
    """Settings that are not `trusted` may be inferred. The run's own mistake plays no part."""
    is_quick = problem.is_quadratic and not is_batched(problem, run)
    if problem.terms is None or run.make_optimizer().uses_curvature:
        raise Refusal("history_needs_line")
    if history.is_final and history.labels is None and not run.steps:
        raise Refusal("history_needs_steps")
    farthest = 1_000_000 if is_quick else min(100_000, 10**9 // problem.data.rows.size)
    limit = min(most_steps(problem, run) - 1, max(farthest, STEPS_FOR_A_ROW * history.row_count))
    last = (
        history.labels[-1]
        if history.labels is not None
        else run.steps
        if history.is_final
        else history.row_count
    )
    if (last or 0) > limit:
        raise Refusal("history_too_long", limit=limit)
    run = replace(run, mistake=None)
    with np.errstate(all="ignore"):
        finding = _Search(
            problem, run, history, checkpoint, trusted, run.steps if (run.steps or 0) <= limit else None
        ).finding()
    if finding.outcome == "match" and finding.unused:
        finding = replace(finding, outcome="ambiguous", suspects=())
    problem, run = finding.problem, finding.run
    steps = min(planned_steps(problem, run), max(200, 10**9 // problem.cost.size))
    trace = run_to_end(problem, replace(run, steps=steps, stop_early=True), checkpoint)
    return replace(finding, ending=(trace, diagnose(trace, checkpoint)))


@dataclass(frozen=True, eq=False)
class _Guess:
    """Settings, and how the student's own rows fare under them."""

    scaling: Scaling | None
    problem: Fit
    alpha: float | None
    rows: Rows
    judgement: Judgement

    @property
    def is_converted(self) -> bool:
        """Few programs convert their parameters back to the data's units in every step."""
        return self.rows.alignment.in_data_units and has_two_units(self.problem)


class _Search:
    def __init__(
        self,
        problem: Fit,
        run: RunSpec,
        history: History,
        checkpoint: Checkpoint,
        trusted: Collection[str],
        last_step: int | None,
    ) -> None:
        self.problem, self.run, self.history = problem, run, history
        self.checkpoint, self.last_step = checkpoint, last_step
        self.is_plain = is_plain(problem, run)
        self.frees_alpha = self.is_plain and ("alpha" not in trusted or run.alpha is None)
        self.frees_start = self.is_plain and "start" not in trusted
        self._more_scalings = other_scalings(problem, "scaling" in trusted, checkpoint)
        self._scalings: list[tuple[Scaling | None, Fit]] = [(None, problem)]

    def scalings(self) -> Iterator[tuple[Scaling | None, Fit]]:
        """Each is prepared when it is first wanted."""
        for place in count():
            self._scalings += islice(self._more_scalings, int(place == len(self._scalings)))
            if place == len(self._scalings):
                return
            yield self._scalings[place]

    def comparison(self, problem: Fit, alpha: float | None = None, start: Floats | None = None) -> Comparison:
        run = replace(self.run, alpha=min(max(alpha, MIN_ALPHA), MAX_ALPHA)) if alpha else self.run
        run = (
            run
            if start is None
            else replace(run, start=tuple((start.clip(-MAX_START, MAX_START) + 0.0).tolist()))
        )
        return Comparison(problem, run, self.history, self.checkpoint, self.last_step)

    def finding(self) -> Finding:
        as_set = self.comparison(self.problem)
        found = as_set.explained(
            mistakes=int(self.run.alpha is not None or not self.frees_alpha),
            is_guess=self.run.alpha is None and self.frees_alpha,
        )
        if (
            found
            and self.frees_alpha
            and found.outcome != "match"
            and (scaled := [each for each in found.suspects if each.only_scales_steps])
        ):
            factor = scaled[0].update.factors(1, len(self.problem.data.rows.y))[0]
            found = replace(
                found, outcome="ambiguous", right_alpha=rounded(factor * alpha_of(self.problem, self.run), 12)
            )
        if found:
            return self._completed(found, None)
        guesses = self._guesses()
        attempts = chain(
            self._right_from_the_start(guesses),
            self._wrong(guesses, 1, False),
            self._right_from_own_rows(guesses),
            self._wrong(guesses, 1, True),
            self._wrong(guesses, 2, False),
            self._wrong(guesses, 2, True),
        )
        if attempt := next(attempts, None):
            return self._completed(*attempt)
        if not (guesses and (best := guesses[0]).judgement.merit):
            readings = [each for each in as_set.alignments if each.timing.stride == 1]
            findings = (self._completed(as_set.unexplained([each]), None) for each in readings[:MOST_GUESSES])
            told = next((each for each in findings if each.judgement.update), None)
            return told or self._completed(as_set.unexplained(), None)
        comparison = self.comparison(best.problem, best.alpha)
        alike = [each for each in comparison.alignments if _is_alike(each, best.rows.alignment)]
        unexplained = comparison.unexplained(alike)
        if self.frees_start and best.judgement.update and not comparison.follows(alike):
            comparison, alignment = self._from_own_rows(best)
            unexplained = comparison.unexplained([alignment])
        return self._completed(unexplained, best.scaling)

    def _guesses(self) -> list[_Guess]:
        """Those that account for the most come first. There are none unless every parameter was printed."""
        guesses = []
        for scaling, problem in self.scalings():
            readings: list[Alignment] = []
            for each in alignments(self.history, problem, 1, self.last_step):
                if each.has_all_parameters(problem) and not any(_is_alike(each, other) for other in readings):
                    readings.append(each)
            for rows in (Rows(problem, self.history, each, self.checkpoint) for each in readings):
                alphas = [self.run.alpha] * (self.run.alpha is not None) + self._alphas_of(rows)
                for alpha in dict.fromkeys(alphas or [None]):
                    judgement = judged(rows, alpha if self.is_plain else None)
                    guesses.append(_Guess(scaling, problem, alpha, rows, judgement))
            # No other scaling is sought once J is right for the parameters as they were trained.
            if any(each.judgement.cost.is_right and each.judgement.update for each in guesses):
                break
        return sorted(guesses, key=lambda each: (-each.judgement.merit, each.is_converted))

    def _alphas_of(self, rows: Rows) -> list[float]:
        if not self.frees_alpha or len(rows.steps) < 2 or not np.isfinite(first := rows.thetas[0, 0]).all():
            return []
        if rows.steps[1] - rows.steps[0] == 1:
            return rows.alphas()
        layout = {place: series for place, series in rows.alignment.layout.items() if place != COST}
        reading = replace(rows.alignment, layout=layout, timing=self._timing(0, rows.alignment))
        return likely_alphas(rows.problem, self.history, [reading], first, self.checkpoint)[:4]

    def _fitting_scalings(self, guesses: list[_Guess]) -> Iterator[tuple[Scaling | None, Fit]]:
        """Where J is right under some scalings, it rules out the rest."""
        fitting = {each.scaling: each.problem for each in guesses if each.judgement.cost.is_right}
        return iter(fitting.items()) if fitting else self.scalings()

    def _right_from_the_start(self, guesses: list[_Guess]) -> Iterator[tuple[Finding, Scaling | None]]:
        numbers = sum(int(np.isfinite(each.values).sum()) for each in self.history.series)
        for ones in (False, True)[: 1 + (self.frees_start and numbers > 4)]:
            for scaling, problem in self._fitting_scalings(guesses):
                start = np.ones(len(problem.names)) if ones else problem.start_from(self.run.start)
                alphas = (
                    [self.run.alpha] if (scaling or ones) and (self.run.alpha or not self.frees_alpha) else []
                )
                if self.frees_alpha and numbers > 1:
                    readings = [
                        each
                        for each in alignments(self.history, problem, 1000, self.last_step)
                        if each.timing.stride in (1, 10, 100, 1000)
                    ]
                    for some in (
                        [each for each in readings if (each.timing.stride > 1) == is_apart]
                        for is_apart in (False, True)
                    ):
                        alphas += likely_alphas(problem, self.history, some, start, self.checkpoint)[
                            :MOST_GUESSES
                        ]
                for alpha in dict.fromkeys(alphas):
                    is_round = not alpha or alpha == self.run.alpha or alpha == rounded(alpha, 2)
                    found = self.comparison(problem, alpha, start if ones else None).explained(
                        0, is_guess=alpha != self.run.alpha
                    )
                    if found and (is_round or (numbers > 5 and not found.is_rough)):
                        yield found, scaling

    def _right_from_own_rows(self, guesses: list[_Guess]) -> Iterator[tuple[Finding, Scaling | None]]:
        for guess in (
            guesses[:1] if self.frees_start and self.history.row_count >= ROWS_TO_TELL_A_START else ()
        ):
            judgement = guess.judgement
            if judgement.update and (judgement.cost.is_right or COST not in guess.rows.alignment.layout):
                comparison, alignment = self._from_own_rows(guess)
                if found := comparison.explained(0):
                    yield found, guess.scaling
                elif judgement.rows_judged == self.history.row_count and np.isfinite(guess.rows.values).all():
                    yield comparison.vouched_for(alignment), guess.scaling

    def _from_own_rows(self, guess: _Guess) -> tuple[Comparison, Alignment]:
        """The start is a step before the first row if that place is round, or if the rows say so."""
        problem, alignment, first = guess.problem, guess.rows.alignment, guess.rows.thetas[0, 0]
        alpha, before, labels = guess.alpha or 0.0, first, self.history.labels
        for _newton in range(8):
            slope = np.eye(len(first)) - alpha * numerical_hessian(problem.cost, before, problem.scales)
            if np.isfinite(slope).all():
                before = before - np.linalg.pinv(slope) @ (
                    before - alpha * problem.cost.gradient(before) - first
                )
        step = int(bool(alignment.timing.cost_lag) or (labels is not None and labels[0] == 1))
        start = np.nan_to_num(before if step else first)
        if (
            np.isfinite(before).all()
            and (tidy := self.comparison(problem, alpha, before.round(2))).follows(
                [replace(alignment, timing=self._timing(1, alignment))]
            )
            and not step
        ):
            return tidy, replace(alignment, timing=self._timing(1, alignment))
        alignment = replace(alignment, timing=self._timing(step, alignment))
        tidy = self.comparison(problem, alpha, start.round(2))
        comparison = tidy if tidy.follows([alignment]) else self.comparison(problem, alpha, start)
        comparison.alignments = [alignment]
        return comparison, alignment

    def _timing(self, first_step: int, alignment: Alignment) -> Timing:
        labels = self.history.labels
        return Timing(first_step - (0 if labels is None else int(labels[0])), 1, alignment.timing.cost_lag)

    def _wrong(
        self, guesses: list[_Guess], mistakes: int, from_own_rows: bool
    ) -> Iterator[tuple[Finding, Scaling | None]]:
        """With that many mistakes. From the first row on, a program may have started anywhere."""
        if from_own_rows and not (
            self.frees_start and guesses and self.history.row_count > ROWS_TO_TELL_A_START
        ):
            return
        tried, scalings = [], self._fitting_scalings(guesses)
        if guesses and guesses[0].judgement.merit and (mistakes > 1 or guesses[0].judgement.update):
            scalings = iter([(guesses[0].scaling, guesses[0].problem)])
        for scaling, problem in islice(scalings, MOST_GUESSES if mistakes == 1 else 2):
            own = [each for each in guesses if each.scaling == scaling]
            alphas = [self.run.alpha] if self.run.alpha or not self.frees_alpha else []
            if self.frees_alpha:
                found_alphas = [
                    *first_alphas(problem, self.history, problem.start_from(self.run.start)),
                    *(each.alpha for each in own if each.alpha),
                ]
                alphas += [each for each in found_alphas if each == rounded(each, 2)]
                # A row too few makes the first step a little short, and broadcasting makes it m times long.
                alphas += [
                    rounded(each / m, 1) for m in (1, len(problem.data.rows.y)) for each in found_alphas
                ]
                alphas += [each / 2 for each in alphas if each and own and own[0].judgement.cost.factor == 2]
            start = own[0].rows.thetas[0, 0] if own and from_own_rows else None
            if from_own_rows and (start is None or not np.isfinite(start).all()):
                continue
            for alpha in list(dict.fromkeys(alphas))[: MOST_GUESSES // mistakes]:
                is_guess, comparison = alpha != self.run.alpha, self.comparison(problem, alpha, start)
                if judgements := [each.judgement for each in own if each.alpha == alpha]:
                    comparison.admits = partial(_is_admitted, judgements[: 1 if mistakes > 1 else None])
                is_new = scaling or is_guess or from_own_rows or mistakes > 1
                if is_new and (found := comparison.explained(mistakes, is_guess=is_guess, is_quick=True)):
                    tried.append((found, scaling))
            # Under an α that is only inferred, a J without the ½ is simply the other convention.
            yield from sorted(
                tried,
                key=lambda each: (
                    any(COST_CONVENTION in one.causes for one in each[0].suspects)
                    and each[0].run.alpha != self.run.alpha
                ),
            )

    def _completed(self, finding: Finding, scaling: Scaling | None) -> Finding:
        run = finding.run
        alpha = alpha_of(finding.problem, run) if run.alpha is None else run.alpha
        is_inferred = alpha != self.run.alpha and (run.alpha is not None or finding.outcome == "match")
        inferred = Inferred(
            alpha if is_inferred else None, run.start if run.start != self.run.start else None, scaling
        )
        return replace(
            finding,
            inferred=inferred,
            judgement=weighed(finding, alpha if is_inferred or self.run.alpha else None, self.checkpoint),
        )


def _is_admitted(judgements: list[Judgement], suspect: Suspect) -> bool:
    return any(each.admits(suspect) for each in judgements)


def _is_alike(one: Alignment, other: Alignment) -> bool:
    """They differ only in how the steps are counted."""
    return (one.layout, one.in_data_units, one.timing.cost_lag) == (
        other.layout,
        other.in_data_units,
        other.timing.cost_lag,
    )
