"""The data and settings that a lesson's page sets up."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from costfit_gui.core.data.formulas import recomputed
from costfit_gui.core.data.table import Table, taken
from costfit_gui.core.descent.diagnosis import status_of
from costfit_gui.core.descent.spec import DEFAULT_STEPS, RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.columns import with_definitions
from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab, Runs, Workspace, default_model
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.core.refusal import MAX_SEED
from costfit_gui.files.examples import example_lab
from costfit_gui.lessons.format.section import Section
from costfit_gui.lessons.format.setup_keys import (
    CLASS_DATA,
    EITHER_OR,
    EVERY_LOOK,
    KEYS,
    LOOK_KEYS,
    PANELS,
    SETUP_SETTINGS,
    TABS,
    WORKSPACES,
    TableFile,
    values_in,
)
from costfit_gui.lessons.format.varying import plain_id, student_hash
from costfit_gui.settings.descent import SIGMA
from costfit_gui.settings.setting import with_columns_found, with_formulas_read, with_values
from costfit_gui.words.language import _, current_language
from costfit_gui.words.runs.names import comparison_runs


@dataclass(frozen=True, eq=False)
class Setup:
    """The data, settings and view options of a page or a task, under the keys of the lesson file."""

    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def screen(self) -> str:
        """The name of the screen as the lesson file spells it, such as "bias-variance"."""
        return str(self.settings.get("workspace", "fit"))

    @cached_property
    def workspace(self) -> Workspace:
        return WORKSPACES[self.screen]

    @property
    def panels(self) -> tuple[str, ...] | None:
        """The panels that the page shows. None shows them all, and () makes a page of text alone."""
        return self.settings.get("panels")

    @property
    def shown_panels(self) -> frozenset[str]:
        """The panels that the page lists, or else all of its screen's."""
        return frozenset(PANELS[self.screen] if self.panels is None else self.panels)

    @property
    def hidden(self) -> frozenset[str]:
        return frozenset(self.settings.get("hide", ()))

    @cached_property
    def subject(self) -> tuple[tuple[str, object], ...]:
        """A cache key that leaves out the view options: setups with the same key give the same lab."""

        def known_by(value: Any) -> object:
            table = value.table if isinstance(value, TableFile) else value
            return content_of(table) if isinstance(table, Table) else value

        looks = ("panels", "hide", "lock", "at_step", "play", *LOOK_KEYS, *EVERY_LOOK)
        return tuple(
            (key, known_by(value)) for key, value in sorted(self.settings.items()) if key not in looks
        )

    @property
    def locked(self) -> frozenset[str]:
        return frozenset(self.settings.get("lock", ()))

    @property
    def look(self) -> dict[str, Any]:
        """The view options that the page opens with, including the first tab that it lists."""
        return {
            "tab": next((name for name in self.panels or () if name in TABS), TABS[0]),
            "shows_start": True,
            **self._picked(LOOK_KEYS | EVERY_LOOK),
        }

    @property
    def _has_table(self) -> bool:
        return self.workspace == "fit" or self.settings.get("source") == "table"

    @cached_property
    def uses_class_data(self) -> bool:
        return self._has_table and self.settings.get("data", CLASS_DATA) == CLASS_DATA

    def updated_from(self, section: Section) -> "Setup":
        """Returns these settings overridden by the section's. A change of workspace inherits none."""
        if not section.values:
            return self
        screen = section.word("workspace", WORKSPACES) if "workspace" in section else self.screen
        changes = values_in(section, KEYS[screen])
        for key, other_way in EITHER_OR:
            if key in changes and other_way in changes:
                cause = _("Give either “{one}” or “{other}”, not both.")
                raise section.problem(other_way, cause.format(one=key, other=other_way))
            if other_way in changes:
                changes[key] = changes.pop(other_way)
        kept = {
            key: value for key, value in self.settings.items() if key != "panels" or screen == self.screen
        }
        return Setup((kept if WORKSPACES[screen] == self.workspace else {}) | changes)

    def lab(self, student_id: str, class_data: Callable[[], Lab]) -> Lab:
        """Builds the page's lab, which is the same for the same student whatever they have done since."""
        lab = self._fit_lab(student_id, class_data) if self._has_table else _example("three-points")
        lab = with_definitions(lab, self.settings["formulas"]) if "formulas" in self.settings else lab
        lab = lab.with_results(derived=self.settings["derive"]) if "derive" in self.settings else lab
        if self.workspace == "bias_variance":
            lab = lab.with_study(**self._picked({"against": None, "marker": None}))
        if self.workspace == "function":
            function, run = PRESETS[self.settings.get("preset", "parabola")]
            run = RunSpec(steps=run.steps) if "formula" in self.settings else run
            lab = replace(lab, function=function, function_runs=Runs(run))
        settings = SETUP_SETTINGS[self.workspace]
        values = with_columns_found(
            lab, {settings[name]: value for name, value in self._picked(settings).items()}
        )
        before, lab = lab.model, with_formulas_read(with_values(lab, values), values)
        if SIGMA not in values and lab.model.y != before.y:  # Rows are weighed only where the lesson says so.
            lab = replace(lab, model=replace(lab.model, sigma=None))
        return self._with_other_runs(lab)

    def _with_other_runs(self, lab: Lab) -> Lab:
        """Returns the lab with the runs of Compare α and those from other starts, if the page has any."""
        compares, starts = self.settings.get("compare_alphas"), self.settings.get("also_from", ())
        if not (compares or starts):
            return lab
        problem = prepare(lab.table, lab.model) if self.workspace == "fit" else prepare_function(lab.function)
        run = lab.runs(self.workspace).current
        kept = comparison_runs(problem, run) if compares else []
        for start in starts:
            trace = run_to_end(problem, replace(run, start=start))
            values = (f"{name} = {shown(value)}" for name, value in zip(problem.names, start, strict=False))
            name = _("from {start}").format(start=", ".join(values))
            kept.append(KeptRun.of(name, trace, status_of(trace)))
        return lab.with_kept(self.workspace, tuple(kept))

    def _fit_lab(self, student_id: str, class_data: Callable[[], Lab]) -> Lab:
        match self.settings.get("data", CLASS_DATA):
            case Table() as table:
                lab = Lab(table, _("The lesson’s data"), model=_model_of_typed(table))
            case TableFile(name, table):
                lab = Lab(table, name, model=replace(default_model(table), sigma=None))
            case Recipe() as recipe:
                lab = generated_lab(recipe, student_id)
            case name:
                lab = class_data() if name == CLASS_DATA else _example(name)
        lab = with_own_rows(lab, self.settings.get("row_share", 1), student_id)
        # A task may ask about the last step, so a page's run is as long on any data.
        return Lab(lab.table, lab.title, lab.credit, lab.model, fit_runs=Runs(RunSpec(steps=DEFAULT_STEPS)))

    def _picked(self, keys: Mapping[str, object]) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key in keys}


