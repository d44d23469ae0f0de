"""The lesson that is being written in a lab. It is kept as its file's text, so it is saved and undone too."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from costfit_gui.core.lab.classroom import Classroom, LessonFile
from costfit_gui.core.lab.lab import Lab
from costfit_gui.files.atomic import atomic_write
from costfit_gui.lessons.course import with_classroom
from costfit_gui.lessons.format.beside import PLAIN_NAME, content_of
from costfit_gui.lessons.format.lesson import Lesson
from costfit_gui.lessons.format.section import Section, Text
from costfit_gui.lessons.format.setup_keys import EITHER_OR, KEYS, WORKSPACES
from costfit_gui.lessons.format.varying import filled_in, numbers_of
from costfit_gui.lessons.reading import parse_lesson, require_size, tables_in
from costfit_gui.words.language import UserError, _, current_language

Tables = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Draft:
    """The TOML text of a lesson that is being written, with its pictures and tables. It may be invalid."""

    source: str = ""
    files: tuple[LessonFile, ...] = ()

    @classmethod
    def of(cls, classroom: Classroom) -> "Draft":
        return cls(classroom.draft, classroom.draft_files)

    @classmethod
    def copy_of(cls, lesson: Lesson) -> "Draft":
        """Returns a copy with an id of its own, so that it does not replace the lesson."""
        return cls(lesson.source, lesson.files).changed(lambda tables: tables.update(id=_new_id(lesson.id)))

    @property
    def tables(self) -> Tables:
        return tables_in(self.source)

    @property
    def pages(self) -> list[Tables]:
        return list(self.tables.get("page", []))

    @cached_property
    def is_editable(self) -> bool:
        """Whether the text has the structure that the editor needs. A lab file could hold anything here."""
        try:
            msgspec.convert(self.tables, _Shape)
        except (UserError, msgspec.ValidationError):
            return False
        return True

    def lesson(self) -> Lesson:
        """Parses the draft, and raises UserError if it is not yet a valid lesson."""
        require_size(self.source.encode(errors="replace"))
        return parse_lesson(self.source, self.files)

    def within(self, lab: Lab) -> Lab:
        return with_classroom(lab, draft=self.source, draft_files=self.files)

    def changed(self, change: Callable[[Tables], object], files: Mapping[str, bytes] = {}) -> "Draft":
        """Returns a new draft with `files` added, after `change` has edited a copy of the TOML tables."""
        import tomli_w  # Only here, to keep start-up light.

        tables = copy.deepcopy(self.tables) or {
            "id": _new_id("lesson"),
            "title": _("My lesson"),
            "page": [],
        }
        change(tables)
        kept = {each.name: each.content for each in self.files} | dict(files)
        source = tomli_w.dumps(tables, multiline_strings=True)
        return Draft(source, tuple(LessonFile(tables["id"], *each) for each in kept.items()))

    def page_as_read(self, page: int) -> Tables:
        """Returns a page with the usual value of each {{formula}}, or as it is typed if one has none."""
        try:
            numbers = numbers_of(Section(self.tables).section("vary"), "", "")
            return dict(filled_in(Section(self.pages[page]), numbers).values) if numbers else self.pages[page]
        except UserError:
            return self.pages[page]

    def setup_of(self, page: int) -> Tables:
        return _merged(self.tables.get("setup", {}), self.pages[page].get("setup", {}))

    def with_page(self, place: int, setup: Tables, files: Mapping[str, bytes] = {}) -> "Draft":
        """Returns the draft with a new page at `place`.

        The lesson's common setup moves into each existing page, so that the new page inherits nothing.
        """

        def insert(tables: Tables) -> None:
            common = tables.pop("setup", {})
            for page in tables["page"]:
                page["setup"] = _merged(common, page.get("setup", {}))
            title = _("Page {number}").format(number=len(tables["page"]) + 1)
            tables["page"].insert(place, {"title": title, "setup": setup})

        return self.changed(insert, files)


def _new_id(stem: str) -> str:
    return f"{stem[:30]}-{os.urandom(3).hex()}"


class _Task(msgspec.Struct):
    kind: Literal["number", "choice", "goal", "text"]
    check: str = ""
    change: list[str] = []
    choice: list[dict[str, Any]] = []


class _Setup(msgspec.Struct):
    workspace: Literal["fit", "function", "bias-variance", "data", "results"] = "fit"
    panels: list[str] = []
    lock_all_but: list[str] = []


class _Page(msgspec.Struct):
    setup: _Setup | None = None
    task: list[_Task] = []


class _Shape(msgspec.Struct):
    id: str
    page: list[_Page]
    setup: _Setup | None = None


def move(tables: Tables, page: int, task: int, way: int) -> None:
    """Moves a task up (−1) or down (1), or else the page itself if `task` is −1."""
    parts, place = (tables["page"][page]["task"], task) if task >= 0 else (tables["page"], page)
    parts.insert(max(place + way, 0), parts.pop(place))


def remove(tables: Tables, places: Iterable[tuple[int, int]]) -> None:
    """Removes pages and tasks, each given by its page and its task. A task of −1 is the page itself."""
    for page, task in sorted(places, reverse=True):
        if task >= 0:
            del tables["page"][page]["task"][task]
        else:
            del tables["page"][page]


def follow_setup(old: Tables, setup: Tables) -> None:
    """Drops what an edit of a setup rules out: the other key of a pair, and the keys of another workspace."""
    for pair in EITHER_OR:
        if all(key in setup for key in pair):
            del setup[pair[0] if pair[0] in old else pair[1]]
    if (screen := setup.get("workspace")) and screen != old.get("workspace", "fit"):
        for key in [key for key in setup if key == "panels" or key not in KEYS[screen]]:
            del setup[key]


def free_for_goals(page: Tables) -> None:
    """A page that locks its settings leaves those free that its goals need."""
    if (free := page.get("setup", {}).get("lock_all_but")) is not None:
        needed = (name for task in page.get("task", []) for name in task.get("change", []))
        page["setup"]["lock_all_but"] = list(dict.fromkeys([*free, *needed]))


def _merged(common: Tables, own: Tables) -> Tables:
    screens = [str(each.get("workspace", common.get("workspace", "fit"))) for each in (common, own)]
    if WORKSPACES[screens[0]] != WORKSPACES[screens[1]]:
        return own
    replaced = {key for pair in EITHER_OR if not own.keys().isdisjoint(pair) for key in pair}
    replaced |= {"panels"} if screens[0] != screens[1] else set()
    return {key: value for key, value in common.items() if key not in replaced} | own


def text_in(table: Tables, key: str, language: str = "") -> str:
    """Returns the text under a key in this language, or else in the window's, or else in its first."""
    return version_of(table.get(key), language) or version_of(table.get(key))


