"""A network's cost, gradient, scaling and results, against a textbook's loops and scikit-learn."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neural_network import MLPRegressor

from costfit_gui.cli import main
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.contributions import contributions_of
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.folds import folds_of
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.core.results.trained import fit_at
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes
from costfit_gui.words.worked_step import worked_step
from tests.core.textbook import problem_of, table_of
from tests.files.export.test_script import check_script

ACTIVATIONS = {"tanh": np.tanh, "relu": lambda z: z * (z.real > 0), "sigmoid": lambda z: 1 / (1 + np.exp(-z))}
TARGETS = ["number", "two-classes", "many-classes"]


def textbook_scores(theta, x, sizes, activation):
    """Returns z and the weights, one unit after another. θ may be complex, for exact derivatives."""
    numbers, a, weights = iter(theta), list(x), []
    for units in sizes:
        z = []
        for _unit in range(units):
            weights += (own := [next(numbers) for _input in a])
            z.append(sum(w * each for w, each in zip(own, a, strict=True)) + next(numbers))
        a = [ACTIVATIONS[activation](each) for each in z]
    return np.array(z), np.array(weights)


def textbook_cost(theta, x, y, spec):
    outputs = 3 if spec.predicts == "many-classes" else 1
    z, weights = textbook_scores(theta, x, (*spec.hidden, outputs), spec.activation)
    if spec.predicts == "number":
        losses = (z[0] - y) ** 2 / 2
    else:
        z = z if outputs > 1 else np.array([0 * z[0], z[0]])
        losses = np.log(np.exp(z).sum(axis=0)) - z[y.astype(int), np.arange(len(y))]
    return losses.mean() + spec.l2 / (2 * len(y)) * np.sum(weights**2)


def data(predicts, rows=24, inputs=2, seed=0):
    random = np.random.default_rng(seed)
    x, count = random.normal(size=(inputs, rows)), 2 + (predicts == "many-classes")
    y = np.sin(2 * x[0]) + 0.1 * random.normal(size=rows)
    return x, y if predicts == "number" else (np.argsort(np.argsort(y)) * count // rows).astype(float)


NETWORKS = st.fixed_dictionaries(
    {
        "predicts": st.sampled_from(TARGETS),
        "hidden": st.lists(st.integers(1, 4), min_size=1, max_size=4).map(tuple),
        "activation": st.sampled_from(list(ACTIVATIONS)),
        "l2": st.sampled_from([0.0, 0.7]),
    }
)


@given(NETWORKS, st.integers(1, 3), st.sampled_from([24, 5000]), st.integers(0, 99))
def test_the_cost_and_each_gradient_are_the_textbooks(network, inputs, rows, seed):
    x, y = data(network["predicts"], rows, inputs, seed)
    problem = problem_of(x, y, model="network", **network)
    theta, spec = np.random.default_rng(seed).normal(size=len(problem.names)), problem.data.spec

    def right(some):
        nudged = theta + 1e-30j * np.eye(len(theta))
        penalised = replace(spec, l2=spec.l2 * len(y[some]) / len(y))
        return pytest.approx(
            [textbook_cost(t, x[:, some], y[some], penalised).imag * 1e30 for t in nudged], abs=1e-10
        )

    cost, batch = textbook_cost(theta, x, y, spec), np.array([7, 2, 11])
    assert [*problem.cost.values(theta[None]), problem.cost.value_and_gradient(theta)[0]] == pytest.approx(
        [cost] * 2
    )
    assert problem.cost.gradient(theta) == right(slice(None))
    assert problem.data.rows.batch_gradient(theta, batch) == right(batch)


def test_the_syllabuss_one_row_is_worked_out():
    problem = problem_of([1], [1], model="network", hidden=(1,))
    snapshot = snapshot_at(run_to_end(problem, RunSpec(0.1, 0, start=(0.5, 0, 1, 0))), 0)
    for index, slope in ((0, "−0.423"), (2, "−0.2486")):
        lines = [line.plain for line in worked_step(snapshot, (index, -1))]
        assert "L = 0.1447" in lines and any(
            each.startswith("f = ") and each.endswith("0.4621") for each in lines
        )
        assert next(each for each in lines if each.startswith("∂L")).endswith(slope)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_plain_steps_are_those_of_scikit_learn(activation):
    x, y = data("number")
    peer = MLPRegressor(
        hidden_layer_sizes=(4, 3),
        activation=activation,
        solver="sgd",
        alpha=0.3,
        learning_rate_init=0.05,
        momentum=0,
        random_state=0,
    )

    def flat():
        return np.concatenate(
            [np.c_[w.T, b].ravel() for w, b in zip(peer.coefs_, peer.intercepts_, strict=True)]
        )

    peer.partial_fit(x.T, y)
    problem = problem_of(x, y, model="network", hidden=(4, 3), activation=activation, l2=0.3)
    trace = run_to_end(problem, RunSpec(0.05, 30, False, tuple(flat())))
    for _step in range(30):
        peer.partial_fit(x.T, y)
    assert trace.thetas[-1] == pytest.approx(flat())


@pytest.mark.parametrize("predicts", TARGETS)
def test_the_rows_shares_add_up_to_the_gradient(predicts):
    problem = problem_of(*data(predicts), model="network", predicts=predicts, hidden=(3, 2))
    snapshot = snapshot_at(run_to_end(problem, RunSpec(steps=3)), 3)
    shares = contributions_of(problem.data, snapshot, np.arange(24)).gradients
    assert shares.sum(axis=1) == pytest.approx(snapshot.gradient)


def test_units_change_nothing_and_the_parameters_in_the_datas_units_predict_alike():
    x, y = data("number", 60)
    x = np.vstack([x, np.full(60, 0.1)])
    wild = x * [[1e-9], [1e6], [1]] + [[0], [3e7], [0]]
    problems = [
        problem_of(*each, model="network", scaled=True, l2=None)
        for each in ((x, y), (wild, 1e-12 * y + 5e-12))
    ]
    tame, theirs = (run_to_end(each, RunSpec(steps=40, optimizer="adam")).thetas[-1] for each in problems)
    assert theirs == pytest.approx(tame, abs=1e-6)
    z = textbook_scores(problems[1].values_of(theirs), wild, (8, 1), "tanh")[0][0]
    assert 1e12 * z == pytest.approx(problems[0].data.predict(tame, x) + 5)
    # The third input never varied, so another value of it changes nothing.
    assert problems[0].data.predict(tame, x + np.c_[[0, 0, 9]]) == pytest.approx(
        problems[0].data.predict(tame, x)
    )


def test_the_automatic_penalty_grows_with_the_noise_and_learns_nothing_from_test_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(6, 300))

    def l2_of(y):
        return problem_of(x, y, model="network", scaled=True, l2=None, test_where="x1 > 1").data.l2

    noise = random.normal(size=300)
    assert l2_of(x[1] + 0.01 * noise) == l2_of(x[1] + np.where(x[0] > 1, 9, 0.01) * noise) == 0.002
    assert l2_of(x[1] + noise) == 1


@settings(max_examples=30)
@given(
    NETWORKS,
    st.booleans(),
    st.sampled_from(["plain", "momentum", "rmsprop", "adam"]),
    st.sampled_from([0, 5]),
    st.integers(1, 2),
)
def test_the_script_gives_the_same_steps(tmp_path_factory, network, scaled, optimizer, batch, inputs):
    x, y = data(network["predicts"], inputs=inputs)
    problem = problem_of(x, y, model="network", scaled=scaled, test_fraction=0.2, **network)
    run = RunSpec(0.01, 9, optimizer=optimizer, batch_size=batch, seed=3)
    check_script(tmp_path_factory.mktemp("script"), run_to_end(problem, run))


def test_results_and_folds_are_those_of_the_step_in_view():
    x, y = data("number", 30)
    spec, run = {"model": "network", "hidden": (3,), "scaled": True}, RunSpec(0.1, 50)
    problem = problem_of(x, y, **spec)
    record = results_and_record(fit_at(run_to_end(problem, run), 20), ResultsSpec(3), 0.5)[1]

    def misses(training, scored):
        own = problem_of(x[:, training], y[training], **spec)
        return own.data.predict(run_to_end(own, replace(run, steps=20)).thetas[-1], x[:, scored]) - y[scored]

    folds = folds_of(problem.data, ResultsSpec(3)).of_rows
    left_out = np.concatenate([misses(folds != fold, folds == fold) for fold in range(3)])
    right = [np.mean(each**2) for each in (misses(folds >= 0, folds >= 0), left_out)]
    assert [each["mse"] for each in record.scores.values()] == pytest.approx(right)
    assert record.step == 20 and all(each.estimate.se is None for each in record.parameters)


def test_the_default_folds_are_fewer_if_training_is_dear_and_others_are_refused(monkeypatch):
    problem = problem_of(*data("number", 30), model="network", hidden=(3,), scaled=True)
    fit = fit_at(run_to_end(problem, RunSpec(0.1, 20)), 20)
    monkeypatch.setattr("costfit_gui.core.results.folds.MOST_TRAINING_WORK", 4 * 30 * 20 * len(problem.names))
    usual, typed = (results_and_record(fit, spec, 0.5)[0] for spec in (ResultsSpec(), ResultsSpec(5)))
    assert (usual.fold_count, typed.no_folds.code) == (4, "too_many_folds")


def test_a_kept_network_reopens_and_predicts_the_same():
    x, y = data("many-classes")
    lab = Lab(table_of(x, y)).with_model(x=(0, 1), y=2, model="network", loss="log")
    problem = prepare(lab.table, lab.model)
    trace = run_to_end(problem, lab.fit_runs.current)
    again = lab_from_bytes(lab_to_bytes(lab.with_kept("fit", (KeptRun.of("first", trace, "converged"),))))
    (kept,) = again.fit_runs.kept
    assert again.model == lab.model and kept.steps[-1] == trace.steps
    assert kept.predictor.scores(kept.arrays[1][-1], x) == pytest.approx(
        problem.data.predictor.scores(trace.thetas[-1], x)
    )


TABLE = Table.of(
    [
        Column("x", np.arange(12.0)),
        Column("count", np.arange(12.0) % 4),
        Column("flag", np.arange(12.0) % 2),
        Column.of_cells("word", list("abc" * 4)),
        Column("pair", 3 + 4 * (np.arange(12.0) % 2)),
    ]
)


@pytest.mark.parametrize(
    ("y", "loss", "predicts"),
    [
        (1, None, "number"),
        (1, "log", "many-classes"),
        (2, None, "two-classes"),
        (3, None, "many-classes"),
        (4, None, "number"),
        (4, "log", "two-classes"),
    ],
)
def test_words_and_zeros_and_ones_are_classes_and_log_loss_makes_others_so(y, loss, predicts):
    assert Lab(TABLE).with_model(x=(0,), y=y, model="network", loss=loss).model.predicts == predicts


def test_the_usual_settings_of_a_network_come_and_go_with_it():
    lab = Lab(TABLE).with_model(x=(0,), y=1).with_run(alpha=7.0, optimizer="newton")
    network = lab.with_model(model="network")
    assert (network.model.l2, network.fit_runs.current) == (None, RunSpec(optimizer="adam"))
    back = network.with_model(model="linear")
    assert (back.model, back.fit_runs.current) == (lab.model, RunSpec())
    assert lab.with_model(l2=2.0).with_model(model="network").model.l2 == 2


@pytest.mark.parametrize("hidden", [(), (0,), (65,), (2.5,), (1,) * 5])
def test_impossible_layers_are_refused(hidden):
    with pytest.raises(Refusal, match="bad_layers"):
        ModelSpec(hidden=hidden)


def test_too_many_parameters_are_refused():
    x = np.random.default_rng(0).normal(size=(120, 5))
    with pytest.raises(Refusal, match="network_too_large"):
        problem_of(x, x[0], model="network", hidden=(64,) * 4)


def test_the_command_solves_xor_on_four_rows_and_refuses_what_a_network_lacks(tmp_path, capsys):
    (path := tmp_path / "xor.csv").write_text("u,v,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    command = ["fit", str(path), "--model", "network", "--x", "u", "--x", "v", "--y", "y"]
    assert main([*command, "--json", "--other-starts", "--predict", "1,0"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["status"], found["accuracy"], found["b"], found["optimum"]) == ("converged", 1, None, None)
    z = textbook_scores(found["w"], np.c_[[1, 0]], (8, 1), "tanh")[0].item()
    assert found["prediction"]["value"] == pytest.approx(1 / (1 + np.exp(-z)))
    assert [each["seed"] for each in found["other_starts"]] == [1, 2, 3, 4]
    for option in ("--optimizer=newton", "--mistake=plus-sign", "--l1=1", "--degree=2", "--loss=huber"):
        assert main([*command, option]) == 2 and capsys.readouterr().err.count("\n") == 1
