"""Softmax regression, against scikit-learn, a linear program and a plain loop."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss, precision_recall_fscore_support
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.choices import opening_model, with_model_kind, with_target
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.losses import SoftmaxLoss
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.folds import folds_of
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from tests.core.textbook import problem_of

SEEDS = st.integers(0, 10**6)


def drawn(seed, rows=90, inputs=3, classes=4, sharpness=1.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, inputs))
    y = np.argmax(
        sharpness * x @ random.normal(size=(inputs, classes)) + random.gumbel(size=(rows, classes)), 1
    )
    y[:classes] = range(classes)
    return x * 10.0 ** random.integers(-2, 3, inputs) + random.integers(0, 3, inputs), y


def fitted(x, y, **settings):
    table = Table.of_numbers(**{f"x{n}": each for n, each in enumerate(x.T)}, y=y)
    return prepare(table, ModelSpec(tuple(range(x.shape[1])), x.shape[1], "softmax", **settings))


def exact(l2):
    return LogisticRegression(C=1 / l2 if l2 else np.inf, solver="newton-cg", tol=1e-12, max_iter=1000)


def is_separable(x, y):
    """A linear program looks for weights that put each row's class first, and some row's clearly so."""
    terms, classes = np.c_[(x - x.mean(0)) / x.std(0), np.ones(len(x))], np.eye(y.max() + 1)
    leads = np.array(
        [np.kron(classes[k] - other, row) for row, k in zip(terms, y, strict=True) for other in classes]
    )
    return -linprog(-leads.sum(0), -leads, np.zeros(len(leads)), bounds=(-1, 1)).fun > 1e-6


def test_the_syllabus_example():
    z, loss = np.array([[2.0], [1], [0]]), SoftmaxLoss()
    assert loss.link.predictions(z)[:, 0] == pytest.approx([0.6652, 0.2447, 0.0900], abs=5e-5)
    assert loss.values(z, np.zeros(1)) == pytest.approx([0.4076], abs=5e-5)
    assert loss.values(1000 * z, np.array([2.0])) == pytest.approx([2000])


@settings(max_examples=40)
@given(SEEDS, st.sampled_from([0.01, 1, 30]), st.sampled_from([1, 2]), st.booleans())
def test_the_minimum_is_scikit_learns(seed, l2, degree, intercept):
    x, y = drawn(seed, inputs=2)
    problem = fitted(x, y, l2=l2, degree=degree, scaling="terms", intercept=intercept)
    terms, scaler = PolynomialFeatures(degree, include_bias=False), StandardScaler(with_mean=intercept)
    right = make_pipeline(terms, scaler, exact(l2).set_params(fit_intercept=intercept)).fit(x, y)
    assert (
        pytest.approx(right.predict_proba(x), abs=1e-6) == problem.data.predict(problem.optimum.theta, x.T).T
    )
    assert problem.optimum.is_unique
    assert problem.in_data_units(problem.optimum).reshape(-1, 4).sum(axis=1) == pytest.approx(0, abs=1e-5)


@settings(max_examples=120)
@given(
    SEEDS,
    st.integers(8, 40),
    st.integers(1, 3),
    st.integers(3, 5),
    st.sampled_from([1, 3, 10]),
    st.booleans(),
)
def test_there_is_no_minimum_exactly_when_a_linear_program_separates(
    seed, rows, inputs, classes, sharpness, has_ties
):
    x, y = drawn(seed, rows, inputs, classes, sharpness)
    if has_ties:
        x = np.round(2 * (x - x.mean(0)) / x.std(0))
    problem = fitted(x, y)
    assert problem.has_no_minimum == is_separable(x, y)
    if problem.optimum:
        assert problem.cost.gradient(problem.optimum.theta) == pytest.approx(0, abs=1e-8)


def test_classes_in_a_row_have_no_minimum_though_the_middle_one_cannot_be_cut_off():
    problem = fitted(np.arange(9.0)[:, None], np.repeat([0, 1, 2], 3))
    assert diagnose(run_to_end(problem, RunSpec())).cause == "some_separable"


def test_one_wild_cell_does_not_pass_for_separation():
    x, y = drawn(0, 200, 2, 3)
    x[7, 0] = 1e9
    assert not fitted(x, y).has_no_minimum


def test_a_large_table_has_the_same_minimum():
    x, y = drawn(1, 30_000, 3, 3)
    problem = fitted(x, y)
    right = make_pipeline(StandardScaler(), exact(0)).fit(x, y).predict_proba(x[:50])
    assert pytest.approx(right, abs=1e-6) == problem.data.predict(problem.optimum.theta, x[:50].T).T


def test_descent_takes_the_steps_of_a_plain_loop_and_converges():
    x, y = drawn(2)
    problem, terms, theta = (
        fitted(x, y, l2=2),
        np.c_[StandardScaler().fit_transform(x), np.ones(90)],
        np.zeros((4, 4)),
    )
    for _step in range(700):
        theta -= (
            0.4
            * (terms.T @ (softmax(terms @ theta, axis=1) - np.eye(4)[y]) + 2 * theta * [[1], [1], [1], [0]])
            / 90
        )
    trace = run_to_end(problem, RunSpec(alpha=0.4, steps=700, stop_early=False))
    assert trace.costs[0] == pytest.approx(np.log(4))
    assert trace.thetas[-1] == pytest.approx(theta.ravel(), abs=1e-8)
    for run in (RunSpec(), RunSpec(optimizer="newton"), RunSpec(optimizer="momentum", start=(1.0,))):
        assert diagnose(run_to_end(problem, run)).cause == "unique"


def test_a_doubled_input_is_named_as_collinear():
    x, y = drawn(3, inputs=2)
    problem = fitted(np.c_[x, 2 * x[:, 0]], y)
    assert problem.data.collinear == ("x0", "x2") and not problem.optimum.is_unique
    assert problem.optimum.cost == pytest.approx(fitted(x, y).optimum.cost)


def test_the_scores_and_the_folds_are_scikit_learns():
    x, y = drawn(4)
    problem, pipeline = fitted(x, y, l2=1), make_pipeline(StandardScaler(), exact(1))
    folds = PredefinedSplit(folds_of(problem.data, ResultsSpec(5)).of_rows)
    record = results_and_record(problem, ResultsSpec(5), 0.5)[1]
    for name, f in {
        "training": pipeline.fit(x, y).predict_proba(x),
        "cross_validation": cross_val_predict(pipeline, x, y, cv=folds, method="predict_proba"),
    }.items():
        scores, means = (
            record.scores[name],
            precision_recall_fscore_support(y, f.argmax(1), average="macro", zero_division=0),
        )
        assert np.array_equal(record.confusions[name].counts, confusion_matrix(y, f.argmax(1)))
        assert scores["log_loss"] == pytest.approx(log_loss(y, f), rel=1e-6)
        assert [scores[f"macro_{each}"] for each in ("precision", "recall", "f1")] == pytest.approx(means[:3])


def table_with(name, cells):
    x = np.random.default_rng(0).normal(size=(2, len(cells)))
    return Table.of([Column("a", x[0]), Column("b", x[1]), Column.of_cells(name, cells)])


def test_classes_are_sorted_whatever_their_case_and_none_is_one_of_them():
    table = table_with("defect", ["Pore", "none", "crack", "pore ", "-", 3.0, "NA", "Crack"] * 3)
    selection = prepare(table, ModelSpec((0,), 2, "softmax", l2=1)).data.selection
    assert selection.codings[-1].labels == ("3", "crack", "none", "Pore")
    assert selection.training.y[:6].tolist() == [3, 2, 1, 3, 0, 1] and selection.left_out.sum() == 6


@pytest.mark.parametrize("count", [2, 31])
def test_too_few_or_too_many_classes_are_refused(count):
    with pytest.raises(Refusal, match="class_count"):
        prepare(table_with("y", [float(each) for each in range(count)] * 2), ModelSpec((0,), 2, "softmax"))


@pytest.mark.parametrize(
    ("cells", "model"),
    [
        (["p", "q", "r"] * 4, "softmax"),
        ([1.0, 2.0, 3.0] * 4, "linear"),
        (["yes", "no"] * 6 + ["yse"], "linear"),
    ],
)
def test_only_a_target_of_several_words_brings_softmax(cells, model):
    lab = Lab(table_with("kind", cells), model=ModelSpec((0,), 1))
    assert with_target(lab, 2).model.model == model


def test_softmax_finds_its_target_and_a_class_column_opens_with_it():
    lab = Lab(table_with("Species", ["p", "q", "r"] * 12), model=ModelSpec((0,), 1))
    assert with_model_kind(lab, "softmax").model.y == 2
    assert opening_model(lab.table) == ModelSpec((0,), 2, "softmax")
    assert opening_model(table_with("operator", ["p", "q", "r"] * 12)).model == "linear"
    for heading, model in {"Digit": "softmax", "label": "softmax", "y": "linear"}.items():
        assert opening_model(table_with(heading, [0.0, 1.0, 2.0] * 12)).model == model
    assert opening_model(table_with("class", [0.5, 1.0, 2.0] * 12)).model == "linear"


def test_the_drawn_cost_of_a_large_table_has_the_true_minimum():
    x = np.random.default_rng(0).normal(size=(2, 3000))
    y = np.digitize(x[0] + np.random.default_rng(1).normal(size=3000), [-1, 1])
    problem = problem_of(x, y, model="softmax", l2=1.0)
    best = problem.optimum.theta
    assert problem.drawn_cost.size < problem.cost.size
    assert problem.drawn_cost.values(best[None]) == pytest.approx([problem.optimum.cost])
    assert problem.drawn_cost.gradient(best) == pytest.approx(0 * best, abs=1e-8)
