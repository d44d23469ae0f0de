"""This module chooses ranges in which the valleys of a typed function can be seen."""

from dataclasses import replace
from itertools import product

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.costs import cost_at
from costfit_gui.core.models.spec import FunctionSpec
from costfit_gui.core.models.typed_function import FormulaCost, parse_function, view_ranges
from costfit_gui.core.refusal import Refusal

_SIZES = np.geomspace(0.01, 10_000, 91)
PLACES = np.concatenate([-_SIZES[::-1], [0], _SIZES])
"""Valleys are sought at these values of each variable, which lie closer together near 0."""
MOST_VALLEYS = 3
MARGIN = 0.1
"""A valley is out of view if it lies within this share of a range's ends."""
LEAST_REACH = 2.0
FAR_SIDE = 2.5
"""A positive variable is shown up to this multiple of its valley, and down to where J is as high again."""


def with_valleys_in_view(spec: FunctionSpec) -> FunctionSpec:
    """Returns the function with ranges around its valleys nearest to 0, unless they are well in view."""
    cost, valleys, is_positive = _valleys(spec)
    low, high = view_ranges(spec, len(cost.names)).T
    is_in_view = np.all(np.abs(valleys - (low + high) / 2) <= (0.5 - MARGIN) * (high - low))
    return spec if is_in_view and not is_positive.any() else _around(spec, cost, valleys, is_positive)


def has_automatic_ranges(spec: FunctionSpec) -> bool:
    """Returns whether these are the very ranges that `with_valleys_in_view` would move to."""
    try:
        cost, valleys, is_positive = _valleys(spec)
    except Refusal:
        return False
    return len(valleys) > 0 and _around(spec, cost, valleys, is_positive) == spec


def _around(spec: FunctionSpec, cost: FormulaCost, valleys: Floats, is_positive: Flags) -> FunctionSpec:
    middles = (valleys.min(axis=0) + valleys.max(axis=0)) / 2
    reaches = np.maximum(np.maximum(np.ptp(valleys, axis=0), 1.2 * np.abs(middles)), LEAST_REACH)
    units = 10 ** np.floor(np.log10(reaches / LEAST_REACH))
    ends = np.column_stack([np.floor((middles - reaches) / units), np.ceil((middles + reaches) / units)])
    ends = ends * units[:, None] + 0.0
    for variable in np.flatnonzero(is_positive).tolist():
        ends[variable] = _clear_of_zero(cost, valleys, variable)
    first, *second = map(tuple, ends.tolist())
    return replace(spec, w_range=first, b_range=second[0] if second else spec.b_range)


@np.errstate(all="ignore")
def _clear_of_zero(cost: FormulaCost, valleys: Floats, variable: int) -> tuple[float, float]:
    """Returns a range that stops short of 0, before J there rises so high that the valley would look flat."""
    nearest, high = valleys[valleys[:, variable].argmin()], FAR_SIDE * valleys[:, variable].max()
    places = np.append(nearest[variable] * np.geomspace(0.85, 0.02, 40), high)
    thetas = np.where(np.arange(len(nearest)) == variable, places[:, None], nearest)
    *rises, far_rise = cost.values(thetas) - cost_at(cost, nearest)
    count = np.minimum.accumulate(np.array(rises) <= abs(far_rise)).sum()
    return rounded(places[max(count - 1, 0)], 2), rounded(high, 2)


@np.errstate(all="ignore")
def _valleys(spec: FunctionSpec) -> tuple[FormulaCost, Floats, Flags]:
    """Returns J, the places nearest to 0 where it is lower than all around, and the positive variables.

    A variable counts as positive, as a length is, if J has no value where it is 0, and a valley beyond that.
    """
    cost = FormulaCost(*parse_function(spec.formula))
    count = len(cost.names)
    grid = np.stack(np.meshgrid(*[PLACES] * count), axis=-1)
    values = np.broadcast_to(cost.values(grid.reshape(-1, count)), grid.size // count).reshape(
        grid.shape[:-1]
    )
    inner, before, after = slice(1, -1), slice(None, -2), slice(2, None)
    here, *around = (values[each] for each in product((inner, before, after), repeat=count))
    lowest, highest = np.min(around, axis=0), np.max(around, axis=0)
    found = grid[(inner,) * count][np.isfinite(here + highest) & (here <= lowest) & (here < highest)]
    is_positive = np.zeros(count, np.bool_)
    for variable in range(count):
        beyond = found[found[:, variable] > 0]
        if len(beyond) and not np.isfinite(cost.values(beyond * (np.arange(count) != variable))).any():
            found, is_positive[variable] = beyond, True
    return cost, found[np.argsort(np.linalg.norm(found, axis=1), kind="stable")[:MOST_VALLEYS]], is_positive
