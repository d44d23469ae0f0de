"""This module measures how well predictions match some rows."""

import math
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, spread_out
from costfit_gui.core.models.losses import LogLoss, SoftmaxLoss
from costfit_gui.core.sigmoid import log_odds

Scores = dict[str, float | None]
"""This maps each score's name in the JSON to its value, or to None if it does not apply."""
FIT_ROUNDING = 2e-14
"""Residuals below this share of y are only rounding, so the fit counts as perfect."""


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix counts the rows of each actual class, by the class that is predicted for them."""

    counts: tuple[tuple[int, ...], ...]
    """This has a row for each actual class, and a column for each predicted one."""

    @classmethod
    def of(cls, actual: Floats, predicted: Indices, class_count: int) -> "Confusion":
        counts = np.bincount(actual.astype(np.intp) * class_count + predicted, minlength=class_count**2)
        return cls(tuple(map(tuple, counts.reshape(class_count, -1).tolist())))

    @property
    def count(self) -> int:
        return sum(map(sum, self.counts))

    @property
    def right_count(self) -> int:
        return sum(row[number] for number, row in enumerate(self.counts))

    @property
    def accuracy(self) -> float:
        return self.right_count / self.count

    @property
    def baseline_accuracy(self) -> float:
        return max(map(sum, self.counts)) / self.count

    def of_class(self, number: int) -> Scores:
        """Returns the precision, recall and F1 of one class against the rest."""
        hits, actual = self.counts[number][number], sum(self.counts[number])
        predicted = sum(row[number] for row in self.counts)
        return {
            "precision": _share(hits, predicted),
            "recall": _share(hits, actual),
            "f1": _share(2 * hits, actual + predicted),
        }


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class NumberScores:
    """This holds the MSE and its root, the mean absolute error and R² of the predictions of a number."""

    @np.errstate(all="ignore")
    def __init__(self, z: Floats, y: Floats) -> None:
        errors, self.count = z - y, len(y)
        square, variance = float(errors @ errors) / len(y), float(y.var()) if np.ptp(y) else math.nan
        if square <= FIT_ROUNDING**2 * float(y @ y) / len(y):  # Only rounding is left.
            errors, square = errors[:1] * 0, 0.0
        scores = {
            "rmse": square**0.5,
            "mse": square,
            "mae": float(np.abs(errors).mean()),
            "r_squared": 1 - square / variance,
        }
        self._scores: Scores = {
            name: value if math.isfinite(value) else None for name, value in scores.items()
        }

    def at(self, threshold: float) -> Scores:
        return self._scores


class ClassScores:
    """This scores predictions of two classes. It sorts z once, so that any threshold is quick to judge."""

    def __init__(self, z: Floats, y: Floats) -> None:
        self.zeros, self.ones, self.count = np.sort(z[y == 0]), np.sort(z[y == 1]), len(y)
        below = sum(int(np.searchsorted(self.zeros, self.ones, side).sum()) for side in ("left", "right"))
        self.auc = _share(below / 2, len(self.zeros) * len(self.ones))
        self.log_loss = float(LogLoss().values(z, y).mean())

    def confusion(self, threshold: float) -> Confusion:
        """Returns the confusion matrix, where a row is predicted to be 1 when f ≥ threshold."""
        true_zeros, false_zeros = (
            int(np.searchsorted(z, log_odds(threshold))) for z in (self.zeros, self.ones)
        )
        return Confusion(
            ((true_zeros, len(self.zeros) - true_zeros), (false_zeros, len(self.ones) - false_zeros))
        )

    def at(self, threshold: float) -> Scores:
        counts = self.confusion(threshold)
        others = {"specificity": counts.of_class(0)["recall"], "auc": self.auc}
        return _class_scores(counts, self.log_loss) | counts.of_class(1) | others

    def roc(self) -> tuple[Floats, Floats, Floats]:
        """Returns the ROC curve: falling thresholds of z, their false positive and true positive rates.

        It needs rows of both classes.
        """
        some = [z[spread_out(len(z))] for z in (self.zeros, self.ones)]
        boundaries = np.unique(np.concatenate([*some, [np.inf]]))[::-1]
        false, true = (1 - np.searchsorted(z, boundaries) / len(z) for z in (self.zeros, self.ones))
        return boundaries, false, true


class ManyClassScores:
    """This scores predictions of more than two classes, in which each row is given its likeliest class."""

    @np.errstate(all="ignore")
    def __init__(self, z: Floats, y: Floats) -> None:
        self.count, self._confusion = len(y), Confusion.of(y, z.argmax(axis=0), len(z))
        self.log_loss = float(SoftmaxLoss().values(z, y).mean())

    def confusion(self, threshold: float) -> Confusion:
        return self._confusion

    def at(self, threshold: float) -> Scores:
        """Returns the scores. As in scikit-learn, a mean leaves out a class that never occurs."""
        classes = [
            each
            for each in map(self._confusion.of_class, range(len(self._confusion.counts)))
            if each["f1"] is not None
        ]
        means = {
            f"macro_{name}": sum(each[name] or 0 for each in classes) / len(classes) for name in classes[0]
        }
        return _class_scores(self._confusion, self.log_loss) | means


def _class_scores(confusion: Confusion, log_loss: float) -> Scores:
    return {
        "accuracy": confusion.accuracy,
        "baseline_accuracy": confusion.baseline_accuracy,
        "log_loss": log_loss if math.isfinite(log_loss) else None,
    }


Scored = NumberScores | ClassScores | ManyClassScores
