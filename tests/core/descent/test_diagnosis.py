import contextlib
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from costfit_gui.cli.fit import describe
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.descent.optimizers import OPTIMIZERS
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import EarlierAlpha, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.lab import Lab, Runs
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.losses import LOSSES
from costfit_gui.core.models.problem import has_rows
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.examples import example_lab
from costfit_gui.words.runs.verdicts import SENTENCES, fix_label, status_sentence
from tests.core.descent.test_training import CAUSES as NETWORK_CAUSES
from tests.core.textbook import FIVE_HOUSES, THREE_POINTS, problem_of, sample, table_of

LINE, CLASSES = sample("linear"), sample("logistic")
TWINS = [LINE[0][0], LINE[0][0] + 1e-4 * np.cos(np.arange(30))], LINE[1]
LOGISTIC = {"model": "logistic"}


def judged(problem, run):
    """Whatever the run, its numbers and words must be fit to show."""
    trace = run_to_end(problem, run)
    verdict = diagnose(trace)
    sentence = status_sentence(trace, verdict)
    readout = snapshot_at(trace, trace.steps, convergence=verdict.convergence).readout
    assert np.isfinite(trace.costs).all() and np.isfinite(trace.thetas).all()
    assert "nan" not in sentence and "—" not in sentence and (verdict.fix is None or fix_label(verdict.fix))
    if verdict.status == "converged" and verdict.cause != "flat_bottom":
        assert list(map(shown, readout)) == list(map(shown, verdict.convergence.shown))
    if has_rows(problem):
        json.dumps(describe(problem, trace, verdict), allow_nan=False)
    return verdict


def fit(data, run, **model):
    count = len(np.atleast_2d(data[0]))
    spec = ModelSpec(tuple(range(count)), count, **({"scaled": False} | model))
    return Lab(table_of(*data), model=spec, fit_runs=Runs(run)), "fit"


TIMES = np.linspace(0.2, 6, 25)
DECAY, WAVE = ((TIMES, y + 0.02 * np.cos(37 * TIMES)) for y in (3 * np.exp(-TIMES / 2), np.sin(2 * TIMES)))


def law(equation, run, data=DECAY, **model):
    return fit(data, run, **{"model": "equation", "equation": equation, "scaled": True} | model)


def typed(formula, start, alpha=None, steps=300):
    runs = Runs(RunSpec(alpha, steps, start=start))
    return Lab(
        table_of(*THREE_POINTS), function=FunctionSpec(formula, (-2, 3)), function_runs=runs
    ), "function"


def verdict_of(lab, workspace):
    problem = prepare(lab.table, lab.model) if workspace == "fit" else prepare_function(lab.function)
    return judged(problem, lab.runs(workspace).current)


