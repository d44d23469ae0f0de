"""Computes everything that the bias-variance workspace shows for one choice of settings."""

from dataclasses import dataclass, replace

from costfit_gui.core.bias_variance.errors import Errors
from costfit_gui.core.bias_variance.fan import Fan, fan_of
from costfit_gui.core.bias_variance.fitting import affordable, check_limits, work_per_set
from costfit_gui.core.bias_variance.sets import Bootstrap, TrainingSets
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import (
    Sweep,
    chosen_errors,
    compared_along,
    learning_curve,
    shown_degrees,
    sweep_rivals,
)
from costfit_gui.core.pacing import Checkpoint, no_checkpoint

PREVIEW_SETS = 10
WORK_WORTH_A_PREVIEW = 1e8


@dataclass(frozen=True, eq=False)
class Study:
    """The results for one choice of settings: the fan of curves, and the errors along two sweeps."""

    sets: TrainingSets
    fan: Fan
    current: Errors
    rivals: Sweep
    """The models among which the current one is judged."""
    sweep: Sweep
    """The errors that are plotted, which are those of the rivals or the learning curve."""


def study_of(
    sets: TrainingSets, earlier: Study | None = None, checkpoint: Checkpoint = no_checkpoint
) -> Study:
    """Compute the study of these training sets.

    A sweep of `earlier` is kept if only the setting that it runs along has changed.
    """
    sets = affordable(sets, shown_degrees(sets)[-1])
    if earlier and _has_same_rivals(earlier.sets, sets):
        rivals = earlier.rivals
    else:
        rivals = sweep_rivals(sets, checkpoint)
    sweep = learning_curve(sets, checkpoint) if sets.spec.against == "points" else rivals
    current = chosen_errors(sets, rivals, checkpoint)
    return Study(sets, fan_of(sets, current, checkpoint), current, rivals, sweep)


def preview_sets(sets: TrainingSets) -> TrainingSets | None:
    """Return the first few sets of a slow study, to show while the rest are fitted. A quick one has none."""
    highest = shown_degrees(sets)[-1]
    check_limits(sets := affordable(sets, highest), highest)
    repeats = sets.spec.repeats
    if repeats < 4 * PREVIEW_SETS or repeats * work_per_set(sets, highest) < WORK_WORTH_A_PREVIEW:
        return None
    return replace(sets, spec=replace(sets.spec, repeats=PREVIEW_SETS))


def study_settings(spec: BiasVarianceSpec) -> dict[str, object]:
    """Return the settings on which a study depends, by name."""
    return {
        name: value for name, value in vars(spec).items() if name not in ("marker", "values", "probabilities")
    }


def _has_same_rivals(old: TrainingSets, new: TrainingSets) -> bool:
    def subject(sets: TrainingSets) -> object:
        data, along = (sets.table, sets.model) if isinstance(sets, Bootstrap) else None, compared_along(sets)
        return data, along, shown_degrees(sets), study_settings(sets.spec) | dict.fromkeys((along, "against"))

    return subject(old) == subject(new)
