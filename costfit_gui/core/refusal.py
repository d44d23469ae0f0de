"""This module defines the error for input that cannot be used, and checks the bounds of settings."""

from collections.abc import Collection
from dataclasses import field, fields
from functools import cache
from typing import Any

MAX_SEED = 2**31 - 1


class Refusal(ValueError):
    """A refusal is raised for input that cannot be used.

    `explain` makes a sentence of the code and details. The detail `setting` is a path, like run.alpha.
    """

    def __init__(self, code: str, **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.details = details


def require_between(setting: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise Refusal("out_of_range", setting=setting, low=low, high=high)


def require_known(setting: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise Refusal("unknown_name", setting=setting, name=name, known=list(known))


def bounded(default: object, low: float, high: float) -> Any:
    """Returns a dataclass field whose bounds `check_bounds` enforces, on each item if it is a tuple."""
    return field(default=default, metadata={"bounds": (low, high)})


@cache
def _bounds_of(kind: type) -> list[tuple[str, tuple[float, float]]]:
    return [(each.name, each.metadata["bounds"]) for each in fields(kind) if "bounds" in each.metadata]


def check_bounds(spec: Any, prefix: str = "") -> None:
    for name, (low, high) in _bounds_of(spec.__class__):
        if (value := getattr(spec, name)) is not None:
            for number in value if isinstance(value, tuple) else [value]:
                require_between(prefix + name, number, low, high)
