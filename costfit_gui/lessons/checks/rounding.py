"""Finds out what rounding does to a right answer, by computing it again from slightly moved inputs.

Another processor adds numbers in another order. That changes a result about as much as moving each input by
a few units in its last place does.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.data.formulas import rows_in_use, rows_where
from costfit_gui.core.data.table import Column
from costfit_gui.core.descent.snapshot import Snapshot
from costfit_gui.core.lab.lab import Lab
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.format.lesson import Query

LAST_PLACE = float(np.finfo(np.float64).eps)
UNITS_MOVED = (2, 4, 8, 16, 32, 64)
"""For each trial, the most that an input moves, in units of its last place."""
NOISE = 1e-10
"""A value below this share of its quantity's usual size may be nothing but rounding error."""
CONVERGED_WITHIN = 1e-4
"""The parameters of a converged run are within this share of those of the minimum."""
CLEAR_OF_NOISE = 1e4 * NOISE
"""A value that is more than y or θ moving by this share could make is no noise, and needs no trial."""

Compute = Callable[[PageRun, Query], float]


def nudged_runs(page_run: PageRun) -> Iterator[PageRun]:
    """Yields copies of the page with inputs perturbed in their last digits, the same at every call."""

    def nudged(seed: int) -> PageRun:
        lab = _nudged_lab(page_run, np.random.RandomState(seed), UNITS_MOVED[seed] * LAST_PLACE)
        return PageRun(lab, page_run.workspace, page_run.checkpoint)

    return (page_run.kept(("nudged", seed), partial(nudged, seed)) for seed in range(len(UNITS_MOVED)))


def _nudged_lab(page_run: PageRun, random: "np.random.RandomState", share: float) -> Lab:
    def moved(*values: float) -> tuple[float, ...]:
        return tuple(_perturbed(np.array(values), random, share).tolist())

    lab, spec = page_run.lab, page_run.lab.bias_variance
    if page_run.workspace == "fit" or spec.source == "table":
        columns = lab.model.x if lab.model.has_classes else lab.model.columns
        lab = _with_perturbed_columns(lab, columns, random, share)
    if page_run.workspace == "bias_variance":
        return lab.with_study(noise=moved(spec.noise)[0], x_range=moved(*spec.x_range))
    alpha, start = page_run.run.alpha, page_run.run.start
    if page_run.workspace == "function":  # It has no data, from which an automatic α or start would follow.
        first = page_run.at(0)
        alpha, start = first.alpha, tuple(first.theta)
    return lab.with_run(page_run.workspace, alpha=alpha and moved(alpha)[0], start=start and moved(*start))


def _perturbed(values: Floats, random: "np.random.RandomState", share: float) -> Floats:
    """Perturbs each value by up to `share` of itself. Equal values stay equal, as they may name a group."""
    distinct, places = np.unique(values, return_inverse=True)
    moved: Floats = (distinct * (1 + share * random.uniform(-1, 1, len(distinct))))[places]
    return moved


def _with_perturbed_columns(
    lab: Lab, chosen: tuple[int, ...], random: "np.random.RandomState", share: float
) -> Lab:
    """Perturbs the chosen columns. The same rows stay in use, even those on the edge of the row filter."""
    table = lab.table
    columns = tuple(
        replace(each, values=_perturbed(each.values, random, share))
        if place in chosen and not each.words
        else each
        for place, each in enumerate(table.columns)
    )
    excluded = ~rows_in_use(table, lab.model.where)
    conditions: dict[str, Any] = {"where": ""}
    for name, way in lab.model.held_out.items():
        if way.where:
            columns += (Column(f"is {name} row", rows_where(table, way.where).astype(np.float64)),)
            conditions[f"{name}_where"] = f"[is {name} row] == 1"
    return replace(
        lab, table=replace(table, columns=columns, excluded=excluded), model=replace(lab.model, **conditions)
    )


