"""Takes out the rows that sum up others. A label is not enough: Min is a name, and Average a grade."""

from collections import Counter
from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.data.table import NO_WORD, Column
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.files.tables.options import Note
from costfit_gui.files.tables.vocabulary import is_statistic, is_total
from costfit_gui.words.language import _, ngettext

LABEL_COLUMNS = 3
MAX_LABELLED_ROWS = 5_000
CHECKED_COLUMNS = 20
TOTAL_TOLERANCE = 1e-9
"""A spreadsheet's total may differ from ours by this share of its size, as it adds and rounds otherwise."""


def without_totals(columns: list[Column], notes: list[Note], checkpoint: Checkpoint) -> list[Column]:
    numeric = [c.values for c in columns if not c.is_date and _is_mostly_numbers(c)][:CHECKED_COLUMNS]
    row_count = len(columns[0].values)
    if not numeric or row_count < 3:
        return columns
    with np.errstate(all="ignore"):
        labels = _labelled_rows(columns, checkpoint)
        totals = _labelled_totals(labels, numeric, notes, checkpoint) if labels else []
        left = [str(labels[row].cell(row)) for row in sorted(labels.keys() - totals)]
        if repeated := [word for word, count in Counter(left).items() if count > 1 and is_total(word)]:
            text = _(
                "{count:,} rows are labelled “{label}”, and stay in the table. "
                "If they are totals of other rows, leave them out with a condition."
            )
            notes.append(Note(text.format(count=left.count(repeated[0]), label=repeated[0])))
        if totals:
            text = ngettext(
                "The row “{label}” summarises other rows and was skipped.",
                "{count:,} rows, such as “{label}”, summarise other rows and were skipped.",
                len(totals),
            )
            notes.append(Note(text.format(count=len(totals), label=labels[totals[0]].cell(totals[0]))))
        else:
            totals = _unlabelled_totals(columns[0], numeric, notes, checkpoint)
    if not totals or len(totals) == row_count:
        return columns
    return [_without_rows(column, totals, checkpoint) for column in columns]


def _is_mostly_numbers(column: Column) -> bool:
    words = 0 if column.codes is None else np.count_nonzero(column.codes != NO_WORD)
    return bool(np.count_nonzero(~np.isnan(column.values)) > words)


def _labelled_rows(columns: list[Column], checkpoint: Checkpoint) -> dict[int, Column]:
    """Maps each row that has a word such as Total before its first number to the column of that word."""
    labels: dict[int, Column] = {}
    for index, column in enumerate(columns[:LABEL_COLUMNS]):
        checkpoint()
        # Words are numbered as they first appear, and labels first appear near the top or the bottom.
        every = range(len(column.words))
        ends = {*every[:1_000], *every[-1_000:]}
        codes = [code for code in ends if is_total(word := column.words[code]) or is_statistic(word)]
        if codes and column.codes is not None:
            rows = np.flatnonzero(np.isin(column.codes, codes))[-MAX_LABELLED_ROWS:]
            for row in rows.tolist():
                if all(np.isnan(left.values[row]) for left in columns[:index]):
                    labels.setdefault(row, column)
    return dict(sorted(labels.items()))


def _labelled_totals(
    labels: dict[int, Column], numeric: list[Floats], notes: list[Note], checkpoint: Checkpoint
) -> list[int]:
    row_count = len(numeric[0])
    is_data = np.ones(row_count, np.bool_)
    is_data[list(labels)] = False
    last_data = row_count - 1 - int(np.argmax(is_data[::-1]))
    words = [str(column.cell(row)) for row, column in labels.items()]
    among_data = {word for row, word in zip(labels, words, strict=True) if row < last_data}
    among_numbers = {column: _is_mostly_numbers(column) for column in set(labels.values())}
    summaries = [_summaries(values, is_data, checkpoint) for values in numeric]
    edges = [-1, *labels, row_count]
    totals: list[int] = []
    for index, (row, word) in enumerate(zip(labels, words, strict=True)):
        checkpoint()
        is_footer = row > last_data and word not in among_data
        blocks = (slice(edges[index] + 1, row), slice(row + 1, edges[index + 2]))
        if among_numbers[labels[row]] or (is_footer and (is_total(word) or row - 1 in totals[-1:])):
            totals.append(row)
        elif is_total(word):
            sums = [
                [*summary[:1], *(np.nansum(values[block]) for block in blocks if len(values[block]))]
                for values, summary in zip(numeric, summaries, strict=True)
            ]
            if _agrees(row, numeric, sums):
                totals.append(row)
        elif is_footer and _agrees(row, numeric, summaries):
            totals.append(row)
        if row not in totals[-1:] and words.count(word) == 1 and (is_footer or is_total(word)):
            text = _(
                "The row “{label}” does not summarise the others, so it was kept. "
                "Exclude it if it is not data."
            )
            notes.append(Note(text.format(label=word)))
    return totals


