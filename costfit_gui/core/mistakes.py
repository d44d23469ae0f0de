"""Known mistakes, each as the wrong gradient that it feeds to an otherwise right update."""

from typing import get_args

import numpy as np

from costfit_gui.core.basics import Floats
from costfit_gui.core.costs import Cost, RowCost
from costfit_gui.core.losses import sigmoid
from costfit_gui.core.problem import Problem
from costfit_gui.core.regression import Regression
from costfit_gui.core.spec import Mistake, Optimizer

MISTAKES: tuple[Mistake, ...] = get_args(Mistake)
NEED_B = ("sequential", "b-sign", "frozen-b")
NEED_LOG_LOSS = ("no-sigmoid", "wrong-log-loss")


def obstacle_to(mistake: Mistake, problem: Problem, optimizer: Optimizer) -> str | None:
    """The code of the reason why this mistake cannot be made here, if there is one."""
    if mistake in NEED_B and "b" not in problem.names:
        return "mistake_needs_b"
    if mistake in NEED_LOG_LOSS and not (isinstance(problem, Regression) and problem.spec.uses_log_loss):
        return "mistake_needs_log_loss"
    if mistake == "no-average" and not isinstance(problem, Regression):
        return "mistake_needs_rows"
    if mistake == "sequential" and optimizer != "plain":
        return "mistake_needs_plain"
    return None


def gradient_factor(mistake: Mistake | None, row_count: int) -> float:
    """What a mistake that only stretches the gradient stretches it by."""
    return {"plus-sign": -1, "double-gradient": 2, "no-average": row_count}.get(mistake or "", 1)


def mistaken_slopes(mistake: Mistake | None, rows: RowCost, z: Floats, y: Floats) -> Floats:
    """Each row's dL/dz, as the mistake has it."""
    if mistake == "no-sigmoid":
        return z - y
    if mistake == "wrong-log-loss":
        return -sigmoid(-z)  # −y ln f − (1 − y) ln f is −ln f, whatever y is.
    return rows.loss.slopes(z, y)


def mistaken_gradient(mistake: Mistake, cost: Cost, row_count: int, alpha: float, theta: Floats) -> Floats:
    """`cost` must be a RowCost for the mistakes in NEED_LOG_LOSS."""
    if mistake in NEED_LOG_LOSS:
        assert isinstance(cost, RowCost)
        slopes = mistaken_slopes(mistake, cost, theta @ cost.design, cost.y)
        return cost.design @ slopes / row_count + cost.penalty * theta
    gradient = cost.gradient(theta)
    if mistake == "sequential":
        new_w_and_old_b = np.append(theta[:-1] - alpha * gradient[:-1], theta[-1])
        gradient[-1] = cost.gradient(new_w_and_old_b)[-1]
    elif mistake == "b-sign":
        gradient[-1] = -gradient[-1]
    elif mistake == "frozen-b":
        gradient[-1] = 0
    return gradient * gradient_factor(mistake, row_count)
