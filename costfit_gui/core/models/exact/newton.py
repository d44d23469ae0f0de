"""Newton's method for the mean of any convex loss. It expects standardised terms."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import RowCost, qr_blocks, triangular_factor
from costfit_gui.core.pacing import Checkpoint

NEWTON_STEPS = 200
SAMPLED_ROWS = 8000
SLIGHT_BEND = 1e-10
"""Where a loss is straight it is taken to curve this little, so that there is still a step to take."""


def curvature_root(rows: RowCost, theta: Floats, checkpoint: Checkpoint, least: float = 0.0) -> Floats:
    """R such that RᵀR is the Hessian of the mean loss, in Gauss and Newton's form if z is not linear."""

    def weighted(block: slice) -> Floats:
        z, jacobian = rows.linearised(theta, block)
        curvatures = np.abs(rows.loss.curvatures(z, rows.y[block])) + least
        return jacobian * np.sqrt(rows.weighted(curvatures, block) / len(rows.y))

    return triangular_factor(map(weighted, qr_blocks(rows.design)), checkpoint)


def newton_minimum(
    rows: RowCost, penalty_rows: Floats, directions: Floats, start: Floats, checkpoint: Checkpoint
) -> Floats:
    """There must be one. Many rows start from the minimum of a few, which a slight penalty keeps finite."""
    if len(rows.y) > 10 * SAMPLED_ROWS and not rows.loss.has_straight_parts:
        sample = rows.of_rows(spread_out(len(rows.y), SAMPLED_ROWS))
        held = np.vstack([penalty_rows, 1e-3 * np.eye(len(start))])
        guess = newton_minimum(sample, held, directions, start, checkpoint)
        start = min(start, guess, key=lambda theta: rows.value_and_gradient(theta, checkpoint)[0])
    return deque(newton_steps(rows, penalty_rows, directions, start, checkpoint), maxlen=1)[0][0]


def newton_steps(
    rows: RowCost, penalty_rows: Floats, directions: Floats, theta: Floats, checkpoint: Checkpoint
) -> Iterator[tuple[Floats, Floats]]:
    """On the mean loss + ½‖penalty_rows·θ‖²: each θ, with the whole step that it suggests."""

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        value, gradient = rows.value_and_gradient(theta, checkpoint)
        pull = penalty_rows @ theta
        return value + float(pull @ pull) / 2, gradient + pull @ penalty_rows

    value, gradient = evaluate(theta)
    last_reach = np.inf
    size = float(np.abs(rows.y).max()) or 1.0
    least = SLIGHT_BEND * rows.loss.has_straight_parts
    for _iteration in range(NEWTON_STEPS + 10 * len(theta) * rows.loss.has_straight_parts):
        if least or not last_reach < 1e-3:  # After so short a step the curvature is all but the same.
            root = np.vstack([curvature_root(rows, theta, checkpoint, least), penalty_rows]) @ directions
            checkpoint()
            inverse_root = directions @ np.linalg.pinv(root, rcond=1e-14)
        step = -inverse_root @ (gradient @ inverse_root)
        yield theta, step
        scores, changes = rows.scores(theta, checkpoint), rows.scores(step, checkpoint)
        reach = (np.abs(changes) / (size + np.abs(scores))).max()
        # Near the minimum each step is far shorter than the last, until only rounding is left.
        if reach < 1e-14 or (not least and last_reach / 2 < reach < 1e-7):
            return
        if (trial := evaluate(theta + step))[0] > value * (1 + 1e-13):
            step = step * _best_share(lambda share: float(evaluate(theta + share * step)[1] @ step))  # noqa: B023
            trial = evaluate(theta + step)
        if least and not trial[0] < value and np.abs(trial[1]).max() >= np.abs(gradient).max():
            return
        theta, (value, gradient), last_reach = theta + step, trial, reach


def _best_share(slope: Callable[[float], float]) -> float:
    """Of a step that went too far: where J stops falling. Merely shortening it would zigzag between kinks."""
    first, high = slope(0), 1.0
    while high > 1e-300 and slope(high / 16) > 0:
        high /= 16
    low = high / 16
    for _halving in range(55):
        if abs(middle := slope(share := (low + high) / 2)) <= 1e-4 * abs(first):
            return share
        low, high = (low, share) if middle > 0 else (share, high)
    return low
