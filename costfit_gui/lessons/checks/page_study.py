"""Runs the bias-variance study of a lesson's page."""

from dataclasses import dataclass
from functools import cached_property

from costfit_gui.core.bias_variance.errors import Errors
from costfit_gui.core.bias_variance.fitting import affordable
from costfit_gui.core.bias_variance.sets import TrainingSets, training_sets
from costfit_gui.core.bias_variance.sweeps import (
    Sweep,
    chosen_errors,
    compared_along,
    shown_degrees,
    sweep_degrees,
    sweep_rivals,
)
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint


@dataclass(frozen=True, eq=False)
class PageStudy:
    """The errors of a page's model and of its rivals, each computed when it is first needed."""

    lab: Lab
    checkpoint: Checkpoint

    @cached_property
    def degrees(self) -> Sweep:
        return sweep_degrees(self.training_sets, checkpoint=self.checkpoint)

    @cached_property
    def sweep(self) -> Sweep:
        """The models among which the page's own is judged. A page that plots λ is judged by degree."""
        sets = self.training_sets
        return (
            self.degrees if compared_along(sets) in ("degree", "l2") else sweep_rivals(sets, self.checkpoint)
        )

    @property
    def training_sets(self) -> TrainingSets:
        sets = training_sets(self.lab.bias_variance, self.lab.table, self.lab.model)
        return affordable(sets, shown_degrees(sets)[-1])

    @cached_property
    def errors(self) -> Errors:
        return chosen_errors(self.training_sets, self.sweep, self.checkpoint)
