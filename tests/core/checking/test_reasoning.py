import numpy as np
import pytest

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.checking.history import alignments
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.student_history.history import parse_history
from costfit_gui.words.checking.verdict import (
    advice_sentence,
    fix_lines,
    inferred_sentence,
    reading_notes,
    verdict_sentence,
)
from tests.core.checking.programs import NAMED, SCALINGS, UNLISTED, run
from tests.core.textbook import as_text, problem_of, sample

LINE = sample("linear", rows=9)


def check(data, text, spec=None, trusted=("alpha",), roles=None, **settings):
    problem = problem_of(*data, **{"scaled": True} | settings)
    finding = check_history(problem, spec or RunSpec(), parse_history(text, roles=roles), trusted=trusted)
    words = (
        verdict_sentence(finding),
        advice_sentence(finding),
        inferred_sentence(finding),
        reading_notes(finding),
    )
    assert "nan" not in str([words, fix_lines(finding)])
    return finding


def random_program(seed, is_wrong):
    """Its data, what it printed, what the checker is told, and its bugs."""
    random = np.random.default_rng([seed, is_wrong])
    is_logistic, inputs = random.random() < 0.35, 1 + (random.random() < 0.3)
    model = "logistic" if is_logistic else "linear"
    x, y = sample(model, rows=int(random.integers(7, 40)), inputs=inputs, seed=seed)
    x = 1.5 * x + 1
    bugs = [random.choice([*NAMED, *UNLISTED])] * is_wrong
    # Centred inputs hide a sequential update.
    scaling = random.choice(["none", "min-max"] if "sequential" in bugs else list(SCALINGS))
    alpha = float(random.choice([0.003, 0.01, 0.015, 0.02, 0.04])) * (1 if scaling == "none" else 10)
    shapes = {"J,w,b": slice(None), "w,b": slice(1, None), "J": slice(1)}
    shape = random.choice(["J,w,b"] if "cost-unsquared" in bugs else list(shapes), p=None)
    start = random.normal(size=inputs + 1) if shape != "J" and random.random() < 0.3 else None
    every = 1 if random.random() < 0.75 else 10
    with np.errstate(all="ignore"):
        rows = run(np.array(list(map(SCALINGS[scaling], x))), y, alpha, 12 * every, bugs, start, is_logistic)
    first = int(random.integers(2))
    header = "step," + shape.replace("w", ",".join(f"w{each + 1}" for each in range(inputs)))
    form = random.choice([".6f", ".4f", ".5g", ""])
    text = as_text(rows[first::every, shapes[shape]], header, form, range(0, 999, every))
    knows_alpha = "no-average" in bugs or random.random() < 0.6
    return (x, y), text, RunSpec(alpha if knows_alpha else None), model, bugs


@pytest.mark.parametrize("seed", range(30))
def test_no_right_program_is_accused(seed):
    data, text, spec, model, _bugs = random_program(seed, False)
    finding = check(data, text, spec, model=model)
    assert finding.outcome == "match", verdict_sentence(finding)


@pytest.mark.parametrize("seed", range(30))
def test_no_wrong_program_matches_or_is_blamed_for_another_mistake(seed):
    data, text, spec, model, bugs = random_program(seed, True)
    finding = check(data, text, spec, model=model)
    assert finding.outcome != "match", (bugs, finding.inferred)
    assert finding.faulty_program is None or list(finding.faulty_program.causes) == bugs


@pytest.mark.parametrize("knows_alpha", [True, False])
@pytest.mark.parametrize(
    "bugs",
    [[each] for each in NAMED] + [["missing-x", "plus-sign"], ["missing-x", "not-reset"]],
    ids="+".join,
)
def test_causes_are_named_under_inferred_settings(bugs, knows_alpha):
    finding = check(
        LINE, as_text(run(*LINE, 0.02, 9, bugs), "J,w,b", ".6f"), RunSpec(0.02 if knows_alpha else None)
    )
    if bugs == ["no-average"] and not knows_alpha:
        assert verdict_sentence(finding).startswith("α = 0.18 was inferred")
        assert "too short by a constant factor" in advice_sentence(finding)
    else:
        assert list(finding.faulty_program.causes) == bugs and finding.inferred.scaling.name == "none"
        assert fix_lines(finding)


