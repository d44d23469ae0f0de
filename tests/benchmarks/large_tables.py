"""Bias and variance, and Choose a model under absolute error, beside the code of commit f3bae58.

Run it in a clone with `python -m tests.benchmarks.large_tables`. Each side runs in a process of its own.
"""

import json
import sys
from time import process_time

import costfit_gui  # noqa: F401  It limits BLAS to one thread, so it comes first.

# isort: split
import numpy as np
import scipy.optimize  # noqa: F401  Loading it is no part of the work.

from costfit_gui.core.bias_variance.sets import resample
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import study_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.choosing import candidates
from costfit_gui.core.results.spec import ResultsSpec
from tests.benchmarks.baseline import ROOT, baseline_code, output_of


def study(table):
    sets = resample(BiasVarianceSpec(source="table", repeats=40), table, ModelSpec((0,), 1))
    return [[each.train, each.test, each.variance] for each in study_of(sets).sweep.errors]


def choice(table):
    problem = prepare(table, ModelSpec((0,), 1, loss="absolute"))
    return [[each.training, each.validated] for each in candidates(problem, ResultsSpec(), "degree")]


# The work, its rows, its target, and the power that turns the baseline's errors into today's: RMSE into MSE.
CASES = {
    "Bias and variance, 40 sets": (study, 200_000, 4, 1),
    "Choose a model under absolute error": (choice, 100_000, 10, 2),
}


def timed(name):
    work, rows, *_ = CASES[name]
    random = np.random.default_rng(rows)
    t = random.uniform(0, 9, rows)
    table = Table.of_numbers(t=t, y=21 + 55 * np.exp(-0.4 * t) + random.normal(0, 2, rows))
    began = process_time()
    errors = work(table)
    return process_time() - began, errors


def main():
    is_met = True
    with baseline_code() as baseline:
        for name, (_work, rows, target, power) in CASES.items():
            (before, expected), (now, errors) = (output_of(__file__, each, name) for each in (baseline, ROOT))
            np.testing.assert_allclose(errors, np.power(expected, power), rtol=1e-6)
            print(
                f"{name}, {rows:,} rows: {now:.2f} s against {before:.1f} s, "
                f"{before / now:.1f}× (target {target}×)"
            )
            is_met &= before / now >= target
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(print(json.dumps(timed(sys.argv[1]))) if sys.argv[1:] else main())
