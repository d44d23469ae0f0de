"""A class shares pages and their numbers, and yet each student is marked as if they were alone."""

from dataclasses import replace

from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons import course as course_module
from costfit_gui.lessons.checks import page_run
from costfit_gui.lessons.course import Course, with_classroom
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.reading import parse_lesson, read_lesson
from costfit_gui.words.language import RESOURCES
from tests.lessons.classmates import LESSON
from tests.lessons.writing import only_task

UPDATE = RESOURCES / "lessons" / "02-update.toml"


def test_shared_pages_read_as_the_whole_lesson_does():
    def contents(lesson):
        tasks = [(each.key, each.ask, each.explain, each.setup.subject) for each in lesson.tasks]
        return lesson.title, [(each.text, each.setup.subject) for each in lesson.pages], tasks

    source = read_lesson(UPDATE).source
    for student_id in map(str, range(12)):
        assert contents(parse_lesson(source, (), student_id)) == contents(read_lesson(UPDATE, student_id))


def test_a_class_gets_the_marks_that_each_student_gets_alone(monkeypatch):
    monkeypatch.setattr(course_module, "MOST_SHARED_RUNS", 2)
    lessons = [read_lesson(UPDATE), parse_lesson(LESSON)]
    shared = Course(make_handout(example_lab("houses"), "Class", lessons, recipe=Recipe()))
    answers = tuple(Answer(each.id, task.id, "1") for each in lessons for task in each.tasks)
    for student_id in "1234512":
        lab = with_classroom(shared.lab, student_id=student_id, answers=answers)
        together, alone = (
            [each.mark for each in course.records().values()]
            for course in (replace(shared, lab=lab), Course(lab))
        )
        assert together == alone


def test_a_clear_number_takes_one_fit_and_an_answer_from_the_author_none(course, monkeypatch):
    fits, prepare = [], page_run.prepare
    monkeypatch.setattr(page_run, "prepare", lambda *given: fits.append(given) or prepare(*given))
    for check, count in (("answer = 5", 0), ('check = "training-rmse"', 1)):
        task = only_task(f'kind = "number"\n{check}', 'data = "five-houses"')
        assert (course.mark(task, Answer("trial", "task", "1")).grade, len(fits)) == ("wrong", count)
