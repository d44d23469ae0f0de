"""How a kind of model is shown and exported. The defaults suit a model with named parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.faithful import faithful_values
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import N_, _
from costfit_gui.words.source import array
from costfit_gui.words.typesetting import bare_symbol, upright

MOST_TYPESET_TERMS = 10
"""A longer sum is typeset with Σ, and its weights are left to the table of parameters."""


@dataclass(frozen=True)
class ModelWords:
    """The base class that says how a kind of model is written on the screen and in a script."""

    title: str
    prediction: str = "{z}"
    """This writes f in terms of z, on the screen and in a script."""
    script: tuple[str, ...] = ()
    """These lines define the functions that `prediction`, `script_z` and `script_slopes` call."""

    parameters_title: ClassVar[str] = N_("Parameters")
    has_slider_for_each_parameter: ClassVar[bool] = True
    """If this is false, only the two parameters of the cost views can be moved by hand."""
    curve_points: ClassVar[int] = 500
    hessian_note: ClassVar[str] = N_(
        "H is the curvature of J in the Gauss-Newton form, which uses only the first derivatives of f."
    )
    scaling_note: ClassVar[str] = N_(
        "Here each parameter is scaled. The fit’s equation shows the unscaled values."
    )
    script_slopes: ClassVar[str] = "jacobian(w, x)"
    """This is the script's ∂z/∂w, with a row for each row of the data."""
    script_weights: ClassVar[str] = "w"
    """This is the script's source of the parameters that a penalty counts."""

    def suited_to(self, spec: ModelSpec) -> "ModelWords":
        """Returns these words for one model, if they depend on its settings."""
        return self

    def formula(self, problem: Fit) -> str:
        """Returns what stands on the right of y =, before the parameters' values."""
        return _(self.title)

    def written(self, problem: Fit, theta: Floats, most_terms: int) -> str:
        """Writes the model at θ in the data's units, as plain text."""
        values, digits = faithful_values(problem, theta)
        parts = [
            f"{name} = {shown(value, digits)}" for name, value in zip(problem.names, values, strict=True)
        ]
        parts += [f"{name} = {shown(value, 15)}" for name, value in problem.data.predictor.held_values]
        return ",  ".join([f"{target_name(problem)} = {self.formula(problem)}", *parts])

    def written_best(self, problem: Fit, near: Floats, most_terms: int) -> str:
        """Writes the model at its minimum, or "" if it has none. Of many, it takes the nearest to `near`."""
        return self.written(problem, problem.optimum.theta, most_terms) if problem.optimum else ""

    def typeset(self, problem: Fit) -> list[Line]:
        """Writes the model at its minimum as it would stand in a book. By default that is plain text."""
        text = (
            self.written_best(problem, problem.optimum.theta, MOST_TYPESET_TERMS) if problem.optimum else ""
        )
        return [Line(upright(text))] if text else []

    def typeset_form(self, problem: Fit) -> list[Line]:
        """Typesets the model with symbols in place of its parameters' values."""
        return [Line(f"{target_symbol(problem)} = {upright(self.formula(problem))}")]

    def slope_symbols(self, problem: Fit) -> list[str]:
        """Returns the symbol of ∂z/∂θ for each parameter except an intercept."""
        return [f"{{∂f|∂{name}}}" for name in problem.names]

    def slope_formulas(self, problem: Fit, chosen: list[int]) -> list[Line]:
        """Returns the lines of the worked step that spell out ∂z/∂θ for the chosen parameters."""
        return []

    def output_symbols(self, problem: Fit, symbols: str, index: int) -> str:
        """Returns these symbols in f and y as they read for the output that a parameter belongs to."""
        return symbols

    def summand(self, problem: Fit, slope: str, index: int) -> str:
        """Returns what is summed over the rows for a weight's derivative, given the symbols of ∂L/∂z."""
        return f"{slope} {self.slope_symbols(problem)[index]}"

    def one_row(self, problem: Fit, theta: Floats, position: int, index: int) -> list[Line]:
        """Returns the lines of the worked step that take one training row from its inputs to its loss.

        They may go on to its derivative by the parameter with this index.
        """
        return []

    def listed_terms(self, problem: Fit) -> list[str]:
        """Returns the `terms` of the command's JSON."""
        return list(problem.data.labels)

    def listed_parameters(self, problem: Fit, values: Floats) -> dict[str, Any]:
        """Returns the `w` and `b` of the command's JSON."""
        no_b = 0.0 if problem.data.spec.kind.takes("intercept") else None
        return {
            "w": values[: len(problem.data.labels)].tolist(),
            "b": float(values[-1]) if problem.has_b else no_b,
        }

    def has_one_weight(self, problem: Fit) -> bool:
        """Returns whether the script's w is a number and its x a vector, as in the lecture."""
        return False

    def script_z(self, problem: Fit) -> str:
        return "model(w, x)"

    def script_imports(self, problem: Fit) -> list[str]:
        return []

    def script_inputs(self, problem: Fit) -> list[str]:
        """Returns the script's lines that turn the loaded inputs into the x that the model takes."""
        return []

    def script_functions(self, problem: Fit) -> list[list[str]]:
        return [list(self.script)] if self.script else []

    def script_start(self, problem: Fit, start: Floats) -> list[str]:
        values, count = start.tolist(), len(problem.data.labels)
        lines = array("w", values[:count]) if any(values[:count]) else [f"w = np.zeros({count})"]
        lines = [f"w = {values[0]!r}"] if self.has_one_weight(problem) else lines
        return lines + ([f"b = {values[-1]!r}"] if problem.has_b else [])

    def script_sums(self, problem: Fit) -> tuple[str, str]:
        """Returns the source of the rows' sum of ∂L/∂w, and that of their mean of ∂L/∂b."""
        return f"slopes @ {self.script_slopes}", "slopes.mean()"

    def script_hessian_root(self, problem: Fit, terms: str) -> list[str]:
        """Returns the lines that make the Hessian's factor `root`, if the loss's curvatures cannot."""
        return []

    def script_parts(self, problem: Fit) -> tuple[str, str]:
        """Returns the source of w's part of a list d of all the parameters, and that of b's."""
        return "d[0]" if self.has_one_weight(problem) else f"d[:{len(problem.data.labels)}]", "d[-1]"

    def script_data_units(self, problem: Fit) -> list[str]:
        """Returns the script's lines that convert the trained parameters to the data's units."""
        return []

    def script_printing(self, problem: Fit) -> list[str]:
        return [f"print({name + ' ='!r}, w[{place}])" for place, name in enumerate(problem.names)]


def target_name(problem: Fit) -> str:
    return isolated(problem.data.table.columns[problem.data.spec.columns[-1]].name)


def target_symbol(problem: Fit) -> str:
    return symbols_of(problem)(problem.data.table.columns[problem.data.spec.columns[-1]].name)


def symbols_of(problem: Fit) -> Callable[[str], str]:
    """Returns the function that writes a column's name in the model's typeset equation."""
    columns = problem.data.table.columns
    return partial(bare_symbol, among=[columns[index].name for index in problem.data.spec.columns])
