"""Converged means that every parameter in the data's units, and J, shows the minimum's digits."""

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.digits import leeway
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.tolerances import ARITHMETIC_ROUNDING

E_FOLDS_TO_CONVERGE = 14
"""Convergence shrinks the error about a millionfold."""
STEPS_PER_BLOCK = 256
TIGHTEST_TOLERANCE = 1e-9
"""A value may always be off by this share, as a minimum can sit on the very edge between two roundings."""
LOOSEST_TOLERANCE = 1e-5
"""A value must be within this share of the minimum's, even where its displayed digits would allow more."""
LEAST_SHARE_OF_ZERO = 1e-5
"""No tolerance is below this share of the size that counts as 0, so that a tiny value can be reached."""
NOISE_SHARE = 1e-3
"""A difference below this share of its tolerance is rounding noise."""
CONVERGED_MISS = 1.001
"""A converged step is off by at most this many tolerances: 1, and some room for rounding."""


class Convergence:
    """This tests whether the steps of a run have reached a minimum, to the digits that are displayed."""

    def __init__(self, problem: Problem, minimum: Optimum) -> None:
        self.minimum = minimum
        self._to_data_units = problem.to_data_units
        wanted = np.append(problem.in_data_units(minimum), minimum.cost)
        zero_sizes = np.append(problem.zero_sizes, problem.zero_cost)
        room = 0.99 * leeway(wanted)
        tolerance = np.clip(room, TIGHTEST_TOLERANCE * np.abs(wanted), LOOSEST_TOLERANCE * np.abs(wanted))
        self._is_zero = np.abs(wanted) <= NOISE_SHARE * zero_sizes
        self._tolerance = np.where(
            self._is_zero, zero_sizes, np.maximum(tolerance, LEAST_SHARE_OF_ZERO * zero_sizes)
        )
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
        if (
            len(candidates) > STEPS_PER_BLOCK
        ):  # The parameter that lags most rules out nearly all the others at a glance.
            middle = candidates[len(candidates) // 8, None]
            slowest = int(np.argmax(self.misses(thetas[middle], costs[middle])[0, :-1]))
            mix, best = self._to_data_units[slowest], self.minimum.theta
            allowed = self._tolerance[slowest] + ARITHMETIC_ROUNDING * np.abs(mix) @ np.abs(best)
            candidates = candidates[np.abs(thetas @ mix - best @ mix)[candidates] <= allowed]
        for some in (candidates[part] for part in blocks(len(candidates), STEPS_PER_BLOCK)):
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
        is_there = np.append(misses[:-1] <= NOISE_SHARE, False) | np.all(misses <= CONVERGED_MISS)
        return np.where(self._is_blurred & is_there, self.shown, values)