# Each cause, a run that has it, its status, and whether it has a fix.
CASES = [
    ("unique", fit(THREE_POINTS, RunSpec()), "converged", False),
    ("not_unique", fit(([[1, 2, 4], [2, 4, 8]], [1, 3, 2]), RunSpec()), "converged", False),
    ("flat_bottom", fit(([1, 2], [0, 9]), RunSpec(), degree=0, loss="huber", delta=1), "converged", False),
    ("decayed", fit(LINE, RunSpec(steps=2000, decay=5)), "unfinished", True),
    ("local", typed("(w^2 - 1)^2", (2,), 0.02), "converged", False),
    ("local", typed("w^4 + 1", (0,)), "converged", False),
    ("above_limit", fit(THREE_POINTS, RunSpec(0.37)), "diverged", True),
    ("above_limit", fit(THREE_POINTS, RunSpec(1e300)), "diverged", True),
    ("grows", fit(THREE_POINTS, RunSpec(3, batch_size=1)), "diverged", True),
    ("grows", typed("(w^2 - 1)^2", (100,), 0.01, 100_000), "diverged", True),
    ("domain", typed("w - ln(w)", (2,), 9, 5000), "diverged", True),
    ("domain", typed("sqrt(w)", (2,), 0.1), "diverged", False),
    ("falls_forever", typed("-w^2", (1,), 1, 1000), "no_minimum", False),
    ("falls_forever", typed("w", (1,)), "no_minimum", False),
    ("falls_forever", typed("exp(-w)", (1,)), "no_minimum", False),
    ("separable", fit(([1, 2, 3, 4], [0, 0, 1, 1]), RunSpec(steps=5000), **LOGISTIC), "no_minimum", True),
    ("partly_separable", fit(([1, 2, 2, 3], [0, 0, 1, 1]), RunSpec(), **LOGISTIC), "no_minimum", True),
    (
        "some_separable",
        fit(([1, 2, 3, 4, 8, 9], [0, 1, 0, 1, 2, 2]), RunSpec(), model="softmax"),
        "no_minimum",
        True,
    ),
    ("at_limit", fit(THREE_POINTS, RunSpec(3 / 7, 100), intercept=False), "oscillating", True),
    ("above_bound", fit(CLASSES, RunSpec(30, 500), **LOGISTIC), "oscillating", True),
    ("bounces", typed("w^2", (1,), 1), "oscillating", True),
    ("does_not_stay", fit(THREE_POINTS, RunSpec(1, optimizer="adam")), "oscillating", True),
    ("does_not_stay", fit(THREE_POINTS, RunSpec(1, 3000, False, optimizer="adam")), "oscillating", True),
    ("hovers", fit(LINE, RunSpec(0.1, 500, optimizer="rmsprop"), degree=3, scaled=True), "oscillating", True),
    ("noisy", fit(LINE, RunSpec(steps=2000, batch_size=1)), "oscillating", True),
    ("no_steps", fit(THREE_POINTS, RunSpec(steps=0)), "unfinished", False),
    ("will_diverge", fit(THREE_POINTS, RunSpec(0.37, 1, start=(1.4, -0.9))), "unfinished", True),
    ("few_steps", fit(CLASSES, RunSpec(steps=2, optimizer="newton"), **LOGISTIC), "unfinished", True),
    ("flat", typed("w^2 - b^2", (1, 0), 0.1), "unfinished", False),
    ("flat", typed("w^3", (0,)), "unfinished", False),
    ("unscaled", fit(FIVE_HOUSES, RunSpec(1e-7, 10_000)), "unfinished", True),
    ("overshoots", fit(THREE_POINTS, RunSpec(0.3605, 1500)), "unfinished", True),
    ("large_alpha", typed("w^2", (1,), 1.5, 3), "unfinished", True),
    ("small_alpha", fit(LINE, RunSpec(1e-5, 1000)), "unfinished", True),
    ("narrow_valley", fit(TWINS, RunSpec(steps=10_000), scaled=True), "unfinished", True),
    ("few_steps", fit(LINE, RunSpec(steps=5)), "unfinished", True),
    ("mistake_converged", fit(LINE, RunSpec(mistake="sequential")), "converged", True),
    ("mistake_diverged", fit(LINE, RunSpec(mistake="plus-sign")), "diverged", True),
    (
        "mistake_diverged",
        fit(CLASSES, RunSpec(steps=999, mistake="wrong-log-loss"), **LOGISTIC),
        "diverged",
        True,
    ),
    ("mistake_settled", fit(LINE, RunSpec(steps=999, mistake="frozen-b")), "unfinished", True),
    (
        "mistake_settled",
        fit(CLASSES, RunSpec(steps=999, mistake="no-sigmoid"), **LOGISTIC),
        "unfinished",
        True,
    ),
    (
        "mistake_oscillating",
        fit(CLASSES, RunSpec(1, 999, mistake="no-average"), **LOGISTIC),
        "oscillating",
        True,
    ),
    ("best_found", law("a*exp(-x1/k)", RunSpec()), "converged", False),
    ("indistinct", law("a*c*exp(-x1/k)", RunSpec(optimizer="newton")), "converged", False),
    ("other_minimum", law("sin(k*x1)", RunSpec(start=(4.0,)), WAVE, scaled=False), "converged", True),
    (
        "lower_minimum",
        law("sin(k*x1)", RunSpec(start=(1.9,)), WAVE, scaled=False, guess="k = 4"),
        "converged",
        True,
    ),
    (
        "no_bottom",
        law("a*(1 - exp(-k^2*x1))", RunSpec(steps=50, optimizer="newton"), (TIMES, TIMES + TIMES**2 / 50)),
        "unfinished",
        False,
    ),
    (
        "lost",
        law("c + a*exp(-k*x1)", RunSpec(optimizer="newton"), guess="c = 1, a = 1, k = 900"),
        "unfinished",
        True,
    ),
    (
        "signed_errors",
        law("a*exp(-x1/k)", RunSpec(steps=9), loss="typed", loss_formula="(f - y)^3"),
        "no_minimum",
        True,
    ),
    ("signed_errors", fit(LINE, RunSpec(steps=99), loss="typed", loss_formula="f - y"), "no_minimum", True),
    ("kink_decaying", fit(LINE, RunSpec(1.0, 200, decay=0.01), loss="absolute"), "unfinished", False),
    ("mistake_unfinished", fit(LINE, RunSpec(steps=5, mistake="sequential")), "unfinished", True),
]


