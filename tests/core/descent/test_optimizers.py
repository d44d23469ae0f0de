"""What holds for every registered optimizer. A new one needs only its entry in `TEXTBOOK`."""

import numpy as np
import pytest
from sklearn.neural_network._stochastic_optimizers import SGDOptimizer

from costfit_gui.core.descent import stepper
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.optimizers import OPTIMIZERS
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from tests.core.textbook import THREE_POINTS, gradient, history_of, problem_of, sample

every_optimizer = pytest.mark.parametrize("optimizer", OPTIMIZERS)


def mean_of(values, beta):
    return (1 - beta) * beta ** np.arange(len(values))[::-1] @ values


TEXTBOOK = {
    "plain": lambda g: g[-1],
    "momentum": lambda g: mean_of(g, 0.7) / 0.3,
    "rmsprop": lambda g: g[-1] / (np.sqrt(mean_of(g**2, 0.9)) + 1e-8),
    "adam": lambda g: (
        mean_of(g, 0.9) / (1 - 0.9 ** len(g)) / (np.sqrt(mean_of(g**2, 0.999) / (1 - 0.999 ** len(g))) + 1e-8)
    ),
}
"""What α multiplies, from all the gradients so far."""


@pytest.mark.parametrize("optimizer", [name for name, kind in OPTIMIZERS.items() if not kind.uses_curvature])
@pytest.mark.parametrize("decay", [0, 0.05])
def test_the_steps_are_the_textbooks(optimizer, decay):
    x, y = sample("linear", inputs=2)
    theta, gradients = np.zeros(3), []
    history = history_of(
        problem_of(x, y), alpha=0.02, steps=60, optimizer=optimizer, momentum=0.7, decay=decay
    )
    for k, ours in enumerate(history):
        assert ours[1:] == pytest.approx(theta, rel=1e-10)
        gradients.append(gradient(x, y, theta))
        theta = theta - 0.02 / (1 + decay * k) * TEXTBOOK[optimizer](np.array(gradients))


def test_newtons_step_is_the_textbooks():
    x, y = sample("logistic", 60, inputs=2)
    design, theta = np.vstack([x, np.ones(60)]), np.zeros(3)
    for ours in history_of(problem_of(x, y, model="logistic"), steps=4, optimizer="newton"):
        assert ours[1:] == pytest.approx(theta, rel=1e-8)
        f = 1 / (1 + np.exp(-theta @ design))
        theta = theta - np.linalg.solve(design * f * (1 - f) @ design.T, design @ (f - y))


@pytest.mark.parametrize("model", [{"model": "logistic"}, {"loss": "huber", "delta": 0.1}])
def test_newton_never_climbs_even_from_far_away(model):
    problem = problem_of(*sample(model.get("model", "linear"), 60), **model)
    trace = run_to_end(problem, RunSpec(optimizer="newton", start=(-30.0, 12.0)))
    assert trace.ending == "arrived" and np.diff(trace.costs).max() <= 0


def test_momentum_is_scikit_learns_by_default():
    x, y = sample("linear", inputs=2)
    theta = np.zeros(3)
    oracle = SGDOptimizer([theta], 0.02, momentum=0.9, nesterov=False)
    for ours in history_of(problem_of(x, y), alpha=0.02, steps=60, optimizer="momentum"):
        assert ours[1:] == pytest.approx(theta, rel=1e-10)
        oracle.update_params([theta], [gradient(x, y, theta)])


@every_optimizer
@pytest.mark.parametrize("batch_size", [0, 4])
def test_the_steps_do_not_depend_on_how_the_work_is_cut_up(optimizer, batch_size, monkeypatch):
    run = {"steps": 700, "optimizer": optimizer, "batch_size": batch_size, "decay": 0.01}
    problem = problem_of(*sample("linear"))
    usual = history_of(problem, **run)
    monkeypatch.setattr(stepper, "CHUNK_SECONDS", 0)
    assert np.array_equal(history_of(problem, **run)[:, 1:], usual[:, 1:])


@every_optimizer
@pytest.mark.parametrize("momentum", [0, 0.5, 0.9])
def test_a_limit_parts_falling_from_rising_and_without_one_nothing_blows_up(optimizer, momentum):
    problem, run = problem_of(*THREE_POINTS, l2=2, half=False), {"optimizer": optimizer, "momentum": momentum}
    limit = stability_limit(problem, RunSpec(**run))
    if limit is None:
        assert history_of(problem, alpha=10, steps=3000, **run)[:, 0].max() < 1e6
        return
    below, above = (history_of(problem, alpha=f * limit.alpha, steps=5000, **run) for f in (0.998, 1.002))
    assert below[-1, 0] == pytest.approx(problem.optimum.cost, rel=1e-4)
    assert above[-1, 0] > 1e6


@every_optimizer
@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_the_default_alpha_comes_close_to_the_minimum(optimizer, model):
    problem = problem_of(*sample(model, 200, 2), model=model, scaled=True)
    costs = run_to_end(problem, RunSpec(optimizer=optimizer, steps=2000)).costs
    assert costs.max() == costs[0] and costs[-1] == pytest.approx(problem.optimum.cost, rel=0.01)


@every_optimizer
@pytest.mark.parametrize("batch_size", [0, 4])
def test_the_inspector_replays_each_step_of_a_continued_run(optimizer, batch_size):
    run = RunSpec(
        0.01, 12, optimizer=optimizer, batch_size=batch_size, earlier_alphas=(EarlierAlpha(5, 0.1),), decay=1
    )
    trace = run_to_end(problem_of(*sample("logistic"), model="logistic"), run)
    snapshots = [snapshot_at(trace, step) for step in range(12)]
    assert [snapshot.alpha for snapshot in snapshots] == pytest.approx(
        [(0.1 if k < 5 else 0.01) / (1 + k) for k in range(12)], rel=1e-14
    )
    assert np.array_equal([snapshot.next_state for snapshot in snapshots], trace.states[1:])
