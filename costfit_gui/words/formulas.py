"""The notation for formulas: {top|bottom} is a fraction, ^[x] is raised, and ~x~ is struck out.

Only our own symbols and numbers go into a formula. Users' text belongs in a note, which is never parsed.
"""

import re
from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.digits import shown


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
