"""This module moves an unpenalised minimum to that of similar rows, by a few plain Gauss-Newton steps."""

from contextlib import suppress

import numpy as np

from costfit_gui.core.arrays import BLOCK, Floats, blocks, spread_out
from costfit_gui.core.models.exact.newton import STEP_CONDITION
from costfit_gui.core.models.losses import Loss, SquaredError
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.terms.solution import noise_residuals
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.results.estimates import scores_of
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING, SUM_ROUNDING

MOST_STEPS, MOST_HALVINGS = 50, 12
TOLERANCE = 1e-9
"""A fit has converged once its z is within this share of the residuals' size, or of 1 for classes."""
QUICKEST_FALL = 1e-3
"""In judging how far the minimum still is, no step is trusted to be a smaller share of the last."""


def can_start_nearby(problem: Fit) -> bool:
    """Returns whether a fit to similar rows may start from this minimum, and still end at its own."""
    loss, y = problem.data.loss, problem.data.rows.y
    if problem.is_trained or problem.data.collinear or not (problem.optimum and problem.optimum.is_bottom):
        return False
    if not loss.is_typed:
        return loss.is_convex or loss.is_relative
    # A typed loss must be convex wherever it is tried.
    errors, y = np.ptp(y) * np.geomspace(1e-6, 10, 30)[:, None], y[spread_out(len(y), 20)]
    curvatures = loss.curvatures(y + np.vstack([errors, -errors]), y)
    return bool(curvatures.min() >= 0 and np.mean(curvatures > 0) > 0.5)


def has_converged(loss: Loss, sizes: list[float], tolerance: float) -> bool:
    """Returns whether steps of these sizes, which shrink at a steady rate, have reached the minimum."""
    rate = sizes[-1] / sizes[-2] if len(sizes) > 1 and sizes[-1] < sizes[-2] else 1
    # At a kink of a typed loss the steps are tiny too, but they do not shrink.
    has_shrunk = not loss.is_typed or sizes[-1] < QUICKEST_FALL * sizes[0]
    return has_shrunk and sizes[-1] * max(rate, QUICKEST_FALL) < tolerance


def nearby_minimum(problem: Fit, rows: Rows, checkpoint: Checkpoint) -> tuple[Predictor, Floats] | None:
    """Returns the problem's minimum on other rows, or None unless the steps lead plainly towards it."""
    data, loss = problem.data, problem.data.spec.make_loss()
    is_plain = not (data.rows.penalty or loss.has_kink) and data.rows.outputs == 1
    if not (data.best and is_plain and len(rows) > len(problem.names) and can_start_nearby(problem)):
        return None
    predictor, start = data.best
    if loss != data.loss:  # Huber's δ comes from these rows' own least squares.
        if (squares := _descended(predictor, start, SquaredError(), rows, checkpoint)) is None:
            return None
        errors = scores_of(predictor, squares, rows.inputs, checkpoint) - rows.y
        loss = loss.tuned(lambda: noise_residuals(errors, rows.y))
    theta = _descended(predictor, start, loss, rows, checkpoint)
    return None if theta is None else (predictor, theta)


@np.errstate(all="ignore")
def _descended(
    predictor: Predictor, theta: Floats, loss: Loss, rows: Rows, checkpoint: Checkpoint
) -> Floats | None:
    weights = np.ones(len(rows)) if rows.weights is None else rows.weights
    sizes: list[float] = []
    highest, lengths, last, halvings = np.inf, np.ones(len(theta)), theta, 0
    with suppress(np.linalg.LinAlgError):
        for _step in range(MOST_STEPS):
            hessian, gradient, totals = np.zeros((len(theta),) * 2), np.zeros(len(theta)), np.zeros(3)
            for part in paced(blocks(len(rows), max(512, BLOCK // len(theta))), checkpoint):
                (z, jacobian), y = predictor.linearised(theta, rows.inputs[:, part]), rows.y[part]
                curvatures = weights[part] * loss.curvatures(z, y)
                hessian += jacobian * curvatures @ jacobian.T
                gradient += jacobian @ (weights[part] * loss.slopes(z, y))
                spread = 1 + 0 * z if loss.is_likelihood else z - y
                totals += weights[part] @ loss.values(z, y), curvatures @ spread**2, curvatures @ z**2
            if not totals[0] < highest:
                if not sizes or (halvings := halvings + 1) > MOST_HALVINGS:
                    return None
                theta = (theta + last) / 2
                continue
            # Keeping the first lengths shows a curvature that fades, as between separable classes.
            lengths = lengths if sizes else np.sqrt(hessian.diagonal())
            inverse = np.linalg.inv(np.linalg.cholesky(hessian / lengths / lengths[:, None]))
            if not np.sum(inverse**2) < STEP_CONDITION:
                return None
            last, pull = theta, inverse @ (gradient / lengths)
            theta, highest = theta - pull @ inverse / lengths, totals[0] + SUM_ROUNDING * abs(totals[0])
            sizes.append(float(np.linalg.norm(pull)))
            if has_converged(
                loss, sizes, TOLERANCE * totals[1] ** 0.5 + ARITHMETIC_ROUNDING * totals[2] ** 0.5
            ):
                return theta
    return None
