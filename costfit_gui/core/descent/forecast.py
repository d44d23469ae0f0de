"""Forecasts how many steps a run on squared error needs in all, from the closed form of its path."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.models.costs import SquaredCost
from costfit_gui.core.models.exact.optimum import split_directions
from costfit_gui.core.tolerances import TINY

FARTHEST = 1e24
"""The largest forecast, in steps. Beyond it the flattest direction may be lost in rounding."""
SMALL_RATE = 1e-8
"""Below this, ln(1 − x) is taken as −x, since 1 − x would lose the digits of x."""
OFF_THE_REAL_AXIS = 1e-18j
"""This makes a mode's two rates complex, and keeps them apart where they would be equal."""


@np.errstate(all="ignore")
def steps_to_converge(trace: Trace, convergence: Convergence) -> float | None:
    """Return the number of steps that the run needs in all, or infinity if that is beyond FARTHEST.

    Return None if the path has no closed form, or does not lead to the minimum.
    """
    update, cost, best = trace.update, trace.problem.cost, convergence.minimum
    if not (isinstance(cost, SquaredCost) and update.follows_true_gradient and update.optimizer.is_linear):
        return None
    alpha, steepest = update.alpha_at(trace.steps), trace.problem.largest_curvature
    if trace.run.decay or alpha >= (update.optimizer.limit(steepest) or 0):
        return None

    # The modes come from the inverse of the Hessian, in which the slow ones are large and keep their digits.
    directions = split_directions(cost.matrix, 0)[0]
    if best.flat is not None:
        directions = directions[:, : len(best.theta) - best.flat.shape[1]]
        directions = directions - best.flat @ (best.flat.T @ directions)
    if not (directions.size and np.isfinite(directions).all()):
        return None
    _left, lengths, turn = np.linalg.svd(directions, full_matrices=False)
    modes, pulls = directions @ turn.T, alpha * np.minimum(lengths**-2, steepest)
    following = update.step_from_each(trace.states[-1].reshape(1, -1), np.array([[alpha]]))[0, : len(modes)]
    way, move = (
        (cost.matrix @ each) @ (cost.matrix @ modes)
        for each in (trace.thetas[-1] - best.theta, following - trace.thetas[-1])
    )

    # Each mode is the sum of two parts, which lose the shares `quick` and `slow` in every step.
    total = 1 - update.optimizer.carry + pulls
    quick = (total + np.sqrt(total**2 - 4 * pulls + OFF_THE_REAL_AXIS)) / 2
    slow = pulls / quick
    slow_part = (move + quick * way) / (quick - slow)

    def is_there(steps: Floats) -> np.ndarray:
        slow_left, quick_left = (
            np.exp(np.outer(steps, np.where(abs(each) < SMALL_RATE, -each, np.log(1 - each + TINY))))
            for each in (slow, quick)
        )
        ways = (slow_part * slow_left + (way - slow_part) * quick_left).real
        misses = convergence.misses_by(ways @ modes.T, (ways**2).sum(axis=1) / 2)
        return np.asarray((misses <= 1).all(axis=1))

    doubled = 2.0 ** np.arange(np.log2(FARTHEST) + 1)
    if not (reached := is_there(doubled)).any():
        return np.inf
    finer = np.ceil(doubled[np.argmax(reached)] * np.linspace(0.5, 1, 101))
    return trace.steps + float(finer[np.argmax(is_there(finer))])
