"""Converged means that every parameter in the data's units, and J, shows the minimum's digits."""

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.digits import leeway
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.problem import Problem

E_FOLDS_TO_CONVERGE = 14
"""Convergence shrinks the error about a millionfold."""
FEW = 256


class Convergence:
    """This tests whether the steps of a run have reached a minimum, to the digits that are displayed."""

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
        """These are the minimum's parameters in the data's units, then its J, with noise about 0 removed."""

    def misses(self, thetas: Floats, costs: Floats) -> Floats:
        """Returns how far each step's parameters and J are from the minimum's, in tolerances."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.misses_by(thetas - self.minimum.theta, costs - self.minimum.cost)

    def misses_by(self, gaps: Floats, excesses: Floats) -> Floats:
        """Returns the errors in tolerances, given each step's θ and J minus those of the minimum."""
        misses: Floats = np.abs(np.column_stack([gaps @ self._to_data_units.T, excesses])) / self._tolerance
        return misses

    def first_reached(self, thetas: Floats, costs: Floats) -> int | None:
        if not costs.min(initial=np.inf) <= self.minimum.cost + self._tolerance[-1]:
            return None
        candidates = np.flatnonzero(np.abs(costs - self.minimum.cost) <= self._tolerance[-1])
        if len(candidates) > FEW:  # The parameter that lags most rules out nearly all the others at a glance.
            middle = candidates[len(candidates) // 8, None]
            slowest = int(np.argmax(self.misses(thetas[middle], costs[middle])[0, :-1]))
            mix, best = self._to_data_units[slowest], self.minimum.theta
            allowed = self._tolerance[slowest] + 1e-14 * np.abs(mix) @ np.abs(best)
            candidates = candidates[np.abs(thetas @ mix - best @ mix)[candidates] <= allowed]
        for some in (candidates[part] for part in blocks(len(candidates), FEW)):
            if len(reached := some[(self.misses(thetas[some], costs[some]) <= 1).all(axis=1)]):
                return int(reached[0])
        return None

    def readout(self, theta: Floats, cost: float) -> Floats:
        """Returns the parameters in the data's units and then J, for display.

        A value that only rounding noise parts from the minimum's reads as the minimum's: 0, not 3e−17.
        """
        values = np.append(self._to_data_units @ theta, cost)
        misses = self.misses(theta[None], np.array([cost]))[0]
        # Until the run has converged, a tiny value says how far it still has to go.
        is_there = np.append(misses[:-1] <= 1e-3, False) | np.all(misses <= 1.001)
        return np.where(self._is_blurred & is_there, self.shown, values)
