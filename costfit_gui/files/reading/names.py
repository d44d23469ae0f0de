"""Gives every column a name of its own, and its unit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise

from costfit_gui.files.reading.layout import Layout
from costfit_gui.files.reading.options import Note
from costfit_gui.files.reading.vocabulary import inside_brackets, is_missing
from costfit_gui.words.language import UserError, _


def names_and_units(layout: Layout, separator: str | None, notes: list[Note]) -> list[tuple[str, str]]:
    """As the file has them: a name can be empty or repeated."""
    if layout.header is None:
        return [("", "")] * layout.width
    shift = _shift(layout, separator, notes)
    names = [_tidy(layout.header.cell(i)) for i in range(layout.width)]
    if layout.groups:
        names = _with_groups(names, [_tidy(layout.groups.cell(i)) for i in range(layout.width)])
    units = [_tidy(layout.units.cell(i)) if layout.units else "" for i in range(layout.width)]
    units = [unit if (inside := inside_brackets(unit)) is None else inside for unit in units]
    pairs = [(name, "" if is_missing(unit) else unit) for name, unit in zip(names, units, strict=True)]
    return ([("", "")] * shift + pairs)[: layout.width]


def distinct(names: list[str], notes: list[Note]) -> list[str]:
    reserved = {name.casefold() for name in names}
    taken: set[str] = set()
    result = []
    for index, name in enumerate(names):
        # Not translated: commands and scripts refer to columns by name.
        new = stem = name or f"column {index + 1}"
        copy = 1
        while new.casefold() in taken or (new != name and new.casefold() in reserved):
            copy += 1
            new = f"{stem} ({copy})"
        if name and new != name:
            text = _("Another column is already called “{name}”, so this one is “{new}”.")
            notes.append(Note(text.format(name=name, new=new), index))
        taken.add(new.casefold())
        result.append(new)
    return result


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*", " ", name.removeprefix("# ")).strip())


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """In a header of two rows, the upper one fills the gaps and tells repeated names apart."""
    if not any(groups[1:]):
        return names
    counts = Counter(names)
    spans: Iterable[str] = accumulate(groups, lambda left, group: group or left)
    return [
        f"{span} {name}".strip() if name and counts[name] > 1 and span != name else name or group
        for name, group, span in zip(names, groups, spans, strict=True)
    ]


def _shift(layout: Layout, separator: str | None, notes: list[Note]) -> int:
    """1 if the header leaves out a first column of row names, as R and pandas do."""
    header = layout.header
    rows = [row for row in layout.data if len(row.cells) == layout.pattern.length]
    if header is None or 2 * sum(row.length > len(header.cells) for row in rows) <= len(rows):
        return 0
    counts = {"line": header.line, "names": len(header.cells), "cells": max(row.length for row in rows)}
    labels = [row.cells[0] for row in rows]
    is_numbered = labels[0] in "01" and all(label.isdecimal() and len(label) < 10 for label in labels)
    is_numbered = is_numbered and all(int(upper) < int(lower) for upper, lower in pairwise(labels))
    is_labelled = 0 not in layout.pattern.numeric and len(set(labels)) == len(labels)
    if counts["cells"] == counts["names"] + 1 and (is_numbered or is_labelled):
        notes.append(Note(_("The header is one name short, so the first column was taken for row names.")))
        return 1
    if separator == "," and all(
        any(a.isdecimal() and b[:1].isdecimal() for a, b in pairwise(cell.lstrip("-") for cell in row.cells))
        for row in rows
    ):
        raise UserError(
            _(
                "The header on line {line} has {names} names, but the rows have {cells} cells. "
                "If commas stand inside numbers, put those numbers in quotes or separate them with semicolons."
            ).format(**counts)
        )
    text = _("The header on line {line} has {names} names for {cells} columns. The first columns got them.")
    notes.append(Note(text.format(**counts)))
    return 0
