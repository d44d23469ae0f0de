"""The search for an equation's least squares, from nothing but the scales of the data.

Parameters in which the equation is linear are solved for at each try. The others are drawn at random, and
the best tries are varied one parameter at a time, which finds one peak or period after another.
"""

from collections.abc import Mapping

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import cost_at
from costfit_gui.core.models.equations.equation import EquationCost
from costfit_gui.core.models.exact.settling import least_squares_from
from costfit_gui.core.pacing import Checkpoint

SEARCHED_ROWS = 300
TRIES, SURVIVORS, POLISHED = 240, 24, 4
FEWEST_ROUNDS, AGREEING_ROUNDS = 3, 3


class Search:
    def __init__(self, cost: EquationCost, guess: Mapping[str, float], checkpoint: Checkpoint) -> None:
        order = np.argsort(cost.design[0], kind="stable")
        rows = order[spread_out(len(order), SEARCHED_ROWS)]
        self.cost = cost.of_rows(rows)
        self.equation = cost.equation
        self.checkpoint = checkpoint
        self.rows, names = rows, cost.equation.names
        self.linear = max((self._linear_among(each) for each in (names, names[::-1])), key=len)
        self.others = [place for place in range(len(names)) if place not in self.linear]
        self.guessed = {names.index(name): value for name, value in guess.items()}
        self.roots = self.cost.weighted(np.ones(len(rows))) ** 0.5
        self.random = np.random.default_rng(0)
        self.undefined = np.ones(len(rows), np.bool_)
        """The rows without a value, in the try that had the fewest."""

    def _linear_among(self, names: tuple[str, ...]) -> list[int]:
        found: list[str] = []
        for name in names:
            found += [name] * self.equation.formula.is_linear_in([*found, name])
        return [self.equation.names.index(name) for name in found]

    @np.errstate(all="ignore")
    def best(self) -> list[Floats]:
        """The ends of the best rounds, best first. It stops once several rounds have ended alike."""
        found: list[tuple[float, Floats]] = []
        count, zero = len(self.others), 1e-22 * float(np.mean((self.cost.y * self.roots) ** 2))
        for done in range(1, (6 + 4 * count if count else 1) + 1):
            found = sorted([*found, *self._round(done)], key=lambda each: each[0])
            agreeing = sum(value <= found[0][0] * (1 + 1e-5) + zero for value, _theta in found)
            if done >= FEWEST_ROUNDS + count and agreeing >= AGREEING_ROUNDS:
                break
        return [theta for _value, theta in found[:3]]

    def _round(self, number: int) -> list[tuple[float, Floats]]:
        thetas = self.draws(TRIES * 2)
        if number % 2:  # Every other round holds to what the user guessed.
            thetas[:, list(self.guessed)] = list(self.guessed.values())
        thetas, costs = self._survivors(thetas)
        for _generation in range(3 * len(self.others) if number % 3 else 0):
            self.checkpoint()
            if len(thetas):
                thetas, costs = self._survivors(np.vstack([thetas, self._varied(thetas)]))
        starts = thetas[
            np.unique(np.geomspace(1, max(len(costs), 1), POLISHED).astype(np.intp) - 1)[: len(costs)]
        ]
        ends = [least_squares_from(self.cost, each, self.checkpoint, effort=150) for each in starts]
        return sorted(((cost_at(self.cost, each), each) for each in ends), key=lambda each: each[0])[:1]

    def _varied(self, parents: Floats) -> Floats:
        random, tries = self.random, np.arange(TRIES)
        thetas, fresh = parents[random.integers(len(parents), size=TRIES)], self.draws(TRIES)
        for some in (tries, tries[::2]):
            places = random.choice(self.others, len(some))
            nudges = np.exp(random.normal(size=len(some)) * 10 ** random.uniform(-2, 0, len(some)))
            thetas[some, places] = np.where(
                random.random(len(some)) < 0.6, fresh[some, places], thetas[some, places] * nudges
            )
        return thetas

    def draws(self, count: int) -> Floats:
        """A place along an input, a width, a rate, a power of an input's size, the size of y, or anything."""
        random = self.random
        inputs = self.cost.design
        shape = (count, len(self.equation.names))
        which, y_size = random.integers(len(inputs), size=shape), float(np.abs(self.cost.y).max()) or 1.0
        size = np.where(inputs.any(axis=1), np.abs(inputs).max(axis=1), 1)[which]
        span = np.where(np.ptp(inputs, axis=1), np.ptp(inputs, axis=1), 1)[which]

        def about(low: float, high: float) -> Floats:
            return np.where(random.random(shape) < 0.8, 1, -1) * 10 ** random.uniform(low, high, shape)

        kinds = [
            inputs[which, random.integers(inputs.shape[1], size=shape)]
            + 0.02 * span * random.normal(size=shape),
            span * about(-2.3, 0.5),
            about(-0.7, 2.3) / span,
            size ** random.choice([-3, -2, -1, 1, 2], shape) * about(-1.5, 2),
            about(-0.7, 0.9),
            y_size ** random.choice([-1, 1], shape) * about(-1.5, 1),
            about(-9, 9),
        ]
        return np.choose(random.integers(len(kinds), size=shape), kinds)

    def _survivors(self, thetas: Floats) -> tuple[Floats, Floats]:
        """The best few that differ, with their linear parameters solved for."""
        equation, y, shape = self.equation, self.cost.y, (len(thetas), len(self.cost.y))
        thetas[:, self.linear] = 0
        names = [equation.names[place] for place in self.linear]
        z, slopes = equation.formula.with_slopes(equation.leaves(thetas, self.cost.design), names)
        errors = np.broadcast_to((y - z) * self.roots, shape)
        is_undefined = ~np.isfinite(errors)
        self.undefined = min(self.undefined, is_undefined[is_undefined.sum(axis=1).argmin()], key=np.sum)
        if names:
            terms = np.stack([np.broadcast_to(slopes[name] * self.roots, shape) for name in names], axis=1)
            sizes = np.abs(terms).max(axis=2)
            terms /= np.where(sizes > 0, sizes, 1)[..., None]
            grams = np.nan_to_num(terms @ terms.swapaxes(1, 2)) + 1e-11 * np.eye(len(names))
            weights = np.linalg.solve(grams, terms @ errors[..., None])
            errors = errors - (weights.swapaxes(1, 2) @ terms)[:, 0]
            thetas[:, self.linear] = np.where(sizes > 0, weights[..., 0] / sizes, 0)
        costs = np.einsum("ij,ij->i", errors, errors)
        usable = np.flatnonzero(np.isfinite(costs) & (np.abs(thetas).max(axis=1) < 1e100))
        best = usable[np.unique(np.round(np.log(costs[usable]), 2), return_index=True)[1][:SURVIVORS]]
        return thetas[best], costs[best]
