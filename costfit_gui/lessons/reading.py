"""Reads a lesson's TOML. resources/manual/writing-lessons.md describes it. Nothing in it is executed."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from costfit_gui.core.lab.classroom import LessonFile
from costfit_gui.core.tolerances import HUGE
from costfit_gui.lessons.checks.goals import CHANGEABLE, GOALS
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.page_run import NamedCheck
from costfit_gui.lessons.checks.quantities import QUANTITIES
from costfit_gui.lessons.format.beside import LARGEST_IN_ALL, Fetch, from_files, from_folder
from costfit_gui.lessons.format.lesson import (
    Choice,
    ChoiceTask,
    GoalTask,
    Lesson,
    NumberTask,
    Page,
    Query,
    Task,
)
from costfit_gui.lessons.format.section import Section, problem_at
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.format.setup_keys import HIDDEN, MOST_TYPED_COLUMNS, PANELS, WORKSPACES, step_of
from costfit_gui.lessons.format.varying import filled_in, names_used, numbers_of
from costfit_gui.lessons.keys import (
    MOST_CHOICES,
    MOST_HINTS,
    WRONG_ANSWER,
    choice_keys,
    lesson_keys,
    page_keys,
    task_keys,
)
from costfit_gui.settings.catalogue import named_by
from costfit_gui.words.language import LANGUAGES, UserError, _

LARGEST_FILE = 200_000
MOST_PAGES, MOST_TASKS, MOST_POINTS = 100, 10, 1000
MOST_KEY_PARTS = 32
# tomllib's memory grows with the square of a dotted key's length.
DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_KEY_PARTS}}}"""
)

Numbers = tuple[tuple[str, float], ...]
"""Some of a student's varying numbers, each with its name."""


def read_lesson(path: Path, student_id: str = "") -> Lesson:
    """Reads a lesson file, with the pictures and tables beside it."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        require_size(content)
        return _lesson(content.decode("utf-8-sig"), lambda _id: from_folder(path.parent), student_id)
    except OSError as error:
        cause = _("It cannot be opened: {reason}.").format(reason=error.strerror)
    except UnicodeDecodeError:
        cause = _("It is not UTF-8 text: save it again with the encoding UTF-8.")
    except UserError as error:
        cause = str(error)
    raise problem_at(path.name, cause)


def require_size(content: bytes) -> None:
    if len(content) > LARGEST_FILE:
        raise UserError(_("A lesson file can be at most {limit} kB.").format(limit=LARGEST_FILE // 1000))


@lru_cache(maxsize=256)
def parse_lesson(source: str, files: tuple[LessonFile, ...] = (), student_id: str = "") -> Lesson:
    """Parses a lesson's TOML, with the student ID choosing the numbers that vary.

    `files` may also hold the files of other lessons.
    """
    if not student_id:
        return _lesson(source, lambda name: from_files(each for each in files if each.lesson == name), "")
    if not (usual := parse_lesson(source, files)).is_varied:
        return usual
    top = _top_of(usual)
    numbers = numbers_of(top.section("vary"), usual.id, student_id)
    of_setup, *of_pages = (
        tuple((name, numbers[name]) for name in names) for names in _names_by_part(usual, tuple(numbers))
    )
    pages = (_own_page(usual, place, of_setup, each) for place, each in enumerate(of_pages))
    title = filled_in(Section({"title": top.values["title"]}, file=top.file), numbers).text("title")
    return replace(usual, title=title, pages=tuple(pages))


@lru_cache(maxsize=64)
def _names_by_part(lesson: Lesson, names: tuple[str, ...]) -> list[frozenset[str]]:
    """Returns the varying numbers that the lesson's own setup uses, and then those of each page."""
    tables = tables_in(lesson.source)
    return [names_used(each, names) for each in (tables.get("setup"), *tables["page"])]


@lru_cache(maxsize=64)
def _own_setup(usual: Lesson, numbers: Numbers) -> Setup:
    return Setup().updated_from(filled_in(_top_of(usual).section("setup"), dict(numbers)))


