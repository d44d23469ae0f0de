"""Small pieces of Python source."""

import textwrap
from collections.abc import Iterable

from costfit_gui.core.models.problem import Fit
from costfit_gui.words.cells import number_text

WIDTH = 100


def comment(text: str) -> str:
    """Whatever the text holds, it cannot end the comment."""
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def array(name: str, values: Iterable[float]) -> list[str]:
    numbers = ", ".join(number_text(float(value)) for value in values)
    line = f"{name} = np.array([{numbers}], dtype=float)"
    if len(line) <= WIDTH:
        return [line]
    wrapped = textwrap.wrap(numbers, WIDTH - 4, break_on_hyphens=False)
    return [f"{name} = np.array([", *indented(wrapped), "], dtype=float)"]


def indented(lines: Iterable[str]) -> list[str]:
    return ["    " + line for line in lines]


def parameter_names(problem: Fit) -> list[str]:
    return ["w", "b"] if problem.has_b else ["w"]


def data_names(problem: Fit, pattern: str = "{}") -> str:
    """What the cost and the gradient are given besides the parameters."""
    return ", ".join(map(pattern.format, ["x", "y", *["sigma"] * len(problem.data.spec.used_sigma)]))
