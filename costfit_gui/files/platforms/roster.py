"""Finds students in a gradebook: by the ID that they typed, and by what the platform calls the uploader."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import pairwise

from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.files.platforms.uploaders import Uploader
from costfit_gui.words.language import UserError, _
from costfit_gui.words.refusals import listed

ID_HEADINGS = ("sis user id", "id number", "id 번호", "학번", "student id", "student number", "sis login id")
"""These headings mark a column of student IDs. The most trusted comes first."""
NAME_HEADINGS = {
    "first name",
    "firstname",
    "last name",
    "lastname",
    "surname",
    "full name",
    "name",
    "student",
}
NAME_HEADINGS |= {"이름", "성", "성명"}
DECIMAL = re.compile(r"-?\d+[.,]\d{1,2}")


class Roster:
    """An index of a gradebook's students, by ID and by name.

    `plain` reduces an ID or a name to the form in which it is compared, and `ids` are in that form.
    """

    def __init__(self, gradebook: Gradebook, ids: Collection[str], plain: Callable[[str], str]) -> None:
        self.gradebook, self._plain = gradebook, plain
        self._columns = {place: self._index(place) for place in gradebook.identity_columns}
        self.id_column = self._best_column(set(ids))
        self._named: dict[str, set[int]] = defaultdict(set)
        for number, row in gradebook.students.items():
            cells = [cell for place in gradebook.identity_columns if (cell := plain(row.cell(place)))]
            for name in (*cells, *(each for a, b in pairwise(cells) for each in (a + b, b + a))):
                self._named[name].add(number)

    def _index(self, place: int) -> dict[str, dict[str, list[int]]]:
        """Returns the rows that hold each ID in a column, grouped under the ID without its leading zeros."""
        index: dict[str, dict[str, list[int]]] = {}
        for number, row in self.gradebook.students.items():
            cell = row.cell(place)
            if (each := self._plain(cell.partition("@")[0])) and not DECIMAL.fullmatch(cell):
                index.setdefault(each.lstrip("0"), {}).setdefault(each, []).append(number)
        return index

    def _rows_in(self, place: int, student_id: str) -> list[int]:
        """Returns the rows with this ID in a column, ignoring leading zeros where that is unambiguous.

        A spreadsheet drops the zeros that an ID starts with, and so may a student.
        """
        spellings = self._columns[place].get(student_id.lstrip("0"), {}) if student_id else {}
        return next(iter(spellings.values())) if len(spellings) == 1 else spellings.get(student_id, [])

    def _best_column(self, ids: set[str]) -> int | None:
        """Chooses the column of IDs: one that is headed as such, unless another holds far more of `ids`."""
        names = self.gradebook.names
        found = {
            place: {each: rows for each in ids if (rows := self._rows_in(place, each))}
            for place in self._columns
            if names[place] != "full name"
        }
        most = max(map(len, found.values()), default=0)
        headed = [place for name in ID_HEADINGS for place in found if names[place] == name]
        if usable := [place for place in headed if self._columns[place] and 2 * len(found[place]) >= most]:
            return max(usable, key=lambda place: len(found[place]))
        best = [place for place in found if len(found[place]) == most > 0]
        if any(found[place] != found[best[0]] for place in best):
            sentence = _("The student IDs could be in {columns}. Name the right column “Student ID”.")
            raise UserError(
                sentence.format(columns=listed([f"“{self.gradebook.headings[p]}”" for p in best]))
            )
        return best[0] if best else None

    def rows_with_id(self, student_id: str) -> list[int]:
        return [] if self.id_column is None else self._rows_in(self.id_column, student_id)

    def rows_of_uploader(self, uploader: Uploader) -> list[int]:
        """Finds the uploader by the platform's number, or else by name, which several students may share."""
        numbers = self.gradebook.platform_numbers(uploader.platform)
        for wanted in uploader.numbers:
            if rows := [row for row, number in numbers.items() if number == wanted]:
                return rows
        return self.rows_named(uploader.name)

    def rows_named(self, name: str) -> list[int]:
        """Returns the rows with this name in an identifying cell, or in two adjacent ones in any order."""
        return sorted(self._named.get(self._plain(name), ()))

    def rows_credited(self, text: str) -> list[int]:
        """Returns the rows with the ID that the instructor gave, or else the only row with that name.

        Where a gradebook has no IDs, the instructor gives a student's name or e-mail address.
        """
        named = self.rows_named(text)
        return self.rows_with_id(self._plain(text)) or (named if len(named) == 1 else [])

    def may_have_id(self, row: int, student_id: str) -> bool:
        """Returns whether the row has this ID in any column, or has only a blank or a login such as kim2."""
        theirs, typed = (sum(map(str.isdigit, each)) for each in (self.id_in(row), student_id))
        has_no_id = not self.id_in(row) or 2 * theirs < typed
        return has_no_id or any(row in self._rows_in(place, student_id) for place in self._columns)

    def id_in(self, row: int) -> str:
        if self.id_column is None:
            return ""
        return self.gradebook.students[row].cell(self.id_column).partition("@")[0]

    def name_in(self, row: int) -> str:
        book = self.gradebook
        places = [place for place, name in enumerate(book.names) if name in NAME_HEADINGS]
        others = [place for place in book.identity_columns if place != self.id_column]
        return " ".join(map(book.students[row].cell, places or others[:1])).strip()

    def label(self, row: int) -> str:
        return f"{self.id_in(row)} {self.name_in(row)}".strip() or self.gradebook.students[row].cell(0)
