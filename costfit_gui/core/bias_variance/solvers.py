"""Finds the exact minimum of J for many training sets at once: the fits of `models.exact`, in bulk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.bias_variance.basis import Basis
from costfit_gui.core.models.losses import LogLoss
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.tolerances import SINGULAR_VALUE_ROUNDING

NEWTON_STEPS = 100
NEGLIGIBLE_GAIN = 1e-12
LEAST_CURVATURE_ROOT = 1e-15
LEAST_PENALTY = 1e-24
"""A penalty below this would be lost in the rounding of the terms."""
STEP_CONDITION = 1e9
"""Up to this condition number a Hessian gives Newton's step to seven digits. Beyond it, QR must."""
SHORTEST_STEP = 1e-15
"""Backtracking gives up at this share of Newton's step, which is lost in rounding."""


@dataclass(frozen=True, eq=False)
class Fits:
    """The results of fitting one model to each training set of a batch."""

    scores: Floats
    """The score z in the shape (sets, places). For a linear model it is the prediction."""
    training_errors: Floats
    """Each set's MSE or mean log loss, without the penalty."""
    unsettled: int
    """How many sets have many best fits (too few different x) or none (separable classes)."""
    thetas: Floats | None = None
    """The parameters in the shape (sets, parameters), where the solver works with them."""
    unsure: int = 0
    """How many sets showed a search several minima, so that it may have missed a lower one."""
    terms: Floats | None = None
    """If these terms at the places are given, `scores` holds only their weights, which saves much memory."""

    def scores_at(self, places: slice = slice(None)) -> Floats:
        return self.scores[:, places] if self.terms is None else self.scores @ self.terms[:, places]


class LeastSquares:
    """Fits polynomials of any degree to a batch of training sets, by least squares or ridge regression."""

    def __init__(self, basis: Basis, y: Floats) -> None:
        self._basis = basis
        self._means = y.mean(axis=2, keepdims=True) if basis.intercept else np.zeros_like(y[..., :1])
        centred, rows = y - self._means, basis.orthonormal[:, 1:, : basis.m]
        self._shares = centred @ rows.mT / basis.m
        unexplained = np.mean((centred - self._shares @ rows) ** 2, axis=2, keepdims=True)
        self._errors = errors_by_count(self._shares, unexplained)

    def fit(self, degree: int, l2: float) -> Fits:
        basis, m, terms = self._basis, self._basis.m, self._basis.count(degree) - 1
        shares, errors = self._shares[..., :terms], self._errors[..., terms]
        orthonormal = basis.orthonormal[:, 1 : terms + 1, m:]
        has_many = ~basis.is_new[:, : terms + 1].all(axis=1)
        if terms and (l2 or has_many.any()):
            mixes = self._mixes[:, :terms, :terms]
            if l2:
                weights = _ridge(mixes, shares, l2 / m)
            else:
                # Of the many best fits, the one with the least Σw² is where descent from zero ends.
                weights = np.zeros_like(shares)
                weights[has_many] = shares[has_many] @ np.linalg.pinv(
                    mixes[has_many], rcond=SINGULAR_VALUE_ROUNDING
                )
            missed = shares - weights @ mixes
            scores = weights @ basis.standardised[:, 1 : terms + 1, m:]
            if l2:
                errors = errors + np.sum(missed**2, axis=2)
            else:
                scores += missed @ orthonormal
        else:
            scores = shares @ orthonormal
        scores += self._means
        unsettled = 0 if l2 else int(has_many.sum()) * shares.shape[1]
        return Fits(scores.reshape(errors.size, -1), errors.ravel(), unsettled)

    @cached_property
    def _mixes(self) -> Floats:
        """Each standardised term as a mix of the orthonormal ones."""
        basis, m = self._basis, self._basis.m
        mixes: Floats = np.tril(basis.standardised[:, 1:, :m] @ basis.orthonormal[:, 1:, :m].mT / m)
        return mixes


def errors_by_count(shares: Floats, unexplained: Floats) -> Floats:
    """Returns the MSE of the fits on the first 0, 1, 2, … orthonormal terms, along the last axis.

    Each term takes its share squared off the error, so not even rounding can make the error rise.
    """
    gains = np.concatenate([shares**2, unexplained], axis=-1)
    return np.cumsum(gains[..., ::-1], axis=-1)[..., ::-1]


def _ridge(mixes: Floats, shares: Floats, penalty: float) -> Floats:
    """Return the w that minimises ‖shares − w·mixes‖² + penalty·‖w‖².

    It uses QR, because the normal equations fail at a small λ.
    """
    groups, sets, terms = shares.shape
    stacked = np.zeros((groups, 2 * terms, terms + sets))
    stacked[:, :terms] = np.concatenate([mixes, shares], axis=1).mT
    stacked[:, terms:, :terms] = np.sqrt(max(penalty, LEAST_PENALTY)) * np.eye(terms)
    factor = _triangular(stacked)[:, :terms]
    return np.asarray(np.linalg.solve(factor[..., :terms], factor[..., terms:]).mT, np.float64)


