"""This module gathers all the results of one fit, and makes the record that is kept and printed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.heading import Heading
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.scores import Confusion, NumberScores, Scored, Scores
from costfit_gui.core.models.selection import RowSet, Selection
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.derived import derived_estimates, derived_units
from costfit_gui.core.results.estimates import (
    BestFit,
    Estimate,
    Obstacle,
    best_fit_of,
    obstacle_to_errors,
    parameter_names,
)
from costfit_gui.core.results.folds import folds_of, out_of_fold
from costfit_gui.core.results.groups import GroupValue, fit_of_group, parted
from costfit_gui.core.results.inverse import Crossing, crossings_of, require_invertible
from costfit_gui.core.results.spec import Definition, ResultsSpec
from costfit_gui.core.results.wild_rows import WildRows, wild_rows
from costfit_gui.core.units import text_of

ScoredSet = Literal[RowSet, "cross_validation"]

MOST_LISTED_WEIGHTS = 300
"""The record of a larger network lists no parameters, which nobody would read."""


@dataclass(frozen=True, eq=False)
class Results:
    """This holds a problem's best fit, its scores on each set of rows, and its outliers."""

    problem: Fit
    fit: BestFit | None
    scored: dict[ScoredSet, Scored]
    fold_count: int = 0
    group: str = ""
    """This names the column whose groups were the folds."""
    no_folds: Refusal | None = None
    """This says why the cross-validation that was asked for is missing."""
    wild: WildRows | None = None
    out_of_fold: Floats | None = None
    """This is each training row's cross-validated z."""
    each: Heading | None = None
    """This is the column whose values were fitted one by one.

    `scored` then scores every row by the fit of its own group, while `fit` stays that of all rows together.
    """
    groups: tuple["Group", ...] = ()
    no_groups: Refusal | None = None
    inverse: tuple[Crossing, ...] = ()
    no_inverse: Refusal | None = None

    @property
    def fits(self) -> list[BestFit]:
        """These are the fits that are reported: those of the groups, or else the only one."""
        parts = [each.results for each in self.groups] or [self]
        return [each.fit for each in parts if each and each.fit]


@dataclass(frozen=True, eq=False)
class Group:
    """A group holds the rows that share one value, with their results or the reason why there are none."""

    value: GroupValue
    selection: Selection
    results: Results | None = None
    refusal: Refusal | None = None


def results_of(problem: Fit, checkpoint: Checkpoint = no_checkpoint) -> Results:
    return replace(_scored(problem, checkpoint), wild=wild_rows(problem, checkpoint))


def _scored(problem: Fit, checkpoint: Checkpoint) -> Results:
    fit, selection = best_fit_of(problem, checkpoint), problem.data.selection
    found: dict[ScoredSet, Scored] = {
        name: problem.data.spec.target.scored(z, selection.sets[name].y)
        for name, z in paced(fit.scores.items() if fit else (), checkpoint)
    }
    return Results(problem, fit, found)


def cross_validated(results: Results, spec: ResultsSpec, checkpoint: Checkpoint = no_checkpoint) -> Results:
    data = results.problem.data
    try:
        if results.fit is None or (folds := folds_of(data, spec)) is None:
            return results
        z = out_of_fold(results.fit, folds, checkpoint)
    except Refusal as refusal:
        return replace(results, no_folds=refusal.with_traceback(None))
    found: dict[ScoredSet, Scored] = {
        **results.scored,
        "cross_validation": data.spec.target.scored(z, data.selection.training.y),
    }
    group = "" if spec.group is None else data.table.columns[spec.group].name
    return replace(results, scored=found, fold_count=folds.count, group=group, out_of_fold=z)


def completed(results: Results, spec: ResultsSpec, checkpoint: Checkpoint) -> Results:
    """Adds what the settings ask for: the groups, cross-validation and x from y."""
    if spec.each is not None:
        try:
            return with_inverse(_by_groups(results, spec.each, spec, checkpoint), spec, checkpoint)
        except Refusal as refusal:
            results = replace(results, no_groups=refusal.with_traceback(None))
    return with_inverse(cross_validated(results, spec, checkpoint), spec, checkpoint)


