"""Many runs at once: four telling values of α, a sweep over α, and where each start ends."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Indices, carry_on
from costfit_gui.core.costs import numerical_hessian
from costfit_gui.core.descent import MOMENTUM
from costfit_gui.core.diagnosis import Status, diagnose
from costfit_gui.core.digits import round_down
from costfit_gui.core.functions import Function
from costfit_gui.core.learning_rate import stability_limit, suggested_alpha
from costfit_gui.core.problem import Problem
from costfit_gui.core.rule import LAYERS, Rule
from costfit_gui.core.spec import RunSpec
from costfit_gui.core.trace import Trace, run_to_end

SWEEP_POINTS = 36
SWEEP_STEPS = 10_000
COMPARED_STEPS = 2000
BASIN_STEPS = 2000
UNSETTLED = -1


def _affordable(problem: Problem, run: RunSpec, most_steps: int) -> RunSpec:
    """Fewer steps where each is dear, so that all the runs together take seconds."""
    steps = min(run.steps, most_steps, max(50, 100_000_000 // problem.cost.size))
    return replace(run, steps=steps, stop_early=True, legs=())


def _tipping_point(problem: Problem, run: RunSpec, checkpoint: Checkpoint) -> float:
    """The α above which plain descent cannot settle in the minimum that this start leads to."""
    limit = stability_limit(problem, run)
    if limit and limit.is_exact:
        return limit.alpha
    minimum = problem.optimum
    if minimum is None:
        trial = run_to_end(problem, replace(run, alpha=None), checkpoint)
        minimum = problem.minimum_near(trial.thetas[-1], checkpoint)
    curvature = 0.0
    if minimum:
        curvature = np.linalg.eigvalsh(numerical_hessian(problem.sketch, minimum.theta, problem.scales))[-1]
    return 2 / float(curvature if curvature > 1e-3 * problem.largest_curvature else problem.largest_curvature)


def compare_alphas(
    problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on
) -> list[tuple[Trace, Status]]:
    """Plain batch descent with an α that is too small, good, overshooting and too large."""
    run = replace(_affordable(problem, run, COMPARED_STEPS), optimizer="plain", batch_size=0, mistake=None)
    edge = _tipping_point(problem, run, checkpoint)
    limit = stability_limit(problem, run)
    too_large = 1.06 if limit and limit.is_exact else 3
    traces = [
        run_to_end(problem, replace(run, alpha=round_down(share * edge, 3)), checkpoint)
        for share in (0.005, 0.35, 0.93, too_large)
    ]
    return [(trace, diagnose(trace, checkpoint).status) for trace in traces]


@dataclass(frozen=True)
class SweepPoint:
    alpha: float
    steps: int
    status: Status
    step_limit: int


def sweep_alphas(problem: Problem, run: RunSpec, checkpoint: Checkpoint = carry_on) -> Iterator[SweepPoint]:
    """From the largest α down, as those runs are the quickest."""
    run = _affordable(problem, run, SWEEP_STEPS)
    limit = stability_limit(problem, run)
    if limit and limit.is_exact:
        edge = limit.alpha
    elif run.optimizer == "adam":
        edge = 20 * suggested_alpha(problem, run)
    else:
        edge = _tipping_point(problem, replace(run, optimizer="plain", batch_size=0), checkpoint)
        edge *= 1 + MOMENTUM * (run.optimizer == "momentum")
    shares = [
        *np.geomspace(0.003, 0.4, SWEEP_POINTS - 12),
        0.45,
        0.5,
        0.56,
        0.63,
        0.7,
        0.8,
        0.9,
        0.95,
        0.99,
        1.1,
        1.5,
        2,
    ]
    for share in reversed(shares):
        trace = run_to_end(problem, replace(run, alpha=round_down(share * edge, 3)), checkpoint)
        yield SweepPoint(trace.rule.alpha, trace.steps, diagnose(trace, checkpoint).status, run.steps)


@np.errstate(all="ignore")
def basins_of(problem: Function, run: RunSpec, ranges: Floats, checkpoint: Checkpoint = carry_on) -> Indices:
    """For a grid of starts, of shape (up, across): the number of the valley where each ends, or UNSETTLED.

    Every optimizer works entry by entry, so all the starts descend together as one long θ.
    """
    count = 56 if len(ranges) == 2 else 400
    centres = [low + (np.arange(count) + 0.5) * (high - low) / count for low, high in ranges]
    starts = np.stack(np.meshgrid(*centres), axis=-1).reshape(-1, len(ranges))
    rule = Rule(problem, replace(run, mistake=None, legs=()))
    nudges = np.diag(1e-6 * problem.scales)

    def gradient(theta: Floats) -> Floats:
        checkpoint()
        points, values = theta.reshape(starts.shape), problem.cost.values
        return np.column_stack(
            [(values(points + d) - values(points - d)) / (2 * d.sum()) for d in nudges]
        ).ravel()

    chunk = 20
    states = np.zeros((chunk + 1, LAYERS[run.optimizer], starts.size))
    states[-1, 0] = starts.ravel()
    for step in range(0, max(min(run.steps, BASIN_STEPS), 1), chunk):
        states[0] = states[-1]
        rule.update(gradient, states, step)
        moves = np.abs(np.diff(states[-2:, 0], axis=0)).reshape(starts.shape) / problem.scales
        if not np.any(moves > 1e-6):
            break

    ends = states[-1, 0].reshape(starts.shape)
    valleys = np.full(len(starts), UNSETTLED)
    is_open = (moves < 1e-3).all(axis=1)
    bottoms: list[Floats] = []
    for _attempt in range(200):
        if not is_open.any():
            break
        end = ends[np.argmax(is_open)]
        is_here = is_open & (np.abs(ends - end) <= 0.03 * problem.scales).all(axis=1)
        is_open &= ~is_here
        if minimum := problem.minimum_near(end, checkpoint):
            known = [
                n for n, b in enumerate(bottoms) if np.all(np.abs(b - minimum.theta) < 0.01 * problem.scales)
            ]
            valleys[is_here] = known[0] if known else len(bottoms)
            bottoms += [] if known else [minimum.theta]
    return valleys.reshape(-1, count)
