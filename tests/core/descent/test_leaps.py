"""Leaps against the plain loop, which is the same run with leaping put off for ever."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from costfit_gui.core.descent import stepper
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.learning_rate import suggested_alpha
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import descend, run_to_end
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.spec import FunctionSpec
from costfit_gui.core.models.typed_function import prepare_function
from tests.core.textbook import FIVE_HOUSES, problem_of, sample, student_run


def plainly(problem, run):
    with patch.object(stepper.Stepper, "_leap", lambda *_arguments: 0):
        return run_to_end(problem, run)


def plain_steps_in(problem, run):
    with patch.object(Update, "advance", autospec=True, side_effect=Update.advance) as advance:
        trace = run_to_end(problem, run)
    return trace, sum(len(call.args[2]) - 1 for call in advance.call_args_list)


def assert_alike(problem, run):
    fast, slow = run_to_end(problem, run), plainly(problem, run)
    verdicts = [diagnose(trace) for trace in (fast, slow)]
    assert len({(verdict.status, verdict.cause) for verdict in verdicts}) == 1
    assert fast.ending == slow.ending and abs(fast.steps - slow.steps) <= 1
    both = slice(min(fast.steps, slow.steps) + 1)
    sizes = np.maximum.accumulate(np.abs(slow.thetas[both]))
    rounding = 1e-12 * (sizes / problem.scales).max(axis=1, keepdims=True) * problem.scales
    assert (np.abs(fast.thetas[both] - slow.thetas[both]) <= 1e-8 * sizes + rounding).all()
    assert fast.costs[both] == pytest.approx(slow.costs[both], rel=1e-8, abs=problem.zero_cost)
    assert np.array_equal(fast.states[:20], slow.states[:20])


@st.composite
def runs(draw):
    model = draw(st.sampled_from(["linear", "logistic"]))
    x, y = sample(model, draw(st.integers(12, 60)), draw(st.integers(1, 3)), draw(st.integers(0, 999)))
    twist = draw(st.sampled_from(["", "collinear", "separable", "uneven", "robust"]))
    if twist == "collinear":
        x = np.vstack([x, 2 * x[0] - 1])
    elif twist == "uneven":
        x = x * 30.0 ** np.arange(len(x))[:, None] + 5
    if model == "logistic":
        y = (x[0] > np.median(x[0])).astype(float) if twist == "separable" else np.r_[0, 1, y[2:]]
    problem = problem_of(
        x,
        y,
        model=model,
        loss={"linear": "huber", "logistic": "squared"}[model] if twist == "robust" else None,
        degree=draw(st.sampled_from([1, 1, 2, 4])),
        scaled=draw(st.booleans()),
        l2=draw(st.sampled_from([0, 0, 0.01, 3])),
    )
    run = RunSpec(
        steps=draw(st.sampled_from([700, 2501])),
        stop_early=draw(st.booleans()),
        optimizer=draw(st.sampled_from(["plain", "plain", "momentum"])),
        decay=draw(st.sampled_from([0, 0, 0, 0.002])),
    )
    # Far past the bound a cost that is no parabola is chaotic, and no two programs agree on it.
    share = draw(
        st.sampled_from(
            [0.002, 0.1, 0.6, 0.99, 0.9999, 1.0001, 1.02, 1.5][: 8 if problem.is_quadratic else 7]
        )
    )
    gain = 1.9 if problem.is_quadratic else 0.3
    return problem, replace(
        run, alpha=share * 2 / problem.largest_curvature * (gain if run.optimizer == "momentum" else 1)
    )


@settings(max_examples=70)
@given(runs())
def test_leaps_keep_to_the_plain_loop(case):
    assert_alike(*case)


@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize("mistake", [None, "sequential", "b-sign", "no-average", "frozen-b"])
def test_a_long_run_is_leapt_over_and_equals_a_separately_written_loop(model, mistake):
    data = sample(model, 15, 2)
    trace, plain_steps = plain_steps_in(
        problem_of(*data, model=model), RunSpec(0.002, 3000, False, mistake=mistake)
    )
    assert plain_steps < 500
    assert np.c_[trace.costs, trace.thetas] == pytest.approx(
        student_run(*data, 0.002, 3000, model, mistake), rel=1e-8
    )


@pytest.mark.parametrize(
    ("settings", "run"),
    [
        ({"degree": 5}, {}),
        ({"degree": 5}, {"optimizer": "momentum"}),
        ({"degree": 5, "scaled": True}, {"alpha": 0.02, "earlier_alphas": (EarlierAlpha(777, 0.004),)}),
        ({"model": "logistic"}, {"optimizer": "momentum", "stop_early": False}),
    ],
)
def test_momentum_many_terms_and_a_continued_run_leap_too(settings, run):
    problem = problem_of(*sample(settings.get("model", "linear"), 80, 3), **settings)
    run = RunSpec(steps=8000, **run)
    assert plain_steps_in(problem, run)[1] < 2500
    assert_alike(problem, run)


def test_parameters_of_wildly_different_sizes_each_keep_their_digits():
    problem = problem_of(*FIVE_HOUSES, degree=4)
    fast, slow = run_to_end(problem, RunSpec(steps=5000)), plainly(problem, RunSpec(steps=5000))
    assert abs(slow.thetas[-1, -1] / slow.thetas[-1, -2]) < 1e-10
    assert fast.thetas[1:] == pytest.approx(slow.thetas[1:], rel=1e-8, abs=0)


def test_a_narrow_well_between_two_nodes_is_not_leapt_over():
    problem = prepare_function(FunctionSpec("w/10 - exp(-1e6 (w - 3.21)^2)/1000"))
    run = RunSpec(5e-4, 60_000, start=(5.0,))
    assert run_to_end(problem, run).thetas[-1] == pytest.approx([3.21], abs=1e-3)
    assert plain_steps_in(problem, run)[1] < 3000


def test_an_equation_leaps():
    x = np.linspace(0, 4, 20)
    problem = problem_of(
        x, 3 * np.exp(-x) + np.sin(9 * x) / 9, model="equation", equation="a*exp(-k*x1)", scaled=True
    )
    run = RunSpec(suggested_alpha(problem, RunSpec()) / 20, 3000)
    assert plain_steps_in(problem, run)[1] < 500
    assert_alike(problem, run)


def test_the_steps_are_emitted_as_they_come_and_do_not_depend_on_the_clock(monkeypatch):
    problem = problem_of(*sample("logistic", 80, 2), model="logistic", degree=3)
    traces = list(descend(problem, RunSpec()))
    monkeypatch.setattr(stepper, "CHUNK_SECONDS", 0)
    assert len({trace.steps for trace in traces}) > 8
    assert np.array_equal(run_to_end(problem, RunSpec()).states, traces[-1].states)


def test_small_batches_rarely_pass_over_all_rows_and_yet_every_number_shown_is_exact():
    x, y = sample("logistic", 20_000)
    problem = problem_of(x, y, model="logistic")
    with patch.object(RowCost, "values", autospec=True, side_effect=RowCost.values) as values:
        trace = run_to_end(problem, RunSpec(steps=3001, batch_size=32))
    assert sum(len(call.args[1]) for call in values.call_args_list) < 300
    z = trace.thetas[-30:, :1] * x + trace.thetas[-30:, 1:]
    costs = (np.logaddexp(0, z) - y * z).mean(axis=1)
    assert trace.exact_costs(slice(-30, None)) == pytest.approx(costs, rel=1e-12)
    assert (snapshot_at(trace, 2990).cost, trace.costs[-1]) == pytest.approx(costs[[-12, -1]], rel=1e-12)
    assert diagnose(trace).cause == "noisy"


def test_a_run_at_rest_repeats_its_steps_until_its_alpha_changes():
    problem = problem_of(*sample("linear"), scaled=True, l1=3)
    run = RunSpec(2.1, 5020, False, earlier_alphas=(EarlierAlpha(5000, 0.5),))
    trace, plain_steps = plain_steps_in(problem, run)
    plain = np.repeat(trace.states[:1], 5021, axis=0)
    trace.update.advance(problem.cost, plain, 0)
    assert plain_steps < 2500 and np.array_equal(trace.states, plain)