def _by_groups(whole: Results, column: int, spec: ResultsSpec, checkpoint: Checkpoint) -> Results:
    heading, parts = parted(whole.problem, column)
    groups = []
    for value, selection in paced(parts, checkpoint):
        try:
            own = results_of(fit_of_group(whole.problem, selection, checkpoint), checkpoint)
            groups.append(Group(value, selection, cross_validated(own, spec, checkpoint)))
        except Refusal as refusal:
            groups.append(Group(value, selection, refusal=refusal.with_traceback(None)))
    fitted = [each.results for each in groups if each.results]
    pairs: dict[ScoredSet, list[tuple[Floats, Floats]]] = {}
    for each in fitted:
        for name, z in each.fit.scores.items() if each.fit else ():
            pairs.setdefault(name, []).append((z, each.problem.data.selection.sets[name].y))
    folds = [(each.out_of_fold, each.problem.data.rows.y) for each in fitted if each.out_of_fold is not None]
    if has_folds := 0 < len(folds) == len(fitted):
        pairs["cross_validation"] = folds
    target = whole.problem.data.spec.target
    return Results(
        whole.problem,
        whole.fit,
        {name: target.scored(*map(np.concatenate, zip(*some, strict=True))) for name, some in pairs.items()},
        fold_count=max(each.fold_count for each in fitted) if has_folds else 0,
        group=fitted[0].group if has_folds else "",
        each=heading,
        groups=tuple(groups),
    )


def with_inverse(results: Results, spec: ResultsSpec, checkpoint: Checkpoint) -> Results:
    """Returns the results with the x of these levels and readings, in place of any earlier ones."""
    refused = None
    if is_wanted := bool(spec.levels or spec.readings):
        try:
            require_invertible(results.problem, spec)
        except Refusal as refusal:
            is_wanted, refused = False, refusal.with_traceback(None)
    groups = tuple(
        replace(each, results=each.results and with_inverse(each.results, spec, checkpoint))
        for each in results.groups
    )
    inverse = crossings_of(results.fit, spec, checkpoint) if is_wanted and results.fit and not groups else ()
    return replace(results, groups=groups, inverse=inverse, no_inverse=refused)


@dataclass(frozen=True)
class Quantity:
    """A quantity is a parameter or a derived value, as it is handed in."""

    symbol: str
    estimate: Estimate
    unit: str = ""
    formula: str = ""
    weight: float | None = None
    is_held: bool = False


@dataclass(frozen=True)
class GroupRecord:
    """This holds one group's value, its count of training rows, and its record if it could be fitted."""

    value: GroupValue
    row_count: int
    record: "FitRecord | None" = None


@dataclass(frozen=True)
class FitRecord:
    """A record holds a fit as plain numbers and names, which stay true whatever becomes of its table."""

    inputs: tuple[str, ...]
    target: str
    unit: str
    has_classes: bool
    threshold: float
    parameters: tuple[Quantity, ...]
    derived: tuple[Quantity, ...] = ()
    scores: dict[ScoredSet, Scores] = field(default_factory=dict, hash=False)
    counts: dict[ScoredSet, int] = field(default_factory=dict, hash=False)
    fold_count: int = 0
    group: str = ""
    obstacle: Obstacle | None = None
    indistinct: tuple[str, ...] = ()
    has_named_parameters: bool = False
    """This is true if the parameters have names of their own, and are not the weights of terms."""
    is_searched: bool = False
    """This is true if the minimum is only the best that a search found."""
    freedom: int = 0
    centred: tuple[Quantity, ...] = ()
    """These are the coefficients of the written equation, if that centres an input."""
    classes: tuple[str, ...] = ()
    confusions: dict[ScoredSet, Confusion] = field(default_factory=dict, hash=False)
    step: int | None = None
    """This is the step of a network's run that the record is of. It is None for a minimum."""
    each: Heading | None = None
    """This is the column whose values were fitted one by one. Only the groups then have parameters."""
    groups: tuple[GroupRecord, ...] = ()
    x_heading: Heading | None = None
    inverse: tuple[Crossing, ...] = ()

    @property
    def crossings(self) -> list[Crossing]:
        """These are the values of x from y, those of every group included."""
        return [*self.inverse, *(x for each in self.groups if each.record for x in each.record.inverse)]

    @property
    def quantities_by_group(self) -> list[tuple[Quantity, ...]]:
        """This holds each parameter and then each derived quantity, as every fitted group has it."""
        rows = ((*each.record.parameters, *each.record.derived) for each in self.groups if each.record)
        return list(zip(*rows, strict=True))

    @property
    def has_threshold(self) -> bool:
        return self.has_classes and len(self.classes) <= 2

    @property
    def shown_parameters(self) -> tuple[Quantity, ...]:
        return self.centred or self.parameters


