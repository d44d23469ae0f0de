"""Gives the label at the head of a group to the rows below it."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.data.table import NO_WORD, Column
from costfit_gui.files.tables.options import Note, ReadOptions
from costfit_gui.words.language import _


def with_labels_filled(columns: list[Column], options: ReadOptions, notes: list[Note]) -> list[Column]:
    """Fills each group's label down into the empty cells below it, in the leading columns of words.

    A column is filled only if each label stands once within its group of the column before.
    """
    columns, rows = list(columns), np.arange(len(columns[0].values))
    group_starts = np.zeros_like(rows)
    for index, column in enumerate(columns[:-1] if options.fill is not False else []):
        if column.codes is None or column.unclear_dates or not np.isnan(column.values).all():
            break
        heads = np.flatnonzero(column.codes != NO_WORD)
        if not (column.codes[0] != NO_WORD and 1 < len(heads) <= 2 * len(rows) / 3):
            break
        if len(np.unique(group_starts[heads] * len(column.words) + column.codes[heads])) < len(heads):
            break
        group_starts = np.maximum.accumulate(np.where(column.codes != NO_WORD, rows, group_starts))
        columns[index] = replace(column, codes=column.codes[group_starts], is_filled_down=True)
        text = _(
            "In “{name}”, each label is written only once, so it was copied into the empty cells below it."
        )
        notes.append(
            Note(text.format(name=column.name), None, replace(options, fill=False), _("Leave them empty"))
        )
    return columns
