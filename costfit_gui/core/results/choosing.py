"""This module validates one model after another, for choosing a degree, a λ or a number of rows.

The validation rows serve if there are any, and otherwise cross-validation does.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.problem import Fit, FitData
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.features import polynomial_terms
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.all_degrees import scores_by_degree
from costfit_gui.core.results.estimates import best_fit_of, scores_of
from costfit_gui.core.results.folds import Folds, folds_of, out_of_fold, refits_for, require_every_word_seen
from costfit_gui.core.results.nearby import nearby_minimum
from costfit_gui.core.results.refits import Refits
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.core.results.trained import trained_on

SweptSetting = Literal["degree", "l2", "l1", "rows"]

USUAL_DEGREES, MOST_PARAMETERS, MOST_VALUES = 10, 80, 20_000_000
PENALTY_DECADES = 6
MOST_SIZES = 20
MOST_SPLITS, ROWS_OF_ALL_SPLITS = 10, 20_000
"""A learning curve averages over this many folds, or fewer on a large table, whose curve is smooth anyway."""
FEWEST_WIDE_SPLITS, WORK_OF_ALL_SPLITS = 3, 50_000_000
"""A model with many parameters takes fewer too, as each fit takes rows × parameters² of work."""
SURE_TREND, LARGEST_CHANCE_TREND = 0.85, 4
"""Rows are in order if a column's correlation with the row number is this large, or this many times 1/√m."""


@dataclass(frozen=True)
class Candidate:
    """A candidate is one value of the swept setting, with its training and validation errors."""

    value: float
    training: float
    validated: float
    """This and `training` are the MSE or, for classes, the mean log loss."""


def sweeps_of(spec: ModelSpec) -> list[SweptSetting]:
    """Returns the settings that can be swept for this model."""
    can_sweep = spec.kind.takes("degree"), spec.kind.takes("l2"), spec.takes_l1, True
    names: tuple[SweptSetting, ...] = "degree", "l2", "l1", "rows"
    return [name for name, is_possible in zip(names, can_sweep, strict=True) if is_possible]


def candidates(
    problem: Fit, spec: ResultsSpec, swept_setting: SweptSetting, checkpoint: Checkpoint = no_checkpoint
) -> Iterator[Candidate]:
    """Yields the errors at each value of the setting. A model that cannot be validated is skipped."""
    data, selection = problem.data, problem.data.selection
    # A network for each fold at each value would take minutes.
    folds = None if len(selection.validation) or problem.is_trained else folds_of(data, spec)
    if not (folds or len(selection.validation)):
        return
    if swept_setting == "rows":
        yield from _learning_curve(problem, folds.of_rows if folds else None, checkpoint)
        return
    is_penalty = swept_setting != "degree"
    values: list[Any] = _penalties(problem, swept_setting, checkpoint) if is_penalty else list(_degrees(data))
    if folds and not is_penalty and (at_once := scores_by_degree(problem, values, folds, checkpoint)):
        for degree, both in zip(values, at_once, strict=True):
            yield Candidate(degree, *(_error(data, z, selection.training) for z in both))
        return
    refits = refits_for(problem, folds, checkpoint) if is_penalty else None
    for value in values:
        model = replace(data.spec, **{swept_setting: value})
        with suppress(Refusal):
            if not (scores := refits and _refitted_scores(refits, model, data, folds, checkpoint)):
                refits, other = None, prepare(data.table, model, checkpoint)
                other = data.training.repeat(other, checkpoint) if data.training else other
                if not (fit := best_fit_of(other, checkpoint)):
                    continue
                z = out_of_fold(fit, folds, checkpoint) if folds else fit.scores["validation"]
                scores = fit.scores["training"], z
                refits = refits_for(other, folds, checkpoint) if is_penalty else None
            validated = _error(data, scores[1], selection.training if folds else selection.validation)
            if math.isfinite(validated):
                yield Candidate(value, _error(data, scores[0], selection.training), validated)


def _refitted_scores(
    refits: Refits, model: ModelSpec, data: FitData, folds: Folds | None, checkpoint: Checkpoint
) -> tuple[Floats, Floats] | None:
    """Returns the training and the validated z under another penalty, or None if any fit is in doubt."""
    if (theta := refits.minimum(model)) is None:
        return None
    if not folds:
        return refits.scores(), scores_of(
            refits.features, theta, data.selection.validation.inputs, checkpoint
        )
    require_every_word_seen(data, folds, is_penalised=bool(model.l2 or model.used_l1))
    z, is_done = refits.out_of_fold()
    return (refits.scores(), z) if is_done.all() else None


