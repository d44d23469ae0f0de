"""Fills a run's states and costs: one plain step after another, or a long stretch in a leap."""

from functools import partial
from time import perf_counter

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.leaps.collocation import SHORTEST, Collocation
from costfit_gui.core.descent.leaps.powers import MOST_ENTRIES, Powers
from costfit_gui.core.descent.leaps.shooting import Shooting, can_shoot
from costfit_gui.core.descent.leaps.step_map import StepMap
from costfit_gui.core.descent.update import NEVER, Update
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.pacing import Checkpoint, paced

CHUNK_SECONDS = 0.001
MANY_ROWS = 4000
SPARE_ROOM = 65
"""The number of rows beyond the step limit, into which a last short leap may reach."""
SUDDEN_GROWTH = 100
"""If J grows by more than this factor between two measurements, it is computed at every step."""
PLAIN_STEPS = 20
"""A run's first steps, which students check by hand, are never leapt over."""
REST = SHORTEST - PLAIN_STEPS
CYCLE = 12
"""A run at rest may cycle in its last bits. This number of steps is a multiple of the usual periods."""
CLOCK_TICK = 1e-6
"""A chunk counts as taking at least this many seconds, since the clock may show none."""


class Stepper:
    """Advances a run by plain steps or by leaps.

    Where it leaps depends on the settings, never on the clock.
    """

    def __init__(self, update: Update, checkpoint: Checkpoint) -> None:
        self._update, self._checkpoint = update, checkpoint
        problem = update.problem
        self._cost: Cost = problem.cost
        if isinstance(self._cost, RowCost) and len(self._cost.y) > MANY_ROWS and update.follows_true_gradient:
            self._cost = SharedPass(self._cost, checkpoint)
        has_kink = problem.has_l1 or (problem.data and problem.data.loss.has_kink)
        # A typed formula's leap is tested at every step, which on many rows saves nothing.
        pays = problem.has_bounded_curvature or problem.cost.size < 10 * MANY_ROWS
        is_suited = can_shoot(update) if update.is_batched else pays and not has_kink
        can_leap = update.optimizer.is_linear and is_suited
        self._plain_until, self._rest = PLAIN_STEPS if can_leap else NEVER, REST
        has_dear_steps = problem.cost.size > 50 * MANY_ROWS and not update.is_batched
        if can_leap and has_dear_steps and not problem.is_quadratic:
            self._plain_until = 4 * SHORTEST  # A leap takes a hundred passes, and here they are dear.
        self._chunk = PLAIN_STEPS if can_leap and problem.cost.size < MANY_ROWS else 1
        self._leaper: Powers | Collocation | Shooting | None = None
        self._leaper_until = 0

    @np.errstate(all="ignore")
    def advance(self, states: Floats, costs: Floats, done: int) -> int:
        """Fill some rows after row `done`, and return the index of the last that was filled."""
        end = min(self._update.step_limit, len(states) - 1)
        if done >= self._plain_until:
            if count := self._leap(states.reshape(len(states), -1), costs, done):
                self._rest = REST
                if self._update.is_batched:
                    self._measure(states, costs, done, done + count)
                return done + count
            # Where leaps keep failing, as in chaos, they are tried ever more rarely.
            self._plain_until, self._rest = done + self._rest, 2 * self._rest
        elif (last := min(self._repeats_until(states, done), end)) > done:
            for each in states, costs:
                each[done + 1 : last + 1] = each[done - CYCLE + 1 + np.arange(last - done) % CYCLE]
            return last
        if self._update.cost_stride > 1:
            last = min(self._next_measured(done), self._plain_until, end)
            for first in paced(range(done, last, PLAIN_STEPS), self._checkpoint):
                self._update.advance(self._cost, states[first : min(first + PLAIN_STEPS, last) + 1], first)
            self._measure(states, costs, done, last)
            return last
        began, last = perf_counter(), min(done + self._chunk, self._plain_until, end)
        self._update.advance(self._cost, states[done : last + 1], done)
        costs[done + 1 : last + 1] = self._cost.values(states[done + 1 : last + 1, 0])
        pace = (last - done) * CHUNK_SECONDS / max(perf_counter() - began, CLOCK_TICK)
        self._chunk = int(min(max(pace, 1), 4 * self._chunk))
        return last

    def _repeats_until(self, states: Floats, done: int) -> int:
        """Return the step up to which the run only repeats its last states exactly, or 0 if it does not."""
        update, first = self._update, done - CYCLE
        changes_with_step = update.is_batched or update.run.decay or update.optimizer.stride
        if self._plain_until < NEVER or changes_with_step or first < 0:
            return 0
        return update.same_alpha_until(first) if np.array_equal(states[first], states[done]) else 0

    def _next_measured(self, step: int) -> int:
        """Return the next step at which J is measured. The gaps start small, as J falls fastest at first."""
        return step + min(1 + step // (4 if self._update.measures_by_pass else 16), self._update.cost_stride)

    def _measure(self, states: Floats, costs: Floats, done: int, last: int) -> None:
        """Fill in J after mini-batch steps. On a large table it is measured at some, and joined by lines."""
        costs_at = partial(self._update.costs_at, checkpoint=self._checkpoint)
        if self._update.cost_stride == 1:
            costs[done + 1 : last + 1] = costs_at(states[done + 1 : last + 1, 0])
            return
        steps = [done]
        while steps[-1] < last:
            steps.append(min(self._next_measured(steps[-1]), last))
        measured = np.append(costs[done], costs_at(states[steps[1:], 0]))
        costs[done + 1 : last + 1] = np.interp(np.arange(done + 1, last + 1), steps, measured)
        sizes = np.maximum(np.abs(measured), abs(costs[0]))
        # In a sudden growth the run may end, and at which step matters.
        for gap in np.flatnonzero(~(sizes[1:] <= SUDDEN_GROWTH * sizes[:-1])):
            within = slice(steps[gap] + 1, steps[gap + 1] + 1)
            costs[within] = costs_at(states[within, 0])

    def _leap(self, states: Floats, costs: Floats, done: int) -> int:
        if self._leaper is None or done >= self._leaper_until:
            step_map = StepMap(self._update, done, self._checkpoint)
            if self._update.is_batched:
                self._leaper = Shooting(self._update, step_map, self._checkpoint)
            else:
                kind = Powers if step_map.is_linear and states.shape[1] <= MOST_ENTRIES else Collocation
                self._leaper = kind(step_map, states[done])
            self._leaper_until = step_map.until
        ahead = slice(done, self._leaper_until + 1)
        return self._leaper.leap(states[ahead], costs[ahead], done)


class KnownSteps(Stepper):
    """Advances a run of batches whose states were computed beforehand, so that only J is left to measure."""

    def __init__(self, update: Update, checkpoint: Checkpoint, known: Floats) -> None:
        super().__init__(update, checkpoint)
        self._known = known

    @np.errstate(all="ignore")
    def advance(self, states: Floats, costs: Floats, done: int) -> int:
        last = min(done + max(done // 2, PLAIN_STEPS), len(self._known) - 1)
        states[done + 1 : last + 1] = self._known[done + 1 : last + 1]
        self._measure(states, costs, done, last)
        return last


class SharedPass:
    """A cost for large tables, whose one pass over the rows gives a step's J and the next step's gradient."""

    def __init__(self, rows: RowCost, checkpoint: Checkpoint) -> None:
        self._rows, self._checkpoint, self.size = rows, checkpoint, rows.size
        self._known: dict[bytes, tuple[float, Floats]] = {}

    def values(self, thetas: Floats) -> Floats:
        found = [self._at(theta) for theta in thetas]
        self._known = {thetas[-1].tobytes(): found[-1]}
        return np.array([value for value, _gradient in found])

    def gradient(self, theta: Floats) -> Floats:
        return self._at(theta)[1]

    def _at(self, theta: Floats) -> tuple[float, Floats]:
        if (key := theta.tobytes()) not in self._known:
            self._known[key] = self._rows.value_and_gradient(theta, self._checkpoint)
        return self._known[key]