def record_of(results: Results, derived: tuple[Definition, ...], threshold: float) -> FitRecord:
    if not results.groups:
        return _record_of_one(results, derived, threshold)
    groups = (
        GroupRecord(
            each.value,
            len(each.selection.training),
            _record_of_one(each.results, derived, threshold) if each.results else None,
        )
        for each in results.groups
    )
    shared = _record_of_one(replace(results, fit=None), (), threshold)
    return replace(shared, parameters=(), obstacle=None, each=results.each, groups=tuple(groups))


def _record_of_one(results: Results, derived: tuple[Definition, ...], threshold: float) -> FitRecord:
    problem, fit = results.problem, results.fit
    spec, columns = problem.data.spec, problem.data.table.columns
    estimates = fit.parameters() if fit else tuple(map(Estimate, parameter_names(problem)))
    is_listed = not problem.is_trained or len(estimates) <= MOST_LISTED_WEIGHTS
    weights = fit.standardised_weights() if fit else None
    weight_of = dict(enumerate([] if weights is None else weights.tolist()))
    units = kind_of(spec).parameter_units(problem)

    def quantities(by_symbol: Iterable[tuple[str, Estimate]]) -> list[Quantity]:
        return [
            Quantity(*each, text_of(units[place]), weight=weight_of.get(place))
            for place, each in enumerate(by_symbol)
        ]

    found = derived_estimates(fit, derived) if fit else [None] * len(derived)
    target, held = columns[spec.columns[-1]], problem.data.predictor.held_values
    centred = fit.centred_coefficients() if fit else {}
    named_units = dict(zip(centred, units, strict=False))
    named_units |= zip((*problem.names, *dict(held)), units, strict=False)
    named_units |= derived_units(
        [each for each, value in zip(derived, found, strict=True) if isinstance(value, Estimate)], named_units
    )
    parameters = quantities(zip(problem.names, estimates, strict=True))
    parameters += [
        Quantity(name, Estimate(name, value), text_of(named_units[name]), is_held=True)
        for name, value in held
    ]
    scores = {name: each.at(threshold) for name, each in results.scored.items()}
    freedom = len(problem.data.rows.y) - (problem.data.searched_rank or len(problem.names))
    if fit and (weights := problem.data.rows.weights) is not None:
        chi_squared = float(weights @ (fit.scores["training"] - problem.data.rows.y) ** 2)
        scores["training"] = scores["training"] | {
            "reduced_chi_squared": chi_squared / freedom if freedom > 0 else None
        }
    return FitRecord(
        inputs=tuple(columns[index].name for index in spec.x),
        target=target.name,
        unit=text_of(target.known_unit),
        has_classes=spec.has_classes,
        threshold=threshold,
        parameters=tuple(parameters) if is_listed else (),
        derived=tuple(
            Quantity(
                each.name,
                value if isinstance(value, Estimate) else Estimate(each.name),
                text_of(named_units[each.name]) if isinstance(value, Estimate) else each.unit,
                each.formula,
            )
            for each, value in zip(derived, found, strict=True)
        ),
        scores=scores,
        counts={name: each.count for name, each in results.scored.items()},
        fold_count=results.fold_count,
        group=results.group,
        obstacle=obstacle_to_errors(problem),
        indistinct=problem.data.doubts.unfixed or problem.data.collinear,
        has_named_parameters=not (spec.kind.takes("degree") or problem.is_trained),
        step=problem.data.training.step if problem.data.training else None,
        is_searched=problem.data.searched_rank is not None,
        freedom=freedom,
        x_heading=Heading.of(columns[spec.x[0]]),
        inverse=results.inverse,
        centred=tuple(quantities(centred.items())),
        classes=problem.data.selection.codings[-1].labels if spec.has_classes else (),
        confusions={
            name: each.confusion(threshold)
            for name, each in results.scored.items()
            if not isinstance(each, NumberScores)
        },
    )


def results_and_record(
    problem: Fit, spec: ResultsSpec, threshold: float, checkpoint: Checkpoint = no_checkpoint
) -> tuple[Results, FitRecord]:
    results = completed(results_of(problem, checkpoint), spec, checkpoint)
    return results, record_of(results, spec.derived, threshold)


def record_alone(problem: Fit, spec: ResultsSpec, threshold: float, checkpoint: Checkpoint) -> FitRecord:
    """Returns the record of one fit to all the rows, as a run descends on, with no search for outliers."""
    results = completed(_scored(problem, checkpoint), replace(spec, each=None), checkpoint)
    return record_of(results, spec.derived, threshold)
