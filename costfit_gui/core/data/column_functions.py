"""The functions of a whole column, such as mean(T). A statistic leaves out the excluded rows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.data.table import Column
from costfit_gui.core.data.times import DAY
from costfit_gui.core.units import Unit

STATISTICS: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "sd": lambda values: np.std(values, ddof=1) if len(values) > 1 else np.nan,
    "median": np.median,
    "min": np.min,
    "max": np.max,
}
DATE_PARTS: dict[str, Callable[[Any], Any]] = {
    "year": lambda days: days.astype("M8[Y]").astype(int) + 1970,
    "month": lambda days: days.astype("M8[M]").astype(int) % 12 + 1,
    "day": lambda days: (days - days.astype("M8[M]")).astype(int) + 1,
}
SECOND_DECIMALS = 5
"""A date is stored in days, so beyond this many decimals its seconds are only rounding."""


@np.errstate(all="ignore")
def function_values(function: str, column: Column, values: Floats, excluded: Flags) -> Floats:
    """Return the function of the column's values, as one number or, of a time, as one for each row."""
    if function in DATE_PARTS:
        days = np.floor(np.nan_to_num(values)).astype(np.int64).astype("M8[D]")
        return np.where(np.isnan(values), np.nan, DATE_PARTS[function](days))
    if function in STATISTICS:
        counted = values[~(np.isnan(values) | excluded)]
        return np.asarray(STATISTICS[function](counted) if len(counted) else np.nan)
    since: Floats = values - np.fmin.reduce(values, initial=np.nan)
    return np.round(since * DAY, SECOND_DECIMALS) if column.is_date else since


def function_unit(function: str, unit: Unit | None) -> Unit | None:
    if function in DATE_PARTS:
        return None
    if function == "elapsed":
        return Unit.of("s")
    return unit.difference if unit and function == "sd" else unit
