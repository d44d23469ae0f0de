"""One model refitted to every training set: the fan of curves, and their predictions at one x."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.bias_variance.errors import check_limits, fit_all
from costfit_gui.core.bias_variance.expectation import Distribution
from costfit_gui.core.bias_variance.sets import Simulation, TrainingSets
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.sigmoid import sigmoid

CURVE_POINTS = 201


@dataclass(frozen=True, eq=False)
class Fan:
    """The curves that one model fits to all the training sets, with their mean and the truth."""

    sets: TrainingSets
    x: Floats
    """The values of the first input along the curves. Any other inputs are held at their means."""
    curves: Floats
    """The predictions, or for classes P(y = 1), in the shape (sets, x)."""
    mean: Floats
    truth: Floats | None

    def place(self, marker: float) -> int:
        """Return the index in `x` of a marker that is this share of the way along."""
        return round(marker * (len(self.x) - 1))

    def predictions(self, marker: float) -> Distribution:
        place = self.place(marker)
        return Distribution(self.curves[:, place], truth=None if self.truth is None else self.truth[place])


def fan_of(sets: TrainingSets, checkpoint: Checkpoint = no_checkpoint) -> Fan:
    check_limits(sets, sets.spec.degree)
    inputs = sets.test_inputs
    places = np.repeat(inputs.mean(axis=1, keepdims=True), CURVE_POINTS, axis=1)
    x = places[0] = np.linspace(inputs[0].min(), inputs[0].max(), CURVE_POINTS)
    truth = sets.truth(x) if isinstance(sets, Simulation) else None
    batches = fit_all(sets, [(sets.spec.degree, sets.spec.l2)], places, checkpoint)
    curves = np.vstack(
        [sigmoid(fits.scores) if sets.has_classes else fits.scores for *_which, fits in batches]
    )
    return Fan(sets, x, curves, curves.mean(axis=0), truth)
