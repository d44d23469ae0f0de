"""Everything that is saved and can be undone."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.data.default_columns import default_sigma, default_x, default_y
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.verdict import Fix
from costfit_gui.core.direction import without_direction_marks
from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.paperwork import MOST_STYLES, FigureStyle, ReportText
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.losses import LogLoss, SquaredError
from costfit_gui.core.models.networks.kind import target_in
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.models.targets import TargetName
from costfit_gui.core.models.typed_function import parse_function
from costfit_gui.core.refusal import bounded, check_bounds, require_between
from costfit_gui.core.results.spec import ResultsSpec

Workspace = Literal["fit", "bias_variance", "function"]

# A start in training coordinates means nothing once one of these changes.
COORDINATE_SETTINGS = {"x", "y", "model", "degree", "intercept", "scaled", "equation", "guess", "hold"}
COORDINATE_SETTINGS |= {"time_zero", "scaling", "hidden", "activation", "predicts"}
# A unit that was typed for a parameter may be wrong once one of these changes.
UNIT_SETTINGS = ("x", "y", "model", "equation")


@dataclass(frozen=True)
class Runs:
    """One workspace's run settings, and the runs that were kept there."""

    current: RunSpec = field(default_factory=RunSpec)
    kept: tuple[KeptRun, ...] = ()


class Dataset:
    """A token that stays the same while a table is edited, and is new when other data is loaded.

    Saving compares tokens, so that new data is never written over the file of the old.
    """


@dataclass(frozen=True)
class Excerpt:
    """The part of its file that a table was read from, if the user chose one."""

    cells: str = ""
    """The range of cells, such as B3:D20."""
    sheet: str = ""

    def __str__(self) -> str:
        return f"{self.sheet}!{self.cells}" if self.sheet else self.cells


