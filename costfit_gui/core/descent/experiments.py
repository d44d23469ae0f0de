"""Experiments with many runs: a comparison of four α, a sweep over α, and the basins of attraction."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.descent.diagnosis import status_of
from costfit_gui.core.descent.leaps.abreast import states_abreast
from costfit_gui.core.descent.learning_rate import is_batched, stability_limit, suggested_alpha
from costfit_gui.core.descent.optimizers import Plain
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import Trace, run_to_end
from costfit_gui.core.descent.update import Update, batches_in_a_pass, planned_steps
from costfit_gui.core.descent.verdict import Status
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.costs import numerical_hessian
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import MAX_SEED

SWEEP_POINTS = 36
SWEEP_STEPS, JITTERY_SWEEP_STEPS = 10_000, 2000
"""A run on batches or on a kink seldom converges however long it is, so its sweep takes fewer steps."""
LEAST_SWEEP_SHARE, USUAL_SWEEP_EDGE = 0.003, 20
"""A sweep starts at this share of its edge. An unknown edge is taken as this many times the automatic α."""
COMPARED_STEPS = 2000
BASIN_STEPS = 2000
UNSETTLED = -1
OTHER_STARTS = 4
TRAINING_EDGE, TRAINING_SHARES = 50, (0.0002, 0.002, 0.02, 2)
"""A network's edge is this many times its usual α, and Compare α tries these shares of that edge."""
FLAT_MINIMUM = 1e-3
"""A minimum with less than this share of the largest curvature is too flat to set a limit on α."""
AT_REST = 1e-6
"""A start whose steps are below this share of the parameters' scales needs no more steps."""
NEARLY_AT_REST = 1e-3
"""A start whose last step is below this share of the parameters' scales has settled in a valley."""


