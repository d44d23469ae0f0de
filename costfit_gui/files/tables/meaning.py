"""Turns gathered cells into a column of numbers or dates, and says what was reinterpreted on the way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from costfit_gui.core.data.table import NO_WORD, Column
from costfit_gui.core.data.times import DAY
from costfit_gui.core.numerals import MARKS, plain, read_number, shape_of
from costfit_gui.files.tables.columns import RawColumn, file_marks, likely_mark
from costfit_gui.files.tables.dates import calendar_days, needs_order, read_times
from costfit_gui.files.tables.options import CLOCKS, Note, ReadOptions
from costfit_gui.files.tables.vocabulary import DATE_NAME, HOURS_FIRST, MINUTES_AND_SECONDS, MINUTES_FIRST
from costfit_gui.words.language import _


class Interpreter:
    """Converts a file's raw columns to numbers, dates or times, and adds a note for each guess."""

    def __init__(self, columns: Sequence[RawColumn], options: ReadOptions, notes: list[Note]) -> None:
        self._options, self._notes = options, notes
        self._settled = file_marks(columns)
        self.mark = options.decimal or likely_mark(columns, options.separator)
        self.clock = options.clock
        """This is how a time such as 0:30 was read, if a column left that open."""

    def column(self, raw: RawColumn, index: int, name: str, unit: str, missing_code: str | None) -> Column:
        if raw.holds_times:
            return self._times(raw, index, name, unit)
        if raw.holds_dates and not _are_fractions(raw, name):
            return self._dates(raw, index, name)
        column = raw.as_numbers(name, self.mark)
        if not raw.holds_numbers:
            return column
        self._note_doubt(raw, index, name)
        texts = []
        if raw.settling["."] and raw.settling[","]:
            texts.append(
                _("“{name}” mixes decimal points and decimal commas. Both were read as decimal marks.")
            )
        if raw.bracketed:
            texts.append(_("In “{name}”, numbers in brackets were read as negative."))
        if column.unit:
            texts.append(_("In “{name}”, “{unit}” was taken off the numbers and kept as their unit."))
        if len(raw.units) > 1 and column.words:
            texts.append(_("The cells of “{name}” do not all have the same unit, so some were kept as text."))
        if missing_code and (marked := _without_code(column, missing_code)):
            column = marked
            texts.append(
                _("In “{name}”, {code} is not a number: the file says that it marks a missing value.")
            )
        if DATE_NAME.search(name) and (days := _compact_dates(column)):
            column = days
            texts.append(_("In “{name}”, numbers such as 20240131 were read as dates."))
        self._notes += [
            Note(text.format(name=name, unit=column.unit, code=missing_code), index) for text in texts
        ]
        return column

    def _note_doubt(self, raw: RawColumn, index: int, name: str) -> None:
        is_korean = self._options.encoding == "cp949" and self.mark == "."  # Korea has no decimal comma.
        if raw.own_mark or not raw.doubtful or self._options.decimal or is_korean:
            return
        is_usual = self._settled == {self.mark} or (not self._settled and self._options.separator == ",")
        # A point is the decimal mark so often that taking it for anything else is always said.
        if is_usual and (set(raw.doubtful) == {self.mark} or (self._settled and self.mark == ".")):
            return
        other = MARKS.replace(self.mark, "")
        for cell in raw.distinct_cells():
            taken, offered = read_number(cell, self.mark), read_number(cell, other)
            if taken and offered and taken != offered:
                text = _("In “{name}”, {cell} was read as {taken:g}, but it could mean {offered:g}.")
                text = text.format(name=name, cell=cell, taken=taken[0], offered=offered[0])
                label = _("Read it as {offered:g}").format(offered=offered[0])
                self._notes.append(Note(text, index, replace(self._options, decimal=other), label))
                return

    def _times(self, raw: RawColumn, index: int, name: str, unit: str) -> Column:
        """Reads a column of times as seconds. A clock that passes midnight goes on counting."""
        cells = list(islice((cell for cell in map(plain, raw.distinct_cells()) if ":" in cell), 1000))
        heading, chosen = f"{name} {unit}", self._options.clock
        has_both_lengths = {1, 2} <= {cell.count(":") for cell in cells}
        shows_minutes = has_both_lengths or bool(MINUTES_FIRST.search(heading))
        is_minutes = chosen == CLOCKS[1] if chosen else shows_minutes
        doubtful = next((cell for cell in cells if re.fullmatch(r"-?\d+:\d\d", cell)), None)
        if doubtful and not (chosen or shows_minutes or HOURS_FIRST.search(heading)):
            self.clock = CLOCKS[0]
            self._offer_minutes(index, name, next((cell for cell in cells if cell.strip("0:")), doubtful))
        column, divisor = (
            raw.as_times(name, is_minutes),
            self._spreadsheet_divisor(cells, index, name, heading),
        )
        column = replace(column, values=column.values / divisor)
        rows = np.flatnonzero(~np.isnan(column.values))
        steps, texts = np.diff(seconds := column.values[rows]), []
        midnights = (steps < -DAY / 2) & (seconds[:-1] < DAY)
        if midnights.any() and np.all((steps >= 0) & (steps < DAY / 2) | midnights) and steps.any():
            column.values[rows[1:]] += DAY * np.cumsum(midnights)
            texts.append(
                _("The times in “{name}” pass midnight, so the later ones were read as the next day.")
            )
        cell = next((cell for cell in cells if read_times(cell, is_minutes)[0] > 0), cells[0])
        first = np.nan_to_num(read_times(cell, is_minutes)[0]) / divisor
        texts.append(_("In “{name}”, times count in seconds: {cell} is {seconds:.10g}."))
        self._notes += [Note(text.format(name=name, cell=cell, seconds=first), index) for text in texts]
        return column

    def _spreadsheet_divisor(self, cells: list[str], index: int, name: str, heading: str) -> int:
        """Returns 60 if 0:20:00 under a heading of mm:ss is to be 20 seconds, and else 1. A note offers that.

        A spreadsheet takes a typed 0:20 for hours and minutes, whatever the heading says.
        """
        has_no_seconds = all(re.fullmatch(r"\d+:\d\d:00(\.0+)?", cell) for cell in cells)
        if not (has_no_seconds and MINUTES_AND_SECONDS.search(heading)):
            return 1
        self.clock = self._options.clock or CLOCKS[0]
        if not self._options.clock:
            self._offer_minutes(index, name, cells[-1].rpartition(":")[0])
        return 60 if self.clock == CLOCKS[1] else 1

    def _offer_minutes(self, index: int, name: str, cell: str) -> None:
        text = _("In “{name}”, {cell} was read as hours and minutes, but it could be minutes and seconds.")
        other = replace(self._options, clock=CLOCKS[1])
        self._notes.append(Note(text.format(name=name, cell=cell), index, other, _("Minutes and seconds")))

    def _dates(self, raw: RawColumn, index: int, name: str) -> Column:
        orders = raw.date_orders()
        order = orders[0] if len(orders) == 1 else self._options.date_order
        if order in orders:
            if raw.has_no_years:
                text = _(
                    "The dates in “{name}” have no year, so costfit chose one. "
                    "Only the differences between the dates have a meaning."
                )
                self._notes.append(Note(text.format(name=name), index))
            elif raw.yearless:
                text = _("Some dates in “{name}” have no year, so they were kept as text. Add their years.")
                self._notes.append(Note(text.format(name=name), index))
            return raw.as_dates(name, order)
        cell = next(cell for cell in raw.distinct_cells() if needs_order(shape_of(cell)))
        offers = {
            "dmy": (_("“{name}” was kept as text: dates such as {cell} could be day first."), _("Day first")),
            "mdy": (
                _("“{name}” was kept as text: dates such as {cell} could be month first."),
                _("Month first"),
            ),
            "ymd": (
                _("“{name}” was kept as text: dates such as {cell} could be year first."),
                _("Year first"),
            ),
        }
        for order in orders:
            text, label = offers[order]
            other = replace(self._options, date_order=order)
            self._notes.append(Note(text.format(name=name, cell=cell), index, other, label))
        return raw.as_dates(name, None)


