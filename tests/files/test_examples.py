import pytest

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.files.examples import EXAMPLES, example_lab

ROWS = {"three-points": 3, "five-houses": 5, "houses": 47, "study-hours": 40, "curved-classes": 160}
ROWS |= {"two-minima": 5, "penguins": 344, "concrete": 1030, "diffusion": 11, "avrami": 20, "stack-loss": 21}


@pytest.mark.parametrize("key", EXAMPLES)
def test_the_first_run_of_an_example_converges_unless_its_point_is_that_it_does_not(key):
    lab = example_lab(key)
    assert lab.table.row_count == ROWS[key]
    verdict = diagnose(run_to_end(prepare(lab.table, lab.model), lab.fit_runs.current))
    others = {
        "five-houses": "unscaled",
        "two-minima": "local",
        "avrami": "best_found",
        "diffusion": "best_found",
    }
    assert verdict.cause == others.get(key, "unique")


def test_a_unit_that_looks_like_a_negative_sum_of_money_is_a_unit():
    size, price, origin = example_lab("houses").table.columns
    assert (size.label, price.label) == ("size (1000 ft²)", "price ($1000)")
    assert [origin.cell(row) for row in range(47)].count("course") == 5
