import numpy as np
import pytest

from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.refusal import Refusal


@pytest.mark.parametrize(("kind", "truth"), [("line", [2, 1]), ("curve", [0.1, -1.5, 6, 1])])
def test_a_fit_finds_the_truth_and_the_noise(kind, truth):
    table, model = generate(Recipe(kind, 50_000, 0.5, 3))
    x, y = (column.values for column in table.columns)
    assert np.polyfit(x, y, model.degree) == pytest.approx(truth, rel=0.02)
    assert np.std(y - np.polyval(truth, x)) == pytest.approx(0.5, rel=0.02)
    assert max(len(repr(value)) for value in y.tolist()) <= 6


def test_classes_are_even_and_overlap_only_with_noise():
    table, model = generate(Recipe("classes", 2000, 0, 1))
    x1, x2, y = (column.values for column in table.columns)
    assert y.sum() == 1000
    assert np.array_equal(y, x1 + x2 > 10.005)
    assert prepare(generate(Recipe("classes", 200, 2, 1))[0], model).optimum is not None


def test_a_recipe_gives_the_same_numbers_everywhere():
    """Handouts depend on these staying as they are."""
    tables = [generate(Recipe(kind, 3, 1.0, 7))[0] for kind in ("line", "curve", "classes")]
    assert [[column.values.tolist() for column in table.columns] for table in tables] == [
        [[1.67, 3.57, 7.56], [6.031, 7.674, 16.153]],
        [[1.67, 3.57, 7.56], [8.993, 7.387, 3.871]],
        [[4.99, 9.28, 7.32], [5.01, 3.21, 1.97], [0.0, 1.0, 0.0]],
    ]


@pytest.mark.parametrize("settings", [{"size": 1}, {"size": 10**7}, {"noise": float("nan")}, {"seed": -1}])
def test_a_recipe_out_of_range_is_refused(settings):
    with pytest.raises(Refusal):
        Recipe(**settings)
