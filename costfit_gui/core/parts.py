"""A loss or an optimizer is a dataclass whose fields are the settings that it takes."""

from typing import Any, TypeVar

Part = TypeVar("Part")


def takes(kind: Any, setting: str) -> bool:
    return setting in kind.__match_args__


def made_from(kind: type[Part], spec: object) -> Part:
    """Builds a loss or an optimizer from the settings in `spec`. A setting of None keeps its default."""
    return kind(
        **{name: value for name, value in vars(spec).items() if takes(kind, name) and value is not None}
    )