@pytest.mark.parametrize(("cause", "case", "status", "has_fix"), CASES, ids=[case[0] for case in CASES])
def test_each_cause_is_found_and_its_fix_leads_to_convergence(cause, case, status, has_fix):
    lab, workspace = case
    verdict = verdict_of(lab, workspace)
    assert (verdict.cause, verdict.status, verdict.fix is not None) == (cause, status, has_fix)
    if has_fix:
        fixed = verdict_of(lab.with_fix(workspace, verdict.fix), workspace)
        is_on_its_way = fixed.cause == "few_steps" and cause != "few_steps"
        assert fixed.status == "converged" or is_on_its_way


@settings(max_examples=40)
@given(
    st.sampled_from(["houses", "five-houses", "study-hours", "three-points"]),
    st.fixed_dictionaries(
        {
            "degree": st.integers(1, 3),
            "scaled": st.booleans(),
            "l2": st.sampled_from([0.0, 0.0, 1.0]),
            "loss": st.sampled_from([None, None, "huber"]),
        }
    ),
    st.fixed_dictionaries(
        {
            "optimizer": st.sampled_from(list(OPTIMIZERS)),
            "alpha": st.sampled_from([None, 1e-6, 0.01, 1.0, 100.0]),
            "steps": st.sampled_from([50, 2000]),
            "decay": st.sampled_from([0, 0, 0.5]),
            "batch_size": st.sampled_from([0, 0, 4]),
            "mistake": st.sampled_from([None, None, None, "b-sign"]),
        }
    ),
)
def test_following_the_fixes_ends_in_a_minimum_or_the_proof_that_there_is_none(example, model, run):
    assume(not (run["mistake"] and run["optimizer"] == "newton"))
    lab = example_lab(example).with_model(**model).with_run(**run)
    for _click in range(8):
        if (verdict := verdict_of(lab, "fit")).status in ("converged", "no_minimum"):
            break
        before, lab = lab, lab.with_fix("fit", verdict.fix)
        assert lab != before
    assert verdict.status in ("converged", "no_minimum")


def test_adam_on_unscaled_powers_is_told_to_scale_them():
    lab = example_lab("houses").with_model(degree=5).with_run(optimizer="adam")
    assert verdict_of(lab, "fit").fix.remedy == "scale"


@pytest.mark.parametrize("example", ["houses", "study-hours", "curved-classes"])
@pytest.mark.parametrize("degree", [1, 4, 6])
@pytest.mark.parametrize("scaled", [True, False])
def test_adams_own_alpha_never_takes_the_cost_above_its_start(example, degree, scaled):
    lab = example_lab(example).with_model(degree=degree, scaled=scaled)
    costs = run_to_end(prepare(lab.table, lab.model), RunSpec(optimizer="adam", steps=200)).costs
    assert costs.max() == costs[0]