def _triangular(matrices: Floats) -> Floats:
    """Return the triangular factor R of each matrix's QR decomposition."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def _inverse_roots(weighted: Floats, floor: Floats) -> Floats:
    """Return the inverse of each set's R, where RᵀR is its Hessian: weighted·weightedᵀ plus floor²."""
    identity = np.eye(floor.shape[1])
    floors = floor[..., None] * identity
    hessians = weighted @ weighted.mT + floors**2
    traces = np.trace(hessians, axis1=1, axis2=2)
    hessians += SINGULAR_VALUE_ROUNDING * traces[:, None, None] * identity
    inverses: Floats = np.linalg.inv(np.linalg.cholesky(hessians).mT)
    if (is_rough := np.sum(inverses**2, axis=(1, 2)) * traces > STEP_CONDITION).any():
        inverses[is_rough] = np.linalg.inv(
            _triangular(np.concatenate([weighted[is_rough], floors[is_rough]], axis=2).mT)
        )
    return inverses


class MaximumLikelihood:
    """Fits logistic regression on polynomial terms to a batch of training sets."""

    def __init__(self, basis: Basis, y: Floats) -> None:
        self._basis, self._y = basis, y[:, 0]
        self._thetas_by_degree: list[tuple[Floats, Flags]] = []
        """The unpenalised fits by degree. Each starts from the one before, so the loss can only fall."""
        self._penalised = np.zeros((len(self._y), 1))
        """The θ of the last penalised fit, from which the next one starts."""

    def fit(self, degree: int, l2: float) -> Fits:
        basis, m = self._basis, self._basis.m
        design = (basis.standardised if l2 else basis.orthonormal)[:, : basis.count(degree)]
        zeros = np.zeros((len(design), 1))
        while not l2 and len(self._thetas_by_degree) <= degree:
            lower = design[:, : basis.count(len(self._thetas_by_degree))]
            start = self._thetas_by_degree[-1][0] if self._thetas_by_degree else zeros
            self._thetas_by_degree.append(self._newton(lower, start, 0.0))
        if l2:
            self._penalised = self._newton(design, self._penalised[:, : design.shape[1]], l2)[0]
        theta, is_unfinished = (self._penalised, False) if l2 else self._thetas_by_degree[degree]
        scores = (theta[:, None] @ design)[:, 0]
        is_separated = np.all((scores[:, :m] > 0) == self._y, axis=1) | is_unfinished
        losses = LogLoss().values(scores[:, :m], self._y)
        return Fits(scores[:, m:], losses.mean(axis=1), 0 if l2 else int(is_separated.sum()))

    def _newton(self, design: Floats, start: Floats, l2: float) -> tuple[Floats, Flags]:
        basis, count = self._basis, design.shape[1]
        start, penalty = (
            np.pad(start, ((0, 0), (0, count - start.shape[1]))),
            basis.penalty_strengths(count, l2),
        )
        return most_likely(design[..., : basis.m], self._y, start, penalty, basis.checkpoint)


def most_likely(
    design: Floats, y: Floats, thetas: Floats, penalty: Floats, checkpoint: Checkpoint
) -> tuple[Floats, Flags]:
    """Return each set's θ of least J, by Newton's method with backtracking, and flag the unfinished sets.

    Where the classes are separable J has no minimum, and this stops once J has all but vanished.
    Where they are nearly separable, J may still be falling at the last step.
    """
    loss, m, thetas = LogLoss(), y.shape[1], thetas.copy()
    penalty = np.broadcast_to(penalty, thetas.shape)

    def costs_of(z: Floats, y: Floats, theta: Floats, penalty: Floats) -> Floats:
        costs: Floats = loss.values(z, y).mean(axis=1) + np.vecdot(theta**2, penalty) / 2
        return costs

    active, z = np.arange(len(y)), (thetas[:, None] @ design)[:, 0]
    costs = costs_of(z, y, thetas, penalty)
    for _iteration in range(NEWTON_STEPS):
        checkpoint()
        theta, slopes = thetas[active], loss.slopes(z, y)
        gradient = (design @ slopes[..., None])[..., 0] / m + penalty * theta
        weighted = design * np.sqrt(np.abs(slopes) * (1 - np.abs(slopes)) / m)[:, None]
        inverse_root = _inverse_roots(weighted, np.sqrt(penalty) + LEAST_CURVATURE_ROOT)
        whitened = gradient[:, None] @ inverse_root
        step = -(whitened @ inverse_root.mT)[:, 0]
        shift = (step[:, None] @ design)[:, 0]
        is_close = np.sum(whitened**2, axis=(1, 2)) < NEGLIGIBLE_GAIN

        lengths, trials = np.ones((len(active), 1)), costs_of(z + shift, y, theta + step, penalty)
        while (
            worse := np.flatnonzero(~(trials <= costs) & ~is_close & (lengths[:, 0] > SHORTEST_STEP))
        ).size:
            lengths[worse] /= 4
            trials[worse] = costs_of(
                z[worse] + lengths[worse] * shift[worse],
                y[worse],
                theta[worse] + lengths[worse] * step[worse],
                penalty[worse],
            )
        is_better = trials < costs
        thetas[active[is_better]] += (lengths * step)[is_better]
        goes_on = is_better & ~is_close
        active, design, y, penalty, z, costs = (
            a[goes_on] for a in (active, design, y, penalty, z + lengths * shift, trials)
        )
        if not len(active):
            break
    return thetas, np.isin(np.arange(len(thetas)), active)
