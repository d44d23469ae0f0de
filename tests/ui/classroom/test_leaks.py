"""While a handout's task can still earn points, nothing that a student can reach shows its answer."""

import re
from functools import cache

import pytest

from costfit_gui.core.digits import shown
from costfit_gui.core.lab.classroom import Try
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import LECTURE, Course, bundled_lessons, lessons_of, with_classroom
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, NumberTask
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.marking import answer_text
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.lessons.solutions import solution_of
from costfit_gui.lessons.validation import right_answer
from tests.lessons.writing import source
from tests.ui.answering import answering
from tests.ui.classroom.snooping import (
    all_within_reach,
    in_the_workspace,
    numbers_in,
    words_of,
)

LESSONS = {lesson.id: lesson for lesson in bundled_lessons() if not lesson.id.startswith(LECTURE)}
EACH_LESSON = pytest.mark.parametrize("name", LESSONS)
STUDENT = "2027-0142"
"""An ID makes the numbers less round."""
VERDICTS = ("converged", "diverged", "no minimum", "unfinished", "underfit", "overfit")


def signed_handout(*lessons, **terms):
    return Course(make_handout(example_lab("houses"), "", lessons, **terms)).signed("", STUDENT)


def with_all_done(lab, *lessons):
    course = Course(lab)
    answers = tuple(
        right_answer(lesson, task, course)
        for lesson in lessons or lessons_of(lab.classroom)
        for task in lesson.tasks
        if task.is_checked
    )
    return with_classroom(lab, answers=answers, tries=tuple(Try(each, STUDENT) for each in answers))


def with_one_open(lab, lesson, task):
    """That is when the most is in view."""
    answers = tuple(
        each for each in lab.classroom.answers if (each.lesson, each.task) != (lesson.id, task.id)
    )
    return with_classroom(lab, answers=answers, tries=tuple(Try(each, STUDENT) for each in answers))


def keys_to_work_out(lab):
    """The size of each such number, unless its own question states it."""
    course = Course(lab)
    return {
        (lesson, task): key
        for lesson in lessons_of(lab.classroom)
        for task in lesson.tasks
        if isinstance(task, NumberTask) and not task.is_from_screen
        if (key := shown(abs(right_number(course.page_run(task.setup), task.query))))
        not in numbers_in(str(task.ask))
    }


def turn_to(pupil, lesson, number):
    pupil.lesson_state.turn_to(lesson, number)
    pupil.settle()


def leaks(key, text):
    return [part[:200] for part in text.split("¶") if key in numbers_in(part)]


@EACH_LESSON
def test_nothing_in_a_lesson_shows_the_number_that_an_open_task_asks_for(pupil, tmp_path, name):
    done = with_all_done(signed_handout(LESSONS[name]))
    for (lesson, task), key in keys_to_work_out(done).items():
        pupil.open_lab(with_one_open(done, lesson, task))
        for number, page in enumerate(lesson.pages):
            turn_to(pupil, lesson, number)
            text = all_within_reach(
                pupil, tmp_path if task in page.tasks or page is lesson.pages[-1] else None
            )
            for other in set(page.tasks) - {task} if not pupil.lesson_state.guard.is_closed else ():
                solution = solution_of(lesson, other, Course(done), [task])
                text += " ¶ ".join(map(str, ("", *other.hints, other.working, *solution.lines)))
            assert not leaks(key, text), (task.id, number + 1)


@cache
def whole_course():
    """With the keys that a page could compute. One of one or two digits turns up anywhere by chance."""
    lab = signed_handout(*LESSONS.values())
    keys = {each: key for each, key in keys_to_work_out(lab).items() if each[1].is_computed}
    return lab, {task: key for task, key in keys.items() if len(re.sub(r"^[0.]+|\.", "", key)) > 2}


@EACH_LESSON
def test_a_finished_lesson_shows_no_number_that_another_asks_for(pupil, tmp_path, name):
    lab, keys = whole_course()
    lesson = next(each for each in lessons_of(lab.classroom) if each.id == name)
    pupil.open_lab(with_all_done(lab, lesson))
    for number in range(len(lesson.pages)):
        turn_to(pupil, lesson, number)
        assert not pupil.lesson_state.guard.reason, "bundled lessons can be done in any order"
        text = all_within_reach(pupil, tmp_path if number == 0 else None, ("data", "fit", "results"))
        seen = numbers_in(text)
        found = {
            each[1].id: leaks(key, text) for each, key in keys.items() if each[0] != lesson and key in seen
        }
        assert not found, number + 1


def test_nothing_between_lessons_shows_a_number_that_one_asks_for(pupil, tmp_path):
    lab, keys = whole_course()
    pupil.open_lab(lab)
    text = all_within_reach(pupil, tmp_path)
    seen = numbers_in(text)
    assert not {(each[0].id, each[1].id): leaks(key, text) for each, key in keys.items() if key in seen}


