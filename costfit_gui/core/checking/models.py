"""The models that a history is compared with: the one that was chosen, and those that it may have instead."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from costfit_gui.core.checking.history import History
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.parts import takes


def prepare_for_check(table: Table, spec: ModelSpec, checkpoint: Checkpoint = no_checkpoint) -> Fit:
    """Prepare the problem even if it has one row: every step is then defined, though no best w and b are."""
    return prepare(table, spec, checkpoint, accepts_one_row=True)


def other_models(
    problem: Fit, history: History, checkpoint: Checkpoint
) -> Iterator[tuple[dict[str, Any], Fit]]:
    """Yield each other model that the student may have used, after the settings in which it differs.

    Only a J shows the convention for the ½, and only weights with no b beside them show a model without b.
    """
    spec = problem.data.spec
    may_have_cost = history.cost or history.unnamed or history.others
    weights = [each for each in history.weights if not each.is_empty]
    lacks_b = spec.intercept and not history.bias and 0 < len(weights) == len(problem.names) - 1
    halves = [{}, {"half": not spec.half}] if may_have_cost and takes(problem.data.loss, "half") else [{}]
    intercepts = [{}, {"intercept": False}] if lacks_b else [{}]
    for intercept, half in product(intercepts, halves):
        changes: dict[str, Any] = intercept | half
        if changes:
            yield changes, prepare_for_check(problem.data.table, replace(spec, **changes), checkpoint)
