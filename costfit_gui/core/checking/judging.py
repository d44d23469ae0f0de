"""Judges J and the update apart: J at the student's own w and b, and the right step from each row."""

import math
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.checking.history import COST, Alignment, History
from costfit_gui.core.checking.inference import can_follow, right_thetas
from costfit_gui.core.checking.suspects import Suspect
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.pacing import Checkpoint

MOST_ROWS, MOST_NUMBERS = 2000, 20_000_000
LARGEST = 1e30
SINGLE_PRECISION = 2e-6


@dataclass(frozen=True)
class Ratio:
    """How the student's numbers stand to the right ones."""

    is_right: bool | None = None
    """None if they cannot tell."""
    factor: float | None = None
    """The one that fits every row."""
    first_wrong: int = 0
    """The row."""


@dataclass(frozen=True)
class Judgement:
    steps: tuple[Ratio, ...] = ()
    """For each parameter."""
    cost: Ratio = Ratio()
    update: bool | None = None
    prints_rmse: bool = False
    rows_judged: int = 0

    def admits(self, suspect: Suspect) -> bool:
        """Whether that program is worth replaying."""
        has_factors = all(each.factor is not None for each in self.steps)
        return not (
            (self.cost.is_right and not suspect.has_right_cost)
            or (self.cost.is_right is False and suspect.has_right_cost)
            or (self.update and self.cost.is_right is False and not suspect.has_right_update)
            or (has_factors and not self.update and (suspect.quirk or suspect.update.turns))
        )

    @property
    def merit(self) -> float:
        """How much of the history it accounts for."""
        return sum(1.5 if each.is_right else each.factor is not None for each in (*self.steps, self.cost))


def telling_factors(problem: Fit) -> dict[str, float]:
    m = len(problem.data.rows.y)
    factors = {
        "0": 0,
        "-1": -1,
        "m": m,
        "2": 2,
        "1/2": 0.5,
        "1/m": 1 / m,
        "m²": m * m,
        "2m": 2 * m,
        "m/2": m / 2,
    }
    return factors | {"1/ln 10": 1 / math.log(10), "1/ln 2": 1 / math.log(2), "m/n": m / len(problem.names)}


def ratio_of(yours: Floats, slack: Floats, right: Floats, right_slack: Floats, problem: Fit) -> Ratio:
    """Each number may be off by its slack. Rows that are not finite are passed over."""
    rows = np.flatnonzero(np.isfinite(yours + slack + right + right_slack))
    yours = yours[rows]
    slack = slack[rows]
    right = right[rows]
    right_slack = right_slack[rows]

    def misses(factor: float) -> Indices:
        return np.flatnonzero(np.abs(yours - factor * right) > slack + abs(factor) * right_slack)

    is_clear = np.abs(right) > 4 * (slack + right_slack)
    if not len(wrong := misses(1)):
        return Ratio(True, 1.0) if is_clear.any() else Ratio()
    weights = (right / (slack + right_slack + 1e-300)) ** 2
    best = (
        float(np.average(yours[is_clear] / right[is_clear], weights=weights[is_clear]))
        if is_clear.any()
        else math.nan
    )
    guesses = (
        [*telling_factors(problem).values(), *(rounded(best, digits) for digits in range(1, 8))]
        if math.isfinite(best)
        else []
    )
    is_shown = is_clear.sum() > 1  # One number is always some multiple of another.
    tried = guesses if is_shown else guesses[:-7]
    return Ratio(
        False, next((float(each) for each in tried if not len(misses(each))), None), int(rows[wrong[0]])
    )


