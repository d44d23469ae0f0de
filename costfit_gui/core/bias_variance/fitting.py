"""This module fits each candidate to every training set, in batches and within limits on the work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.bias_variance.basis import Basis, parameter_count
from costfit_gui.core.bias_variance.candidates import Candidate
from costfit_gui.core.bias_variance.equations import TypedEquation
from costfit_gui.core.bias_variance.linear import LinearProblems
from costfit_gui.core.bias_variance.nonlinear import searched_fits, starts_for
from costfit_gui.core.bias_variance.reweighted_classes import ReweightedClasses
from costfit_gui.core.bias_variance.reweighting import ReweightedFits, TableBasis
from costfit_gui.core.bias_variance.sets import Batch, Bootstrap, Simulation, TrainingSets, Trials
from costfit_gui.core.bias_variance.solvers import Fits, LeastSquares, MaximumLikelihood
from costfit_gui.core.bias_variance.spec import MIN_REPEATS, BiasVarianceSpec
from costfit_gui.core.digits import round_down
from costfit_gui.core.models.terms.features import polynomial_terms
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE

BATCH_SIZE = 250_000
"""How many numbers a batch's basis holds: few enough to stay in the processor's cache."""
MANY_ROWS, MANY_VALUES = 2000, 30_000
"""The resamples of a table share its basis if it has more rows, or more rows times parameters, than this."""
MANY_CLASSED_ROWS, ROWS_PER_PARAMETER = 300, 10
"""Classes share the basis on more rows than both of these. With fewer, they are too often separable."""
MAX_BASIS_SIZE = 5_000_000
MAX_WORK = 2e10
NEWTON_WORK, SEARCH_WORK = 10, 40
"""Newton's method for classes, and the search for an equation, take this many times a linear fit's work."""


class BatchSolver:
    """This fits candidates to one batch of training sets, and shares the work that they have in common."""

    def __init__(
        self, sets: TrainingSets, batch: Batch, places: Floats, degree: int, checkpoint: Checkpoint
    ) -> None:
        self._sets, self.batch, self._places = sets, batch, places
        self._degree, self._checkpoint = degree, checkpoint
        self._problems: dict[tuple[int, float, int], LinearProblems] = {}

    @cached_property
    def _basis(self) -> Basis:
        return Basis(
            self.batch.inputs, self._places, self._degree, self._sets.spec.intercept, self._checkpoint
        )

    @cached_property
    def _polynomials(self) -> MaximumLikelihood | LeastSquares:
        return (MaximumLikelihood if self._sets.has_classes else LeastSquares)(self._basis, self.batch.y)

    def linear_problems(self, model: Candidate) -> LinearProblems:
        if (key := (model.degree, model.l2, model.equation_number)) not in self._problems:
            self._problems[key] = (
                LinearProblems.of_equation(equation, self.batch, self._places)
                if (equation := model.equation_in(self._sets))
                else LinearProblems.of_polynomial(self._basis, self.batch.y, model.degree, model.l2)
            )
        return self._problems[key]

    def fit(self, model: Candidate, starts: dict[TypedEquation, Floats]) -> Fits:
        """Fits one candidate. `starts` has those of each equation that needs a search."""
        if model.step is not None:
            return self.linear_problems(model).after_steps(model.step, model.alpha)
        if not (equation := model.equation_in(self._sets)):
            return self._polynomials.fit(model.degree, model.l2)
        if equation.is_linear:
            return self.linear_problems(model).least_squares()
        return searched_fits(equation, starts[equation], self.batch, self._places, self._checkpoint)


def batch_solvers(
    sets: TrainingSets, numbers: range, degree: int, places: Floats, checkpoint: Checkpoint
) -> Iterator[BatchSolver]:
    """Yields a solver for each batch of the numbered sets, which serves every degree up to this one."""
    check_limits(sets, degree)
    width = sets.points + places.shape[1]
    shares_x = isinstance(sets, Simulation) and sets.spec.spacing == "even"
    size = max(
        1, BATCH_SIZE // (width * (4 if shares_x or sets.equations else parameter_count(len(places), degree)))
    )
    for part in blocks(len(numbers), size):
        yield BatchSolver(sets, sets.batch(numbers[part]), places, degree, checkpoint)


def fit_all(
    sets: TrainingSets, models: Sequence[Candidate], places: Floats, checkpoint: Checkpoint
) -> Iterator[tuple[Trials, int, Fits]]:
    """Yield each batch of training sets with each model's index and its fits, which predict at `places`."""
    equations = filter(None, (model.equation_in(sets) for model in models))
    starts = {each: starts_for(each, sets, checkpoint) for each in equations if not each.is_linear}
    degree = max(model.degree for model in models)
    check_limits(sets, degree)
    is_plain = not any(each.equation_number for each in models)
    is_plain &= sets.spec.intercept or not any(each.l2 or each.step is not None for each in models)
    runs: Iterable[tuple[range, ReweightedFits | None]] = [(range(sets.spec.repeats), None)]
    count = parameter_count(len(places), degree)
    many_rows = min(MANY_ROWS, MANY_VALUES / count)
    if sets.has_classes:
        many_rows = max(MANY_CLASSED_ROWS, ROWS_PER_PARAMETER * count)
    if is_plain and isinstance(sets, Bootstrap) and len(sets.rows) > many_rows:
        runs = TableBasis(sets, degree, places, checkpoint).runs(
            ReweightedClasses if sets.has_classes else ReweightedFits
        )
    for numbers, reweighted in runs:
        if reweighted:
            for index, model in paced(enumerate(models), checkpoint):
                yield reweighted.trials, index, reweighted.fit(model)
            continue
        for solver in batch_solvers(sets, numbers, degree, places, checkpoint):
            for index, model in paced(enumerate(models), checkpoint):
                # Far from its training points a model can overflow, which the clipping below absorbs.
                with np.errstate(over="ignore", invalid="ignore"):
                    fits = solver.fit(model, starts)
                np.fmax(np.fmin(fits.scores, LARGEST_SQUARABLE), -LARGEST_SQUARABLE, out=fits.scores)
                yield solver.batch, index, fits


