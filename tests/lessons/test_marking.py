from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from costfit_gui.core.descent.spec import EarlierAlpha
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.models.selection import select_rows
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.checks.goals import evidence_in
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.format.markup import plain_text, rich_text
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.lessons.solutions import solution_of
from tests.lessons.writing import THREE_POINTS, only_task, source

HALF_WAY = 'data = "three-points"\nintercept = false\nstart = [0.5]'
CLASSES = 'data = { x = [1, 2, 3, 4], y = [0, 1, 0, 1] }\nmodel = "logistic"'
WAVE = 'workspace = "bias-variance"'
QUICK = 'kind = "goal"\ncheck = "converges"\nwithin = 19\nchange = ["alpha"]'
SLOW = 'data = "three-points"\nintercept = false\nalpha = 0.01'


def number(check, setup=THREE_POINTS, more=""):
    return only_task(f'kind = "number"\ncheck = "{check}"\n{more}', setup)


def marked(course, task, text):
    return course.mark(task, Answer("trial", "task", text))


@pytest.mark.parametrize(
    ("task", "typed", "words"),
    [
        (number("cost", HALF_WAY), "1.1667", "½"),
        (number("cost", HALF_WAY), "1.75", "sum of the losses"),
        (number("cost", HALF_WAY), "0.6", "more digits"),
        (number("cost", HALF_WAY + "\nhalf = false"), "0.5833", "no ½"),
        (number("slope-w"), "4.667", "sign"),
        (number("slope-w"), "-14", "Divide that sum by m"),
        (number("b", more="step = 1"), "0.1067", "new w"),
        (number("b", more="step = 1"), "0.4", "twice the slope"),
        (number("w", more="step = 1"), "-0.4667", "subtracts"),
        (number("w", THREE_POINTS + "\nhalf = false", "step = 1"), "0.4667", "keeps the ½"),
        (number("cost", more="step = 1"), "2.333", "step 0"),
        (number("slope-w", CLASSES), "-1.5", "sigmoid"),
        (number("log-loss", more="f = 0.9\ny = 1"), "0.1504", "wrong order"),
        (number("log-loss", more="f = 0.9\ny = 1"), "0.04576", "base-10"),
        (number("log-odds", more="f = 0.9"), "9", "odds"),
        (number("expected-error", WAVE), "0.0214", "σ² is part"),
        (number("expected-error", WAVE), "0.3214", "adds σ"),
        (number("noise", WAVE), "0.3", "Square it"),
        (number("expectation", WAVE), "29", "plain sum"),
        (number("cost", more='wrong = [{ answer = 7, hint = "Mine." }]'), "7", "Mine."),
        (number("cost"), "no idea", "Type a number"),
    ],
)
def test_a_wrong_number_gets_the_hint_that_fits_it(course, task, typed, words):
    mark = marked(course, task, typed)
    assert mark.grade == "wrong"
    assert words in mark.hint


@pytest.mark.parametrize(
    "typed", ["0.5833", "0.58", "0,583", " 7/12 ", "J = 0.583", "５.８３e-1", "3.5/(2*3)"]
)
def test_a_number_may_be_typed_in_any_usual_way(course, typed):
    assert marked(course, number("cost", HALF_WAY), typed).grade == "right"


def test_tolerances(course):
    wide, none = (number("cost", HALF_WAY, f"tolerance = {size}") for size in (0.1, 0))
    assert [marked(course, wide, text).grade for text in ("0.68", "0.69")] == ["right", "wrong"]
    assert [marked(course, none, text).grade for text in ("0.5833", "0.583")] == ["right", "wrong"]
    assert [marked(course, number("steps", SLOW), text).grade for text in ("351", "350")] == [
        "right",
        "wrong",
    ]


