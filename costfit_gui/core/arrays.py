"""This module names the types of array, and splits long arrays into blocks or samples."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

BLOCK = 65_536  # Rows whose temporaries stay in the processor's cache.


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))


def row_blocks(matrix: Floats) -> Iterator[slice]:
    """Splits a matrix into as many whole rows at a time as fill a block, and at least one."""
    return blocks(len(matrix), max(1, BLOCK // max(1, matrix.shape[1])))


def spread_out(count: int, most: int = 400) -> Indices:
    """Returns up to `most` evenly spaced indices below `count`, including the first and the last."""
    return np.arange(count) if count <= most else np.linspace(0, count - 1, most).astype(np.intp)


def log_spaced(last: int, most: int) -> Indices:
    """Returns up to `most` whole numbers from 0 to `last`, which are evenly spaced on a logarithmic axis."""
    return np.unique(np.geomspace(1, last + 1, most).round().astype(np.intp)) - 1


def stretches_of(flags: Flags) -> Indices:
    """Returns a row for each stretch of true flags: its first index, and the one past its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
