"""The keys of a lesson, a page and a task. The reader allows these, and the editor has a field for each."""

from collections.abc import Mapping
from typing import Any

from costfit_gui.core.lab.lab import Workspace
from costfit_gui.lessons.checks import descriptions
from costfit_gui.lessons.checks.descriptions import Description
from costfit_gui.lessons.checks.goals import CHANGEABLE, GOALS
from costfit_gui.lessons.checks.outcomes import OUTCOMES
from costfit_gui.lessons.checks.page_run import NamedCheck
from costfit_gui.lessons.checks.quantities import QUANTITIES
from costfit_gui.lessons.format.setup_keys import (
    HIDDEN,
    KEYS,
    MOST_TYPED_COLUMNS,
    SETUP_SETTINGS,
    STEP,
    WORKSPACES,
    panel_titles,
)
from costfit_gui.lessons.format.shapes import (
    Amount,
    Amounts,
    Flag,
    Keys,
    ListOf,
    Named,
    OneOf,
    Plain,
    Shape,
    SomeOf,
    StringOrTable,
    Wording,
)
from costfit_gui.lessons.format.varying import RANGE_KEYS
from costfit_gui.words.language import LANGUAGES, N_
from costfit_gui.words.lesson_keys import titled

MOST_CHOICES, MOST_HINTS = 8, 3
CHECKS: dict[str, tuple[dict[str, NamedCheck[Any]], dict[str, Description]]] = {
    "number": (QUANTITIES, descriptions.NUMBERS),
    "choice": (OUTCOMES, descriptions.OUTCOMES),
    "goal": (GOALS, descriptions.GOALS),
}
NEEDS: dict[str, Shape] = {
    "step": STEP,
    "row": Amount(),
    "x": Amounts(1, MOST_TYPED_COLUMNS),
    "name": Plain(),
    "f": Amount(),
    "y": Amount(),
    "within": Amount(),
}
"""The keys that a check may need."""
FIRST_RANGE = {"usual": 1, "from": 1, "to": 5, "by": 0.5}
VARYING = StringOrTable(
    (N_("A formula"), Plain(), "1"),
    (N_("A range"), Keys(dict.fromkeys(RANGE_KEYS, Amount()), RANGE_KEYS), FIRST_RANGE),
)
ONE_HINT = {"hint": N_("Hint")}
WRONG_ANSWER = Keys(
    {"answer": Amount(), "hint": Wording()}, ("answer", "hint"), ONE_HINT | {"answer": N_("Wrong answer")}
)


def checks_for(kind: str, workspace: Workspace) -> dict[str, Description]:
    checks, described = CHECKS[kind]
    return {name: each for name, each in described.items() if workspace in checks[name].workspaces}


def setup_keys(screen: str) -> Keys:
    titles = {name: each.title for name, each in SETUP_SETTINGS[WORKSPACES[screen]].items()}
    return Keys(KEYS[screen], titles=titles)


def lesson_keys(screen: str) -> Keys:
    """Returns the keys of a lesson, apart from its pages. `screen` is that of its own setup."""
    shapes: dict[str, Shape] = {
        "title": Wording(1),
        "vary": Named(VARYING, "n", FIRST_RANGE),
        "setup": setup_keys(screen),
        "translated_by_model": SomeOf(LANGUAGES),
        "id": Plain(),
    }
    return Keys(shapes, ("title", "vary", "id"))


def page_keys(screen: str) -> Keys:
    """Returns the keys of a page, apart from its tasks."""
    shapes: dict[str, Shape] = {"title": Wording(1), "text": Wording(9), "setup": setup_keys(screen)}
    return Keys(shapes, tuple(shapes))


def task_keys(task: Mapping[str, Any], screen: str) -> Keys:
    """Returns the keys that go with this task's kind and check, apart from the kind itself."""
    kind, workspace = task["kind"], WORKSPACES[screen]
    check = CHECKS[kind][0].get(task.get("check", "")) if kind in CHECKS else None
    shapes: dict[str, Shape] = {}
    if check:
        shapes["check"] = OneOf({name: each.title for name, each in checks_for(kind, workspace).items()})
    shapes["ask"] = Wording(3)
    shapes |= {key: NEEDS[key] for key in (check.needs if check else ())}
    if kind == "number":
        shapes |= ({} if check else {"answer": Amount()}) | {"tolerance": Amount(empty="1%")}
    elif kind == "choice":
        shapes["choice"] = ListOf(choice_keys(check), MOST_CHOICES)
    elif kind == "goal":
        titles = setup_keys(screen).titles
        shapes["change"] = SomeOf({name: titles[name] for name in CHANGEABLE[workspace]})
    shapes["points"] = Amount(empty="0" if kind == "text" else "1")
    shapes |= {} if kind == "text" else {"hint": ListOf(Wording(), MOST_HINTS)}
    shapes["explain"] = Wording()
    shown = tuple(shapes)
    return Keys(shapes | _rarer_keys(kind, bool(check), screen), shown)


def _rarer_keys(kind: str, has_check: bool, screen: str) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {"hides": SomeOf(titled(HIDDEN) | panel_titles(screen))}
    setup = setup_keys(screen)
    if kind != "text":
        shapes |= {"from_screen": Flag(), "working": Wording(3)}
    if kind in ("number", "choice"):
        shapes |= {"predict": Flag()} | ({"given": setup} if has_check else {})
    if kind == "number":
        shapes["wrong"] = ListOf(WRONG_ANSWER, MOST_CHOICES)
    if kind == "goal":
        changeable = {name: setup.shapes[name] for name in CHANGEABLE[WORKSPACES[screen]]}
        shapes["solution"] = Keys(changeable, titles=setup.titles)
    return shapes | {"id": Plain()}


def choice_keys(check: NamedCheck[Any] | None) -> Keys:
    shapes: dict[str, Shape] = {"text": Wording(1)}
    if check:
        shapes["when"] = OneOf({each: descriptions.OUTCOME_CHOICES[each] for each in check.outcomes})
    else:
        shapes["right"] = Flag()
    return Keys(shapes | {"hint": Wording()}, tuple(shapes), ONE_HINT)
