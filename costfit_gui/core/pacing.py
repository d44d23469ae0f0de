"""Checkpoints let long work pause for the window, and let the user cancel it."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Checkpoint = Callable[[], None]
"""Long work calls this every few milliseconds. It may wait, and it raises to cancel the work."""


def no_checkpoint() -> None:
    """Does nothing. It is the checkpoint for work that never pauses and cannot be cancelled."""


def paced(items: Iterable[Item], checkpoint: Checkpoint) -> Iterator[Item]:
    """Yields the items, and calls the checkpoint before each."""
    for item in items:
        checkpoint()
        yield item
