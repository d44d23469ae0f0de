"""Turns a lab and its present view into the setup of a lesson's page."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from costfit_gui.core.data.table import Table, taken
from costfit_gui.core.descent.spec import DEFAULT_STEPS
from costfit_gui.core.lab.classroom import LessonFile, stem_of
from costfit_gui.core.lab.lab import Lab, Runs
from costfit_gui.core.results.spec import Definition
from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.files.export.spreadsheets import column_cells, csv_pieces
from costfit_gui.lessons.format.beside import content_tag, from_files, require_small, table_in
from costfit_gui.lessons.format.section import Section
from costfit_gui.lessons.format.setup import Setup, content_of
from costfit_gui.lessons.format.setup_keys import KEYS, SETUP_SETTINGS, WORKSPACES
from costfit_gui.settings.setting import Columns, SettingValues
from costfit_gui.words.language import UserError, _

Files = dict[str, bytes]


def setup_of(lab: Lab, screen: str, look: Mapping[str, Any]) -> tuple[dict[str, Any], Files]:
    """Returns the page's setup, and the CSV file that must lie beside the lesson if it needs one.

    `look` holds the view's options, under the keys of a lesson file.
    """
    workspace, files = WORKSPACES[screen], Files()
    setup: dict[str, Any] = {} if screen == "fit" else {"workspace": screen}
    has_table = workspace == "fit" or (workspace == "bias_variance" and lab.bias_variance.source == "table")
    if has_table:
        setup["data"], files = data_of(lab)
        setup |= {"source": "table"} if workspace == "bias_variance" else {}
        setup |= _listed(
            "formulas",
            [
                Definition(each.name, each.typed_unit, each.formula).text
                for each in lab.table.columns
                if each.formula
            ],
        )
    elif workspace == "function":
        setup["formula"] = lab.function.formula
    fetch = from_files(LessonFile("", *each) for each in files.items())
    plain = Setup().updated_from(Section(setup, file=fetch)).lab("", lambda: lab)
    plain = plain.with_runs(workspace, Runs(replace(plain.runs(workspace).current, steps=None)))

    for name, setting in SETUP_SETTINGS[workspace].items():
        is_of_table = setting.path.startswith(("model.", "results."))
        ours, usual = (
            _written(setting.kind, setting.value_in(SettingValues.of(each, workspace)), each.table)
            for each in (lab, plain)
        )
        if ours != usual and (has_table or not is_of_table) and ours not in (None, [], ""):
            setup[name] = min(ours, DEFAULT_STEPS) if name == "steps" else ours
    if workspace == "bias_variance":
        setup |= {"against": lab.bias_variance.against, "marker": lab.bias_variance.marker}
    elif any(run.is_comparison for run in lab.runs(workspace).kept):
        setup["compare_alphas"] = True
    if workspace == "fit":
        setup |= _listed("derive", [each.text for each in lab.results.derived])
    return setup | {key: value for key, value in look.items() if key in KEYS[screen]}, files


def _listed(key: str, texts: list[str]) -> dict[str, list[str]]:
    return {key: texts} if texts else {}


def _written(kind: object, value: Any, table: Table) -> Any:
    if isinstance(kind, Columns) and value is not None:
        return [table.columns[each].name for each in value] if kind.is_several else table.columns[value].name
    return list(value) if isinstance(value, tuple) else value


def data_of(lab: Lab) -> tuple[str, Files]:
    """Returns the name of the example that the lab holds, or else the name and content of a CSV file.

    Excluded rows are left out. An example with its own equation, loss or σ counts only if its model is
    unchanged.
    """
    require_small(2 * lab.table.row_count * len(lab.table.columns))
    table = taken(lab.table, np.flatnonzero(~lab.table.excluded))
    table = Table.of(each for each in table.columns if not each.formula)
    for key, example in EXAMPLES.items():
        is_plain = not (example.model.equation or example.model.loss or example.model.sigma)
        if (
            _(example.title) == lab.title
            and (is_plain or example.model == lab.model)
            and content_of(example_lab(key).table) == content_of(table)
        ):
            return key, {}
    cells = zip(*(column_cells(each, slice(None)) for each in table.columns), strict=True)
    units = [f"({each.unit})" if each.unit else "" for each in table.columns]
    rows = [units, *cells] if any(units) else list(cells)
    content = b"".join(csv_pieces([each.name for each in table.columns], rows))
    require_small(len(content))
    name = file_name(lab.title or "data", ".csv", content)
    if table_in(content, name).row_count != table.row_count:
        raise UserError(
            _(
                "Some rows of this table would be lost when it is saved as CSV and read again. "
                "Delete its empty rows and totals."
            )
        )
    return name, {name: content}


def file_name(title: str, suffix: str, content: bytes) -> str:
    """Returns a file name that includes a hash of the content, so that it replaces no other file."""
    return stem_of(title.rpartition(".")[0] or title, 40) + content_tag(content) + suffix.lower()
