"""Lists default runs, Compare α and Sweep by how long they take, under each loss, optimizer and batch size.

Run it with `python -m tests.benchmarks.survey_runs [PATTERN]`, which times the cases whose names match.
A case is cut off at five times its limit, and its wait (~) is then estimated from the share that was done.
"""

import re
import sys
from functools import cache
from itertools import product
from time import process_time

import costfit_gui  # noqa: F401  It sets the BLAS threads, so it comes before NumPy.

# isort: split
import numpy as np

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.experiments import SWEEP_POINTS, compare_alphas, sweep_alphas
from costfit_gui.core.descent.optimizers import OPTIMIZERS
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import descend
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal

PATIENCE = 5
LIMITS = {1000: 1.0, 200_000: 5.0}
Y, TWO_CLASSES, FOUR_CLASSES, SIGMA, WIDE = 50, 51, 52, 53, tuple(range(50))
LOGISTIC, SOFTMAX = {"model": "logistic", "y": TWO_CLASSES}, {"model": "softmax", "y": FOUR_CLASSES}
MODELS = {
    **{loss: {"loss": loss} for loss in ("squared", "relative", "absolute", "huber", "typed")},
    "weighted": {"sigma": SIGMA},
    "L1": {"l1": 50},
    "validated": {"validation_fraction": 0.2},
    "logistic": LOGISTIC,
    "logistic L1 L2": LOGISTIC | {"l1": 5, "l2": 5},
    "softmax": SOFTMAX,
    "equation": {"model": "equation", "equation": "a*exp(k*x0) + c*x1"},
    "wide squared": {"x": WIDE},
    "wide huber": {"x": WIDE, "loss": "huber"},
    "wide logistic": LOGISTIC | {"x": WIDE},
}
WAYS = {name: {"optimizer": name} for name in OPTIMIZERS} | {
    "decay": {"decay": 0.01},
    "mistake": {"mistake": "frozen-b"},
}


class Overdue(Exception):
    pass


@cache
def problem_of(rows, model):
    random = np.random.default_rng(0)
    x = random.normal(size=(50, rows)) + random.normal(size=rows) / 2
    z = x[0] - x[1] / 2 + x[2:].sum(axis=0) / 50 + random.logistic(size=rows)
    columns = {f"x{n}": each for n, each in enumerate(x)} | {"y": z + 30, "two": z > 0.5}
    columns |= {"four": np.digitize(z, [-1, 0, 2]), "sigma": random.uniform(0.5, 2, rows)}
    table = Table.of_numbers(**{name: each.astype(float) for name, each in columns.items()})
    return prepare(table, ModelSpec(**{"x": (0, 1), "y": Y} | MODELS[model]))


def whole_run(problem, run, checkpoint):
    for trace in descend(problem, run, checkpoint):
        yield trace.steps / trace.update.step_limit, f"at step {trace.steps:,}"
    yield 1, f"{diagnose(trace, checkpoint).cause} at step {trace.steps:,}"


def sweep(problem, run, checkpoint):
    for count, point in enumerate(sweep_alphas(problem, run, checkpoint), 1):
        yield count / SWEEP_POINTS, f"{count} values of α, for {point.step_limit:,} steps"


def compare(problem, run, checkpoint):
    yield 1, ", ".join(each.character for each in compare_alphas(problem, run, checkpoint))


def timed(work, problem, run, limit):
    """Returns the wait, whether it is only an estimate, and how far the work got."""
    began, share, outcome = process_time(), 0, ""

    def checkpoint():
        if process_time() > began + PATIENCE * limit:
            raise Overdue

    try:
        for progress in work(problem, run, checkpoint):
            share, outcome = progress
    except Overdue:
        return (process_time() - began) / (share or 1), True, outcome
    return process_time() - began, False, outcome


def main():
    pattern, found = sys.argv[1] if len(sys.argv) > 1 else "", []
    for rows, model, work, way, batch in product(
        LIMITS, MODELS, (whole_run, sweep, compare), WAYS, (0, 1, 32)
    ):
        name = f"{work.__name__}, {rows} rows, {model}, {way}, batch {batch or 'all'}"
        is_repeat = (way == "newton" and batch) or (work is compare and (batch or way != "plain"))
        if is_repeat or not re.search(pattern, name):
            continue
        try:
            run = RunSpec(batch_size=batch, **WAYS[way])
            wait, is_estimate, outcome = timed(work, problem_of(rows, model), run, LIMITS[rows])
        except Refusal:  # Such as Newton's method with L1.
            continue
        found.append((wait, f"{'~' * is_estimate}{wait:.2f} s", name, outcome, wait > LIMITS[rows]))
    for _wait, shown, name, outcome, is_missed in sorted(found, reverse=True):
        print(f"{shown:>11} {'MISSED' * is_missed:6} {name:62} {outcome}")
    missed = sum(each[-1] for each in found)
    print(f"{missed} of {len(found)} cases take over 1 s on 1,000 rows, or over 5 s on 200,000.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
