"""In cross-validation, each training row is predicted by the model that is fitted to the other folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.data.coding import folded, is_missing, word_numbers
from costfit_gui.core.data.table import Column
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.models.problem import Fit, FitData, Training
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.estimates import BestFit, scores_of
from costfit_gui.core.results.nearby import nearby_minimum
from costfit_gui.core.results.refits import Refits, refits_of
from costfit_gui.core.results.spec import MAX_FOLDS, ResultsSpec
from costfit_gui.core.results.trained import trained_on

MAX_WORK = 2e11
MOST_TRAINING_WORK = 1e11
"""Training all the folds of a network may touch this many numbers, which takes about half a minute."""


@dataclass(frozen=True, eq=False)
class Folds:
    """This assigns the training rows to the folds of a cross-validation."""

    of_rows: Indices
    """This holds the number of each training row's fold."""
    count: int


def folds_of(data: FitData, spec: ResultsSpec) -> Folds | None:
    """Returns seeded folds that are stratified by class, or one fold for each group, or None if off."""
    rows = data.selection.training
    if spec.group is not None:
        return _groups(data.table.columns[spec.group], rows.indices)
    if not spec.folds:
        return None
    if len(rows) < 3:
        raise Refusal("too_few_rows_to_fold")
    count, random = min(spec.folds, len(rows)), np.random.default_rng([data.spec.split_seed, 1])
    if data.training and spec.folds == ResultsSpec.folds:
        count = min(count, _most_trainings(data, data.training))
    of_rows, dealt = np.empty(len(rows), np.int16), 0
    for is_mine in data.spec.target.strata(rows.y):
        size, turn = int(np.count_nonzero(is_mine)), np.roll(np.arange(count, dtype=np.int16), -dealt)
        of_rows[is_mine], dealt = random.permuted(np.tile(turn, size // count + 1)[:size]), dealt + size
    for _column, _label, places in _category_rows(data):
        if len(places) > 1 and not np.ptp(of_rows[places]):  # The other folds would never see it.
            of_rows[places[0]] = (of_rows[places[0]] + 1) % count
    return Folds(of_rows, count)


def _most_trainings(data: FitData, training: Training) -> int:
    work = len(data.rows.y) * len(data.rows.penalty.strengths) * training.passes
    return max(2, int(MOST_TRAINING_WORK / max(work, 1)))


def _category_rows(data: FitData) -> Iterator[tuple[int, str, Indices]]:
    """Yields the column, the label and the training rows of each category of each categorical input."""
    selection = data.selection
    columns, inputs = [each.column for each in selection.inputs], selection.training.inputs
    for category, places in zip(selection.categories, selection.training.categories, strict=True):
        numbers = np.arange(1, len(category.labels)) @ inputs[places.start : places.stop]
        for number, label in enumerate(category.labels):
            yield category.column, label, np.flatnonzero(numbers == number)
    for coding in (each for each in selection.codings if each.column in columns):
        for value, label in zip(coding.numbers, coding.labels, strict=True):
            yield coding.column, label, np.flatnonzero(inputs[columns.index(coding.column)] == value)


def require_every_word_seen(data: FitData, folds: Folds, *, is_penalised: bool) -> None:
    for column, label, places in _category_rows(data) if data.spec.degree else ():
        # A column of 0 and 1 may be a measurement, whose weight a penalty or a network can do without.
        is_needed = data.table.columns[column].words or not (is_penalised or data.training)
        if is_needed and len(places) and not np.ptp(folds.of_rows[places]):
            raise Refusal("unseen_category", column=data.table.columns[column].name, label=label[:40])
    y = data.selection.training.y
    for number, label in enumerate(data.selection.codings[-1].labels) if data.rows.outputs > 1 else ():
        if not np.ptp(folds.of_rows[y == number]):
            raise Refusal("unseen_class", label=label[:40])


def _groups(column: Column, rows: Indices) -> Folds:
    """Makes a fold of each distinct number or word in the column, and one more of the rows with neither."""
    numbers, groups = np.unique(column.values[rows], return_inverse=True)
    if column.codes is not None:
        words = sorted({word for word in map(folded, column.words) if not is_missing(word)})
        places = word_numbers(column, words)[rows]
        groups = np.unique(np.where(np.isnan(places), groups, len(numbers) + places), return_inverse=True)[1]
    if not 2 <= (count := int(groups.max()) + 1) <= MAX_FOLDS:
        raise Refusal("group_count", column=column.name, count=count, limit=MAX_FOLDS)
    return Folds(groups.astype(np.int16), count)


def out_of_fold(fit: BestFit, folds: Folds, checkpoint: Checkpoint = no_checkpoint) -> Floats:
    """Returns each training row's raw score z, from the model that was fitted without its fold."""
    data = fit.problem.data
    rows = data.selection.training
    require_every_word_seen(data, folds, is_penalised=bool(data.rows.penalty))
    size = len(fit.theta)
    z, is_done = np.empty_like(fit.scores["training"]), np.zeros(folds.count, np.bool_)
    if training := data.training:
        if folds.count > _most_trainings(data, training):
            raise Refusal("too_many_folds")
        for is_mine in (folds.of_rows == fold for fold in range(folds.count)):
            trained = trained_on(data, training, rows.pick(~is_mine), checkpoint)
            z[..., is_mine] = scores_of(*trained, rows.inputs[:, is_mine], checkpoint)
        return z
    if refits := refits_for(fit.problem, folds, checkpoint):
        z, is_done = refits.out_of_fold()
    work = np.sum(~is_done) * len(rows) * size * (size / data.rows.outputs + 100)
    if folds.count > ResultsSpec.folds and work > MAX_WORK:
        raise Refusal("too_many_folds")
    for fold in np.flatnonzero(~is_done):
        is_mine = folds.of_rows == fold
        others = rows.pick(~is_mine)
        best = nearby_minimum(fit.problem, others, checkpoint) or _fitted_alone(fit, others, checkpoint)
        z[..., is_mine] = scores_of(*best, rows.inputs[:, is_mine], checkpoint)
    return z


def _fitted_alone(fit: BestFit, rows: Rows, checkpoint: Checkpoint) -> tuple[Predictor, Floats]:
    data, spec = fit.problem.data, fit.problem.data.spec
    own = kind_of(spec).fit(rows, data.selection, spec, checkpoint, fit.values)
    if own.best is None:
        raise Refusal("separable_fold" if spec.has_classes else "fold_without_minimum")
    if _flat_count(own.optimum, own.collinear) > _flat_count(fit.problem.optimum, data.collinear):
        raise Refusal("undecided_fold")
    return own.best


def refits_for(problem: Fit, folds: Folds | None, checkpoint: Checkpoint) -> Refits | None:
    """Returns the refits that serve these folds, or only all the rows, unless that is too much work."""
    rows = len(problem.data.rows.y)
    folds = folds or Folds((np.arange(rows) % 2).astype(np.int16), 2)  # Any will do, as none is left out.
    is_affordable = problem.is_quadratic or 100.0 * folds.count * rows * len(problem.names) < MAX_WORK
    return refits_of(problem, folds.of_rows, folds.count, checkpoint) if is_affordable else None


def _flat_count(optimum: Optimum | None, collinear: tuple[str, ...]) -> tuple[int, int]:
    """Counts the flat directions and the collinear parameters, which grow when rows decide too little."""
    flat = optimum.flat if optimum and collinear else None
    return 0 if flat is None else flat.shape[1], len(collinear)