@EACH_LESSON
def test_no_page_shows_its_own_choice_or_offers_to_reach_its_goal(pupil, name):
    pupil.open_lab(signed_handout(LESSONS[name]))
    (lesson,) = pupil.lesson_state.lessons
    for number, page in enumerate(lesson.pages):
        turn_to(pupil, lesson, number)
        assert not pupil.lesson_state.guard.reason, "a student who goes in order never waits"
        for task in filter(lambda each: each.is_checked, page.tasks):
            right = right_answer(lesson, task, Course(pupil.session.lab))
            if not (task.is_from_screen or isinstance(task, NumberTask)):
                assert (
                    pupil.session.open_screens == {pupil.session.screen}
                    or not pupil.lesson_state.guard.hidden
                )
                if pupil.runner:
                    pupil.runner.go_to(float("inf"))
                    pupil.settle()
                if isinstance(task, ChoiceTask):
                    assert answer_text(task, right) not in " ".join(
                        [str(page.text), *words_of(pupil.workspace)]
                    )
                    assert not (task.query and pupil.status.lower().startswith(VERDICTS)), task.id
                if isinstance(task, GoalTask):
                    assert not any(each.isVisible() for each in pupil.transport.status.buttons), task.id
            pupil.lesson_state.answer(right)
            pupil.lesson_state.check(task)
            pupil.settle()


def test_the_search_finds_an_answer_in_each_place_once_it_is_no_secret(pupil, tmp_path):
    done = with_all_done(signed_handout(LESSONS["update"]))
    (lesson,) = lessons_of(done.classroom)
    pupil.open_lab(Course(done).turned_to(lesson, 2))
    keys = keys_to_work_out(done)
    assert numbers_in(" ".join(in_the_workspace(pupil))) >= set(list(keys.values())[:4])
    assert next(iter(keys.values())) in numbers_in(pupil.report(tmp_path / "report.pdf"))


@pytest.mark.parametrize(("name", "step"), [("cost", "Results"), ("update", "Data")])
def test_other_workspaces_are_closed_while_a_page_hides_something(pupil, name, step):
    pupil.menu(f"lesson:{name}")
    switch = pupil.window.menuBar().switch.buttons[step.lower()]
    pupil.menu(f"workspace:{step.lower()}")
    assert (pupil.session.screen, switch.isEnabled()) == ("fit", False)
    assert "closed for now" in pupil.notices
    pupil.click(pupil.side.leave)
    pupil.click(switch)
    assert pupil.session.screen == step.lower()


def test_a_page_that_asks_about_results_keeps_them_open(pupil):
    task = 'kind = "number"\ncheck = "standard-error"\nname = "w"'
    pupil.open_lab(signed_handout(parse_lesson(source(task, 'panels = ["fit"]'))))
    pupil.menu("lesson:trial")
    pupil.menu("workspace:results")
    assert "parameters" in pupil.shown_panels()


def test_a_later_page_waits_and_its_points_can_be_given_up(pupil):
    pupil.open_lab(signed_handout(LESSONS["update"]))
    pupil.menu("lesson:update")
    pupil.click(pupil.side.next)
    note = pupil.side.area.waiting
    assert "answer to page 1" in note.reason.text()
    assert not (pupil.task("new-w").isVisible() or pupil.shown_panels())
    pupil.click(note.go_back)
    pupil.type(pupil.task("slope-b").field, "1")
    pupil.click(pupil.side.next)
    for button, is_open in (("Keep trying", False), ("Give up the points", True)):
        with answering(button) as asked:
            pupil.click(pupil.side.area.waiting.give_up)
        assert asked[0].startswith("2 tasks")
        assert pupil.task("new-w").isVisible() == is_open
    assert pupil.shown_panels() == {"fit", "cost"}
    records = Course(pupil.session.lab).records()
    assert not records["update", "slope-w"].is_at_stake("falling")
    pupil.click(pupil.side.back)
    assert pupil.task("slope-w").solution.isVisible()


def test_outside_a_handout_no_page_waits(pupil):
    pupil.menu("lesson:update")
    pupil.click(pupil.side.next)
    assert pupil.task("new-w").isVisible()


def test_a_run_that_diverges_keeps_the_hidden_limit_to_itself(pupil):
    pupil.menu("lesson:learning-rate")
    pupil.set("alpha", 1)
    pupil.run_to_end()
    pupil.click(pupil.task("quick").check)
    for text in (pupil.status, pupil.feedback(pupil.task("quick"))):
        assert "Diverged" in text and "0.4286" not in text


