import ast
import re
import unicodedata
from pathlib import Path
from string import Formatter

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import expit

from costfit_gui import core
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.written_fit import best_fit, fit_at
from costfit_gui.settings.catalogue import settings_summary
from costfit_gui.words.fits import coding_sentences
from costfit_gui.words.models import words_of
from costfit_gui.words.refusals import SENTENCES
from tests.core.textbook import problem_of, sample


def test_every_refusal_in_the_core_has_a_sentence_that_its_details_fill():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(core.__file__).parent.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    refusals = [call for call in calls if getattr(call.func, "id", "") == "Refusal"]
    assert len(refusals) > 20
    for call in refusals:
        for code in (
            node.value for node in ast.walk(call.args[0]) if isinstance(getattr(node, "value", 0), str)
        ):
            wanted = {name for _text, name, *_format in Formatter().parse(SENTENCES[code]) if name}
            assert wanted <= {keyword.arg for keyword in call.keywords}, code


def test_columns_with_the_same_coding_share_one_note():
    table = Table.of_numbers(a=[0, 1, 0, 1], b=[1, 2, 2, 1], c=[0, 0, 1, 1], y=[1.5, 2, 3, 7])
    selection = prepare(table, ModelSpec(x=(0, 1, 2), y=3)).data.selection
    assert coding_sentences(table, selection) == ["a, c: the values are 0 and 1", "b: the values are 1 and 2"]


def equation(problem, fit, most_terms=200):
    return words_of(problem.data.spec).equation(problem, fit, most_terms)


def test_equations():
    curve = problem_of(*sample("linear", inputs=2), degree=2)
    parameters = fit_at(curve, np.array([-1.5, 2, 3, -4, 5, -6]))
    assert equation(curve, parameters) == "y = −1.5·x1 + 2·x2 + 3·x1² − 4·x1·x2 + 5·x2² − 6"
    assert equation(curve, parameters, most_terms=2) == "y = −1.5·x1 + 2·x2 + … − 6"
    classes = problem_of(*sample("logistic"), model="logistic", intercept=False)
    assert equation(classes, fit_at(classes, np.array([0.5]))) == "P(y = 1) = sigmoid(0.5·x1)"


def evaluated(text, inputs):
    """As a student would type it into Python."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: "**" + unicodedata.normalize("NFKC", power[0]), text)
    names = {f"x{number}": values for number, values in enumerate(inputs, 1)}
    code = text.rpartition(" = ")[2].replace("−", "-").replace("·", "*")
    return eval(code, names | {"sigmoid": expit})


@settings(max_examples=150)
@given(
    st.fixed_dictionaries(
        {
            "degree": st.integers(1, 6),
            "intercept": st.booleans(),
            "model": st.sampled_from(["linear", "logistic"]),
        }
    ),
    st.tuples(st.integers(1, 2), st.integers(0, 99)),
    st.sampled_from([0, 10, 2012, -5e4, 1.7e9]),
    st.sampled_from([0, 1e4]),
    st.sampled_from([1, 30, 3000]),
)
def test_an_equation_gives_the_curve_back(model, shape, x_offset, y_offset, steps):
    x, y = sample(model["model"], 40, *shape)
    x, y = 5 * x + x_offset, y + y_offset * (model["model"] == "linear")
    assume(model["intercept"] or abs(x_offset) < 100)
    problem = problem_of(x, y, scaled=True, **model)
    theta = run_to_end(problem, RunSpec(steps=steps)).thetas[-1]
    places = np.random.default_rng(0).uniform(x.min(axis=1), x.max(axis=1), (200, len(x))).T
    written = evaluated(equation(problem, fit_at(problem, theta)), places)
    assert np.abs(written - problem.data.predict(theta, places)).max() <= 1e-3 * y.std()


def test_a_curve_over_years_is_written_about_their_middle():
    years = np.arange(2000.0, 2025)
    problem = problem_of(years, 70 + 2 * (years - 2012) + 0.1 * (years - 2012) ** 2, degree=2, scaled=True)
    text = "y = 2·(x1 − 2012) + 0.1·(x1 − 2012)² + 70"
    assert equation(problem, best_fit(problem, problem.default_start)) == text
    assert equation(problem, fit_at(problem, run_to_end(problem, RunSpec()).thetas[-1])) == text


def test_a_name_cannot_turn_the_numbers_around():
    table = Table.of_numbers(**{"a\u202eb": [1, 2, 3], "מחיר": [2, 4, 6]})
    problem = prepare(table, ModelSpec((0,), 1, scaled=False))
    text = equation(problem, fit_at(problem, np.array([12.0, 34.0])))
    assert text == "\u200e\u2068מחיר\u2069\u200e = 12·ab + 34"


def test_a_wrong_run_is_labelled_first():
    run = RunSpec(mistake="frozen-b", earlier_alphas=(EarlierAlpha(3, 0.5),))
    assert settings_summary(ModelSpec(l2=2.0), run, 0.1) == "WRONG: b never updated, α = 0.5 → 0.1, λ = 2"