def _summaries(values: Floats, is_data: Flags, checkpoint: Checkpoint) -> list[float]:
    """Returns the column's sum, and then the other statistics that a spreadsheet puts under a column."""
    checkpoint()
    data = values[is_data & ~np.isnan(values)]
    if len(data) < 2:
        return []
    statistics = (
        data.sum(),
        data.mean(),
        np.median(data),
        data.min(),
        data.max(),
        data.std(),
        data.std(ddof=1),
    )
    return [*map(float, statistics), len(data)]


def _agrees(row: int, numeric: list[Floats], expected: list[list[float]]) -> bool:
    """Returns whether most of the row's numbers are among those expected, as far as their digits go."""
    hits = [
        any(abs(value - other) <= _rounding(value) for other in others)
        for values, others in zip(numeric, expected, strict=True)
        if not np.isnan(value := float(values[row]))
    ]
    return 2 * sum(hits) > len(hits)


def _rounding(value: float) -> float:
    decimals = len(np.format_float_positional(value).partition(".")[2])
    return max(0.5 * 10.0**-decimals, TOTAL_TOLERANCE * abs(value))


def _unlabelled_totals(
    first: Column, numeric: list[Floats], notes: list[Note], checkpoint: Checkpoint
) -> list[int]:
    """Returns the last row if it is clearly the sum of the others, or the last two if sum and mean."""
    last = len(first.values) - 1
    has_means = _agrees(last, numeric, [[values[last - 1] / (last - 1)] for values in numeric])
    for row in (last, last - 1) if has_means else (last,):
        summed = _shares_of_sum([values[: row + 1] for values in numeric], checkpoint)
        lacks_label = first.cell(row) is None and first.cell(row - 1) is not None
        # In 1, 2, 3, 6 the last is a sum by chance, and so it is in every multiple of that column.
        is_repeated = any(not np.allclose(shares, summed[0], equal_nan=True) for shares in summed[1:])
        if summed and (lacks_label or (is_repeated and row >= 3)):
            text = ngettext(
                "The last row summarises the rows above it and was skipped.",
                "The last {count} rows summarise the rows above them and were skipped.",
                last - row + 1,
            )
            notes.append(Note(text.format(count=last - row + 1)))
            return list(range(row, last + 1))
        if summed and row == last >= 4:
            notes.append(
                Note(_("The last row equals the sum of the rows above it. Exclude it if it is not data."))
            )
    return []


def _shares_of_sum(numeric: list[Floats], checkpoint: Checkpoint) -> list[Floats]:
    """Divides each column by its last number, or returns [] unless every last number is its column's sum.

    Columns that sum trivially are left out.
    """
    shares = []
    for values in paced(numeric, checkpoint):
        if not np.isnan(values[-1]):
            if not np.isclose(np.nansum(values[:-1]), values[-1], rtol=TOTAL_TOLERANCE, atol=0):
                return []
            if np.count_nonzero(np.nan_to_num(values)) > 2 and values[-1]:
                shares.append(values / values[-1])
    return shares


def _without_rows(column: Column, rows: list[int], checkpoint: Checkpoint) -> Column:
    checkpoint()
    values = np.delete(column.values, rows)
    if column.codes is None:
        return replace(column, values=values)
    # Words that only those rows had must go too, or two classes would look like three.
    codes = np.delete(column.codes, rows)
    words = list(column.words)
    gone = np.setdiff1d(column.codes[rows], [NO_WORD])
    gone = gone[~np.isin(gone, codes)]
    for code in gone[::-1]:
        del words[code]
    codes -= np.searchsorted(gone, codes).astype(np.int32)
    return replace(column, values=values, codes=codes if words else None, words=tuple(words))
