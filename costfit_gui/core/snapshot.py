"""Every number of one step of a run: what the panels show, and what a student checks by hand."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Floats, Indices
from costfit_gui.core.costs import BLOCK, RowCost, blocks, cost_at
from costfit_gui.core.problem import Goal
from costfit_gui.core.regression import Regression
from costfit_gui.core.trace import Trace

LARGE_COST = 100_000


@dataclass(frozen=True)
class Confusion:
    true_zeros: int
    false_ones: int
    false_zeros: int
    true_ones: int

    @property
    def accuracy(self) -> float:
        right = self.true_zeros + self.true_ones
        return right / (right + self.false_ones + self.false_zeros)


@dataclass(frozen=True, eq=False)
class Snapshot:
    trace: Trace
    step: int
    readout: Floats
    """The parameters in the data's units, then J."""
    gradient: Floats
    """The gradient that this step follows: that of its batch, and wrong if the run makes a mistake."""
    batch: Indices | None
    next_state: Floats
    """θ and the optimizer's memory after this step's update, also where the run ends here."""
    penalty: float = 0.0
    test_cost: float | None = None
    r_squared: float | None = None
    confusion: Confusion | None = None

    @property
    def theta(self) -> Floats:
        theta: Floats = self.trace.thetas[self.step]
        return theta

    @property
    def cost(self) -> float:
        return float(self.readout[-1])

    @property
    def alpha(self) -> float:
        return self.trace.rule.alpha_at(self.step)


def log_odds(probability: float) -> float:
    with np.errstate(divide="ignore"):
        return float(np.log(probability) - np.log1p(-probability))


def confusion_at(rows: RowCost, theta: Floats, threshold: float) -> Confusion:
    """A row is called 1 when f ≥ threshold."""
    boundary, called, true_ones = log_odds(threshold), 0, 0
    for block in blocks(len(rows.y), 2 * BLOCK):
        is_called = theta @ rows.design[:, block] >= boundary
        called += int(np.count_nonzero(is_called))
        true_ones += int(np.count_nonzero(is_called & rows.is_one[block]))
    ones = int(np.count_nonzero(rows.is_one))
    return Confusion(len(rows.y) - called - ones + true_ones, called - true_ones, ones - true_ones, true_ones)


def _gradient_at(trace: Trace, step: int) -> Floats:
    """On a large table a recorded move saves a pass over the rows, if it has kept enough digits."""
    theta = trace.thetas[step]
    if trace.problem.cost.size > LARGE_COST and trace.run.optimizer == "plain" and step < trace.steps:
        move: Floats = theta - trace.thetas[step + 1]
        if np.all(np.abs(move) > 1e-7 * np.abs(theta)):
            return move / trace.rule.alpha_at(step)
    return trace.rule.gradient_at(step, theta)


@np.errstate(all="ignore")
def snapshot_at(trace: Trace, step: int, threshold: float = 0.5, goal: Goal | None = None) -> Snapshot:
    problem, rule = trace.problem, trace.rule
    theta, cost = trace.thetas[step], float(trace.costs[step])
    if goal is None and problem.optimum:
        goal = Goal(problem, problem.optimum.nearest_to(theta))
    readout = goal.readout(theta, cost) if goal else np.append(problem.to_data_units @ theta, cost)
    gradient = _gradient_at(trace, step)
    states = np.array([trace.states[step]] * 2)
    rule.update(lambda _theta: gradient, states, step)
    common = trace, step, readout, gradient, rule.batch_at(step), states[1]
    if not isinstance(problem, Regression):
        return Snapshot(*common)

    rows, is_linear = problem.rows, problem.spec.model == "linear"
    r_squared = None
    if is_linear and problem.y_variance:
        r_squared = 1 - cost_at(problem.unpenalised, theta) / rows.loss.factor / problem.y_variance
        r_squared = 0.0 if abs(r_squared) < 1e-8 else r_squared  # A constant fit, converged to the mean.
    return Snapshot(
        *common,
        penalty=float(theta**2 @ rows.penalty) / 2,
        test_cost=cost_at(problem.test_cost, theta) if problem.test_cost else None,
        r_squared=r_squared,
        confusion=None if is_linear else confusion_at(rows, theta, threshold),
    )