def test_separable_classes_run_just_long_enough_to_show_w_growing():
    problem = problem_of([1, 2, 3, 4], [0, 0, 1, 1], scaled=True, **LOGISTIC)
    trace = run_to_end(problem, RunSpec())
    assert trace.steps == 2000 and trace.thetas[-1, 0] > 1.1 * trace.thetas[1000, 0]
    assert run_to_end(problem, RunSpec(steps=3000)).steps == 3000


def test_a_run_that_jitters_across_a_kink_gets_nearer_once_alpha_decays():
    lab = example_lab("stack-loss").with_model(loss="absolute")
    problem, verdict = prepare(lab.table, lab.model), verdict_of(lab, "fit")
    assert (verdict.cause, verdict.fix.remedy) == ("kink", "decay")
    before, after = (
        run_to_end(problem, each.fit_runs.current).costs[-50:].max() - problem.optimum.cost
        for each in (lab, lab.with_fix("fit", verdict.fix))
    )
    assert 0 <= after < before / 10


@pytest.mark.parametrize("degree", [8, 10, 12])
def test_newton_is_the_fix_of_a_high_degree_and_finishes_it(degree):
    lab = example_lab("houses").with_model(degree=degree, scaled=True)
    fix = verdict_of(lab, "fit").fix
    assert (fix.remedy, verdict_of(lab.with_fix("fit", fix), "fit").status) == ("newton", "converged")


def test_the_cases_cover_the_sentences():
    others = {"stopped", "mistake_no_minimum", "kink", "stalled"} | NETWORK_CAUSES.keys()
    assert SENTENCES.keys() - {case[0] for case in CASES} == others


def test_adam_is_not_sent_from_one_alpha_to_another_while_it_hovers():
    lab = (
        example_lab("five-houses").with_model(degree=5, scaled=True).with_run(optimizer="adam", steps=10_000)
    )
    verdict = verdict_of(lab, "fit")
    assert (verdict.status, verdict.fix.remedy) == ("oscillating", "plain")


@pytest.mark.parametrize("alpha", [0.3, 1, 3])
def test_adam_is_not_called_converged_at_a_minimum_that_it_leaves_again(alpha):
    problem = problem_of(*sample("logistic"), **LOGISTIC)
    assert judged(problem, RunSpec(alpha, optimizer="adam")).status == "oscillating"
    costs = run_to_end(problem, RunSpec(alpha, 12_000, stop_early=False, optimizer="adam")).costs
    assert costs[1000:].max() > problem.optimum.cost * (1 + 1e-4)


@given(
    st.sampled_from(["momentum", "plain"]),
    st.floats(0.001, 0.3),
    st.sampled_from([0, 0, 1, 2]),
    st.sampled_from([THREE_POINTS, ([1, 2, 3], [1, 3, 2])]),
    st.booleans(),
)
def test_a_run_that_is_called_converged_keeps_the_minimums_digits(optimizer, alpha, batch, data, intercept):
    problem = problem_of(*data, intercept=intercept)
    run = RunSpec(alpha, 1500, optimizer=optimizer, batch_size=batch)
    verdict = diagnose(trace := run_to_end(problem, run))
    assume(verdict.status == "converged")
    later = run_to_end(problem, replace(run, steps=trace.steps + 300, stop_early=False)).thetas[trace.steps :]
    assert np.abs(later - problem.optimum.theta).max() < 2e-5


def test_a_run_that_starts_on_the_minimum_with_alpha_above_the_limit_is_not_converged():
    assert judged(problem_of(*THREE_POINTS), RunSpec(0.5, start=(1, 0))).status != "converged"


def test_an_unfinished_newton_run_is_given_more_steps():
    verdict = verdict_of(*fit(CLASSES, RunSpec(steps=2, optimizer="newton"), **LOGISTIC))
    assert fix_label(verdict.fix) == "Allow 200 steps"


def test_the_tiny_cost_of_an_unfinished_run_is_not_shown_as_zero():
    problem = problem_of([1, 2, 3], [100, 200, 300])
    whole = run_to_end(problem, RunSpec(0.1))
    trace = run_to_end(problem, RunSpec(0.1, whole.steps - 20))
    verdict = diagnose(trace)
    assert verdict.status == "unfinished" and 0 < trace.costs[-1] < problem.zero_cost
    assert snapshot_at(trace, trace.steps).cost == trace.costs[-1]
    assert f"J is {shown(trace.costs[-1])} but would be 0" in status_sentence(trace, verdict)
    assert snapshot_at(whole, whole.steps).cost == 0


