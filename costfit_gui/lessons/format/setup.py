"""The data and settings that a lesson's page sets up."""

import hashlib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.spec import DEFAULT_STEPS, RunSpec
from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.lab.lab import Lab, Runs, Workspace, default_model
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.features import MAX_TERMS
from costfit_gui.core.refusal import MAX_SEED, Refusal
from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.lessons.format.section import Section
from costfit_gui.settings.catalogue import SETTINGS, controls_of, explain, locked_by, named_by
from costfit_gui.settings.descent import DATA, SWAP
from costfit_gui.settings.setting import (
    Columns,
    Number,
    Numbers,
    Options,
    Setting,
    with_columns_found,
    with_formulas_read,
    with_values,
)
from costfit_gui.settings.simulated import RECIPE
from costfit_gui.words.language import _

Reader = Callable[[Section, str], Any]

WORKSPACES: dict[str, Workspace] = {"fit": "fit", "function": "function", "bias-variance": "bias_variance"}
TABS = ("step", "rows", "loss", "classes", "both_costs", "by_hand", "runs", "sweep")
PANELS: dict[Workspace, tuple[str, ...]] = {
    "fit": ("controls", "table", "fit", "cost", "history", *TABS),
    "function": ("controls", "cost", "history", "step", "runs", "sweep"),
    "bias_variance": ("controls", "fan", "errors", "predictions", "expectation"),
}
CLASS_DATA = "handout"
MOST_TYPED_ROWS, MOST_TYPED_COLUMNS = 1000, 20


def _one_of(names: Any) -> Reader:
    return lambda section, key: section.word(key, names)


def _reader(setting: Setting) -> Reader:
    match setting.kind:
        case _ if isinstance(setting.default, bool):
            return Section.flag
        case Number(is_whole):
            return Section.whole if is_whole else Section.number
        case Numbers(is_range=is_range):
            return lambda section, key: section.numbers(key, *((2, 2) if is_range else (1, MAX_TERMS + 1)))
        case Options(titles):
            return _one_of([name for name in titles if name])
        case Columns(True):
            return _column_names
    return Section.string


def _column_names(section: Section, key: str) -> tuple[str, ...]:
    if not isinstance(section.values[key], list):
        return (section.string(key),)
    entries = section.entries(key, 1, MOST_TYPED_COLUMNS)
    return tuple(entries.string(name) for name in entries.values)


def _data(section: Section, key: str) -> str | Table:
    if not isinstance(section.values[key], dict):
        return section.word(key, [*EXAMPLES, CLASS_DATA])
    typed = section.section(key)
    columns = [Column.of_cells(name, typed.numbers(name, 1, MOST_TYPED_ROWS)) for name in typed.values]
    if not 2 <= len(columns) <= MOST_TYPED_COLUMNS or len({len(each.values) for each in columns}) > 1:
        cause = _("It needs 2 to {most} columns, all of the same length.")
        raise section.problem(key, cause.format(most=MOST_TYPED_COLUMNS))
    return Table.of(columns)


def _recipe(section: Section, key: str) -> Recipe:
    try:
        return Recipe(**_read(section.section(key), {each.name: _reader(each) for each in RECIPE}))
    except Refusal as refusal:
        raise section.problem(key, explain(refusal, "name")) from None


LOOK_KEYS: dict[str, Reader] = {
    "cost_view": _one_of(("curve", "contour", "surface")),
    "log_odds": Section.flag,
    "squares": Section.flag,
    "best_fit": Section.flag,
    "compare_losses": Section.flag,
    "look_ahead": Section.flag,
    "more": Section.flag,
}
SETUP_SETTINGS = {
    workspace: {
        name: each for name, each in settings.items() if each not in (DATA, SWAP) and name != "source"
    }
    for workspace, settings in SETTINGS.items()
}


def _keys(workspace: Workspace) -> dict[str, Reader]:
    controls = controls_of(workspace).keys()
    keys: dict[str, Reader] = {
        "workspace": _one_of(WORKSPACES),
        "panels": lambda section, key: section.words(key, PANELS[workspace], fewest=1),
        "lock": lambda section, key: locked_by(section.words(key, controls), workspace),
        "lock_all_but": lambda section, key: named_by(controls - section.words(key, controls), workspace),
    }
    keys |= {name: _reader(each) for name, each in SETUP_SETTINGS[workspace].items()}
    if workspace == "bias_variance":
        return keys
    keys |= LOOK_KEYS | {"steps": lambda section, key: section.whole(key, 0, DEFAULT_STEPS)}
    return keys | (
        {"data": _data, "generate": _recipe} if workspace == "fit" else {"preset": _one_of(PRESETS)}
    )


