"""A run of 100,000 batches of 32, against scikit-learn's SGD over as many rows.

Run it with `python -m tests.benchmarks.batches`. Both sides shuffle the rows in every pass.
The last column is a second run, which finds its batches drawn, as it does while α is dragged.
"""

import sys
from itertools import product
from statistics import geometric_mean
from time import process_time

import costfit_gui  # noqa: F401  It sets the BLAS threads, so it comes before NumPy.

# isort: split
import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor

from costfit_gui.core.descent.leaps.shooting import batches_of_block
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.descent.update import batches_in_a_pass, shuffled_rows
from tests.core.textbook import problem_of, sample

TARGET, TRIES = 0.5, 3
ROWS, INPUTS, RUN = (1000, 10_000, 200_000), (2, 8), RunSpec(steps=100_000, batch_size=32)


def timed(work, *arguments):
    began = process_time()
    result = work(*arguments)
    return process_time() - began, result


def measure(model, row_count, inputs):
    x, y = sample(model, row_count, inputs)
    times = []
    for _ in range(TRIES):
        problem = problem_of(x, y, model=model, scaled=True)
        table = np.ascontiguousarray(problem.data.rows.design[:-1].T)
        batches_of_block.cache_clear()
        shuffled_rows.cache_clear()
        ours, trace = timed(run_to_end, problem, RUN)
        again, _trace = timed(run_to_end, problem, RUN)
        passes = round(trace.steps / batches_in_a_pass(problem, RUN))
        same = {"penalty": None, "learning_rate": "constant", "eta0": trace.update.alpha / RUN.batch_size}
        same |= {"max_iter": passes, "tol": None, "random_state": 0}
        rival = SGDRegressor(**same) if model == "linear" else SGDClassifier("log_loss", **same)
        times.append((timed(rival.fit, table, y)[0], ours, again))
    theirs, ours, again = 1e3 * np.min(times, axis=0)
    print(f"{model:9}{row_count:8,}{inputs:7}{theirs:16.0f}{ours:11.0f}{theirs / ours:7.2f}×{again:9.0f}")
    return theirs / ours


if __name__ == "__main__":
    print("             rows inputs scikit-learn ms costfit ms   ratio again ms")
    means = {
        model: geometric_mean([measure(model, *shape) for shape in product(ROWS, INPUTS)])
        for model in ("linear", "logistic")
    }
    for model, mean in means.items():
        print(f"Geometric mean, {model}: {mean:.2f}×")
    print(f"Geometric mean: {geometric_mean(means.values()):.2f}× (target {TARGET}×)")
    sys.exit(int(geometric_mean(means.values()) < TARGET))
