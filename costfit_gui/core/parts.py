"""A loss or an optimizer is a dataclass whose fields are the settings that it takes."""

from typing import Any, TypeVar

Part = TypeVar("Part")


def takes(kind: Any, setting: str) -> bool:
    return setting in kind.__match_args__


def made_from(kind: type[Part], spec: object) -> Part:
    """A setting that is None keeps the part's own default."""
    return kind(
        **{name: value for name, value in vars(spec).items() if takes(kind, name) and value is not None}
    )
