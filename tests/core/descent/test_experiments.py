from dataclasses import replace

import pytest

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.experiments import compare_alphas, sweep_alphas
from costfit_gui.core.descent.leaps.abreast import states_abreast
from costfit_gui.core.descent.learning_rate import suggested_alpha
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.core.pacing import no_checkpoint
from costfit_gui.files.examples import example_lab
from tests.core.textbook import problem_of, sample


@pytest.mark.parametrize(("optimizer", "limit"), [("plain", 1.0), ("momentum", 1.9)])
def test_a_sweep_passes_the_point_where_descent_turns_unstable(optimizer, limit):
    """On (w − 5)² the curvature is 2, so the limits are 2/2 and 2(1 + 0.9)/2."""
    spec, run = PRESETS["parabola"]
    points = list(sweep_alphas(prepare_function(spec), replace(run, optimizer=optimizer, steps=1000)))
    assert {point.status for point in points if point.alpha > limit} == {"diverged"}
    assert {point.status for point in points if 0.1 < point.alpha < limit} == {"converged"}


@pytest.mark.parametrize(
    "example", ["houses", "five-houses", "three-points", "study-hours", "curved-classes"]
)
@pytest.mark.parametrize("scaled", [False, True])
def test_the_names_of_compared_runs_are_true(example, scaled):
    lab = example_lab(example).with_model(scaled=scaled)
    runs = compare_alphas(prepare(lab.table, lab.model), RunSpec())
    best = next(run for run in runs if run.character in ("good", "fastest"))
    assert (best.character == "good") == (best.status == "converged")
    for run in runs:
        assert (run.character == "diverging") == (run.status == "diverged")
        if run.status == "converged":
            assert run.trace.steps >= best.trace.steps
        else:
            assert run.trace.costs[-1] >= best.trace.costs[-1]
        is_smaller = run.trace.update.alpha < best.trace.update.alpha
        assert (run.character in ("too small", "slow")) == is_smaller


def test_the_opening_example_shows_all_four_kinds():
    lab = example_lab("houses")
    runs = compare_alphas(prepare(lab.table, lab.model), RunSpec())
    assert [run.character for run in runs] == ["too small", "good", "overshooting", "diverging"]


@pytest.mark.parametrize("settings", [{"degree": 2}, {"degree": 5}, {"model": "logistic", "degree": 2}])
def test_each_point_of_a_sweep_is_what_its_own_run_gives(settings):
    problem = problem_of(*sample(settings.get("model", "linear"), 60), scaled=True, **settings)
    for point in sweep_alphas(problem, RunSpec(steps=3000)):
        trace = run_to_end(problem, RunSpec(point.alpha, 3000))
        assert (point.steps, point.status) == (trace.steps, diagnose(trace).status)


@pytest.mark.parametrize(
    ("model", "way"),
    [
        ({}, {"optimizer": "momentum"}),
        ({"l1": 2.0}, {"decay": 0.01}),
        ({"model": "logistic", "l2": 1.0}, {"optimizer": "adam"}),
        ({"model": "logistic"}, {"mistake": "no-sigmoid"}),
        ({"model": "equation", "equation": "a*x1 + c*x1^2"}, {"optimizer": "rmsprop"}),
    ],
    ids=str,
)
def test_batches_that_step_side_by_side_take_the_steps_of_their_own_runs(model, way):
    problem = problem_of(*sample("logistic" if model.get("model") == "logistic" else "linear", 60), **model)
    run, alphas = RunSpec(steps=45, batch_size=7, stop_early=False, **way), [0.002, 0.001, 0.0001]
    for alpha, known in zip(alphas, states_abreast(problem, run, alphas, no_checkpoint), strict=True):
        alone = run_to_end(problem, replace(run, alpha=alpha))
        together = run_to_end(problem, replace(run, alpha=alpha), known=known)
        assert known == pytest.approx(alone.states, rel=1e-8, abs=1e-12)
        assert together.costs == pytest.approx(alone.costs, rel=1e-8)


@pytest.mark.parametrize("loss", ["absolute", "huber", "typed"])
@pytest.mark.parametrize("unit", [0.01, 100])
def test_a_sweep_reaches_to_both_sides_of_the_automatic_alpha(loss, unit):
    x, y = sample("linear", 40)
    problem, run = problem_of(x, y * unit, scaled=True, loss=loss), RunSpec(steps=50)
    alphas = [point.alpha for point in sweep_alphas(problem, run)]
    assert min(alphas) < suggested_alpha(problem, run) < max(alphas)
