"""The words of a typed equation. None of the user's text becomes code in a script."""

from functools import lru_cache
from typing import cast

import numpy as np

from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.equations.equation import NUDGE, Equation
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.subscripts import numbered
from costfit_gui.core.symbols import written_out
from costfit_gui.core.tokens import written_name
from costfit_gui.words.cells import number_text
from costfit_gui.words.formulas import Line, on_blackboard
from costfit_gui.words.language import _
from costfit_gui.words.models.record import ModelWords, symbols_of, target_symbol
from costfit_gui.words.source import array, comment
from costfit_gui.words.typesetting import typeset


class EquationWords(ModelWords):
    """Writes a typed equation and its derivatives, for the screen and for a script."""

    def formula(self, problem: Fit) -> str:
        return isolated(_equation_of(problem).text)

    def typeset(self, problem: Fit) -> list[Line]:
        return self.typeset_form(problem)

    def typeset_form(self, problem: Fit) -> list[Line]:
        equation = _equation_of(problem)
        right = typeset(equation.formula.tree, equation.inputs, symbols_of(problem))
        return [Line(f"{target_symbol(problem)} = {right}")]

    def slope_formulas(self, problem: Fit, chosen: list[int]) -> list[Line]:
        """Writes out ∂f/∂θ for the chosen parameters.

        A scaled parameter is counted in its natural size, which multiplies its derivative.
        """
        equation, symbols, lines = _equation_of(problem), self.slope_symbols(problem), []
        for index, slope in zip(chosen, _derivatives(equation, tuple(chosen)), strict=True):
            size = equation.sizes[index]
            lines.append(
                Line(f"{symbols[index]} = " + (slope if size == 1 else f"{shown(size)} × ({slope})"))
            )
        return lines

    def script_functions(self, problem: Fit) -> list[list[str]]:
        equation = _equation_of(problem)
        limits = _limits(equation) if _has_gaps(problem, equation) else []
        return [*_functions(equation, problem.data.spec.scaled), *limits]

    def script_data_units(self, problem: Fit) -> list[str]:
        return ["w = w * sizes"]


def _equation_of(problem: Fit) -> Equation:
    return cast(Equation, problem.data.predictor)


@lru_cache(maxsize=8)
def _derivatives(equation: Equation, chosen: tuple[int, ...]) -> list[str]:
    """Writes the derivative by each chosen parameter. An input whose name needs brackets is called x."""
    stand_ins = zip(equation.inputs, numbered("x", len(equation.inputs)), strict=True)
    symbols = {name: name if written_name(name) == name else x for name, x in stand_ins}
    symbols |= {name: name for name in equation.all_names}
    return on_blackboard(equation.formula, symbols, [equation.names[index] for index in chosen])[1:]


@np.errstate(all="ignore")
def _has_gaps(problem: Fit, equation: Equation) -> bool:
    """Returns whether the equation as written is NaN, such as 0/0, on some row at the default start."""
    sets = problem.data.selection.sets.values()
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


def _functions(equation: Equation, is_scaled: bool) -> list[list[str]]:
    count = len(equation.inputs)
    symbols = {name: f"x[:, {place}]" if count > 1 else "x" for place, name in enumerate(equation.inputs)}
    for name, origin in zip(equation.inputs, equation.origins, strict=True):
        symbols[name] = f"({symbols[name]} - {number_text(origin)})" if origin else symbols[name]
    symbols |= {name: f"p[{place}]" for place, name in enumerate(equation.names)}
    symbols |= {name: f"({number_text(value)})" for name, value in equation.held}
    value, *slopes = written_out(equation.formula, symbols, list(equation.names), number_text)
    heading = [comment(f"f = {equation.text}"), comment(f"p = [{', '.join(equation.names)}]")]
    heading += (
        [comment(_("Each parameter is scaled: it is divided by its entry in sizes."))] if is_scaled else []
    )
    return [
        [*heading, *array("sizes", equation.sizes)],
        ['@np.errstate(all="ignore")', "def model(w, x):", "    p = w * sizes", f"    return {value}"],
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
