from fractions import Fraction

import numpy as np
import pytest

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.words.language import set_language
from costfit_gui.words.runs.verdicts import status_sentence
from tests.core.textbook import FIVE_HOUSES, THREE_POINTS, problem_of, sample

X, Y = sample("linear", 40, 2)


@pytest.mark.parametrize(
    ("problem", "run"),
    [
        (problem_of(X, Y), {}),
        (problem_of(X + 9, Y, l2=2), {}),
        (problem_of(X, Y, degree=4, scaled=True), {}),
        (problem_of(X + 9, Y), {"optimizer": "momentum"}),
        (problem_of([*X, X[0] - X[1]], Y), {"start": (3.0, 1.0, -2.0, 0.0)}),
        (problem_of(*THREE_POINTS, intercept=False), {"alpha": 0.9999 * 3 / 7}),
    ],
)
def test_the_forecast_is_the_step_at_which_the_whole_run_converges(problem, run):
    whole = run_to_end(problem, RunSpec(steps=2_000_000, **run))
    assert whole.ending == "arrived"
    assert diagnose(run_to_end(problem, RunSpec(steps=7, **run))).steps_needed == pytest.approx(
        whole.steps, rel=0.02
    )


def test_a_hopeless_run_says_how_hopeless():
    trace = run_to_end(problem_of(*FIVE_HOUSES), RunSpec(1e-7, 10_000))
    sizes = [Fraction(x) for x in FIVE_HOUSES[0]]
    mean, mean_square = sum(sizes) / 5, sum(x * x for x in sizes) / 5
    flattest = float((mean_square - mean**2) / (mean_square + 1))
    # b must go from 0 to −149.085, and come within a part in 100,000 or so.
    assert 11 < diagnose(trace).steps_needed * 1e-7 * flattest < 16
    assert status_sentence(trace, diagnose(trace)).endswith("The run would need about 830 million steps.")
    set_language("ko")
    assert "약 8.3억" in status_sentence(trace, diagnose(trace))


@pytest.mark.parametrize("run", [{"decay": 0.1}, {"batch_size": 4}, {"optimizer": "adam"}, {"alpha": 9.0}])
def test_there_is_no_forecast_without_a_closed_form(run):
    assert diagnose(run_to_end(problem_of(X, Y), RunSpec(steps=2, **run))).steps_needed is None


def test_a_valley_too_flat_to_measure_gets_a_bound():
    trace = run_to_end(problem_of(np.arange(2000, 2025), Y[:25], degree=6), RunSpec(steps=10))
    assert status_sentence(trace, diagnose(trace)).endswith("The run would need more than 1e24 steps.")
