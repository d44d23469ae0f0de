"""The run of a network: when it stops, what it stores, and its diagnosis."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from costfit_gui.core.descent import replay
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.experiments import compare_alphas
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.results.wild_rows import wild_rows
from costfit_gui.words.runs.verdicts import fix_label, status_sentence
from tests.core.textbook import table_of

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-2, 2, (2, 80))
WAVE = np.sin(2 * X[0]) * X[1] + 0.05 * RANDOM.normal(size=80)
MANY = np.random.default_rng(1).uniform(-2, 2, (2, 300))
NOISY = X[0] + RANDOM.normal(size=80)


def network(x=X, y=WAVE, run=None, **model):
    lab = Lab(table_of(x, y)).with_model(x=(0, 1), y=2, model="network", **model)
    return lab.with_run(**run or {})


def trace_of(lab):
    return run_to_end(prepare(lab.table, lab.model), lab.fit_runs.current)


PATIENTS = load_diabetes()
DIABETES = Lab(table_of(PATIENTS.data.T, PATIENTS.target)).with_model(
    x=tuple(range(10)), y=10, model="network"
)
CAUSES = {
    "levelled": network(),
    "unchecked": network(hidden=(8, 8), l2=1.0),
    "overfitting": network(y=NOISY, hidden=(30,), l2=0.05, validation_fraction=0.5),
    "beaten_by_a_line": DIABETES.with_model(validation_fraction=0.3, split_seed=11),
    "underfitting": network(x=MANY, y=np.sin(2 * MANY[0]) * MANY[1], hidden=(2,)),
    "alike": network(run={"start": (0.0,)}),
    "dead": network(run={"alpha": 3.0}, hidden=(8, 8), activation="relu"),
    "saturated": network(x=1000 * X + 9000, scaled=False),
    "plateau": network(run={"alpha": 1e-7}),
}
SHARED_CAUSES = {
    "grows": network(run={"optimizer": "plain", "alpha": 30.0}),
    "few_steps": network(run={"steps": 300}),
}


@pytest.mark.parametrize("cause", CAUSES | SHARED_CAUSES)
def test_each_trouble_is_named_and_its_fix_helps(cause):
    lab = (CAUSES | SHARED_CAUSES)[cause]
    verdict = diagnose(trace := trace_of(lab))
    assert verdict.cause == cause and "{" not in status_sentence(trace, verdict)
    assert (verdict.fix is None) == (cause == "levelled")
    if verdict.fix:
        better = trace_of(lab.with_fix("fit", verdict.fix))
        before, after = (snapshot_at(each, each.steps) for each in (trace, better))
        assert fix_label(verdict.fix)
        assert cause != "underfitting" or fix_label(verdict.fix) == "Set Hidden units to 8"
        if cause in ("overfitting", "beaten_by_a_line"):
            assert after.held_out_costs["validation"] < before.held_out_costs["validation"]
        elif cause == "unchecked":
            assert "validation" in after.held_out_costs
        else:
            assert after.r_squared > max(before.r_squared, 0.9)


@pytest.mark.parametrize(("kind", "hidden"), [("ring", (8,)), ("xor", (8,)), ("spirals", (8, 8))])
def test_the_defaults_learn_each_generated_shape_and_a_line_cannot(kind, hidden):
    table, model = generate(Recipe(kind, 300))
    lab = Lab(table, model=model).with_model(test_fraction=0.25)
    line, learnt = (trace_of(each) for each in (lab, lab.with_model(model="network", hidden=hidden)))
    test = learnt.problem.data.selection.test
    assert snapshot_at(line, line.steps).confusion.accuracy < 0.75
    assert np.mean((learnt.problem.data.predict(learnt.thetas[-1], test.inputs) > 0.5) == test.y) > 0.9


@pytest.mark.parametrize("batch", [0, 7])
def test_a_thinned_run_gives_every_step_of_a_whole_one(monkeypatch, batch):
    lab = network(run={"steps": 333, "stop_early": False, "batch_size": batch, "alpha": 0.003})
    whole = trace_of(lab)
    monkeypatch.setattr(replay, "MOST_STORED_BYTES", 10 * whole.states[0].nbytes)
    thinned = trace_of(lab)
    assert (whole.stride, thinned.stride) == (1, 64)
    for key in (200, -1, 0, np.array([333, 5, 130, 129]), slice(60, 70), (np.array([3, 300]), 2)):
        assert thinned.thetas[key] == pytest.approx(whole.thetas[key])
    assert thinned.states[77] == pytest.approx(whole.states[77])
    assert snapshot_at(thinned, 101).readout == pytest.approx(snapshot_at(whole, 101).readout)


def test_with_batches_j_is_measured_in_every_pass_and_any_j_that_is_shown_is_exact():
    trace = trace_of(network(run={"steps": 200, "stop_early": False, "batch_size": 8}))
    exact = trace.problem.cost.values(trace.thetas)
    measured = np.flatnonzero(np.isclose(trace.costs, exact, rtol=1e-12, atol=0))
    assert np.diff(measured).max() == 10 and measured[-1] == 200
    assert trace.exact_costs(slice(0, 201)) == pytest.approx(exact)


def test_a_seed_chooses_the_start():
    first, same, other = (trace_of(network(run={"steps": 0, "seed": seed})).thetas[0] for seed in (4, 4, 5))
    assert np.array_equal(first, same) and not np.allclose(first, other)


def test_compare_alpha_keeps_adam_and_finds_its_usual_alpha_best():
    lab = network()
    runs = compare_alphas(prepare(lab.table, lab.model), lab.fit_runs.current)
    assert {each.trace.run.optimizer for each in runs} == {"adam"}
    assert [each.character in ("good", "fastest") for each in runs] == [False, False, True, False]


def test_the_first_larger_penalty_is_above_the_automatic_one():
    lab = CAUSES["overfitting"]
    automatic = prepare(lab.table, lab.with_model(l2=None).model).data.l2
    assert diagnose(trace_of(lab.with_model(l2=0.0))).fix.model["l2"] > automatic


def test_the_outliers_of_a_network_are_named_and_a_wave_has_none():
    def found(y):
        lab = network(y=y)
        return wild_rows(prepare(lab.table, lab.model))

    assert found(WAVE) is None
    assert found(WAVE + 25 * np.isin(range(80), [4, 51])).rows.tolist() == [4, 51]