def _most_noise(page_run: PageRun, query: Query) -> float:
    """Returns a size that rounding error in this quantity stays far below, or infinity if none is known."""
    check = query.check
    if check == "alpha-limit" or check.endswith("-accuracy"):
        return 0.0
    if page_run.workspace != "fit" or not (problem := page_run.regression).has_bounded_curvature:
        return np.inf
    if check == "standard-error":  # It is 0 only for a perfect fit.
        return 0.0 if problem.optimum and problem.optimum.cost > problem.zero_cost else np.inf
    if check.endswith(("-rmse", "-mse")) or (check == "best-cost" and problem.is_quadratic):
        residual = CLEAR_OF_NOISE * float(np.abs(problem.data.rows.y).max())
        return residual if check.endswith("-rmse") else residual**2
    is_slope = check.startswith("slope") and query.step is not None  # A slope is 0 where a run converges.
    if problem.data.loss.has_kink or not (is_slope or check in ("cost", "w", "b", "parameter")):
        return np.inf
    move = CLEAR_OF_NOISE * np.linalg.norm(np.maximum(_reached(page_run.at(query.step)), problem.scales))
    if is_slope or check == "cost":
        return float(problem.largest_curvature * (move if is_slope else move**2))
    return float(np.abs(problem.to_data_units).max() * move)


def _reached(snapshot: Snapshot) -> Floats:
    """Returns the largest size that each parameter has had up to this step."""
    return np.asarray(np.abs(snapshot.trace.thetas[: snapshot.step + 1]).max(axis=0))


@np.errstate(all="ignore")
def zero_margin(value: float, compute: Compute, page_run: PageRun, query: Query, *, has_step: bool) -> float:
    """Returns the possible size of rounding error if the value is only such error around 0, and else 0."""
    if abs(value) > _most_noise(page_run, query):
        return 0.0
    if has_step:
        return _zero_margin_in_run(value, compute, page_run, query)
    if query.check == "expectation":
        margin = NOISE * float(np.abs(typed_distribution(page_run.lab.bias_variance.values).values).max())
    elif page_run.workspace == "bias_variance":  # These are squared errors, and a constant fit has the most.
        margin = NOISE**2 * page_run.study.degrees.errors[0].test
    elif page_run.workspace == "fit":
        model = page_run.lab.model
        columns = model.x if model.has_classes else model.columns[-1:]
        lab = _with_perturbed_columns(page_run.lab, columns, np.random.RandomState(0), 100 * NOISE)
        margin = abs(compute(PageRun(lab, "fit", page_run.checkpoint), query) - value) / 1000
    else:
        margin = 0.0
    return margin if abs(value) <= margin else 0.0


def _zero_margin_in_run(value: float, compute: Compute, page_run: PageRun, query: Query) -> float:
    """Returns `zero_margin` for a quantity at one step of a run.

    The quantity's scale is how much it changes when the parameters move by their own size.
    """
    snapshot = page_run.at(query.step)

    def change(moves: Floats) -> float:
        signs = (-1.0) ** np.arange(len(moves))
        here, *others = (
            compute(page_run.variant(start=tuple((snapshot.theta + each).tolist())), replace(query, step=0))
            for each in (0, moves, signs * moves)
        )
        return max(abs(each - here) for each in others)

    reached = _reached(snapshot)
    usual = np.maximum(reached, page_run.problem.scales)
    margin = change(NOISE * usual)
    if query.check.startswith("slope") and query.step is None and page_run.verdict.status == "converged":
        is_flat = abs(value) <= change(CONVERGED_WITHIN * usual)
        return max(margin, 10 * abs(value)) if is_flat else 0.0
    if not abs(value) <= margin:
        return 0.0
    # A tiny α gives tiny parameters that are no noise: they are all that the run reached, and hold steady.
    is_noise = abs(value) <= change(NOISE * reached) or any(
        abs(compute(each, query) - value) > abs(value) / 100 for each in nudged_runs(page_run)
    )
    return margin if is_noise else 0.0