def test_answers_on_the_class_data_agree_with_scikit_learn(course):
    rows = select_rows(course.lab.table, course.lab.model).training
    x, y = rows.inputs[0], rows.y
    oracle = LinearRegression().fit(x[:, None], y)
    expected = {
        ("best-w", ""): oracle.coef_[0],
        ("best-b", ""): oracle.intercept_,
        ("best-cost", ""): np.mean((oracle.predict(x[:, None]) - y) ** 2) / 2,
        ("prediction", 'step = "end"\nx = 2'): oracle.predict([[2]])[0],
    }
    for (check, more), value in expected.items():
        task = number(check, "scaled = true", more)
        assert right_number(course.page_run(task.setup), task.query) == pytest.approx(value, rel=1e-4)


def claim(course, task, change):
    lab = change(course.page_run(task.setup).lab)
    return course.mark(task, Answer("trial", "task", evidence=evidence_in(lab, task.setup)))


def test_a_goal_is_run_again_from_its_settings(course):
    task = only_task(QUICK, SLOW)
    assert claim(course, task, lambda lab: lab.with_run(alpha=0.2)).grade == "right"
    assert "27 steps" in claim(course, task, lambda lab: lab.with_run(alpha=0.1)).hint
    assert "Diverged" in claim(course, task, lambda lab: lab.with_run(alpha=1)).hint


@pytest.mark.parametrize(
    "shortcut",
    [
        lambda lab: lab.with_run(start=(1.0,)),
        lambda lab: lab.with_run(alpha=0.2, earlier_alphas=(EarlierAlpha(5, 0.1),)),
        lambda lab: lab.with_model(scaled=True).with_run(alpha=0.2),
    ],
)
def test_a_goal_is_not_reached_with_settings_that_it_does_not_allow(course, shortcut):
    mark = claim(course, only_task(QUICK, SLOW), shortcut)
    assert mark.grade == "wrong"
    assert "not part of this task" in mark.hint


def test_evidence_that_fits_no_model_is_wrong(course):
    task = only_task(QUICK.replace("alpha", "start"), SLOW)
    evidence = evidence_in(course.page_run(task.setup).lab.with_run(start=(1.0, 2.0, 3.0)), task.setup)
    for each in (evidence, replace(evidence, model=replace(evidence.model, x=(99,)))):
        assert course.mark(task, Answer("trial", "task", evidence=each)).grade == "wrong"


def test_a_choice_that_does_not_exist_is_wrong(course):
    task = only_task('kind = "choice"\nchoice = [{ text = "a" }, { text = "b", right = true }]')
    grades = [marked(course, task, text).grade for text in ("2", "1", "0", "-1", "b", " ")]
    assert grades == ["right", "wrong", "wrong", "wrong", "wrong", "blank"]


def test_markup_is_the_few_marks_and_nothing_else():
    text = "**a** <img src=x> [[Run]]\n\n> e^{−z}\n> 1 < 2"
    assert rich_text(text) == (
        '<p><b>a</b> &lt;img src=x&gt; <b>Run</b></p><p align="center">e<sup>−z</sup><br>1 &lt; 2</p>'
    )
    assert plain_text(text) == "a <img src=x> Run e^(−z) 1 < 2"


@pytest.mark.parametrize(
    ("text", "is_rounding"), [("2.3", True), ("2", True), ("2.39", False), ("2.4", False)]
)
def test_keep_more_digits_is_said_only_where_rounding_explains_the_answer(course, text, is_rounding):
    mark = course.mark(only_task('kind = "number"\ncheck = "cost"'), Answer("", "", text))
    assert (mark.grade, "more digits" in mark.hint) == ("wrong", is_rounding)


def test_a_solution_shows_no_working_of_another_number():
    def working(check, more=""):
        lesson = parse_lesson(source(f'kind = "number"\ncheck = "{check}"\n{more}', f"{SLOW}\nsteps = 5"))
        solution = solution_of(lesson, next(lesson.tasks), Course(example_lab("houses")))
        return [line.text for line in solution.lines[1:]], solution.answer

    lines, answer = working("w", 'step = "end"')
    assert (lines, answer) == working("w", "step = 5") and answer in lines[-1]
    assert working("steps") == ([], "5")
