"""A part is called wrong only on evidence about that part, and right only if it is."""

from dataclasses import replace

import numpy as np
import pytest

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.student_history.history import parse_history
from costfit_gui.words.checking.verdict import (
    advice_sentence,
    fix_lines,
    reading_notes,
    side_by_side,
    verdict_sentence,
)
from tests.core.checking.programs import run
from tests.core.checking.students import (
    ONLY_SCALE_THE_STEPS,
    RECORDINGS,
    WRONG_COSTS,
    WRONG_UPDATES,
    Program,
    random_program,
)
from tests.core.textbook import as_text, problem_of

X = np.array([[-1.2, -0.3, 0.4, 1.1, 1.9, 2.3, 3.0, 3.6, 4.2]])
Y = {
    "linear": np.array([-2.9, -0.4, 0.2, 3.9, 3.1, 6.4, 5.8, 9.3, 8.6]),
    "logistic": np.array([0.0, 0, 1, 0, 1, 1, 0, 1, 1]),
}
PLAIN = Program("linear", "half mean", "plain", X, Y["linear"], alpha=0.05)


def check(program, knows_alpha=True, text=None):
    problem = problem_of(program.x, program.y, model=program.model, scaled=False)
    spec = RunSpec(program.alpha if knows_alpha else None)
    return check_history(problem, spec, parse_history(text or program.text), trusted=["alpha"] * knows_alpha)


def parts(finding):
    return finding.part_verdicts.cost.is_right, finding.part_verdicts.update


@pytest.mark.parametrize("seed", range(36))
def test_no_right_part_is_called_wrong_and_no_wrong_part_right(seed):
    program = random_program(seed)
    try:
        finding = check(program, knows_alpha=seed % 2 == 0)
    except Refusal as refusal:
        assert (refusal.code, program.recording, program.columns) == ("history_repeats", "one array", "w,b")
        return
    cost, update = parts(finding)
    assert cost in (program.has_right_cost, None), program
    if finding.inferred.alpha:
        assert verdict_sentence(finding).startswith("α = ")
    if not (finding.inferred.alpha and program.update in ONLY_SCALE_THE_STEPS):
        assert update in (program.has_right_update, None), program
    if finding.outcome == "unknown" and False not in (cost, update):
        assert not fix_lines(finding) and "Look at" not in advice_sentence(finding)


@pytest.mark.parametrize(("model", "cost"), [(model, cost) for model in Y for cost in WRONG_COSTS[model]])
def test_a_fault_in_j_alone_is_placed_there(model, cost):
    assert parts(check(replace(PLAIN, model=model, y=Y[model], cost=cost))) == (False, True)


@pytest.mark.parametrize("update", WRONG_UPDATES)
def test_a_fault_in_the_update_alone_is_placed_there(update):
    assert parts(check(replace(PLAIN, update=update))) == (True, False)


@pytest.mark.parametrize(
    ("update", "words"),
    [
        ("α decays", "an α that changes"),
        ("α is halved every fourth step", "an α that changes"),
        ("momentum", "momentum"),
        ("a penalty that only the program has", "a penalty on w"),
    ],
)
def test_another_right_descent_is_named_and_not_blamed(update, words):
    finding = check(replace(PLAIN, update=update, alpha=0.02))
    assert parts(finding) == (True, None) and words in verdict_sentence(finding)


@pytest.mark.parametrize("recording", RECORDINGS[:4])
def test_j_may_be_computed_anywhere_in_the_loop(recording):
    assert check(replace(PLAIN, recording=recording)).outcome == "match"


@pytest.mark.parametrize(("recording", "labels"), [("one array", "w1, b"), ("one array of weights", "w1")])
def test_an_array_that_was_changed_in_place_is_left_out(recording, labels):
    finding = check(replace(PLAIN, recording=recording))
    assert (finding.outcome, parts(finding)) == ("ambiguous", (True, True))
    assert f"left out: {labels}." in verdict_sentence(finding) and "w.copy()" in advice_sentence(finding)


