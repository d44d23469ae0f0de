"""A model's training and test error over many training sets, and the parts of the test error."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.bias_variance.basis import Basis, parameter_count
from costfit_gui.core.bias_variance.sets import Batch, Simulation, TrainingSets
from costfit_gui.core.bias_variance.solvers import Fits, LeastSquares, MaximumLikelihood
from costfit_gui.core.bias_variance.spec import MIN_REPEATS
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.losses import LogLoss
from costfit_gui.core.models.terms.features import polynomial_terms
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE

STANDARD_ERRORS = 3
LARGEST_LOG_LOSS = -math.log(0.001)
"""The cap on one test row's log loss.

A fit to separable classes is infinitely sure, and one miss would outweigh all else.
"""
BATCH_SIZE = 250_000
"""How many numbers a batch's basis holds: few enough to stay in the processor's cache."""
MAX_BASIS_SIZE = 5_000_000
MAX_WORK = 2e10
NEWTON_WORK = 10
ZERO_LOG_LOSS = 1e-9
"""A log loss below this is only what Newton's method left on separable classes, and counts as 0."""
ZERO_BY_VARIANCE, ZERO_BY_SQUARE = 1e-22, 1e-28
"""An MSE below these shares of y's variance and of its mean square is rounding, and counts as 0."""


@dataclass(frozen=True)
class Errors:
    """One model's errors, averaged over the training sets: MSE with no ½, or for classes the log loss."""

    degree: int
    l2: float
    points: int
    train: float
    test: float
    """The test error. It is measured on y that the fits never saw, not added up from the parts."""
    unsettled: int
    """How many sets have many best fits (too few different x) or none (separable classes)."""
    variance: float | None = None
    """The variance of the predictions between training sets, or None for classes."""
    bias_squared: float | None = None
    noise: float | None = None
    """The variance σ² of the noise. It and `bias_squared` need a known truth."""
    bias_squared_plus_noise: float | None = None
    """The sum of bias² and noise, which cannot be told apart on a table."""
    sampling_error: float = 0.0
    """How far the luck of the test noise can put `test` from `total`: three standard errors."""

    @property
    def parts(self) -> dict[str, float]:
        names = ("bias_squared", "bias_squared_plus_noise", "variance", "noise")
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    @property
    def total(self) -> float:
        return sum(self.parts.values())


def measure(
    sets: TrainingSets, models: Sequence[tuple[int, float]], checkpoint: Checkpoint = no_checkpoint
) -> tuple[Errors, ...]:
    """Return the errors of each (degree, λ), all on the same training sets."""
    check_limits(sets, max(degree for degree, _l2 in models))
    tallies = [_Tally(sets) for _model in models]
    for batch, index, fits in fit_all(sets, models, sets.test_inputs, checkpoint):
        tallies[index].add(batch, fits)
    return tuple(tally.errors(*model) for tally, model in zip(tallies, models, strict=True))


