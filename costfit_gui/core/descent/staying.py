"""Decides whether a run stays at a minimum, only passes through it, rests elsewhere, or jitters for good."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, SUM_ROUNDING

FEWEST_STEPS_AHEAD, MOST_STEPS_AHEAD, STEPS_AT_A_TIME = 50, 2000, 10
FEWEST_JITTERING_STEPS, JITTER_SAMPLES = 256, 64
FEWEST_RESTING_STEPS = 32
STEADY_JITTER = 1.5
"""Jitter is steady if its size in three stretches differs by less than this factor."""
WORTH_WAITING = 0.2
"""A jittering run goes on if its remaining steps could close this share of the gap to the least J."""


def step_of_leaving(
    update: Update, state: Floats, step: int, convergence: Convergence, checkpoint: Checkpoint
) -> int | None:
    """Return the step at which a run that is at the minimum in this state leaves it, or None if it stays."""
    states = np.array([state] * (STEPS_AT_A_TIME + 1))
    for first in paced(range(step, step + _steps_ahead(update), STEPS_AT_A_TIME), checkpoint):
        update.advance(update.problem.cost, states, first)
        thetas = states[1:, 0]
        is_there = (convergence.misses(thetas, update.costs_at(thetas)) <= 1).all(axis=1)
        if not is_there.all():
            return first + 1 + int(is_there.argmin())
        states[0] = states[-1]
    return None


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


def can_rest_elsewhere(update: Update) -> bool:
    """Whether a mistake can stop the run away from the minimum, with nothing to set it going again."""
    return bool(update.run.mistake) and update.mistake.b_times == 0 and not update.is_batched


def is_at_rest(update: Update, thetas: Floats) -> bool:
    """Whether only the rounding of the gradient has moved θ in the second half of the run."""
    problem, half = update.problem, (len(thetas) - 1) // 2
    pace = update.alpha_at(len(thetas) - 1) * problem.largest_curvature
    drift = ARITHMETIC_ROUNDING * min(pace, 1) * half * problem.scales
    is_long_enough = half >= update.run.continued_from + FEWEST_RESTING_STEPS
    return is_long_enough and bool(np.all(np.ptp(thetas[half:], axis=0) <= drift))


def _keeps_stride(update: Update) -> bool:
    """Whether the steps keep their length near the minimum, even of a perfect fit."""
    return bool(update.optimizer.stride or (update.problem.data and update.problem.data.loss.has_kink))


def can_jitter_for_good(update: Update) -> bool:
    """Whether the steps do not die away, and no mistake drives the run away from the minimum."""
    keeps_moving = (update.is_batched or _keeps_stride(update)) and not update.run.decay
    return keeps_moving and min(update.mistake.sign, update.mistake.b_times) >= 0


def jitters_for_good(update: Update, thetas: Floats, costs: Floats) -> bool:
    """Whether the run's second half is steady jitter, about a centre that more steps would hardly improve.

    The centre of a stretch is its mean θ. The jitter is how far its mean J lies above J at the centre.
    """
    problem, steps, best = update.problem, len(costs) - 1, update.problem.optimum
    half, length = steps // 2, steps // 6
    if not best or half < update.run.continued_from + FEWEST_JITTERING_STEPS:
        return False
    if not update.is_batched and costs[half:].min() - best.cost < (costs[:half].min() - best.cost) / 2:
        return False  # Between its bursts, Adam may still be closing in on the minimum.
    stretches = thetas[-3 * length :].reshape(3, length, -1)
    centres, some = stretches.mean(axis=1), stretches[:, :: length // JITTER_SAMPLES]
    jitters = np.array([problem.drawn_cost.values(each).mean() for each in some])
    jitters -= problem.drawn_cost.values(centres)
    level, *levels = problem.cost.values(np.vstack([centres.mean(axis=0), centres]))
    fall, gap, jitter = np.ptp(levels) / 2, level - best.cost, jitters.min()
    if not (jitter > fall + SUM_ROUNDING * abs(level) and jitters.max() < STEADY_JITTER * jitter):
        return False
    if jitter > level and not _keeps_stride(update):
        return False  # Jitter above the rows' own scatter feeds on itself, so it may die away or blow up.
    # On a convex J the fall only slows down, so its present pace bounds what is still to come.
    to_come = min(gap, fall * (update.step_limit - steps) / length) if problem.is_convex else gap
    return bool(to_come < WORTH_WAITING * (gap + jitter))
