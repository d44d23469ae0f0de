"""Repeats a linear update, such as that of squared error, exactly by powers of its matrix A."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.leaps.step_map import StepMap

MOST_ENTRIES = 32
"""The most entries that a state may have. With more, matrix powers cost more than collocation does."""
NEAR, MOST_FAR = 64, 512
NEGLIGIBLE = 1e-200  # Subnormal numbers are slow.


class Powers:
    """Leaps by matrix powers. Each move is A times the last, so the displacement is d₍ₖ₊ᵢ₎ = Aⁱ dₖ + dᵢ.

    With i up to NEAR, and k a multiple of NEAR, one product gives every step of a stretch.
    """

    def __init__(self, step_map: StepMap, state: Floats) -> None:
        self._map, size = step_map, len(state)
        self._near = _powers(step_map.slopes(state, 0)[1], NEAR + 1)
        self._far = _powers(self._near[-1], 16)
        self._wide = np.empty((size + 1, NEAR * size))
        self._wide[:-1] = self._near[1:].transpose(2, 0, 1).reshape(size, -1)

    def leap(self, states: Floats, costs: Floats, done: int) -> int:
        """Fill states and costs after their first row, up to any overflow, and return how many rows."""
        start, size = states[0], states.shape[1]
        far = min(max(16, 10 * done // NEAR), MOST_FAR, 2048 // size, (len(states) - 1) // NEAR)
        if not far:
            return 0
        if far > len(self._far):
            self._far = _powers(self._near[-1], far)
        ways = (self._near[:-1] @ (self._map.after(states[:1], 0)[0] - start)).cumsum(axis=0)
        anchors = np.zeros((far, size + 1))
        anchors[1:, :-1], anchors[:, -1] = (self._far[: far - 1] @ ways[-1]).cumsum(axis=0), 1
        self._wide[-1] = (ways + start).ravel()
        new = slice(1, far * NEAR + 1)
        np.matmul(anchors, self._wide, out=states[new].reshape(far, NEAR * size))
        costs[new] = self._map.costs(states[new])
        return far * NEAR if np.isfinite(costs[far * NEAR]) else int(np.argmin(np.isfinite(costs[new])))


def _powers(matrix: Floats, count: int) -> Floats:
    """Return the first `count` powers of the matrix, beginning with the identity."""
    size = len(matrix)
    powers = np.empty((count * size, size))
    powers[:size], known = np.eye(size), size
    while known < len(powers):
        np.matmul(powers[: min(known, len(powers) - known)], matrix, out=powers[known : 2 * known])
        matrix, known = matrix @ matrix, 2 * known
    powers[np.abs(powers) < NEGLIGIBLE] = 0
    return powers.reshape(count, size, size)
