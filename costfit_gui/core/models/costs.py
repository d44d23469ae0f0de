"""The cost J and its gradient, which is all that descent knows of a problem."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from costfit_gui.core.arrays import BLOCK, Flags, Floats, Indices, blocks
from costfit_gui.core.models.losses import Loss, ScoreGradient, SquaredError
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced


class Cost(Protocol):
    @property
    def size(self) -> int:
        """About how many numbers one evaluation touches."""

    def values(self, thetas: Floats) -> Floats:
        """J for each row of `thetas`."""

    def gradient(self, theta: Floats) -> Floats:
        """For one θ, or for each row of several."""


def cost_at(cost: Cost, theta: Floats) -> float:
    return float(cost.values(theta[None])[0])


def triangular_factor(parts: Iterable[Floats], checkpoint: Checkpoint = no_checkpoint) -> Floats:
    """R of the QR of a tall matrix, given as parts of shape (columns, rows). RᵀR equals its Gram matrix."""
    factor: Floats = np.empty(0)
    for part in paced(parts, checkpoint):
        stacked = np.hstack([factor.T, part]) if factor.size else part
        factor = np.asarray(np.linalg.qr(stacked.T, mode="r"))
    return factor


def qr_blocks(design: Floats) -> Iterator[slice]:
    """Blocks that each take a few milliseconds to factor."""
    return blocks(design.shape[1], max(512, 65_536 // (len(design) + 1)))


@dataclass(frozen=True, eq=False)
class RowCost:
    """J = mean of the rows' losses + the penalty. Here z is linear in θ, and `design` holds the terms."""

    design: Floats
    y: Floats
    loss: Loss
    penalty: Penalty
    weights: Floats | None = None
    """What each row's loss is multiplied by."""

    @property
    def size(self) -> int:
        return self.design.size

    @cached_property
    def largest_row_curvature(self) -> float:
        """The most that one row's loss can curve, which bounds α for the smallest batches."""
        return self.loss.largest_curvature * float(
            self.weighted(np.einsum("ij,ij->j", self.design, self.design)).max()
        )

    def weighted(self, values: Floats, rows: slice | Indices = slice(None)) -> Floats:
        return values if self.weights is None else values * self.weights[rows]

    def scores_in(self, thetas: Floats, rows: slice) -> Floats:
        """For one θ, or for each row of several."""
        return thetas @ self.design[:, rows]

    def linearised(self, theta: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats]:
        """z, and ∂z/∂θ with a column for each row."""
        design = self.design[:, rows]
        return theta @ design, design

    def scores(self, theta: Floats, checkpoint: Checkpoint = no_checkpoint) -> Floats:
        z = np.empty(len(self.y))
        for rows in blocks(len(z)):
            checkpoint()
            z[rows] = self.scores_in(theta, rows)
        return z

    def jacobian(self, theta: Floats) -> Floats:
        return self.linearised(theta)[1]

    @cached_property
    def is_one(self) -> Flags:
        return self.y > 0

    def of_rows(self, rows: Indices) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, design=self.design.take(rows, axis=1), y=self.y[rows], weights=weights)

    def as_squares(self) -> Self:
        """Under the squared error that is most like its loss."""
        return replace(self, loss=SquaredError(), weights=self.loss.weights_of_squares(self.y, self.weights))

    def rounding(self, theta: Floats) -> float:
        """The root mean square of what rounding may add to z, weighted as in `as_squares`."""
        return 0.0

    def values(self, thetas: Floats) -> Floats:
        totals = np.zeros(len(thetas))
        for rows in blocks(len(self.y)):
            for some in blocks(len(thetas), max(1, BLOCK // len(self.y))):
                losses = self.loss.values(self.scores_in(thetas[some], rows), self.y[rows])
                totals[some] += losses.sum(axis=1) if self.weights is None else losses @ self.weights[rows]
        return totals / len(self.y) + self.penalty.values(thetas)

    def gradient(self, theta: Floats) -> Floats:
        first, *others = self._parts
        gradient = self.chained(theta, *first)
        for part in others:
            gradient += self.chained(theta, *part)
        return gradient + self.penalty.gradient(theta) if self.penalty else gradient

    def batch_gradient(self, theta: Floats, rows: Indices) -> Floats:
        """That of `of_rows`, without the making of a cost for every step."""
        score_gradient = self.loss.score_gradient(
            self.y[rows], self.weighted(np.array([1 / len(rows)]), rows)
        )
        gradient = self.chained(theta, self.design.take(rows, axis=1), score_gradient)
        return gradient + self.penalty.gradient(theta) if self.penalty else gradient

    def chained(self, theta: Floats, design: Floats, score_gradient: ScoreGradient) -> Floats:
        """The chain rule: the sum over these rows of ∂J/∂z · ∂z/∂θ."""
        gradient: Floats = score_gradient(theta @ design) @ design.T
        return gradient

    @cached_property
    def _parts(self) -> list[tuple[Floats, ScoreGradient]]:
        """Blocks of rows that stay in the processor's cache, even for a dozen θ."""
        each = np.array([1 / len(self.y)])
        return [
            (self.design[:, rows], self.loss.score_gradient(self.y[rows], self.weighted(each, rows)))
            for rows in blocks(len(self.y), BLOCK // 16)
        ]

    def value_and_gradient(
        self, theta: Floats, checkpoint: Checkpoint = no_checkpoint
    ) -> tuple[float, Floats]:
        """One pass over a large table for both."""
        total, gradient = 0.0, np.zeros(len(theta))
        for rows in blocks(len(self.y)):
            checkpoint()
            (z, jacobian), y = self.linearised(theta, rows), self.y[rows]
            losses, slopes = self.loss.total_and_slopes(z, y)
            total += losses if self.weights is None else float(self.loss.values(z, y) @ self.weights[rows])
            gradient += jacobian @ self.weighted(slopes, rows)
        m = len(self.y)
        return total / m + float(self.penalty.values(theta)), gradient / m + self.penalty.gradient(theta)


class SquaredCost:
    """J = ½‖matrix·θ − target‖²: the squared error of any number of rows, folded into a few.

    It comes from a QR of the centred data. A Gram matrix would square the rounding error, and give J < 0.
    """

    def __init__(self, matrix: Floats, target: Floats) -> None:
        self.matrix, self.target = np.ascontiguousarray(matrix), np.ascontiguousarray(target)
        self.size, self._terms = matrix.size, self.matrix.T

    @classmethod
    def of(
        cls,
        design: Floats,
        y: Floats,
        intercept: bool,
        curvature: float,
        checkpoint: Checkpoint = no_checkpoint,
        weights: Floats | None = None,
    ) -> "SquaredCost":
        means = (
            np.array([np.average(each, weights=weights) for each in paced([*design, y], checkpoint)])
            * intercept
        )
        centred = (np.vstack([design[:, rows], y[rows]]) - means[:, None] for rows in qr_blocks(design))
        if weights is not None:
            centred = (
                part * weights[rows] ** 0.5 for part, rows in zip(centred, qr_blocks(design), strict=True)
            )
        spread = triangular_factor(centred, checkpoint) / np.sqrt(len(y))
        folded = np.vstack([spread, means * mean_weight(weights) ** 0.5]) * np.sqrt(curvature)
        return cls(folded[:, :-1], folded[:, -1])

    @cached_property
    def curvatures(self) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, and its eigenvectors as columns."""
        return np.linalg.eigh(self.matrix.T @ self.matrix)

    def plus_squares_of(self, rows: Floats) -> "SquaredCost":
        """With the penalty ½‖rows·θ‖² added."""
        rows = rows[rows.any(axis=1)]
        return SquaredCost(np.vstack([self.matrix, rows]), np.append(self.target, np.zeros(len(rows))))

    def values(self, thetas: Floats) -> Floats:
        residuals = self.matrix @ thetas.T  # A column for each θ, as NumPy is slow on many short rows.
        residuals -= self.target[:, None]
        halves: Floats = np.full(len(residuals), 0.5) @ np.square(residuals, out=residuals)
        return halves

    def gradient(self, theta: Floats) -> Floats:
        gradient: Floats = (theta.dot(self._terms) - self.target).dot(self.matrix)
        return gradient


def mean_weight(weights: Floats | None) -> float:
    return 1.0 if weights is None else float(weights.mean())


def numerical_hessian(cost: Cost, theta: Floats, scales: Floats) -> Floats:
    nudges = 1e-6 * (scales + np.abs(theta))
    rows = cost.gradient(theta + np.diag(nudges)) - cost.gradient(theta - np.diag(nudges))
    rows /= 2 * nudges[:, None]
    symmetric: Floats = (rows + rows.T) / 2
    return symmetric
