"""What is declared about a setting. Its default and bounds stand with its field in the core."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from operator import attrgetter
from typing import Any, Literal

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.data.coding import find_column
from costfit_gui.core.data.formulas import exact_condition
from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.lab import Lab, Workspace
from costfit_gui.core.lab.paperwork import FigureStyle
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.words.language import _


@dataclass(frozen=True)
class SettingValues:
    """The values of one workspace's settings. A setting's path leads into this."""

    model: ModelSpec = field(default=ModelSpec())
    run: RunSpec = field(default=RunSpec())
    bias_variance: BiasVarianceSpec = field(default=BiasVarianceSpec())
    function: FunctionSpec = field(default=FunctionSpec())
    threshold: float = Lab.threshold
    table: Table | None = None
    results: ResultsSpec = field(default=ResultsSpec())
    recipe: Recipe = field(default=Recipe())
    figure: FigureStyle = field(default=FigureStyle())

    @classmethod
    def of(cls, lab: Lab, workspace: Workspace) -> "SettingValues":
        run = lab.runs(workspace).current
        return cls(lab.model, run, lab.bias_variance, lab.function, lab.threshold, lab.table, lab.results)


DEFAULTS = SettingValues()


@dataclass(frozen=True)
class Number:
    """The kind of a setting that is one number."""

    is_whole: bool = False
    empty: str = ""
    """The placeholder text, if the field may be left empty for the default."""
    slider: tuple[float, float, int] | None = None
    """The slider's ends and number of notches.

    If it starts above 0 and at most at 1, it is logarithmic and its first notch is 0.
    """
    widget: Literal["field", "counter", "learning rate"] = "field"
    may_be_automatic: Callable[[SettingValues], bool] | None = None
    """A function that says whether the field may be left empty for None, if only some models allow that."""


@dataclass(frozen=True)
class Numbers:
    """The kind of a setting that is a list of numbers, or the two ends of a range."""

    empty: str = ""
    is_range: bool = False
    pattern: str = "W1,...,B"
    """What the command's help shows in place of the list."""


@dataclass(frozen=True)
class Toggle:
    """The kind of a setting that is on or off."""

    is_inverted: bool = False
    """Whether the title says what happens when the value is False."""


@dataclass(frozen=True)
class Options:
    """The kind of a setting that is one choice from a list."""

    titles: Mapping[Any, str]
    offered: Callable[[SettingValues], Mapping[Any, str]] | None = None
    """A function that returns the choices that make sense with the other settings, if not all do."""
    other: str = ""
    """The text that is shown for a value that is not in the list."""


@dataclass(frozen=True)
class Typed:
    """The kind of a setting that is typed text, such as a formula or a condition."""

    empty: str = ""
    is_formula: bool = False
    is_condition: bool = False


@dataclass(frozen=True)
class Columns:
    """The kind of a setting that is one column of the table, or several."""

    is_several: bool = True
    empty: str = ""
    """The title of the choice of no column, if that choice is allowed."""


@dataclass(frozen=True)
class HeldOutRows:
    """The kind of the field that gathers all the ways to choose one held-out set."""

    name: HeldOutSet


Kind = Number | Numbers | Toggle | Options | Typed | Columns | HeldOutRows


