"""This module fits logistic regression to the resamples of a table, on the basis that they share.

Most resamples take Newton's steps side by side. One that comes near separable classes is fitted alone.
"""

from collections.abc import Iterator

import numpy as np

from costfit_gui.core.arrays import BLOCK, Flags, Floats, blocks
from costfit_gui.core.bias_variance.candidates import Candidate
from costfit_gui.core.bias_variance.reweighting import ReweightedFits, TableBasis, weighted_grams
from costfit_gui.core.bias_variance.solvers import Fits, most_likely
from costfit_gui.core.models.losses import LogLoss
from costfit_gui.core.pacing import paced
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.core.tolerances import SINGULAR_VALUE_ROUNDING

MOST_STEPS = 40
KEPT_SHARE = 0.25
"""A step that overshoots is cut back to this share."""
LEAST_CURVATURE = 1e-11
"""A Hessian with less curvature along some axis belongs to classes that are all but separable."""
SLOW_FALL = 0.01
"""A step whose gain is above this share of the last one's calls for a new Hessian."""
NEGLIGIBLE_GAIN = 1e-16
"""A fit is done once its next step is expected to gain less than this, which is the rounding of J."""


class ReweightedClasses(ReweightedFits):
    """This fits logistic regression to some resamples, by Newton's method on the terms that they share."""

    def __init__(self, basis: TableBasis, grams: Floats, counts: Floats) -> None:
        super().__init__(basis, grams, counts)
        self._unpenalised: list[tuple[Floats, Flags]] = []
        """This holds the θ of each degree, from which the next degree starts, and its unfinished sets."""
        self._penalised = np.zeros((len(counts), 0))

    def fit(self, model: Candidate) -> Fits:
        basis, loss, counts = self._basis, LogLoss(), self._counts
        if model.l2:
            thetas, is_unfinished = self._minima(model.degree, model.l2, self._penalised)
            self._penalised = thetas
        else:
            for degree in range(len(self._unpenalised), model.degree + 1):
                start = self._unpenalised[-1][0] if degree else np.zeros((len(counts), 0))
                self._unpenalised.append(self._minima(degree, 0.0, start))
            thetas, is_unfinished = self._unpenalised[model.degree]
        totals, is_separated = np.zeros(len(counts)), np.ones(len(counts), np.bool_)
        for part, z in self._scores(thetas):
            y = basis.sets.targets[part]
            is_separated &= np.all(((z > 0) == y) | self.trials.is_unseen[:, part], axis=1)
            totals += np.vecdot(loss.values(z, y), counts[:, part])
        unsettled = 0 if model.l2 else int(np.sum(is_separated | is_unfinished))
        return Fits(thetas, totals / basis.points, unsettled, terms=basis.at_places[: thetas.shape[1]])

    def _scores(self, thetas: Floats) -> Iterator[tuple[slice, Floats]]:
        terms = self._basis.terms[: thetas.shape[1]]
        for part in paced(blocks(terms.shape[1], BLOCK // len(thetas)), self._basis.checkpoint):
            yield part, thetas @ terms[:, part]

    def _minima(self, degree: int, l2: float, start: Floats) -> tuple[Floats, Flags]:
        basis, count = self._basis, self._basis.count(degree)
        start = np.pad(start[:, :count], ((0, 0), (0, max(0, count - start.shape[1]))))
        axes, to_axes, penalty = self._axes(count, l2)
        start = (start[:, None] @ to_axes)[:, 0]
        weights, is_done = self._shared_steps(start.copy(), axes, penalty)
        left, is_unfinished = np.flatnonzero(~is_done), ~is_done
        for some in (
            left[part] for part in blocks(len(left), max(1, 4 * BLOCK // basis.points // max(count, 1)))
        ):
            drawn = np.array(
                [np.arange(len(each)).repeat(each.astype(np.intp)) for each in self._counts[some]]
            )
            design, y = axes[some] @ basis.terms[:count, drawn].swapaxes(0, 1), basis.sets.targets[drawn]
            weights[some], is_unfinished[some] = most_likely(
                design, y, start[some], penalty[some], basis.checkpoint
            )
        return (weights[:, None] @ axes)[:, 0], is_unfinished

    def _axes(self, count: int, l2: float) -> tuple[Floats, Floats, Floats]:
        """Returns each set's axes as mixes of the table's terms, their inverse, and the penalty on each.

        The axes are orthogonal both on the set's rows and for its penalty, and J curves by 1 at most on each.
        """
        axes, inverse = self._inverses[:, :count, :count].copy(), self._factors[:, :count, :count].copy()
        penalty = np.zeros(axes.shape[:2])
        if l2 and count > 1:
            sizes, turn = self._penalty_axes(count)
            axes[:, 1:], inverse[..., 1:] = turn @ axes[:, 1:], inverse[..., 1:] @ turn.mT
            penalty[:, 1:] = l2 / self._basis.points / np.maximum(sizes, SINGULAR_VALUE_ROUNDING) ** 2
        scales = np.sqrt(1 + penalty)
        return axes / scales[..., None], inverse * scales[:, None], penalty / scales**2

    @np.errstate(all="ignore")
    def _shared_steps(self, weights: Floats, axes: Floats, penalty: Floats) -> tuple[Floats, Flags]:
        """Flags the sets that reach their minimum. One whose step promises more than J holds is given up."""
        basis, identity = self._basis, np.eye(weights.shape[1])
        terms, signs = basis.terms[: len(identity)], 2 * basis.sets.targets - 1
        steps, gains, is_done = 0 * weights, np.zeros(len(weights)), np.zeros(len(weights), np.bool_)
        going, inverses, is_stale = np.arange(len(weights)), np.zeros_like(axes), ~is_done
        for number in range(MOST_STEPS):
            own, stale = axes[going], going[is_stale]
            gradients, grams = np.zeros_like(weights[going]), np.zeros_like(axes[stale])
            for part, z in self._scores((weights[going, None] @ own)[:, 0]):
                misses = sigmoid(-signs[part] * z)  # This is the probability of the other class.
                pulls = misses * self._counts[going, part]
                gradients -= pulls @ (terms[:, part] * signs[part]).T
                if len(stale):
                    grams += weighted_grams(
                        terms[:, part], pulls[is_stale] * (1 - misses[is_stale]), basis.checkpoint
                    )
            hessians = axes[stale] @ (grams + np.tril(grams, -1).mT) @ axes[stale].mT / basis.points
            inverses[stale] = np.linalg.inv(
                hessians + (penalty[stale, None] + SINGULAR_VALUE_ROUNDING) * identity
            )
            gradients = np.vecdot(own, gradients[:, None]) / basis.points + (penalty * weights)[going]
            # A step overshot if J climbs at its end more steeply than it fell at its start.
            has_overshot = np.vecdot(gradients, steps) < -gains
            earlier, new = gains, np.vecdot(inverses[going], gradients[:, None])
            weights[going] -= np.where(has_overshot[:, None], (KEPT_SHARE - 1) * steps, new)
            steps = np.where(has_overshot[:, None], KEPT_SHARE * steps, new)
            gains = np.where(has_overshot, KEPT_SHARE * gains, np.vecdot(new, gradients))
            fall = np.where(has_overshot | (number == 0), 1, gains / earlier)
            is_curved = np.abs(inverses[going]).max(axis=(1, 2), initial=0) < 1 / LEAST_CURVATURE
            is_sound = is_curved & (gains >= 0) & (gains < 1) & ~has_overshot
            is_done[going] = is_sound & (gains * fall < NEGLIGIBLE_GAIN)
            goes_on = (is_sound | has_overshot) & ~is_done[going]
            is_stale = (fall if number else gains) > SLOW_FALL
            going, steps, gains, is_stale = (each[goes_on] for each in (going, steps, gains, is_stale))
            if not len(going):
                break
        return weights, is_done
