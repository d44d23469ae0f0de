import re
import tomllib
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.results.choosing import candidates
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import LECTURE, Course, bundled_lessons, lessons_of, with_classroom
from costfit_gui.lessons.format.lesson import ChoiceTask, NumberTask
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.validation import answer_key, require_steady_key

LESSONS = {lesson.id: lesson for lesson in bundled_lessons()}
EACH_LESSON = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
COURSE_VALUES = {
    "cost/cost": 0.5833,
    "cost/mse": 1.1667,
    "update/new-w": 0.4667,
    "update/new-b": 0.2,
    "update/new-cost": 0.4704,
    "update/hasty-b": 0.1067,
    "valleys/zero-slope": 5,
    "learning-rate/limit": 3 / 7,
    "learning-rate/limit-with-b": 0.3606,
    "scaling/limit": 5.047e-7,
    "scaling/last-cost": 3482.9,
    "scaling/best-cost": 1691.7,
    "log-loss/log-odds": 2.197,
    "log-loss/good-guess": 0.1054,
    "log-loss/bad-guess": 1.6094,
    "logistic/first-cost": 0.6931,
    "bias-variance/equal-chances": 29 / 7,
    "bias-variance/whole-sum": 0.005260 + 0.016302 + 0.09,
    "backpropagation/forward": 0.4621,
    "backpropagation/row-loss": 0.1447,
    "backpropagation/output-slope": -0.2486,
    "backpropagation/hidden-slope": -0.4230,
}


def task_at(path):
    lesson, task = path.split("/")
    return next(each for each in LESSONS[lesson].tasks if each.id == task)


@pytest.mark.parametrize("path", COURSE_VALUES)
def test_the_courses_values_are_the_right_answers(course, path):
    value = COURSE_VALUES[path]
    marks = [course.mark(task_at(path), Answer("", "", str(each))).grade for each in (value, 1.04 * value)]
    assert marks == ["right", "wrong"]


@EACH_LESSON
def test_every_checked_task_has_a_right_answer(course, lesson):
    key = answer_key(lesson, course)
    require_steady_key(lesson, course)
    assert all(key[task.id] for task in lesson.tasks if task.is_checked)


