from dataclasses import replace

import pytest

from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.lessons.course import Course, bundled_lessons, locked_settings, open_page, with_classroom
from costfit_gui.lessons.format.setup import generated_lab
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.settings.catalogue import SETTINGS, changed_settings
from costfit_gui.words.language import UserError
from tests.lessons.writing import source

LESSONS = {lesson.id: lesson for lesson in bundled_lessons()}


def digest(lab):
    return lab.table.digest(range(len(lab.table.columns)))


def test_own_work_comes_back_after_lessons_and_a_save(tmp_path):
    own = example_lab("penguins").with_model(degree=3).with_run(alpha=0.123)
    lab = Course(own).turned_to(LESSONS["cost"], 0)
    lab = Course(lab).turned_to(LESSONS["valleys"], 3)
    save_lab(tmp_path / "a.costfit", with_classroom(lab, answers=(Answer("cost", "loss", "1.125"),)))

    reopened = load_lab(tmp_path / "a.costfit")
    assert open_page(reopened.classroom)[1] is LESSONS["valleys"].pages[3]
    back = Course(reopened).left()
    assert digest(back) == digest(own)
    assert changed_settings(own, replace(back, table=own.table)) == set()
    assert Course(back).records()["cost", "loss"].mark.grade == "right"
    assert back.classroom.own_work == b""


def test_an_id_gives_the_same_numbers_in_every_release():
    assert generated_lab(Recipe(size=3), "2027-0001").table.columns[1].values.tolist() == [
        7.329,
        12.148,
        15.944,
    ]


def test_signing_gives_the_students_own_numbers_but_keeps_their_edits():
    handout = make_handout(example_lab("houses"), "Week 1", [LESSONS["your-data"]], recipe=Recipe())
    mine = digest(generated_lab(Recipe(), "7"))
    assert digest(Course(handout).signed("A", "7")) == mine != digest(handout)

    assert digest(Course(Course(handout).signed("A", "7")).turned_to(LESSONS["your-data"], 1)) == mine

    edited = example_lab("concrete", within=handout)
    assert Course(edited).signed("A", "7").table is edited.table


def test_a_handout_leaves_the_instructors_answers_behind_and_takes_their_own_data():
    own = with_classroom(example_lab("penguins"), student_name="Prof", answers=(Answer("cost", "loss", "1"),))
    handout = make_handout(Course(own).turned_to(LESSONS["cost"], 0), "Week 1", [LESSONS["cost"]])
    assert digest(handout) == digest(own)
    for classroom in (handout.classroom, Course(handout).class_data.classroom):
        assert (classroom.student_name, classroom.answers, classroom.lesson) == ("", (), "")


def test_a_handout_refuses_a_lesson_that_cannot_work_on_its_data():
    lesson = parse_lesson(source('kind = "number"\ncheck = "best-w"', ""))
    with pytest.raises(UserError, match=r"Trial: page\[1\].task\[1\]: This model has no parameter w"):
        make_handout(example_lab("concrete"), "", [lesson])


def test_a_handouts_locks_give_way_to_a_goal():
    lesson = LESSONS["learning-rate"]
    handout = make_handout(example_lab("houses"), "", [lesson], ["alpha", "columns"])

    def locked(page):
        keys = locked_settings(handout.classroom.handout, page)
        return {name for name, setting in SETTINGS["fit"].items() if setting.key in keys}

    assert locked(None) == {"alpha", "decay", "x", "y", "swapped", "sigma"}
    assert locked(lesson.pages[0]) >= {"table", "start", "x"} and "alpha" not in locked(lesson.pages[0])
