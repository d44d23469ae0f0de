"""The loss of one row, worked out."""

import math

from costfit_gui.core.digits import shown
from costfit_gui.core.spec import ModelSpec
from costfit_gui.words.formulas import Line, factor
from costfit_gui.words.language import _


def loss_lines(spec: ModelSpec, y: float, f: float, z: float, loss: float) -> list[Line]:
    if not spec.uses_log_loss:
        half = "{1|2} " if spec.half else ""
        return [Line(f"L = {half}(f − y)² = {half}({shown(f)} − {factor(y)})² = {shown(loss)}")]
    one_line = "L = −y ln f ~− (1 − y) ln(1 − f)~" if y else "L = ~−y ln f~ − (1 − y) ln(1 − f)"
    numbers = f"−ln {shown(f)}" if y else f"−ln(1 − {shown(f)})"
    return [
        Line(_("L is −ln f if y = 1, and −ln(1 − f) if y = 0. In one line:"), "note"),
        Line(f"{one_line} = {numbers} = {shown(loss)}"),
        Line(f"(f − y)² = {shown((f - y) ** 2)},     z = ln(f / (1 − f)) = {shown(z)}"),
    ]


def likelihood_line(row_count: int, mean_loss: float) -> Line:
    """The power of ten is worked out apart, as the likelihood of a large table underflows."""
    digits = -row_count * mean_loss / math.log(10)
    if digits > -300:
        value = shown(10**digits)
    elif digits > -1e9:
        value = f"{shown(10 ** (digits % 1), 3)}e−{-math.floor(digits)}"
    else:
        value = f"10^[{shown(digits)}]"
    return Line(_("likelihood") + f" = e^[−mJ] = e^[−{row_count} × {shown(mean_loss)}] = {value}")
