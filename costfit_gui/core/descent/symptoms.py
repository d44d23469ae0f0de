"""Tests of what the end of a run's path looks like. `diagnosis` draws the conclusions."""

from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, SUM_ROUNDING

TAIL = 2000
ZIGZAG_TURNS = 6
NEGLIGIBLE_MOVE = 1e-9
"""A move below this share of a parameter's scale may turn back through rounding alone."""
SETTLED_MOVE = 1e-8
"""A run whose moves are below this share of its first has stopped moving."""
NEAREST_PROBE, FARTHEST_PROBE = 1e-6, 1e12
"""J is probed downhill between these distances, in units of the smallest parameter scale."""
FADED_DROP = 1e-9
"""If the last drop in J is below this share of them all, J nears an asymptote and not a floor."""


def _tail(trace: Trace, count: int) -> tuple[Floats, Floats, float]:
    """Return the last `count` moves in units of the parameters' scales, their J, and the rounding in J."""
    costs = trace.costs[-count - 1 :]
    if trace.update.cost_stride > 1:  # Its jitter was not recorded.
        costs = trace.problem.drawn_cost.values(trace.thetas[-count - 1 :])
    moves = np.diff(trace.thetas[-count - 1 :] / trace.problem.scales, axis=0)
    return moves, costs, SUM_ROUNDING * float(np.abs(costs).max()) + trace.problem.zero_cost


def _position_size(trace: Trace) -> float:
    return float(np.abs(trace.thetas[-1] / trace.problem.scales).max())


def is_climbing(trace: Trace) -> bool:
    """Whether J rises in every one of the last steps, and the steps are not dying away."""
    if trace.steps < 3:
        return False
    moves, costs, rounding = _tail(trace, min(TAIL, max(3, trace.steps // 2)))
    keeps_moving = np.abs(moves[-1]).max() > 0.3 * np.abs(moves[0]).max()
    return bool(keeps_moving and np.diff(costs).min() > rounding and costs[-1] > trace.costs[0])


def is_bouncing(trace: Trace) -> bool:
    """Whether the run keeps moving back and forth, while J has stopped improving."""
    if trace.ending == "jitter":
        return True
    half = min(TAIL, len(trace.costs) // 2) // 2
    if half < 2:
        return False
    moves, costs, rounding = _tail(trace, 2 * half)
    travelled, progress = np.linalg.norm(moves, axis=1).sum(), np.linalg.norm(moves.sum(axis=0))
    if not travelled > max(3 * progress, SUM_ROUNDING * len(moves) * _position_size(trace)):
        return False
    earlier, later = costs[1 : half + 1], costs[half + 1 :]
    return bool(earlier.mean() - later.mean() <= later.std() + rounding)


def has_zigzagged(trace: Trace) -> bool:
    """Whether at some time a parameter turned back in each of several steps in a row.

    That is where the chaos of RMSProp and Adam begins. The steps after it differ from one processor to the
    next, but whether it begins does not.
    """
    rounding = NEGLIGIBLE_MOVE * trace.problem.scales
    for part in blocks(trace.steps, TAIL):
        moves = np.diff(trace.thetas[part.start : part.stop + ZIGZAG_TURNS + 1], axis=0)
        turns = np.cumsum((moves[1:] * moves[:-1] < 0) & (np.abs(moves[1:]) > rounding), axis=0)
        if np.any(turns[ZIGZAG_TURNS:] - turns[:-ZIGZAG_TURNS] == ZIGZAG_TURNS):
            return True
    return False


def has_settled(trace: Trace) -> bool:
    """Whether the steps have shrunk to almost nothing, compared with the first."""
    if trace.steps < 2 or trace.ending == "rest":
        return trace.ending == "rest"
    first_move = np.abs((trace.thetas[1] - trace.thetas[0]) / trace.problem.scales).max()
    return bool(np.abs(_tail(trace, 2)[0]).max() < SETTLED_MOVE * first_move)


def shape_downhill(trace: Trace) -> Literal["valley", "edge", "endless", "level"]:
    """Return what J does straight downhill: it turns up, is undefined, falls for ever, or is level."""
    problem, theta = trace.problem, trace.thetas[-1]
    slope = problem.cost.gradient(theta)
    if not (np.isfinite(slope).all() and slope.any()):
        return "level"
    downhill = -slope / np.abs(slope).max() * problem.scales.min()
    distances = np.geomspace(NEAREST_PROBE, FARTHEST_PROBE, 4000)
    costs = problem.drawn_cost.values(theta + distances[:, None] * downhill)
    undefined = np.flatnonzero(np.isnan(costs) | (costs == -np.inf))
    defined = costs[: undefined[0]] if len(undefined) else costs
    drops = -np.diff(defined)
    if np.any(drops < -ARITHMETIC_ROUNDING * np.abs(defined[:-1])):
        return "valley"
    if len(undefined):
        return "endless" if costs[undefined[0]] == -np.inf else "edge"
    # A level floor is a minimum. An asymptote, as of e^−w, looks level only once its drops underflow.
    falls = drops[drops > 0]
    is_endless = len(falls) and (drops[-1] > 0 or falls[-1] < FADED_DROP * falls.sum())
    return "endless" if is_endless else "level"


def is_jittering(trace: Trace) -> bool:
    """Whether J rises in many of the last steps, even if it falls on the whole."""
    changes = np.diff(_tail(trace, min(TAIL, trace.steps // 2))[1])
    return len(changes) >= 10 and bool(np.mean(changes > 0) > 0.1)
