"""Fills a run's states and costs: one plain step after another, or a long stretch in a leap."""

from time import perf_counter

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.leaps.collocation import Collocation
from costfit_gui.core.descent.leaps.powers import MOST_ENTRIES, Powers
from costfit_gui.core.descent.leaps.step_map import StepMap
from costfit_gui.core.descent.update import NEVER, Update
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.pacing import Checkpoint, paced

CHUNK_SECONDS = 0.001
MANY_ROWS = 16_000
WILD = 100
PLAIN_STEPS = 32
"""A run's first steps, which students check by hand, are never leapt over."""


class Stepper:
    """Where it leaps depends on the settings alone, and never on the clock."""

    def __init__(self, update: Update, checkpoint: Checkpoint) -> None:
        self._update, self._checkpoint = update, checkpoint
        problem = update.problem
        self._cost: Cost = problem.cost
        if isinstance(self._cost, RowCost) and len(self._cost.y) > MANY_ROWS and update.follows_true_gradient:
            self._cost = _SharedPass(self._cost, checkpoint)
        has_kink = problem.data and problem.data.loss.has_kink
        can_leap = update.optimizer.is_linear and not (update.is_batched or has_kink)
        self._plain_until, self._rest = PLAIN_STEPS if can_leap else NEVER, PLAIN_STEPS
        self._chunk = PLAIN_STEPS if can_leap and problem.cost.size < MANY_ROWS else 1
        self._leaper: Powers | Collocation | None = None
        self._leaper_until = 0

    @np.errstate(all="ignore")
    def advance(self, states: Floats, costs: Floats, done: int) -> int:
        """Fill some rows after `done`, and return the last."""
        if self._update.cost_stride > 1:
            return self._between_costs(states, costs, done)
        if done >= self._plain_until:
            if count := self._leap(states.reshape(len(states), -1), costs, done):
                self._rest = PLAIN_STEPS
                return done + count
            # Where leaps keep failing, as in chaos, they are tried ever more rarely.
            self._plain_until, self._rest = done + self._rest, 2 * self._rest
        began, last = perf_counter(), min(done + self._chunk, self._plain_until, len(states) - 1)
        self._update.advance(self._cost, states[done : last + 1], done)
        costs[done + 1 : last + 1] = self._cost.values(states[done + 1 : last + 1, 0])
        if not isinstance(self._cost, _SharedPass):
            pace = (last - done) * CHUNK_SECONDS / max(perf_counter() - began, 1e-6)
            self._chunk = int(min(max(pace, 1), 4 * self._chunk))
        return last

    def _between_costs(self, states: Floats, costs: Floats, done: int) -> int:
        """Small batches of a large table. J is measured at the last step, and joined by a straight line."""
        last = min(done + 1 + done // 16, done + self._update.cost_stride, len(states) - 1)
        for first in paced(range(done, last, PLAIN_STEPS), self._checkpoint):
            self._update.advance(self._cost, states[first : min(first + PLAIN_STEPS, last) + 1], first)
        cost = self._update.costs_at(states[last, :1], self._checkpoint)[0]
        if abs(cost) <= WILD * max(abs(costs[0]), abs(costs[done])):
            costs[done : last + 1] = np.linspace(costs[done], cost, last + 1 - done)
        else:  # The run may end here, and at which step matters.
            costs[done + 1 : last + 1] = self._update.costs_at(
                states[done + 1 : last + 1, 0], self._checkpoint
            )
        return last

    def _leap(self, states: Floats, costs: Floats, done: int) -> int:
        if self._leaper is None or done >= self._leaper_until:
            step_map = StepMap(self._update, done, self._checkpoint)
            kind = Powers if step_map.is_linear and states.shape[1] <= MOST_ENTRIES else Collocation
            self._leaper, self._leaper_until = kind(step_map, states[done]), step_map.until
        ahead = slice(done, self._leaper_until + 1)
        return self._leaper.leap(states[ahead], costs[ahead], done)


class _SharedPass:
    """On a large table, the pass that gives one step's J also gives the next step's gradient."""

    def __init__(self, rows: RowCost, checkpoint: Checkpoint) -> None:
        self._rows, self._checkpoint, self.size = rows, checkpoint, rows.size
        self._known: tuple[Floats, Floats] | None = None

    def values(self, thetas: Floats) -> Floats:
        (theta,) = thetas
        value, gradient = self._rows.value_and_gradient(theta, self._checkpoint)
        self._known = theta, gradient
        return np.array([value])

    def gradient(self, theta: Floats) -> Floats:
        if self._known and np.array_equal(self._known[0], theta):
            return self._known[1]
        return self._rows.gradient(theta)
