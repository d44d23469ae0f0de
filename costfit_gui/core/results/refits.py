"""This module fits a weighted sum of terms again, without a fold or under another penalty.

All those fits share one design matrix, and each starts from the nearby minimum of all the rows.
A fit that is in any doubt is left undone, for the caller to make from the beginning.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.linalg import norm

from costfit_gui.core.arrays import BLOCK, Flags, Floats, Indices
from costfit_gui.core.models.costs import RowCost, SquaredCost, gram_of
from costfit_gui.core.models.exact.absolute import AbsoluteRefits, least_absolute
from costfit_gui.core.models.exact.newton import SHORT_STEP
from costfit_gui.core.models.exact.parabola import GRAM_ROUNDING, Parabola, centred, mixed
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.design import penalty_of
from costfit_gui.core.models.terms.features import Features, by_output, features_of
from costfit_gui.core.models.terms.solution import noise_residuals
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.results.nearby import TOLERANCE, can_start_nearby, has_converged
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING

MOST_HESSIAN_CELLS = 5_000_000
LEAST_FOLD_CURVATURE = 1e-5
"""A fold whose Hessian has a smaller share of the usual curvature lost digits in the subtraction."""
LEAST_STEERING_CURVATURE = 1e-8
"""This share is enough if the Hessian only steers, as each step then takes its gradient from the rows."""
MOST_STEPS, MOST_NEW_HESSIANS = 50, 12
SLOW_FALL = 0.3
"""A step that is above this share of the last one calls for a new Hessian."""


def refits_of(problem: Fit, folds: Indices, count: int, checkpoint: Checkpoint) -> "Refits | None":
    """Returns the refits of a problem whose rows are in `count` folds, or None if they do not suit it."""
    data, loss = problem.data, problem.data.loss
    if not (data.best and can_start_nearby(problem)):
        return None
    features, theta = features_of(data.best[0]), data.best[1]
    if not data.spec.kind.takes("degree") or count * len(theta) ** 2 > MOST_HESSIAN_CELLS:
        return None
    refits = (KinkedRefits if loss.has_kink else SmoothRefits)(problem, features, folds, count, checkpoint)
    return refits if refits.start_from(theta) else None


class Refits(ABC):
    """This holds the terms, made orthonormal and sorted by fold. Its θ weighs those, and its J is a sum.

    A fit is known by the number of the fold that it leaves out. That of all the rows is `self._whole`.
    """

    def __init__(
        self, problem: Fit, features: Features, folds: Indices, count: int, checkpoint: Checkpoint
    ) -> None:
        assert problem.optimum
        self.features, self._checkpoint, self._whole = features, checkpoint, count
        self._likely_weights = problem.optimum.theta
        """These are the weights of the last minimum, whose zeros under L1 the next is likely to share."""
        self._spec, rows = problem.data.spec, problem.data.selection.training
        self._penalty = penalty_of(self._spec, features, 1)
        self._order = np.argsort(folds, kind="stable")
        self._folds, counts = folds[self._order], np.bincount(folds, minlength=count + 1)
        self._parts = [slice(end - size, end) for end, size in zip(np.cumsum(counts), counts, strict=True)]
        self._row_counts = len(rows) - counts
        terms = np.empty((features.term_count, len(rows)))
        self._rows: RowCost = replace(
            problem.data.rows,
            design=terms,
            y=rows.y[self._order],
            weights=None if rows.weights is None else rows.weights[self._order],
        )
        for part in self._blocks(slice(0, len(rows))):
            terms[:, part] = features.design(rows.inputs.take(self._order[part], axis=1))
        self._grams = _less_own([gram_of(terms[:, part]) for part in paced(self._parts, checkpoint)])
        self._sums = _less_own([terms[:, part].sum(axis=1) for part in self._parts])

    def start_from(self, theta: Floats) -> bool:
        """Makes the terms orthonormal, or returns False if they are too alike. θ weighs the standard ones."""
        sizes, axes = np.linalg.eigh(self._grams[-1])
        if not sizes[0] > GRAM_ROUNDING * sizes[-1]:
            return False
        self._back, rows = axes / sizes**0.5, self._rows
        for part in self._blocks(slice(0, len(rows.y))):
            rows.design[:, part] = self._back.T @ rows.design[:, part]
        self._theta = mixed((axes * sizes**0.5).T, theta)
        return True

    def minimum(self, spec: ModelSpec) -> Floats | None:
        """Moves to the minimum of all the rows under another penalty, and returns its θ for `features`.

        If that is in doubt it returns None, and these refits are of no further use.
        """
        if spec != self._spec:
            self._spec, self._penalty = spec, penalty_of(spec, self.features, 1)
            if not self._can_penalise or (theta := self._whole_minimum()) is None:
                return None
            self._theta = theta
        return mixed(self._back, self._theta)

    def out_of_fold(self) -> tuple[Floats, Flags]:
        """Returns each row's z from the fit without its fold, and flags the folds that are done."""
        thetas, is_done = np.tile(self._theta, (self._whole, 1)), np.zeros(self._whole, np.bool_)
        if self._can_penalise:
            thetas, is_done = self._fold_minima()
        thetas[~is_done] = 0
        parts = [self._rows.scores_in(*each) for each in zip(thetas, self._parts, strict=False)]
        return self._unsorted(np.concatenate(parts, axis=-1)), is_done

    def scores(self) -> Floats:
        """Returns each row's z at the minimum of all the rows."""
        return self._unsorted(self._rows.scores(self._theta, self._checkpoint))

    def _unsorted(self, values: Floats) -> Floats:
        unsorted = np.empty_like(values)
        unsorted[..., self._order] = values
        return unsorted

    @abstractmethod
    def _whole_minimum(self) -> Floats | None: ...

    @abstractmethod
    def _fold_minima(self) -> tuple[Floats, Flags]: ...

    def _blocks(self, rows: slice, width: int = 1) -> Iterator[slice]:
        size = max(64, min(4 * BLOCK // self.features.parameter_count, BLOCK // width))
        for first in paced(range(rows.start, rows.stop, size), self._checkpoint):
            yield slice(first, min(first + size, rows.stop))

    @property
    def _can_penalise(self) -> bool:
        return not self._penalty or self._to_weights is not None

    def _weigher(self, fit: int) -> Floats:
        """Returns the fit's matrix in `_to_weights`. Without a penalty, any will do."""
        matrix: Floats = (
            self._to_weights[fit] if self._penalty and self._to_weights is not None else self._back
        )
        return matrix

    @cached_property
    def _to_weights(self) -> Floats | None:
        """For each fit, this matrix turns θ into the weights that it penalises, and then a constant.

        A fit scales the terms by its own rows. This is None if their means and spreads do not tell how.
        """
        spec, features, count = self._spec, self.features, len(self.features.terms)
        means = self._sums / self._row_counts[:, None]
        covariances = self._grams / self._row_counts[:, None, None] - means[:, None] * means[..., None]
        variances = covariances.diagonal(0, 1, 2)[:, :count]
        if spec.scaled and (spec.scaling == "min-max" or variances.min(initial=1) < LEAST_FOLD_CURVATURE):
            return None
        inputs, matrices = len(features.input_means), []
        shifts, scales = np.array(features.term_means[:inputs]), np.array(features.term_scales[:inputs])
        for fit in paced(range(len(means)), self._checkpoint):
            own = replace(features, outputs=1)
            if spec.scaled and spec.scaling == "zscore" and count:
                # The features are stated on the fit's own z-scores. Going by the data's units would cancel.
                spreads = scales * variances[fit, :inputs] ** 0.5
                centres = (shifts + scales * means[fit, :inputs]) * spec.intercept
                own = replace(own, input_means=tuple(-centres / spreads), input_scales=tuple(1 / spreads))
            matrix = own.to_data_units @ self._back
            if spec.scaled:
                mixes, rows = own.from_data_units[:, :count], self._row_counts[fit]
                share = rows / max(rows - 1, 1) if spec.scaling == "terms-sample" else 1
                matrix[:count] *= np.sqrt(share * np.sum(covariances[fit] @ mixes * mixes, axis=0))[:, None]
            matrices.append(matrix)
        return np.array(matrices)


class KinkedRefits(Refits):
    """This refits under absolute error, where only the rows near the last fit can change sides."""

    def _ridge(self, fit: int) -> SquaredCost | None:
        """Returns the penalty as a cost of the move from θ."""
        matrix = self._penalty.hessian_factor @ self._weigher(fit)
        return SquaredCost(matrix, -matrix @ self._theta) if self._penalty else None

    def _whole_minimum(self) -> Floats:
        rows, theta = self._rows, self._theta
        errors = rows.y - rows.scores(theta)
        return theta + least_absolute(rows.design, errors, rows.weights, self._checkpoint, self._ridge(-1))

    def _fold_minima(self) -> tuple[Floats, Flags]:
        rows, thetas = self._rows, np.tile(self._theta, (self._whole, 1))
        errors, weights = rows.y - rows.scores(self._theta), rows.weighted(np.ones(len(rows.y)))
        refits = AbsoluteRefits(rows.design, errors, weights, self._checkpoint)
        shares = np.linalg.eigvalsh(self._back.T @ self._grams[:-1] @ self._back)[:, 0]
        for fold in np.flatnonzero(is_sound := shares > LEAST_FOLD_CURVATURE).tolist():
            thetas[fold] += refits.without(self._parts[fold], self._ridge(fold))
        return thetas, is_sound


class SmoothRefits(Refits):
    """This refits by Newton's method, all the folds side by side, with each Hessian kept while it serves.

    A fold's first Hessian is that of all the rows, less its own part.
    """

    _kept: tuple[Floats, Floats] | None = None
    """This is a θ, and each fit's Hessian of the loss there."""

    def _whole_minimum(self) -> Floats | None:
        thetas, is_done = self._minima(np.array([self._whole]))
        return thetas[0] if is_done[0] else None

    def _fold_minima(self) -> tuple[Floats, Flags]:
        return self._minima(np.arange(self._whole))

    @cached_property
    def _tolerance(self) -> float:
        rows = self._rows
        size = len(rows.y) ** 0.5 if self._spec.has_classes else norm(rows.scores(self._theta) - rows.y)
        return float(TOLERANCE * size + ARITHMETIC_ROUNDING * norm(self._theta))

    @cached_property
    def _losses(self) -> list[Loss]:
        """These are the losses of the fits, each of which chooses Huber's δ from its own least squares."""
        rows, loss = self._rows, self._spec.make_loss()
        if loss == rows.loss:
            return [loss] * len(self._parts)
        squares, losses = rows.as_squares(), []
        gradients = self._first_gradients(squares)
        moves = np.linalg.pinv(self._hessians(squares), hermitian=True) @ gradients[..., None]
        for part, move in zip(paced(self._parts, self._checkpoint), moves[..., 0], strict=True):
            errors, y = (np.delete(each, part) for each in (rows.scores(self._theta - move) - rows.y, rows.y))
            losses.append(loss.tuned(partial(noise_residuals, errors, y)))
        return losses

    def _hessian(self, rows: RowCost, theta: Floats, *parts: slice) -> Floats:
        each = (rows.summed_hessians(theta, block) for part in parts for block in self._blocks(part))
        return sum(each, np.zeros((len(theta),) * 2))

    def _hessians(self, rows: RowCost) -> Floats:
        return _less_own([self._hessian(rows, self._theta, part) for part in self._parts])

    def _first_gradients(self, rows: RowCost) -> Floats:
        slopes = rows.weighted(rows.loss.slopes(rows.scores(self._theta, self._checkpoint), rows.y))
        return _less_own([(rows.design[:, part] @ slopes[..., part].T).ravel() for part in self._parts])

    def _gradients(self, thetas: Floats, fits: Indices) -> Floats:
        """Returns each fit's gradient of the loss at its own θ, from one pass over the rows."""
        rows, outputs = self._rows, self.features.outputs
        weights = by_output(thetas, outputs).reshape(len(fits) * outputs, -1)
        losses, total = [self._losses[fit] for fit in fits], np.zeros_like(weights)
        is_shared = len(set(losses)) == 1
        for part in self._blocks(slice(0, len(rows.y)), len(weights)):
            design, y, each_row = rows.design[:, part], rows.y[part], rows.weighted(np.ones(1), part)
            z = (weights @ design).reshape((len(fits), outputs, -1) if outputs > 1 else (len(fits), -1))
            if is_shared:
                slopes = losses[0].score_gradient(y, each_row)(z)
            else:
                slopes = np.array([loss.slopes(own, y) for loss, own in zip(losses, z, strict=True)])
                slopes = rows.weighted(slopes, part)
            for place in np.flatnonzero((fits >= self._folds[part.start]) & (fits <= self._folds[part][-1])):
                own = self._parts[fits[place]]
                slopes[place, ..., max(own.start - part.start, 0) : own.stop - part.start] = 0
            total += slopes.reshape(len(weights), -1) @ design.T
        return total.reshape(len(fits), outputs, -1).mT.reshape(thetas.shape)

    def _first_hessians(self) -> Floats:
        """Returns each fit's Hessian at θ, or at an earlier θ if that is as good."""
        short = np.inf if self._rows.loss.is_quadratic else SHORT_STEP * self._tolerance / TOLERANCE
        if self._kept is None or norm(self._theta - self._kept[0]) > short:
            self._kept = self._theta, self._hessians(self._rows)
        return self._kept[1]

    @np.errstate(all="ignore")
    def _minima(self, fits: Indices) -> tuple[Floats, Flags]:
        rows, penalty, outputs = self._rows, self._penalty, self.features.outputs
        if not penalty.has_l1:  # The minimum is then centred, and no step would centre it.
            self._theta = centred(self._theta, outputs)
        thetas, hessians = np.tile(self._theta, (len(fits), 1)), self._first_hessians()[fits]
        is_shared = len(set(self._losses)) == 1
        gradients = self._first_gradients(rows)[fits] if is_shared else self._gradients(thetas, fits)
        least = LEAST_FOLD_CURVATURE if rows.loss.is_quadratic else LEAST_STEERING_CURVATURE
        parabolas = [Parabola(penalty, self._weigher(fit), outputs, self._checkpoint) for fit in fits]
        for parabola, hessian in zip(paced(parabolas, self._checkpoint), hessians, strict=True):
            parabola.weights = self._likely_weights
            parabola.bend(hessian, least)
        going, is_done = list(range(len(fits))), np.zeros(len(fits), np.bool_)
        sizes: list[list[float]] = [[] for _fit in fits]
        renewals = np.zeros(len(fits))
        for number in range(MOST_STEPS):
            for place in paced(going, self._checkpoint):
                fit, theta, parabola = fits[place], thetas[place], parabolas[place]
                move, size = parabola.step(theta, gradients[place])
                if number and size > max(SLOW_FALL * sizes[place][-1], self._tolerance):
                    own, cost = self._parts[fit], replace(rows, loss=self._losses[fit])
                    others = slice(0, own.start), slice(own.stop, len(rows.y))
                    parabola.bend(self._hessian(cost, theta, *others), least)
                    renewals[place] += 1
                    move, size = parabola.step(theta, gradients[place])
                theta += move
                sizes[place].append(size)
                is_done[place] = has_converged(rows.loss, sizes[place], self._tolerance)
                if rows.loss.is_quadratic:
                    gradients[place] += hessians[place] @ move
            goes_on = ~is_done & (renewals < MOST_NEW_HESSIANS)
            if not (going := [each for each in going if goes_on[each] and sizes[each][-1] < np.inf]):
                break
            if not rows.loss.is_quadratic:
                gradients[going] = self._gradients(thetas[going], fits[going])
        self._likely_weights = parabolas[0].weights
        return thetas, is_done


def _less_own(parts: list[Floats]) -> Floats:
    """Returns, for each part, the sum of all the others."""
    own = np.array(parts)
    others: Floats = own.sum(axis=0) - own
    return others
