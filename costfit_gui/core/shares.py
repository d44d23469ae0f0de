"""What each row contributes to the cost and the gradient of one step."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Floats, Indices
from costfit_gui.core.mistakes import gradient_factor, mistaken_slopes
from costfit_gui.core.regression import Regression
from costfit_gui.core.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Shares:
    predictions: Floats
    errors: Floats
    losses: Floats
    gradients: Floats
    """Shape (parameters, rows). Over all rows they add up to `rows_gradient`."""


def rows_in_step(problem: Regression, snapshot: Snapshot) -> int:
    return len(problem.rows.y) if snapshot.batch is None else len(snapshot.batch)


def _factors(problem: Regression, snapshot: Snapshot) -> Floats:
    """What the run's mistake multiplies each derivative by."""
    mistake = snapshot.trace.run.mistake
    factors = np.full(len(problem.names), float(gradient_factor(mistake, rows_in_step(problem, snapshot))))
    factors[-1] *= {"b-sign": -1, "frozen-b": 0}.get(mistake or "", 1)
    return factors


def penalty_gradient(problem: Regression, snapshot: Snapshot) -> Floats:
    return problem.rows.penalty * snapshot.theta * _factors(problem, snapshot)


def rows_gradient(problem: Regression, snapshot: Snapshot) -> Floats:
    return snapshot.gradient - penalty_gradient(problem, snapshot)


@np.errstate(all="ignore")
def shares_of(problem: Regression, snapshot: Snapshot, positions: Indices) -> Shares:
    """For some of the training rows. A row outside the step's batch has no share in the gradient."""
    rows, mistake = problem.rows.of_rows(positions), snapshot.trace.run.mistake
    z = snapshot.theta @ rows.design
    gradients = rows.design * mistaken_slopes(mistake, rows, z, rows.y)
    if mistake == "sequential":
        new_w_and_old_b = np.append(snapshot.next_state[0, :-1], snapshot.theta[-1])
        gradients[-1] = rows.loss.slopes(new_w_and_old_b @ rows.design, rows.y)
    gradients *= _factors(problem, snapshot)[:, None] / rows_in_step(problem, snapshot)
    if snapshot.batch is not None:
        gradients *= np.isin(positions, snapshot.batch)
    predictions = rows.loss.predictions(z)
    return Shares(predictions, predictions - rows.y, rows.loss.losses(z, rows.y), gradients)
