import itertools

import numpy as np
import pytest

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.export.spreadsheets import export_history
from costfit_gui.files.student_history.history import parse_history, read_history
from costfit_gui.words.checking.verdict import advice_sentence, reading_notes, side_by_side, verdict_sentence
from tests.core.textbook import FIVE_HOUSES, THREE_POINTS, as_text, problem_of, sample, student_run

ALPHA = 0.03
BUGS = [("logistic" if MISTAKES[bug].log_loss_slopes else "linear", bug) for bug in MISTAKES]
SHAPES = {
    "everything": lambda h: as_text(h[:25], "step,J,w,b", labels=range(99)),
    "bare J": lambda h: as_text(h[:40, 0]),
    "bare J after the first update": lambda h: as_text(h[1:40, 0]),
    "w and b with decimals": lambda h: as_text(h[1:20, 1:], "w,b", ".4f"),
    "no header, b first": lambda h: as_text(h[:20, ::-1], labels=range(1, 99), separator=" "),
    "counted from 0 after the update": lambda h: as_text(h[1:20], "iter,cost,w,b", labels=range(99)),
    "J before the update": lambda h: as_text(np.c_[h[:19, 0], h[1:20, 1:]], "J,w,b"),
    "every tenth, unsaid": lambda h: as_text(h[1::10], "J,w,b"),
    "printed": lambda h: "\n".join(
        f"Iteration {i:4}: Cost {h[i + 1, 0]:0.3e} w: {h[i + 1, 1]: 0.3e}, b:{h[i + 1, 2]: 0.5e}"
        for i in range(0, 60, 7)
    ),
}


def check(data, text, alpha=ALPHA, **settings):
    """Every finding must also have its words."""
    problem = problem_of(*data, **settings)
    finding = check_history(problem, RunSpec(alpha), parse_history(text))
    words = [verdict_sentence(finding), advice_sentence(finding), *reading_notes(finding)]
    assert "nan" not in str([words, side_by_side(finding)])
    assert (finding.first_difference is None) == (finding.outcome == "match")
    return finding


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("model", "bug"), [("linear", None), ("logistic", None), *BUGS])
def test_each_bug_is_named_in_each_shape_of_history(model, bug, shape):
    data = sample(model, rows=13)
    finding = check(data, SHAPES[shape](student_run(*data, 0.12, 60, model, bug)), 0.12, model=model)
    if (bug, shape) == ("double-gradient", "w and b with decimals"):
        # Without J, these are also the steps of a right program on the mean squared error.
        assert [each.causes for each in finding.candidates] == [("double-gradient",), ("other-convention",)]
        assert (finding.outcome, finding.part_verdicts.update) == ("ambiguous", None)
    else:
        assert (finding.outcome, finding.mistake) == ("fault" if bug else "match", bug)


@pytest.mark.parametrize(
    ("model", "bug", "printed", "fault"),
    [
        ("logistic", None, "ln-f-twice", "wrong-log-loss"),
        ("logistic", "wrong-log-loss", "ln-f-twice", "wrong-log-loss"),
        ("logistic", None, "ln-z", "no-sigmoid"),
        ("logistic", "no-sigmoid", "ln-z", "no-sigmoid"),
        ("logistic", "no-sigmoid", "squared-error", "no-sigmoid"),
        ("linear", None, "sum", "no-average"),
        ("linear", "no-average", "sum", "no-average"),
        ("linear", "b-first", None, "sequential"),
        ("linear", "each", None, "sequential"),
        ("linear", None, "doubled", "cost-convention"),
    ],
)
def test_the_variants_that_students_write(model, bug, printed, fault):
    data = sample(model, inputs=2)
    history = student_run(*data, ALPHA, 20, model, bug, printed)
    finding = check(data, as_text(history, "J,w1,w2,b"), model=model)
    assert finding.faulty_program.causes == (fault,)
    assert (finding.faulty_program.update is NO_MISTAKE) == (bug is None)


def test_the_first_difference_is_set_beside_the_right_numbers():
    finding = check(THREE_POINTS, "step,w,b\n0,0,0\n1,0.4667,0.1067", 0.1)
    assert (finding.first_difference, finding.mistake) == (1, "sequential")
    assert side_by_side(finding)[1] == [
        ["w", "1", "0.4667", "0.4667", "0.4667"],
        ["b", "1", "≠ 0.1067", "0.2", "0.1067"],
    ]


def test_a_slip_is_located_but_not_blamed_on_a_known_mistake():
    data = sample("linear")
    history = student_run(*data, ALPHA, 30)
    history[17, 1] *= 1.01
    for text in as_text(history, "J,w,b"), as_text(history[1:], labels=range(99)):
        finding = check(data, text)
        assert (finding.outcome, finding.first_difference, finding.mistake) == ("unknown", 17, None)


@pytest.mark.parametrize("factor", [0.5, 0.9, 1.1, 3, 7])
def test_another_alpha_is_no_known_mistake(factor):
    data = sample("linear")
    finding = check(data, as_text(student_run(*data, factor * ALPHA, 30)[:, 0]))
    assert (finding.outcome, finding.first_difference) == ("unknown", 1)


def test_mistakes_that_fit_equally_are_both_named_and_neither_is_chosen():
    data = [1, 2], [300, 500]
    finding = check(data, as_text(student_run(*data, ALPHA, 9, bug="no-average")))
    assert (finding.outcome, finding.mistake) == ("ambiguous", None)
    assert [candidate.causes[0] for candidate in finding.candidates] == ["no-average", "double-gradient"]


