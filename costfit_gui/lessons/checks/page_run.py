"""Runs the lab of a lesson's page. Every check reads its answer from here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.snapshot import Snapshot, snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import Trace, run_to_end
from costfit_gui.core.descent.verdict import Verdict
from costfit_gui.core.lab.lab import Lab, Workspace
from costfit_gui.core.models.convergence import Convergence
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Fit, Problem
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.results.results import FitRecord, record_alone
from costfit_gui.core.results.trained import fit_at
from costfit_gui.words.language import UserError, _

if TYPE_CHECKING:
    from costfit_gui.lessons.checks.page_study import PageStudy

FIT: tuple[Workspace, ...] = ("fit",)
DESCENT: tuple[Workspace, ...] = ("fit", "function")
BIAS_VARIANCE: tuple[Workspace, ...] = ("bias_variance",)

Function = TypeVar("Function")
Value = TypeVar("Value")


@dataclass(frozen=True)
class NamedCheck(Generic[Function]):
    """A check that a task can name: its function, the workspaces it works in, and its possible outcomes."""

    compute: Function
    workspaces: tuple[Workspace, ...]
    needs: tuple[str, ...] = ()
    """The keys of the task that the check reads, such as "step"."""
    outcomes: tuple[str, ...] = ()


def register(
    checks: dict[str, NamedCheck[Function]],
    name: str,
    workspaces: tuple[Workspace, ...],
    *needs: str,
    outcomes: tuple[str, ...] = (),
) -> Callable[[Function], Function]:
    def add(compute: Function) -> Function:
        checks[name] = NamedCheck(compute, workspaces, needs, outcomes)
        return compute

    return add


def _once(cache: dict[object, Any], key: object, make: Callable[[], Value]) -> Value:
    value: Value = cache[key] if key in cache else cache.setdefault(key, make())
    return value


@dataclass(frozen=True, eq=False)
class PageRun:
    """A page's lab with its run, minimum and results, each computed when it is first needed."""

    lab: Lab
    workspace: Workspace
    checkpoint: Checkpoint = no_checkpoint
    prepared: dict[object, Any] = field(default_factory=dict)
    """The prepared problems, by their settings. Copies of this page with other settings share them."""
    known: dict[object, dict[object, Any]] = field(default_factory=dict)
    """What is `remembered` for the pages that have this table, by their settings."""

    @property
    def run(self) -> RunSpec:
        return self.lab.runs(self.workspace).current

    def with_run(self, **settings: Any) -> "PageRun":
        return replace(self, lab=self.lab.with_run(self.workspace, **settings))

    def variant(self, **settings: Any) -> "PageRun":
        """Returns `with_run`, which is kept so that all of the page's tasks share its steps."""
        return self.kept(tuple(settings.items()), lambda: self.with_run(**settings))

    def kept(self, key: object, make: Callable[[], Value]) -> Value:
        """Returns what `make` gives, once for each key. It may be large, as it lasts only with this run."""
        return _once(self._kept, key, make)

    def remembered(self, key: object, compute: Callable[[], Value]) -> Value:
        """Returns what `compute` gives, once for each key. It must be small, as a whole class shares it."""
        return _once(self._remembered, key, compute)

    @cached_property
    def _kept(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _remembered(self) -> dict[object, Any]:
        lab = self.lab
        settings = lab.model, lab.results, lab.threshold, lab.function, lab.bias_variance
        return self.known.setdefault((self.workspace, self.run, *settings), {})

    @cached_property
    def regression(self) -> Fit:
        table, model = self.lab.table, self.lab.model
        return _once(self.prepared, model, lambda: prepare(table, model, self.checkpoint))

    @property
    def problem(self) -> Problem:
        if self.workspace == "fit":
            return self.regression
        function = self.lab.function
        return _once(self.prepared, function, lambda: prepare_function(function, self.checkpoint))

    @cached_property
    def trace(self) -> Trace:
        return run_to_end(self.problem, self.run, self.checkpoint)

    @cached_property
    def verdict(self) -> Verdict:
        return diagnose(self.trace, self.checkpoint)

    def at(self, step: int | None) -> Snapshot:
        return self.kept(("snapshot", step), lambda: self._snapshot_at(step))

    def _snapshot_at(self, step: int | None) -> Snapshot:
        if step is None:
            problem = self.problem  # Only among several valleys must a diagnosis find the run's minimum.
            is_plain = problem.is_trained or (problem.is_convex and problem.optimum)
            goal = None if is_plain else self.verdict.convergence
            return snapshot_at(self.trace, self.trace.steps, self.lab.threshold, goal)
        trace = run_to_end(self.problem, replace(self.run, steps=step, stop_early=False), self.checkpoint)
        if trace.steps < step:
            raise UserError(
                _(
                    "The run cannot go on as far as step {step}. "
                    "Ask about an earlier step, or use a smaller α."
                ).format(step=step)
            )
        return snapshot_at(trace, step, self.lab.threshold)

    @cached_property
    def minimum(self) -> Convergence:
        """The exact minimum or, where J has several valleys, the one that the run is heading for."""
        optimum = self.problem.optimum
        goal = (
            Convergence(self.problem, optimum)
            if optimum
            else None
            if self.problem.is_convex
            else self.verdict.convergence
        )
        if goal is None:
            raise UserError(_("This run has no minimum to ask about."))
        return goal

    def place_of(self, parameter: str) -> int:
        if parameter not in self.problem.names:
            cause = _("This model has no parameter {name}. It has: {names}.")
            raise UserError(cause.format(name=parameter, names=", ".join(self.problem.names)))
        return self.problem.names.index(parameter)

    def record(self, *, with_folds: bool = False) -> FitRecord:
        def make() -> FitRecord:
            fit = fit_at(self.trace, self.trace.steps) if self.regression.is_trained else self.regression
            spec = self.lab.results if with_folds else replace(self.lab.results, folds=0, group=None)
            return record_alone(fit, spec, self.lab.threshold, self.checkpoint)

        return self.kept(("record", with_folds), make)

    @cached_property
    def study(self) -> "PageStudy":
        from costfit_gui.lessons.checks.page_study import PageStudy  # Only here, to keep start-up light.

        return PageStudy(self.lab, self.checkpoint)
