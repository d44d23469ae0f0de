"""The exact minimum of J for many training sets at once. They are the fits of `core.optimum`, in bulk."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfit_gui.core.basics import Checkpoint, Flags, Floats
from costfit_gui.core.bias_variance.basis import Basis
from costfit_gui.core.losses import LogLoss, sigmoid

NEWTON_STEPS = 100
NEGLIGIBLE_GAIN = 1e-11


@dataclass(frozen=True, eq=False)
class Fits:
    scores: Floats
    """Shape (sets, places): z, which for a linear model is the prediction."""
    training_errors: Floats
    """For each set: its MSE or its mean log loss, without the penalty."""
    unsettled: int
    """How many sets have many best fits (too few different x) or none (separable classes)."""


class LeastSquares:
    def __init__(self, basis: Basis, y: Floats) -> None:
        self._basis = basis
        self._means = y.mean(axis=2, keepdims=True)
        centred, rows = y - self._means, basis.orthonormal[:, 1:, : basis.m]
        self._shares = centred @ rows.mT / basis.m
        unexplained = np.mean((centred - self._shares @ rows) ** 2, axis=2, keepdims=True)
        # Each term takes its share squared off the error, so not even rounding can make the error rise.
        gains = np.concatenate([self._shares**2, unexplained], axis=2)
        self._errors = np.cumsum(gains[..., ::-1], axis=2)[..., ::-1]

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
                weights[has_many] = shares[has_many] @ np.linalg.pinv(mixes[has_many], rcond=1e-13)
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
        return np.tril(basis.standardised[:, 1:, :m] @ basis.orthonormal[:, 1:, :m].mT / m)


def _ridge(mixes: Floats, shares: Floats, penalty: float) -> Floats:
    """The w with the least ‖shares − w·mixes‖² + penalty·‖w‖², by QR: normal equations fail at a small λ."""
    groups, sets, terms = shares.shape
    stacked = np.zeros((groups, 2 * terms, terms + sets))
    stacked[:, :terms] = np.concatenate([mixes, shares], axis=1).mT
    # Below this floor the penalty is lost in the rounding of the terms.
    stacked[:, terms:, :terms] = np.sqrt(max(penalty, 1e-24)) * np.eye(terms)
    factor = np.linalg.qr(stacked, mode="r")[:, :terms]
    weights = factor[..., terms:].copy()
    for row in reversed(range(terms)):
        weights[:, row] /= factor[:, row, row, None]
        weights[:, :row] -= factor[:, :row, row, None] * weights[:, row, None]
    return weights.mT


class MaximumLikelihood:
    def __init__(self, basis: Basis, y: Floats) -> None:
        self._basis, self._y = basis, y[:, 0]
        self._ladder: list[tuple[Floats, Flags]] = []
        """The unpenalised fits by degree. Each starts from the one before, so the loss can only fall."""

    def fit(self, degree: int, l2: float) -> Fits:
        basis, m, count = self._basis, self._basis.m, self._basis.count(degree)
        if l2:
            design = basis.standardised[:, :count]
            theta, has_none = self._descend(design, np.zeros((len(design), 0)), l2)
        else:
            design = basis.orthonormal[:, :count]
            while len(self._ladder) <= degree:
                start = self._ladder[-1][0] if self._ladder else np.zeros((len(design), 0))
                self._ladder.append(self._descend(design[:, : basis.count(len(self._ladder))], start, 0.0))
            theta, has_none = self._ladder[degree]
        scores = (theta[:, None] @ design)[:, 0]
        return Fits(scores[:, m:], LogLoss().losses(scores[:, :m], self._y).mean(axis=1), int(has_none.sum()))

    def _descend(self, design: Floats, start: Floats, l2: float) -> tuple[Floats, Flags]:
        m, count = self._basis.m, design.shape[1]
        penalty = np.append(0, np.full(count - 1, l2 / m))
        theta = np.pad(start, ((0, 0), (0, count - start.shape[1])))
        has_none = _newton(design[..., :m], self._y, penalty, theta, self._basis.checkpoint)
        return theta, (np.ptp(self._y, axis=1) == 0) | (has_none & (l2 == 0))


def _newton(design: Floats, y: Floats, penalty: Floats, theta: Floats, checkpoint: Checkpoint) -> Flags:
    """Moves each row of `theta` to its minimum. True where J only flattens as the weights grow for ever."""
    loss, m = LogLoss(), y.shape[1]
    has_none = np.ones(len(y), np.bool_)
    active = np.arange(len(y))
    z = (theta[:, None] @ design)[:, 0]

    def costs_of(z: Floats, y: Floats, theta: Floats) -> Floats:
        costs: Floats = loss.losses(z, y).mean(axis=1) + theta**2 @ penalty / 2
        return costs

    costs = costs_of(z, y, theta)
    for _iteration in range(NEWTON_STEPS):
        checkpoint()
        here, slopes = theta[active], loss.slopes(z, y)
        gradient = (design @ slopes[..., None])[..., 0] / m + penalty * here
        doubts = np.abs(slopes)
        hessian = (design * (doubts * (1 - doubts) / m)[:, None]) @ design.mT + np.diag(penalty)
        damping = 1e-14 * np.diagonal(hessian, axis1=1, axis2=2) + 1e-20
        hessian += damping[:, None] * np.eye(len(penalty))
        step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
        shift = (step[:, None] @ design)[:, 0]

        lengths, trials = np.ones(len(active)), costs_of(z + shift, y, here + step)
        is_close = -np.sum(gradient * step, axis=1) < NEGLIGIBLE_GAIN
        while (worse := np.flatnonzero(~(trials <= costs) & ~is_close & (lengths > 1e-12))).size:
            lengths[worse] /= 4
            length = lengths[worse, None]
            trials[worse] = costs_of(
                z[worse] + length * shift[worse], y[worse], here[worse] + length * step[worse]
            )
        is_better = trials < costs
        lengths[~is_better] = 0
        theta[active] = here + lengths[:, None] * step
        z, costs = z + lengths[:, None] * shift, trials

        # At a true minimum the last step is tiny. Towards a separation it stays about 1 in z.
        is_done = is_close | ~is_better
        has_none[active[is_done]] = np.abs(shift[is_done]).max(axis=1) > 0.1
        has_none[active[is_done]] |= np.all(sigmoid(z[is_done]).round() == y[is_done], axis=1)
        if is_done.all():
            break
        if is_done.any():
            active, design, y, z, costs = (array[~is_done] for array in (active, design, y, z, costs))
    return has_none
