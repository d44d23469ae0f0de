"""The keys that a page's setup can have, each with the reader of its value."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

from costfit_gui.core.bias_variance.spec import Against
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.spec import DEFAULT_STEPS
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.lab import Workspace
from costfit_gui.core.models.terms.features import MAX_TERMS
from costfit_gui.core.results.choosing import SweptSetting
from costfit_gui.core.results.spec import MAX_DERIVED, Definition
from costfit_gui.files.examples import EXAMPLES
from costfit_gui.lessons.format.beside import content_tag, is_table, table_in
from costfit_gui.lessons.format.section import Section
from costfit_gui.lessons.format.shapes import (
    Amount,
    Amounts,
    Flag,
    Keys,
    ListOf,
    Named,
    OneOf,
    Plain,
    ReadBy,
    Reader,
    SomeOf,
    StringOrTable,
)
from costfit_gui.settings.catalogue import SETTINGS, locked_by, named_by
from costfit_gui.settings.descent import DATA, MODEL, SWAP, WHERE, X, Y
from costfit_gui.settings.function import PRESET_TITLES
from costfit_gui.settings.held_out import FOLDS, GROUP
from costfit_gui.settings.setting import (
    Columns,
    Number,
    Numbers,
    Options,
    Setting,
    Toggle,
)
from costfit_gui.settings.simulated import RECIPE
from costfit_gui.words.derivations.catalogue import TOPICS
from costfit_gui.words.language import N_, _
from costfit_gui.words.lesson_keys import titled
from costfit_gui.words.panels import PANEL_TITLES

WORKSPACES: dict[str, Workspace] = {"fit": "fit", "function": "function", "bias-variance": "bias_variance"}
WORKSPACES |= {"data": "fit", "results": "fit"}
TABS = ("step", "rows", "predict", "why", "loss", "classes", "both_costs", "by_hand", "runs", "sweep")
PANELS = {
    "fit": ("controls", "table", "fit", "cost", "network", "slice", "history", *TABS),
    "function": ("controls", "cost", "history", "step", "runs", "sweep"),
    "bias-variance": ("controls", "fan", "errors", "predictions", "expectation", "why"),
    "data": ("columns", "table", "band", "summary", "correlations"),
    "results": (
        *("figure", "parameters", "scores", "predict", "inverse", "kept_fits"),
        *("residuals", "trade_off", "roc", "confusion", "choosing", "weights"),
    ),
}
HIDDEN = ("run", "cost-value", "slope", "minimum", "limit", "score", "verdict")
"""The values that a page or a task can hide, in addition to whole panels."""
EITHER_OR = ("data", "generate"), ("lock", "lock_all_but")
CLASS_DATA = "handout"
MOST_TYPED_ROWS, MOST_TYPED_COLUMNS, MOST_STARTS = 1000, 20, 4
LEAST_ROW_SHARE = 0.1
STEP = Amount(True, 0, DEFAULT_STEPS, word=N_("end"), empty=N_("0, or end"))
START = Amounts(1, MAX_TERMS + 1)


def _reader(setting: Setting) -> Reader:
    match setting.kind:
        case Toggle(is_inverted):
            return Flag(is_inverted)
        case Options(titles) if isinstance(setting.default, bool):
            return ReadBy(OneOf(titles), Flag())
        case Number(is_whole):
            return Amount(is_whole)
        case Numbers(is_range=is_range):
            return Amounts(2, 2) if is_range else START
        case Options(titles):
            return OneOf({name: title for name, title in titles.items() if name})
        case Columns(True):
            return ReadBy(ListOf(Plain(), MAX_TERMS), lambda section, key: section.strings(key, MAX_TERMS))
    return Plain()


def _definitions(section: Section, key: str) -> tuple[Definition, ...]:
    texts = section.strings(key, MAX_DERIVED)
    with section.blamed(key):
        return tuple(map(Definition.of, texts))


def _pair(section: Section, key: str) -> tuple[int, ...]:
    entries = section.entries(key, 2, 2)
    return tuple(entries.whole(name, 1, MAX_TERMS + 1) - 1 for name in entries.values)


def _starts(section: Section, key: str) -> tuple[tuple[float, ...], ...]:
    entries = section.entries(key, 0, MOST_STARTS)
    return tuple(START(entries, name) for name in entries.values)


def _data(section: Section, key: str) -> "str | Table | TableFile":
    if not isinstance(section.values[key], dict):
        if not is_table(name := section.string(key)):
            return DATA_NAMES(section, key)
        with section.blamed(key):
            content = section.file(name)
            return TableFile(name.replace(content_tag(content), ""), table_in(content, name))
    typed = section.section(key)
    columns = {name: typed.numbers(name, 1, MOST_TYPED_ROWS) for name in typed.values}
    if not 2 <= len(columns) <= MOST_TYPED_COLUMNS or len(set(map(len, columns.values()))) > 1:
        cause = _("It needs 2 to {most} columns, all of the same length.")
        raise section.problem(key, cause.format(most=MOST_TYPED_COLUMNS))
    return _typed_table(tuple(columns.items()))


@lru_cache(maxsize=512)
def _typed_table(columns: tuple[tuple[str, tuple[float, ...]], ...]) -> Table:
    """The pages and students that have the same numbers share one table."""
    return Table.of([Column.of_cells(*each) for each in columns])


def _recipe(section: Section, key: str) -> Recipe:
    values = values_in(section.section(key), RECIPE_KEYS)
    with section.blamed(key):
        return Recipe(**values)


def step_of(section: Section, key: str) -> int | None:
    """Reads a step number, or returns None for "end", the last step."""
    return None if (step := STEP(section, key)) is None else int(step)


def panel_titles(screen: str) -> dict[str, str]:
    titles = PANEL_TITLES | {"slice": N_("Cost of a network")}  # In the window, both are called Cost.
    return {name: titles[name] for name in PANELS[screen]}


FLAGS = ("log_odds", "squares", "residuals", "best_fit", "compare_losses", "look_ahead", "basins")
LOOK_KEYS: dict[str, Reader] = {
    "cost_view": OneOf(titled(("curve", "contour", "surface"))),
    "history": OneOf(titled(("cost", "parameters", "step_length"))),
    "derivation": OneOf({name: topic.title for name, topic in TOPICS.items()}),
    "curve": OneOf(titled(get_args(SweptSetting))),
    "pair": ReadBy(Amounts(2, 2), _pair),
    **dict.fromkeys(
        (*FLAGS, "log_cost", "log_steps", "shows_start", "whole_gradient", "link_gradients"), Flag()
    ),
}
EVERY_LOOK: dict[str, Reader] = {
    "more": Flag(),
    "line": ReadBy(Amount(), lambda section, key: section.whole(key, 1, 20) - 1),
}
DATA_NAMES = OneOf({name: each.title for name, each in EXAMPLES.items()} | titled([CLASS_DATA]))
TYPED_DATA = Named(Amounts(1, MOST_TYPED_ROWS), "x", [1, 2, 3])
RECIPE_KEYS = {each.name: _reader(each) for each in RECIPE}
DEFINITIONS = ReadBy(ListOf(Plain(), MAX_DERIVED), _definitions)
DATA_KEYS: dict[str, Reader] = {
    "data": ReadBy(
        StringOrTable(
            (N_("An example or a file"), DATA_NAMES, "three-points"),
            (N_("Typed columns"), TYPED_DATA, {"x": [1, 2, 3], "y": [1, 2, 3]}),
        ),
        _data,
    ),
    "generate": ReadBy(
        Keys(RECIPE_KEYS, tuple(RECIPE_KEYS), {each.name: each.title for each in RECIPE}), _recipe
    ),
    "row_share": Amount(low=LEAST_ROW_SHARE, high=1),
    "formulas": DEFINITIONS,
}
SETUP_SETTINGS = {
    "fit": {name: each for name, each in SETTINGS["fit"].items() if each is not DATA}
    | {each.name: each for each in (FOLDS, GROUP)},
    "function": SETTINGS["function"],
    "bias_variance": SETTINGS["bias_variance"] | {each.name: each for each in (X, Y, SWAP, WHERE, MODEL)},
}


def control_titles(workspace: Workspace) -> dict[str, str]:
    """Returns the controls that a page can lock, each by the title of its main setting."""
    lockable = [each for each in SETTINGS[workspace].values() if each.is_lockable]
    titles: dict[str, str] = {}
    for each in lockable:
        if each.name == each.control_name or each.control_name not in titles:
            titles[each.control_name] = each.title
    return titles


def _keys(screen: str) -> dict[str, Reader]:
    workspace = WORKSPACES[screen]
    controls = SomeOf(control_titles(workspace))
    names, hidden = controls.titles.keys(), SomeOf(titled(HIDDEN))
    keys: dict[str, Reader] = {
        "panels": SomeOf(panel_titles(screen), first=N_("Main picture")),
        "workspace": OneOf(titled(WORKSPACES)),
        "hide": ReadBy(hidden, lambda section, key: frozenset(hidden(section, key))),
        "lock": ReadBy(controls, lambda section, key: locked_by(controls(section, key), workspace)),
        "lock_all_but": ReadBy(
            controls, lambda section, key: named_by(names - controls(section, key), workspace)
        ),
        "at_step": STEP,
        "play": Flag(),
    }
    keys |= {} if workspace == "function" else DATA_KEYS
    keys |= {name: _reader(each) for name, each in SETUP_SETTINGS[workspace].items()} | EVERY_LOOK
    if workspace == "bias_variance":
        return keys | {"against": OneOf(titled(get_args(Against))), "marker": Amount()}
    keys |= LOOK_KEYS | {
        "compare_alphas": Flag(),
        "also_from": ReadBy(ListOf(START, MOST_STARTS), _starts),
        "steps": Amount(True, 0, DEFAULT_STEPS),
    }
    return keys | ({"derive": DEFINITIONS} if workspace == "fit" else {"preset": OneOf(PRESET_TITLES)})


KEYS = {screen: _keys(screen) for screen in WORKSPACES}


def values_in(section: Section, readers: Mapping[str, Reader]) -> dict[str, Any]:
    section.allow(readers)
    return {key: readers[key](section, key) for key in section.values}


@dataclass(frozen=True, eq=False)
class TableFile:
    """A table that was read from a file beside the lesson."""

    title: str
    table: Table
