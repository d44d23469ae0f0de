"""Steps runs of batches that differ only in α side by side, which is many times faster than one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, paced

STEPS_AT_A_TIME = 20
MOST_NUMBERS = 4_000_000
"""The runs that step together hold at most this many numbers."""


def states_abreast(
    problem: Problem, run: RunSpec, alphas: Sequence[float], checkpoint: Checkpoint
) -> Iterator[Floats | None]:
    """Yield for each α the state at every step, or None if such runs gain nothing by stepping together."""
    updates = [Update(problem, replace(run, alpha=each)) for each in alphas]
    shared = updates[0]
    if not shared.is_batched or problem.is_trained or shared.mistake.turns:
        yield from [None] * len(alphas)
        return
    first = shared.first_state(problem.start_from(run.start, run.seed))
    for some in blocks(len(alphas), max(1, MOST_NUMBERS // (first.size * (shared.step_limit + 1)))):
        yield from np.moveaxis(_states_of(updates[some], first, checkpoint), 2, 0)


@np.errstate(all="ignore")
def _states_of(updates: list[Update], first: Floats, checkpoint: Checkpoint) -> Floats:
    """Return the states in the shape (steps + 1, 1 + memories, runs, parameters)."""
    shared, step_numbers = updates[0], count()
    alphas = np.column_stack([each.alphas(np.arange(shared.step_limit)) for each in updates])[..., None]
    states = np.empty((len(alphas) + 1, len(first), len(updates), first.shape[1]))
    states[0] = first[:, None]

    def gradient(thetas: Floats) -> Floats:
        return shared.gradient_at(next(step_numbers), thetas)

    for step in paced(range(0, len(alphas), STEPS_AT_A_TIME), checkpoint):
        end = step + STEPS_AT_A_TIME
        shared.follow_at(alphas[step:end], gradient, states[step : end + 1], step)
    return states
