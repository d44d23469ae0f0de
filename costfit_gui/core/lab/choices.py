"""What else changes when the user chooses a column or a model, so that the choice makes sense."""

import numpy as np

from costfit_gui.core.data.coding import MAX_CATEGORIES, WORDS_FOR_ONE, folded
from costfit_gui.core.data.default_columns import default_x, default_y, holds_classes, is_two_valued
from costfit_gui.core.data.formulas import relatives_of, sources_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.lab.equations import input_names, with_input_replaced
from costfit_gui.core.lab.lab import Lab, default_model
from costfit_gui.core.models import LINEAR, LOGISTIC
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal

MOST_CLASSES = 10
"""A column with more different numbers than this holds measurements, not classes."""


def opening_model(table: Table) -> ModelSpec:
    """Return the first model for a file opened in the window. A last column of yes and no is the target."""
    usual, last = default_model(table), len(table.columns) - 1
    words = set(map(folded, table.columns[last].words[:MAX_CATEGORIES]))
    is_outcome = not words or words & WORDS_FOR_ONE or not np.isnan(table.columns[last].values).all()
    for y in ([last] if is_outcome else []) + ([] if usual.y is None else [usual.y]):
        if holds_classes(table, y) and (x := default_x(table, y)):
            return ModelSpec(x, y, LOGISTIC.name)
    return usual


def with_target(lab: Lab, y: int) -> Lab:
    """Return the lab with this column as y.

    If it was the only input, the old y takes its place. A column of measurements turns a model for classes
    into a linear one.
    """
    if lab.model.has_classes and len(np.unique(lab.table.columns[y].values[:1000])) > MOST_CLASSES:
        lab = _with_kind(lab, LINEAR.name)
    if lab.model.kind.takes("equation") and y != lab.model.y and lab.model.y in relatives_of(lab.table, y):
        lab = _with_kind(lab, LINEAR.name)  # The law of D is no law of ln(D).
    old = lab.model
    x = tuple(index for index in old.x if index != y)
    return _with_equation_following(
        lab, lab.with_model(y=y, x=x or (old.x if old.y in (None, y) else (old.y,)))
    )


def with_inputs(lab: Lab, x: tuple[int, ...]) -> Lab:
    old = lab.model
    return _with_equation_following(
        lab, lab.with_model(x=x, y=old.x[0] if x == (old.y,) and len(old.x) == 1 else old.y)
    )


def _with_equation_following(old: Lab, new: Lab) -> Lab:
    if not old.model.equation or new.model.x == old.model.x:
        return new
    if not len(old.model.x) == len(new.model.x) == 1:
        raise Refusal("equation_decides_inputs")
    return with_input_replaced(old, input_names(old)[0], new)


def _with_kind(lab: Lab, name: str) -> Lab:
    if name != lab.model.model:
        loss = (
            None if lab.model.kind.takes("equation") and lab.model.loss_type.is_relative else lab.model.loss
        )
        lab = lab.with_model(model=name, equation="", guess="", hold="", loss=loss, time_zero=None)
    model, mistake = lab.model, lab.fit_runs.current.mistake
    if mistake and MISTAKES[mistake].obstacle(
        has_b=model.kind.takes("intercept"), loss=model.loss_type, has_memory=False
    ):
        return lab.with_run(mistake=None)
    return lab


def with_model_kind(lab: Lab, name: str) -> Lab:
    """Return the lab with this kind of model.

    A model for classes takes a two-valued column for y, if the present y is not one and the table has one.
    """
    lab = _with_kind(lab, name)
    table, model = lab.table, lab.model
    if not model.has_classes or model.y is None or is_two_valued(table, model.y):
        return lab
    y = default_y(table, has_classes=True)
    return with_target(lab, y) if y is not None and is_two_valued(table, y) else lab


def with_new_input(lab: Lab, column: int) -> Lab:
    """Return the lab with a formula column as an input.

    It takes the place of the only input, or of the only column that it is computed from.
    """
    table, x = lab.table, lab.model.x
    if lab.model.equation and len(x) > 1:
        return lab
    sources = {table.places[name] for name in sources_of(table, table.columns[column].formula)}
    replaced = x if len(x) == 1 else tuple(sources) if len(sources) == 1 else ()
    return with_inputs(lab, tuple(sorted({*x, column} - {*replaced} | {column})))


def with_new_target(lab: Lab, column: int) -> Lab:
    """Return the lab with a formula column as y.

    Inputs that are related to it are dropped, and another is sought if that leaves none.
    """
    lab = with_target(lab, column)
    relatives = relatives_of(lab.table, column)
    x = tuple(index for index in lab.model.x if index not in relatives)
    return lab if lab.model.equation else lab.with_model(x=x or possible_inputs(lab)[:1] or lab.model.x)


def possible_inputs(lab: Lab) -> tuple[int, ...]:
    """Return the columns that could be inputs: not names or notes, and nothing that would give y away."""
    table, y = lab.table, lab.model.y
    relatives, first = set() if y is None else relatives_of(table, y), slice(1000)
    return tuple(
        index
        for index, column in enumerate(table.columns)
        if index not in relatives
        and (1 < len(column.words) <= MAX_CATEGORIES or not np.isnan(column.values[first]).all())
    )