def content_of(table: Table) -> object:
    """Returns a key that is equal for tables with the same cells and headings."""
    return table.digest(range(len(table.columns))), tuple(each.label for each in table.columns)


@lru_cache(maxsize=512)
def _model_of_typed(table: Table) -> ModelSpec:
    return replace(default_model(table), scaled=False, sigma=None)


def _example(name: str) -> Lab:
    return _example_in(name, current_language())


@cache
def _example_in(name: str, _language: str) -> Lab:
    return example_lab(name)


def with_own_rows(lab: Lab, share: float, student_id: str) -> Lab:
    """Returns the lab with only this student's random share of the rows.

    The other rows are removed from the table, not merely excluded, so that nobody brings them back.
    """
    if share == 1 or not plain_id(student_id):
        return lab
    # NumPy promises never to change this generator's stream.
    random, count = np.random.RandomState(student_hash(student_id, "rows") % 2**32), lab.table.row_count
    rows = np.sort(random.permutation(count)[: math.ceil(share * count)])
    return replace(lab, table=recomputed(taken(lab.table, rows))).with_kept("fit", ())


_generated = lru_cache(maxsize=8)(generate)


def generated_lab(recipe: Recipe, student_id: str) -> Lab:
    """Generates a lab whose data differs by student ID, and is the same on every computer."""
    if plain_id(student_id):
        recipe = replace(recipe, seed=student_hash(student_id, recipe.seed) % (MAX_SEED + 1))
    table, model = _generated(recipe)
    return Lab(table, _("Your generated data"), model=model)
