"""Advice never asks to change a part that the verdict calls right."""

import pytest

from costfit_gui.core.checking.candidates import candidates_for, pairs_of
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.words.checking.parts import fixes
from costfit_gui.words.checking.verdict import advice_sentence, fix_lines
from tests.core.checking.programs import run
from tests.core.checking.test_reasoning import LINE, check
from tests.core.textbook import as_text, problem_of, sample

IN_J = "Divide the sum over the rows by m in J.", "J = np.sum((f - y) ** 2) / (2 * m)"
IN_THE_UPDATE = (
    "Divide the sum over the rows by m in both derivatives.",
    "dw, db = np.mean((f - y) * x), np.mean(f - y)",
)


@pytest.mark.parametrize(
    ("bugs", "cost_factor", "expected"),
    [(["no-average"], 1, [IN_THE_UPDATE]), ([], 9, [IN_J]), (["no-average"], 9, [IN_J, IN_THE_UPDATE])],
)
def test_a_missing_average_is_mended_where_it_is_missing(bugs, cost_factor, expected):
    rows = run(*LINE, 0.002, 9, bugs) * [cost_factor, 1, 1]
    finding = check(LINE, as_text(rows, "J,w,b", ".6f"), RunSpec(0.002))
    assert advice_sentence(finding) == " ".join(words for words, _line in expected)
    assert fix_lines(finding) == [line for _words, line in expected]


@pytest.mark.parametrize(
    ("model", "settings"),
    [("linear", {}), ("linear", {"half": False}), ("linear", {"l2": 1.0}), ("logistic", {})],
)
def test_every_cause_has_a_fix_that_leaves_the_right_part_alone(model, settings):
    problem = problem_of(*sample(model), model=model, **settings)
    candidates = candidates_for(problem, RunSpec(0.01), has_cost=True)
    for candidate in [*candidates, *pairs_of(candidates)]:
        found = list(fixes(candidate, problem))
        assert found and all(words for words, _lines in found)
        text = " ".join(" ".join([words, *lines]) for words, lines in found)
        if candidate.has_right_cost:
            assert not any(each in text for each in ("m in J", ", in J", "of the loss", "J = ")), text
        if candidate.has_right_update:
            assert not any(each in text for each in ("derivative", "dw", "update")), text
