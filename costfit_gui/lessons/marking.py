"""Marks one answer. The right answer is computed afresh each time, from the page's own setup."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.classroom import Answer, Evidence
from costfit_gui.core.numerals import plain
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.lessons.checks.goals import GOALS, attempt_of, has_changed_other_settings
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.checks.quantities import COUNTS, computed_number, noise_around_zero, right_number
from costfit_gui.lessons.checks.rounding import nudged_runs
from costfit_gui.lessons.checks.slips import slip_behind
from costfit_gui.lessons.format.lesson import Choice, ChoiceTask, GoalTask, NumberTask, Query, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import N_, UserError, _, current_language

Grade = Literal["right", "wrong", "written", "blank", "unmarkable"]
GRADE_NAMES = {
    "unchecked": N_("not checked"),
    "right": N_("right"),
    "wrong": N_("wrong"),
    "written": N_("written"),
    "blank": N_("not answered"),
    "unmarkable": N_("cannot be checked"),
}
USUAL_TOLERANCE = 0.01
"""Unless the task says otherwise, an answer may be off by this share of the right one."""
TOLERANCE_AT_ZERO = 1e-6
"""Where the right answer is 0, a share of it would allow nothing, so an answer may be off by this much."""
TOLERANCE_SLACK = 1e-9
"""A tolerance is widened by this share, so that an answer exactly on its edge is right."""
HALFWAY_SHIFT = 1e-11
"""A value is shifted both ways by this share, to find both roundings of one that lies halfway."""
SHORT_RUN = 20
"""Up to this step, rounding errors have had no time to grow into the digits that are shown."""
STEADY = 1e-12
"""An answer that a nudge moves by less than this share would stay right under one a million times larger."""
NOT_A_NUMBER = N_("Type a number, such as 0.25, 1/4 or 2.5e-1.")


@dataclass(frozen=True)
class Mark:
    """The result of marking one answer."""

    grade: Grade
    hint: str = ""
    """The hint for this particular answer, in a lesson's markup."""
    slip: str = ""
    """What the student did, if that was recognised."""
    right: float | None = None
    """The right number, which is given only when a number was wrong."""

    @property
    def is_done(self) -> bool:
        return self.grade in ("right", "written")


def is_blank(answer: Answer | None) -> bool:
    return answer is None or not (answer.text.strip() or answer.evidence)


def mark(task: Task, answer: Answer, page_run: PageRun) -> Mark:
    """Marks an answer, and raises Refusal or UserError if the task cannot be computed on this page."""
    match task:
        case NumberTask():
            return _mark_number(task, answer.text, page_run)
        case ChoiceTask():
            choice = chosen(task, answer)
            if choice in right_choices(task, page_run):
                return Mark("right")
            deed = _("chose “{choice}”").format(choice=plain_text(str(choice.text))) if choice else ""
            return Mark("wrong", str(choice.hint) if choice else "", deed)
        case GoalTask():
            if not (evidence := answer.evidence):
                return Mark("blank")
            key = task.check, task.within, task.change, evidence, current_language()
            return page_run.remembered(key, lambda: _mark_goal(task, evidence, page_run))
    return Mark("written")


def tolerance_of(task: NumberTask, value: float) -> float:
    usual = 0 if task.query.check in COUNTS else USUAL_TOLERANCE * abs(value) or TOLERANCE_AT_ZERO
    return usual if task.tolerance is None else task.tolerance


def is_close(task: NumberTask, given: float, value: float) -> bool:
    """Whether `given` is within the task's tolerance of `value`, or is displayed with the same digits.

    A value halfway between two roundings may be displayed as either.
    """
    shown_as = (shown(value * (1 + shift)) for shift in (-HALFWAY_SHIFT, HALFWAY_SHIFT))
    return abs(given - value) <= tolerance_of(task, value) * (1 + TOLERANCE_SLACK) or shown(given) in shown_as


def readings_of(text: str, near: float | None = None) -> list[float]:
    """Returns the numbers that a text could mean: 1,402 may be 1402 or 1.402.

    The reading that is nearer in size to `near` comes first.
    """
    readings = []
    for decimal_comma in (False, True) if "," in plain(text) else (False,):
        with suppress(Refusal):
            readings.append(typed_number(text, decimal_comma=decimal_comma))
    if near is not None:
        readings.sort(key=lambda each: abs(abs(each) - abs(near)) / (abs(each) + abs(near) or 1))
    return list(dict.fromkeys(readings))


