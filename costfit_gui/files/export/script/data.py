"""The lines of a script that load the data and turn it into the terms that the model weighs."""

import textwrap
from pathlib import Path

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.problem import Fit, Regression, is_linear
from costfit_gui.core.models.selection import Input, Rows
from costfit_gui.files.export.script.source import WIDTH, array, comment, data_names
from costfit_gui.words.editing import changes_sentence, definition_lines
from costfit_gui.words.language import _
from costfit_gui.words.runs import coding_sentence


def loading(problem: Fit, data_file: Path | None) -> list[str]:
    spec, training, test = problem.data.spec, problem.data.selection.training, problem.data.selection.test
    table, selection = problem.data.table, problem.data.selection
    inputs = ["x"] if len(selection.inputs) == 1 else [f"x{n + 1}" for n in range(len(selection.inputs))]
    names, lines = [*inputs, "y"], [comment(line) for line in definition_lines(table, spec)]
    for name, each in zip(names, (*selection.inputs, Input(spec.columns[-1], "")), strict=True):
        column = table.columns[each.column]
        if column.label != name or column.is_date or each.is_indicator:
            label = each.name if each.is_indicator else column.label
            lines.append(
                comment(f"{name}: {label}" + (", " + _("in days since 1970-01-01")) * column.is_date)
            )
    lines += [
        comment(coding_sentence(table, each)) for each in selection.codings if each.labels != ("0", "1")
    ]
    lines += [comment(changes)] if (changes := changes_sentence(problem.data.table)) else []
    has_sigma = bool(spec.used_sigma)
    if data_file:
        lines += [
            f"data_file = Path(__file__).with_name({data_file.name!r})",
            'data = np.loadtxt(data_file, delimiter=",", skiprows=1, ndmin=2, encoding="utf-8-sig")',
            f"x, y = data[:, {'0' if len(inputs) == 1 else f':{len(inputs)}'}], data[:, -1]",
            *["sigma = data[:, -2]"] * has_sigma,
        ]
    else:
        numbers = np.hstack([numbers_of(rows) for rows in (training, test)])
        for name, values in zip([*inputs, *["sigma"] * has_sigma, "y"], numbers, strict=True):
            lines += array(name, values)
        if len(inputs) > 1:
            lines.append(f"x = np.column_stack([{', '.join(inputs)}])")
    if len(test):
        return [
            *lines,
            f"m = {len(training)}  " + comment(_("The rows after these are held out for testing.")),
        ]
    return [*lines, "m = len(y)"]


def numbers_of(rows: Rows) -> Floats:
    return np.vstack([rows.inputs, *([] if rows.weights is None else [rows.weights**-0.5]), rows.y])


def preparing(problem: Fit) -> list[str]:
    lines = _scaled_terms(problem) if is_linear(problem) else []
    if len(problem.data.selection.test):
        lines += [f"{name}, {name}_test = {name}[:m], {name}[m:]" for name in data_names(problem).split(", ")]
    return lines


def _scaled_terms(problem: Regression) -> list[str]:
    spec, features, inputs = problem.data.spec, problem.terms.features, problem.data.selection.training.inputs
    lines = []
    if spec.scaled and spec.degree:
        lines += [comment(_("Scale the inputs, so that the bowl is round."))]
        lines += _scaling(problem, "x", inputs, features.input_scales)
    if spec.degree == 0:
        lines += ["x = np.empty((len(y), 0))  " + comment(_("Degree 0 has no terms: the model is only b."))]
    elif spec.degree > 1:
        lines += [comment(_("One column for each term of the polynomial.")), *_terms(problem)]
        if spec.scaled:
            terms = problem.data.rows.design[: len(features.terms)]
            lines += _scaling(problem, "term", terms, features.term_scales)
    return lines


def _terms(problem: Regression) -> list[str]:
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
            f"terms = {list(problem.terms.features.terms)}", WIDTH, subsequent_indent="    "
        )
    return [*terms, "x = np.column_stack([x[:, term].prod(axis=1) for term in terms])"]


def _scaling(problem: Fit, name: str, values: Floats, scales: tuple[float, ...]) -> list[str]:
    rows = "x[:m]" if len(problem.data.selection.test) else "x"
    axis = "axis=0" if len(values) > 1 else ""
    lines = [f"{name}_mean = {rows}.mean({axis})"] * problem.data.spec.intercept
    if all(np.ptp(row) > 1e-12 * max(np.abs(row).max(), name == "term") for row in values):
        lines.append(f"{name}_std = {rows}.std({axis})")
    else:
        lines.append(comment(_("A column that never varies has no spread, so it is divided by its size.")))
        lines += array(f"{name}_std", scales) if axis else [f"{name}_std = {scales[0]!r}"]
    return [
        *lines,
        f"x = (x - {name}_mean) / {name}_std" if problem.data.spec.intercept else f"x = x / {name}_std",
    ]
