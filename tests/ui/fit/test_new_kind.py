"""A kind of model from outside the package works in the window."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from tests.root_model import root_model  # noqa: F401

pytestmark = pytest.mark.usefixtures("root_model")


def test_it_is_chosen_run_and_given_its_results(student, tmp_path):
    x = np.arange(1.0, 13)
    y = np.sqrt(3 * x + 2) + np.cos(5 * x) / 20
    np.savetxt(tmp_path / "a.csv", np.column_stack([x, y]), delimiter=",", header="x,y", comments="")
    student.services.opener.open_path(tmp_path / "a.csv")
    student.settle()
    student.set("model", "Square root")
    student.run_to_end()
    right = curve_fit(lambda x, a, c: np.sqrt(a * x + c), x, y, (1, 1))[0]
    assert "Converged" in student.status
    assert student.runner.frame.snapshot.readout[:2] == pytest.approx(right, rel=1e-3)
    for name in ("step", "rows", "loss"):
        assert student.panel(name).isVisible()
    student.menu("workspace:results")
    assert [row[0].text for row in student.panel("parameters").table.sheet.rows[1:]] == ["a", "c"]
