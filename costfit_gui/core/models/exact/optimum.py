"""A minimum, and that of squared error."""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import SquaredCost


@dataclass(frozen=True, eq=False)
class Optimum:
    theta: Floats
    cost: float
    flat: Floats | None = None
    """If it is not unique: orthonormal columns along which J does not change."""
    refined: Floats | None = None
    """θ in the data's units, with the last digits that converting it would lose."""
    is_bottom: bool = True
    """False if it is only the lowest point that a search came to, as on a plateau or at an edge."""

    def moved_towards(self, theta: Floats) -> "Optimum":
        if self.flat is None:
            return self
        return replace(self, theta=self.theta + self.flat @ (self.flat.T @ (theta - self.theta)))


def split_directions(matrix: Floats, tolerance: float, *, is_standard: bool = False) -> tuple[Floats, Floats]:
    """Directions, as columns, that `matrix` maps to orthonormal vectors, and those that it maps to 0.

    If its columns are of a standard size, a tiny one is only rounding.
    """
    norms = np.linalg.norm(matrix, axis=0)
    norms[norms <= tolerance * norms.max() * is_standard] = norms.max() or 1
    _left, sizes, right = np.linalg.svd(matrix / norms)
    rank = int(np.sum(sizes > tolerance * sizes[0]))
    directions = right.T / norms[:, None]
    return directions[:, :rank] / sizes[:rank], directions[:, rank:]


def least_squares(cost: SquaredCost, directions: Floats) -> Floats:
    theta = np.zeros(len(directions))
    for _refinement in range(3):
        theta -= directions @ ((cost.matrix @ directions).T @ (cost.matrix @ theta - cost.target))
    return theta
