import numpy as np
import pytest

from costfit_gui.core.arrays import BLOCK
from costfit_gui.core.descent import stepper
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.descent.spec import MAX_STEPS, EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.descent.update import most_steps
from costfit_gui.core.refusal import Refusal
from tests.core.textbook import THREE_POINTS, gradient, history_of, problem_of, sample, student_run


@pytest.mark.parametrize(
    ("model", "mistake"),
    [
        (model, bug)
        for model in ("linear", "logistic")
        for bug in (None, *MISTAKES)
        if model == "logistic" or not (bug and MISTAKES[bug].log_loss_slopes)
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


@pytest.mark.parametrize("size", [1, 7])
def test_each_pass_of_batches_uses_every_row_once(size):
    x, y = sample("linear")
    per_pass = -(-len(y) // size)
    trace = run_to_end(problem_of(x, y, l2=3), RunSpec(0.02, 2 * per_pass, batch_size=size, seed=4))
    batches = [trace.update.batch_at(step) for step in range(trace.steps)]
    first, second = np.concatenate(batches).reshape(2, -1).tolist()
    assert sorted(first) == sorted(second) == list(range(len(y))) and first != second
    for theta, after, rows in zip(trace.thetas, trace.thetas[1:], batches, strict=False):
        slope = gradient(x[:, rows], y[rows], theta) + np.array([3 / len(y) * theta[0], 0])
        assert after == pytest.approx(theta - 0.02 * slope)


def test_a_run_that_blew_up_can_be_continued_with_a_smaller_alpha():
    problem = problem_of(*THREE_POINTS)
    wild = run_to_end(problem, RunSpec(1.0, optimizer="momentum", batch_size=2))
    calm = run_to_end(
        problem,
        RunSpec(0.01, optimizer="momentum", batch_size=2, earlier_alphas=(EarlierAlpha(wild.steps, 1.0),)),
    )
    assert (wild.ending, calm.ending) == ("growth", "arrived")


@pytest.mark.parametrize("settings", [{}, {"model": "logistic", "loss": "squared"}])
def test_where_a_run_ends_does_not_depend_on_the_speed_of_the_machine(settings, monkeypatch):
    problem = problem_of(*sample(settings.get("model", "linear"), 200), scaled=True, **settings)
    usual = run_to_end(problem, RunSpec())
    monkeypatch.setattr(stepper, "CHUNK_SECONDS", 0)
    assert (usual.ending, usual.steps) == ("arrived", run_to_end(problem, RunSpec()).steps)


def test_the_step_limit_keeps_a_trace_under_400_mb():
    assert most_steps(problem_of(*THREE_POINTS), RunSpec()) == MAX_STEPS
    problem, run = problem_of(*sample("linear"), degree=9), RunSpec(steps=MAX_STEPS, optimizer="adam")
    assert 3e8 < most_steps(problem, run) * 8 * (1 + 3 * 10) < 4e8
    with pytest.raises(Refusal, match="too_many_steps"):
        run_to_end(problem, run)
