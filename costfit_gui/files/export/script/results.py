"""The lines of a script that bring w and b back to the data's own units, and print them."""

from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.digits import shown
from costfit_gui.core.models.problem import Fit
from costfit_gui.files.export.script.descent import penalty
from costfit_gui.files.export.script.source import comment, data_names, has_one_weight, parameter_names
from costfit_gui.words.language import _


def in_data_units(problem: Fit) -> list[str]:
    spec, parameters = problem.data.spec, ", ".join(parameter_names(problem))
    lines = [f"J = cost({parameters}, {data_names(problem)})"]
    if len(problem.data.selection.test):
        lines.append(f"test_J = cost({parameters}, {data_names(problem, '{}_test')})")
        if problem.data.rows.penalty.any():
            lines[-1] += f" - {penalty(problem.data)}"
    if problem.terms is None:
        return [*lines, "w = w * sizes"]
    if not (spec.scaled and spec.degree):
        return lines
    lines += ["", comment(_("Undo the scaling, to give the result in the data’s own units."))]
    name = "x" if spec.degree == 1 else "term"
    lines += [f"w = w / {name}_std", *[f"b = b - np.sum(w * {name}_mean)"] * spec.intercept]
    return lines + (_multiplied_out(problem) if spec.degree > 1 else [])


def _multiplied_out(problem: Fit) -> list[str]:
    spec, has_one_input = problem.data.spec, len(problem.data.selection.inputs) == 1
    if has_one_input and not spec.intercept:
        return [f"w = w / x_std ** np.arange(1, {spec.degree + 1})"]
    if has_one_input:
        return [
            "scaled_x = np.polynomial.Polynomial([-x_mean / x_std, 1 / x_std])",
            "coefficients = np.polynomial.Polynomial([b, *w])(scaled_x).coef",
            f"b, *w = np.pad(coefficients, (0, {spec.degree + 1} - len(coefficients)))",
        ]
    if not spec.intercept:
        return ["w = w / [x_std[list(term)].prod() for term in terms]"]
    return [
        "totals = Counter({(): b})",
        "for term, weight in zip(terms, w):",
        "    parts = Counter({(): weight})",
        "    for i in term:  " + comment(_("Multiply by (x − mean) / std.")),
        "        earlier, parts = parts, Counter()",
        "        for part, value in earlier.items():",
        "            parts[(*part, i)] += value / x_std[i]",
        "            parts[part] -= value * x_mean[i] / x_std[i]",
        "    totals.update(parts)",
        "w, b = [totals[term] for term in terms], totals[()]",
    ]


def printing(trace: Trace, problem: Fit) -> list[str]:
    weights = "w" if has_one_weight(problem) else "*w"
    sentence = _("After step {steps}, costfit had J = {cost}.")
    return [
        comment(sentence.format(steps=f"{trace.steps:,}", cost=shown(float(trace.costs[-1])))),
        *(
            [f'print("w =", {weights})']
            if problem.terms
            else [f"print({name + ' ='!r}, w[{place}])" for place, name in enumerate(problem.names)]
        ),
        *['print("b =", b)'] * problem.has_b,
        'print("J =", J)',
        *['print("test J =", test_J)'] * bool(len(problem.data.selection.test)),
    ]
