"""Every worked line must add up as it is printed, and the rows' shares must add up to its derivatives."""

import math
import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.contributions import contributions_of, rows_gradient
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.descent.optimizers import OPTIMIZERS
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.descent.update import obstacle_to
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.losses import LOSSES
from costfit_gui.core.models.model import MODELS
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.files.examples import example_lab
from costfit_gui.words.mistakes import MISTAKE_WORDS
from costfit_gui.words.models import MODEL_WORDS
from costfit_gui.words.models.losses import LOSS_WORDS
from costfit_gui.words.optimizers import OPTIMIZER_WORDS
from costfit_gui.words.worked_step import worked_step

TABLE = Table.of_numbers(x=[0.5, 1, 2, 2.5, 3, 4.5], y=[0, 1, 0, 0, 1, 1])
POSITIVE = Table.of_numbers(x=[0.5, 1, 2, 2.5, 3, 4.5], y=[1, 2, 3, 2, 6, 9])
models = st.builds(
    ModelSpec,
    x=st.just((0,)),
    y=st.just(1),
    model=st.sampled_from(["linear", "logistic"]),
    degree=st.integers(1, 2),
    intercept=st.booleans(),
    scaled=st.booleans(),
    loss=st.sampled_from([loss.name for loss in LOSSES]),
    half=st.booleans(),
    l2=st.sampled_from([0.0, 2.0]),
)
runs = st.builds(
    RunSpec,
    alpha=st.just(0.01),
    steps=st.just(4),
    momentum=st.sampled_from([0.9, 0.5]),
    decay=st.sampled_from([0, 0.3]),
    optimizer=st.sampled_from([name for name, kind in OPTIMIZERS.items() if not kind.uses_curvature]),
    batch_size=st.sampled_from([0, 4]),
    mistake=st.sampled_from([None, *MISTAKES]),
)


def third_step(model, run):
    problem = prepare(POSITIVE if model.loss_type.is_relative else TABLE, model)
    assume(not (run.mistake and obstacle_to(MISTAKES[run.mistake], problem, run)))
    trace = run_to_end(problem, run)
    assume(trace.steps == 4 and trace.costs.max() < 1e6)
    return problem, snapshot_at(trace, 3)


def value_of(text):
    return eval(text.replace("−", "-").replace("×", "*").replace("²", "**2"), {"__builtins__": {}})


def blur_of(text):
    """How far the value of a printed sum moves when each of its numbers is off by half its last digit."""
    blur = 0.0
    for number in re.finditer(r"[\d.]+(?:e−?\d+)?", text):
        size = value_of(number[0])
        half_digit = 10 ** (math.floor(math.log10(size)) - (3 if size < 1 else 4)) / 2 if size else 0
        moved = f"{text[: number.start()]}{size + half_digit!r}{text[number.end() :]}"
        blur += abs(value_of(moved) - value_of(text))
    return blur


def test_everything_that_is_registered_has_its_words():
    assert (list(LOSS_WORDS), list(OPTIMIZER_WORDS)) == (list(LOSSES), list(OPTIMIZERS.values()))
    assert list(MODEL_WORDS) == list(MODELS) and set(MISTAKE_WORDS) >= set(MISTAKES)


@settings(max_examples=200)
@given(models, runs)
def test_the_printed_numbers_add_up_and_lead_to_the_next_step(model, run):
    _problem, snapshot = third_step(model, run)
    sums = [line.plain.split(" = ") for line in worked_step(snapshot) if line.kind in ("formula", "result")]
    sums = [parts for parts in sums if len(parts) > 2 and not re.search("[A-Za-df-z]", parts[-2])]
    assert len(sums) >= 3
    for *_symbols, numbers, result in sums:
        assert abs(value_of(numbers) - value_of(result)) <= 1.01 * (blur_of(numbers) + blur_of(result))
    first_update = next(parts for parts in sums if parts[0].startswith(("tmp_w", "w")))
    assert value_of(first_update[-1]) == pytest.approx(snapshot.trace.thetas[4, 0], rel=1e-3)