@dataclass(frozen=True, eq=False)
class Setting:
    """The declaration of one setting: where its value is stored, and how it is shown, given and locked."""

    path: str
    kind: Kind | None
    title: str
    tip: str = ""
    place: Literal["main", "more", "panel", "nowhere"] = "more"
    applies: Callable[[SettingValues], bool] = lambda _chosen: True
    needs: str = ""
    """The option without which giving this one is an error."""
    flag: str | None = None
    """Its command-line option, if that is not --its-name. It is empty if there is no option."""
    control: str = ""
    """What a lesson or handout locks it by, if not by its name."""
    part_of: tuple[str, ...] = ()
    """Controls that lock it along with them."""
    is_lockable: bool = True
    summary: Callable[[Any], str] | None = None
    """A function that words a value for a run's summary, where the value is not the default."""
    also: tuple[str, ...] = ()
    """Further paths that take the same value."""
    choose: Callable[[Lab, Any], Lab] | None = None
    """The function with which the window sets it, if other settings must change along with it."""
    group: Literal["descent", "model", "rows"] = "descent"
    """Where it stands under More."""
    is_shortcut: bool = False
    """Whether it is a second field for a setting that is declared beside it."""
    workspace: Workspace = "fit"
    symbol: str = ""
    """What stands beside its field, in place of the title."""
    title_for: Callable[[SettingValues], str] | None = None
    """A function that gives what stands beside its field, if that depends on the other settings."""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def key(self) -> str:
        return f"{self.workspace}:{self.path}"

    @property
    def control_name(self) -> str:
        return self.control or self.name

    @property
    def option(self) -> str:
        return f"--{self.name.replace('_', '-')}" if self.flag is None else self.flag

    @property
    def default(self) -> Any:
        return self.value_in(DEFAULTS)

    @property
    def bounds(self) -> tuple[int, int]:
        part = attrgetter(self.path.rpartition(".")[0])(DEFAULTS)
        low, high = next(each.metadata["bounds"] for each in fields(part) if each.name == self.name)
        return low, high

    def value_in(self, chosen: object) -> Any:
        return attrgetter(self.path)(chosen)

    def spell(self, value: Any) -> str:
        match self.kind, value:
            case Toggle(is_inverted), _:
                return _("yes") if value != is_inverted else _("no")
            case Options(titles), _ if value in titles:
                return _(titles[value])
            case Number(empty=empty) | Numbers(empty=empty), _ if value == self.default and empty:
                return _(empty)
            case Number(), None:
                return _("Auto")
            case _, tuple():
                return ", ".join(map(shown, value))
        return _("None") if value is None else shown(value) if isinstance(value, float) else str(value)


def with_values(lab: Lab, values: Mapping[Setting, Any]) -> Lab:
    """Return the lab with these values set.

    The model goes first, since changing it clears the run's start.
    """
    parts: dict[str, dict[str, Any]] = {
        part: {} for part in ("model", "function", "bias_variance", "results", "run", "")
    }
    for setting, value in values.items():
        for path in (setting.path, *setting.also):
            part, _dot, name = path.rpartition(".")
            parts[part][name] = value
    workspace: Workspace = next((each.workspace for each in values if each.path.startswith("run.")), "fit")
    lab = lab.with_model(**parts["model"])
    lab = lab.with_study(**parts["bias_variance"]) if parts["bias_variance"] else lab
    lab = lab.with_results(**parts["results"]) if parts["results"] else lab
    if parts["function"] or parts[""]:
        lab = replace(lab, function=replace(lab.function, **parts["function"]), **parts[""])
    return lab.with_run(workspace, **parts["run"])


def with_formulas_read(lab: Lab, values: Mapping[Setting, Any]) -> Lab:
    """Read each formula from a command or a lesson as the window does. Call this after `with_values`."""
    model, run = lab.model, lab.fit_runs.current
    for setting, value in values.items():
        if setting.path.startswith("model.") and isinstance(setting.kind, Typed) and setting.choose:
            lab = setting.choose(lab, value)
    given = {
        each.name: getattr(model, each.name) for each in values if each.name in ("guess", "hold", "units")
    }
    lab = lab.with_model(**given) if lab.model.kind.takes("equation") else lab.with_model(equation="")
    return lab.with_run(**vars(run))


def with_columns_found(lab: Lab, values: Mapping[Setting, Any]) -> dict[Setting, Any]:
    """Return the values with column names, as a command or a lesson gives them, turned into indices.

    A condition gets its names written exactly.
    """

    def found(setting: Setting, value: Any) -> Any:
        if isinstance(setting.kind, Typed) and setting.kind.is_condition:
            return exact_condition(lab.table, value)
        if not isinstance(setting.kind, Columns):
            return value
        if setting.kind.empty and value == "none" and value not in lab.table.places:
            return None
        find = partial(find_column, lab.table)
        return tuple(map(find, value)) if setting.kind.is_several else find(value)

    return {setting: found(setting, value) for setting, value in values.items()}
