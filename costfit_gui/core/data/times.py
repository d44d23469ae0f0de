"""What kind of time a column holds, and the moment from which an equation counts it."""

import re
from typing import Literal

import numpy as np

from costfit_gui.core.data.table import Column

TimeZero = Literal["earliest", "own"]
"""The earliest row of the whole table, or the column's own zero: 1970, midnight, or a stopwatch's start."""

HOUR, DAY = 3600, 86_400
DURATION_NAME = re.compile(r"elapsed|duration|stopwatch|경과|소요", re.IGNORECASE)


def is_clock(column: Column) -> bool:
    """It holds times of day. A duration starts within an hour, or within one of its own steps, of 0."""
    if not column.is_time or DURATION_NAME.search(column.name) or np.isnan(column.values).all():
        return False
    some = np.unique(column.values[:1000])
    step = np.nanmin(np.diff(some), initial=np.inf) if np.count_nonzero(~np.isnan(some)) > 1 else 0.0
    return bool(max(HOUR, 1.5 * step) <= np.nanmin(column.values) < DAY)


def counts_from_earliest(column: Column, zero: TimeZero | None) -> bool:
    """Without a choice, dates and times of day do, and a duration keeps its own zero."""
    if zero is None:
        return column.is_date or is_clock(column)
    return zero == "earliest" and (column.is_date or column.is_time)


def origin_of(column: Column, zero: TimeZero | None) -> float:
    """What an equation subtracts from the column's values."""
    return (
        float(np.nan_to_num(np.fmin.reduce(column.values, initial=np.nan)))
        if counts_from_earliest(column, zero)
        else 0.0
    )