def work_per_set(sets: TrainingSets, degree: int) -> int:
    """Estimate the time to fit one training set, roughly in nanoseconds."""
    rows = max(sets.points, len(sets.targets))

    def work(parameters: int) -> int:
        return (rows + parameters) * (parameters + 8) ** 2

    if sets.equations:
        return sum(work(len(each.names)) * (1 if each.is_linear else SEARCH_WORK) for each in sets.equations)
    return work(parameter_count(len(sets.test_inputs), degree)) * (NEWTON_WORK if sets.has_classes else 1)


def _most_sets(sets: TrainingSets, degree: int) -> int:
    return max(MIN_REPEATS, int(round_down(MAX_WORK / work_per_set(sets, degree))))


def affordable(sets: TrainingSets, degree: int) -> TrainingSets:
    """Returns fewer sets if their number is the default, and that many would be refused."""
    if sets.spec.repeats == BiasVarianceSpec.repeats > (most := _most_sets(sets, degree)):
        return replace(sets, spec=replace(sets.spec, repeats=most))
    return sets


def check_limits(sets: TrainingSets, degree: int) -> None:
    """Refuse what would take more than about a minute, or too much memory."""
    parameters = len(polynomial_terms(len(sets.test_inputs), degree)) + 1
    if len(sets.targets) * parameters > MAX_BASIS_SIZE:
        raise Refusal("too_many_values", limit=MAX_BASIS_SIZE)
    if sets.spec.repeats > (most := _most_sets(sets, degree)):
        code = "too_many_sets_for_equations" if sets.equations else "too_many_sets"
        raise Refusal(code, rows=sets.points, degree=degree, limit=most)
