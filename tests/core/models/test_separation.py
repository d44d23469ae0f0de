import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from tests.core.textbook import problem_of, sample


def is_separable(problem):
    """By a linear program: the most that the margins can add up to, with none of them negative."""
    signed = (problem.data.rows.design * (2 * problem.data.rows.y - 1)).T
    return -linprog(-signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1)).fun > 1e-6


@settings(max_examples=200)
@given(st.integers(0, 9999), st.integers(1, 3), st.integers(1, 2), st.booleans(), st.booleans())
def test_it_agrees_with_a_linear_program(seed, inputs, degree, intercept, has_ties):
    x, y = sample("logistic", 8 + seed % 25, inputs, seed)
    y[:2] = 0, 1
    problem = problem_of(
        x.round() if has_ties else x, y, model="logistic", degree=degree, intercept=intercept
    )
    assert problem.has_no_minimum == is_separable(problem)


@pytest.mark.parametrize("wild", [999, 99_999, -1e13, 1e20])
@pytest.mark.parametrize(("inputs", "degree"), [(1, 1), (2, 1), (2, 3), (2, 4), (3, 2)])
def test_one_wild_cell_changes_no_verdict(wild, inputs, degree):
    x, y = sample("logistic", 300, inputs)
    assert not is_separable(problem_of(x[:, 1:], y[1:], model="logistic", degree=degree))
    x[0, 0] = wild
    assert not problem_of(x, y, model="logistic", degree=degree, scaled=True).has_no_minimum
    assert problem_of(x, x.sum(axis=0) > inputs, model="logistic", degree=degree, scaled=True).has_no_minimum


@pytest.mark.parametrize("inputs", [1, 2])
def test_one_row_among_many_can_spoil_the_boundary(inputs):
    x = np.random.default_rng(0).normal(size=(inputs, 9000))
    y = x.sum(axis=0) > 0
    assert problem_of(x, y, model="logistic").has_no_minimum
    x[:, 1], y[1] = 1, False
    assert not problem_of(x, y, model="logistic").has_no_minimum


def test_a_rare_sign_that_always_means_one_class_leaves_no_minimum():
    x, y = sample("logistic", 9000)
    problem = problem_of([x[0], np.arange(9000) == 1], y, model="logistic")
    assert problem.has_no_minimum and problem.data.rows_on_boundary == 8999
