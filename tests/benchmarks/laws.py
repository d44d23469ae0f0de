"""Laws in random units, fitted with no guess, beside SciPy's curve_fit from its default start.

Each argument is a cases.json that the law generator wrote.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from costfit_gui.core.lab.equations import with_equation
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.files.tables import ReadOptions, read_table

LEAST_SHARE_RIGHT, LONGEST_SECONDS, MEDIAN_SECONDS = 0.99, 3, 0.5


def compare(folder, case):
    """For costfit and then for curve_fit: whether it is right, and its seconds."""
    table = read_table(folder / case["file"], ReadOptions()).table
    lab = Lab(table).with_model(y=table.places[case["y"]])
    lab = with_equation(lab, case["options"][0].removeprefix("--equation="))
    started = time.perf_counter()
    problem = prepare(table, lab.model)
    record = results_and_record(problem, ResultsSpec(0), 0.5)[1]
    our_seconds = time.perf_counter() - started
    found = {f"results.parameters.{each.symbol}.value": each.estimate.value for each in record.parameters}
    is_right = all(
        abs(value - case["expect"][key]) <= case["tolerance"] * abs(case["expect"][key])
        for key, value in found.items()
    )

    rows, equation = problem.data.selection.training, problem.data.predictor

    def law(inputs, *values):
        return equation.formula.evaluate(
            dict(zip((*equation.inputs, *equation.names), (*inputs, *values), strict=True)), rows.y.shape
        )

    started = time.perf_counter()
    try:
        values = curve_fit(law, rows.inputs, rows.y, np.ones(len(equation.names)))[0]
    except RuntimeError:
        values = np.ones(len(equation.names))
    their_seconds = time.perf_counter() - started
    # Any form of the right curve counts for curve_fit.
    their_cost = np.mean((law(rows.inputs, *values) - rows.y) ** 2) / 2
    return is_right, our_seconds, their_cost <= 1.001 * problem.optimum.cost, their_seconds


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paths = map(Path, sys.argv[1:])
    found = np.array([compare(path.parent, case) for path in paths for case in json.loads(path.read_bytes())])
    for name, (right, seconds) in (("costfit", found.T[:2]), ("curve_fit", found.T[2:])):
        print(
            f"{name}: {right.sum():.0f} of {len(right)} right, "
            f"in a median of {1000 * np.median(seconds):.0f} ms and at most {1000 * seconds.max():.0f} ms"
        )
    right, seconds = found.T[:2]
    is_fast = seconds.max() < LONGEST_SECONDS and np.median(seconds) < MEDIAN_SECONDS
    sys.exit(not (right.mean() >= LEAST_SHARE_RIGHT and is_fast))
