"""The lines of a script that define an equation or a typed loss. None of the user's text becomes code."""

from costfit_gui.core.models.equations.equation import Equation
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
    if isinstance(loss, TypedLoss):
        value, slope = written_out(loss.formula, LOSS_SYMBOLS, ["f"], number_text)
        definitions += [
            ["def loss(f, y):", f"    return {value}"],
            ["def loss_slopes(f, y):", f"    return {slope} + 0 * f"],
        ]
    return [["", *lines] for lines in definitions]


def _equation(equation: Equation, is_scaled: bool) -> list[list[str]]:
    count = len(equation.inputs)
    symbols = {name: f"x[:, {place}]" if count > 1 else "x" for place, name in enumerate(equation.inputs)}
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
