"""A PDF for each student: their answers, the right ones, the working and the instructor's comments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from costfit_gui.core.refusal import Refusal
from costfit_gui.files.lab.lab_file import SUFFIX
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.desk.grading import HandIn, Question
from costfit_gui.lessons.desk.open_work import OpenWork
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.lessons.format.lesson import GoalTask, Task
from costfit_gui.lessons.format.markup import Picture, blocks_of, plain_text
from costfit_gui.lessons.marking import GRADE_NAMES, answer_text
from costfit_gui.lessons.records import COUNTING_TITLES, Record
from costfit_gui.lessons.solutions import solution_of
from costfit_gui.ui.marking.figure import WorkFigure
from costfit_gui.ui.report.answers import GRADE_COLOURS
from costfit_gui.ui.report.paper import Paper, pdf_file
from costfit_gui.ui.theme import LIGHT, paper_colours
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import UserError, _
from costfit_gui.words.results.parameters import parameter_sheet
from costfit_gui.words.results.scores import score_sheet

MOST_TRIES_SHOWN = 5
LONGEST_TEXT = 20_000
"""Of a student's own text, this many characters are printed."""


def feedback_files(sheet: MarkSheet, folder: Path) -> Iterator[Path]:
    """Writes the students' PDFs one at a time, and yields each path. None mentions another student."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(_("The folder cannot be made: {reason}.").format(reason=error.strerror)) from None
    course, figure = None, WorkFigure() if sheet.graded.is_open else None
    try:
        for name, hand_in in feedback_names(sheet).items():
            assert hand_in.lab
            with pdf_file(folder / name, sheet.title) as paper:
                _write_head(paper, sheet, hand_in)
                if figure and hand_in.work:
                    _write_criteria(paper, sheet, hand_in)
                    _write_work(paper, hand_in.work, figure)
                else:
                    course = replace(course, lab=hand_in.lab) if course else Course(hand_in.lab)
                    _write_tasks(paper, sheet, hand_in, course)
            yield folder / name
    finally:
        if figure:
            figure.deleteLater()


def feedback_names(sheet: MarkSheet) -> dict[str, HandIn]:
    """Returns the hand-ins that get feedback, by file name.

    The names end in "feedback", so that none takes the place of a student's own report.
    """
    named: dict[str, HandIn] = {}
    taken = set[str]()
    for hand_in in sheet.graded.hand_ins:
        is_withheld = sheet.status(hand_in) in ("mismatch", "uncredited")
        if hand_in.lab and not is_withheld and sheet.counted.get(sheet.who(hand_in)) in (None, hand_in):
            stem = "-".join(re.findall(r"\w+", sheet.label(hand_in).removesuffix(SUFFIX)))[:60] or "student"
            name, number = f"{stem}-feedback.pdf", 1
            while name.casefold() in taken:
                number += 1
                name = f"{stem}-{number}-feedback.pdf"
            taken.add(name.casefold())
            named[name] = hand_in
    return named


def _write_head(paper: Paper, sheet: MarkSheet, hand_in: HandIn) -> None:
    paper.heading(sheet.title or _("Feedback"), 2)
    about, overall = (
        {_("Name"): sheet.name(hand_in), _("Student ID"): sheet.credits[hand_in].student_id},
        sheet.overall(hand_in),
    )
    for title, is_first in ((_("Score"), False), (_("First-try score"), True)):
        if (score := sheet.score(hand_in, first_try=is_first)) is not None:
            about[title] = f"{rounded_points(score)} / {rounded_points(sheet.out_of)}"
    if overall.penalty:
        taken = _("{percent}% of your points was taken off.")
        before = sum(sheet.points(hand_in, each) or 0 for each in sheet.questions)
        about[_("Before the penalty")] = f"{rounded_points(before)} / {rounded_points(sheet.out_of)}"
        about[_("Late penalty")] = taken.format(percent=rounded_points(overall.penalty))
    if not hand_in.work:
        about[_("Tries")] = _(COUNTING_TITLES[sheet.graded.handout.counting])
    for title, text in about.items():
        if text:
            paper.table_row((title, text[:200]), (1, 4))
    if overall.comment:
        paper.heading(_("Overall comment"))
        paper.text(overall.comment)


def _write_criteria(paper: Paper, sheet: MarkSheet, hand_in: HandIn) -> None:
    if sheet.questions:
        paper.heading(_("Points given"))
    for question in sheet.questions:
        review = sheet.review(hand_in, question)
        points = "—" if review.points is None else rounded_points(review.points)
        paper.table_row(
            (question.title, f"{points} / {rounded_points(question.task.points)}", review.comment), (3, 2, 9)
        )


def _write_work(paper: Paper, work: OpenWork, figure: WorkFigure) -> None:
    paper.heading(_("Your fit"))
    paper.text(work.model_above_equation, bold=True)
    paper.text(work.equation)
    paper.text("\n".join(work.remarks), LIGHT.muted)
    if work.record and work.results and work.results.fit:
        paper.figures([figure.parts_for(work)], 17)
        if work.record.step is None:  # A network's weights mean nothing one by one.
            paper.sheet(parameter_sheet(work.record))
        paper.sheet(score_sheet(work.record))
    if work.text:
        paper.heading(_("What you wrote"))
        paper.text(work.text[:LONGEST_TEXT] + ("…" if work.text[LONGEST_TEXT:] else ""))


def _write_tasks(paper: Paper, sheet: MarkSheet, hand_in: HandIn, course: Course) -> None:
    lesson = None
    for question in sheet.questions:
        if question.lesson is not lesson:
            paper.heading(str((lesson := question.lesson).title))
        paper.gap(0.9)
        paper.keep_together(4)
        record, points = hand_in.records[question.key], sheet.points(hand_in, question)
        task, worth = record.task, sheet.worth[question]
        paper.text(f"{question.number} {plain_text(str(task.ask))}", bold=True)
        _write_tries(paper, record)
        if task.is_checked and (record.mark.grade != "right" or (points or 0) < worth):
            _write_working(paper, question, task, course)
        # The lesson's explanation follows a right answer in the window, so it may well be praise.
        is_praised = record.mark.is_done and (points or 0) >= worth
        if is_praised and not task.is_checked:
            paper.text(plain_text(str(task.explain)), LIGHT.muted)
        if comment := sheet.review(hand_in, question).comment:
            paper.text(_("Comment: {comment}").format(comment=comment), LIGHT.model)
        if worth and (points is not None or not record.tries):
            text = _("Points: {points} of {worth}")
            paper.text(text.format(points=rounded_points(points or 0), worth=rounded_points(worth)))


def _write_tries(paper: Paper, record: Record) -> None:
    task, tries = record.task, record.tries if record.task.is_checked else record.tries[-1:]
    for number, (answer, mark) in enumerate(tries, 1):
        if number == MOST_TRIES_SHOWN < len(tries):
            paper.text("…", LIGHT.muted)
        if number < MOST_TRIES_SHOWN or number == len(tries):
            verdict = f"  ({_(GRADE_NAMES[mark.grade])})" if task.is_checked else ""
            paper.text(answer_text(task, answer) + verdict, GRADE_COLOURS.get(mark.grade, LIGHT.text))
            paper.text(plain_text(mark.hint), LIGHT.muted)
    if not tries:
        paper.text(_(GRADE_NAMES["blank"]), LIGHT.muted)


def _write_working(paper: Paper, question: Question, task: Task, course: Course) -> None:
    """Writes the worked solution on this student's numbers or, where there is none, the task's hints."""
    with suppress(Refusal, UserError):  # It has no answer on this student's data.
        solution = solution_of(question.lesson, task, course)
        blocks = [*blocks_of(str(task.working)), *solution.lines] or [str(each) for each in task.hints]
        with paper_colours():
            for block in blocks:
                if isinstance(block, Line):
                    paper.formulas([block])
                else:
                    text = block.description if isinstance(block, Picture) else plain_text(block)
                    paper.text(text, LIGHT.muted)
        if solution.answer:
            text = _("One way: {answer}") if isinstance(task, GoalTask) else _("The answer: {answer}")
            paper.text(text.format(answer=solution.answer))
