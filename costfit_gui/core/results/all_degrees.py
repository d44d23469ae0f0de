"""This module cross-validates least squares at every degree at once.

One QR decomposition serves them all, because the terms of each degree begin those of the next.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.terms.features import polynomial_terms
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.folds import Folds
from costfit_gui.core.results.refits import LEAST_FOLD_CURVATURE

MOST_VALUES_AT_ONCE = 2_000_000
"""With more rows × terms × folds, each degree is fitted alone, so that the curve appears as it grows."""


def scores_by_degree(
    problem: Fit, degrees: list[int], folds: Folds, checkpoint: Checkpoint
) -> list[tuple[Floats, Floats]]:
    """Returns each degree's fitted and cross-validated z, or nothing if each needs a fit of its own."""
    data, rows = problem.data, problem.data.selection.training
    is_plain = problem.is_quadratic and data.spec.intercept and rows.weights is None and not data.rows.penalty
    if not (degrees and is_plain) or data.selection.categories or data.selection.codings:
        return []
    counts = [len(polynomial_terms(len(rows.inputs), each)) for each in degrees]
    if len(rows) * counts[-1] * folds.count > MOST_VALUES_AT_ONCE:
        return []
    with suppress(Refusal):
        highest = prepare(data.table, replace(data.spec, degree=degrees[-1]), checkpoint).data
        if highest.best and not highest.collinear:
            predictor, theta = highest.best
            design = np.roll(predictor.jacobian(theta, rows.inputs), 1, axis=0)  # b comes first.
            if scores := _scores_by_term_count(design, rows.y, folds):
                return [(scores[0][each], scores[1][each]) for each in counts]
    return []


def _scores_by_term_count(design: Floats, y: Floats, folds: Folds) -> tuple[Floats, Floats] | None:
    """Returns the fitted and the cross-validated z on the first term, on the first two, and so on.

    It returns None if a fold would lose digits.
    """
    basis = np.linalg.qr(design.T)[0]
    others = basis.T * (folds.of_rows != np.arange(folds.count)[:, None])[:, None]
    if np.linalg.eigvalsh(hessians := others @ basis).min() <= LEAST_FOLD_CURVATURE:
        return None
    back = np.linalg.inv(np.linalg.cholesky(hessians))  # It makes the terms orthonormal without each fold.
    terms = (back @ basis.T)[folds.of_rows, :, np.arange(len(y))]
    level = y.mean()  # A large mean would cost the other terms their digits.
    fitted, validated = basis * ((y - level) @ basis), terms * (back @ others @ (y - level))[folds.of_rows]
    return level + np.cumsum(fitted, axis=1).T, level + np.cumsum(validated, axis=1).T
