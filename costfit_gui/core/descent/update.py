"""How a run moves: its α, rows, mistake and optimizer at any step."""

from itertools import count

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.descent.learning_rate import alpha_of, is_batched
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE, Mistake
from costfit_gui.core.descent.optimizers import Gradient
from costfit_gui.core.descent.spec import DEFAULT_STEPS, MAX_STEPS, RunSpec
from costfit_gui.core.models.costs import Cost
from costfit_gui.core.models.exact.damped import NewtonStep, newton_step
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.refusal import Refusal

MAX_TRACE_BYTES = 384_000_000
NEWTON_LIMIT = 200
DEAR_STEPS = 10_000
"""For an equation or a typed loss, whose steps cost more, and for a run that may jitter about a kink."""


def most_steps(problem: Problem, run: RunSpec) -> int:
    """That a trace has room for."""
    numbers = 1 + (1 + len(run.make_optimizer().memories)) * len(problem.names)
    return min(MAX_STEPS, MAX_TRACE_BYTES // (8 * numbers))


def planned_steps(problem: Problem, run: RunSpec) -> int:
    if run.steps is not None:
        return run.steps
    if run.make_optimizer().uses_curvature:
        return run.continued_from + NEWTON_LIMIT
    if problem.data and not problem.has_bounded_curvature and run.stop_early:
        return run.continued_from + min(DEAR_STEPS, max(200, 200_000_000 // problem.cost.size))
    if not (problem.has_no_minimum and run.stop_early):
        return min(DEFAULT_STEPS, most_steps(problem, run))
    enough_to_see_w_grow = 2000 if problem.cost.size <= 200_000 else 200
    return run.continued_from + enough_to_see_w_grow


def obstacle_to(mistake: Mistake, problem: Problem, run: RunSpec) -> str | None:
    loss = type(problem.data.loss) if problem.data else None
    optimizer = run.make_optimizer()
    if optimizer.uses_curvature and (mistake is not NO_MISTAKE or (loss and loss.has_kink)):
        return "newton_needs_curvature" if mistake is NO_MISTAKE else "mistake_needs_plain"
    return mistake.obstacle(problem.has_b, loss, bool(optimizer.memories))


class Update:
    def __init__(self, problem: Problem, run: RunSpec, mistake: Mistake | None = None) -> None:
        """`mistake` takes the place of the run's own."""
        self.problem, self.run, self.optimizer = problem, run, run.make_optimizer()
        self.mistake = mistake or (MISTAKES[run.mistake] if run.mistake else NO_MISTAKE)
        if obstacle := obstacle_to(self.mistake, problem, run):
            raise Refusal(obstacle, mistake=self.mistake.name)
        self.alpha, self.step_limit = alpha_of(problem, run), planned_steps(problem, run)
        self.row_count = len(problem.data.rows.y) if problem.data else 1
        self.is_batched = is_batched(problem, run)
        self.follows_true_gradient = self.mistake is NO_MISTAKE and not (
            self.is_batched or self.optimizer.uses_curvature
        )
        self._shuffled: tuple[int, Indices] | None = None
        self._newton: tuple[object, NewtonStep] | None = None

    def first_state(self, theta: Floats) -> Floats:
        return np.vstack([theta, np.zeros((len(self.optimizer.memories), len(theta)))])

    def undecayed_alpha_at(self, step: int) -> float:
        return next((each.alpha for each in self.run.earlier_alphas if step < each.until_step), self.alpha)

    def alphas(self, first_step: int, count: int) -> Floats:
        """For the updates from these steps. Each depends on its step alone, however the work is cut up."""
        alphas = np.full(count, float(self.alpha))
        for earlier in reversed(self.run.earlier_alphas):
            alphas[: max(0, earlier.until_step - first_step)] = earlier.alpha
        alphas /= 1 + self.run.decay * np.arange(first_step, first_step + count)
        return alphas

    def alpha_at(self, step: int) -> float:
        return float(self.alphas(step, 1)[0])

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
        if self.problem.data and (batch := self.batch_at(step)) is not None:
            cost, row_count = self.problem.data.rows.of_rows(batch), len(batch)
        if self.mistake is NO_MISTAKE:
            return cost.gradient(theta)
        return self.mistake.gradient(cost, row_count, self.alpha_at(step) if self.mistake.turns else 0, theta)

    def advance(self, cost: Cost, states: Floats, first_step: int) -> None:
        """Fill states[1:] from states[0]. `cost` is the problem's, or a faster equal."""
        if self.follows_true_gradient:
            self.follow(cost.gradient, states, first_step)
        else:
            steps, pull = (
                count(first_step),
                self._newton_pull if self.optimizer.uses_curvature else self.gradient_at,
            )
            self.follow(lambda theta: pull(next(steps), theta), states, first_step)

    def newton_at(self, step: int, theta: Floats) -> NewtonStep:
        """A run that has come to rest is asked about the same place again and again."""
        key, known = (self.alpha_at(step), theta.tobytes()), self._newton
        if known is None or known[0] != key:
            self._newton = known = key, newton_step(self.problem.cost, theta, self.problem.scales, key[0])
        return known[1]

    def _newton_pull(self, step: int, theta: Floats) -> Floats:
        newton = self.newton_at(step, theta)
        return newton.share * newton.direction

    def follow(self, gradient: Gradient, states: Floats, first_step: int) -> None:
        self.optimizer.fill(gradient, self.alphas(first_step, len(states) - 1), states, first_step)