def test_a_stopped_run_says_how_far_off_it_is():
    trace = replace(run_to_end(problem_of(*THREE_POINTS), RunSpec(0.1, 1)), ending="stopped")
    sentence = "Unfinished: stopped at step 1 (J is 0.4704 but would be 0 at the minimum)."
    assert status_sentence(trace, diagnose(trace)) == f"{sentence} The run would need about 1,200 steps."


def test_beside_a_kink_is_not_a_minimum():
    assert verdict_of(*typed("abs(w)", (3e-5,), steps=0)).status != "converged"


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_converges(name):
    spec, run = PRESETS[name]
    assert judged(prepare_function(spec), run).cause == "local"


@pytest.mark.parametrize("size", [1e-50, 1e-9, 1, 1e9, 1e50])
@pytest.mark.parametrize(("w", "b"), [(10, 100), (1, 0), (0, 3), (0.12345, -1.00005), (1e-4, 1e7)])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_converged_shows_the_true_digits_at_any_size(size, w, b, noise):
    x = np.array([1.0, 2, 3, 4])
    y = size * (w * x + b + noise * np.array([1, -1, -1, 1]))  # This noise leaves the best line alone.
    verdict = judged(problem_of(x, y, scaled=True), RunSpec())
    assert verdict.status == "converged"
    assert verdict.convergence.shown == pytest.approx(
        [size * w, size * b, (size * noise) ** 2 / 2], rel=1e-4, abs=0
    )


@pytest.mark.parametrize("optimizer", sorted(OPTIMIZERS.keys() - {"rmsprop"}))  # It hovers.
@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize(
    ("inputs", "degree", "intercept"), [(1, 1, True), (1, 3, True), (4, 1, True), (2, 1, False)]
)
def test_the_default_alpha_reaches_the_minimum(optimizer, model, inputs, degree, intercept):
    x, y = sample(model, 200, inputs)
    problem = problem_of(300 * x, y, model=model, degree=degree, intercept=intercept, scaled=True)
    wanted = "does_not_stay" if optimizer == "adam" else "unique"
    assert judged(problem, RunSpec(optimizer=optimizer)).cause == wanted


def one_of(*values):
    return st.sampled_from(values)


RUNS = st.builds(
    RunSpec,
    alpha=one_of(None, None, 1e-300, 1e-3, 0.3, 30, 1e300),
    steps=one_of(0, 1, 7, 150),
    stop_early=st.booleans(),
    momentum=one_of(0, 0.9, 0.9999),
    decay=one_of(0, 0, 0.1, 1e6),
    optimizer=one_of("plain", *OPTIMIZERS),
    batch_size=one_of(0, 0, 1, 4),
    mistake=one_of(*[None] * 16, *MISTAKES),
    earlier_alphas=one_of((), (), (EarlierAlpha(3, 0.5),)),
)


@settings(max_examples=250)
@given(
    st.fixed_dictionaries(
        {
            "model": one_of("linear", "logistic"),
            "loss": one_of(*(loss.name for loss in LOSSES)),
            "delta": one_of(None, None, 1e-60, 0.3, 1e60),
            "degree": one_of(0, 1, 1, 2, 15),
            "intercept": st.booleans(),
            "scaled": st.booleans(),
            "l2": one_of(0, 0, 1e-6, 1e12),
            "test_fraction": one_of(0, 0.3),
        }
    ),
    st.tuples(one_of(2, 3, 20), one_of(1, 2), st.integers(0, 99)),
    st.tuples(one_of(1, 1, 1e-9, 1e20), one_of(0, 2000), one_of(1, 0, 1e-50, 1e50), one_of(0, 1, 1e29)),
    RUNS,
)
def test_any_fit_ends_in_a_verdict_or_a_refusal(model, shape, sizes, run):
    (x, y), (x_size, offset, y_size, start) = sample(model["model"], *shape), sizes
    with contextlib.suppress(Refusal):
        problem = problem_of(x * x_size + offset, y * y_size, **model)
        assert judged(problem, replace(run, start=(start,) * len(problem.names))).cause in SENTENCES


