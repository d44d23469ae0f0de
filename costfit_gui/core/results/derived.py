"""This module gives the quantities that the user derives from the parameters, with their uncertainties."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.expression import name_in
from costfit_gui.core.formula import Formula, parse_rule
from costfit_gui.core.formula_units import carried_unit
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.estimates import BestFit, Estimate
from costfit_gui.core.results.spec import Definition
from costfit_gui.core.tokens import NAME, name_among
from costfit_gui.core.units import Unit

TRACED_POINTS = 1001
"""A derived quantity is tried at this many points of a parameter's interval, to see if it is monotone."""


class _Trace(NamedTuple):
    """This holds the values of a function of one parameter, as that parameter crosses its 95% interval."""

    parameter: str
    values: Floats


def bound(fit: BestFit, definition: Definition) -> Definition:
    """Returns the definition with a record of y, and of the term that each of its weights multiplies.

    It is then refused, and not silently changed, once its parameters stand for something else.
    """
    if not (known := _terms(fit)):
        return definition
    used = {name_among(each, known) for each in re.findall(NAME, definition.formula)}
    terms = tuple(each for each in known.items() if each[0] in used)
    return replace(definition, terms=terms, target=_target(fit))


def derived_estimates(fit: BestFit, definitions: tuple[Definition, ...]) -> list[Estimate | Refusal]:
    """Estimates each derived quantity by the delta method. Each may use those before it.

    A monotone function of one parameter takes its interval from the ends of that parameter's.
    """
    names = fit.problem.names
    if fit.problem.is_trained or not definitions:
        return [Refusal("derived_with_network", name=each.name) for each in definitions]
    values = dict(zip(names, fit.values, strict=True))
    slopes = dict(zip(names, fit.predictor.to_data_units, strict=True))
    for symbol, (_term, coefficient, gradient) in fit.centred.items():
        if symbol not in values and all(each.name != symbol for each in definitions):
            values[symbol], slopes[symbol] = np.float64(coefficient), gradient
    traces = {name: _trace(fit, name, values[name], slopes[name]) for name in values}
    for name, held in fit.problem.data.predictor.held_values:
        values[name], slopes[name] = np.float64(held), np.zeros(len(names))
    terms = _terms(fit)
    found: list[Estimate | Refusal] = []
    for each in definitions:
        try:
            if each.name in values:
                raise Refusal("derived_name_taken", name=each.name)
            if each.target not in ("", _target(fit)):
                raise Refusal("derived_target_changed", name=each.name, column=each.target)
            for weight, term in each.terms:
                if terms.get(weight) != term:
                    raise Refusal("derived_term_changed", name=each.name, weight=weight, term=term)
            formula = _formula_of(each, values)
            if formula.leaves != formula.used:
                raise Refusal("formula_symbol", symbol='"')
            if not np.isfinite(value := formula.evaluate(values, ())):
                raise Refusal("derived_undefined", name=each.name)
        except Refusal as refusal:
            found.append(refusal.with_traceback(None))
            continue
        with np.errstate(all="ignore"):
            parts = (formula.derivative(name, values) * slopes[name] for name in formula.used)
            values[each.name], slopes[each.name] = value, sum(parts, np.zeros(len(names)))
        if varying := {name: traces[name] for name in formula.used & traces.keys()}:
            traces[each.name] = _traced(formula, values, varying)
        estimate = fit.estimate(each.name, float(value), slopes[each.name])
        found.append(_with_traced_interval(estimate, traces.get(each.name)))
    return found


def _trace(fit: BestFit, name: str, value: float, gradient: Floats) -> _Trace | None:
    own = fit.estimate(name, value, gradient)
    if own.low is None or own.high is None:
        return None
    return _Trace(name, np.linspace(own.low, own.high, TRACED_POINTS))


def _terms(fit: BestFit) -> dict[str, str]:
    data = fit.problem.data
    return kind_of(data.spec).weighed_terms(data.selection, data.spec)


def _target(fit: BestFit) -> str:
    return fit.problem.data.table.columns[fit.problem.data.spec.columns[-1]].name


def _traced(formula: Formula, values: dict[str, Any], varying: dict[str, _Trace | None]) -> _Trace | None:
    """Returns the formula's trace, if all of its names that vary follow one and the same parameter."""
    known = {name: each for name, each in varying.items() if each}
    parameters = {each.parameter for each in known.values()}
    if len(known) < len(varying) or len(parameters) > 1:
        return None
    leaves = values | {name: each.values for name, each in known.items()}
    return _Trace(parameters.pop(), formula.evaluate(leaves, (TRACED_POINTS,)))


@np.errstate(all="ignore")
def _with_traced_interval(estimate: Estimate, trace: _Trace | None) -> Estimate:
    if trace is None or estimate.se is None or not np.isfinite(trace.values).all():
        return estimate
    steps = np.diff(trace.values)
    if steps.min() < 0 < steps.max():
        return estimate
    return replace(estimate, low=float(trace.values.min()), high=float(trace.values.max()))


def _formula_of(definition: Definition, names: Collection[str]) -> Formula:
    return parse_rule(definition.formula, names, as_typed=True, is_of_table=False)


def derived_units(definitions: Iterable[Definition], units: dict[str, Unit | None]) -> dict[str, Unit | None]:
    """Returns the parameters' units, and those of derived quantities that have a value. A typed unit wins."""
    units = dict(units)
    for each in definitions:
        units[each.name] = Unit.of(each.unit)
        with suppress(Refusal):  # A centred coefficient that gave its name away may leave a name unclear.
            formula = _formula_of(each, units.keys() - {each.name})
            known = {leaf: units[name_in(leaf)] for leaf in formula.leaves}
            units[each.name] = units[each.name] or carried_unit(formula.tree, known)
    return units
