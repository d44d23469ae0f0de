"""Decides whether a run that has reached a minimum stays there, or only passes through it."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.pacing import Checkpoint, paced

FEWEST_STEPS_AHEAD, MOST_STEPS_AHEAD, STEPS_AT_A_TIME = 50, 2000, 10


def is_passing_through(
    update: Update, state: Floats, step: int, convergence: Convergence, checkpoint: Checkpoint
) -> bool:
    """Whether a run that is at the minimum in this state leaves it again in one of its next steps."""
    states = np.array([state] * (STEPS_AT_A_TIME + 1))
    for first in paced(range(step, step + _steps_ahead(update), STEPS_AT_A_TIME), checkpoint):
        update.advance(update.problem.cost, states, first)
        thetas = states[1:, 0]
        if not (convergence.misses(thetas, update.costs_at(thetas)) <= 1).all():
            return True
        states[0] = states[-1]
    return False


def _steps_ahead(update: Update) -> int:
    """Return how many steps to look ahead: enough for momentum to die down, and to use every batch."""
    data = update.problem.data
    has_kink = data is not None and data.loss.has_kink
    if not (update.optimizer.memories or update.is_batched or update.run.mistake or has_kink):
        return 0  # Its steps shrink with the slope, and there is next to none here.
    batches = update.row_count // update.run.batch_size if update.is_batched else 0
    return min(max(FEWEST_STEPS_AHEAD, round(5 / (1 - update.optimizer.carry)), batches), MOST_STEPS_AHEAD)


def is_above_exact_limit(update: Update, step: int) -> bool:
    limit = None if update.run.mistake else stability_limit(update.problem, update.run)
    return limit is not None and limit.is_exact and update.alpha_at(step) > limit.alpha


def is_unstable_at(update: Update, step: int, convergence: Convergence) -> bool:
    """Whether the update magnifies any error at this minimum, so that rounding alone makes the run leave."""
    problem, optimizer, alpha = update.problem, update.optimizer, update.alpha_at(step)
    if not optimizer.stride:
        return is_above_exact_limit(update, step)
    # Once α has decayed far enough, the hops are too short to change a digit.
    hops = optimizer.stride * alpha * np.eye(len(problem.names))
    is_visible = convergence.misses_by(hops, np.zeros(len(hops))).sum(axis=0).max() > 1
    return bool(is_visible) and alpha > (optimizer.limit_at_rest(problem.largest_curvature) or 0)