def _versions(text: object) -> dict[str, Any]:
    """Returns a text by language. A plain string counts as written in the window's language."""
    return text if isinstance(text, dict) else {} if text is None else {current_language(): text}


def version_of(text: object, language: str = "") -> str:
    """Returns a text in this language, or "". With no language, it is the one that readers get."""
    versions = _versions(text)
    return str(versions.get(language, "") if language else Text(versions))


def with_version(text: object, language: str, words: str) -> Tables | str | None:
    """Returns a text with other words in one language, or None if no language has any."""
    versions = {
        name: each for name, each in (_versions(text) | {language: words}).items() if str(each).strip()
    }
    return str(versions[current_language()]) if versions.keys() == {current_language()} else versions or None


def save_lesson(path: Path, lesson: Lesson) -> None:
    """Writes the lesson with its pictures and tables beside it. None of those replaces a different file."""
    for each in lesson.files:
        beside = path.parent / each.name
        if not PLAIN_NAME.fullmatch(each.name) or (beside.exists() and content_of(beside) != each.content):
            cause = _("This folder has another file called “{file}”. Choose another folder.")
            raise UserError(cause.format(file=each.name))
    for each in lesson.files:
        if not (path.parent / each.name).exists():
            with atomic_write(path.parent / each.name) as file:
                file.write(each.content)
    with atomic_write(path) as file:
        file.write(lesson.source.encode(errors="replace"))
