"""This module writes superscript and subscript digits, for powers and for numbered symbols."""

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def numbered(symbol: str, count: int) -> list[str]:
    """Returns ["w"] for a count of one, and ["w₁", "w₂", …] for several."""
    return [symbol] if count == 1 else [symbol + str(n + 1).translate(SUBSCRIPTS) for n in range(count)]