def _are_fractions(raw: RawColumn, name: str) -> bool:
    """Returns whether cells that look like dates without a year are fractions.

    Sizes such as 3/8 and scores such as 7/10 have few denominators, where dates have many days.
    """
    if not raw.has_no_years or DATE_NAME.search(name):
        return False
    cells = [cell for cell in islice(raw.distinct_cells(), 1000) if re.fullmatch(r"\d+/\d+", cell)]
    tops, bottoms = ({int(cell.split("/")[place]) for cell in cells} for place in (0, 1))
    is_day_first = max(tops, default=0) > 12 >= max(bottoms, default=0)
    return (
        bool(cells) and not is_day_first and (len(bottoms) == 1 or bottoms <= {2, 3, 4, 5, 8, 10, 16, 20, 32})
    )


def _without_code(column: Column, code: str) -> Column | None:
    is_code = column.values == float(code)
    if not is_code.any():
        return None
    codes = np.where(is_code, len(column.words), NO_WORD if column.codes is None else column.codes)
    values = np.where(is_code, np.nan, column.values)
    return replace(column, values=values, codes=codes.astype(np.int32), words=(*column.words, code))


def _compact_dates(column: Column) -> Column | None:
    is_number = ~np.isnan(column.values)
    numbers, clock = column.values[is_number], np.zeros(1)
    if numbers.size and numbers.min() > 1e13:  # With hours, minutes and seconds.
        numbers, clock = np.divmod(numbers, 1_000_000)
    if not numbers.size or not ((numbers > 1800_00_00) & (numbers < 2200_00_00) & (numbers % 1 == 0)).all():
        return None
    year, rest = np.divmod(numbers.astype(np.int64), 10_000)
    days = calendar_days(year, *np.divmod(rest, 100))
    if np.isnan(days).any():
        return None
    values = column.values.copy()
    values[is_number] = days + (clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100) / DAY
    return replace(column, values=values, is_date=True)
