"""This module says how a run moves: its α, batch and gradient at any step.

A mistake is an update that is wrong on purpose, so that students can see what a common bug does.
"""

from functools import lru_cache, partial
from itertools import count

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, blocks
from costfit_gui.core.descent.learning_rate import alpha_of, is_batched
from costfit_gui.core.descent.mistakes import MISTAKES, NO_MISTAKE, Mistake
from costfit_gui.core.descent.optimizers import Gradient
from costfit_gui.core.descent.spec import DEFAULT_STEPS, MAX_STEPS, RunSpec
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.costs import Cost
from costfit_gui.core.models.exact.newton import Newton, NewtonStep
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import Refusal

MAX_TRACE_BYTES = 384_000_000
NEWTON_LIMIT = 200
NEVER = 2**62
NUMBERS_AT_A_TIME = 2_000_000
ROWS_WORTH_A_STEP = 1000
FEW_ROWS = 500
"""On fewer rows, J is measured at every step even under log loss, so that its jitter is drawn."""
COSTLY_STEPS = 10_000
"""The default step limit for an equation or a typed loss, whose steps cost more, or a loss with a kink."""
MOST_TRAINING_STEPS, TRAINING_WORK = 30_000, 10_000_000_000
"""A network's default step limit is this, or as many steps as touch this many numbers, in some seconds."""