def number_in(text: str, near: float | None = None) -> float | None:
    """Returns the likeliest number that a text means, or None if it is no number."""
    return next(iter(readings_of(text, near)), None)


def _is_right_on_another_processor(task: NumberTask, given: float, page_run: PageRun) -> bool:
    """Whether `given` lies among the answers that slightly perturbed inputs give.

    Over a long run rounding errors can grow, and the student's computer need not round as this one does.
    """
    query = task.query
    if query.check != "steps" and query.step is not None and query.step <= SHORT_RUN:
        return False
    low, high = page_run.remembered(("range", query), lambda: _range_of_answers(page_run, query))
    return low <= given <= high


def _range_of_answers(page_run: PageRun, query: Query) -> tuple[float, float]:
    values = [computed_number(page_run, query)]
    for other in () if query.step is None and _ends_calmly(page_run) else nudged_runs(page_run):
        with suppress(Refusal, UserError):
            values.append(computed_number(other, query))
            if _is_steady(page_run, query, *values[:2]):
                break
    return min(values), max(values)


def _ends_calmly(page_run: PageRun) -> bool:
    """Whether the run ends at its step limit, and is too short or too stable for rounding errors to grow."""
    trace, run = page_run.trace, page_run.run
    limit = None if run.mistake or not trace.problem.is_quadratic else stability_limit(trace.problem, run)
    is_stable = bool(limit and limit.is_exact and trace.update.alpha < limit.alpha)
    return trace.ending == "limit" and (trace.steps <= SHORT_RUN or is_stable)


def _is_steady(page_run: PageRun, query: Query, value: float, nudged: float) -> bool:
    """Whether one trial shows that rounding leaves the answer alone, as it can if the run has one ending."""
    if query.check in COUNTS or page_run.workspace != "fit" or abs(nudged - value) > STEADY * abs(value):
        return False
    problem = page_run.problem
    return problem.is_quadratic or (problem.is_convex and page_run.verdict.status == "converged")


def _mark_number(task: NumberTask, text: str, page_run: PageRun) -> Mark:
    right = right_number(page_run, task.query)
    if not (readings := readings_of(text, right)):
        return Mark("wrong", _(NOT_A_NUMBER))
    if any(
        is_close(task, given, right)
        or abs(given - right) <= noise_around_zero(page_run, task.query)
        or _is_right_on_another_processor(task, given, page_run)
        for given in readings
    ):
        return Mark("right")
    for value, hint in task.wrong:
        if any(is_close(task, given, value) for given in readings):
            return Mark(
                "wrong", str(hint), _("needed the hint “{hint}”").format(hint=plain_text(str(hint))), right
            )
    for given in readings:
        if slip := slip_behind(text, given, right, page_run, task.query):
            return Mark("wrong", slip.hint, slip.deed, right)
    return Mark("wrong", right=right)


def chosen(task: ChoiceTask, answer: Answer) -> Choice | None:
    return {str(place): choice for place, choice in enumerate(task.choices, 1)}.get(answer.text)


def right_choices(task: ChoiceTask, page_run: PageRun) -> list[Choice]:
    if (query := task.query) is None:
        return [choice for choice in task.choices if choice.is_right]
    outcome = page_run.remembered(query, lambda: OUTCOMES[query.check].compute(page_run, query))
    if not (choices := [choice for choice in task.choices if choice.when == outcome]):
        raise UserError(
            _(
                "The outcome is “{outcome}”, and no choice has that “when”. Add a choice for this outcome."
            ).format(outcome=outcome)
        )
    return choices


def _mark_goal(task: GoalTask, evidence: Evidence, page: PageRun) -> Mark:
    try:
        attempt = attempt_of(task, page, evidence)
        if has_changed_other_settings(task, attempt, evidence):
            return Mark(
                "wrong", _("You have changed a setting that is not part of this task. Press [[Reset page]].")
            )
        missing = GOALS[task.check].compute(attempt, page, task.within or 0.0)
    except Refusal as refusal:
        missing = explain(refusal)
    return Mark("wrong", missing) if missing else Mark("right")


def answer_text(task: Task, answer: Answer | None) -> str:
    """The answer as plain text, for a report or a sheet of marks."""
    if answer is None:
        return ""
    if isinstance(task, ChoiceTask):
        choice = chosen(task, answer)
        return plain_text(str(choice.text)) if choice else ""
    if isinstance(task, GoalTask) and (evidence := answer.evidence):
        return "; ".join(f"{_(each.title)}: {each.spell(each.value_in(evidence))}" for each in task.settings)
    return answer.text.strip()