KEYS = {workspace: _keys(workspace) for workspace in SETTINGS}


def _read(section: Section, readers: Mapping[str, Reader]) -> dict[str, Any]:
    section.allow(readers)
    return {key: readers[key](section, key) for key in section.values}


@dataclass(frozen=True, eq=False)
class Setup:
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        return WORKSPACES[self.settings.get("workspace", "fit")]

    @property
    def panels(self) -> tuple[str, ...]:
        """Empty if the page leaves them all on show."""
        return tuple(self.settings.get("panels", ()))

    @property
    def locked(self) -> frozenset[str]:
        return frozenset(self.settings.get("lock", ()))

    @property
    def look(self) -> dict[str, Any]:
        """How a descent's panels open: on the first tab that the page lists, and with its options."""
        return {
            "tab": next((name for name in self.panels if name in TABS), TABS[0]),
            **self._picked(LOOK_KEYS),
        }

    @property
    def uses_class_data(self) -> bool:
        return self.workspace == "fit" and self.settings.get("data", CLASS_DATA) == CLASS_DATA

    def updated_from(self, section: Section) -> "Setup":
        """These settings with the section's on top. Another workspace starts afresh."""
        if not section.values:
            return self
        workspace = (
            WORKSPACES[section.word("workspace", WORKSPACES)] if "workspace" in section else self.workspace
        )
        changes = _read(section, KEYS[workspace])
        for key, other_way in (("data", "generate"), ("lock", "lock_all_but")):
            if key in changes and other_way in changes:
                cause = _("Give either “{one}” or “{other}”, not both.")
                raise section.problem(other_way, cause.format(one=key, other=other_way))
            if other_way in changes:
                changes[key] = changes.pop(other_way)
        return Setup({**(self.settings if workspace == self.workspace else {}), **changes})

    def lab(self, student_id: str, class_data: Callable[[], Lab]) -> Lab:
        """The same lab for the same student, whatever they have done since."""
        lab = (
            self._fit_lab(student_id, class_data) if self.workspace == "fit" else example_lab("three-points")
        )
        if self.workspace == "function":
            function, run = PRESETS[self.settings.get("preset", "parabola")]
            run = RunSpec(steps=run.steps) if "formula" in self.settings else run
            lab = replace(lab, function=function, function_runs=Runs(run))
        settings = SETUP_SETTINGS[self.workspace]
        values = with_columns_found(
            lab, {settings[name]: value for name, value in self._picked(settings).items()}
        )
        return with_formulas_read(with_values(lab, values), values)

    def _fit_lab(self, student_id: str, class_data: Callable[[], Lab]) -> Lab:
        match self.settings.get("data", CLASS_DATA):
            case Table() as table:
                lab = Lab(table, _("The lesson’s data"), model=replace(default_model(table), scaled=False))
            case Recipe() as recipe:
                lab = generated_lab(recipe, student_id)
            case name:
                lab = class_data() if name == CLASS_DATA else example_lab(name)
        # A task may ask about the last step, so a page's run is as long on any data.
        return Lab(lab.table, lab.title, lab.credit, lab.model, fit_runs=Runs(RunSpec(steps=DEFAULT_STEPS)))

    def _picked(self, keys: Mapping[str, object]) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key in keys}


def plain_id(student_id: str) -> str:
    """An ID is the same whatever its letter case, spaces, hyphens or full-width digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", student_id).casefold()))


def generated_lab(recipe: Recipe, student_id: str) -> Lab:
    """Each ID gets numbers of its own, which are the same on every computer."""
    if identity := plain_id(student_id):
        digest = hashlib.sha256(f"{recipe.seed}:{identity}".encode()).digest()
        recipe = replace(recipe, seed=int.from_bytes(digest[:8]) % (MAX_SEED + 1))
    table, model = generate(recipe)
    return Lab(table, _("Your generated data"), model=model)
