"""A lesson's own numbers, which in a handout differ by student ID, and the {{formulas}} that use them."""

import hashlib
import math
import re
import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np

from costfit_gui.core.digits import shown
from costfit_gui.core.formula import Formula, parse_equation
from costfit_gui.lessons.format.section import Section
from costfit_gui.words.language import UserError, _

MOST_NUMBERS = 60
RANGE_KEYS = ("usual", "from", "to", "by")
LARGEST_WHOLE = 1e15
"""Up to this size, a float holds every whole number exactly."""
SMALLEST_STEP = 1e-15
"""The step between a number's possible values is at least this, because the range is divided by it."""
COUNT_SLACK = 1e-9
"""This is added before rounding down, so that rounding error does not drop the last value of a range."""
PLACE = re.compile(r"\{\{([^{}]{1,300})\}\}")


def plain_id(student_id: str) -> str:
    """Normalizes an ID, so that letter case, spaces, hyphens and full-width digits make no difference."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", student_id).casefold()))


def student_hash(student_id: str, subject: object) -> int:
    """Hashes a student ID and a subject to a 64-bit number that is the same on every computer."""
    return int.from_bytes(hashlib.sha256(f"{subject}:{plain_id(student_id)}".encode()).digest()[:8])


def numbers_of(section: Section, lesson_id: str, student_id: str) -> dict[str, float]:
    """Returns this student's values for the numbers of the [vary] table.

    Without an ID each has its usual value. A formula may use any range, and the formulas before it.
    """
    numbers: dict[str, float] = {}
    # Ranges come first, because writing a draft as TOML puts them after the formulas.
    for name in sorted(section.values, key=lambda name: isinstance(section.values[name], str)):
        if not re.fullmatch(r"[A-Za-z]\w{0,19}", name) or len(numbers) == MOST_NUMBERS:
            cause = _(
                "There can be at most {limit} numbers. Each name starts with a letter, and has only letters "
                "and digits."
            )
            raise section.problem(name, cause.format(limit=MOST_NUMBERS))
        if isinstance(formula := section.values[name], str):
            with section.blamed(name):
                numbers[name] = _value(formula, numbers)
            continue
        (choice := section.section(name)).allow(RANGE_KEYS)
        usual = choice.number("usual")
        low = choice.number("from", -LARGEST_WHOLE, LARGEST_WHOLE)
        by = choice.number("by", SMALLEST_STEP)
        count = 1 + int((choice.number("to", low, LARGEST_WHOLE) - low) / by + COUNT_SLACK)
        own = float(f"{low + by * (student_hash(student_id, f'{lesson_id}/{name}') % count):.12g}")
        numbers[name] = own if plain_id(student_id) else usual
    return numbers


def int_if_whole(number: float) -> float:
    """Returns a whole number as an int, which a key such as "step" requires."""
    return int(number) if number.is_integer() and abs(number) < LARGEST_WHOLE else number


def filled_in(section: Section, numbers: dict[str, float]) -> Section:
    """Returns the section with each {{formula}} replaced by its value.

    A string that is just one formula becomes a number, unless its key holds text.
    """

    def fill(value: Any, key: str, is_text: bool) -> Any:
        if isinstance(value, dict):
            return {name: fill(part, f"{key}.{name}", name in TEXTS) for name, part in value.items()}
        if isinstance(value, list):
            return [fill(part, f"{key}[{place}]", is_text) for place, part in enumerate(value, 1)]
        if not (isinstance(value, str) and "{{" in value):
            return value
        with section.blamed(key[1:]):
            if (whole := PLACE.fullmatch(value)) and not is_text:
                return int_if_whole(_value(whole[1], numbers))
            return PLACE.sub(lambda place: shown(_value(place[1], numbers)), value)

    return Section(fill(section.values, "", False), section.path, section.file)


def names_used(values: Any, names: tuple[str, ...]) -> frozenset[str]:
    """Returns those of the names that any {{formula}} among these TOML values uses."""
    if isinstance(values, dict | list):
        parts = values.values() if isinstance(values, dict) else values
        return frozenset[str]().union(*(names_used(each, names) for each in parts))
    formulas = PLACE.findall(values) if isinstance(values, str) else ()
    return frozenset[str]().union(*(_formula(each, names).used for each in formulas))


TEXTS = ("title", "text", "ask", "hint", "explain", "working", "en", "ko", "values", "probabilities")


@lru_cache(maxsize=1024)
def _formula(text: str, names: tuple[str, ...]) -> Formula:
    formula, unknown = parse_equation(text, names)
    if unknown:
        raise UserError(_("“{word}” is unknown.").format(word=unknown[0]))
    return formula


def _value(text: str, numbers: dict[str, float]) -> float:
    leaves = {name: np.float64(value) for name, value in numbers.items()}
    value = float(_formula(text, tuple(numbers)).evaluate(leaves, ()))
    if not math.isfinite(value):
        raise UserError(_("It must be a finite number."))
    return float(f"{value:.13g}")
