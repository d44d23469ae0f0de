"""One table of a lesson file, read key by key, so that every error names its key and its cause."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import HUGE
from costfit_gui.lessons.format.beside import Fetch, no_file, require_picture
from costfit_gui.lessons.format.markup import Picture, blocks_of
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import LANGUAGES, UserError, _, current_language

LONGEST_TEXT = 4000


@dataclass(frozen=True)
class Text:
    """Words in one or more languages. `str` gives the current one, or else the first."""

    versions: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.versions.get(current_language(), next(iter(self.versions.values()), ""))

    def __bool__(self) -> bool:
        return bool(self.versions)


def problem_at(key: str, cause: str) -> UserError:
    return UserError(f"{key}: {cause}")


class Section:
    """A TOML table whose methods each read and validate one key, and raise UserError with its full path."""

    def __init__(self, values: Mapping[str, Any], path: str = "", file: Fetch = no_file) -> None:
        """`file` gives the content of a file beside the lesson."""
        self.values, self.path, self.file = values, path, file

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def name_of(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def problem(self, key: str, cause: str) -> UserError:
        return problem_at(self.name_of(key), cause)

    def allow(self, known: Collection[str]) -> None:
        for key in self.values:
            if key not in known:
                raise self.problem(key, _("This key does not belong here.") + " " + _options(key, known))

    def _get(self, key: str, kind: type | tuple[type, ...], expectation: str) -> Any:
        if key not in self.values:
            raise self.problem(key, _("This key is missing."))
        value = self.values[key]
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            raise self.problem(key, expectation)
        return value

    def flag(self, key: str) -> bool:
        return bool(self._get(key, bool, _("It must be true or false.")))

    def number(self, key: str, low: float = -math.inf, high: float = math.inf) -> float:
        value = self._get(key, (int, float), _("It must be a number, without quotes."))
        if not abs(value) <= HUGE:
            raise self.problem(key, _("It must be a finite number."))
        if not low <= value <= high:
            raise self.problem(key, _("It must be between {low:g} and {high:g}.").format(low=low, high=high))
        return float(value)

    def whole(self, key: str, low: float = -math.inf, high: float = math.inf) -> int:
        self.number(key, low, high)
        return int(self._get(key, int, _("It must be a whole number.")))

    def string(self, key: str) -> str:
        text: str = self._get(key, str, _("It must be text in quotes.")).strip()
        if not 0 < len(text) <= LONGEST_TEXT:
            raise self.problem(key, _("It must have 1 to {limit} characters.").format(limit=LONGEST_TEXT))
        return text

    def word(self, key: str, known: Collection[str]) -> str:
        word = self.string(key)
        if word not in known:
            raise self.problem(key, _("“{word}” is unknown.").format(word=word) + " " + _options(word, known))
        return word

    def blamed(self, key: str) -> AbstractContextManager[None]:
        return blamed_on(self.name_of(key))

    def _marked_up(self, key: str) -> str:
        text = self.string(key)
        with self.blamed(key):
            for name in _pictures_in(text):
                require_picture(name, self.file)
        return text

    def text(self, key: str) -> Text:
        if not isinstance(self.values.get(key), dict):
            return Text({"en": self._marked_up(key)})
        versions = self.section(key)
        versions.allow(LANGUAGES)
        languages = [language for language in LANGUAGES if language in versions] or ["en"]
        return Text({language: versions._marked_up(language) for language in languages})

    def optional_text(self, key: str) -> Text:
        return self.text(key) if key in self else Text()

    def section(self, key: str) -> "Section":
        """Returns the table under a key, or an empty one if the key is missing."""
        values = (
            self._get(key, dict, _("It must be a table, such as { key = value }.")) if key in self else {}
        )
        return Section(values, self.name_of(key), self.file)

    def entries(self, key: str, fewest: int, most: int) -> "Section":
        """Returns the list under a key as a section with the keys key[1], key[2], and so on."""
        is_left_out = key not in self and not fewest
        values = [] if is_left_out else self._get(key, list, _("It must be a list in square brackets."))
        if not fewest <= len(values) <= most:
            cause = _("It must have {fewest} to {most} entries.")
            raise self.problem(key, cause.format(fewest=fewest, most=most))
        return Section(
            {f"{key}[{place}]": value for place, value in enumerate(values, 1)}, self.path, self.file
        )

    def sections(self, key: str, fewest: int, most: int) -> list["Section"]:
        entries = self.entries(key, fewest, most)
        return [entries.section(name) for name in entries.values]

    def strings(self, key: str, most: int) -> tuple[str, ...]:
        """Reads a list of strings. A single string may stand without its square brackets."""
        if not isinstance(self.values[key], list):
            return (self.string(key),)
        entries = self.entries(key, 1, most)
        return tuple(map(entries.string, entries.values))

    def texts(self, key: str, most: int) -> tuple[Text, ...]:
        if not isinstance(self.values.get(key, []), list):
            return (self.text(key),)
        entries = self.entries(key, 0, most)
        return tuple(map(entries.text, entries.values))

    def numbers(self, key: str, fewest: int, most: int) -> tuple[float, ...]:
        entries = self.entries(key, fewest, most)
        return tuple(entries.number(name) for name in entries.values)

    def words(self, key: str, known: Collection[str], fewest: int = 0) -> tuple[str, ...]:
        entries = self.entries(key, fewest, len(known))
        return tuple(entries.word(name, known) for name in entries.values)


@lru_cache(maxsize=1024)
def _pictures_in(text: str) -> list[str]:
    """Returns the files that a text shows. A bad formula in it raises UserError."""
    return [block.file for block in blocks_of(text) if isinstance(block, Picture)]


def _options(word: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(word.lower(), list(known), n=1, cutoff=0.75):
        return _("Did you mean “{word}”?").format(word=close[0])
    return _("Use one of these: {known}.").format(known=", ".join(known))


@contextmanager
def blamed_on(key: str) -> Iterator[None]:
    try:
        yield
    except (Refusal, UserError) as error:
        raise problem_at(key, explain(error, "name")) from None
