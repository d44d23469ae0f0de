"""This module samples J over one or two parameters, with the others fixed, and chooses the plot's ranges."""

from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.models.costs import Cost, numerical_hessian
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.models.typed_function import view_ranges
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.tolerances import HUGE

CONTOUR_COUNT = 11
MARGIN = 1.18
LONGEST_VALLEY = 1.3
LEAST_CURVATURE = 1e-12
"""A flat parameter counts as curving by this much, so that its range stays finite."""
LEAST_DIP = 1e-9
"""A dip must be lower than the point before it by this share, so that rounding makes no minimum."""


@dataclass(frozen=True, eq=False)
class Slice:
    """A slice is a cost as a function of the `free` parameters alone, with the others fixed at `anchor`."""

    cost: Cost
    anchor: Floats
    free: list[int]

    @property
    def size(self) -> int:
        return self.cost.size

    def lift(self, points: Floats) -> Floats:
        thetas = np.tile(self.anchor, (len(points), 1))
        thetas[:, self.free] = points
        return thetas

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """Returns J at each point, or NaN where it is undefined or overflows."""
        values = self.cost.values(self.lift(thetas))
        return np.where(np.abs(values) < HUGE, values, np.nan)

    def gradient(self, theta: Floats) -> Floats:
        return self.cost.gradient(self.lift(np.atleast_2d(theta)))[:, self.free].reshape(theta.shape)

    def curve(self, low: float, high: float, count: int = 121) -> tuple[Floats, Floats]:
        places = np.linspace(low, high, count)
        return places, self.values(places[:, None])


@dataclass(frozen=True, eq=False)
class Grid:
    """A grid holds J at evenly spaced values of two parameters, for a contour map or a surface."""

    across: Floats
    up: Floats
    values: Floats
    """This holds J, with the shape (up, across)."""


def grid_of(cost: Slice, ranges: Floats, count: int, checkpoint: Checkpoint = no_checkpoint) -> Grid:
    across, up = (np.linspace(low, high, count) for low, high in ranges)
    points = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    values = np.empty(len(points))
    for part in paced(blocks(len(points), max(1, 300_000 // cost.size)), checkpoint):
        values[part] = cost.values(points[part])
    return Grid(across, up, values.reshape(count, count))


def contour_levels(grid: Grid) -> Floats:
    """Returns levels whose enclosed areas grow as a square, so that a bowl's rings are evenly spaced."""
    values = grid.values[~np.isnan(grid.values)]
    if not len(values):
        return values
    levels = np.unique(np.quantile(values, np.linspace(0.07, 0.97, CONTOUR_COUNT) ** 2))
    for digits in (2, 3, 4) if len(levels) > 1 else ():
        tidy = np.array([float(f"{level:.{digits}g}") for level in levels])
        if np.all(np.abs(tidy - levels) < np.gradient(levels) / 3):
            return tidy
    return levels


@np.errstate(all="ignore")
def ranges_around(values: Floats) -> Floats:
    """Return a range for each weight of a network. It moves in whole numbers, and so is mostly still."""
    ranges: Floats = values[:, None].round() + np.outer(np.maximum(2, np.abs(values) // 4), [-1, 1])
    return ranges


@np.errstate(all="ignore")
def ranges_for(problem: Problem, cost: Slice, places: Floats) -> Floats:
    """Returns the range to plot for each free parameter, with the shape (free, 2).

    The ranges are chosen to show the anchor and `places`, whose rows are parameters such as the start.
    """
    places = places[:, cost.free]
    if problem.function:
        given = view_ranges(problem.function, len(problem.names))[cost.free]
        room = 0.03 * (given[:, 1] - given[:, 0])
        low = np.where(places.min(axis=0) < given[:, 0], places.min(axis=0) - room, given[:, 0])
        high = np.where(places.max(axis=0) > given[:, 1], places.max(axis=0) + room, given[:, 1])
        return np.column_stack([low, high])

    scales = problem.scales[cost.free]
    places = np.vstack([places, problem.default_start[cost.free]])
    if problem.optimum is None:
        low, high = places.min(axis=0), places.max(axis=0)
        room = np.maximum(5 * scales, 0.35 * (high - low))
        return np.column_stack([low - room, high + room])

    # The box around the contour that passes through the farthest place.
    centre = cost.anchor[cost.free]
    gaps = (places - centre) / scales
    smooth = cost
    if (data := problem.data) and not problem.has_bounded_curvature:
        squares = data.rows.as_squares()
        smooth = replace(cost, cost=data.squared_error if squares.weights is None else squares)
    hessian = np.nan_to_num(
        numerical_hessian(smooth, centre, scales) * np.outer(scales, scales), posinf=0, neginf=0
    )
    stiffness = np.maximum(np.diag(hessian), LEAST_CURVATURE)
    height = max(float(np.einsum("ki,ij,kj->k", gaps, hessian, gaps).max()), 0.05 * float(stiffness.min()))
    coupling = hessian[0, -1] ** 2 / stiffness.prod() if len(scales) == 2 else 0.0
    stretch = 1 / np.sqrt(max(1 - coupling, LONGEST_VALLEY**-2))
    reach = np.abs(gaps).max(axis=0)
    if problem.has_l1:  # The whole diamond is in view.
        reach = np.maximum(reach, (np.abs(centre) + np.abs(centre).sum()) / scales)
    half = np.clip(stretch * np.sqrt(height / stiffness), reach, 30 * (1 + reach.max())) * MARGIN * scales
    return np.column_stack([centre - half, centre + half])


def with_aspect(ranges: Floats, aspect: float | None) -> Floats:
    """Widens one of two ranges until the first is `aspect` times as long as the second."""
    if aspect is None:
        return ranges
    shape, centres = np.array([aspect, 1.0]), ranges.mean(axis=1)
    half = shape * np.max(np.ptp(ranges, axis=1) / shape) / 2
    return np.column_stack([centres - half, centres + half])


def valley_bottoms(cost: Slice, places: Floats, values: Floats) -> list[tuple[float, float]]:
    """Returns up to four local minima of a sampled curve, with their J, refined by the secant method."""
    dips = np.flatnonzero((values[1:-1] < values[:-2] * (1 - LEAST_DIP)) & (values[1:-1] <= values[2:])) + 1
    bottoms = []
    for dip in dips[:4]:
        low, high = places[dip - 1], places[dip + 1]
        tried = [(place, float(cost.gradient(np.array([place]))[0])) for place in (low, high)]
        while len(tried) < 9 and tried[-1][1] != tried[-2][1]:
            (before, slope_before), (last, slope) = tried[-2:]
            place = min(max(last - slope * (last - before) / (slope - slope_before), low), high)
            tried.append((place, float(cost.gradient(np.array([place]))[0])))
        bottoms.append((float(tried[-1][0]), float(cost.values(np.array([[tried[-1][0]]]))[0])))
    return bottoms
