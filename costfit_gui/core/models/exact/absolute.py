"""This module minimises the absolute error, as a linear program."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.pacing import Checkpoint, paced

FEW_ROWS = 2000
LEAST_RESIDUAL = 1e-5
"""Reweighting divides by at least this residual, so that a row on the fit keeps a finite weight."""
SIGN_SLACK = 1e-9
"""A row may lie this far on the wrong side of the fit, as the linear program is not exact."""


def least_absolute(design: Floats, y: Floats, weights: Floats | None, checkpoint: Checkpoint) -> Floats:
    """Returns the θ of least absolute error.

    The terms must be about orthonormal, and the θ of least squares about 0.
    Only rows near the fit can change sides. The others pull with a fixed sign, which is checked afterwards.
    """
    from scipy.optimize import linprog  # Only here, to keep start-up light.

    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    size = float(np.median(np.abs(y))) or float(np.abs(y).max()) or 1.0
    theta = np.zeros(len(design))
    count = FEW_ROWS
    y, design = y / size, design / (scale := float(np.abs(design).mean()) or 1.0)
    rounds = 30 if len(y) > FEW_ROWS else 0
    for _round in paced(range(rounds), checkpoint):  # Iteratively reweighted least squares comes close.
        pulled = design * (weights / np.maximum(np.abs(theta @ design - y), LEAST_RESIDUAL))
        theta[:] = np.linalg.lstsq(pulled @ design.T, pulled @ y, rcond=None)[0]
    while True:
        checkpoint()
        errors = y - theta @ design
        is_near = np.zeros(len(y), np.bool_)
        is_near[np.argsort(np.abs(errors))[:count]] = True
        pulls = np.where(is_near, 0, np.sign(errors) * weights)
        bounds = np.outer(weights[is_near], [-1, 1])
        dual = linprog(-y[is_near], A_eq=design[:, is_near], b_eq=-design @ pulls, bounds=bounds)
        theta = -dual.eqlin.marginals if dual.success else theta
        if count >= len(y) or (dual.success and np.all(pulls * (y - theta @ design) >= -SIGN_SLACK)):
            return theta * size / scale
        count *= 3
