"""This module finds how many digits of its parameters are needed to reproduce a model's curve."""

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.problem import Fit

FAITHFULNESS = 1e-3
"""The written curve may be off by at most this share of y's standard deviation."""
OUT_OF_SIGHT = 1e6
"""A curve that misses the data by this many deviations has diverged, and its last digits say nothing."""


@np.errstate(all="ignore")
def faithful_values(problem: Fit, theta: Floats) -> tuple[list[float], int | None]:
    """Returns the parameters in the data's units, and the number of digits that reproduces the curve."""
    data, values = problem.data, (problem.to_data_units @ theta).tolist()
    inputs = data.selection.training.inputs[:, spread_out(len(data.rows.y), 60)]
    tried = [None, *range(5, 17)]
    thetas = (
        np.array([[rounded(value, digits) for value in values] for digits in tried])
        @ data.predictor.from_data_units.T
    )
    exact, spread = data.predictor.scores(theta, inputs), data.y_variance**0.5
    misses = np.abs(data.predictor.scores(thetas, inputs) - exact).max(axis=1)
    is_faithful = ~(misses > 0.9 * FAITHFULNESS * spread) | (np.abs(exact).max() > OUT_OF_SIGHT * spread)
    return values, tried[int(np.argmax(is_faithful))] if is_faithful.any() else 17
