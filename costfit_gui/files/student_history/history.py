"""Reads the history of a student's own run: a table, a printed list, or the lines that a loop printed."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.checking.history import History, Series
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.tolerances import TINY
from costfit_gui.files.student_history.printed import (
    PLAIN_NUMBER,
    STEP,
    Name,
    as_one_list,
    list_as_lines,
    name_of,
    printed_records,
    without_wrappers,
)
from costfit_gui.files.tables import ReadOptions, read_table, read_text
from costfit_gui.files.tables.formats.text import encoding_of
from costfit_gui.words.language import UserError, _

MAX_BYTES = 32_000_000
SAMPLED_CHARACTERS = 100_000
SAMPLED_NUMBERS = 200

_OVERFLOW = re.compile(r"[-+]?(?:inf(?:inity)?|∞|nan)|#num!|#value!")


Roles = Mapping[str, str] | None
"""This maps a column's label to the role that the user gave it."""


def read_history(path: Path, checkpoint: Checkpoint = no_checkpoint, roles: Roles = None) -> History:
    with suppress(OSError):  # The table reader will say what is wrong.
        if path.stat().st_size > MAX_BYTES:
            raise UserError(
                _("“{file}” is longer than 32 MB: give only its first part.").format(file=path.name)
            )
    try:
        text = _text_of(path, checkpoint)
    except (UserError, OSError):
        text = None  # It is a workbook, or the table reader will say what is wrong with it.
    table = read_table(path, checkpoint=checkpoint).table if text is None else None
    try:
        return _of_table(table, "", roles) if table else parse_history(text or "", checkpoint, roles)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None


def _text_of(path: Path, checkpoint: Checkpoint) -> str | None:
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods") or not path.is_file():
        return None
    with path.open("rb") as file:
        encoding = encoding_of(file, checkpoint)
    return path.read_text(encoding, errors="replace")


def parse_history(text: str, checkpoint: Checkpoint = no_checkpoint, roles: Roles = None) -> History:
    if len(text) > MAX_BYTES:
        raise UserError(_("The history is longer than 32 MB: give only its first part."))
    text = without_wrappers(unicodedata.normalize("NFKC", text).lower().replace("−", "-")).strip(
        "\ufeff \r\n"
    )
    if not re.search(r"\d", text):
        raise UserError(_("The history has no numbers."))
    if re.search(r"(?<=[\s,])\.\.\.(?=[\s,])", text) and text.startswith("["):
        raise UserError(_("The list is shortened with “...”: print all of it, or only its first part."))
    text = as_one_list(text)
    records, is_final = printed_records(text, checkpoint)
    if records:
        columns = {label: np.array([record[label] for record in records]) for label in records[0]}
        overflowed = {label: np.where(np.isnan(values), np.inf, values) for label, values in columns.items()}
        return replace(_of_columns(overflowed, text, roles), is_final=is_final)
    if listing := re.fullmatch(r"(?:[\w ]+[:=]\s*)?(\[[^a-dgh]*\])[\s,)]*", text):
        text = list_as_lines(listing[1])
    options = ReadOptions(";", ",") if _has_decimal_commas(text[:SAMPLED_CHARACTERS]) else ReadOptions()
    reading = read_text(text, options, checkpoint)
    return _of_table(reading.table, text.replace(",", ".") if reading.options.decimal == "," else text, roles)


def _has_decimal_commas(text: str) -> bool:
    """Returns whether the text is one column of numbers with decimal commas.

    2,333 above 0,470 is one column, since step numbers would not go down.
    """
    whole_parts = [int(part) for part in re.findall(r"(?m)^(-?\d{1,9}),\d*\r?$", text)]
    return len(whole_parts) == text.count(",") and any(a >= b for a, b in pairwise(whole_parts))


def _of_table(table: Table, text: str, roles: Roles) -> History:
    columns = {}
    for place, column in enumerate(table.columns, 1):
        is_unnamed = re.fullmatch(r"(?i)\D+ \d+", column.name) and not name_of(column.name)
        columns[f"#{place}" if is_unnamed else column.name] = _numbers(column)
    filled = {label: values for label, values in columns.items() if not np.isnan(values).all()}
    return _of_columns(filled, text, roles)