def test_check_my_numbers_closes_when_it_would_give_an_answer_away(pupil):
    pupil.menu("check")
    window = pupil.services.side_windows.dialogs["check"]
    pupil.menu("lesson:update")
    assert not window.isVisible()


@pytest.mark.parametrize("check", ["cost", "slope-w"])
def test_the_class_data_waits_for_the_id_and_for_the_tasks_about_it(pupil, tmp_path, check):
    lesson = parse_lesson(source(f'kind = "number"\ncheck = "{check}"', 'panels = ["table"]'))
    handout = make_handout(example_lab("houses"), "", [lesson])
    (key,) = keys_to_work_out(handout).values()
    pupil.open_lab(handout)
    assert "student ID" in pupil.contents.placeholder.text()
    assert not leaks(key, all_within_reach(pupil, tmp_path))
    pupil.sign("Kim", STUDENT)
    assert "“Trial”" in pupil.contents.placeholder.text()
    assert not leaks(key, all_within_reach(pupil, tmp_path))
    pupil.open_lab(with_all_done(pupil.session.lab))
    assert leaks(key, all_within_reach(pupil))


def test_a_handout_whose_tasks_are_read_from_the_screen_shows_its_data_after_the_id(pupil):
    pupil.open_lab(make_handout(example_lab("houses"), "", [LESSONS["your-data"]]))
    assert not pupil.shown_panels()
    pupil.sign("Kim", STUDENT)
    assert "fit" in pupil.shown_panels()


def test_an_earlier_page_hides_what_a_free_setting_would_show_of_another_lesson(pupil):
    asks = source(
        'kind = "number"\ncheck = "cost"', 'data = "three-points"\nstart = [2, 1]\npanels = ["fit"]'
    )
    shows = source('kind = "text"', 'data = "three-points"\nlock_all_but = ["start"]').replace(
        "trial", "free"
    )
    handout = signed_handout(parse_lesson(shows), parse_lesson(asks))
    for lab, is_done in ((handout, False), (with_all_done(handout), True)):
        pupil.open_lab(lab)
        pupil.menu("lesson:free")
        pupil.set("start", "2, 1")
        found = leaks("4.8333", all_within_reach(pupil))
        assert bool(found) == is_done, found
        assert pupil.side.area.waiting.isVisible() != is_done


def test_two_pages_never_wait_for_each_other(pupil):
    first = source('kind = "number"\ncheck = "steps"', 'data = "three-points"\npanels = ["fit"]')
    second = first[first.index("[[page]]") :].replace('"task"', '"again"') + 'hides = ["run"]'
    pupil.open_lab(signed_handout(parse_lesson(first + second)))
    pupil.menu("lesson:trial")
    assert pupil.transport.run.isEnabled()


def test_where_only_the_first_try_counts_a_wrong_one_opens_the_next_page(pupil):
    pupil.open_lab(signed_handout(LESSONS["cost"], counting="first"))
    pupil.menu("lesson:cost")
    pupil.type(pupil.task("loss").field, "77")
    pupil.click(pupil.side.next)
    assert pupil.task("cost").isVisible()


def test_a_page_of_results_hides_the_minimum_that_its_task_asks_for(pupil):
    task = 'kind = "number"\ncheck = "best-w"\nhides = ["run", "minimum"]'
    handout = signed_handout(parse_lesson(source(task, 'workspace = "results"\ndata = "five-houses"')))
    (key,) = keys_to_work_out(handout).values()
    for lab, is_done in ((handout, False), (with_all_done(handout), True)):
        pupil.open_lab(lab)
        pupil.menu("lesson:trial")
        assert bool(leaks(key, all_within_reach(pupil))) == is_done


def test_a_goal_keeps_its_run_though_a_later_page_asks_about_a_step(pupil):
    goal = 'kind = "goal"\ncheck = "diverges"\nchange = ["alpha"]'
    later = source('kind = "number"\ncheck = "w"\nstep = 1\nhides = ["run"]').replace('"task"', '"later"')
    pupil.open_lab(signed_handout(parse_lesson(source(goal) + later[later.index("[[page]]") :])))
    pupil.menu("lesson:trial")
    assert pupil.transport.run.isEnabled()


def test_the_status_line_names_the_page_that_the_run_waits_for(pupil):
    lab = signed_handout(LESSONS["update"])
    (lesson,) = lessons_of(lab.classroom)
    pupil.open_lab(Course(lab).turned_to(lesson, 0))
    assert pupil.status == "Answer the task first. Then you can press Run."
    for task in lesson.pages[0].tasks:
        pupil.type(pupil.task(task.id).field, right_answer(lesson, task, Course(lab)).text)
    assert pupil.status == "You can press Run when you have done page 2 of “One step downhill”."
