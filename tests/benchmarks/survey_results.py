"""Lists everything that rests on an exact minimum by how long a student waits for it.

Run it with `python -m tests.benchmarks.survey_results [ROWS [PATTERN]]`. PATTERN picks cases by their names.
"""

import re
import sys
from dataclasses import replace
from functools import cache, partial
from time import perf_counter, process_time

import costfit_gui  # noqa: F401  It limits BLAS to one thread, so it comes first.

# isort: split
import numpy as np
import scipy.optimize  # noqa: F401  Loading it is no part of the work.

from costfit_gui.core.bias_variance.sets import resample
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import study_of
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.choosing import candidates, sweeps_of
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import Definition, ResultsSpec

PATIENCE = 2
"""A case is given up after this many times its limit."""
INPUTS, NUMBER, TWO_CLASSES, FOUR_CLASSES, SIGMA, FIVE, FIFTY = range(50), *range(50, 56)
SHAPES = {
    "one input": {"x": (0,), "degree": 3},
    "correlated": {"x": tuple(INPUTS[:8])},
    "wide": {"x": tuple(INPUTS)},
    "164 terms": {"x": tuple(INPUTS[:8]), "degree": 3},
    "categories": {"x": (0, 1, FIVE)},
    "weights": {"x": (0, 1, 2), "sigma": SIGMA},
    "held out": {"x": (0, 1, 2), "validation_fraction": 0.2, "test_fraction": 0.2},
}
LOSSES = {name: {"loss": name} for name in ("squared", "relative", "absolute", "huber", "typed")}
KINDS = {
    **LOSSES,
    "logistic": {"model": "logistic", "y": TWO_CLASSES},
    "softmax": {"model": "softmax", "y": FOUR_CLASSES},
}
EQUATION = "a + c*exp(k*x0)"
MODELS = {
    **{f"{kind}, {shape}": KINDS[kind] | SHAPES[shape] for kind in KINDS for shape in SHAPES},
    **{
        f"{kind} with {penalty}, {shape}": KINDS[kind] | SHAPES[shape] | {penalty: 10}
        for penalty, kinds in {"l2": KINDS, "l1": ("squared", "logistic", "softmax")}.items()
        for kind in kinds
        for shape in ("one input", "wide")
    },
    **{
        f"equation, {name}": {"model": "equation", "equation": EQUATION, "x": (0,)} | loss
        for name, loss in LOSSES.items()
    },
}
STUDIES = {
    "degree": {},
    "degree with l2": {"l2": 1},
    "l2": {"against": "l2"},
    "points": {"against": "points"},
    "step": {"against": "step"},
    "equations": {"equation": f"a + c*x0; {EQUATION}"},
}


@cache
def table_of(rows):
    random = np.random.default_rng(rows)
    x = random.uniform(-1, 1, (len(INPUTS), rows)) * 0.6 + random.uniform(-1, 1, rows)
    five, sigma = random.integers(5, size=rows), random.uniform(0.5, 2, rows)
    z = np.exp(0.8 * x[0]) + x[1] - x[2] + 0.05 * x[3:].sum(axis=0) + 0.1 * five
    table = Table.of_numbers(
        **{f"x{index}": x[index] for index in INPUTS},
        y=20 + z + 0.3 * sigma * random.standard_t(6, rows),
        two=1.0 * (z + random.logistic(size=rows) > 1),
        four=1.0 * np.digitize(z + random.logistic(size=rows), [0, 1.5, 3]),
        sigma=sigma,
    )
    words = Column("five", np.full(rows, np.nan), five.astype(np.int32), tuple("ABCDE"))
    fifty = Column("fifty", 1.0 * random.integers(50, size=rows))
    return replace(table, columns=(*table.columns, words, fifty))


def jobs_of(table, spec):
    """Yields the name of each job, and a function that does it, given the prepared fit and a checkpoint."""

    def results(**settings):
        return lambda fit, check: results_and_record(fit, ResultsSpec(**settings), 0.5, check)

    yield "Results", results(derived=(Definition.of("twice = 2*b"),))
    for swept in sweeps_of(spec):
        yield f"choose {swept}", lambda fit, check, by=swept: list(candidates(fit, ResultsSpec(), by, check))
        if swept in ("l1", "l2") and spec.loss is None:
            yield (
                f"path {swept}",
                lambda fit, check, by=swept: list(kind_of(spec).weight_path(fit, by, check)),
            )
    if len(spec.x) == 1 and spec.model != "softmax":
        yield "5 groups", results(each=FIVE)
        yield "50 groups", results(each=FIFTY)
        yield "x from y", results(folds=0, levels=(0.6 if spec.has_classes else 22,))
    if spec.loss is None and spec.model in ("linear", "logistic") and not (spec.l1 or spec.l2 or spec.sigma):
        for name, settings in STUDIES.items():
            if name != "equations" or not spec.has_classes:
                yield f"study {name}", partial(study, BiasVarianceSpec(degree=spec.degree, **settings))


def study(spec, fit, checkpoint):
    return study_of(resample(spec, fit.data.table, fit.data.spec), None, checkpoint)


def timed(work, patience, *arguments):
    """Returns the seconds that the work takes, its longest time without a checkpoint, and its outcome."""
    began = last = process_time()
    longest, due = 0.0, 0.0

    def checkpoint():
        nonlocal last, longest, due
        if perf_counter() < due:  # Reading the processor's time takes too long to do at every checkpoint.
            return
        due = perf_counter() + 0.005
        longest, last = max(longest, process_time() - last), process_time()
        if last - began > patience:
            raise TimeoutError("given up")

    try:
        outcome = work(*arguments, checkpoint)
    except (Refusal, TimeoutError) as error:
        outcome = error.with_traceback(None)
    return process_time() - began, max(longest, process_time() - last), outcome


def survey(rows, limit, pattern):
    table = table_of(rows)
    for model, settings in MODELS.items():
        spec = ModelSpec(**{"y": NUMBER} | settings)
        jobs = [(f"{model}: {name}", job) for name, job in jobs_of(table, spec)]
        jobs = [each for each in jobs if re.search(pattern, each[0])]
        if jobs or re.search(pattern, f"{model}: prepare"):
            *times, fit = timed(prepare, PATIENCE * limit, table, spec)
            yield *times, f"{model}: prepare", fit if isinstance(fit, Exception) else ""
        for name, job in () if not jobs or isinstance(fit, Exception) else jobs:
            *times, outcome = timed(job, PATIENCE * limit, fit)
            refusal = outcome[0].no_folds or "" if isinstance(outcome, tuple) else ""
            yield *times, name, outcome if isinstance(outcome, Exception) else refusal


def main(rows=None, pattern=""):
    misses = 0
    for count in [int(rows)] if rows else [1000, 200_000]:
        limit = 1 if count <= 1000 else 5
        cases = sorted(survey(count, limit, pattern), key=lambda each: -each[0])
        misses += (missed := sum(seconds > limit for seconds, *_others in cases))
        print(f"{count:,} rows: {missed} of {len(cases)} cases miss {limit} s\n  Wait  Pause")
        for seconds, pause, name, note in cases:
            print(f"{seconds:6.2f} {pause:6.2f}  {name}  {note}")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
