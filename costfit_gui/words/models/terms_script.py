"""The lines of a script that build and scale polynomial terms, and that undo the scaling afterwards."""

import textwrap

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.features import features_of
from costfit_gui.core.tolerances import SUM_ROUNDING
from costfit_gui.words.language import _
from costfit_gui.words.source import WIDTH, array, comment


def _scales_inputs(spec: ModelSpec) -> bool:
    """Returns whether the inputs themselves are scaled. At degree 1 they are the terms."""
    return spec.scaled and (spec.degree == 1 or (spec.degree > 1 and spec.scaling == "zscore"))


def imports(problem: Fit) -> list[str]:
    spec, selection, lines = problem.data.spec, problem.data.selection, []
    if spec.degree > 1 and len(selection.inputs) > 1:
        if _scales_inputs(spec) and spec.intercept:
            lines.append("from collections import Counter")
        if not selection.categories:
            lines.append("from itertools import combinations_with_replacement")
    return lines


def scaled_terms(problem: Fit) -> list[str]:
    spec, features, inputs = (
        problem.data.spec,
        features_of(problem.data.predictor),
        problem.data.selection.training.inputs,
    )
    lines = []
    if _scales_inputs(spec):
        lines += [comment(_("Scale the inputs, so that descent needs fewer steps."))]
        scales = features.input_scales if spec.scaling in ("zscore", "terms") else features.term_scales
        lines += _scaling(problem, "x", inputs, scales)
    if spec.degree == 0:
        lines += ["x = np.empty((len(y), 0))  " + comment(_("Degree 0 has no terms: the model is only b."))]
    elif spec.degree > 1:
        lines += [comment(_("One column for each term of the polynomial.")), *_terms(problem)]
        if spec.scaled:
            terms = problem.data.rows.design[: len(features.terms)]
            lines += _scaling(problem, "term", terms, features.term_scales)
    return lines


def _terms(problem: Fit) -> list[str]:
    powers, count = f"range(1, {problem.data.spec.degree + 1})", len(problem.data.selection.inputs)
    if count == 1:
        return [f"x = np.column_stack([x**power for power in {powers}])"]
    terms = [
        "terms = []",
        f"for power in {powers}:",
        f"    terms += combinations_with_replacement(range({count}), power)",
    ]
    if problem.data.selection.categories:  # Indicators of one column are never multiplied.
        terms = textwrap.wrap(
            f"terms = {list(features_of(problem.data.predictor).terms)}", WIDTH, subsequent_indent="    "
        )
    return [*terms, "x = np.column_stack([x[:, term].prod(axis=1) for term in terms])"]


def _scaling_names(spec: ModelSpec, name: str) -> tuple[str, str]:
    """Returns the script's names for what is subtracted, and for what is divided by."""
    return (f"{name}_min", f"{name}_range") if spec.scaling == "min-max" else (f"{name}_mean", f"{name}_std")


def _scaling(problem: Fit, name: str, values: Floats, scales: tuple[float, ...]) -> list[str]:
    spec, rows = problem.data.spec, "x[:m]" if problem.data.selection.held_out else "x"
    axis = "axis=0" if len(values) > 1 else ""
    (shift, scale), is_min_max = _scaling_names(spec, name), spec.scaling == "min-max"
    lines = [f"{shift} = {rows}.{'min' if is_min_max else 'mean'}({axis})"] if spec.intercept else []
    least_size = 1 if name == "term" else 0
    if not all(np.ptp(row) > SUM_ROUNDING * max(np.abs(row).max(), least_size) for row in values):
        lines.append(comment(_("A column that never varies has no spread, so it is divided by its size.")))
        lines += array(scale, scales) if axis else [f"{scale} = {scales[0]!r}"]
    elif is_min_max:
        lines.append(f"{scale} = {rows}.max({axis}) - {rows}.min({axis})")
    else:
        arguments = [axis, "ddof=1" if spec.scaling == "terms-sample" else ""]
        lines.append(f"{scale} = {rows}.std({', '.join(filter(None, arguments))})")
    return [*lines, f"x = (x - {shift}) / {scale}" if spec.intercept else f"x = x / {scale}"]


def in_data_units(problem: Fit) -> list[str]:
    spec = problem.data.spec
    if not (spec.scaled and spec.degree):
        return []
    shift, scale = _scaling_names(spec, "x" if spec.degree == 1 else "term")
    lines = [
        "",
        comment(_("Undo the scaling, to give the result in the data’s own units.")),
        f"w = w / {scale}",
    ]
    if spec.intercept:
        lines.append(f"b = b - np.sum(w * {shift})")
    return lines + (_multiplied_out(problem) if spec.degree > 1 and _scales_inputs(spec) else [])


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
