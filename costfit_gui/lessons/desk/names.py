"""Finds the students of a gradebook whom a name could mean, however it is ordered or shortened."""

import re
import unicodedata
from collections import defaultdict

from costfit_gui.files.platforms.roster import Roster


class NameIndex:
    """An index from names to the rows of a gradebook."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._words: dict[int, set[str]] = {}
        self._rows_by_spelling: dict[str, set[int]] = defaultdict(set)
        for row in roster.gradebook.students:
            if scripts_of(name := roster.name_in(row)):  # A column of row numbers names nobody.
                self._words[row] = set(_words_of(name))
                for spelling in _spellings_of(name):
                    self._rows_by_spelling[spelling].add(row)

    def rows_for(self, name: str) -> list[int]:
        """The rows with this whole name or, if there are none, with a longer or a shorter form of it."""
        if not (words := set(_words_of(name))):
            return []
        whole = {row for each in _spellings_of(name) for row in self._rows_by_spelling.get(each, ())}
        partial = (row for row, theirs in self._words.items() if words <= theirs or theirs <= words)
        return sorted(whole or {*partial, *self._roster.rows_named(name)})


def scripts_of(name: str) -> set[str]:
    """Returns the writing systems of a name's letters, such as LATIN and HANGUL."""
    return {unicodedata.name(each, "").partition(" ")[0] for each in name if each.isalpha()}


def _words_of(name: str) -> list[str]:
    """Splits a name into words, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return re.findall(r"[^\W_]+", "".join(each for each in letters if not unicodedata.combining(each)))


def _spellings_of(name: str) -> set[str]:
    """The name without spaces, starting from each of its words, so that “Kim Minsu” meets “Min-su Kim”."""
    words = _words_of(name)
    return {"".join(words[first:] + words[:first]) for first in range(len(words))}
