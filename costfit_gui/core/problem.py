"""Something to descend on, whether it comes from data or from a typed function."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, carry_on
from costfit_gui.core.costs import Cost
from costfit_gui.core.digits import leeway
from costfit_gui.core.optimum import Optimum, local_minimum
from costfit_gui.core.spec import RunSpec


@dataclass(frozen=True, eq=False)
class Problem:
    names: tuple[str, ...]
    """Of the parameters: w or w₁, w₂, …, then b."""
    cost: Cost
    sketch: Cost
    """The same cost, or for a large table a close and much cheaper one, for drawing."""
    optimum: Optimum | None
    """The global minimum of a convex cost."""
    is_convex: bool
    has_no_minimum: bool
    largest_curvature: float
    """λmax of the Hessian: exact for a quadratic cost, and otherwise a bound or an estimate."""
    smallest_curvature: float
    """The least λ near the minimum, which sets how many steps a run takes. 0 if unknown."""
    default_start: Floats
    scales: Floats
    """A natural size for each parameter."""
    to_data_units: Floats
    zero_sizes: Floats
    """For each parameter in the data's units: less than this cannot be told from an optimum of 0."""
    zero_cost: float

    def start_of(self, run: RunSpec) -> Floats:
        if run.start is None:
            return self.default_start
        if len(run.start) != len(self.names):
            raise Refusal("start_length", setting="start", given=len(run.start), names=list(self.names))
        return np.array(run.start, dtype=np.float64)

    def minimum_near(self, theta: Floats, checkpoint: Checkpoint = carry_on) -> Optimum | None:
        if self.optimum is not None:
            return self.optimum.nearest_to(theta)
        if self.is_convex or self.has_no_minimum:
            return None
        return local_minimum(self.cost, theta, self.scales, checkpoint)


class Goal:
    """Converged means that every parameter in the data's units, and J, shows the minimum's digits."""

    def __init__(self, problem: Problem, minimum: Optimum) -> None:
        self.minimum = minimum
        self._to_data_units = problem.to_data_units
        wanted = np.append(problem.to_data_units @ minimum.theta, minimum.cost)
        zero_sizes = np.append(problem.zero_sizes, problem.zero_cost)
        room = 0.99 * leeway(wanted)
        # The lower bound serves a minimum that sits on the very edge between two roundings.
        tolerance = np.clip(room, 1e-9 * np.abs(wanted), 1e-5 * np.abs(wanted))
        self._is_zero = np.abs(wanted) <= 1e-3 * zero_sizes
        self._tolerance = np.where(self._is_zero, zero_sizes, np.maximum(tolerance, 1e-5 * zero_sizes))
        self._is_blurred = self._is_zero | (self._tolerance > room)
        self.shown = np.where(self._is_zero, 0.0, wanted)
        """The minimum's parameters in the data's units, then its J, with rounding noise about 0 removed."""

    def misses(self, thetas: Floats, costs: Floats) -> Floats:
        """For each step, how far each parameter and J is off, in tolerances."""
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = (thetas - self.minimum.theta) @ self._to_data_units.T
            misses: Floats = np.abs(np.column_stack([gaps, costs - self.minimum.cost])) / self._tolerance
        return misses

    def first_reached(self, thetas: Floats, costs: Floats) -> int | None:
        candidates = np.flatnonzero(np.abs(costs - self.minimum.cost) <= self._tolerance[-1])
        reached = candidates[(self.misses(thetas[candidates], costs[candidates]) <= 1).all(axis=1)]
        return int(reached[0]) if len(reached) else None

    def readout(self, theta: Floats, cost: float) -> Floats:
        """The parameters in the data's units, then J.

        A value that only rounding noise parts from the minimum's reads as the minimum's: 0, not 3e−17.
        """
        values = np.append(self._to_data_units @ theta, cost)
        is_there = self.misses(theta[None], np.array([cost]))[0] <= 1.001
        return np.where(self._is_blurred & is_there, self.shown, values)
