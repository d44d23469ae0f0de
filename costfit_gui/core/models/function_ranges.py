"""This module chooses ranges in which the valleys of a typed function can be seen."""

from dataclasses import replace
from itertools import product

import numpy as np

from costfit_gui.core.arrays import Floats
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


def with_valleys_in_view(spec: FunctionSpec) -> FunctionSpec:
    """Returns the function with ranges around its valleys nearest to 0, unless they are in view already."""
    valleys = _valleys(spec)
    low, high = view_ranges(spec, valleys.shape[1]).T
    is_in_view = np.all(np.abs(valleys - (low + high) / 2) <= (0.5 - MARGIN) * (high - low))
    return spec if is_in_view else _around(valleys, spec)


def has_automatic_ranges(spec: FunctionSpec) -> bool:
    """Returns whether these are the very ranges that `with_valleys_in_view` would move to."""
    try:
        valleys = _valleys(spec)
    except Refusal:
        return False
    return len(valleys) > 0 and _around(valleys, spec) == spec


def _around(valleys: Floats, spec: FunctionSpec) -> FunctionSpec:
    middles = (valleys.min(axis=0) + valleys.max(axis=0)) / 2
    reaches = np.maximum(np.maximum(np.ptp(valleys, axis=0), 1.2 * np.abs(middles)), LEAST_REACH)
    units = 10 ** np.floor(np.log10(reaches / LEAST_REACH))
    ends = np.column_stack([np.floor((middles - reaches) / units), np.ceil((middles + reaches) / units)])
    first, *second = map(tuple, (ends * units[:, None] + 0.0).tolist())
    return replace(spec, w_range=first, b_range=second[0] if second else spec.b_range)


@np.errstate(all="ignore")
def _valleys(spec: FunctionSpec) -> Floats:
    """Returns the places nearest to 0 at which J is lower than at every neighbouring place."""
    cost = FormulaCost(*parse_function(spec.formula))
    count = len(cost.names)
    grid = np.stack(np.meshgrid(*[PLACES] * count), axis=-1)
    values = np.broadcast_to(cost.values(grid.reshape(-1, count)), grid.size // count).reshape(
        grid.shape[:-1]
    )
    inner, before, after = slice(1, -1), slice(None, -2), slice(2, None)
    here, *around = (values[each] for each in product((inner, before, after), repeat=count))
    found: Floats = grid[(inner,) * count][np.isfinite(here) & np.all(here < np.array(around), axis=0)]
    return found[np.argsort(np.linalg.norm(found, axis=1), kind="stable")[:MOST_VALLEYS]]