def test_a_bug_that_nobody_listed_is_described():
    finding = check(LINE, as_text(run(*LINE, 0.02, 9, ["b-not-averaged"]), "J,w,b", ".6f"))
    assert [each.factor for each in finding.part_verdicts.steps] == [
        1,
        9,
    ] and finding.part_verdicts.cost.is_right
    assert "9 is m" in advice_sentence(finding) and not finding.candidates


@pytest.mark.parametrize(("factor", "words"), [(81, "m²"), (-1, "minus sign"), (1 / np.log(10), "ln 10")])
@pytest.mark.parametrize("header", ["J", "J,w", "J,w,b"])
def test_a_telling_factor_in_j_is_explained(factor, words, header):
    rows = (run(*LINE, 0.02, 9) * [factor, 1, 1])[:, : len(header.split(","))]
    finding = check(LINE, as_text(rows, header, ".6f"), RunSpec(0.02), scaled=False)
    assert finding.part_verdicts.update and finding.part_verdicts.cost.factor == pytest.approx(factor)
    assert words in advice_sentence(finding)


def test_a_round_start_is_found_a_step_before_the_first_row():
    finding = check(LINE, as_text(run(*LINE, 0.02, 9, start=[0.5, -2])[1:], "J,w,b", ".5f"))
    assert (finding.inferred.alpha, finding.inferred.start, finding.first_step) == (0.02, (0.5, -2), 1)


def test_a_given_alpha_is_trusted_and_one_in_the_window_is_not():
    text = as_text(run(*LINE, 0.07, 9), "J,w,b", ".6f")
    assert [each.factor for each in check(LINE, text, RunSpec(0.01)).part_verdicts.steps] == [7, 7]
    assert check(LINE, text, RunSpec(0.01), trusted=()).inferred.alpha == 0.07
    assert check(LINE, text, RunSpec(0.035), trusted=(), scaled=False).right_alpha == 0.07


def test_a_changing_column_is_never_ignored_unasked():
    rows = run(*LINE, 0.02, 9)
    text = "\n".join(f"J={cost:.5f} w={w:.5f} b={b:.5f} foo={w * b:.3f} rows=9" for cost, w, b in rows)
    finding = check(LINE, text)
    assert (finding.outcome, finding.unused) == ("ambiguous", ["foo"]) and "foo" in verdict_sentence(finding)
    assert check(LINE, text, roles={"foo": "aside"}).outcome == "match"
    for sign, is_match in ((1, True), (-1, False)):
        text = "\n".join(f"gain={sign * w:.5f} b={b:.5f}" for _cost, w, b in rows)
        assert (check(LINE, text).outcome == "match") == is_match


def test_no_row_is_read_as_coming_before_the_start():
    history = parse_history("step,J,w,b\n0,1.26,1.51,2.00\n1,1.25,1.51,1.96\n2,1.23,1.50,1.92")
    readings = alignments(history, problem_of(*LINE), 1, None)
    assert min(each.steps(history, place, slice(1))[0] for each in readings for place in each.layout) == 0


def test_a_final_line_needs_its_number_of_steps():
    text = "Final w = {1:.5f}, b = {2:.5f}".format(*run(*LINE, 0.02, 50)[-1])
    assert check(LINE, text, RunSpec(0.02, steps=50)).outcome == "match"
    assert check(LINE, text + " after 50 iterations", RunSpec(0.02)).outcome == "match"
    with pytest.raises(Refusal, match="history_needs_steps"):
        check(LINE, text, RunSpec(0.02))
