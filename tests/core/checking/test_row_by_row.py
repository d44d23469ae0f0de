"""A program that updates after every row, which is the slowest kind to replay."""

import numpy as np
import pytest

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.student_history.history import parse_history


@pytest.mark.parametrize("is_divided", [False, True])
@pytest.mark.parametrize(("m", "l2"), [(30, 3.0), (6000, 0.0)])
def test_it_is_named_with_a_penalty_and_on_many_rows(m, l2, is_divided):
    random = np.random.default_rng(m)
    x, alpha = random.uniform(0, 3, m), 0.01
    y, rate = 2 * x + random.normal(size=m), alpha / (m if is_divided else 1)
    w, b, lines = 0.0, 0.0, ["w,b", "0,0"]
    for _step in range(5):
        for one, target in zip(x, y, strict=True):
            error = w * one + b - target
            w, b = w - rate * (error * one + l2 / m * w), b - rate * error
        lines.append(f"{w:.12g},{b:.12g}")
    problem = prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, scaled=False, l2=l2))
    finding = check_history(problem, RunSpec(alpha=alpha), parse_history("\n".join(lines)))
    assert [each.causes for each in finding.candidates] == [("row-by-row",)]
