"""Writes CSV files for spreadsheets: a run's history, and the data with its predictions."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, blocks
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.stepper import PLAIN_STEPS
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.core.models.selection import numbers_of_all_rows
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.files.atomic import atomic_write
from costfit_gui.words.cells import date_text, label_value, number_text
from costfit_gui.words.language import _

Progress = Callable[[float], None]

CELLS_AT_A_TIME = 2000
MOST_NUMBERS_FOR_COSTS = 5e8
"""Computing J for a history may read this many numbers of the data, which takes a few seconds."""
FORMULA_STARTS = tuple("=+-@＝＋－＠")
SPECIAL = re.compile(r'[,;"\t\r\n]')
FORMULA_INSIDE = re.compile(rf'(?<=[;\t\r\n])(?=[ "]*+[{re.escape("".join(FORMULA_STARTS))}])')


def write_csv(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    checkpoint: Checkpoint = no_checkpoint,
) -> None:
    with atomic_write(path) as file:
        file.writelines(paced(csv_pieces(header, rows), checkpoint))


def csv_pieces(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """Yields a CSV file's bytes, a few rows at a time.

    Pass numbers as numbers: a string is text, and is kept from turning into a formula.
    """
    lines = chain([header], rows)
    yield "\ufeff".encode()  # Without this mark, Korean Excel reads UTF-8 as cp949.
    while some := list(islice(lines, max(1, CELLS_AT_A_TIME // len(header)))):
        yield "".join(",".join(map(csv_cell, line)) + "\r\n" for line in some).encode(errors="replace")


def csv_cell(cell: object) -> str:
    """Returns one CSV cell, quoted if need be, with no part that could become a formula.

    Where Excel splits at semicolons, it starts a cell after each one, inside quotes too.
    """
    text = spreadsheet_text(cell)
    if isinstance(cell, str) and SPECIAL.search(text):
        return '"' + FORMULA_INSIDE.sub("'", text).replace('"', '""') + '"'
    return text


def spreadsheet_text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(float(cell)) if math.isfinite(cell) else ""
    if isinstance(cell, str):
        return "'" + cell if cell.lstrip().startswith(FORMULA_STARTS) else cell
    return "" if cell is None else str(cell)


def export_history(
    path: Path, trace: Trace, checkpoint: Checkpoint = no_checkpoint, progress: Progress | None = None
) -> None:
    """Writes J and the parameters of every step.

    The headers are not translated, as programs look for them. Where J would take minutes, as after many
    small batches of a large table, it is left empty at most steps.
    """
    problem = trace.problem
    names = [unicodedata.normalize("NFKC", name) for name in problem.names]
    is_scaled = has_rows(problem) and problem.data.spec.scaled
    excess = trace.steps * problem.cost.size / MOST_NUMBERS_FOR_COSTS if trace.update.cost_stride > 1 else 0
    stride = 10 ** math.ceil(math.log10(max(excess, 1)))

    def costs(part: slice, thetas: Floats) -> Floats:
        if stride == 1:
            return trace.exact_costs(part, checkpoint)
        steps, found = part.start + np.arange(len(thetas)), np.full(len(thetas), np.nan)
        if (is_wanted := (steps % stride == 0) | (steps <= PLAIN_STEPS) | (steps == trace.steps)).any():
            found[is_wanted] = trace.update.costs_at(thetas[is_wanted], checkpoint)
        return found

    def rows() -> Iterator[list[float]]:
        for part in blocks(trace.steps + 1, max(1, CELLS_AT_A_TIME // len(names))):
            if progress:
                progress(part.start / (trace.steps + 1))
            thetas = trace.thetas[part]
            with np.errstate(all="ignore"):
                columns = [costs(part, thetas), problem.values_of(thetas)]
            if is_scaled:
                columns.append(thetas)
            yield from np.column_stack([part.start + np.arange(len(thetas)), *columns]).tolist()

    scaled_names = [f"{name}_scaled" for name in names] if is_scaled else []
    write_csv(path, ["step", "J", *names, *scaled_names], rows(), checkpoint)


def export_predictions(
    path: Path,
    problem: Fit,
    theta: Floats,
    threshold: float = 0.5,
    checkpoint: Checkpoint = no_checkpoint,
    progress: Progress | None = None,
) -> None:
    """Writes the whole table, with a prediction for each row that has its inputs, even if it has no y."""
    table, spec = problem.data.table, problem.data.spec
    assert spec.y is not None
    target = table.columns[spec.y].name
    *inputs, y = numbers_of_all_rows(table, spec, problem.data.selection)
    added = [_("predicted {column}").format(column=target), _("residual (y − f)")]
    if spec.has_classes:
        labels = problem.data.selection.codings[-1].labels
        added = [*(f"P({target} = {label})" for label in labels[1 if spec.has_threshold else 0 :]), added[0]]
    about_rows = [_row_uses(problem), *([_row_edits(table)] if table.edited_count else [])]

    def predictions(part: slice) -> list[list[object]]:
        with np.errstate(all="ignore"):
            z = problem.data.predictor.scores(theta, np.array([values[part] for values in inputs]))
            if not spec.has_classes:
                return [z.tolist(), (y[part] - z).tolist()]
            probabilities = np.atleast_2d(problem.data.loss.link.predictions(z))
            classes = zip(spec.target.predicted_classes(z, threshold).tolist(), probabilities[0], strict=True)
            return [
                *probabilities.tolist(),
                [None if math.isnan(f) else label_value(labels[k]) for k, f in classes],
            ]

    def rows() -> Iterator[Iterable[object]]:
        for part in blocks(table.row_count, max(1, 4 * CELLS_AT_A_TIME // len(table.columns))):
            if progress:
                progress(part.start / table.row_count)
            cells = [column_cells(column, part) for column in table.columns]
            about = [column_cells(column, part) for column in about_rows]
            yield from zip(*cells, *predictions(part), *about, strict=True)

    header = [*(column.label for column in table.columns), *added, *(column.name for column in about_rows)]
    write_csv(path, header, rows(), checkpoint)


def _row_edits(table: Table) -> Column:
    counts = np.zeros(table.row_count)
    for column in table.columns:
        counts += 0 if column.edited is None else column.edited
    return Column(_("cells edited"), counts)


def _row_uses(problem: Fit) -> Column:
    selection, count = problem.data.selection, problem.data.table.row_count
    codes = np.where(problem.data.table.excluded, 0, 4).astype(np.int32)
    codes[selection.training.indices], codes[selection.test.indices], codes[selection.left_out] = 1, 2, 3
    codes[selection.validation.indices] = 5
    words = (
        _("excluded"),
        _("training"),
        _("test"),
        _("left out"),
        _("outside the condition"),
        _("validation"),
    )
    return Column(_("use of the row"), np.broadcast_to(np.nan, count), codes, words)


def column_cells(column: Column, part: slice | Indices) -> list[object]:
    cells = column.values[part].tolist()
    if column.is_date:
        cells = [None if math.isnan(days) else date_text(days) for days in cells]
    if column.codes is None:
        return list(cells)
    codes = column.codes[part].tolist()
    return [cell if code < 0 else column.words[code] for cell, code in zip(cells, codes, strict=True)]
