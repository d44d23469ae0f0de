"""Reads a lesson's TOML. resources/manual/writing-lessons.md describes it. Nothing in it is executed."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from costfit_gui.core.descent.spec import DEFAULT_STEPS
from costfit_gui.lessons.checks.goals import CHANGEABLE, GOALS
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.page_run import NamedCheck
from costfit_gui.lessons.checks.quantities import QUANTITIES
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
from costfit_gui.lessons.format.setup import MOST_TYPED_COLUMNS, WORKSPACES, Setup
from costfit_gui.settings.catalogue import named_by
from costfit_gui.words.language import LANGUAGES, UserError, _

LARGEST_FILE = 200_000
MOST_PAGES, MOST_TASKS, MOST_CHOICES = 30, 10, 8
MOST_KEY_PARTS = 32
# tomllib's memory grows with the square of a dotted key's length.
DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_KEY_PARTS}}}"""
)
TASK_KEYS = ("id", "kind", "ask", "hint", "explain")


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise UserError(_("A lesson file can be at most {limit} kB.").format(limit=LARGEST_FILE // 1000))
        return parse_lesson(content.decode("utf-8-sig"))
    except OSError as error:
        cause = _("It cannot be opened: {reason}.").format(reason=error.strerror)
    except UnicodeDecodeError:
        cause = _("It is not UTF-8 text: save it again with the encoding UTF-8.")
    except UserError as error:
        cause = str(error)
    raise problem_at(path.name, cause)


@lru_cache(maxsize=128)
def parse_lesson(source: str) -> Lesson:
    if DEEP_KEY.search(source):
        raise UserError(_("A key can have at most {limit} parts.").format(limit=MOST_KEY_PARTS))
    try:
        top = Section(tomllib.loads(source))
    except (ValueError, RecursionError) as error:
        raise UserError(_("It is not valid TOML: {reason}.").format(reason=error)) from None
    top.allow(("id", "title", "translated_by_model", "setup", "page"))
    identity, title = _id(top), top.text("title")
    setup = Setup().updated_from(top.section("setup"))
    pages = tuple(_page(section, setup) for section in top.sections("page", 1, MOST_PAGES))
    lesson = Lesson(identity, title, top.words("translated_by_model", LANGUAGES), pages, source)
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
    section.allow(("title", "text", "setup", "task"))
    setup = lesson_setup.updated_from(section.section("setup"))
    tasks = tuple(_task(each, setup) for each in section.sections("task", 0, MOST_TASKS))
    return Page(section.path, section.text("title"), section.text("text"), setup, tasks)


def _task(section: Section, setup: Setup) -> Task:
    kind = section.word("kind", ("number", "choice", "goal", "text"))
    if kind in ("number", "choice"):
        setup = setup.updated_from(section.section("given"))
    texts = section.text("ask"), section.optional_text("hint"), section.optional_text("explain")
    common = (_id(section), section.path, *texts, setup)
    if kind == "number":
        return _number_task(section, Task(*common))
    if kind == "choice":
        return _choice_task(section, Task(*common))
    if kind == "goal":
        return _goal_task(section, Task(*common))
    section.allow(("id", "kind", "ask", "explain"))
    return Task(*common)


def _check_name(section: Section, checks: dict[str, NamedCheck[Any]], setup: Setup) -> str:
    name = section.word("check", checks)
    if setup.workspace not in checks[name].workspaces:
        cause = _("“{check}” needs the workspace {needed}, but this page uses {actual}.")
        spelled = {workspace: word for word, workspace in WORKSPACES.items()}
        needed = " / ".join(spelled[each] for each in checks[name].workspaces)
        raise section.problem(
            "check", cause.format(check=name, needed=needed, actual=spelled[setup.workspace])
        )
    return name


def _query(section: Section, checks: dict[str, NamedCheck[Any]], setup: Setup, *other_keys: str) -> Query:
    name = _check_name(section, checks, setup)
    needs = checks[name].needs
    section.allow((*TASK_KEYS, "check", "given", *other_keys, *needs))
    about: dict[str, Any] = {}
    if "step" in section:
        about["step"] = None if section.values["step"] == "end" else section.whole("step", 0, DEFAULT_STEPS)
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
    query = _query(section, QUANTITIES, task.setup, "tolerance", "wrong")
    wrong = []
    for each in section.sections("wrong", 0, MOST_CHOICES):
        each.allow(("answer", "hint"))
        wrong.append((each.number("answer"), each.text("hint")))
    tolerance = section.number("tolerance", 0, 1e300) if "tolerance" in section else None
    return NumberTask(**vars(task), query=query, tolerance=tolerance, wrong=tuple(wrong))


def _choice_task(section: Section, task: Task) -> ChoiceTask:
    query = _query(section, OUTCOMES, task.setup, "choice") if "check" in section else None
    if query is None:
        section.allow((*TASK_KEYS, "check", "choice"))
    choices = []
    for each in section.sections("choice", 2, MOST_CHOICES):
        each.allow(("text", "hint", "when" if query else "right"))
        when = each.word("when", OUTCOMES[query.check].outcomes) if query else ""
        is_right = "right" in each and each.flag("right")
        choices.append(Choice(each.text("text"), each.optional_text("hint"), is_right, when))
    if query is None and not any(choice.is_right for choice in choices):
        raise section.problem("choice", _("One choice must have right = true."))
    return ChoiceTask(**vars(task), choices=tuple(choices), query=query)


def _goal_task(section: Section, task: Task) -> GoalTask:
    name = _check_name(section, GOALS, task.setup)
    needs = GOALS[name].needs
    section.allow((*TASK_KEYS, "check", "change", "solution", *needs))
    change = section.words("change", CHANGEABLE[task.setup.workspace], fewest=1)
    if locked := [name for name in change if named_by([name], task.setup.workspace) <= task.setup.locked]:
        raise section.problem("change", _("This page locks “{name}”.").format(name=locked[0]))
    within = section.number("within", 0, 1e300) if needs else None
    solution = section.section("solution")
    solution.allow(change)
    solved = task.setup.updated_from(solution) if solution.values else None
    return GoalTask(**vars(task), check=name, within=within, change=change, solution=solved)
