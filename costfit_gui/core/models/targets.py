"""This module defines what a model can predict: a number, or one of two classes."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.data.coding import Coding, as_numbers
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.links import IDENTITY, SIGMOID, Link
from costfit_gui.core.models.losses import LOSSES, Loss
from costfit_gui.core.models.scores import ClassScores, NumberScores, Scored


class Target(ABC):
    """A target says how the column y becomes numbers, how z becomes a prediction, and how that is scored."""

    link: ClassVar[Link]
    has_classes: ClassVar[bool]

    @property
    def losses(self) -> dict[str, type[Loss]]:
        """These are the losses that suit this target, by name. The first is the usual one, and is convex."""
        return {loss.name: loss for loss in LOSSES if loss.link is self.link}

    @property
    def usual_loss(self) -> type[Loss]:
        return next(iter(self.losses.values()))

    def coded(self, table: Table, index: int, rows: Flags, *, swapped: bool) -> tuple[Floats, Coding | None]:
        """Returns the column as numbers, with the coding of its two values if it has only two."""
        return as_numbers(table, index, rows, as_classes=self.has_classes, swapped=swapped)

    @abstractmethod
    def strata(self, y: Floats) -> list[Flags]:
        """Returns the groups of rows that the test set and each fold must share evenly."""

    @abstractmethod
    def scored(self, z: Floats, y: Floats) -> Scored:
        """Returns the measures of how well these raw scores predict y."""


class NumberTarget(Target):
    """This is the target of regression: y is any number, and the prediction f is z itself."""

    link, has_classes = IDENTITY, False

    def strata(self, y: Floats) -> list[Flags]:
        return [np.ones(len(y), np.bool_)]

    def scored(self, z: Floats, y: Floats) -> Scored:
        return NumberScores(z, y)


class TwoClassTarget(Target):
    """This is the target of binary classification: y is 0 or 1, and f is the probability of 1."""

    link, has_classes = SIGMOID, True

    def strata(self, y: Floats) -> list[Flags]:
        return [y == 0, y == 1]

    def scored(self, z: Floats, y: Floats) -> Scored:
        return ClassScores(z, y)


NUMBER, TWO_CLASSES = NumberTarget(), TwoClassTarget()