@lru_cache(maxsize=2048)
def _own_page(usual: Lesson, place: int, of_setup: Numbers, numbers: Numbers) -> Page:
    """Reads one page with the numbers that it uses. The students who have the same ones share it."""
    page = _top_of(usual).sections("page", 1, MOST_PAGES)[place]
    return _page(filled_in(page, dict(numbers)), _own_setup(usual, of_setup))


def _top_of(lesson: Lesson) -> Section:
    return Section(tables_in(lesson.source), file=from_files(lesson.files))


@lru_cache(maxsize=64)
def tables_in(source: str) -> dict[str, Any]:
    """Parses TOML text. The result is cached and shared, so it must not be changed."""
    if DEEP_KEY.search(source):
        raise UserError(_("A key can have at most {limit} parts.").format(limit=MOST_KEY_PARTS))
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise UserError(_("It is not valid TOML: {reason}.").format(reason=error)) from None


def _lesson(source: str, files_of: Callable[[str], Fetch], student_id: str) -> Lesson:
    used: dict[str, bytes] = {}

    def file(name: str) -> bytes:
        content = used[name] = used.get(name) or fetch(name)
        if sum(map(len, used.values())) > LARGEST_IN_ALL:
            cause = _("A lesson’s pictures and tables can be at most {limit} MB in all.")
            raise UserError(cause.format(limit=LARGEST_IN_ALL // 1_000_000))
        return content

    top = Section(tables_in(source), file=file)
    top.allow((*lesson_keys(Setup().screen).shapes, "page"))
    fetch = files_of(identity := _id(top))
    if "vary" in top:
        top = filled_in(top, numbers_of(top.section("vary"), identity, student_id))
    title, setup = top.text("title"), Setup().updated_from(top.section("setup"))
    pages = tuple(_page(section, setup) for section in top.sections("page", 1, MOST_PAGES))
    files = tuple(LessonFile(identity, *each) for each in used.items())
    languages = top.words("translated_by_model", LANGUAGES)
    lesson = Lesson(identity, title, languages, pages, source, files, "vary" in top)
    seen = set()
    for task in lesson.tasks:
        if task.id in seen:
            raise problem_at(
                f"{task.key}.id", _("Another task already has the id “{id}”.").format(id=task.id)
            )
        seen.add(task.id)
    return lesson


def _id(section: Section) -> str:
    if not re.fullmatch(r"\w[\w-]{0,39}", identity := section.string("id")):
        raise section.problem("id", _("An id has at most 40 letters, digits and hyphens, and no spaces."))
    return identity


def _page(section: Section, lesson_setup: Setup) -> Page:
    section.allow((*page_keys(lesson_setup.screen).shapes, "task"))
    setup = lesson_setup.updated_from(section.section("setup"))
    tasks = tuple(_task(each, setup) for each in section.sections("task", 0, MOST_TASKS))
    return Page(section.path, section.text("title"), section.optional_text("text"), setup, tasks)


def _task(section: Section, setup: Setup) -> Task:
    kind = section.word("kind", ("number", "choice", "goal", "text"))
    if kind in ("number", "choice"):
        setup = setup.updated_from(section.section("given"))
    task = Task(
        id=_id(section),
        key=section.path,
        ask=section.text("ask"),
        hints=section.texts("hint", MOST_HINTS),
        explain=section.optional_text("explain"),
        working=section.optional_text("working"),
        setup=setup,
        points=section.number("points", 0, MOST_POINTS) if "points" in section else float(kind != "text"),
        is_prediction="predict" in section and section.flag("predict"),
        hides=frozenset(section.words("hides", (*HIDDEN, *PANELS[setup.screen]))),
        is_from_screen="from_screen" in section and section.flag("from_screen"),
    )
    if kind != "text":
        return {"number": _number_task, "choice": _choice_task, "goal": _goal_task}[kind](section, task)
    _allow_task_keys(section, setup)
    return task


def _allow_task_keys(section: Section, setup: Setup, *others: str) -> None:
    task = {key: section.string(key) for key in ("kind", "check") if key in section}
    section.allow((*_keys_of_task(setup.screen, **task), "kind", *others))


@lru_cache(maxsize=256)
def _keys_of_task(screen: str, **task: str) -> tuple[str, ...]:
    return tuple(task_keys(task, screen).shapes)


def _check_name(section: Section, checks: dict[str, NamedCheck[Any]], setup: Setup) -> str:
    name = section.word("check", checks)
    if setup.workspace not in checks[name].workspaces:
        cause = _("“{check}” needs the workspace {needed}, but this page uses {actual}.")
        spelled = {workspace: word for word, workspace in reversed(WORKSPACES.items())}
        needed = " / ".join(spelled[each] for each in checks[name].workspaces)
        raise section.problem(
            "check", cause.format(check=name, needed=needed, actual=spelled[setup.workspace])
        )
    return name


def _query(section: Section, checks: dict[str, NamedCheck[Any]], setup: Setup) -> Query:
    name = _check_name(section, checks, setup)
    needs = checks[name].needs
    _allow_task_keys(section, setup)
    about: dict[str, Any] = {}
    if "step" in section:
        about["step"] = step_of(section, "step")
    if "name" in needs:
        about["name"] = section.string("name")
    if "row" in needs:
        about["row"] = section.whole("row", 1, 1e9)
    if "x" in needs:
        is_list = isinstance(section.values.get("x"), list)
        about["x"] = section.numbers("x", 1, MOST_TYPED_COLUMNS) if is_list else (section.number("x"),)
    if "f" in needs:
        about["f"] = section.number("f", 0, 1)
    if "y" in needs:
        about["y"] = section.whole("y", 0, 1)
    return Query(name, **about)


def _number_task(section: Section, task: Task) -> NumberTask:
    if "answer" in section and "check" not in section:
        _allow_task_keys(section, task.setup)
        query = Query("", answer=section.number("answer"))
    else:
        query = _query(section, QUANTITIES, task.setup)
    wrong = []
    for each in section.sections("wrong", 0, MOST_CHOICES):
        each.allow(WRONG_ANSWER.shapes)
        wrong.append((each.number("answer"), each.text("hint")))
    tolerance = section.number("tolerance", 0, HUGE) if "tolerance" in section else None
    return NumberTask(**vars(task), query=query, tolerance=tolerance, wrong=tuple(wrong))


def _choice_task(section: Section, task: Task) -> ChoiceTask:
    query = _query(section, OUTCOMES, task.setup) if "check" in section else None
    if query is None:
        _allow_task_keys(section, task.setup, "check")
    choices = []
    for each in section.sections("choice", 2, MOST_CHOICES):
        each.allow(choice_keys(OUTCOMES[query.check] if query else None).shapes)
        when = each.word("when", OUTCOMES[query.check].outcomes) if query else ""
        is_right = "right" in each and each.flag("right")
        choices.append(Choice(each.text("text"), each.optional_text("hint"), is_right, when))
    if query is None and not any(choice.is_right for choice in choices):
        raise section.problem("choice", _("One choice must have right = true."))
    return ChoiceTask(**vars(task), choices=tuple(choices), query=query)


def _goal_task(section: Section, task: Task) -> GoalTask:
    name = _check_name(section, GOALS, task.setup)
    needs = GOALS[name].needs
    _allow_task_keys(section, task.setup)
    change = section.words("change", CHANGEABLE[task.setup.workspace], fewest=1)
    if locked := [name for name in change if named_by([name], task.setup.workspace) <= task.setup.locked]:
        raise section.problem(
            "change",
            _(
                "This page locks “{name}”, so students cannot change it. "
                "Unlock it, or choose another setting."
            ).format(name=locked[0]),
        )
    within = section.number("within", 0, HUGE) if needs else None
    solution = section.section("solution")
    solution.allow(change)
    solved = task.setup.updated_from(solution) if solution.values else None
    return GoalTask(**vars(task), check=name, within=within, change=change, solution=solved)