@settings(max_examples=120)
@given(
    one_of("ln(w)", "sqrt(1 - w^2)", "1/w", "w^w", "tan(w)", "-exp(w^2)", "abs(w) + abs(b)", "w*b", "w - w"),
    one_of(0, 0.5, -1, 30, 1e29),
    RUNS,
)
def test_any_function_ends_in_a_verdict_or_a_refusal(formula, start, run):
    with contextlib.suppress(Refusal):
        problem = prepare_function(FunctionSpec(formula, (-2, 3)))
        assert judged(problem, replace(run, start=(start,) * len(problem.names))).cause in SENTENCES


@pytest.mark.parametrize(
    ("model", "run", "cause"),
    [
        ({}, {"batch_size": 1}, "noisy"),
        ({"model": "logistic"}, {"batch_size": 32, "optimizer": "momentum"}, "noisy"),
        ({}, {"optimizer": "rmsprop"}, "hovers"),
        ({}, {"optimizer": "adam", "batch_size": 32}, "hovers"),
        ({"loss": "absolute"}, {"batch_size": 32}, "kink"),
        ({}, {"batch_size": 32, "mistake": "frozen-b"}, "mistake_oscillating"),
    ],
)
def test_a_default_run_ends_in_steady_jitter_and_loses_nothing(model, run, cause):
    problem = problem_of(*sample(model.get("model", "linear"), 200, inputs=2), scaled=True, **model)
    short, long = (run_to_end(problem, RunSpec(steps=steps, **run)) for steps in (None, 10_000))
    assert (short.ending, long.ending) == ("jitter", "limit")
    assert diagnose(short).cause == diagnose(long).cause == cause
    assert short.thetas == pytest.approx(long.thetas[: short.steps + 1])
    gaps = [each.costs[each.steps // 2 :].mean() - problem.optimum.cost for each in (short, long)]
    assert gaps[0] < 2 * gaps[1]


@pytest.mark.parametrize(("loss", "lift"), [("squared", 0), ("huber", 0), ("huber", 1000)])
def test_a_default_run_with_a_frozen_b_ends_where_it_comes_to_rest(loss, lift):
    x, y = sample("linear", 200, inputs=2)
    problem = problem_of(x, y + lift, scaled=True, loss=loss)
    short, long = (run_to_end(problem, RunSpec(steps=steps, mistake="frozen-b")) for steps in (None, 50_000))
    assert (short.ending, long.ending, diagnose(short).cause) == ("rest", "limit", "mistake_settled")
    assert short.thetas[-1] == pytest.approx(long.thetas[-1], abs=1e-9)
    assert lift or run_to_end(problem, RunSpec(1e-7, mistake="frozen-b")).ending == "limit"


@pytest.mark.parametrize("run", [{"alpha": 1e-6}, {"decay": 0.01}, {"stop_early": False}])
def test_batches_go_on_while_more_steps_could_change_the_outcome(run):
    assert run_to_end(problem_of(*sample("linear", 200)), RunSpec(batch_size=32, **run)).ending != "jitter"


def test_a_continued_run_jitters_with_its_new_alpha_before_it_ends():
    run = RunSpec(0.01, batch_size=32, earlier_alphas=(EarlierAlpha(5000, 0.1),))
    trace = run_to_end(problem_of(*sample("linear", 200), scaled=True), run)
    assert trace.ending == "jitter" and trace.steps > 10_000


@pytest.mark.parametrize("alpha", [0.3, 0.4, 0.5, 0.6])
def test_wild_batches_on_a_perfect_fit_are_followed_until_they_converge_or_diverge(alpha):
    x, _y = sample("linear", 47)
    problem = problem_of(x, 2 * x[0] + 1, degree=4, scaled=True)
    assert run_to_end(problem, RunSpec(alpha, batch_size=4)).ending in ("arrived", "growth")
