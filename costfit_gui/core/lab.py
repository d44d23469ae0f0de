"""Everything that is saved and can be undone."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from costfit_gui.core.basics import require_between
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.classroom import Classroom
from costfit_gui.core.columns import default_x, default_y
from costfit_gui.core.diagnosis import Fix
from costfit_gui.core.direction import without_direction_marks
from costfit_gui.core.formula import parse_formula
from costfit_gui.core.functions import PRESETS
from costfit_gui.core.kept import KeptRun
from costfit_gui.core.spec import DEFAULT_STEPS, FunctionSpec, ModelSpec, RunSpec
from costfit_gui.core.table import Table

Bench = Literal["fit", "function"]
"""The two workspaces that run a descent."""

# A start in training coordinates means nothing once one of these changes.
COORDINATE_SETTINGS = ("x", "y", "model", "degree", "intercept", "scaled")


@dataclass(frozen=True)
class Runs:
    current: RunSpec = field(default_factory=RunSpec)
    kept: tuple[KeptRun, ...] = ()


class Dataset:
    """Stands for one table through all its edits. A lab's file belongs to it, and takes no other data."""


@dataclass(frozen=True)
class Lab:
    table: Table
    title: str = ""
    """A name for the data, never a path."""
    credit: str = ""
    """The origin and licence of example data."""
    model: ModelSpec = field(default_factory=ModelSpec)
    threshold: float = 0.5
    fit_runs: Runs = field(default_factory=Runs)
    function: FunctionSpec = PRESETS["parabola"][0]
    function_runs: Runs = field(default_factory=lambda: Runs(PRESETS["parabola"][1]))
    bias_variance: BiasVarianceSpec = field(default_factory=BiasVarianceSpec)
    classroom: Classroom = field(default_factory=Classroom)
    dataset: Dataset = field(default_factory=Dataset, compare=False, repr=False)

    def __post_init__(self) -> None:
        require_between("threshold", self.threshold, 0, 1)
        for column in (*self.model.columns, *self.model.swapped):
            require_between("column", column, 0, len(self.table.columns) - 1)

    @property
    def is_typed(self) -> bool:
        """The table began empty, so it has no source to differ from."""
        return not self.title

    def runs(self, bench: Bench) -> Runs:
        return self.fit_runs if bench == "fit" else self.function_runs

    def with_runs(self, bench: Bench, runs: Runs) -> "Lab":
        return replace(self, fit_runs=runs) if bench == "fit" else replace(self, function_runs=runs)

    def with_run(self, bench: Bench = "fit", **settings: Any) -> "Lab":
        """A change to anything but α and the step limit makes a continued run start afresh."""
        if settings.keys() - {"alpha", "steps", "stop_early"}:
            settings.setdefault("legs", ())
        runs = self.runs(bench)
        return self.with_runs(bench, replace(runs, current=replace(runs.current, **settings)))

    def with_kept(self, bench: Bench, kept: tuple[KeptRun, ...]) -> "Lab":
        return self.with_runs(bench, replace(self.runs(bench), kept=kept))

    def with_model(self, **settings: Any) -> "Lab":
        lab = replace(self, model=replace(self.model, **settings))
        if any(getattr(lab.model, name) != getattr(self.model, name) for name in COORDINATE_SETTINGS):
            return lab.with_run(start=None)
        return lab.with_run(legs=())

    def with_formula(self, formula: str) -> "Lab":
        """A typed function gets its own start and α. A bad one is refused, and changes nothing."""
        if formula == self.function.formula:
            return self
        parse_formula(formula, ("w", "b"))
        lab = replace(self, function=replace(self.function, formula=formula))
        return lab.with_run("function", start=None, alpha=None)

    def with_new_data(
        self, table: Table, title: str, model: ModelSpec | None = None, credit: str = ""
    ) -> "Lab":
        """Other data, with fresh fit settings. Kept runs, the other workspaces and the classroom stay."""
        kept = tuple(replace(run, is_of_this_table=False) for run in self.fit_runs.kept)
        return replace(
            self,
            table=table,
            title=without_direction_marks(title),
            credit=credit,
            model=model or default_model(table),
            threshold=0.5,
            fit_runs=Runs(kept=kept),
            dataset=Dataset(),
        )

    def with_data_of(self, other: "Lab") -> "Lab":
        """The other lab's data and fit settings."""
        lab = self.with_new_data(other.table, other.title, other.model, other.credit)
        lab = replace(lab, threshold=other.threshold, dataset=other.dataset)
        return lab.with_run(**vars(other.fit_runs.current))

    def with_fix(self, bench: Bench, fix: Fix) -> "Lab":
        match fix.remedy:
            case "alpha":
                return self.with_run(bench, alpha=fix.value, legs=())
            case "steps":
                return self.with_run(bench, steps=int(fix.value))
            case "all_rows":
                return self.with_run(bench, batch_size=0)
            case "no_mistake":
                return self.with_run(bench, mistake=None)
            case "plain":
                return self.with_run(bench, optimizer="plain", alpha=None)
            case "scale":
                steps = self.fit_runs.current.steps
                steps = steps if steps is None else max(steps, DEFAULT_STEPS // 10)
                return self.with_model(scaled=True).with_run(alpha=None, steps=steps)
            case "l2":
                return self.with_model(l2=max(fix.value, 10 * self.model.l2)).with_run(alpha=None)


def default_model(table: Table) -> ModelSpec:
    y = default_y(table)
    return ModelSpec(x=default_x(table, y), y=y)


def changed_settings(old: Lab, new: Lab) -> set[str]:
    """The names, as a lesson or handout locks them, of the settings that differ."""

    def differing(before: Any, after: Any, prefix: str = "") -> set[str]:
        return {prefix + f.name for f in fields(before) if getattr(before, f.name) != getattr(after, f.name)}

    whole = {"data": "table", "threshold": "threshold", "function": "function"}
    return (
        {name for name, part in whole.items() if getattr(old, part) != getattr(new, part)}
        | differing(old.model, new.model)
        | differing(old.fit_runs.current, new.fit_runs.current)
        | differing(old.function_runs.current, new.function_runs.current, "function.")
        | differing(old.bias_variance, new.bias_variance, "bias_variance.")
    )
