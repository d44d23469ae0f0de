"""This module holds the settings that say what is minimised: a model on a table, or a typed function."""

from dataclasses import dataclass
from typing import Any, Literal

from costfit_gui.core.data.formulas import sources_of
from costfit_gui.core.data.held_out import LARGEST_SHARE, HeldOut, HeldOutSet
from costfit_gui.core.data.table import Table
from costfit_gui.core.data.times import TimeZero
from costfit_gui.core.models.losses import LOSSES, Loss, TypedLoss
from costfit_gui.core.models.model import MODELS, Model
from costfit_gui.core.models.targets import TARGETS, Target, TargetName
from costfit_gui.core.parts import made_from
from costfit_gui.core.refusal import MAX_SEED, Refusal, bounded, check_bounds, require_known

Scaling = Literal["zscore", "terms", "terms-sample", "min-max"]
ActivationName = Literal["tanh", "relu", "sigmoid"]

MAX_DEGREE = 15
MAX_LAYERS, MAX_UNITS = 4, 64
MAX_L2 = 1e12
SMALLEST, LARGEST = 1e-60, 1e60
"""Data must lie between these sizes, so that squares summed over millions of rows still fit in a float."""
NARROWEST_RANGE = 1e-6
"""A range must span this share of its lower end, or of 1, so that its points can be told apart."""


@dataclass(frozen=True)
class ModelSpec:
    """These settings describe a model on a table. Columns are given as 0-based indices."""

    x: tuple[int, ...] = ()
    y: int | None = None
    model: str = "linear"
    degree: int = bounded(1, 0, MAX_DEGREE)
    intercept: bool = True
    scaled: bool = True
    swapped: tuple[int, ...] = ()
    """In these two-valued columns, the two values trade their codes."""
    loss: str | None = None
    """This names the loss. None is the model's usual one, which also replaces a loss of another model."""
    half: bool = True
    delta: float | None = bounded(None, SMALLEST, LARGEST)
    l2: float | None = bounded(0.0, 0, MAX_L2)
    """With None, a network chooses λ from its training rows. For any other model it becomes 0."""
    test_fraction: float = bounded(0.0, 0, LARGEST_SHARE)
    split_seed: int = bounded(0, 0, MAX_SEED)
    where: str = ""
    """Rows must meet this condition, in which every name is written exactly."""
    loss_formula: str = TypedLoss.loss_formula
    sigma: int | None = None
    """This is the column that holds each y's uncertainty."""
    equation: str = ""
    """The equation's names are its parameters and the columns `x`, written exactly."""
    guess: str = ""
    hold: str = ""
    """This and `guess` are lists of NAME = VALUE, with commas between."""
    time_zero: TimeZero | None = None
    """An equation counts a date or a time from this moment. None leaves that to each column."""
    scaling: Scaling = "zscore"
    """With "zscore", the inputs are scaled, multiplied into terms, and scaled again.

    With "terms" only the terms are scaled, and with "terms-sample" their SD divides by m − 1.
    With "min-max", each term is divided by its range, and with an intercept runs from 0 to 1.
    """
    test_where: str = ""
    test_file: str = ""
    validation_fraction: float = bounded(0.0, 0, LARGEST_SHARE)
    validation_where: str = ""
    validation_file: str = ""
    l1: float = bounded(0.0, 0, MAX_L2)
    hidden: tuple[int, ...] = (8,)
    """This is the number of units in each hidden layer of a network."""
    activation: ActivationName = "tanh"
    predicts: TargetName = "number"
    """This is the target of a network. Every other kind of model has its own."""
    units: str = ""
    """This lists typed units of an equation's parameters as NAME = UNIT, with commas between."""

    def __post_init__(self) -> None:
        check_bounds(self, "model.")
        require_known("model.model", self.model, MODELS)
        if round(self.test_fraction + self.validation_fraction, 9) > LARGEST_SHARE:
            raise Refusal("shares_too_large", limit=LARGEST_SHARE)
        if not (
            0 < len(self.hidden or ()) <= MAX_LAYERS
            and all(each in range(1, MAX_UNITS + 1) for each in self.hidden)
        ):
            raise Refusal("bad_layers", setting="model.hidden", layers=MAX_LAYERS, units=MAX_UNITS)
        object.__setattr__(self, "hidden", tuple(map(int, self.hidden)))
        if self.l2 is None and not self.kind.is_trained:
            object.__setattr__(self, "l2", 0.0)
        if self.loss is not None:
            require_known("model.loss", self.loss, {loss.name: loss for loss in LOSSES})
            if self.kind.is_trained or self.loss not in list(self.target.losses)[1:]:
                object.__setattr__(self, "loss", None)

    @property
    def columns(self) -> tuple[int, ...]:
        return self.x if self.y is None else (*self.x, self.y)

    @property
    def held_out(self) -> dict[HeldOutSet, HeldOut]:
        return {
            "validation": HeldOut(self.validation_fraction, self.validation_where, self.validation_file),
            "test": HeldOut(self.test_fraction, self.test_where, self.test_file),
        }

    @property
    def conditions(self) -> dict[str, str]:
        """These are the settings that are conditions on the rows, by name."""
        return {"where": self.where, "validation_where": self.validation_where, "test_where": self.test_where}

    def needed_columns(self, table: Table) -> set[str]:
        """Returns the names of the columns that the fit reads, with those that they are computed from."""
        needed = {table.columns[index].name for index in (*self.columns, *self.used_sigma)}
        waiting = list(needed := needed | sources_of(table, self.where))
        for name in waiting:
            waiting += (more := sources_of(table, table.columns[table.places[name]].formula) - needed)
            needed |= more
        return needed

    @property
    def used_sigma(self) -> tuple[int, ...]:
        return (self.sigma,) if self.sigma is not None and self.takes_sigma else ()

    @property
    def takes_sigma(self) -> bool:
        return not (self.has_classes or self.loss_type.is_relative or self.kind.is_trained)

    @property
    def takes_l1(self) -> bool:
        return self.kind.takes("l1") and self.loss is None

    @property
    def used_l1(self) -> float:
        return self.l1 if self.takes_l1 else 0.0

    @property
    def kind(self) -> Model:
        return MODELS[self.model]

    @property
    def target(self) -> Target:
        return TARGETS[self.predicts] if self.kind.takes("predicts") else self.kind.target

    @property
    def has_classes(self) -> bool:
        return self.target.has_classes

    @property
    def scales_y(self) -> bool:
        return self.scaled and self.kind.is_trained and not self.has_classes

    @property
    def has_threshold(self) -> bool:
        return self.target.has_threshold

    @property
    def loss_type(self) -> type[Loss]:
        return self.target.losses[self.loss] if self.loss else self.target.usual_loss

    def make_loss(self) -> Loss:
        return made_from(self.loss_type, self)


@dataclass(frozen=True)
class FunctionSpec:
    """These settings hold a typed J(w) or J(w, b), and the ranges of w and b to look at."""

    formula: str = "(w - 5)^2"
    w_range: tuple[float, float] = bounded((-1.0, 11.0), -2e9, 2e9)
    b_range: tuple[float, float] = bounded((-3.0, 3.0), -2e9, 2e9)

    def __post_init__(self) -> None:
        check_bounds(self, "function.")
        require_range("function.w_range", self.w_range)
        require_range("function.b_range", self.b_range)


def require_range(setting: str, ends: Any) -> None:
    if len(ends or ()) != 2 or ends[1] < ends[0] + NARROWEST_RANGE * max(1, abs(ends[0])):
        raise Refusal("not_a_range", setting=setting)
