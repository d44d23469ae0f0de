import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import SGDOptimizer

from costfit_gui.core import trace as tracing
from costfit_gui.core.basics import Refusal
from costfit_gui.core.costs import BLOCK
from costfit_gui.core.learning_rate import stability_limit
from costfit_gui.core.mistakes import MISTAKES, NEED_LOG_LOSS
from costfit_gui.core.rule import step_limit
from costfit_gui.core.snapshot import snapshot_at
from costfit_gui.core.spec import MAX_STEPS, Leg, RunSpec
from costfit_gui.core.trace import run_to_end
from tests.core.textbook import THREE_POINTS, problem_of, sample, student_run


def history_of(problem, **run):
    trace = run_to_end(problem, RunSpec(stop_early=False, **run))
    return np.column_stack([trace.costs, trace.thetas])


@pytest.mark.parametrize(
    ("model", "mistake"),
    [
        (model, bug)
        for model in ("linear", "logistic")
        for bug in (None, *MISTAKES)
        if model == "logistic" or bug not in NEED_LOG_LOSS
    ],
)
def test_the_update_and_each_mistake_follow_a_separately_written_loop(model, mistake):
    data = sample(model, inputs=2)
    ours = history_of(problem_of(*data, model=model), alpha=0.004, steps=40, mistake=mistake)
    assert ours == pytest.approx(student_run(*data, 0.004, 40, model, mistake), rel=1e-10)


def test_a_large_table_takes_the_same_steps():
    data = sample("logistic", BLOCK + 5)
    ours = history_of(problem_of(*data, model="logistic"), alpha=0.5, steps=2)
    assert ours == pytest.approx(student_run(*data, 0.5, 2, "logistic"), rel=1e-10)


def gradient(x, y, theta):
    error = theta[:-1] @ x + theta[-1] - y
    return np.append(x @ error, error.sum()) / len(y)


def test_momentum_is_scikit_learns():
    x, y = sample("linear", inputs=2)
    theta = np.zeros(3)
    oracle = SGDOptimizer([theta], 0.02, momentum=0.9, nesterov=False)
    for ours in history_of(problem_of(x, y), alpha=0.02, steps=60, optimizer="momentum"):
        assert ours[1:] == pytest.approx(theta, rel=1e-10)
        oracle.update_params([theta], [gradient(x, y, theta)])


def test_adam_is_that_of_kingma_and_ba():
    x, y = sample("linear", inputs=2)
    theta, m, v = np.zeros((3, 3))
    for t, ours in enumerate(history_of(problem_of(x, y), alpha=0.05, steps=60, optimizer="adam"), 1):
        assert ours[1:] == pytest.approx(theta, rel=1e-10)
        g = gradient(x, y, theta)
        m, v = m + 0.1 * (g - m), v + 0.001 * (g * g - v)
        theta = theta - 0.05 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)


@pytest.mark.parametrize("size", [1, 7])
def test_each_pass_of_batches_uses_every_row_once(size):
    x, y = sample("linear")
    per_pass = -(-len(y) // size)
    trace = run_to_end(problem_of(x, y, l2=3), RunSpec(0.02, 2 * per_pass, batch_size=size, seed=4))
    batches = [trace.rule.batch_at(step) for step in range(trace.steps)]
    first, second = np.concatenate(batches).reshape(2, -1).tolist()
    assert sorted(first) == sorted(second) == list(range(len(y))) and first != second
    for theta, after, rows in zip(trace.thetas, trace.thetas[1:], batches, strict=False):
        slope = gradient(x[:, rows], y[rows], theta) + np.array([3 / len(y) * theta[0], 0])
        assert after == pytest.approx(theta - 0.02 * slope)


@pytest.mark.parametrize("optimizer", ["plain", "momentum"])
def test_an_exact_limit_parts_falling_from_rising(optimizer):
    problem = problem_of(*THREE_POINTS, l2=2, half=False)
    limit = stability_limit(problem, RunSpec(optimizer=optimizer)).alpha
    below, above = (
        history_of(problem, alpha=f * limit, steps=3000, optimizer=optimizer) for f in (0.998, 1.002)
    )
    assert below[-1, 0] == pytest.approx(problem.optimum.cost, rel=1e-4)
    assert above[-1, 0] > 1e6


@pytest.mark.parametrize("optimizer", ["plain", "momentum", "adam"])
@pytest.mark.parametrize("batch_size", [0, 4])
def test_the_inspector_replays_each_step_of_a_continued_run(optimizer, batch_size):
    run = RunSpec(0.01, 12, optimizer=optimizer, batch_size=batch_size, legs=(Leg(5, 0.1),))
    trace = run_to_end(problem_of(*sample("logistic"), model="logistic"), run)
    snapshots = [snapshot_at(trace, step) for step in range(12)]
    assert [snapshot.alpha for snapshot in snapshots] == [0.1] * 5 + [0.01] * 7
    assert np.array_equal([snapshot.next_state for snapshot in snapshots], trace.states[1:])


def test_a_run_that_blew_up_can_be_continued_with_a_smaller_alpha():
    problem = problem_of(*THREE_POINTS)
    wild = run_to_end(problem, RunSpec(1.0, optimizer="momentum", batch_size=2))
    calm = run_to_end(
        problem, RunSpec(0.01, optimizer="momentum", batch_size=2, legs=(Leg(wild.steps, 1.0),))
    )
    assert (wild.ending, calm.ending) == ("growth", "goal")


@pytest.mark.parametrize("settings", [{}, {"model": "logistic", "loss": "squared"}])
def test_where_a_run_ends_does_not_depend_on_the_speed_of_the_machine(settings, monkeypatch):
    problem = problem_of(*sample(settings.get("model", "linear"), 200), scaled=True, **settings)
    usual = run_to_end(problem, RunSpec())
    monkeypatch.setattr(tracing, "CHUNK_SECONDS", 0)
    assert (usual.ending, usual.steps) == ("goal", run_to_end(problem, RunSpec()).steps)


def test_the_step_limit_keeps_a_trace_under_400_mb():
    assert step_limit(problem_of(*THREE_POINTS), RunSpec()) == MAX_STEPS
    problem, run = problem_of(*sample("linear"), degree=9), RunSpec(steps=MAX_STEPS, optimizer="adam")
    assert 3e8 < step_limit(problem, run) * 8 * (1 + 3 * 10) < 4e8
    with pytest.raises(Refusal, match="too_many_steps"):
        run_to_end(problem, run)
