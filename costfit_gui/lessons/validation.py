"""Plays a lesson through the engine, to find what reading the file cannot."""

from collections.abc import Iterator
from contextlib import contextmanager

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.descent.trace import starting_point
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.checks.goals import evidence_in
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, Lesson, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.format.section import problem_at
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.marking import answer_text, mark, right_choices
from costfit_gui.settings.catalogue import explain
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


@contextmanager
def blamed_on(key: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, UserError) as error:
        raise problem_at(key, explain(error, "name")) from None


def try_setup(setup: Setup, course: Course) -> None:
    page_run = course.page_run(setup)
    if setup.panels == ():
        return
    if setup.workspace == "bias_variance":
        spec = page_run.training_sets.spec
        typed_distribution(spec.values, spec.probabilities)
    else:
        starting_point(page_run.problem, page_run.run)


def doubt_about(task: Task, course: Course) -> str:
    """Why a student could answer it without thinking, if that is so."""
    query = task.query if isinstance(task, NumberTask) else None
    if not (query and query.check) or task.setup.workspace == "bias_variance":
        return ""
    page_run = course.page_run(task.setup)
    if query.step == 0 and query.check in ("w", "b", "parameter"):
        return _("At step 0 this is simply the start. Ask about a later step.")
    if query.step == 0 and query.check == "prediction" and not page_run.at(0).theta.any():
        return _(
            "At step 0 every parameter is 0, so x makes no difference. "
            "Ask about a later step, or set a start."
        )
    if query.check == "steps" and page_run.trace.ending == "limit":
        return _("The run does not converge, so this is simply the step limit.")
    return _("The answer is 0, which is everybody’s first guess.") * (right_number(page_run, query) == 0)


def right_answer(lesson: Lesson, task: Task, course: Course) -> Answer | None:
    """None for free text, and for a goal with no solution in the file."""
    page_run = course.page_run(task.setup)
    match task:
        case NumberTask():
            return Answer(lesson.id, task.id, shown(right_number(page_run, task.query)))
        case ChoiceTask():
            return Answer(lesson.id, task.id, str(task.choices.index(right_choices(task, page_run)[0]) + 1))
        case GoalTask():
            untouched = Answer(lesson.id, task.id, evidence=evidence_in(page_run.lab, task.setup))
            if mark(task, untouched, page_run).is_done:
                raise UserError(_("The page’s own setup already reaches this goal."))
            if task.solution:
                solved = Answer(
                    lesson.id, task.id, evidence=evidence_in(course.page_run(task.solution).lab, task.setup)
                )
                if not (result := mark(task, solved, page_run)).is_done:
                    cause = _("The “solution” does not reach the goal. {reason}")
                    raise UserError(cause.format(reason=plain_text(result.hint)))
                return solved
    return None
