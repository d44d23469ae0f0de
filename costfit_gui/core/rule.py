"""How a run moves: its α, rows, mistake and optimizer at any step."""

from itertools import count

import numpy as np

from costfit_gui.core import descent
from costfit_gui.core.basics import Floats, Indices, Refusal
from costfit_gui.core.costs import Cost
from costfit_gui.core.learning_rate import alpha_of, is_batched
from costfit_gui.core.mistakes import mistaken_gradient, obstacle_to
from costfit_gui.core.problem import Problem
from costfit_gui.core.regression import Regression
from costfit_gui.core.spec import DEFAULT_STEPS, MAX_STEPS, RunSpec

LAYERS = {"plain": 1, "momentum": 2, "adam": 3}
"""A step's state has the shape (layers, parameters): θ, then what the optimizer remembers."""


MAX_TRACE_BYTES = 384_000_000


def step_limit(problem: Problem, run: RunSpec) -> int:
    return min(MAX_STEPS, MAX_TRACE_BYTES // (8 * (1 + LAYERS[run.optimizer] * len(problem.names))))


def planned_steps(problem: Problem, run: RunSpec) -> int:
    if run.steps is not None:
        return run.steps
    if not (problem.has_no_minimum and run.stop_early):
        return min(DEFAULT_STEPS, step_limit(problem, run))
    enough_to_see_w_grow = 2000 if problem.cost.size <= 200_000 else 200
    return enough_to_see_w_grow + max((leg.until_step for leg in run.legs), default=0)


class Rule:
    def __init__(self, problem: Problem, run: RunSpec) -> None:
        if run.mistake and (obstacle := obstacle_to(run.mistake, problem, run.optimizer)):
            raise Refusal(obstacle, mistake=run.mistake)
        self.problem, self.run = problem, run
        self.alpha, self.step_limit = alpha_of(problem, run), planned_steps(problem, run)
        self.row_count = len(problem.rows.y) if isinstance(problem, Regression) else 1
        self.is_batched = is_batched(problem, run)
        self.last_leg_start = max((leg.until_step for leg in run.legs), default=0)
        self._shuffled: tuple[int, Indices] | None = None

    def alpha_at(self, step: int) -> float:
        return next((leg.alpha for leg in self.run.legs if step < leg.until_step), self.alpha)

    def batch_at(self, step: int) -> Indices | None:
        """Each pass through the rows has its own seeded shuffle, so any step can be replayed alone."""
        if not self.is_batched:
            return None
        size = self.run.batch_size
        epoch, batch = divmod(step, -(-self.row_count // size))
        shuffled = self._shuffled  # Read once, as the window and the worker may both be here.
        if shuffled is None or shuffled[0] != epoch:
            order = np.random.default_rng([self.run.seed, epoch]).permutation(self.row_count)
            self._shuffled = shuffled = epoch, order
        return shuffled[1][batch * size : (batch + 1) * size]

    def gradient_at(self, step: int, theta: Floats) -> Floats:
        """The gradient that this step follows, right or wrong."""
        cost, row_count = self.problem.cost, self.row_count
        if (batch := self.batch_at(step)) is not None:
            assert isinstance(self.problem, Regression)
            cost, row_count = self.problem.rows.of_rows(batch), len(batch)
        if self.run.mistake:
            return mistaken_gradient(self.run.mistake, cost, row_count, self.alpha_at(step), theta)
        return cost.gradient(theta)

    @property
    def follows_true_gradient(self) -> bool:
        return not (self.is_batched or self.run.mistake)

    def advance(self, cost: Cost, states: Floats, first_step: int) -> None:
        """Fill states[1:] from states[0], all with one α. `cost` is the problem's, or a faster equal."""
        if self.follows_true_gradient:
            self.update(cost.gradient, states, first_step)
        else:
            steps = count(first_step)
            self.update(lambda theta: self.gradient_at(next(steps), theta), states, first_step)

    def update(self, gradient: descent.Gradient, states: Floats, first_step: int) -> None:
        alpha, thetas = self.alpha_at(first_step), states[:, 0]
        match self.run.optimizer:
            case "plain":
                descent.gradient_descent(gradient, alpha, thetas)
            case "momentum":
                descent.momentum(gradient, alpha, thetas, states[:, 1])
            case "adam":
                descent.adam(gradient, alpha, thetas, states[:, 1], states[:, 2], first_step)