def test_tiny_doubled_steps_cannot_be_told_from_every_second_step_without_step_numbers():
    costs = student_run(*THREE_POINTS, 1e-4, 20, bug="double-gradient")[:, 0]
    assert check(THREE_POINTS, as_text(costs), 1e-4).right_stride == 2
    assert check(THREE_POINTS, as_text(costs, labels=range(99)), 1e-4).mistake == "double-gradient"


@pytest.mark.parametrize("first", [0, 1, 99, 100])
def test_every_hundredth_step(first):
    costs = student_run(*THREE_POINTS, 0.01, 1000)[first::100, 0]
    finding = check(THREE_POINTS, as_text(costs), 0.01)
    assert (finding.outcome, finding.alignment.timing.stride, finding.first_step) == ("match", 100, first)


@pytest.mark.parametrize("in_data_units", [True, False])
def test_scaled_runs_match_in_either_units_but_hide_a_sequential_update(in_data_units):
    x, y = np.array(FIVE_HOUSES, float)
    history = student_run((x - x.mean()) / x.std(), y, ALPHA, 20)
    if in_data_units:
        history[:, 1] /= x.std()
        history[:, 2] -= history[:, 1] * x.mean()
    finding = check(FIVE_HOUSES, as_text(history, "J,w,b"), scaled=True)
    assert (finding.outcome, finding.alignment.in_data_units) == ("match", in_data_units)
    assert [candidate.causes[0] for candidate in finding.candidates] == ["sequential"]


@pytest.mark.parametrize("bug", [None, "plus-sign", "no-average"])
def test_an_overflowed_tail(bug):
    text = as_text(student_run(*FIVE_HOUSES, 0.01, 120, bug=bug), "J,w,b")
    assert "inf" in text
    finding = check(FIVE_HOUSES, text, 0.01)
    assert (finding.outcome, finding.mistake) == ("fault" if bug else "match", bug)


def test_nan_in_a_run_that_does_not_overflow_is_a_difference():
    assert check(THREE_POINTS, "2.333\n0.4704\nnan\nnan", 0.1).first_difference == 2


def test_tolerance_follows_the_printed_digits():
    assert check(THREE_POINTS, "step,w\n1,0.47", 0.1).outcome == "match"
    assert check(THREE_POINTS, "step,w\n1,0.4700", 0.1).outcome == "unknown"
    truncated = check(THREE_POINTS, "step,w\n1,0.4666", 0.1)
    assert (truncated.outcome, truncated.is_rough) == ("match", True)


def test_single_precision_matches():
    x, y = np.array(THREE_POINTS, np.float32)
    w, b, rows = np.float32(0), np.float32(0), []
    for _step in range(50):
        error = w * x + b - y
        w, b = w - np.float32(0.1) * (error * x).mean(), b - np.float32(0.1) * error.mean()
        rows.append([float(w), float(b)])
    assert check(THREE_POINTS, as_text(rows, "w,b", ""), 0.1).outcome == "match"


def test_a_right_run_matches_even_when_it_is_chaotic():
    data = sample("logistic")
    text = as_text(student_run(*data, 40, 300, "logistic")[:, 1:], "w,b")
    assert check(data, text, 40, model="logistic").outcome == "match"


def test_a_naive_log_loss_may_be_undefined_where_f_rounds_to_1():
    data = [10, 20, 300, 400], [0, 1, 0, 1]
    text = as_text(student_run(*data, 0.1, 4, "logistic"), "J,w,b")
    assert "nan" in text
    assert check(data, text, 0.1, model="logistic").outcome == "match"


@pytest.mark.parametrize("run", [RunSpec(), RunSpec(steps=50, optimizer="adam", batch_size=4)])
def test_our_own_export_matches(run, tmp_path):
    problem = problem_of(*sample("linear", inputs=2), scaled=True, degree=2, l2=1)
    export_history(tmp_path / "history.csv", run_to_end(problem, run))
    finding = check_history(problem, run, read_history(tmp_path / "history.csv"))
    assert (finding.outcome, finding.is_rough, len(finding.cells)) == ("match", False, 7)


@pytest.mark.parametrize(
    ("text", "settings", "code"),
    [
        ("w1,w2,w3\n1,2,3", {}, "history_columns"),
        ("w,b\n1,2", {"intercept": False}, "history_has_b"),
        ("step,J\n99999999999,2", {}, "history_too_long"),
    ],
)
def test_a_history_of_another_model_is_refused(text, settings, code):
    with pytest.raises(Refusal, match=code):
        check(THREE_POINTS, text, **settings)


def test_a_match_at_a_guessed_stride_names_the_mistake_that_a_shorter_stride_would_hide():
    data = sample("linear")
    history = student_run(*data, 1e-5, 800, "linear", "double-gradient")
    finding = check(data, as_text(history[::100, 0]), 1e-5)
    assert (finding.outcome, finding.alignment.timing.stride) == ("match", 200)
    assert "double-gradient" in [candidate.causes[0] for candidate in finding.candidates]


def test_a_far_step_does_not_have_every_mistake_replayed_that_far():
    checkpoints = itertools.count()
    history = parse_history("step,J\n0,2.333\n400000,1200.5\n")
    finding = check_history(problem_of(*THREE_POINTS), RunSpec(1e-9), history, lambda: next(checkpoints))
    assert (finding.first_difference, finding.has_untried_mistakes) == (400_000, True)
    assert next(checkpoints) < 20_000
    with pytest.raises(Refusal, match="history_too_long"):
        check_history(problem_of(*THREE_POINTS), RunSpec(), parse_history("step,J\n0,2.3\n5000000,1\n"))