def batches_in_a_pass(problem: Problem, run: RunSpec) -> int:
    return -(-len(problem.data.rows.y) // run.batch_size) if problem.data and is_batched(problem, run) else 1


@lru_cache(maxsize=2)
def shuffled_rows(seed: int, row_count: int, epoch: int) -> Indices:
    """Return the order of the rows. Each epoch has its own seeded shuffle, so it can be replayed alone."""
    return np.random.default_rng([seed, epoch]).permutation(row_count)


def most_steps(problem: Problem, run: RunSpec) -> int:
    """Return the largest number of steps that one trace can store."""
    if problem.is_trained:  # Its trace keeps only as many of the states as fit.
        return MAX_STEPS
    numbers = 1 + (1 + len(run.make_optimizer().memories)) * len(problem.names)
    return min(MAX_STEPS, MAX_TRACE_BYTES // (8 * numbers))


def planned_steps(problem: Problem, run: RunSpec) -> int:
    if run.steps is not None:
        return run.steps
    if run.make_optimizer().uses_curvature:
        return run.continued_from + NEWTON_LIMIT
    if problem.is_trained:
        affordable = TRAINING_WORK * batches_in_a_pass(problem, run) // problem.cost.size
        return run.continued_from + int(round_down(min(max(affordable, 1000), MOST_TRAINING_STEPS), 1))
    if problem.data and not problem.has_bounded_curvature and run.stop_early:
        return run.continued_from + min(COSTLY_STEPS, max(200, 200_000_000 // problem.cost.size))
    if not (problem.has_no_minimum and run.stop_early):
        return min(DEFAULT_STEPS, most_steps(problem, run))
    enough_to_see_w_grow = 2000 if problem.cost.size <= 200_000 else 200
    return run.continued_from + enough_to_see_w_grow


def obstacle_to(mistake: Mistake, problem: Problem, run: RunSpec) -> str | None:
    """Return the code of the refusal if this mistake and optimizer cannot be used on this problem."""
    loss = type(problem.data.loss) if problem.data else None
    optimizer = run.make_optimizer()
    if problem.is_trained and (optimizer.uses_curvature or mistake is not NO_MISTAKE):
        return "newton_with_network" if optimizer.uses_curvature else "mistake_with_network"
    if optimizer.uses_curvature and (mistake is not NO_MISTAKE or (loss and loss.has_kink)):
        return "newton_needs_curvature" if mistake is NO_MISTAKE else "mistake_needs_plain"
    if optimizer.uses_curvature and problem.has_l1:
        return "newton_with_l1"
    return mistake.obstacle(problem.has_b, loss, bool(optimizer.memories))


class Update:
    """The update rule of one run on one problem. It gives the α, the batch and the gradient of any step."""

    def __init__(self, problem: Problem, run: RunSpec, mistake: Mistake | None = None) -> None:
        """Prepare the update. `mistake`, if given, takes the place of the run's own."""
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
        self.cost_stride = (
            max(1, self.row_count // ROWS_WORTH_A_STEP) if self.is_batched and not problem.is_quadratic else 1
        )
        """At most how many steps apart J is measured. A pass over all rows in each would undo the batches."""
        is_log_loss = problem.data is not None and problem.data.loss.is_likelihood
        self.measures_by_pass = is_log_loss and self.optimizer.is_linear and self.row_count >= FEW_ROWS
        """Whether J is needed only for drawing. A run of Adam or RMSProp may end at any one lucky J."""
        if problem.is_trained:
            self.cost_stride = batches_in_a_pass(problem, run)
        elif self.measures_by_pass:
            self.cost_stride = max(self.cost_stride, batches_in_a_pass(problem, run))
        self.at_a_time = min(max(1, NUMBERS_AT_A_TIME // problem.cost.size), 4096)
        """How many θ are evaluated between two checkpoints."""
        self._newton: tuple[object, NewtonStep] | None = None

    def first_state(self, theta: Floats) -> Floats:
        return np.vstack([theta, np.zeros((len(self.optimizer.memories), len(theta)))])

    def undecayed_alpha_at(self, step: int) -> float:
        return next((each.alpha for each in self.run.earlier_alphas if step < each.until_step), self.alpha)

    def alphas(self, steps: Indices) -> Floats:
        """Return α for the update from each of these steps. It depends on the step number alone."""
        alphas = np.full(steps.shape, float(self.alpha))
        for earlier in reversed(self.run.earlier_alphas):
            alphas[steps < earlier.until_step] = earlier.alpha
        alphas /= 1 + self.run.decay * steps
        return alphas

    def alpha_at(self, step: int) -> float:
        return self.undecayed_alpha_at(step) / (1 + self.run.decay * step)

    def same_alpha_until(self, step: int) -> int:
        """Return the first later step from which the run was continued with another α, or NEVER."""
        return next((each.until_step for each in self.run.earlier_alphas if step < each.until_step), NEVER)

    def batch_at(self, step: int) -> Indices | None:
        """Return the rows of this step's mini-batch, or None if every step uses all the rows."""
        if not self.is_batched:
            return None
        size = self.run.batch_size
        epoch, batch = divmod(step, -(-self.row_count // size))
        return shuffled_rows(self.run.seed, self.row_count, epoch)[batch * size : (batch + 1) * size]

    def gradient_at(self, step: int, theta: Floats) -> Floats:
        """Return the gradient that this step follows: that of its batch, with the run's mistake if any."""
        cost, row_count = self.problem.cost, self.row_count
        if self.problem.data and (batch := self.batch_at(step)) is not None:
            if self.mistake is NO_MISTAKE:
                return self.problem.data.rows.batch_gradient(theta, batch)
            if self.mistake.only_multiplies:
                factors = self.mistake.factors(theta.shape[-1], len(batch))
                return self.problem.data.rows.batch_gradient(theta, batch) * factors
            cost, row_count = self.problem.data.rows.of_rows(batch), len(batch)
        if self.mistake is NO_MISTAKE:
            return cost.gradient(theta)
        return self.mistake.gradient(cost, row_count, self.alpha_at(step) if self.mistake.turns else 0, theta)

    def costs_at(self, thetas: Floats, checkpoint: Checkpoint = no_checkpoint) -> Floats:
        """Return J over all the rows, for any number of θ."""
        cost = self.problem.cost
        parts = paced(blocks(len(thetas), self.at_a_time), checkpoint)
        return np.concatenate([cost.values(thetas[part]) for part in parts])

    def advance(self, cost: Cost, states: Floats, first_step: int) -> None:
        """Fill states[1:] from states[0]. `cost` is the problem's, or a faster equal."""
        if self.follows_true_gradient:
            self.follow(cost.gradient, states, first_step)
        else:
            steps = count(first_step)
            pull = self._newton_move if self.optimizer.uses_curvature else self.gradient_at
            self.follow(lambda theta: pull(next(steps), theta), states, first_step)

    def newton_at(self, step: int, theta: Floats) -> NewtonStep:
        """Return Newton's step from θ. The last is cached, since a run at rest asks for it repeatedly."""
        key, known = (self.alpha_at(step), theta.tobytes()), self._newton
        if known is None or known[0] != key:
            self._newton = known = key, Newton(self.problem.cost, self.problem.scales).step(theta, key[0])
        return known[1]

    def _newton_move(self, step: int, theta: Floats) -> Floats:
        newton = self.newton_at(step, theta)
        return newton.share * newton.direction

    def follow(self, gradient: Gradient, states: Floats, first_step: int, *, shrinks: bool = True) -> None:
        """Fill states[1:] by following `gradient`. Unless `shrinks` is false, L1 acts after each step."""
        steps = np.arange(first_step, first_step + len(states) - 1)
        # α once for each parameter, as NumPy is slow to spread one number over an array.
        alphas = np.outer(self.alphas(steps), np.ones(states.shape[-1]))
        self.follow_at(alphas, gradient, states, first_step, shrinks=shrinks)

    def follow_at(
        self, alphas: Floats, gradient: Gradient, states: Floats, first_step: int, *, shrinks: bool = True
    ) -> None:
        """Do as `follow` does with the given α, which may differ between θ that step side by side."""
        optimizer, data = self.optimizer, self.problem.data
        if not (shrinks and data and self.problem.has_l1):
            optimizer.fill(gradient, alphas, states, first_step)
            return
        for row, step in enumerate(range(first_step, first_step + len(alphas))):
            optimizer.fill(gradient, alphas[row : row + 1], states[row : row + 2], step)
            state = states[row + 1]
            state[0] = data.rows.penalty.shrunk(state[0], optimizer.rates(alphas[row], state, step + 1))

    def step_from_each(self, states: Floats, alphas: Floats) -> Floats:
        """Take one step from each of many unrelated states at once.

        A row of `states` holds θ and then the optimizer's memories. `alphas` is a column.
        """
        cost, count = self.problem.cost, len(self.problem.names)
        pair = np.empty((2, states.shape[1] // count, len(states), count))
        pair[0] = states.reshape(len(states), -1, count).swapaxes(0, 1)
        gradient: Gradient = cost.gradient
        if self.mistake is not NO_MISTAKE:
            gradient = partial(self.mistake.gradient, cost, self.row_count, alphas)
        self.optimizer.fill(gradient, alphas[None], pair, 0)
        return np.reshape(pair[1].swapaxes(0, 1), states.shape)
