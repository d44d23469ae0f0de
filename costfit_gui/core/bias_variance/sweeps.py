"""Errors along one setting: the degree, the equation, λ, the number of points or the step of descent.

For example, `sweep_degrees(simulate(spec)).best.degree` is the degree with the least test error.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from costfit_gui.core.bias_variance.basis import parameter_count
from costfit_gui.core.bias_variance.candidates import Candidate, chosen_candidate
from costfit_gui.core.bias_variance.errors import Errors, measure
from costfit_gui.core.bias_variance.fitting import MAX_BASIS_SIZE
from costfit_gui.core.bias_variance.sets import Simulation, TrainingSets
from costfit_gui.core.bias_variance.spec import MIN_POINTS, Against, FitQuality
from costfit_gui.core.bias_variance.steps import ROUND_NUMBERS, stopped_candidates
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

Along = Against | Literal["equation_number"]

MOST_PARAMETERS_UNASKED = 40
CLOSE_TO_BEST = 1.05
L2_DECADES = 8
LEARNING_POINTS = 200
TIE = 1e-9
"""Test errors that differ by less than this share are equal but for rounding."""


@dataclass(frozen=True)
class Sweep:
    """The errors at each value of one setting."""

    along: Along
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
        if (
            self.along == "equation_number"
        ):  # Equations have no order, so the part that has grown most decides.
            more_variance = (errors.variance or 0) - (best.variance or 0)
            return "overfits" if 2 * more_variance > errors.total - best.total else "underfits"
        return "underfits" if _flexibility(errors) < _flexibility(best) else "overfits"


def _flexibility(errors: Errors) -> tuple[float, ...]:
    return errors.degree, -errors.l2, errors.equation_number, errors.step or 0


def usual_degrees(sets: TrainingSets, highest: int = MAX_DEGREE) -> range:
    """Return the degrees to sweep by default. With several inputs the terms multiply, so they stop early."""
    most = min(MOST_PARAMETERS_UNASKED, MAX_BASIS_SIZE // len(sets.targets))
    while highest > 1 and parameter_count(len(sets.test_inputs), highest) > most:
        highest -= 1
    return range(highest + 1)


def shown_degrees(sets: TrainingSets) -> range:
    if sets.equations:
        return range(1)
    return range(max(usual_degrees(sets)[-1], sets.spec.degree) + 1)


def sweep_degrees(
    sets: TrainingSets, degrees: Sequence[int] | None = None, checkpoint: Checkpoint = no_checkpoint
) -> Sweep:
    models = [Candidate(degree, sets.spec.l2) for degree in degrees or shown_degrees(sets)]
    return Sweep("degree", measure(sets, models, checkpoint))


def sweep_equations(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    models = [Candidate(equation_number=index + 1) for index in range(len(sets.equations))]
    return Sweep("equation_number", measure(sets, models, checkpoint))


def sweep_steps(
    sets: TrainingSets, steps: Sequence[int] | None = None, checkpoint: Checkpoint = no_checkpoint
) -> Sweep:
    models = stopped_candidates(sets, checkpoint)
    models = [replace(models[0], step=step) for step in steps] if steps else models
    return Sweep("step", measure(sets, models, checkpoint))


def penalties(points: int) -> list[float]:
    """Return the λ to sweep: 0, then steps like 1, 3, 10, up to one well above m that flattens the fit."""
    top = math.ceil(math.log10(50 * points))
    steps = [float(f"{digit}e{power}") for power in range(top - L2_DECADES, top + 1) for digit in (1, 3)]
    return [0.0, *steps[:-1]]


def sweep_l2(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    return Sweep(
        "l2", measure(sets, [Candidate(sets.spec.degree, l2) for l2 in penalties(sets.points)], checkpoint)
    )


def learning_curve(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    most = max(LEARNING_POINTS, sets.points) if isinstance(sets, Simulation) else sets.points
    model = chosen_candidate(sets)
    equation = model.equation_in(sets)
    parameters = len(equation.names) if equation else parameter_count(len(sets.test_inputs), model.degree)
    fewest = max(MIN_POINTS, min(parameters, sets.points, most // 4))
    sizes = [*(size for size in ROUND_NUMBERS if max(fewest, most / 100) <= size < most / 1.2), most]
    return Sweep("points", tuple(measure(replace(sets, points=m), [model], checkpoint)[0] for m in sizes))


def compared_along(sets: TrainingSets) -> Along:
    """Return the setting along which the chosen model is judged. An equation has no degree and no λ."""
    against = sets.spec.against
    if sets.equations and against != "step":
        return "equation_number"
    return "degree" if against == "points" else against


def sweep_rivals(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Sweep:
    """Return the errors of the models among which the chosen one is judged."""
    sweeps: dict[Along, Callable[..., Sweep]] = {
        "degree": sweep_degrees,
        "equation_number": sweep_equations,
        "l2": sweep_l2,
        "step": sweep_steps,
    }
    return sweeps[compared_along(sets)](sets, checkpoint=checkpoint)


def chosen_errors(sets: TrainingSets, rivals: Sweep, checkpoint: Checkpoint = no_checkpoint) -> Errors:
    """Return the errors of the chosen model, which are measured afresh if it lies between its rivals."""
    model = chosen_candidate(sets)
    if rivals.along == "step":
        model = replace(model, step=sets.spec.step, alpha=rivals.errors[0].alpha)
    known = (each for each in rivals.errors if getattr(each, rivals.along) == getattr(model, rivals.along))
    return next(known, None) or measure(sets, [model], checkpoint)[0]
