import ast
from pathlib import Path
from string import Formatter

import numpy as np

from costfit_gui import core
from costfit_gui.core.spec import Leg, ModelSpec, RunSpec
from costfit_gui.words.refusals import SENTENCES
from costfit_gui.words.runs import equation, settings_summary
from tests.core.textbook import problem_of, sample


def test_every_refusal_in_the_core_has_a_sentence_that_its_details_fill():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(core.__file__).parent.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    refusals = [call for call in calls if getattr(call.func, "id", "") == "Refusal"]
    assert len(refusals) > 20
    for call in refusals:
        for code in (
            node.value for node in ast.walk(call.args[0]) if isinstance(getattr(node, "value", 0), str)
        ):
            wanted = {name for _text, name, *_format in Formatter().parse(SENTENCES[code]) if name}
            assert wanted <= {keyword.arg for keyword in call.keywords}, code


def test_equations():
    curve = problem_of(*sample("linear", inputs=2), degree=2)
    parameters = np.array([-1.5, 2, 3, -4, 5, -6])
    assert equation(curve, parameters) == "y = −1.5·x1 + 2·x2 + 3·x1² − 4·x1·x2 + 5·x2² − 6"
    assert equation(curve, parameters, most_terms=2) == "y = −1.5·x1 + 2·x2 + … − 6"
    classes = problem_of(*sample("logistic"), model="logistic", intercept=False)
    assert equation(classes, np.array([0.5])) == "P(y = 1) = sigmoid(0.5·x1)"


def test_a_wrong_run_is_labelled_first():
    run = RunSpec(mistake="frozen-b", legs=(Leg(3, 0.5),))
    assert (
        settings_summary(ModelSpec(l2=2.0), run, 0.1)
        == "WRONG: b never updated, α = 0.5 → 0.1, scaled, λ = 2"
    )
