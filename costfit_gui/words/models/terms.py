"""The words of linear and logistic regression."""

from collections.abc import Callable

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.terms.centring import CENTRED_CONSTANT, centred_name
from costfit_gui.core.models.terms.features import features_of, term_name
from costfit_gui.core.models.terms.written_fit import WrittenFit, best_fit, fit_at
from costfit_gui.core.subscripts import numbered
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import N_, _
from costfit_gui.words.models import terms_script
from costfit_gui.words.models.record import (
    MOST_TYPESET_TERMS,
    ModelWords,
    symbols_of,
    target_name,
    target_symbol,
)
from costfit_gui.words.typesetting import typeset_number, upright


class TermsWords(ModelWords):
    """Writes a model whose z is a weighted sum of polynomial terms, for the screen and for a script."""

    parameters_title = "w, b"
    has_slider_for_each_parameter = False
    curve_points = 200
    hessian_note = N_("H is the curvature of J: its second derivatives.")
    scaling_note = N_("These are the scaled x, w and b. The fit’s equation is in the data’s own units.")
    script_slopes = "x"

    def written(self, problem: Fit, theta: Floats, most_terms: int) -> str:
        return self.equation(problem, fit_at(problem, theta), most_terms)

    def written_best(self, problem: Fit, near: Floats, most_terms: int) -> str:
        return self.equation(problem, best, most_terms) if (best := best_fit(problem, near)) else ""

    def equation(self, problem: Fit, fit: WrittenFit, most_terms: int) -> str:
        target, right = target_name(problem), weighted_sum(problem, fit, fit.coefficients, most_terms)
        if problem.data.spec.has_classes:
            target = f"P({target} = {isolated(problem.data.selection.codings[-1].labels[1])})"
        return f"{target} = {self.prediction.format(z=right)}"

    def typeset(self, problem: Fit) -> list[Line]:
        fit = best_fit(problem, problem.optimum.theta) if problem.optimum else None
        if fit is None:
            return []
        count = len(features_of(problem.data.predictor).terms)
        if count <= MOST_TYPESET_TERMS:
            return self.typeset_scores(problem, fit)
        note = _("The sum runs over the model’s {count:,} terms.").format(count=count)
        return [*self.typeset_scores(problem, fit, has_numbers=False), Line(note, "note")]

    def typeset_scores(self, problem: Fit, fit: WrittenFit, *, has_numbers: bool = True) -> list[Line]:
        """Typesets z and what is made of it, with the fit's numbers or else in symbols."""
        is_centred = any(fit.centres)
        weight = "c" if is_centred and problem.data.spec.degree > 1 else "w"
        constant = f" + {CENTRED_CONSTANT}" if is_centred else " + b" * problem.has_b
        z = (
            typeset_sum(problem, fit, fit.coefficients)
            if has_numbers
            else f"Σ_[j] {weight}_[j]·x_[j]{constant}"
        )
        return self._typeset_link(problem, z)

    def typeset_form(self, problem: Fit) -> list[Line]:
        inputs = [symbols_of(problem)(each.name) for each in problem.data.selection.inputs]
        terms = [f"·{term_name(term, inputs)}" for term in features_of(problem.data.predictor).terms]
        parts = [name + term for name, term in zip(problem.names, [*terms, ""], strict=False)]
        if len(terms) > MOST_TYPESET_TERMS:
            parts[MOST_TYPESET_TERMS : len(terms)] = ["…"]
        return self._typeset_link(problem, " + ".join(parts))

    def _typeset_link(self, problem: Fit, z: str) -> list[Line]:
        target = target_symbol(problem)
        if not problem.data.spec.has_classes:
            return [Line(f"{target} = {z}")]
        label = upright(isolated(problem.data.selection.codings[-1].labels[1]))
        return [Line(f"P({target} = {label}) = {{1|1 + e^[−z]}}"), Line(f"z = {z}")]

    def slope_symbols(self, problem: Fit) -> list[str]:
        return numbered("x", len(problem.data.labels))

    def has_one_weight(self, problem: Fit) -> bool:
        return len(problem.data.labels) == 1

    def script_z(self, problem: Fit) -> str:
        return ("w * x" if self.has_one_weight(problem) else "x @ w") + (" + b" if problem.b_count else "")

    def script_imports(self, problem: Fit) -> list[str]:
        return terms_script.imports(problem)

    def script_inputs(self, problem: Fit) -> list[str]:
        return terms_script.scaled_terms(problem)

    def script_data_units(self, problem: Fit) -> list[str]:
        return terms_script.in_data_units(problem)

    def script_printing(self, problem: Fit) -> list[str]:
        printing = 'print("w =", w)' if self.has_one_weight(problem) else 'print("w =", *w)'
        return [printing, *(['print("b =", b)'] if problem.has_b else [])]


def typeset_sum(problem: Fit, fit: WrittenFit, coefficients: Floats) -> str:
    return weighted_sum(problem, fit, coefficients, MOST_TYPESET_TERMS, symbols_of(problem), typeset_number)


def weighted_sum(
    problem: Fit,
    fit: WrittenFit,
    coefficients: Floats,
    most_terms: int,
    spell_name: Callable[[str], str] = isolated,
    spell_number: Callable[[float, int | None], str] = shown,
) -> str:
    """Writes z with these coefficients, without the terms that an L1 penalty has brought to 0.

    Terms after the first `most_terms` give way to an ellipsis.
    """
    inputs = [
        centred_name(spell_name(each.name), centre)
        for each, centre in zip(problem.data.selection.inputs, fit.centres, strict=True)
    ]
    # Without the square brackets, Time (h)² would read as if only the unit were squared.
    raised = [
        f"[{text}]" if spell_name is isolated and each.name.endswith(")") and not centre else text
        for text, each, centre in zip(inputs, problem.data.selection.inputs, fit.centres, strict=True)
    ]
    terms = [
        f"·{term_name(term, inputs if len(set(term)) == len(term) else raised)}"
        for term in features_of(problem.data.predictor).terms
    ]
    parts = [
        f"{'−' if value < 0 else '+'} {spell_number(abs(value), fit.digits)}{term}"
        for value, term in zip(coefficients, [*terms, ""], strict=False)
        if value or not (term and problem.has_l1)
    ]
    if len(parts) > most_terms + 1:
        parts[most_terms : len(parts) - (len(coefficients) > len(terms))] = ["+ …"]
    text = " ".join(parts) or "+ 0"
    return text[2:] if text.startswith("+") else "−" + text[2:]
