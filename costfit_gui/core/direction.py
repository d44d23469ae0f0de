"""This module keeps right-to-left text in a name from reordering the numbers around it."""

import unicodedata

_CONTROLS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def without_direction_marks(text: str) -> str:
    return text if text.isascii() else text.translate(_CONTROLS)


def isolated(text: str) -> str:
    """Wraps right-to-left text in Unicode isolates, so that it cannot reorder the sentence around it."""
    text = without_direction_marks(text)
    is_right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in text)
    return f"\u200e\u2068{text}\u2069\u200e" if is_right_to_left else text
