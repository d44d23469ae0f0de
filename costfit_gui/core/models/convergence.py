"""Converged means that every parameter in the data's units, and J, shows the minimum's digits."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import leeway
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.problem import Problem

E_FOLDS_TO_CONVERGE = 14
"""Convergence shrinks the error about a millionfold."""


class Convergence:
    def __init__(self, problem: Problem, minimum: Optimum) -> None:
        self.minimum = minimum
        self._to_data_units = problem.to_data_units
        wanted = np.append(problem.in_data_units(minimum), minimum.cost)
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
