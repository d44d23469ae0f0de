"""What else changes when the user chooses a column or a model, so that the choice makes sense."""

from itertools import chain

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.data.coding import (
    FEWEST_OF_MANY_CLASSES,
    MAX_CATEGORIES,
    WORDS_FOR_ONE,
    as_many_classes,
    class_words,
    folded,
)
from costfit_gui.core.data.default_columns import default_x, default_y, holds_classes, is_two_valued
from costfit_gui.core.data.formulas import relatives_of, sources_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.lab.equations import input_names, with_input_replaced
from costfit_gui.core.lab.lab import Lab, default_model
from costfit_gui.core.models import LINEAR, LOGISTIC, SOFTMAX
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal

MOST_CLASSES = 10
"""A column with more different numbers than this holds measurements, not classes."""
EXAMINED_ROWS = 1000
PLAIN_CLASS_HEADINGS = {"class", "label", "digit", "species", "클래스", "라벨", "레이블"}
"""Under these headings even whole numbers are classes. Under the others, only words are."""
CLASS_HEADINGS = {"y", "target", "category", "variety", "type", "타깃", "분류", "종", "종류", "품종"}
CLASS_HEADINGS |= PLAIN_CLASS_HEADINGS


def holds_many_classes(table: Table, index: int) -> bool:
    """Whether the column holds 3 to 30 different words. A yes or no with a few slips of the keys does not."""
    if not class_words(table.columns[index], ~table.excluded):
        return False
    try:
        classes = as_many_classes(table, index, ~table.excluded)[0]
    except Refusal:
        return False
    counts = np.sort(np.bincount(classes[~np.isnan(classes)].astype(np.intp)))
    return not (counts[-FEWEST_OF_MANY_CLASSES] == 1 and counts[-2] > 2)


def could_be_classes(y: Floats) -> bool:
    """Whether these are a few different whole numbers that repeat, as digits or grades are."""
    different = np.unique(y[spread_out(len(y), EXAMINED_ROWS)])
    return 2 <= len(different) <= min(MOST_CLASSES, len(y) / 2) and not np.any(different % 1)


def _is_named_as_classes(table: Table, index: int) -> bool:
    heading, values = folded(table.columns[index].name), table.columns[index].values
    numbers = values[~np.isnan(values)]
    are_several = FEWEST_OF_MANY_CLASSES <= len(np.unique(numbers)) <= MOST_CLASSES
    if heading in PLAIN_CLASS_HEADINGS and are_several and could_be_classes(numbers):
        return True
    return heading in CLASS_HEADINGS and holds_many_classes(table, index)


def opening_model(table: Table) -> ModelSpec:
    """Return the first model for a file opened in the window.

    The last column is the target if it holds yes and no, or several classes under a heading such as "class".
    """
    usual, last = default_model(table), len(table.columns) - 1
    words = set(map(folded, table.columns[last].words[:MAX_CATEGORIES]))
    is_outcome = not words or words & WORDS_FOR_ONE or not np.isnan(table.columns[last].values).all()
    for y in ([last] if is_outcome else []) + ([] if usual.y is None else [usual.y]):
        if holds_classes(table, y) and (x := default_x(table, y)):
            return ModelSpec(x, y, LOGISTIC.name)
    if _is_named_as_classes(table, last) and (x := default_x(table, last)):
        return ModelSpec(x, last, SOFTMAX.name)
    return usual


def with_target(lab: Lab, y: int) -> Lab:
    """Return the lab with this column as y.

    If it was the only input, the old y takes its place. A column of measurements turns a model for classes
    into a linear one, and a column of words brings the model that suits their number.
    """
    if lab.model.kind.takes("predicts"):
        pass  # A network predicts any column.
    elif holds_many_classes(lab.table, y):
        lab = _with_kind(lab, SOFTMAX.name)
    elif lab.model.has_classes and is_two_valued(lab.table, y):
        lab = _with_kind(lab, LOGISTIC.name)
    elif lab.model.has_classes and len(np.unique(lab.table.columns[y].values[:EXAMINED_ROWS])) > MOST_CLASSES:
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
        has_b=model.kind.has_one_b, loss=model.loss_type, has_memory=False
    ):
        return lab.with_run(mistake=None)
    return lab


def with_model_kind(lab: Lab, name: str) -> Lab:
    """Return the lab with this kind of model.

    A model for classes takes a column that suits it for y, if the present y does not and the table has one.
    A network turns scaling on, because its start and its α are made for scaled data.
    """
    was_trained, lab = lab.model.kind.is_trained, _with_kind(lab, name)
    if lab.model.kind.is_trained and not was_trained:
        lab = lab.with_model(scaled=True)
    table, model = lab.table, lab.model
    if not model.has_classes or model.y is None or model.kind.takes("predicts"):
        return lab
    if model.has_threshold:
        # A y of many classes stays, so that one of them can be set against the rest.
        stays = is_two_valued(table, model.y) or holds_many_classes(table, model.y)
        y = model.y if stays else default_y(table, has_classes=True)
        return with_target(lab, y) if y is not None and y != model.y and is_two_valued(table, y) else lab
    try:
        as_many_classes(table, model.y, ~table.excluded)
    except Refusal:
        y = likeliest_many_classes(table, (), None)
        return lab if y is None else with_target(lab, y)
    return lab


def likeliest_many_classes(table: Table, taken: tuple[int, ...], otherwise: int | None) -> int | None:
    """Return the last column with a heading such as "class", or else the last that holds several words."""
    free = [index for index in reversed(range(len(table.columns))) if index not in taken]
    named = (index for index in free if folded(table.columns[index].name) in CLASS_HEADINGS)
    return next(chain(named, (index for index in free if holds_many_classes(table, index))), otherwise)


def with_new_input(lab: Lab, column: int) -> Lab:
    """Return the lab with a formula column as an input.

    It takes the place of the only input, or of the only column that it is computed from.
    """
    table, x = lab.table, lab.model.x
    if lab.model.equation and len(x) > 1:
        return lab
    sources = {table.places[name] for name in sources_of(table, table.columns[column].formula)}
    replaced = x if len(x) == 1 else tuple(sources) if len(sources) == 1 else ()
    return with_inputs(lab, tuple(sorted({*x} - {*replaced} | {column})))


def with_new_target(lab: Lab, column: int) -> Lab:
    """Return the lab with a formula column as y.

    Inputs that are related to it are dropped, and another is sought if that leaves none.
    """
    lab = with_target(lab, column)
    relatives = relatives_of(lab.table, column)
    x = tuple(index for index in lab.model.x if index not in relatives)
    return lab if lab.model.equation else lab.with_model(x=x or possible_inputs(lab)[:1] or lab.model.x)


def possible_inputs(lab: Lab) -> tuple[int, ...]:
    """Return the columns that could be inputs: no names, notes or constants, nor what gives y away.

    Columns that have another part in the fit, such as σ or the one that marks the test rows, are left out.
    """
    table, model = lab.table, lab.model
    marking = sources_of(table, model.validation_where) | sources_of(table, model.test_where)
    taken = {*(table.places[name] for name in marking), model.sigma, lab.results.group, lab.results.each}
    taken |= set() if model.y is None else relatives_of(table, model.y)
    return tuple(
        index
        for index, column in enumerate(table.columns)
        if index not in taken
        and (
            1 < len(column.words) <= MAX_CATEGORIES
            or np.fmax.reduce(column.values, initial=-np.inf) > np.fmin.reduce(column.values, initial=np.inf)
        )
    )
