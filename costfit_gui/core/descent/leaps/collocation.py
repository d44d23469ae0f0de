"""Chebyshev collocation computes a smooth stretch of a run as a polynomial in the step number.

The polynomial obeys the update at a few steps, the nodes. A stretch thus costs about a hundred passes over
the rows, however many steps it has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.leaps.step_map import Linear, StepMap

NODES = 16
TOLERANCE = 1e-10
"""The error that a stretch may have, relative to each parameter and to J."""
SHORTEST, LONGEST = 64, 32_768
MOST_ITERATIONS = 20
FAR_OFF, FEW_NUMBERS = 1e5, 10_000
CHEAP_COSTS = 2_000_000
ZIGZAG = -0.7
"""A mode that each step multiplies by less than this zigzags for longer than the first steps."""
SMALL_ERROR, TINY_ERROR = 0.01, 1e-4
"""A stretch that used only these shares of the tolerance can be two, or four, times as long."""


@dataclass(frozen=True, eq=False)
class _Grid:
    """The nodes and the matrices of collocation, for stretches of one length."""

    nodes: Floats
    sums: Floats
    """The matrix that turns the move at each node into the displacement up to each node."""
    sum_modes: tuple[Floats, Floats, Floats]
    """The eigenvalues of `sums`, its eigenvectors, and the inverse of the eigenvectors."""
    to_coefficients: Floats
    basis: Floats
    """The matrix that turns Chebyshev coefficients into the value at every step."""

    def through(self, values: Floats) -> Floats:
        """Return the Chebyshev coefficients of the polynomials that have these values at the nodes."""
        coefficients: Floats = self.to_coefficients @ (values - values[0])
        coefficients[0] += values[0]
        return coefficients

    def solver(self, linear: Linear) -> Callable[[Floats], Floats]:
        """Return the function that turns the residuals of the moves into their Newton correction.

        In the eigenvectors of `sums` and of the update's Jacobian, that is only a division.
        """
        sum_values, sum_axes, to_sum_modes = self.sum_modes
        (axes, to_modes), gains = linear.axes, 1 / (1 - np.outer(sum_values, linear.ratios - 1))
        return lambda misses: sum_axes.dot(to_sum_modes.dot(misses.dot(to_modes)) * gains).dot(axes).real

    def spread(self, coefficients: Floats, rows: Floats) -> None:
        """Write the value at every step. The rows of one period lie side by side in `coefficients`."""
        width = coefficients.shape[1]
        np.matmul(self.basis[: rows.size // width], coefficients, out=rows.reshape(-1, width))


@cache
def _grid(length: int) -> _Grid:
    """Return the grid for a stretch of this length.

    The nodes crowd towards both ends. The last step is a node, which keeps quickly decaying modes at 0.
    """
    places = (1 - np.cos(np.pi * (np.arange(NODES) + 0.5) / (NODES - 0.5))) / 2
    nodes, chebyshev = places * (length - 1), np.polynomial.chebyshev.chebvander
    first, here, then = (chebyshev(2 * at / length - 1, NODES)[:, 1:] for at in (0 * nodes, nodes, nodes + 1))
    sums = (here - first) @ np.linalg.inv(then - here)
    values, vectors = np.linalg.eig(sums)
    at_nodes, basis = (chebyshev(at, NODES - 1) for at in (2 * places - 1, np.linspace(-1, 1, length)))
    return _Grid(nodes, sums, (values, vectors, np.linalg.inv(vectors)), np.linalg.inv(at_nodes), basis)


class Collocation:
    """Leaps by collocation. It lengthens its stretches while they keep the tolerance, or else halves them.

    A zigzag is followed with a period of two steps: the odd and the even steps each get a polynomial.
    """

    def __init__(self, step_map: StepMap, state: Floats) -> None:
        self._map = step_map
        # The modes of many parameters take long to find, which a short stretch would not repay.
        self._shortest = max(SHORTEST, 0 if step_map.is_linear else 2 ** (len(state) ** 2 // 32).bit_length())
        self._length = 0

    def leap(self, states: Floats, costs: Floats, done: int) -> int:
        """Fill states and costs after their first row, and return how many rows were filled."""
        if len(states) <= self._shortest or done < self._shortest:
            return 0
        linear = self._map.linear(states[0], done)
        if linear.ratios.real.min() < ZIGZAG:
            linear = self._map.linear(states[0], done, period=2)
        period = linear.period
        self._length = max(self._length or min(2 ** (done.bit_length() - 1), LONGEST), SHORTEST * period)
        while self._length >= max(self._shortest, SHORTEST * period):
            length, count = self._length // period, min(self._length, len(states) - 1) // period * period
            if linear.is_stable_for(length):
                error = self._fill(linear, _grid(length), states[: count + 1], costs[: count + 1], done)
                if error <= 1 and self._map.linear(states[count], done + count, period).is_stable_for(length):
                    # A run tends to stay smooth for about as long again as it has lasted.
                    may_double = error < SMALL_ERROR or 2 * self._length <= done + count
                    growth = 4 if error < TINY_ERROR else 2 if may_double else 1
                    self._length = min(self._length * growth, LONGEST)
                    return count
            self._length //= 2
        self._length = self._shortest
        return 0

    def _fill(self, linear: Linear, grid: _Grid, states: Floats, costs: Floats, done: int) -> float:
        """Fill one stretch, and return its error in tolerances. Above 1, what was written is worthless."""
        following = self._solved(linear, grid, done + linear.period * grid.nodes)
        if following is None:
            return np.inf
        size, problem = states.shape[1], self._map.problem
        tolerances = TOLERANCE * self._map.sizes(following[:, :size])
        coefficients = grid.through(following)
        seam = np.abs(grid.basis[0] @ coefficients[:, -size:] - linear.after)
        error = float((np.maximum(seam, _truncation(coefficients).reshape(-1, size)) / tolerances).max())
        if not error <= 1:
            return np.inf
        grid.spread(coefficients, states[1:])

        if problem.has_bounded_curvature:
            heights = self._map.costs(following.reshape(-1, size)).reshape(NODES, -1)
            coefficients = grid.through(heights)
            if _truncation(coefficients).max() <= TOLERANCE * heights.min():
                grid.spread(coefficients, costs[1:])
                return error
            if problem.cost.size * len(costs) > CHEAP_COSTS and not problem.is_quadratic:
                return np.inf
        else:  # A typed formula may have a narrow well between two nodes, so every step is put to the test.
            misses = np.abs(self._map.after(states[:-1], done + np.arange(len(states) - 1.0)) - states[1:])
            error = float((misses / tolerances).max(initial=error))
        costs[1:] = self._map.costs(states[1:])
        return error

    def _solved(self, linear: Linear, grid: _Grid, steps: Floats) -> Floats | None:
        """Return for each node the states of the period that follows it, side by side, or None on failure.

        The simplified Newton method finds the moves at the nodes, with one Jacobian for all of them.
        """
        correction = grid.solver(linear)
        moves = correction(np.tile(linear.after - linear.state, (NODES, 1)))
        nodes = linear.state + grid.sums.dot(moves)
        tolerances, last_change = TOLERANCE * self._map.sizes(nodes), np.inf
        for iteration in range(MOST_ITERATIONS):
            if iteration == 1 and last_change > FAR_OFF and self._map.problem.cost.size > FEW_NUMBERS:
                # The middle of the stretch speaks for it better than its start, and spares some passes.
                middle = NODES // 2
                correction = grid.solver(self._map.linear(nodes[middle], int(steps[middle]), linear.period))
            moves = moves + correction(self._map.after(nodes, steps, linear.period) - nodes - moves)
            nodes, earlier = linear.state + grid.sums.dot(moves), nodes
            change = (np.abs(nodes - earlier) / tolerances).max()
            rate = change / last_change if iteration > 1 else 0.5
            if change * min(1, 2 * rate) <= 1:
                between = [self._map.after(nodes, steps)] if linear.period == 2 else []
                return np.hstack([*between, nodes + moves])
            if not change < last_change / 1.5:
                break
            last_change = change
        return None


def _truncation(coefficients: Floats) -> Floats:
    """Estimate each polynomial's truncation error from its last two Chebyshev coefficients."""
    truncation: Floats = np.abs(coefficients[-2:]).sum(axis=0)
    return truncation
