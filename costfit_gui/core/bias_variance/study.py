"""Computes everything that the bias-variance workspace shows for one choice of settings."""

from dataclasses import dataclass, replace

from costfit_gui.core.bias_variance.errors import Errors, check_limits, work_per_set
from costfit_gui.core.bias_variance.fan import Fan, fan_of
from costfit_gui.core.bias_variance.sets import Bootstrap, TrainingSets
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import (
    Sweep,
    learning_curve,
    shown_degrees,
    sweep_degrees,
    sweep_l2,
)
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

PREVIEW_SETS = 10
WORK_WORTH_A_PREVIEW = 1e8


@dataclass(frozen=True, eq=False)
class Study:
    """The results for one choice of settings: the fan of curves, and the errors along two sweeps."""

    sets: TrainingSets
    fan: Fan
    degrees: Sweep
    sweep: Sweep
    """The errors along the setting that the spec's `against` names."""

    @property
    def current(self) -> Errors:
        return self.degrees.errors[self.sets.spec.degree]

    @property
    def rivals(self) -> Sweep:
        """The models among which the current one is judged: the sweep of λ if it is shown, or the degrees."""
        return self.sweep if self.sweep.along == "l2" else self.degrees


def study_of(
    sets: TrainingSets, earlier: Study | None = None, checkpoint: Checkpoint = no_checkpoint
) -> Study:
    """Compute the study of these training sets.

    A sweep of `earlier` is kept if only the setting that it runs along has changed.
    """
    along = sets.spec.against
    if earlier and _same(earlier.sets, sets, "degree") and shown_degrees(earlier.sets) == shown_degrees(sets):
        degrees = earlier.degrees
    else:
        degrees = sweep_degrees(sets, checkpoint=checkpoint)
    if along == "degree":
        sweep = degrees
    elif along == "points":
        sweep = learning_curve(sets, checkpoint)
    elif earlier and earlier.sweep.along == "l2" and _same(earlier.sets, sets, "l2"):
        sweep = earlier.sweep
    else:
        sweep = sweep_l2(sets, checkpoint)
    return Study(sets, fan_of(sets, checkpoint), degrees, sweep)


def preview_sets(sets: TrainingSets) -> TrainingSets | None:
    """Return the first few sets of a slow study, to show while the rest are fitted. A quick one has none."""
    highest = shown_degrees(sets)[-1]
    check_limits(sets, highest)
    repeats = sets.spec.repeats
    if repeats < 4 * PREVIEW_SETS or repeats * work_per_set(sets, highest) < WORK_WORTH_A_PREVIEW:
        return None
    return replace(sets, spec=replace(sets.spec, repeats=PREVIEW_SETS))


def study_settings(spec: BiasVarianceSpec) -> dict[str, object]:
    """Return the settings on which a study depends, by name."""
    return {
        name: value for name, value in vars(spec).items() if name not in ("marker", "values", "probabilities")
    }


def _same(old: TrainingSets, new: TrainingSets, but_for: str) -> bool:
    def subject(sets: TrainingSets) -> object:
        data = (sets.table, sets.model) if isinstance(sets, Bootstrap) else None
        return data, study_settings(sets.spec) | dict.fromkeys((but_for, "against"))

    return subject(old) == subject(new)
