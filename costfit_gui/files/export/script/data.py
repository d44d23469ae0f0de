"""Writes the lines of a script that load the data and turn it into the model's inputs."""

from pathlib import Path

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Input, Rows
from costfit_gui.words.editing import changes_sentence, definition_lines
from costfit_gui.words.fits import coding_sentence
from costfit_gui.words.language import _
from costfit_gui.words.models import words_of
from costfit_gui.words.source import array, comment, data_names


def loading(problem: Fit, data_file: Path | None) -> list[str]:
    spec, table, selection = problem.data.spec, problem.data.table, problem.data.selection
    inputs = ["x"] if len(selection.inputs) == 1 else [f"x{n + 1}" for n in range(len(selection.inputs))]
    names, lines = [*inputs, "y"], [comment(line) for line in definition_lines(table, spec)]
    for name, each in zip(names, (*selection.inputs, Input(spec.columns[-1], "")), strict=True):
        column = table.columns[each.column]
        if column.label != name or column.is_date or each.is_indicator:
            label = each.name if each.is_indicator else column.label
            unit = ", " + _("in days since 1970-01-01") if column.is_date else ""
            lines.append(comment(f"{name}: {label}{unit}"))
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
            *(["sigma = data[:, -2]"] if has_sigma else []),
        ]
    else:
        numbers = np.hstack([numbers_of(rows) for rows in selection.sets.values()])
        for name, values in zip([*inputs, "sigma", "y"] if has_sigma else names, numbers, strict=True):
            lines += array(name, values)
        if len(inputs) > 1:
            lines.append(f"x = np.column_stack([{', '.join(inputs)}])")
    if selection.held_out:
        return [*lines, f"m = {len(selection.training)}  " + comment(_("The rows after these are held out."))]
    return [*lines, "m = len(y)"]


def numbers_of(rows: Rows) -> Floats:
    """Returns an array with a row for each input, then one for σ if there are weights, then one for y."""
    return np.vstack([rows.inputs, *([] if rows.weights is None else [rows.weights**-0.5]), rows.y])


def preparing(problem: Fit) -> list[str]:
    lines = words_of(problem.data.spec).script_inputs(problem)
    selection = problem.data.selection
    first, arguments = len(selection.training), data_names(problem)
    for name, rows in selection.held_out.items():
        part = data_names(problem, f"{{}}[{first}:{first + len(rows)}]")
        lines.append(f"{data_names(problem, '{}_' + name)} = {part}")
        first += len(rows)
    return [*lines, f"{arguments} = {data_names(problem, '{}[:m]')}"] if selection.held_out else lines
