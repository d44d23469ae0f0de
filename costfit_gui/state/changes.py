"""For work that is worth doing again only when what it depends on has changed."""


class ChangeTracker:
    def __init__(self) -> None:
        self._keys: dict[str, tuple[object, ...]] = {}

    def __call__(self, part: str, *key: object) -> bool:
        """Whether what `part` depends on differs from the last time that this was asked."""
        has_changed = self._keys.get(part) != key
        self._keys[part] = key
        return has_changed

    def forget(self) -> None:
        self._keys.clear()
