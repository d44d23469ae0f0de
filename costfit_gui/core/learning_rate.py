"""How large α may be, and what it starts at."""

import math
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.costs import SquaredCost
from costfit_gui.core.descent import MOMENTUM
from costfit_gui.core.digits import round_down
from costfit_gui.core.problem import Problem
from costfit_gui.core.regression import Regression
from costfit_gui.core.spec import RunSpec

# Convergence shrinks the error about a millionfold.
E_FOLDS_TO_CONVERGE = 14


@dataclass(frozen=True)
class Limit:
    alpha: float
    is_exact: bool
    """Any larger α diverges. Otherwise it is only a bound below which the run is safe."""


def is_batched(problem: Problem, run: RunSpec) -> bool:
    return isinstance(problem, Regression) and 0 < run.batch_size < len(problem.rows.y)


def stability_limit(problem: Problem, run: RunSpec) -> Limit | None:
    """The limit of the right update, where mathematics gives one."""
    if not isinstance(problem, Regression) or run.optimizer == "adam" or is_batched(problem, run):
        return None
    is_exact = isinstance(problem.cost, SquaredCost)
    if run.optimizer == "momentum":
        return Limit(2 * (1 + MOMENTUM) / problem.largest_curvature, True) if is_exact else None
    return Limit(2 / problem.largest_curvature, is_exact)


def steps_needed(problem: Problem, alpha: float) -> float:
    """A rough count for plain descent, set by the flattest direction."""
    rate = alpha * problem.smallest_curvature
    return E_FOLDS_TO_CONVERGE / rate if rate > 1e-300 else math.inf


def suggested_alpha(problem: Problem, run: RunSpec) -> float:
    """A tenth of the limit, so that the descent can be watched, or more where that would take too long."""
    if run.optimizer == "adam":
        # Adam moves each parameter by about α a step, whatever the slope.
        distances = np.abs(problem.optimum.theta) if problem.optimum else problem.scales
        return round_down(max(float(distances.max()), float(problem.scales.min())) / 25, 1)
    limit = 2 / problem.largest_curvature
    if run.optimizer == "momentum":
        limit *= 0.25
    if isinstance(problem, Regression) and is_batched(problem, run):
        longest_row = np.einsum("ij,ij->j", problem.rows.design, problem.rows.design).max()
        one_row = problem.rows.loss.largest_curvature * float(longest_row) / run.batch_size
        return round_down(min(0.1 * limit, 0.25 * limit * problem.largest_curvature / (one_row or 1)), 1)
    patience = min(10_000, max(100, 2e8 / problem.cost.size))
    share = steps_needed(problem, limit) / patience if problem.smallest_curvature else 0.0
    return round_down(0.1 * limit, 1) if share <= 0.1 else round_down(min(share, 0.9) * limit)


def alpha_of(problem: Problem, run: RunSpec) -> float:
    return suggested_alpha(problem, run) if run.alpha is None else run.alpha