def _names(columns: dict[str, Floats], roles: Roles) -> dict[str, Name | None]:
    """Gives each column its role, or None.

    Each role but a weight's goes to the first column that claims it.
    """
    names: dict[str, Name | None] = {}
    chosen = {label.lower(): role for label, role in (roles or {}).items()}
    for place, (label, values) in enumerate(columns.items()):
        name = name_of(label)
        is_repeat = label.endswith("_scaled") and name in names.values()  # As in costfit's own export.
        if role := chosen.get(label.lower(), "aside" if is_repeat else ""):
            name = name if name and name[0] == role else (role, place if role == "weight" else 0)
        elif name and name[0] != "aside":
            is_taken = name in names.values() or (name[0] != "weight" and name[0] in chosen.values())
            is_false_step = name == STEP and len(label) == 1 and not _counts_up(values)
            if is_taken or is_false_step or (label == "m" and "w" in columns and _is_row_count(values)):
                name = None
        names[label] = name
    first, *others = columns
    if others and STEP not in names.values():
        last = columns[others[-1]]
        if names[first] is None and _counts_up(columns[first]):
            names[first] = STEP
        elif names[others[-1]] is None and len(last) > 2 and _counts_up(last):
            names[others[-1]] = STEP
    return names


def _numbers(column: Column) -> Floats:
    """Returns the column's values, with infinity where a number overflowed and NaN where there is none."""
    if column.codes is None:
        return column.values
    is_overflow = np.array([*(bool(_OVERFLOW.fullmatch(word.lower())) for word in column.words), False])
    return np.where(is_overflow[column.codes], np.inf, column.values)


def _is_row_count(values: Floats) -> bool:
    """Returns whether the column repeats one whole number above 1, as the number of rows m does."""
    return len(values) > 1 and len(np.unique(values)) == 1 and values[0] > 1 and values[0].is_integer()


def _counts_up(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    is_whole = (values >= 0) & (values < 2**53) & (values == np.floor(values))
    return bool(is_whole.all() and np.all(np.diff(values) > 0))


def _of_columns(every: dict[str, Floats], text: str, roles: Roles) -> History:
    names = _names(every, roles) if every else {}
    step_label = next((label for label, name in names.items() if name == STEP), "")
    asides = tuple(label for label, name in names.items() if name and name[0] == "aside")
    steps = every.get(step_label)
    columns = {label: every[label] for label in names if label not in (step_label, *asides)}
    rows = np.logical_or.reduce([~np.isnan(values) for values in columns.values()])
    if steps is not None:
        rows = rows & ~np.isnan(steps)
    columns = {label: values[rows] for label, values in columns.items()}
    if not any(np.isfinite(values).any() for values in columns.values()):
        raise UserError(_("The history has no values of J, w or b. Print at least one of them at each step."))
    if steps is not None and not _counts_up(steps[rows]):
        raise UserError(_("The step numbers must be whole and go up: give one run at a time."))
    spellings = _spellings(text)
    halves = {name: _rounding_errors(values, spellings) for name, values in columns.items()}
    finest = min(float(half.min()) for half in halves.values())
    series = {}
    for name, values in columns.items():
        # A column of 0 or 0.0 says nothing about its precision.
        half = finest if not values.any() and halves[name][0] > 0.01 else halves[name]
        series[name] = Series(values, np.where(np.isnan(values), np.inf, half), name)
    named = {name: series[label] for label, name in names.items() if name and label in series}
    rest = tuple(each for label, each in series.items() if names[label] is None)
    return History(
        row_count=int(rows.sum()),
        labels=None if steps is None else steps[rows].astype(np.int64),
        cost=named.get(("cost", 0)),
        weights=tuple(named[name] for name in sorted(named) if name[0] == "weight"),
        bias=named.get(("bias", 0)),
        unnamed=() if named else rest,
        others=tuple(
            each for each in rest if named and (len(np.unique(each.values)) > 1 or len(each.values) == 1)
        ),
        step_label=step_label,
        asides=asides,
    )


def _spellings(text: str) -> dict[float, str]:
    """Maps the text's first numbers to how they were written, as 0.2000 is more precise than 0.2.

    The shortest spelling wins.
    """
    tokens = PLAIN_NUMBER.findall(text[:SAMPLED_CHARACTERS])
    return {float(token): token for token in sorted(tokens, key=len, reverse=True)}


def _rounding_errors(values: Floats, spellings: dict[float, str]) -> Floats:
    """Returns each value's largest rounding error, which is half a unit in its last printed digit.

    A column has a fixed number of decimals or of significant digits. The coarser of the two holds.
    """
    finite = values[np.isfinite(values)]
    sample = np.append(
        finite[:SAMPLED_NUMBERS], finite[np.argsort(np.abs(finite))[:SAMPLED_NUMBERS]]
    ).tolist()
    written = [Decimal(spellings.get(value) or repr(value).removesuffix(".0")).as_tuple() for value in sample]
    last_place = min((int(number.exponent) for number in written), default=0)
    digits = max((len(number.digits) for number in written), default=1)
    sizes = np.maximum(np.abs(np.nan_to_num(values, posinf=0, neginf=0)), TINY)
    halves: Floats = 0.5 * 10.0 ** np.clip(np.floor(np.log10(sizes)) - digits + 1, min(last_place, 308), 308)
    return halves
