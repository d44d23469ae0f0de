"""Keeps a name from turning the numbers around it back to front."""

import unicodedata

_CONTROLS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def without_direction_marks(text: str) -> str:
    return text if text.isascii() else text.translate(_CONTROLS)


def isolated(text: str) -> str:
    """A user's text for use inside a sentence. Hebrew or Arabic would draw its neighbours into its order."""
    text = without_direction_marks(text)
    is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in text)
    return f"\u200e\u2068{text}\u2069\u200e" if is_right_to_left else text
