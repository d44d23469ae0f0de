"""The notation for formulas: {top|bottom} is a fraction, ^[x] is raised, and ~x~ is struck out.

Only our own symbols and numbers go into a formula. Users' text belongs in a note, which is never parsed.
"""

import math
import re
from dataclasses import dataclass
from functools import reduce
from typing import Literal

from costfit_gui.core.digits import shown
from costfit_gui.core.formula import Formula
from costfit_gui.core.symbols import written_out


@dataclass(frozen=True)
class Line:
    text: str
    kind: Literal["formula", "result", "note", "wrong"] = "formula"

    @property
    def plain(self) -> str:
        if self.kind in ("note", "wrong"):
            return self.text
        text = re.sub(r"\{(.*?)\|(.*?)\}", lambda m: f"{_grouped(m[1])}/{_grouped(m[2])}", self.text)
        return re.sub(r"\^\[(.*?)\]", r"^(\1)", text)


def _grouped(text: str) -> str:
    return f"({text})" if " " in text else text


def factor(value: float) -> str:
    """A number that follows an operator."""
    return f"({shown(value)})" if value < 0 else shown(value)


def on_blackboard(formula: Formula, symbols: dict[str, str], by: list[str]) -> list[str]:
    """The formula and then each derivative."""
    texts = written_out(
        formula, symbols, by, lambda value: {math.pi: "π", math.e: "e"}.get(value) or shown(value, 6)
    )
    spellings = {
        "np.absolute(": "abs(",
        "np.arctan(": "atan(",
        "np.log(": "ln(",
        "np.": "",
        "**": "^",
        " * ": "·",
        " / ": "/",
        "-": "−",
    }
    return [reduce(lambda text, pair: text.replace(*pair), spellings.items(), each) for each in texts]