def _affordable(problem: Problem, run: RunSpec, most: int) -> RunSpec:
    """Return the run with fewer steps where each is costly, so that all the runs together take seconds."""
    work = problem.cost.size // (batches_in_a_pass(problem, run) if problem.is_trained else 1)
    if run.make_optimizer().uses_curvature:  # Its step also sums half of a Hessian.
        work *= max(1, len(problem.names) // 2)
    steps = min(planned_steps(problem, run), most, max(50, 100_000_000 // max(work, 1)))
    return replace(run, steps=steps, stop_early=True, earlier_alphas=())


def _plain(run: RunSpec) -> RunSpec:
    return replace(run, optimizer=Plain.name, batch_size=0, decay=0.0)


def _critical_alpha(problem: Problem, run: RunSpec, checkpoint: Checkpoint) -> float:
    """Return the α above which plain descent cannot settle in the minimum that this start leads to.

    A network has no such edge, and is given one at which its training usually goes wrong.
    """
    if problem.is_trained:
        return TRAINING_EDGE * suggested_alpha(problem, run)
    limit = stability_limit(problem, run)
    if limit and limit.is_exact:
        return limit.alpha
    minimum = problem.optimum
    if minimum is None:
        trial = run_to_end(problem, replace(run, alpha=None), checkpoint)
        minimum = problem.minimum_near(trial.thetas[-1], checkpoint)
    curvature = 0.0
    if minimum:
        curvature = np.linalg.eigvalsh(numerical_hessian(problem.drawn_cost, minimum.theta, problem.scales))[
            -1
        ]
    is_curved = curvature > FLAT_MINIMUM * problem.largest_curvature
    return 2 / float(curvature if is_curved else problem.largest_curvature)


Character = Literal["too small", "slow", "good", "fastest", "overshooting", "too large", "diverging"]


@dataclass(frozen=True, eq=False)
class ComparedRun:
    """One run of Compare α, with a word for how it behaved."""

    trace: Trace
    status: Status
    character: Character = "good"

    @property
    def has_arrived(self) -> bool:
        """Whether it reached the minimum. Runs of a network end at different J, so none of them has."""
        return self.status == "converged" and not self.trace.problem.is_trained

    @property
    def effort(self) -> tuple[bool, float]:
        """A sort key that puts the best run first: by steps if it arrived, and otherwise by its last J."""
        return not self.has_arrived, self.trace.steps if self.has_arrived else float(self.trace.costs[-1])

    def is_slower_than(self, other: "ComparedRun", times: float) -> bool:
        if self.has_arrived and other.has_arrived:
            return self.trace.steps > times * other.trace.steps
        return self.effort > other.effort

    @property
    def zigzags(self) -> bool:
        moves = np.diff(self.trace.thetas[:200] / self.trace.problem.scales, axis=0)
        return bool(np.count_nonzero(np.sum(moves[1:] * moves[:-1], axis=1) < 0) > 1)


def compare_alphas(
    problem: Problem, run: RunSpec, checkpoint: Checkpoint = no_checkpoint
) -> list[ComparedRun]:
    """Run with four ascending values of α, and name each run for what it did.

    The runs use plain batch descent, except that a network keeps its optimizer and its batches.
    """
    run = replace(_affordable(problem, run, COMPARED_STEPS), mistake=None)
    run = run if problem.is_trained else _plain(run)
    edge, limit = _critical_alpha(problem, run, checkpoint), stability_limit(problem, run)

    @cache
    def at(share: float) -> ComparedRun:
        trace = run_to_end(
            problem, replace(run, alpha=round_down(share * edge, 4 if share > 0.95 else 3)), checkpoint
        )
        return ComparedRun(trace, status_of(trace, checkpoint))

    if problem.is_trained:
        runs = [at(share) for share in TRAINING_SHARES]
    else:
        # In a narrow valley the quickest α is near the edge, and only one still nearer is slowed by zigzags.
        good = min((0.35, 0.6, 0.85), key=lambda share: at(share).effort)
        for high in (0.93, 0.98, 0.995, 0.9993):
            if at(high).is_slower_than(at(good), 1.5):
                break
            good = high if high < 0.999 and at(good).is_slower_than(at(high), 1) else good
        runs = [at(0.005), at(good), at(high), at(1.06 if limit and limit.is_exact else 3)]
    best = min(runs, key=lambda each: each.effort)
    return [replace(each, character=_character(each, best)) for each in runs]


@np.errstate(all="ignore")
def _character(run: ComparedRun, best: ComparedRun) -> Character:
    if run.status == "diverged":
        return "diverging"
    if not run.is_slower_than(best, 1):
        return "good" if run.status == "converged" else "fastest"
    if run.trace.update.alpha > best.trace.update.alpha:
        return "overshooting" if run.zigzags and run.status != "oscillating" else "too large"
    is_far_behind = run.is_slower_than(best, 3) and run.trace.update.alpha < best.trace.update.alpha / 10
    return "too small" if is_far_behind else "slow"


def other_starts(problem: Problem, run: RunSpec, checkpoint: Checkpoint = no_checkpoint) -> Iterator[Trace]:
    """Yield the same run from the random starts of the next few seeds."""
    for more in range(1, OTHER_STARTS + 1):
        yield run_to_end(problem, replace(run, start=None, seed=(run.seed + more) % MAX_SEED), checkpoint)


@dataclass(frozen=True)
class SweepPoint:
    """The outcome of the run with one α of a sweep."""

    alpha: float
    steps: int
    status: Status
    step_limit: int
    has_arrived: bool
    """Whether the run reached the minimum in `steps`, even if it does not stay there."""
    last_cost: float


def seldom_converges(problem: Problem, run: RunSpec) -> bool:
    """Whether the run is on batches or on a kink, where it jitters about the minimum at any α."""
    return is_batched(problem, run) or bool(problem.data and problem.data.loss.has_kink)


def sweep_alphas(
    problem: Problem, run: RunSpec, checkpoint: Checkpoint = no_checkpoint
) -> Iterator[SweepPoint]:
    """Yield the outcome for each α of a sweep, from the largest down, as those runs are the quickest."""
    jitters = seldom_converges(problem, run)
    run = _affordable(
        problem, run, JITTERY_SWEEP_STEPS if jitters and not problem.is_trained else SWEEP_STEPS
    )
    limit = stability_limit(problem, run)
    if limit and limit.is_exact:
        edge = limit.alpha
    elif problem.is_trained:
        edge = _critical_alpha(problem, run, checkpoint)
    elif (at_unit_curvature := run.make_optimizer().limit(1.0)) is None:
        edge = USUAL_SWEEP_EDGE * suggested_alpha(problem, run)
    else:
        edge = _critical_alpha(problem, _plain(run), checkpoint) * at_unit_curvature / 2
        # The curvature at the minimum says little of a loss whose curvature varies, as at a kink.
        if not LEAST_SWEEP_SHARE * edge <= (usual := suggested_alpha(problem, run)) <= edge:
            edge = USUAL_SWEEP_EDGE * usual
    near_the_edge = [0.45, 0.5, 0.56, 0.63, 0.7, 0.8, 0.9, 0.95, 0.99, 1.1, 1.5, 2]
    is_predictable = (
        problem.is_convex and problem.has_bounded_curvature and run == replace(_plain(run), mistake=None)
    )
    steps, point = planned_steps(problem, run), None
    shares = [*np.geomspace(LEAST_SWEEP_SHARE, 0.4, SWEEP_POINTS - len(near_the_edge)), *near_the_edge][::-1]
    alphas = [round_down(share * edge, 3) for share in shares]
    for share, alpha, known in zip(
        shares, alphas, states_abreast(problem, run, alphas, checkpoint), strict=True
    ):
        if (
            is_predictable
            and point
            and point.steps == steps
            and point.status != "converged"
            and point.alpha * problem.largest_curvature <= 1
        ):
            # With no overshoot, a smaller α goes the same way, more slowly.
            point = replace(point, alpha=alpha)
        else:
            # Past the edge the minimum repels, so a run that bounces at first will never settle.
            is_repelled = is_predictable and share > 1 and problem.optimum
            for length in (steps // 10, steps) if is_repelled else (steps,):
                trial = replace(run, alpha=alpha, steps=length)
                trace = run_to_end(problem, trial, checkpoint, may_end_early=True, known=known)
                status = status_of(trace, checkpoint)
                if status != "unfinished":
                    break
            taken = steps if trace.ending in ("limit", "rest", "jitter") else trace.steps
            has_arrived = status == "converged" or trace.ending == "arrived"
            point = SweepPoint(alpha, taken, status, steps, has_arrived, float(trace.costs[-1]))
        yield point


@np.errstate(all="ignore")
def basins_of(
    problem: Problem, run: RunSpec, ranges: Floats, checkpoint: Checkpoint = no_checkpoint
) -> Indices:
    """Return the number of the valley in which each start of a grid ends, or UNSETTLED, as (up, across).

    The starts descend side by side, and those that have come to rest drop out.
    """
    count = 56 if len(ranges) == 2 else 400
    centres = [low + (np.arange(count) + 0.5) * (high - low) / count for low, high in ranges]
    starts = np.stack(np.meshgrid(*centres), axis=-1).reshape(-1, len(ranges))
    update = Update(problem, replace(run, mistake=None, earlier_alphas=()))
    states = np.pad(starts[None], ((0, len(update.optimizer.memories)), (0, 0), (0, 0)))
    moves, moving = np.zeros(starts.shape), np.arange(len(starts))
    for step in paced(range(0, max(min(update.step_limit, BASIN_STEPS), 1), 20), checkpoint):
        chunk = np.repeat(states[None, :, moving], 21, axis=0)
        update.follow(problem.cost.gradient, chunk, step)
        states[:, moving] = chunk[-1]
        moves[moving] = np.abs(chunk[-1, 0] - chunk[-2, 0]) / problem.scales
        if not len(moving := moving[(moves[moving] > AT_REST).any(axis=1)]):
            break

    ends = states[0]
    valleys = np.full(len(starts), UNSETTLED)
    is_open = (moves < NEARLY_AT_REST).all(axis=1)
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
