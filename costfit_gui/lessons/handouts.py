"""A handout: one lab file with the instructor's data, lessons and locked controls."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from costfit_gui.core.lab.classroom import Classroom, Counting, Handout
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.lessons.capturing import data_of
from costfit_gui.lessons.course import Course, bundled_lessons, lessons_of, pack, with_classroom
from costfit_gui.lessons.drafting import Draft, Tables
from costfit_gui.lessons.format.lesson import GoalTask, Lesson
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.lessons.format.setup import generated_lab
from costfit_gui.lessons.validation import answer_key, doubt_about, require_steady_key
from costfit_gui.words.language import UserError

TRIAL_IDS = ("1", "2")


def make_handout(
    lab: Lab,
    title: str,
    lessons: Sequence[Lesson],
    locked: Sequence[str] = (),
    recipe: Recipe | None = None,
    checkpoint: Checkpoint = no_checkpoint,
    *,
    row_share: float = 1.0,
    counting: Counting = "falling",
) -> Lab:
    """Returns the lab to hand out.

    With a recipe, each student's generated data takes the place of the lab's.
    The instructor's name, answers and report stay behind. A lesson that cannot work on the data is refused.
    """
    work = generated_lab(recipe, "") if recipe else Course(lab, checkpoint).left()
    work = replace(work, report=ReportText())
    data = b"" if recipe else pack(work, checkpoint)
    sources = tuple(_source_with_share(lesson, work, 1.0 if recipe else row_share) for lesson in lessons)
    files = tuple(file for lesson in lessons for file in lesson.files)
    terms = Handout(
        os.urandom(12).hex(),
        title.strip(),
        sources,
        tuple(locked),
        data,
        recipe,
        files,
        1.0 if recipe else row_share,
        counting,
    )
    handout = replace(work, classroom=Classroom(handout=terms))
    for lesson, course in _trials(handout, checkpoint):
        with blamed_on(str(lesson.title)):
            answer_key(lesson, course)
            require_steady_key(lesson, course)
    return handout


def doubtful_goals(handout: Lab, checkpoint: Checkpoint = no_checkpoint) -> list[str]:
    """Returns a paragraph on each of the instructor's own goals that some student may be unable to reach."""
    doubts, bundled = {}, {each.source for each in bundled_lessons()}
    for lesson, course in _trials(handout, checkpoint):
        for task in () if lesson.source in bundled else lesson.tasks:
            key = lesson.id, task.id
            if isinstance(task, GoalTask) and key not in doubts and (doubt := doubt_about(task, course)):
                doubts[key] = f"{lesson.title}: {plain_text(str(task.ask))[:100]}\n{doubt}"
    return list(doubts.values())


def _trials(handout: Lab, checkpoint: Checkpoint) -> Iterator[tuple[Lesson, Course]]:
    """Yields each lesson as a few students would get it."""
    first = Course(handout, checkpoint)
    for student_id in ("", *TRIAL_IDS):
        course = replace(first, lab=with_classroom(handout, student_id=student_id))
        for lesson in lessons_of(course.lab.classroom):
            yield lesson, course


def _source_with_share(lesson: Lesson, work: Lab, share: float) -> str:
    """Returns the lesson's text, with the share on each page that holds a copy of the lab's table.

    A bundled lesson stays as it is, because its words quote its rows.
    """
    if share == 1 or lesson in bundled_lessons():
        return lesson.source
    try:
        name, _files = data_of(work)
    except UserError:  # No page can hold this table.
        return lesson.source
    draft = Draft(lesson.source, lesson.files)

    def give_share(tables: Tables) -> None:
        for number, page in enumerate(tables["page"]):
            if draft.setup_of(number).get("data") == name:
                page.setdefault("setup", {})["row_share"] = share

    return draft.changed(give_share).source
