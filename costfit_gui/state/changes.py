"""Detects changes, so that work is done again only when its inputs differ."""


class ChangeTracker:
    """Remembers the last inputs of each named piece of work. Call it to ask whether they have changed."""

    def __init__(self) -> None:
        self._keys: dict[str, tuple[object, ...]] = {}

    def __call__(self, part: str, *key: object) -> bool:
        """Whether what `part` depends on differs from the last time that this was asked."""
        has_changed = self._keys.get(part) != key
        self._keys[part] = key
        return has_changed

    def forget(self) -> None:
        self._keys.clear()
