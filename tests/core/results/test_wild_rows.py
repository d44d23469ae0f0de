"""Rows that were spoilt on purpose are named, and ordinary scatter is not."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.results.wild_rows import wild_rows
from tests.core.textbook import problem_of, sample


def line(count, seed=0):
    random = np.random.default_rng(seed)
    x = np.linspace(1, 10, count)
    return x, 2 * x + random.normal(0, 0.5, count)


def named(x, y, **model):
    wild = wild_rows(problem_of(x, y, scaled=True, **model))
    return wild and wild.rows.tolist()


@given(
    st.integers(12, 3000),
    st.integers(0, 99),
    st.sampled_from([-999, -99, 9999]),
    st.sampled_from([1e-9, 1, 1e9]),
)
def test_sentinels_are_named_however_many_hide_each_other(count, seed, sentinel, unit):
    x, y = line(count, seed)
    random = np.random.default_rng(seed)
    spoilt = np.sort(random.choice(count, random.integers(1, count // 5), replace=False))
    y[spoilt] = sentinel
    assert named(x, y * unit) == spoilt.tolist()


@pytest.mark.parametrize("model", [{}, {"degree": 3}, {"loss": "huber"}, {"test_fraction": 0.3}])
def test_a_slip_that_is_within_the_range_of_y_is_named(model):
    x, y = line(40)
    y[5] = 19
    assert named(x, y, **model) == [5]


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_an_input_far_from_all_the_others_is_named_with_its_column(model):
    x, y = sample(model, 50, inputs=2)
    x[1, 7] = 400
    wild = wild_rows(problem_of(x, y, model=model, scaled=True))
    assert (wild.rows.tolist(), wild.columns) == ([7], (1,))


@pytest.mark.parametrize("row", range(12))
def test_an_extra_zero_in_x_is_named_with_its_cell(row):
    x = np.arange(1.0, 13) * 50
    y = 0.02 * x + np.random.default_rng(row).normal(0.4, 0.1, 12)
    x[row] *= 10
    wild = wild_rows(problem_of(x, y, scaled=True))
    assert wild.rows.tolist() == [row] and 0 in wild.columns


def test_a_diodes_steep_end_is_not_wild():
    x = np.linspace(0, 0.75, 16)
    assert named(x, 1e-6 * np.exp(x / 0.045) + np.random.default_rng(0).normal(0, 0.002, 16)) is None


@pytest.mark.parametrize("loss", [None, "relative"])
def test_the_largest_of_many_decades_are_not_wild(loss):
    x = np.linspace(780, 1356, 13)
    y = 1e-3 * np.exp(10_700 / (x - 500) + np.random.default_rng(0).normal(0, 0.05, 13))
    assert named(x, y, model="equation", equation="a*exp(B/(x1 - c))", loss=loss) is None


def test_the_one_row_that_decides_a_slope_is_named():
    assert named([8, 8, 8, 8, 8, 8, 8, 19], [6.6, 5.8, 7.7, 8.8, 8.5, 7, 5.3, 12.5]) == [7]


def test_a_wild_row_of_an_equation_is_named():
    x = np.linspace(0, 5, 30)
    y = 3e-9 * np.exp(-x / 2) * (1 + 0.01 * np.cos(9 * x))
    y[20] = 2e-9
    assert named(x, y, model="equation", equation="a*exp(-x1/k)") == [20]


@pytest.mark.parametrize("count", [6, 10, 20, 100])
def test_normal_scatter_is_hardly_ever_named(count):
    assert sum(named(*line(count, seed)) is not None for seed in range(100)) <= 1


@pytest.mark.parametrize(
    "curve", [lambda x: np.exp(x / 3), np.log, np.square, lambda x: 3 * x + 1, np.ones_like]
)
def test_the_ends_of_a_curve_and_the_rounding_of_a_perfect_fit_are_not_wild(curve):
    x = np.linspace(1, 10, 25)
    assert named(x, curve(x)) is None


SHAPES = {
    "wave": lambda u, random: np.sin(2 * np.pi * random.uniform(0.6, 2.5) * u + random.uniform(0, 6)),
    "knee": lambda u, random: np.minimum(u / random.uniform(0.15, 0.8), 1),
    "step": lambda u, random: np.tanh((u - random.uniform(0.1, 0.9)) * random.uniform(4, 15)),
    "peak": lambda u, random: np.exp(-(((u - random.uniform()) / random.uniform(0.1, 0.3)) ** 2)),
    "rise": lambda u, random: 1 - np.exp(-u * random.uniform(3, 15)),
}


def curved(shape, seed):
    random = np.random.default_rng(seed)
    u = np.linspace(0, 1, random.choice([40, 60, 150]))
    y = SHAPES[shape](u, random)
    return 100 * u, y + random.choice([0.003, 0.02, 0.05]) * np.ptp(y) * random.normal(size=len(u))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_model_of_the_wrong_shape_hardly_ever_makes_a_clean_row_wild(shape):
    assert sum(named(*curved(shape, seed), degree=1 + seed % 3) is not None for seed in range(100)) <= 1


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("row", [0, 17, 39])
def test_a_gross_slip_is_named_under_a_model_of_the_wrong_shape(shape, row):
    x, y = curved(shape, row)
    y[row] += 8 * np.ptp(y)
    assert named(x, y) == [row]


def test_a_slip_where_a_curve_is_level_is_named_beside_its_steep_end():
    x = np.linspace(10, 70, 31)
    y = 0.611 * np.exp(17.27 * x / (x + 237.3)) + np.random.default_rng(0).normal(0, 0.02, 31)
    y[12] += 3
    assert named(x, y) == [12]
