"""This module estimates the noise in a network's training rows, and chooses its L2 penalty from that.

Seen as a prior, the penalty is the variance of the noise over that of a weight. A unit's weights should have
a variance of about 1 over its number of inputs, so λ grows with the noise and with the number of inputs.
"""

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.costs import RowCost

EXAMINED_ROWS = 500
WEIGHT_VARIANCE = 2
"""A weight's variance is taken to be this, over the number of inputs."""
LEAST_L2, LEAST_L2_OF_CLASSES = 0.002, 0.05
"""Data without noise still gets a slight penalty. Classes need more, or their weights would grow for long."""
MOST_L2_PER_ROW = 0.01
"""A handful of rows is never outweighed by the penalty."""


def automatic_l2(rows: RowCost) -> float:
    """Returns λ to one digit, for the cost of scaled inputs and a scaled target."""
    some = _examined_part(rows)
    l2 = (len(rows.design) - 1) * _noise_share(some.design.T, _targets(some)) / WEIGHT_VARIANCE
    least = LEAST_L2_OF_CLASSES if rows.loss.is_likelihood else LEAST_L2
    return round_down(min(max(l2, least), MOST_L2_PER_ROW * len(rows.y)), 1)


def unexplained_and_noise(rows: RowCost, theta: Floats) -> tuple[float, float]:
    """Returns the share of the targets' variance that a network leaves, and the most that is noise."""
    targets = _targets(some := _examined_part(rows))
    predictions = np.atleast_2d(some.loss.link.predictions(some.scores(theta))).T
    left = np.sum((predictions - targets) ** 2) / len(targets) / (targets.var(axis=0).sum() or np.inf)
    return float(left), _noise_share(some.design.T, targets)


def _examined_part(rows: RowCost) -> RowCost:
    return rows.of_rows(spread_out(len(rows.y), EXAMINED_ROWS))


def _targets(rows: RowCost) -> Floats:
    """Returns y as one column, or as a column of 0 and 1 for each of many classes."""
    return np.equal.outer(rows.y, range(rows.outputs)) * 1.0 if rows.outputs > 1 else rows.y[:, None]


def _noise_share(design: Floats, targets: Floats) -> float:
    """Returns the share of the targets' variance that is noise, at most.

    That is the less of what a linear fit leaves, and of half the squared difference between nearest rows.
    """
    if not (variance := targets.var(axis=0).sum()):
        return 0.0
    weights, _residuals, rank, _sizes = np.linalg.lstsq(design, targets)
    of_line = (
        np.sum((design @ weights - targets) ** 2) / (len(design) - rank) if rank < len(design) else np.inf
    )
    distances = np.sum(design**2, axis=1) - 2 * design @ design.T
    np.fill_diagonal(distances, np.inf)
    of_neighbours = np.sum((targets - targets[distances.argmin(axis=1)]) ** 2) / (2 * len(design))
    return float(min(of_line, of_neighbours, variance) / variance)
