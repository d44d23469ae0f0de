"""Errors along one setting: the degree, λ, or the number of points.

For example, `sweep_degrees(simulate(spec)).best.degree` is the degree with the least test error.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from costfit_gui.core.bias_variance.basis import parameter_count
from costfit_gui.core.bias_variance.errors import Errors, measure
from costfit_gui.core.bias_variance.sets import Simulation, TrainingSets
from costfit_gui.core.bias_variance.spec import MIN_POINTS, Against
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

FitQuality = Literal["underfits", "best", "close", "overfits"]

MOST_PARAMETERS_UNASKED = 40
CLOSE_TO_BEST = 1.05
L2_DECADES = 8
LEARNING_POINTS = 200
TIE = 1e-9
"""Test errors that differ by less than this share are equal but for rounding."""


@dataclass(frozen=True)
class Sweep:
    """The errors at each value of one setting."""

    along: Against
    errors: tuple[Errors, ...]

    @property
    def best(self) -> Errors:
        """The errors of the model with the least test error. Among equals, the simplest model wins."""
        least = min(errors.test for errors in self.errors)
        return min((errors for errors in self.errors if errors.test <= least * (1 + TIE)), key=_flexibility)

    def verdict(self, errors: Errors) -> FitQuality:
        best = self.best
        if _flexibility(errors) == _flexibility(best) or errors.test < best.test * (1 - TIE):
            return "best"
        if errors.test <= best.test * CLOSE_TO_BEST:
            return "close"
        return "underfits" if _flexibility(errors) < _flexibility(best) else "overfits"


def _flexibility(errors: Errors) -> tuple[int, float]:
    return errors.degree, -errors.l2


def usual_degrees(sets: TrainingSets, highest: int = MAX_DEGREE) -> range:
    """Return the degrees to sweep by default. With several inputs the terms multiply, so they stop early."""
    while highest > 1 and parameter_count(len(sets.test_inputs), highest) > MOST_PARAMETERS_UNASKED:
        highest -= 1
    return range(highest + 1)


def shown_degrees(sets: TrainingSets) -> range:
    return range(max(usual_degrees(sets)[-1], sets.spec.degree) + 1)


def sweep_degrees(
    sets: TrainingSets, degrees: Sequence[int] | None = None, checkpoint: Checkpoint = no_checkpoint
) -> Sweep:
    models = [(degree, sets.spec.l2) for degree in degrees or shown_degrees(sets)]
    return Sweep("degree", measure(sets, models, checkpoint))


def penalties(points: int) -> list[float]:
    """Return the λ to sweep: 0, then steps like 1, 3, 10, up to one well above m that flattens the fit."""
    top = math.ceil(math.log10(50 * points))
    steps = [float(f"{digit}e{power}") for power in range(top - L2_DECADES, top + 1) for digit in (1, 3)]
    return [0.0, *steps[:-1]]


def sweep_l2(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    return Sweep("l2", measure(sets, [(sets.spec.degree, l2) for l2 in penalties(sets.points)], checkpoint))


def learning_curve(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    most = max(LEARNING_POINTS, sets.points) if isinstance(sets, Simulation) else sets.points
    parameters = parameter_count(len(sets.test_inputs), sets.spec.degree)
    fewest = max(MIN_POINTS, min(parameters, sets.points, most // 4))
    round_sizes = (round(digits * 10**power) for power in range(6) for digits in (1, 1.5, 2, 3, 5, 7))
    sizes = sorted({size for size in round_sizes if max(fewest, most / 100) <= size < most / 1.2} | {most})
    model = [(sets.spec.degree, sets.spec.l2)]
    return Sweep("points", tuple(measure(replace(sets, points=m), model, checkpoint)[0] for m in sizes))
