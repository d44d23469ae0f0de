"""What a student who is stuck gets: hints that grow more specific, and then the worked solution."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.digits import shown
from costfit_gui.core.models.losses import LogLoss
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.sigmoid import log_odds
from costfit_gui.lessons.checks.descriptions import NUMBERS
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.lesson import Lesson, NumberTask, Query, Task
from costfit_gui.lessons.marking import Mark, answer_text, number_in
from costfit_gui.lessons.validation import right_answer
from costfit_gui.words.bias_variance import expectation_sum
from costfit_gui.words.fits import best_equation, equation_at
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import UserError, _, current_language
from costfit_gui.words.models import words_of
from costfit_gui.words.models.losses import LOSS_WORDS, likelihood_line
from costfit_gui.words.worked_step import worked_step

TRIES_BEFORE_SOLUTION = 3
UNSIGNED_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e−?\d+)?")


def hint_after(wrong_tries: int, task: Task, mark: Mark, typed: str, *, with_earlier: bool = False) -> str:
    """Returns the hint for this answer, and the newest of the task's hints. Each wrong try earns one."""
    hints = [str(each) for each in task.hints]
    if isinstance(task, NumberTask) and mark.right is not None:
        method = NUMBERS[task.query.check].method if task.query.check else ""
        is_too_large = (number_in(typed, mark.right) or 0) > mark.right
        side = _("Your number is too large.") if is_too_large else _("Your number is too small.")
        hints += [_(method), side] if method else [side]
    count = wrong_tries - 1 if mark.slip and mark.hint else wrong_tries
    earned = hints[: max(0, count)]
    return " ".join(filter(None, [mark.hint, *(earned if with_earlier else earned[-1:])]))


@dataclass(frozen=True)
class Solution:
    """The worked solution of one task."""

    lines: list[Line]
    """The working with the student's own numbers. It is empty if the author wrote their own `working`."""
    answer: str
    """The right answer as text, which is empty for a goal whose author gave no solution."""


def solution_of(lesson: Lesson, task: Task, course: Course, unsettled: Iterable[Task] = ()) -> Solution:
    """Works out a task's solution, without any line that holds the answer to an `unsettled` task."""
    lines = []
    if isinstance(task, NumberTask) and task.query.check and not task.working:
        method = NUMBERS[task.query.check].method
        lines = [Line(_(method), "note")] if method else []
        withheld = _unsigned_answers(unsettled, course)
        run, query = course.page_run(task.setup), task.query
        worked = run.remembered(("lines", query, current_language()), lambda: _lines(query, run))
        lines += [line for line in worked if withheld.isdisjoint(UNSIGNED_NUMBER.findall(line.text))]
    return Solution(lines, answer_text(task, right_answer(lesson, task, course)))


def _unsigned_answers(tasks: Iterable[Task], course: Course) -> set[str]:
    sizes = set()
    for task in tasks:
        if isinstance(task, NumberTask):
            with suppress(Refusal, UserError):  # It has no answer on this student's data.
                sizes.add(shown(abs(right_number(course.page_run(task.setup), task.query))))
    return sizes


def _lines(query: Query, page_run: PageRun) -> list[Line]:
    check, step = query.check, query.step
    is_one_of_many = check in ("parameter", "slope") and len(page_run.problem.names) > 2
    pair = (page_run.place_of(query.name), -1) if is_one_of_many else (0, -1)
    if check in ("w", "b", "parameter"):
        step = page_run.trace.steps if step is None else step
        return worked_step(page_run.at(step - 1), pair) if step else []
    if check in ("steps", "stopping-step", "training-error", "best-degree"):
        return []
    if check == "cost" or check.startswith("slope"):
        first, *lines = worked_step(page_run.at(step), pair)
        start = "J" if check == "cost" else f"{{∂J|∂{query.name or check[-1]}}}"
        return [first, *(line for line in lines if line.text.startswith(start))]
    if check == "log-odds":
        return [Line(f"z = ln {{f|1 − f}} = ln {{{shown(query.f)}|{shown(1 - query.f)}}}")]
    if check == "log-loss":
        return LOSS_WORDS[LogLoss].one_row(LogLoss(), query.y, query.f, log_odds(query.f))[1:2]
    if check == "alpha-limit":
        curvature = page_run.problem.largest_curvature
        return [Line(f"α = {{{shown(right_number(page_run, query) * curvature)}|{shown(curvature)}}}")]
    if check == "expectation":
        spec = page_run.lab.bias_variance
        return [expectation_sum(typed_distribution(spec.values, spec.probabilities), "X", most_terms=10)]
    if page_run.workspace == "bias_variance":
        errors = page_run.study.errors
        return [Line(f"{' + '.join(map(shown, errors.parts.values()))} = {shown(errors.total)}")]
    if page_run.workspace != "fit":
        return []
    problem, snapshot = page_run.regression, page_run.at(step)
    if check == "likelihood":
        return [likelihood_line(len(problem.data.rows.y), snapshot.cost - snapshot.penalty)]
    if check == "loss":
        place = list(problem.data.selection.training.indices).index(query.row - 1)
        if own_lines := words_of(problem.data.spec).one_row(problem, snapshot.theta, place, 0):
            return own_lines[: 1 + next(n for n, line in enumerate(own_lines) if line.text.startswith("L ="))]
        z, loss = problem.data.rows.scores(snapshot.theta)[place, None], problem.data.loss
        f = float(loss.link.predictions(z)[0])
        return LOSS_WORDS[type(loss)].one_row(loss, float(problem.data.rows.y[place]), f, float(z[0]))
    equation_of = equation_at if check == "prediction" else best_equation
    return [Line(equation_of(problem, snapshot.theta), "note")]