class Rows:
    """The student's own parameters, which must all be there, and how far rounding may have moved them."""

    def __init__(self, problem: Fit, history: History, alignment: Alignment, checkpoint: Checkpoint) -> None:
        self.problem, self.alignment, self._checkpoint = problem, alignment, checkpoint
        count = len(problem.names)
        some = slice(max(4, min(MOST_ROWS, MOST_NUMBERS // ((2 * count + 1) * problem.cost.size))))
        values = np.array([alignment.layout[place].values[some] for place in range(count)]).T
        slack = np.array([alignment.layout[place].tolerances[some] for place in range(count)]).T
        self.values = np.where((np.abs(values) < LARGEST) & np.isfinite(slack), values, np.nan)
        self.slack = 1.5 * slack + SINGLE_PRECISION * np.abs(self.values)
        self.steps, self.units = alignment.timing.steps(history, some), alignment.units(problem)
        nudges = np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
        self.thetas = (self.values + nudges[:, None] * self.slack) @ np.linalg.pinv(self.units).T
        """Of shape (nudges, rows, parameters): as they were printed, and then each moved by its slack."""

    def _with_slack(self, nudged: Floats) -> tuple[Floats, Floats]:
        gaps = np.abs(nudged[1:] - nudged[0])
        return nudged[0], np.maximum(*np.split(gaps, 2)).sum(axis=0)

    def cost(self) -> tuple[Ratio, bool]:
        """And whether it is the RMSE."""
        if (series := self.alignment.layout.get(COST)) is None:
            return Ratio(), False
        costs = self.problem.cost.values(self.thetas.reshape(-1, self.thetas.shape[2]))
        right, right_slack = self._with_slack(costs.reshape(self.thetas.shape[:2]))
        if self.alignment.timing.cost_lag:
            follows = np.append(False, np.diff(self.steps) == 1)
            right, right_slack = (
                np.where(follows, np.roll(each, 1), np.nan) for each in (right, right_slack)
            )
        return cost_ratio(
            series.values[: len(right)], series.tolerances[: len(right)], right, right_slack, self.problem
        )

    def moves(self, alpha: float) -> tuple[Floats, Floats, Floats, Floats]:
        """To each row from the one before: the student's move and the right one, each with its slack."""
        gaps, (nudges, _rows, count) = np.diff(self.steps), self.thetas.shape
        moved = np.full_like(self.thetas, np.nan)
        for gap in np.unique(gaps)[:5]:
            rows = np.flatnonzero(gaps == gap)[: None if gap == 1 else 40]
            if gap == 1 or can_follow(self.problem, nudges * len(rows), gap):
                starts = self.thetas[:, rows].reshape(-1, count)
                (ends,) = right_thetas(
                    self.problem, np.array([alpha]), starts, np.array([gap]), self._checkpoint
                )
                moved[:, rows + 1] = (ends - starts).reshape(nudges, -1, count) @ self.units.T
        yours = self.values - np.roll(self.values, 1, axis=0)
        return yours, self.slack + np.roll(self.slack, 1, axis=0), *self._with_slack(moved)

    def step_ratios(self, alpha: float) -> tuple[Ratio, ...]:
        moves, are_single = self.moves(alpha), bool((np.diff(self.steps) == 1).all())
        # Errors that hide in the rounding of each step add up over many.
        known = np.isfinite(moves[2] + moves[0])
        sums = [np.where(known, each, 0).cumsum(axis=0) for each in moves]
        sums[1] = np.where(known, self.slack + self.slack[0], np.nan) if known[1:].all() else sums[1]
        ratios = []
        for place in range(self.values.shape[1]):
            yours, slack, right, right_slack = (
                np.append(each[:, place], total[:, place]) for each, total in zip(moves, sums, strict=True)
            )
            count = len(self.values) * (2 if known[:, place].sum() > 1 else 1)
            ratio = ratio_of(yours[:count], slack[:count], right[:count], right_slack[:count], self.problem)
            has_factor = are_single or ratio.is_right or ratio.factor == 0
            ratios.append(
                Ratio(
                    ratio.is_right, ratio.factor if has_factor else None, ratio.first_wrong % len(self.values)
                )
            )
        return tuple(ratios)

    def alphas(self) -> list[float]:
        """Those that the first and the clearest move of w and of b suggest, the rounder first."""
        yours, slack, right, right_slack = self.moves(1.0)
        found = []
        for place in (0, -1):
            sizes = np.abs(yours[:, place] / right[:, place])
            doubts = slack[:, place] / np.abs(yours[:, place]) + right_slack[:, place] / np.abs(
                right[:, place]
            )
            for row in (1, int(np.nan_to_num(doubts, nan=np.inf).argmin())):
                if doubts[row] < 0.3 and 0 < sizes[row] < np.inf:
                    spellings = ((digits, rounded(sizes[row], digits)) for digits in range(1, 16))
                    found.append(
                        next(each for each in spellings if abs(each[1] / sizes[row] - 1) <= doubts[row])
                    )
        return list(dict.fromkeys(alpha for _digits, alpha in sorted(found)))


def cost_ratio(
    yours: Floats, tolerances: Floats, right: Floats, right_slack: Floats, problem: Fit
) -> tuple[Ratio, bool]:
    """And whether the student's J is the RMSE."""
    yours = np.where(np.abs(yours) < LARGEST, yours, np.nan)
    slack = 1.5 * tolerances + 10 * SINGLE_PRECISION * np.abs(yours) + problem.zero_cost
    ratio, loss = ratio_of(yours, slack, right, right_slack, problem), problem.data.loss
    if ratio.is_right is not False or not loss.is_quadratic:
        return ratio, False
    squares = ratio_of(
        loss.scale / 2 * yours**2, loss.scale * slack * (np.abs(yours) + slack), right, right_slack, problem
    )
    return ratio, bool(squares.is_right)


def judged(rows: Rows, alpha: float | None) -> Judgement:
    """Without α, only J is judged."""
    steps = rows.step_ratios(alpha) if alpha else (Ratio(),) * len(rows.problem.names)
    verdicts, (cost, is_rmse) = [each.is_right for each in steps], rows.cost()
    return Judgement(
        steps, cost, False if False in verdicts else any(verdicts) or None, is_rmse, len(rows.values)
    )
