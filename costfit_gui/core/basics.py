"""Names that every layer shares."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Item = TypeVar("Item")

Checkpoint = Callable[[], None]
"""Long work calls this every few milliseconds. It lets the window breathe, and raises to cancel the work."""


def carry_on() -> None:
    """The checkpoint of work that nobody watches."""


def paced(items: Iterable[Item], checkpoint: Checkpoint) -> Iterator[Item]:
    """The items, with a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item


class Refusal(ValueError):
    """Input that cannot be used. `words.refusals.explain` turns the code and details into a sentence."""

    def __init__(self, code: str, **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.details = details


def require_between(setting: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise Refusal("out_of_range", setting=setting, low=low, high=high)
