"""The tables and sentences that describe the columns and their correlations."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from costfit_gui.core.arrays import Flags
from costfit_gui.core.data.correlations import Correlations
from costfit_gui.core.data.summary import MOST_BINS, ColumnSummary, NumberSummary, WordSummary
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.data.times import DAY, is_clock
from costfit_gui.core.digits import last_digit, shown, shown_to
from costfit_gui.words.cells import clock_text, date_text, number_text
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.sheets import Entry, Sheet, headings

NO_VALUE = "—"
MOST_LISTED_WORDS = 30
MOST_MATRIX_COLUMNS = 100


def rows_sentence(table: Table, where: str, rows: Flags) -> str:
    """Returns which rows are counted, and why the others are not."""
    count, excluded = int(np.count_nonzero(rows)), int(np.count_nonzero(table.excluded))
    sentences = [_("These statistics use {count:,} of {total:,} rows.").format(count=count, total=len(rows))]
    if excluded:
        text = ngettext("{count:,} row is excluded.", "{count:,} rows are excluded.", excluded)
        sentences.append(text.format(count=excluded))
    if where:
        sentences.append(_("Only rows where {condition} are counted.").format(condition=where))
    return " ".join(sentences)


def summary_sheet(
    table: Table, summaries: Sequence[ColumnSummary], row_count: int, are_samples: Sequence[bool]
) -> Sheet:
    """Returns a row for each column. It has one SD for each of `are_samples`: by m − 1 if True, else by m."""
    sds = [_("SD (m − 1)") if is_sample else _("SD (m)") for is_sample in are_samples]
    titles = _("Mean"), *sds, _("Least"), _("Median"), _("Greatest")
    rows = [headings(_("Column"), _("Count"), *titles, _("Histogram"))]
    for column, summary in zip(table.columns, summaries, strict=True):
        why = _("{count:,} of the {total:,} counted rows have a usable value in this column.")
        count = Entry(f"{summary.count:,}", why.format(count=summary.count, total=row_count), is_number=True)
        is_numbers = isinstance(summary, NumberSummary)
        numbers = headings(*[""] * len(titles))
        if isinstance(summary, NumberSummary):
            numbers = _statistics(column, summary, are_samples)
        histogram = Entry(
            "", "" if is_numbers else _("The commonest word is first."), counts=summary.counts[:MOST_BINS]
        )
        rows.append((Entry(_one_line(column.label)), count, *numbers, histogram))
    return Sheet(tuple(rows))


def _statistics(column: Column, summary: NumberSummary, are_samples: Sequence[bool]) -> tuple[Entry, ...]:
    sample, population = (_sd_text(column, sd) for sd in (summary.sample_sd, summary.population_sd))
    why = _("The SD is {sample} if it divides by m − 1, and {population} if it divides by m.")
    why = why.format(sample=sample, population=population)
    if summary.count == 1:
        why = _("One value has no SD that divides by m − 1. Dividing by m gives 0.")
    mean, *others = (
        _value_entry(column, summary, value)
        for value in (summary.mean, summary.least, summary.median, summary.greatest)
    )
    return (
        mean,
        *(Entry(sample if each else population, why, is_number=True) for each in are_samples),
        *others,
    )


def _sd_text(column: Column, sd: float | None) -> str:
    if sd is None:
        return NO_VALUE
    if column.is_date:
        return _("{number} days").format(number=shown(sd))
    return f"{shown(sd)} s" if column.is_time else shown(sd)


def _value_entry(column: Column, summary: NumberSummary, value: float) -> Entry:
    if column.is_date:
        moment = math.floor(value) if summary.is_whole else value - math.remainder(value, 1 / DAY)
        return Entry(date_text(moment), date_text(value), is_number=True)
    if is_clock(column):
        return Entry(clock_text(round(value, 0)), clock_text(value), is_number=True)
    # The usual five digits would show every statistic of 1e9 ± 0.1 as the same number.
    hides_spread = summary.population_sd < 10 * last_digit(np.array(value))
    text = shown_to(value, summary.population_sd) if hides_spread else shown(value)
    return Entry(text, number_text(value), is_number=True)


def word_counts(summary: WordSummary) -> list[tuple[str, int]]:
    """Returns the commonest words with their counts, and then all the others as one."""
    listed = list(zip(map(_one_line, summary.words[:MOST_LISTED_WORDS]), summary.counts, strict=False))
    if others := summary.counts[MOST_LISTED_WORDS:]:
        text = ngettext("({count:,} other word)", "({count:,} other words)", len(others))
        listed.append((text.format(count=len(others)), sum(others)))
    return listed


def word_sheet(columns: Iterable[tuple[Column, ColumnSummary]]) -> Sheet:
    """Returns how often each word occurs, in those of the columns that hold words."""
    rows = [
        (
            *headings(_one_line(column.label), word),
            Entry(f"{count:,}", is_number=True),
            Entry(shown(100 * count / summary.count, 3), is_number=True),
        )
        for column, summary in columns
        if isinstance(summary, WordSummary)
        for word, count in word_counts(summary)
    ]
    return Sheet((headings(_("Column"), _("Word"), _("Count"), _("Share (%)")), *rows) if rows else ())


def correlated_names(table: Table, found: Correlations) -> list[str]:
    """Returns each column's name, and for a column of two words also the word that counts as 1."""
    return [
        _one_line(f"{table.columns[index].name} ({one} = 1)" if one else table.columns[index].name)
        for index, one in zip(found.columns, found.ones, strict=True)
    ]


def r_text(r: float, decimals: int = 4) -> str:
    return NO_VALUE if math.isnan(r) else f"{r:z.{decimals}f}".replace("-", "−")


def pair_sentence(names: Sequence[str], found: Correlations, first: int, second: int) -> str:
    r, count = float(found.r[first, second]), int(found.counts[first, second])
    if count < 2:
        text = _(
            "The correlation of “{first}” and “{second}” is not defined, because fewer than two rows have a "
            "value in both."
        )
    elif math.isnan(r):
        text = _(
            "The correlation of “{first}” and “{second}” is not defined, because one of them is constant in "
            "the rows that have both."
        )
    else:
        text = _("r is {r} over {count:,} rows for “{first}” and “{second}”.")
    return text.format(first=names[first], second=names[second], r=r_text(r), count=count)


def correlation_sheet(names: Sequence[str], found: Correlations) -> Sheet:
    """Returns the matrix of r or, if that is too large to read, the strongest pairs."""
    if len(names) > MOST_MATRIX_COLUMNS:
        return pair_sheet(names, found)
    rows = (
        (Entry(name), *(Entry(r_text(r), is_number=True) for r in row))
        for name, row in zip(names, found.r.tolist(), strict=True)
    )
    return Sheet((headings("r", *names), *rows))


def pair_sheet(names: Sequence[str], found: Correlations) -> Sheet:
    rows = (
        (
            *headings(names[first], names[second]),
            Entry(r_text(found.r[first, second]), is_number=True),
            Entry(f"{found.counts[first, second]:,}", is_number=True),
        )
        for first, second in found.strongest
    )
    return Sheet((headings(_("Strongest pairs"), "", "r", _("Rows")), *rows))


def no_correlations_sentence() -> str:
    return _("Correlations need two columns with numbers in the counted rows.")


def _one_line(text: str) -> str:
    return " ".join(text.split())
