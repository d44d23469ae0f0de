"""The units of parameters, put together from those of the columns. Nothing is converted."""

import re
from collections import Counter

from costfit_gui.core.data.table import Column
from costfit_gui.core.subscripts import SUPERSCRIPTS


def unit_of(column: Column) -> str:
    return "day" if column.is_date else column.unit


def quotient(top: str, bottom: list[str]) -> str:
    powers: Counter[str] = Counter()
    for unit, power in [(top, 1), *((each, -1) for each in bottom)]:
        is_inverse = re.fullmatch(r"1/[^/·* ]+", unit)
        is_ratio_of_likes = re.fullmatch(r"(.+)/\1|[-–1]?", unit)
        if not is_ratio_of_likes:
            powers[unit[2:] if is_inverse else unit] += -power if is_inverse else power
    above = [(unit, power) for unit, power in powers.items() if power > 0]
    below = [(unit, -power) for unit, power in powers.items() if power < 0]
    if not below:
        return above[0][0] if [power for _unit, power in above] == [1] else _product(above)
    return f"{_product(above) or 1}/" + (_product(below) if len(below) == 1 else f"({_product(below)})")


def _product(parts: list[tuple[str, int]]) -> str:
    return "·".join(
        (f"({unit})" if re.search(r"[/·* ]" if power == 1 else r"[/·* ^\d²³]", unit) else unit)
        + (str(power).translate(SUPERSCRIPTS) if power > 1 else "")
        for unit, power in parts
    )