def test_a_history_of_one_array_alone_is_refused():
    with pytest.raises(Refusal, match="history_repeats"):
        check(replace(PLAIN, recording="one array", columns="w,b"))


@pytest.mark.parametrize(
    "changes",
    [{"units": "x / 3"}, {"every": 3, "first_label": None}, {"every": 3, "first_label": None, "alpha": 1e-4}],
    ids=str,
)
def test_unknown_units_or_uncounted_steps_are_no_fault(changes):
    finding = check(replace(PLAIN, **changes))
    assert False not in parts(finding) and "cannot tell whether your update" in verdict_sentence(finding)


def test_a_mistake_whose_j_is_infinite_explains_no_finite_j():
    program = random_program(1266)
    problem = problem_of(program.x, program.y, model="logistic", scaled=True)
    finding = check_history(problem, RunSpec(0.1), parse_history(program.text), trusted=())
    assert program.has_right_cost and program.has_right_update
    assert False not in parts(finding) and not finding.faulty_program


def test_one_mistyped_number_blames_neither_part():
    rows = run(X, Y["linear"], 0.05, 12)
    rows[6, 1] += 0.3
    finding = check(PLAIN, text=as_text(rows, "step,J,w,b", labels=range(99)))
    assert (finding.first_difference, parts(finding)) == (6, (None, None))
    assert "match the right run in every row: J, b." in verdict_sentence(finding)


@pytest.mark.parametrize("knows_alpha", [True, False])
@pytest.mark.parametrize("columns", ["J,w,b", "J"])
def test_a_j_without_the_half_is_inferred(columns, knows_alpha):
    program = replace(PLAIN, cost="mean squared error", update="gradient of the mean squared error")
    finding = check(replace(program, columns=columns), knows_alpha)
    assert (finding.outcome, finding.inferred.model, finding.run.alpha) == ("match", {"half": False}, 0.05)


def test_a_mean_squared_error_beside_the_usual_gradient_is_not_called_wrong():
    finding = check(replace(PLAIN, cost="mean squared error"))
    assert (finding.faulty_program.causes, parts(finding)) == (("cost-convention",), (None, True))


def test_a_model_without_b_is_inferred_only_from_weights_with_no_b_beside_them():
    program = replace(PLAIN, update="no intercept")
    finding = check(replace(program, columns="J,w"))
    assert (finding.outcome, finding.inferred.model) == ("match", {"intercept": False})
    assert "has no b" in verdict_sentence(finding)
    assert (check(program).mistake, parts(check(program))) == ("frozen-b", (True, False))
    finding = check(replace(program, columns="J"))
    assert parts(finding) == (True, None) and "no b on purpose" in advice_sentence(finding)


@pytest.mark.parametrize("first_label", [0, 1])
def test_a_row_keeps_its_label(first_label):
    finding = check(replace(PLAIN, update="triples the slopes", alpha=0.001, first_label=first_label))
    assert f"first differ at step {first_label}." in verdict_sentence(finding)
    assert {row[1] for row in side_by_side(finding)[1]} == {str(first_label)}
    assert finding.first_difference == 1
    assert ("Your step 0 was read as coming after 1 update." in reading_notes(finding)) == (first_label == 0)


@pytest.mark.parametrize("seed", range(3))
def test_no_verdict_rests_on_the_last_bits(seed):
    random = np.random.default_rng(seed)
    for changes in {"update": "momentum"}, {"update": "sums in whole numbers"}, {"cost": "divides by m − 1"}:
        program = replace(PLAIN, form="", **changes)
        x, y = (each * (1 + 2.0**-52 * random.integers(-4, 5, each.shape)) for each in (X, program.y))
        moved = check(replace(program, x=x, y=y), text=program.text)
        assert verdict_sentence(moved) == verdict_sentence(check(program))