def fit_all(
    sets: TrainingSets, models: Sequence[tuple[int, float]], places: Floats, checkpoint: Checkpoint
) -> Iterator[tuple[Batch, int, Fits]]:
    """Yield each batch of training sets with each model's index and its fits, which predict at `places`."""
    highest = max(degree for degree, _l2 in models)
    numbers, width = range(sets.spec.repeats), sets.points + places.shape[1]
    shares_x = isinstance(sets, Simulation) and sets.spec.spacing == "even"
    size = max(1, BATCH_SIZE // (width * (4 if shares_x else parameter_count(len(places), highest))))
    for first in numbers[::size]:
        batch = sets.batch(numbers[first : first + size])
        # Far from its training points a polynomial can overflow, which the clipping below absorbs.
        with np.errstate(over="ignore", invalid="ignore"):
            basis = Basis(batch.inputs, places, highest, checkpoint)
        solver = (MaximumLikelihood if sets.has_classes else LeastSquares)(basis, batch.y)
        for index, model in enumerate(models):
            checkpoint()
            with np.errstate(over="ignore", invalid="ignore"):
                fits = solver.fit(*model)
            np.fmax(np.fmin(fits.scores, LARGEST_SQUARABLE), -LARGEST_SQUARABLE, out=fits.scores)
            yield batch, index, fits


def work_per_set(sets: TrainingSets, degree: int) -> int:
    """Estimate the time to fit one training set, roughly in nanoseconds."""
    parameters = parameter_count(len(sets.test_inputs), degree)
    rows = max(sets.points, len(sets.targets))
    return (rows + parameters) * (parameters + 8) ** 2 * (NEWTON_WORK if sets.has_classes else 1)


def check_limits(sets: TrainingSets, degree: int) -> None:
    """Refuse what would take more than about a minute, or too much memory."""
    parameters = len(polynomial_terms(len(sets.test_inputs), degree)) + 1
    if len(sets.targets) * parameters > MAX_BASIS_SIZE:
        raise Refusal("too_many_values", limit=MAX_BASIS_SIZE)
    most = max(MIN_REPEATS, int(round_down(MAX_WORK / work_per_set(sets, degree))))
    if sets.spec.repeats > most:
        raise Refusal("too_many_sets", rows=sets.points, degree=degree, limit=most)


class _Tally:
    """Running sums for one model, so that memory does not grow with the number of sets."""

    def __init__(self, sets: TrainingSets) -> None:
        self._sets = sets
        self._train, self._unsettled = 0.0, 0
        # For each test point: how many sets were tested there, their mean prediction, the sum of
        # the squared distances from that mean, and the sum of the losses.
        self._counts, self._means, self._squares, self._losses = np.zeros((4, len(sets.targets)))

    def add(self, batch: Batch, fits: Fits) -> None:
        self._train += float(fits.training_errors.sum())
        self._unsettled += fits.unsettled
        unseen, counts = batch.is_unseen, batch.is_unseen.sum(axis=0)
        before, self._counts = self._counts, self._counts + counts
        if self._sets.has_classes:
            losses = np.minimum(LogLoss().values(fits.scores, batch.test_y), LARGEST_LOG_LOSS)
            self._losses += (losses * unseen).sum(axis=0)
            return
        self._losses += _column_squares((fits.scores - batch.test_y) * unseen)
        means = (fits.scores * unseen).sum(axis=0) / np.maximum(counts, 1)
        shift, share = means - self._means, counts / np.maximum(self._counts, 1)
        self._squares += _column_squares((fits.scores - means) * unseen) + shift**2 * before * share
        self._means += shift * share

    def errors(self, degree: int, l2: float) -> Errors:
        sets, tested = self._sets, self._counts > 0
        if not tested.any():
            raise Refusal("nothing_left_out")
        counts, targets = self._counts[tested], sets.targets[tested]
        mse_rounding = ZERO_BY_VARIANCE * np.var(targets) + ZERO_BY_SQUARE * np.mean(targets**2)
        rounding = ZERO_LOG_LOSS if sets.has_classes else mse_rounding

        def mean(values: Floats | float) -> float:
            value = float(np.mean(values))
            return value if value > rounding else 0.0

        train, test = mean(self._train / sets.spec.repeats), mean(self._losses[tested] / counts)
        measured = degree, l2, sets.points, train, test, self._unsettled
        if sets.has_classes:
            return Errors(*measured)
        variance, miss = mean(self._squares[tested] / counts), mean((self._means[tested] - targets) ** 2)
        if not isinstance(sets, Simulation):
            return Errors(*measured, variance, bias_squared_plus_noise=miss)
        # With e = f̂ − f and fresh noise ε, test − total is the mean of ε² − σ² − 2eε over all tests.
        noise = sets.spec.noise**2
        standard_error = float(np.sqrt((2 * noise**2 + 4 * noise * (miss + variance)) / counts.sum()))
        return Errors(*measured, variance, miss, noise, sampling_error=STANDARD_ERRORS * standard_error)


def _column_squares(values: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->j", values, values)
    return squares
