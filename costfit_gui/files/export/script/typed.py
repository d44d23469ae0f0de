"""The lines of a script that define an equation or a typed loss. None of the user's text becomes code."""

import numpy as np

from costfit_gui.core.models.equations.equation import NUDGE, Equation
from costfit_gui.core.models.losses import TypedLoss
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.symbols import written_out
from costfit_gui.files.export.script.source import array, comment
from costfit_gui.words.cells import number_text
from costfit_gui.words.language import _
from costfit_gui.words.losses import LOSS_SYMBOLS


def functions(problem: Fit) -> list[list[str]]:
    definitions, loss, equation = [], problem.data.loss, problem.data.predictor
    if isinstance(equation, Equation):
        definitions += _equation(equation, problem.data.spec.scaled)
        definitions += _limits(equation) if _has_gaps(problem, equation) else []
    if isinstance(loss, TypedLoss):
        value, slope = written_out(loss.formula, LOSS_SYMBOLS, ["f"], number_text)
        definitions += [
            ["def loss(f, y):", f"    return {value}"],
            ["def loss_slopes(f, y):", f"    return {slope} + 0 * f"],
        ]
    called = "".join(line for lines in definitions for line in lines if not line.startswith("#"))
    if special := [f"{name} = np.vectorize(math.{name})" for name in ("erf", "erfc") if f"{name}(" in called]:
        definitions.insert(0, ["import math", "", *special])
    return [["", *lines] for lines in definitions]


@np.errstate(all="ignore")
def _has_gaps(problem: Fit, equation: Equation) -> bool:
    """As it is written, the equation is 0/0 on some row."""
    sets = problem.data.selection.training, problem.data.selection.test
    leaves = equation.leaves(problem.default_start, np.hstack([rows.inputs for rows in sets]))
    return bool(np.isnan(equation.formula.tree.value(leaves)).any())


def _limits(equation: Equation) -> list[list[str]]:
    return [
        [
            comment(_("Where the equation is 0/0, it takes the mean of its values just beside that row.")),
            *array("nudge", NUDGE * np.array(equation.spans)),
            "as_written = model",
        ],
        [
            "def with_limits(function):",
            '    @np.errstate(all="ignore")',
            "    def limited(w, x):",
            "        values, gaps = function(w, x), np.isnan(as_written(w, x))",
            "        values[gaps] = (function(w, x[gaps] - nudge) + function(w, x[gaps] + nudge)) / 2",
            "        return values",
            "",
            "    return limited",
        ],
        ["model, jacobian = with_limits(model), with_limits(jacobian)"],
    ]


def _equation(equation: Equation, is_scaled: bool) -> list[list[str]]:
    count = len(equation.inputs)
    symbols = {name: f"x[:, {place}]" if count > 1 else "x" for place, name in enumerate(equation.inputs)}
    for name, origin in zip(equation.inputs, equation.origins, strict=True):
        symbols[name] = f"({symbols[name]} - {number_text(origin)})" if origin else symbols[name]
    symbols |= {name: f"p[{place}]" for place, name in enumerate(equation.names)}
    symbols |= {name: f"({number_text(value)})" for name, value in equation.held}
    value, *slopes = written_out(equation.formula, symbols, list(equation.names), number_text)
    heading = [comment(f"f = {equation.text}"), comment(f"p = [{', '.join(equation.names)}]")]
    heading += [comment(_("Each parameter is counted in its natural size."))] * is_scaled
    return [
        [*heading, *array("sizes", equation.sizes)],
        ["def model(w, x):", "    p = w * sizes", f"    return {value}"],
        [
            "def jacobian(w, x):",
            "    p = w * sizes",
            '    with np.errstate(all="ignore"):',
            "        slopes = np.broadcast_arrays(",
            *(f"            {each}," for each in (*slopes, "np.zeros(len(x))")),
            "        )[:-1]",
            "    return np.nan_to_num(np.column_stack(slopes), posinf=0, neginf=0) * sizes",
        ],
    ]
