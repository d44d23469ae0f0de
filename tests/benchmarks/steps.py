"""Steps a second against the textbook vectorized NumPy loop, with every step recorded by both.

Run it with `python -m tests.benchmarks.steps`. Preparing the problem is reported apart, as the window
does it once for many runs.
"""

import sys
from time import process_time

import costfit_gui  # noqa: F401  It sets the BLAS threads, so it comes before NumPy.

# isort: split
import numpy as np
from numpy._core._multiarray_umath import __cpu_features__ as cpu_features

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec

ALPHA = 1e-5  # So small that neither loop converges.
ROUNDS = 7
LOG_LOSS_TARGET = 2.5 if cpu_features.get("AVX512_SKX") else 1.3
# The model, its rows, the textbook's steps, our steps, and the ratio to reach.
CASES = [
    ("linear", 47, 20_000, 50_000, 1.5),
    ("linear", 1_000_000, 30, 50_000, 500),
    ("logistic", 1_000_000, 12, 40, LOG_LOSS_TARGET),
]


def textbook(model, x, y, steps):
    design, m = np.column_stack([x, np.ones(len(x))]), len(y)
    theta, thetas, costs = np.zeros(2), [], []
    began = process_time()
    for _step in range(steps):
        if model == "linear":
            error = design @ theta - y
            cost = np.sum(error**2) / (2 * m)
        else:
            f = 1 / (1 + np.exp(-(design @ theta)))
            cost = -np.sum(y * np.log(f) + (1 - y) * np.log(1 - f)) / m
            error = f - y
        thetas.append(theta)
        costs.append(cost)
        theta = theta - ALPHA * (design.T @ error) / m
    return (process_time() - began) / steps, costs


def ours(problem, steps):
    began = process_time()
    trace = run_to_end(problem, RunSpec(ALPHA, steps))
    return (process_time() - began) / trace.steps, trace.costs


def measure(model, rows, their_steps, our_steps, target):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    y = 2 * x + 1 + random.logistic(size=rows)
    y = y if model == "linear" else (y > 0).astype(float)
    began = process_time()
    problem = prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, model, scaled=False))
    preparing = process_time() - began

    their_time = our_time = np.inf
    for _round in range(ROUNDS):  # Interleaved and best-of, so that a busy machine slows both alike.
        seconds, their_costs = textbook(model, x, y, their_steps)
        their_time = min(their_time, seconds)
        seconds, our_costs = ours(problem, our_steps)
        our_time = min(our_time, seconds)
    np.testing.assert_allclose(our_costs[:their_steps], their_costs, rtol=1e-10)

    ratio = their_time / our_time
    print(
        f"{model:8} {rows:>9,} rows: textbook {their_time * 1e6:9,.1f} µs, ours {our_time * 1e6:8,.1f} µs, "
        f"{ratio:7,.1f}× (target {target}×); prepared in {preparing * 1e3:,.0f} ms"
    )
    return ratio >= target


if __name__ == "__main__":
    results = [measure(*case) for case in CASES]
    sys.exit(0 if all(results) else 1)