def texts(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if key in ("title", "text", "ask", "hint", "explain"):
            yield each
        elif isinstance(each, dict | list):
            yield from texts(each)


@EACH_LESSON
def test_every_text_is_in_both_languages_and_names_the_same_controls(lesson):
    assert lesson.translated_by_model == ("ko",)
    for text in texts(tomllib.loads(lesson.source)):
        assert re.search("[가-힣]", text["ko"])
        assert set(re.findall(r"\[\[.*?\]\]", text["en"])) == set(re.findall(r"\[\[.*?\]\]", text["ko"]))


def test_every_known_mistake_is_met(course):
    quoted = {"no-average": "w = 1.4 and b = 0.6", "double-gradient": "w = 0.9333 and b = 0.4"}
    for (mistake, numbers), path in zip(quoted.items(), ("bugs/times-three", "bugs/times-two"), strict=True):
        task = task_at(path)
        w, b, _cost = course.page_run(task.setup).with_run(mistake=mistake).at(1).readout
        assert numbers == f"w = {w:.4g} and b = {b:.4g}"
        assert numbers in str(task.ask)
    run = {page.setup.settings.get("mistake") for lesson in LESSONS.values() for page in lesson.pages}
    assert run | set(quoted) >= set(MISTAKES)


def test_what_the_pages_say_of_their_runs_is_true(course):
    misprint = course.page_run(task_at("log-loss/misprint").setup).at(None).confusion
    assert [called_zero for called_zero, _called_one in misprint.counts] == [0, 0]
    no_sigmoid = course.page_run(task_at("logistic/no-sigmoid").setup)
    assert no_sigmoid.at(None).theta == pytest.approx([0.2, 0], abs=1e-6)
    assert no_sigmoid.problem.optimum.theta[0] > 0.9
    errors = course.page_run(task_at("overfitting/two-errors").setup).study.sweep.errors
    assert errors[15].train < errors[3].train < errors[3].test < errors[15].test
    assert errors[1].bias_squared > 10 * errors[1].variance


def test_the_lectures_sums_and_valleys_are_those_of_its_pictures(course):
    runs = {str(page.title): course.page_run(page.setup) for page in LESSONS["lecture-1-cost"].pages}
    by_hand = [runs[f"By hand: w = {w}"].at(0).cost for w in (1, 0.5, 0)]
    assert by_hand == pytest.approx([0, 3.5 / 6, 14 / 6], abs=1e-9)
    assert runs["A zero slope"].at(1).theta == pytest.approx([5])
    valleys = runs["Two starts, two valleys"]
    (other,) = valleys.lab.function_runs.kept
    assert other.path_on(valleys.problem)[-1][0] < -1 < 1 < valleys.at(None).theta[0]


def test_in_a_handout_most_number_tasks_differ_by_student_and_all_work_for_each():
    lessons = [lesson for lesson in LESSONS.values() if not lesson.id.startswith((LECTURE, "your-data"))]
    course, keys = Course(make_handout(example_lab("three-points"), "", lessons)), []
    for student_id in ("a", "b", "c", "d"):
        own = replace(course, lab=with_classroom(course.lab, student_id=student_id))
        keys.append({lesson.id: answer_key(lesson, own) for lesson in lessons_of(own.lab.classroom)})
    counts = {
        kind: [
            len({key[lesson.id][task.id] for key in keys})
            for lesson in lessons
            for task in lesson.tasks
            if isinstance(task, kind)
        ]
        for kind in (NumberTask, ChoiceTask)
    }
    assert sum(count > 1 for count in counts[NumberTask]) > 0.8 * len(counts[NumberTask])
    assert set(counts[ChoiceTask]) == {1}, "the explanations are written for one outcome"


STUDENTS = ["", *(f"2027-{number:04}" for number in range(9))]
EACH_STUDENT = pytest.mark.parametrize("student_id", STUDENTS)


class OwnLesson:
    """A bundled lesson with the numbers that one student gets in a handout."""

    def __init__(self, name, student_id):
        handout = make_handout(example_lab("three-points"), "", [LESSONS[name]])
        self.course = Course(with_classroom(handout, student_id=student_id))
        (lesson,) = lessons_of(self.course.lab.classroom)
        self.tasks = {task.id: task for task in lesson.tasks}

    def run(self, task):
        return self.course.page_run(self.tasks[task].setup)

    def answer(self, task):
        return right_number(self.run(task), self.tasks[task].query)

    def number_in_question(self, task, pattern):
        return float(re.search(pattern, str(self.tasks[task].ask))[1].replace("−", "-"))


def rows_of(page_run, name="training"):
    rows = getattr(page_run.regression.data.selection, name)
    return rows.inputs.T, rows.y


def with_model(page_run, **settings):
    return replace(page_run, lab=page_run.lab.with_model(**settings))


@EACH_STUDENT
def test_softmax_by_hand_and_on_penguins_is_as_its_lesson_says(student_id):
    own = OwnLesson("softmax", student_id)
    w, b = np.reshape(own.run("probability").run.start, (2, 3))
    z = 2 * w + b
    assert z[0] > 1 and list(z[1:]) == [1, 0]
    f = np.exp(z) / np.exp(z).sum()
    answers = [own.answer(task) for task in ("probability", "row-loss", "row-slope")]
    assert answers == pytest.approx([f[0], -np.log(f[1]), f[1] - 1])
    kinds = own.number_in_question("zero-start", r"with (\d+) species")
    assert own.answer("zero-start") == pytest.approx(np.log(kinds))

    split = own.run("accuracy")
    model = make_pipeline(StandardScaler(), LogisticRegression(C=1 / 0.1, tol=1e-10, max_iter=10_000))
    assert own.answer("accuracy") == pytest.approx(model.fit(*rows_of(split)).score(*rows_of(split, "test")))


def test_only_gentoo_is_separable_and_each_hinted_penalty_mends_it():
    own = OwnLesson("softmax", "")
    assert f"{own.run('regions').at(0).cost:.4f}" in str(own.tasks["zero-start"].ask)
    assert own.run("regions").verdict.status == "converged"
    page = own.run("separable")
    x, y = rows_of(page)
    line = make_pipeline(StandardScaler(), LogisticRegression(C=1e6, max_iter=10_000))
    assert [line.fit(x, y == each).score(x, y == each) == 1 for each in range(3)] == [False, False, True]
    gentoo = [page.place_of(name) for name in ("w₂₁", "w₂₂")]
    assert tuple(gentoo) == own.tasks["separable"].setup.look["pair"]
    assert (np.diff(np.abs(page.trace.thetas[: page.trace.steps + 1, gentoo]), axis=0) > 0).all()
    statuses = [with_model(page, l2=l2).verdict.status for l2 in (0, 0.01, 3, 10, 30)]
    assert statuses == ["no_minimum", "unfinished", "converged", "converged", "converged"]


@EACH_STUDENT
def test_the_curve_is_penalised_stopped_and_tested_as_its_lesson_says(student_id):
    own = OwnLesson("penalties", student_id)
    sets = [rows_of(own.run("tested"), name) for name in ("training", "validation", "test")]
    assert [len(y) for _x, y in sets] == [12, 10, 10]
    for task in ("unpenalised", "least-validation", "stop"):
        assert own.run(task).lab.table.row_count == 22, "the test rows stay hidden"
    scaler = StandardScaler().fit(sets[0][0] ** np.arange(1, 10))
    sets = [(scaler.transform(x ** np.arange(1, 10)), y) for x, y in sets]

    def errors(w, b):
        return [np.mean((x @ w + b - y) ** 2) for x, y in sets]

    page = own.run("training-picks")
    fits = {
        each.value: Ridge(each.value, solver="svd").fit(*sets[0])
        for each in candidates(page.regression, page.lab.results, "l2")
    }
    mse = {l2: errors(fit.coef_, fit.intercept_) for l2, fit in fits.items()}
    assert mse[0][1] > 10 * mse[0][0]
    assert [min(mse, key=lambda l2: mse[l2][place]) for place in (0, 1)] == [0, 1]
    assert mse[1][2] > mse[1][1]
    answers = [own.answer(task) for task in ("unpenalised", "least-validation", "tested")]
    assert answers == pytest.approx([mse[0][1], mse[1][1], mse[1][2] ** 0.5])

    run, (x, y), w, b, path = own.run("stop").run, sets[0], np.zeros(9), 0.0, []
    for _step in range(run.steps + 1):
        path.append(errors(w, b))
        miss = x @ w + b - y
        w, b = w - run.alpha * x.T @ miss / len(y), b - run.alpha * miss.mean()
    training, validation, _test = np.transpose(path)
    assert (np.diff(training) < 0).all() and own.run("stop").verdict.status == "unfinished"
    assert own.answer("stop") == validation.argmin()
    assert min(validation[0], validation[-1]) > 1.3 * validation.min()
    assert mse[1][1] < validation.min() < 1.1 * mse[1][1], "L2 does slightly better"


@EACH_STUDENT
def test_l1_gives_the_zeros_that_its_lesson_asks_for_though_the_click_is_not_exact(student_id):
    own = OwnLesson("penalties", student_id)
    w = own.number_in_question("shrunk", r"w = (−\d(\.\d+)?)")
    assert own.answer("shrunk") == pytest.approx(np.sign(w) * max(abs(w) - 0.1 * 50 / 20, 0))
    x, y = rows_of(own.run("zeros"))
    x, l1 = StandardScaler().fit_transform(x), own.number_in_question("zeros", r"about (\d+)")
    for click in (0.9 * l1, l1, 1.15 * l1):
        assert np.sum(Lasso(click / len(y), tol=1e-10).fit(x, y).coef_ == 0) == own.answer("zeros")
        assert Ridge(click).fit(x, y).coef_.all()


def test_the_run_on_the_diamond_starts_near_the_plain_fit_and_ends_at_a_corner():
    page = OwnLesson("penalties", "").run("corner")
    assert page.run.start == pytest.approx(with_model(page, l1=0).problem.optimum.theta, abs=0.3)
    cement, water, _b = page.at(None).theta
    assert page.verdict.status == "converged" and cement > 1 and water == 0


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def layers(theta, sizes):
    shapes = [(units, inputs + 1) for inputs, units in pairwise(sizes)]
    parts = np.split(np.asarray(theta), np.cumsum(np.prod(shapes, axis=1))[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def last_z(theta, sizes, g, a):
    for layer in layers(theta, sizes):
        a = g(z := a @ layer[:, :-1].T + layer[:, -1])
    return z[:, 0]


def slopes(cost, theta):
    return np.array([(cost(theta + h) - cost(theta - h)) / 2e-6 for h in 1e-6 * np.eye(len(theta))])


def test_one_logistic_unit_ends_at_a_coin_toss_on_xor():
    page = OwnLesson("xor", "").run("gives-up")
    (x, y), theta = rows_of(page), np.array(page.run.start)
    for _step in range(page.trace.steps):
        theta -= page.run.alpha * (sigmoid(x @ theta[:2] + theta[2]) - y) @ np.c_[x, np.ones(4)] / 4
    assert list(y) == list(x[:, 0] != x[:, 1]) and theta == pytest.approx([0, 0, 0], abs=1e-3)
    assert page.verdict.status == "converged" and page.at(None).cost == pytest.approx(np.log(2))


@EACH_STUDENT
def test_hidden_units_learn_xor_unless_they_start_alike(student_id):
    own = OwnLesson("xor", student_id)
    x, y = rows_of(own.run("both-up"))
    f = sigmoid(last_z(own.run("both-up").run.start, (2, 2, 1), lambda z: np.maximum(z, 0), x))
    assert list(f > 0.5) == list(y) and own.answer("both-up") == pytest.approx(f[3])
    inputs, units = (own.number_in_question("count", rf"(\d+) {each}") for each in ("inputs", "hidden"))
    assert own.answer("count") == inputs * units + units + units + 1

    def loss(page):
        (x, y), sizes = rows_of(page), (2, *page.lab.model.hidden, 1)
        z = last_z(page.trace.thetas[-1], sizes, np.tanh, (x - x.mean(axis=0)) / x.std(axis=0))
        return np.mean(np.logaddexp(0, z) - y * z)

    one, alike = own.run("more-units"), own.run("alike")
    assert min(loss(one), loss(alike)) > 0.45
    assert max(loss(with_model(one, hidden=(6,))), loss(alike.with_run(start=None))) < 0.25
    assert loss(with_model(one, hidden=(2,))) < loss(one) - 0.05
    # Another processor's rounding must not part the units.
    nudged = alike.with_run(start=tuple(0.5 + 1e-15 * np.random.default_rng(0).normal(size=25)))
    first = layers(nudged.trace.thetas[-1], (2, 6, 1))[0]
    assert np.ptp(first, axis=0).max() < 1e-8 < np.abs(first - 0.5).max() and nudged.verdict.cause == "alike"


@EACH_STUDENT
def test_back_propagation_by_hand_agrees_with_differences_of_the_loss(student_id):
    own = OwnLesson("backpropagation", student_id)
    (x, y), start = rows_of(own.run("forward")), np.array(own.run("forward").run.start)
    f = last_z(start, (1, 1, 1), np.tanh, x)[0]
    first, second = slopes(lambda theta: (last_z(theta, (1, 1, 1), np.tanh, x) - y) ** 2 / 2, start).T
    assert first[::2] == pytest.approx(second[::2]) and first[0] < 0
    expected = [f, (f - 1) ** 2 / 2, first[2], first[0], start[0] - 0.2 * first[0]]
    tasks = "forward", "row-loss", "output-slope", "hidden-slope", "new-weight"
    assert [own.answer(task) for task in tasks] == pytest.approx(expected)
    a, w = (own.number_in_question("summed", rf"has {each} = (\d(\.\d+)?)") for each in "aw")
    (delta,) = slopes(lambda z: sigmoid(z[0]) * (w * 0.3 - 0.5 * 0.2), np.log([a / (1 - a)]))
    assert own.answer("summed") == pytest.approx(delta)


def test_the_gradient_fades_through_each_layer_of_sigmoids():
    page, sizes = OwnLesson("backpropagation", "").run("fading"), (1, 3, 3, 3, 3, 1)
    x, y = ((each - each.mean()) / each.std() for each in rows_of(page))
    gradient = slopes(
        lambda theta: np.mean((last_z(theta, sizes, sigmoid, x) - y) ** 2) / 2, page.at(0).theta
    )
    steepest = [np.abs(layer[:, :-1]).max() for layer in layers(gradient, sizes)]
    assert steepest == sorted(steepest) and steepest[-1] > 50 * steepest[0]
