"""What a derivation is made of, and the numbers that it is worked on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.descent.snapshot import Snapshot
from costfit_gui.core.digits import shown
from costfit_gui.core.models.problem import Fit
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _

MOST_ROWS = 400
"""The likelihood of many more would be too small for a computer to hold."""
COMPLEX_STEP = 1e-30
"""The imaginary step can be this small, because the complex-step method subtracts nothing."""


@dataclass(frozen=True)
class Step:
    """One line of a derivation, with its reason.

    A line that starts with = continues the one before. «…» marks what has changed.
    """

    text: str
    reason: str
    values: tuple[float, ...] = ()
    """These are the numerical values of the sides of the line's equation. Equal ones are shown once."""
    beside: str = ""

    def line(self, is_latest: bool, zero: float) -> Line:
        """Returns the line to show, with its marks only if `is_latest`.

        A value smaller than `zero` is shown as 0.
        """
        text, beside = (
            each if is_latest else each.replace("«", "").replace("»", "") for each in (self.text, self.beside)
        )
        values = [shown(0.0 if abs(each) < zero else each) for each in self.values]
        aside = " = ".join(dict.fromkeys(values)) if all(map(math.isfinite, self.values)) else ""
        return Line("     " + text if text.startswith("=") else text, aside=aside, beside=beside)


@dataclass(frozen=True)
class Derivation:
    """The steps of one derivation, which can be shown up to any step."""

    about: str
    """This sentence says which step, row or place the values belong to."""
    steps: tuple[Step, ...]
    zero: float = 0.0

    def lines(self, last: int, every_reason: bool = False) -> list[Line]:
        lines = [Line(self.about, "note")]
        for place, step in enumerate(self.steps[: last + 1]):
            is_explained = every_reason or place == last
            lines.append(step.line(is_explained, self.zero))
            if is_explained:
                lines.append(Line(step.reason, "note"))
        return lines


@dataclass(frozen=True, eq=False)
class Numbers:
    """The data and parameters of one step, as z = wx + b + rest, where `rest` holds any other terms."""

    x: Floats
    y: Floats
    w: float
    b: float
    rest: Floats
    alpha: float
    about: str
    row: int
    """This is the index in `x` and `y` of the row to look at, which is `row_number` in the table."""
    row_number: int

    @classmethod
    def of(cls, problem: Fit, snapshot: Snapshot, term: int, table_row: int) -> "Numbers":
        data, theta, indices = problem.data, snapshot.theta, problem.data.selection.training.indices
        chosen = spread_out(len(indices), MOST_ROWS)
        wanted = data.selection.training.position_from(table_row)
        row = int(np.argmin(np.abs(chosen - wanted)))
        chosen[row] = wanted
        rows, has_w = data.rows.of_rows(chosen), bool(data.labels)
        term = min(term, len(data.labels) - 1)
        x, w = (rows.design[term], float(theta[term])) if has_w else (0 * rows.y, 0.0)
        b = float(theta[-1]) if problem.has_b else 0.0
        about = _("The values are those of step {step}: w = {w}, b = {b}.")
        notes = [about.format(step=f"{snapshot.step:,}", w=shown(w), b=shown(b))]
        if data.spec.scaled:
            notes.append(_("Here x is scaled."))
        if len(chosen) < len(indices):
            notes.append(_("Only {count} of the rows are used here.").format(count=len(chosen)))
        if len(data.labels) > 1:
            notes.append(
                _("w and x are those of “{term}”, and f includes the other terms.").format(
                    term=data.labels[term]
                )
            )
        if data.rows.penalty or data.rows.weights is not None or data.spec.loss or data.loss.scale != 1:
            notes.append(_("This is the usual cost, without your own loss, convention, penalty or weights."))
        rest = rows.scores(theta) - w * x - b if len(data.labels) > 1 else 0 * x
        return cls(x, rows.y, w, b, rest, snapshot.alpha, " ".join(notes), row, int(indices[wanted]) + 1)

    def z(self, w: complex | None = None, b: complex | None = None) -> Any:
        return (self.w if w is None else w) * self.x + (self.b if b is None else b) + self.rest

    def slope(self, expression: Callable[[Any], Any], by: str = "w") -> Any:
        """Differentiates an expression in z with respect to w or b, by the complex-step method.

        That is exact to rounding, and independent of the algebra that the derivation shows.
        """
        nudge = COMPLEX_STEP / (np.abs(self.x).max() or 1) if by == "w" else COMPLEX_STEP
        return np.imag(expression(self.z(**{by: getattr(self, by) + 1j * nudge}))) / nudge


def complex_sigmoid(z: Any) -> Any:
    """Returns the sigmoid of z, which may be complex. For 1 − f, the sigmoid of −z keeps more digits."""
    return 1 / (1 + np.exp(-z))
