"""How long work lets the window breathe, and can be cancelled."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Checkpoint = Callable[[], None]
"""Long work calls this every few milliseconds. It may wait, and it raises to cancel the work."""


def no_checkpoint() -> None:
    """The checkpoint of work that nobody watches."""


def paced(items: Iterable[Item], checkpoint: Checkpoint) -> Iterator[Item]:
    """The items, with a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item
