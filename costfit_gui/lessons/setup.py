"""The data and settings that a lesson's page sets up."""

import hashlib
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from costfit_gui.core.basics import Refusal
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec, Spacing
from costfit_gui.core.columns import find_column
from costfit_gui.core.functions import PRESETS
from costfit_gui.core.generate import Kind, Recipe, generate
from costfit_gui.core.lab import Bench, Lab, Runs, default_model
from costfit_gui.core.spec import (
    DEFAULT_STEPS,
    MAX_SEED,
    MAX_TERMS,
    LossName,
    Mistake,
    Model,
    Optimizer,
    RunSpec,
)
from costfit_gui.core.table import Column, Table
from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.lessons.controls import CONTROLS, PANELS, TABS, Workspace
from costfit_gui.lessons.section import Section
from costfit_gui.words.language import _
from costfit_gui.words.refusals import explain

Reader = Callable[[Section, str], Any]

CLASS_DATA = "handout"
MOST_TYPED_ROWS, MOST_TYPED_COLUMNS = 1000, 20


def _one_of(names: Any) -> Reader:
    return lambda section, key: section.word(key, get_args(names) or names)


def _range(section: Section, key: str) -> tuple[float, ...]:
    return section.numbers(key, 2, 2)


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
    readers = {"kind": _one_of(Kind), "size": Section.whole, "noise": Section.number, "seed": Section.whole}
    try:
        return Recipe(**_read(section.section(key), readers))
    except Refusal as refusal:
        raise section.problem(key, explain(refusal)) from None


def _view_keys(workspace: Workspace) -> dict[str, Reader]:
    controls = CONTROLS[workspace]
    return {
        "workspace": _one_of(Workspace),
        "panels": lambda section, key: section.words(key, PANELS[workspace], fewest=1),
        "lock": lambda section, key: section.words(key, controls),
        "lock_all_but": lambda section, key: tuple(set(controls) - set(section.words(key, controls))),
    }


MODEL_KEYS: dict[str, Reader] = {
    "model": _one_of(Model),
    "degree": Section.whole,
    "intercept": Section.flag,
    "scaled": Section.flag,
    "loss": _one_of(LossName),
    "half": Section.flag,
    "l2": Section.number,
    "test_fraction": Section.number,
}
RUN_KEYS: dict[str, Reader] = {
    "alpha": Section.number,
    "steps": lambda section, key: section.whole(key, 0, DEFAULT_STEPS),
    "start": lambda section, key: section.numbers(key, 1, MAX_TERMS + 1),
    "optimizer": _one_of(Optimizer),
    "batch_size": Section.whole,
    "mistake": _one_of(Mistake),
}
LOOK_KEYS: dict[str, Reader] = {
    "cost_view": _one_of(("curve", "contour", "surface")),
    "log_odds": Section.flag,
    "squares": Section.flag,
    "best_fit": Section.flag,
    "look_ahead": Section.flag,
    "more": Section.flag,
}
FUNCTION_KEYS: dict[str, Reader] = {"formula": Section.string, "w_range": _range, "b_range": _range}
BIAS_VARIANCE_KEYS: dict[str, Reader] = {
    "truth": Section.string,
    "points": Section.whole,
    "noise": Section.number,
    "spacing": _one_of(Spacing),
    "degree": Section.whole,
    "l2": Section.number,
    "repeats": Section.whole,
    "seed": Section.whole,
    "values": Section.string,
    "probabilities": Section.string,
}
DATA_KEYS: dict[str, Reader] = {"data": _data, "generate": _recipe, "x": _column_names, "y": Section.string}
KEYS: dict[Workspace, dict[str, Reader]] = {
    "fit": _view_keys("fit") | DATA_KEYS | MODEL_KEYS | RUN_KEYS | LOOK_KEYS,
    "function": _view_keys("function") | {"preset": _one_of(PRESETS)} | FUNCTION_KEYS | RUN_KEYS | LOOK_KEYS,
    "bias-variance": _view_keys("bias-variance") | BIAS_VARIANCE_KEYS,
}


def _read(section: Section, readers: Mapping[str, Reader]) -> dict[str, Any]:
    section.allow(readers)
    return {key: readers[key](section, key) for key in section.values}


@dataclass(frozen=True, eq=False)
class Setup:
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        workspace: Workspace = self.settings.get("workspace", "fit")
        return workspace

    @property
    def bench(self) -> Bench:
        return "function" if self.workspace == "function" else "fit"

    @property
    def panels(self) -> tuple[str, ...]:
        """Empty if the page leaves them all on show."""
        return tuple(self.settings.get("panels", ()))

    @property
    def locked(self) -> tuple[str, ...]:
        return tuple(self.settings.get("lock", ()))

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
        workspace = _one_of(Workspace)(section, "workspace") if "workspace" in section else self.workspace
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
        if self.workspace == "fit":
            return self._fit_lab(student_id, class_data)
        lab = example_lab("three-points")
        if self.workspace == "bias-variance":
            return replace(lab, bias_variance=BiasVarianceSpec(**self._picked(BIAS_VARIANCE_KEYS)))
        function, run = PRESETS[self.settings.get("preset", "parabola")]
        if "formula" in self.settings:
            run = RunSpec(steps=run.steps)
        return replace(
            lab,
            function=replace(function, **self._picked(FUNCTION_KEYS)),
            function_runs=Runs(replace(run, **self._picked(RUN_KEYS))),
        )

    def _fit_lab(self, student_id: str, class_data: Callable[[], Lab]) -> Lab:
        match self.settings.get("data", CLASS_DATA):
            case Table() as table:
                lab = Lab(table, _("The lesson’s data"), model=replace(default_model(table), scaled=False))
            case Recipe() as recipe:
                lab = generated_lab(recipe, student_id)
            case name:
                lab = class_data() if name == CLASS_DATA else example_lab(name)
        model = self._picked(MODEL_KEYS)
        if "x" in self.settings:
            model["x"] = tuple(find_column(lab.table, name) for name in self.settings["x"])
        if "y" in self.settings:
            model["y"] = find_column(lab.table, self.settings["y"])
        # A task may ask about the last step, so a page's run is as long on any data.
        runs = Runs(replace(RunSpec(steps=DEFAULT_STEPS), **self._picked(RUN_KEYS)))
        return Lab(lab.table, lab.title, lab.credit, replace(lab.model, **model), fit_runs=runs)

    def _picked(self, keys: Mapping[str, Reader]) -> dict[str, Any]:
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
