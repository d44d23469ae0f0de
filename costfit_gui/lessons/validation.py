"""Plays a lesson through the engine, to find what reading the file cannot."""

import numpy as np

from costfit_gui.core.bias_variance.candidates import chosen_candidate
from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.descent.trace import starting_point
from costfit_gui.core.digits import last_digit, shown
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.lessons.checks.goals import GOALS, evidence_in
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.quantities import COUNTS, computed_number, noise_around_zero, right_number
from costfit_gui.lessons.checks.reachable import doubt_about_goal
from costfit_gui.lessons.checks.rounding import nudged_runs
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, Lesson, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.marking import answer_text, mark, right_choices, tolerance_of
from costfit_gui.words.language import UserError, _


def answer_key(lesson: Lesson, course: Course) -> dict[str, str]:
    """Each task's right answer, as plain text. Raises UserError at the first part that cannot work."""
    key = {}
    for page in lesson.pages:
        with blamed_on(f"{page.key}.setup"):
            try_setup(page.setup, course)
        for task in page.tasks:
            with blamed_on(task.key):
                key[task.id] = answer_text(task, right_answer(lesson, task, course))
    return key


def require_steady_key(lesson: Lesson, course: Course) -> None:
    """Raises UserError at the first task whose right answer could differ from one processor to another."""
    for task in lesson.tasks:
        with blamed_on(task.key):
            if cause := _rounding_problem(task, course):
                raise UserError(cause)


def _rounding_problem(task: Task, course: Course) -> str:
    """Returns a sentence if perturbing the inputs' last digits changes the right answer, and else ""."""
    if not task.is_computed:
        return ""
    page = course.page_run(task.setup)
    if isinstance(task, NumberTask):
        right = right_number(page, task.query)
        digit = 0.0 if task.query.check in COUNTS else float(last_digit(np.array(right)))
        allowed = max(tolerance_of(task, right) / 4, digit / 4, noise_around_zero(page, task.query))
        values = [right, *(computed_number(each, task.query) for each in nudged_runs(page))]
        if all(abs(each - right) <= allowed for each in values):
            return ""
        return _(
            "The answer would differ from one computer to another: rounding errors alone move it between "
            "{low} and {high}. Ask about an earlier step or a more stable run, or allow a larger "
            "“tolerance”."
        ).format(low=shown(min(values)), high=shown(max(values)))
    outcomes: set[object] = set()
    if isinstance(task, ChoiceTask) and task.query:
        outcomes = {
            OUTCOMES[task.query.check].compute(each, task.query) for each in (page, *nudged_runs(page))
        }
    elif isinstance(task, GoalTask):
        # The page's own settings must always miss the goal, and those of the solution always reach it.
        for setup in filter(None, (task.setup, task.solution)):
            attempt = page if setup is task.setup else course.page_run(setup)
            for pair in zip(nudged_runs(attempt), nudged_runs(page), strict=True):
                is_missed = bool(GOALS[task.check].compute(*pair, task.within or 0.0))
                outcomes |= {True, is_missed == (setup is task.setup)}
    if len(outcomes) <= 1:
        return ""
    return _(
        "The outcome would differ from one computer to another, because rounding errors alone change it. "
        "Choose settings that give a clearer outcome."
    )


def try_setup(setup: Setup, course: Course) -> None:
    page_run = course.page_run(setup)
    if setup.panels == ():
        return
    if setup.workspace == "bias_variance":
        spec = page_run.study.training_sets.spec
        chosen_candidate(page_run.study.training_sets)  # This reads the typed equations.
        typed_distribution(spec.values, spec.probabilities)
    else:
        starting_point(page_run.problem, page_run.run)


def doubt_about(task: Task, course: Course) -> str:
    """Returns a sentence if the task may be impossible, or needs no thinking, and else ""."""
    if isinstance(task, GoalTask):
        return doubt_about_goal(task, course.page_run(task.setup))
    query = task.query if isinstance(task, NumberTask) else None
    if not (query and query.check) or task.setup.workspace == "bias_variance":
        return ""
    page_run = course.page_run(task.setup)
    if query.step == 0 and query.check in ("w", "b", "parameter"):
        return _("At step 0 the answer is simply the start. Ask about a later step.")
    if query.step == 0 and query.check == "prediction" and not page_run.at(0).theta.any():
        return _(
            "At step 0 every parameter is 0, so x makes no difference. "
            "Ask about a later step, or set a start."
        )
    if query.check == "steps" and page_run.trace.ending == "limit":
        return _("The run does not converge, so the answer is simply the step limit.")
    return (
        _("The answer is 0, which students can easily guess.") if right_number(page_run, query) == 0 else ""
    )


def right_answer(lesson: Lesson, task: Task, course: Course) -> Answer | None:
    """Returns a right answer, or None for free text and for a goal with no solution in the file."""
    page_run = course.page_run(task.setup)
    match task:
        case NumberTask():
            return Answer(lesson.id, task.id, shown(right_number(page_run, task.query)))
        case ChoiceTask():
            return Answer(lesson.id, task.id, str(task.choices.index(right_choices(task, page_run)[0]) + 1))
        case GoalTask():
            untouched = Answer(lesson.id, task.id, evidence=evidence_in(page_run.lab, task.setup))
            if mark(task, untouched, page_run).is_done:
                raise UserError(
                    _(
                        "The page’s own setup already reaches this goal. "
                        "Change the setup, or set a harder goal."
                    )
                )
            if task.solution:
                solved = Answer(
                    lesson.id, task.id, evidence=evidence_in(course.page_run(task.solution).lab, task.setup)
                )
                if not (result := mark(task, solved, page_run)).is_done:
                    cause = _("The “solution” does not reach the goal. {reason}")
                    raise UserError(cause.format(reason=plain_text(result.hint)))
                return solved
    return None
