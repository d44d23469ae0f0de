"""Marks depend on these draws, and NumPy does not promise that its Generator keeps its streams.

If one of these fails after an upgrade of NumPy, saved work would get other numbers: do not change the values.
"""

import numpy as np
import pytest

from costfit_gui.core.bias_variance.sets import resample, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from tests.core.textbook import problem_of, table_of

X = np.arange(12.0)


def test_the_test_rows():
    linear = problem_of(X, X**2, test_fraction=0.25, split_seed=7)
    classes = problem_of(X, X % 2, model="logistic", test_fraction=0.34, split_seed=7)
    assert linear.data.selection.test.indices.tolist() == [4, 6, 10]
    assert classes.data.selection.test.indices.tolist() == [1, 3, 4, 6]


def test_the_batches():
    rule = Update(problem_of(X, X**2), RunSpec(batch_size=5, seed=3))
    assert [rule.batch_at(step).tolist() for step in (0, 2, 3)] == [
        [11, 7, 2, 10, 0],
        [3, 8],
        [0, 4, 11, 1, 2],
    ]


def test_the_simulated_sets():
    batch = simulate(BiasVarianceSpec(points=3, spacing="random", seed=5)).batch(range(60, 61))
    assert batch.inputs.ravel() == pytest.approx([0.18625558, 0.40998565, 0.71486032])
    assert batch.y.ravel() == pytest.approx([0.71529842, 1.01337904, -0.85434786])
    assert batch.test_y[0, :2] == pytest.approx([-0.28954814, -0.02166329])


def test_the_resampled_sets():
    sets = resample(BiasVarianceSpec(seed=5), table_of(X, X**2), ModelSpec((0,), 1))
    assert sets.drawn(2).tolist() == [9, 2, 8, 5, 0, 7, 6, 8, 5, 0, 6, 5]


def test_the_probes_that_give_a_typed_function_its_alpha():
    assert prepare_function(FunctionSpec("w^4 + b^2", (-2, 3))).largest_curvature == pytest.approx(64.360414)