@pytest.mark.parametrize("optimizer", ["plain", "newton"])
def test_an_equations_step_is_written_in_its_own_names(optimizer):
    lab = example_lab("avrami").with_model(scaled=False)
    trace = run_to_end(prepare(lab.table, lab.model), RunSpec(steps=2, optimizer=optimizer))
    lines = [line.plain for line in worked_step(snapshot_at(trace, 0))]
    assert any(line.startswith("∂f/∂k = ") for line in lines)
    update = next(line for line in lines if line.startswith(("tmp_k", "k ←")))
    assert value_of(update.split(" = ")[-1]) == pytest.approx(trace.thetas[1, 0], rel=1e-3)


def test_a_scaled_parameter_comes_with_its_real_value():
    lab = example_lab("avrami")
    snapshot = snapshot_at(run_to_end(prepare(lab.table, lab.model), RunSpec(steps=2)), 0)
    real = worked_step(snapshot)[0].plain.partition("the real k = ")[2].partition(")")[0]
    assert value_of(real) == pytest.approx(snapshot.readout[0], rel=1e-3)


@given(models, runs)
def test_the_shares_add_up(model, run):
    problem, snapshot = third_step(model, run)
    shares = contributions_of(problem.data, snapshot, np.arange(6))
    assert shares.gradients.sum(axis=1) == pytest.approx(rows_gradient(problem.data, snapshot))
    assert shares.losses.mean() + snapshot.penalty == pytest.approx(snapshot.cost)


@pytest.mark.parametrize(
    ("mistake", "derivative", "update"),
    [
        (None, "−2", "w − α (∂J/∂w) = 4 − 0.1 × (−2) = 4.2"),
        ("plus-sign", "−2", "w + α (∂J/∂w) = 4 + 0.1 × (−2) = 3.8"),
        ("double-gradient", "2 × (−2) = −4", "w − α (∂J/∂w) = 4 − 0.1 × (−4) = 4.4"),
    ],
)
def test_a_mistake_never_hides_the_true_slope_of_a_function(mistake, derivative, update):
    problem, run = prepare_function(FunctionSpec("(w - 5)^2")), RunSpec(0.1, 0, start=(4.0,), mistake=mistake)
    lines = [line.plain for line in worked_step(snapshot_at(run_to_end(problem, run), 0))]
    assert lines[-2:] == [f"∂J/∂w = {derivative}", f"w ← {update}"]


def texts_of(table, step=0, run=None, **model):
    problem = prepare(table, ModelSpec((0,), 1, **model))
    trace = run_to_end(problem, run or RunSpec(0.1, 3))
    return [line.text for line in worked_step(snapshot_at(trace, step))]


def test_a_negative_cost_is_worked_out_from_its_negative_sum():
    table = Table.of_numbers(x=[1, 2, 3, 4, 5], y=[0.1, 0.2, 0.3, 0.2, 0.1])
    lines = texts_of(table, loss="typed", loss_formula="(f-y)^2 - 1")
    assert lines[1] == "J = {1|m} Σ L = {−4.81|5} = −0.962"


@pytest.mark.parametrize("step", [0, 1, 2])
@pytest.mark.parametrize("optimizer", ["plain", "momentum"])
def test_a_derivative_whose_terms_cancel_reads_zero_and_leaves_its_parameter_at_zero(step, optimizer):
    table = Table.of_numbers(x=[1, 2, 3], y=[0.1, 0.2, -0.3])
    lines = texts_of(table, step, RunSpec(0.1, 3, optimizer=optimizer))
    assert lines[0].endswith("b = 0") and "{∂J|∂b} = {1|m} Σ (f − y) = {0|3} = 0" in lines
    assert not any("e−1" in line for line in lines)


def test_a_derivative_that_is_truly_tiny_keeps_its_digits():
    table = Table.of_numbers(x=[1, 2, 3], y=[1e-20, 2e-20, 6e-20])
    assert "{∂J|∂b} = {1|m} Σ (f − y) = {−9e−20|3} = −3e−20" in texts_of(table)