@dataclass(frozen=True)
class Lab:
    """The user's whole work: data, settings, kept runs and answers. Every change makes a new lab."""

    table: Table
    title: str = ""
    """A name for the data, never a path."""
    credit: str = ""
    """The origin and licence of example data."""
    model: ModelSpec = field(default_factory=ModelSpec)
    threshold: float = bounded(0.5, 0, 1)
    results: ResultsSpec = field(default_factory=ResultsSpec)
    fit_runs: Runs = field(default_factory=Runs)
    function: FunctionSpec = PRESETS["parabola"][0]
    function_runs: Runs = field(default_factory=lambda: Runs(PRESETS["parabola"][1]))
    bias_variance: BiasVarianceSpec = field(default_factory=BiasVarianceSpec)
    classroom: Classroom = field(default_factory=Classroom)
    figures: tuple[FigureStyle, ...] = ()
    report: ReportText = field(default_factory=ReportText)
    excerpt: Excerpt = Excerpt()
    dataset: Dataset = field(default_factory=Dataset, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_bounds(self)
        for column in (
            *self.model.columns,
            *self.model.swapped,
            *filter(None, [self.results.group, self.results.each, self.model.sigma]),
        ):
            require_between("column", column, 0, len(self.table.columns) - 1)

    @property
    def is_typed(self) -> bool:
        """Whether the table began empty, so that it has no source to differ from."""
        return not self.title

    def runs(self, workspace: Workspace) -> Runs:
        return self.fit_runs if workspace == "fit" else self.function_runs

    def with_runs(self, workspace: Workspace, runs: Runs) -> "Lab":
        return replace(self, fit_runs=runs) if workspace == "fit" else replace(self, function_runs=runs)

    def with_run(self, workspace: Workspace = "fit", **settings: Any) -> "Lab":
        """Return the lab with these run settings changed.

        A change to anything but α, the step limit and `stop_early` makes a continued run start afresh.
        """
        if settings.keys() - {"alpha", "steps", "stop_early"}:
            settings.setdefault("earlier_alphas", ())
        runs = self.runs(workspace)
        return self.with_runs(workspace, replace(runs, current=replace(runs.current, **settings)))

    def with_kept(self, workspace: Workspace, kept: tuple[KeptRun, ...]) -> "Lab":
        return self.with_runs(workspace, replace(self.runs(workspace), kept=kept))

    def with_model(self, **settings: Any) -> "Lab":
        if settings.get("y", self.model.y) != self.model.y:
            settings.setdefault("sigma", default_sigma(self.table, settings["y"]))
        if any(settings.get(name, own := getattr(self.model, name)) != own for name in UNIT_SETTINGS):
            settings.setdefault("units", "")
        lab = replace(self, model=replace(self.model, **settings))
        if lab.model.kind.takes("predicts") and lab.model.y is not None and "predicts" not in settings:
            lab = replace(lab, model=replace(lab.model, predicts=self._network_target(lab.model.y, settings)))
        if lab.model == self.model:
            return self
        if lab.model.kind != self.model.kind:
            lab = lab._with_usual_settings(self.model, settings)
        if any(getattr(lab.model, name) != getattr(self.model, name) for name in COORDINATE_SETTINGS):
            return lab.with_run(start=None)
        return lab.with_run(earlier_alphas=())

    def _network_target(self, y: int, settings: dict[str, Any]) -> TargetName:
        """Return what a network predicts after this change. Log loss asks for classes, as softmax did."""
        old, loss = self.model, settings.get("loss")
        if y == old.y and loss is None and old.kind.takes("predicts"):
            return old.predicts
        wants_classes = loss == LogLoss.name or (y == old.y and old.has_classes)
        return (
            "number" if loss == SquaredError.name else target_in(self.table, y, wants_classes=wants_classes)
        )

    def _with_usual_settings(self, before: ModelSpec, given: dict[str, Any]) -> "Lab":
        """Return the lab without the usual settings of the kind of model before, and with those of its own.

        A setting of the model that the user chose stays.
        """
        old, new = (kind_of(each).usual_settings(self.table, each) for each in (before, self.model))
        if old == new:
            return self
        model = {
            name: new.model.get(name, getattr(ModelSpec, name))
            for name in (old.model | new.model).keys() - given.keys()
            if getattr(before, name) == old.model.get(name, getattr(ModelSpec, name))
        }
        run = {name: getattr(RunSpec, name) for name in ("alpha", "steps", "mistake", *old.run)} | new.run
        return replace(self, model=replace(self.model, **model)).with_run(**run)

    def with_results(self, **settings: Any) -> "Lab":
        return replace(self, results=replace(self.results, **settings))

    def style_of(self, subject: str) -> FigureStyle:
        return next((each for each in self.figures if each.subject == subject), FigureStyle(subject))

    def with_style(self, style: FigureStyle) -> "Lab":
        others = (each for each in self.figures if each.subject != style.subject)
        return (
            self
            if style == self.style_of(style.subject)
            else replace(self, figures=(*others, style)[-MOST_STYLES:])
        )

    def with_study(self, **settings: Any) -> "Lab":
        return replace(self, bias_variance=replace(self.bias_variance, **settings))

    def with_formula(self, formula: str) -> "Lab":
        """Return the lab with this typed function, and an automatic start and α. A bad one is refused."""
        if formula == self.function.formula:
            return self
        parse_function(formula)
        lab = replace(self, function=replace(self.function, formula=formula))
        return lab.with_run("function", start=None, alpha=None)

    def with_new_data(
        self, table: Table, title: str, model: ModelSpec | None = None, credit: str = ""
    ) -> "Lab":
        """Return the lab with other data and fresh fit settings.

        The other workspaces and the classroom stay. So do kept runs and the report's text, with the name of
        the data that they came from.
        """
        title, report = without_direction_marks(title), self.report
        kept = tuple(
            replace(run, is_of_this_table=False, data_title=self.title)
            if run.is_of_this_table
            else replace(run, is_source=False)
            for run in self.fit_runs.kept
        )
        if report.has_writing and report.data_title is None:
            report = replace(report, data_title=self.title)
        if report.data_title == title:
            report = replace(report, data_title=None)
        return replace(
            self,
            table=table,
            title=title,
            report=report,
            credit=credit,
            model=model or default_model(table),
            threshold=0.5,
            results=ResultsSpec(),
            figures=(),
            fit_runs=Runs(kept=kept),
            excerpt=Excerpt(),
            dataset=Dataset(),
        )

    def with_data_of(self, other: "Lab") -> "Lab":
        """Return this lab with the other lab's data and fit settings."""
        lab = self.with_new_data(other.table, other.title, other.model, other.credit)
        lab = replace(
            lab,
            threshold=other.threshold,
            results=other.results,
            figures=other.figures,
            excerpt=other.excerpt,
            dataset=other.dataset,
        )
        return lab.with_run(**vars(other.fit_runs.current))

    def with_fix(self, workspace: Workspace, fix: Fix) -> "Lab":
        return self.with_model(**fix.model).with_run(workspace, **fix.run)


def default_model(table: Table) -> ModelSpec:
    y = default_y(table)
    return ModelSpec(x=default_x(table, y), y=y, sigma=default_sigma(table, y))
