"""Gives every column a name of its own, and its unit."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from costfit_gui.files.tables.options import Note, ReadOptions
from costfit_gui.files.tables.structure.blocks import Block
from costfit_gui.files.tables.structure.rows import Row
from costfit_gui.files.tables.vocabulary import inside_brackets, is_missing, tidy
from costfit_gui.words.language import UserError, _


def names_and_units(block: Block, options: ReadOptions, notes: list[Note]) -> list[tuple[str, str]]:
    """Returns each column's name and unit as the file has them, so a name can be empty or repeated."""
    width = block.width
    if block.top.header is None:
        if options.header_row is None and 0 in (first := block.data[0]).words:
            text = _(
                "Line {line} was read as data, not as a header, because it has numbers in place of names."
            )
            other = replace(options, header_row=first.line)
            notes.append(Note(text.format(line=first.line), None, other, _("Use it as the header")))
        return [("", "")] * width
    shift = _shift(block, options.separator, notes)
    names = [_one_line(block.top.header.cell(i)) for i in range(width)]
    names[0] = re.sub(r"^# +(?!of )", "", names[0])  # NumPy writes its header as a comment.
    names = _with_groups(names, [[_one_line(row.cell(i)) for i in range(width)] for row in block.top.groups])
    row = block.top.units
    if row and block.pattern.is_spaced and len(row.cells) != width:
        notes.append(Note(_("It is not clear which columns the units belong to, so they were left out.")))
        row = None
    units = [_one_line(row.cell(i)) if row else "" for i in range(width)]
    units = [unit if (inside := inside_brackets(unit)) is None else inside for unit in units]
    pairs = [(name, "" if is_missing(unit) else unit) for name, unit in zip(names, units, strict=True)]
    return ([("", "")] * shift + pairs)[:width]


def distinct(names: list[str], notes: list[Note]) -> list[str]:
    """Names the unnamed columns and numbers repeated names.

    T and t are two names, as they are in a formula.
    """
    reserved = {name.casefold() for name in names}
    taken: set[str] = set()
    result = []
    for index, name in enumerate(names):
        # Not translated: commands and scripts refer to columns by name.
        new = stem = name or f"column {index + 1}"
        copy = 1
        while new in taken or (new != name and new.casefold() in reserved):
            copy += 1
            new = f"{stem} ({copy})"
        if name and new != name:
            text = _("Another column is already called “{name}”, so this one is “{new}”.")
            notes.append(Note(text.format(name=name, new=new), index))
        taken.add(new)
        result.append(new)
    return result


def _one_line(name: str) -> str:
    return tidy(" ".join(filter(None, map(str.strip, name.splitlines()))))


def _with_groups(names: list[str], levels: list[list[str]]) -> list[str]:
    """Joins a header of several rows into names. The upper rows fill gaps and tell repeated names apart."""
    counts, paths = Counter(names), [[name] if name else [] for name in names]
    for groups in levels:
        is_title_or_setting = not any(groups[1 if len(counts) < len(names) else 2 :])
        if is_title_or_setting:
            break
        spans: Iterable[str] = accumulate(groups, lambda left, group: group or left)
        for name, path, group, span in zip(names, paths, groups, spans, strict=True):
            upper = span if path and counts[name] > 1 else "" if path else group
            if upper and upper not in path:
                path.insert(0, upper)
    return [" ".join(path) for path in paths]


def _shift(block: Block, separator: str | None, notes: list[Note]) -> int:
    """Returns 1 if the header leaves out a first column of row names, as R and pandas do, and otherwise 0."""
    header = block.top.header
    rows = [row for row in block.data if len(row.cells) == block.pattern.length]
    if header is None or 2 * sum(row.length > len(header.cells) for row in rows) <= len(rows):
        return 0
    counts = {"line": header.line, "names": len(header.cells), "cells": max(row.length for row in rows)}
    if counts["cells"] == counts["names"] + 1 and _starts_with_row_names(rows, separator):
        notes.append(
            Note(
                _(
                    "The header has one name fewer than there are columns, so the first column was read as "
                    "row names."
                )
            )
        )
        return 1
    if separator == "," and all(re.search(r"\d,\d", ",".join(row.cells)) for row in rows):
        raise UserError(
            _(
                "The header on line {line} has {names} names, but the rows have {cells} cells. "
                "If the numbers contain commas, put them in quotes, or separate the cells with semicolons."
            ).format(**counts)
        )
    text = _(
        "The header on line {line} has {names} names for {cells} columns. "
        "The names were given to the first columns."
    )
    notes.append(Note(text.format(**counts)))
    return 0


def _starts_with_row_names(rows: list[Row], separator: str | None) -> bool:
    labels = [row.cells[0] for row in rows]
    if len(set(labels)) < len(labels):
        return False
    if not any(0 in row.values for row in rows):
        return True
    if separator != ",":
        return all(label.isdecimal() for label in labels)
    # 1,416 and 2,104 start with 1 and 2 as well, so between commas only a longer count will do.
    return len(labels) > 3 and labels == [str(number) for number in range(1, len(labels) + 1)]