@np.errstate(all="ignore")
def _error(data: FitData, z: Floats, rows: Rows) -> float:
    if data.spec.has_classes:
        return float(data.spec.target.usual_loss().values(z, rows.y).mean())
    return float(np.mean((z - rows.y) ** 2))


def _degrees(data: FitData) -> Iterator[int]:
    """Yields the degrees up to the present one, and higher ones while the models stay small."""
    rows, counts = data.selection.training, [0]
    # A fit takes rows × parameters² of work, and each class but one has a free parameter for each term.
    most_terms = max(MOST_PARAMETERS, math.isqrt(MOST_VALUES // len(rows))) // max(1, data.rows.outputs - 1)
    most_values = MOST_VALUES if data.loss.is_quadratic else MOST_VALUES // 2  # Other losses take many steps.
    with suppress(Refusal):
        for degree in range(1, max(USUAL_DEGREES, data.spec.degree) + 1):
            counts.append(len(polynomial_terms(len(rows.inputs), degree, rows.categories)))
            is_small = counts[-2] < counts[-1] <= min(most_terms, len(rows) - 3, most_values // len(rows))
            if degree <= data.spec.degree or is_small:
                yield degree


def _penalties(problem: Fit, setting: SweptSetting, checkpoint: Checkpoint) -> list[float]:
    """Returns 0 and then steps such as 1, 3, 10: up to 1,000 for L2, and for L1 until every weight is 0."""
    top = 3
    if setting == "l1" and (
        first := next(kind_of(problem.data.spec).weight_path(problem, "l1", checkpoint), None)
    ):
        top = math.ceil(math.log10(first.value))
    steps = [float(f"{digit}e{power}") for power in range(top - PENALTY_DECADES, top + 1) for digit in (1, 3)]
    return [0.0, *steps[:-1]]


@np.errstate(all="ignore")
def is_in_order(rows: Rows) -> bool:
    """Returns whether the rows are sorted or drift, so that the first of them are no fair sample."""
    places = np.arange(len(rows))
    trends = (
        np.abs([np.corrcoef(places, values)[0, 1] for values in (*rows.inputs, rows.y)])
        if len(rows) > 2
        else 0
    )
    return bool(np.any(trends > min(SURE_TREND, LARGEST_CHANCE_TREND / len(rows) ** 0.5)))


def _learning_curve(problem: Fit, folds: Indices | None, checkpoint: Checkpoint) -> Iterator[Candidate]:
    """Yields the errors of fits to ever more of the first training rows, which are shuffled if in order."""
    data, rows = problem.data, problem.data.selection.training
    near = problem.in_data_units(problem.optimum) if problem.optimum else None
    order = np.arange(len(rows))
    if is_in_order(rows):
        order = np.random.default_rng([data.spec.split_seed, 2]).permutation(order)
    splits = [(order, data.selection.validation)]
    if folds is not None:
        affordable = max(FEWEST_WIDE_SPLITS, WORK_OF_ALL_SPLITS // len(rows) // len(problem.names) ** 2)
        count = max(1, min(int(folds.max()) + 1, MOST_SPLITS, affordable, ROWS_OF_ALL_SPLITS // len(rows)))
        splits = [(order[folds[order] != fold], rows.pick(folds == fold)) for fold in range(count)]

    def errors(own: Rows, held_out: Rows) -> list[float]:
        best = None
        if all(each.any() for each in data.spec.target.strata(own.y)):
            best = (
                trained_on(data, data.training, own, checkpoint)
                if data.training
                else nearby_minimum(problem, own, checkpoint)
                or kind_of(data.spec).fit(own, data.selection, data.spec, checkpoint, near).best
            )
        if best is None:
            raise Refusal("fold_without_minimum")
        return [_error(data, scores_of(*best, each.inputs, checkpoint), each) for each in (own, held_out)]

    most = min(len(own) for own, _held_out in splits)
    sizes = (
        np.arange(2, most + 1)
        if most <= MOST_SIZES
        else np.geomspace(max(2, most / 300), most, MOST_SIZES).round()
    )
    for size in np.unique(sizes).astype(np.intp).tolist():
        with suppress(Refusal):
            means = np.mean(
                [errors(rows.pick(np.sort(own[:size])), held_out) for own, held_out in splits], axis=0
            )
            if np.isfinite(means).all():
                yield Candidate(size, *means.tolist())
