"""Estimates α from a row that lies too many steps from the start to follow many α there.

Runs with different α go along nearly one path, each at its own pace. So one run shows how far along that
path the row lies, and α is that distance over the row's steps.
"""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.checking.history import COST, Alignment, History
from costfit_gui.core.descent.spec import MAX_ALPHA, MAX_START, MIN_ALPHA, RunSpec
from costfit_gui.core.descent.trace import Trace, run_to_end
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint

MOST_STEPS, MOST_WORK = 20_000, 100_000_000
NEAR = 0.02
"""A row lies on the path if it is within this share of its distance from the start."""


def alphas_for_far_rows(
    problem: Fit, history: History, readings: list[Alignment], start: Floats, checkpoint: Checkpoint
) -> list[float]:
    """Return round values of α that lead to about the second row, under any of these readings."""
    if not (readings and problem.has_bounded_curvature and history.row_count > 1):
        return []
    cheap = replace(problem, cost=problem.drawn_cost, optimum=None)
    first = tuple(start.clip(-MAX_START, MAX_START).tolist())
    most = min(MOST_STEPS, MOST_WORK // cheap.cost.size)

    def path(alpha: float, steps: int) -> Trace:
        run = RunSpec(min(max(alpha, MIN_ALPHA), MAX_ALPHA), min(steps, most), start=first, stop_early=False)
        return run_to_end(cheap, run, checkpoint)

    estimates, quickest = set(), path(1 / problem.largest_curvature, most)
    for reading in readings:
        if alpha := _pace(quickest, history, reading):
            steps = 2 * int(reading.timing.steps(history, slice(1, 2))[0])
            if alpha < quickest.update.alpha and steps <= most:  # Short steps cut the path's corners less.
                alpha = _pace(path(rounded(alpha, 1), steps), history, reading) or alpha
            estimates |= {(digits, rounded(alpha, digits)) for digits in (1, 2)}
    return list(dict.fromkeys(alpha for _digits, alpha in sorted(estimates)))


def _pace(trace: Trace, history: History, reading: Alignment) -> float | None:
    """Return the α that takes the second row's steps to where this run passes that row, if it does."""
    quantities = sorted(reading.layout.keys() - {COST}) or [COST]
    yours = np.array([reading.layout[each].values[1] for each in quantities])
    steps = int(reading.steps(history, quantities[0], slice(1, 2))[0])
    path = (
        trace.costs[:, None]
        if quantities == [COST]
        else trace.thetas[:] @ reading.units(trace.problem)[quantities].T
    )
    if not (steps and len(path) > 1 and np.isfinite(yours).all()):
        return None
    moves, gaps = np.diff(path, axis=0), yours - path[:-1]
    shares = np.nan_to_num(np.vecdot(gaps, moves) / np.vecdot(moves, moves)).clip(0, 1)
    misses = np.linalg.norm(gaps - shares[:, None] * moves, axis=1)
    step = int(misses.argmin())
    is_near = misses[step] < NEAR * np.linalg.norm(gaps[0])
    return float(trace.update.alpha * (step + shares[step]) / steps) if is_near else None
