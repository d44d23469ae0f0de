"""The tables of scores, of the confusion matrix, and of kept fits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import spread_out
from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.core.digits import shown, shown_to
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.scores import ClassScores, Confusion
from costfit_gui.core.models.selection import RowSet
from costfit_gui.core.results.results import FitRecord, ScoredSet
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.words.language import N_, _
from costfit_gui.words.results.groups import group_heading, group_names, with_unit
from costfit_gui.words.results.parameters import parameter_title, with_error
from costfit_gui.words.sheets import Entry, Sheet, headings
from costfit_gui.words.typesetting import plain_symbol

ROWSETS: dict[ScoredSet, tuple[str, str]] = {
    "training": (
        N_("Training"),
        N_("The rows that the model was fitted to. Scores on new rows are usually worse."),
    ),
    "validation": (
        N_("Validation"),
        N_("Rows that were held out of the fit. Use these scores to choose a model."),
    ),
    "cross_validation": (
        N_("Cross-validated"),
        N_(
            "Each training row is predicted by a fit that has not seen its fold. "
            "Use these scores to choose a model."
        ),
    ),
    "test": (
        N_("Test"),
        N_(
            "Rows that were held out of the fit. Report these scores at the end, and do not use them to "
            "choose a model."
        ),
    ),
}
"""The test rows come last, because a student should look at them last."""
COUNTED_ROWS: dict[ScoredSet, str] = {
    "training": N_("Training: {count:,} rows"),
    "validation": N_("Validation: {count:,} rows"),
    "test": N_("Test: {count:,} rows"),
    "cross_validation": N_("Cross-validated: {count:,} rows"),
}
COMPARED_ROWSETS: tuple[ScoredSet, ...] = "cross_validation", "validation", "training", "test"
MOST_COMPARED_PARAMETERS = 12
HELD_OUT_COSTS: dict[HeldOutSet, str] = {"validation": N_("validation J"), "test": N_("test J")}
ROW_NAMES: dict[RowSet, str] = {
    "training": N_("training rows"),
    "validation": N_("validation rows"),
    "test": N_("test rows"),
}
SCORES = {
    "rmse": (
        "RMSE",
        N_(
            "The root of the mean squared residual. It is a typical error, and large residuals affect it "
            "most."
        ),
    ),
    "mse": (
        "MSE",
        N_("The mean squared residual, without any penalty. A J that divides by 2m is half of it."),
    ),
    "mae": ("MAE", N_("The mean size of the residuals.")),
    "r_squared": (
        "R²",
        N_("The share of y’s variance that the predictions explain. Always predicting the mean gives 0."),
    ),
    "reduced_chi_squared": (
        N_("Reduced χ²"),
        N_(
            "Σ((y − f)/σ)² divided by the degrees of freedom. A value near 1 means that the scatter agrees "
            "with the uncertainties. The standard errors are multiplied by its square root."
        ),
    ),
    "accuracy": (N_("Accuracy"), N_("The share of rows whose class is predicted rightly.")),
    "baseline_accuracy": (
        N_("Always the commonest class"),
        N_("The accuracy of always guessing the commonest class. A model must beat this."),
    ),
    "log_loss": (
        N_("Log loss"),
        N_("The mean of −ln of the probability given to the true class, without any penalty."),
    ),
    "precision": (N_("Precision"), N_("Of the rows predicted to be 1, the share that really are 1.")),
    "recall": (N_("Recall"), N_("Of the rows that really are 1, the share that are predicted to be 1.")),
    "f1": ("F1", N_("The harmonic mean of precision and recall. It is high only if both are.")),
    "specificity": (
        N_("Specificity"),
        N_("Of the rows that really are 0, the share that are predicted to be 0."),
    ),
    "macro_precision": (N_("Mean precision"), N_("The mean of the classes’ precisions, or macro average.")),
    "macro_recall": (N_("Mean recall"), N_("The mean of the classes’ recalls, or macro average.")),
    "macro_f1": (N_("Mean F1"), N_("The mean of the classes’ F1 scores, or macro average.")),
    "auc": (
        "AUC",
        N_("The chance that a row of class 1 gets a higher f than one of class 0. It needs no threshold."),
    ),
}
OF_ONE_CLASS = {
    "precision": N_("Of the rows predicted to be “{label}”, the share that really are “{label}”."),
    "recall": N_("Of the rows that really are “{label}”, the share that are predicted to be “{label}”."),
    "f1": N_("The harmonic mean of the precision and the recall of “{label}”."),
}


def _score_title(name: str, unit: str) -> str:
    title = _(SCORES[name][0])
    return f"{title} ({isolated(unit)})" if unit and name in ("rmse", "mae") else title


def _score(name: str, rowset: ScoredSet, value: float | None) -> Entry:
    text = "—" if value is None else f"{value:z.4f}"
    if value is not None and (
        name in ("rmse", "mse", "mae", "log_loss", "reduced_chi_squared") or value < -9
    ):
        text = shown_to(value, abs(value) / 100)  # Four digits, with their last zeros.
    return Entry(text.replace("-", "−"), f"{_(SCORES[name][1])} {_(ROWSETS[rowset][1])}", True)


def rows_in_folds(record: FitRecord, count: int) -> str:
    text = (
        _("{count:,} in {folds:,} groups of {column}") if record.group else _("{count:,} in {folds:,} folds")
    )
    return text.format(count=count, folds=record.fold_count, column=isolated(record.group))


def score_sheet(record: FitRecord) -> Sheet:
    if not record.scores:
        return Sheet()
    if record.groups:
        return _group_score_sheet(record)
    rowsets = [each for each in ROWSETS if each in record.scores]
    titles = [Entry(_(ROWSETS[each][0]), _(ROWSETS[each][1])) for each in rowsets]
    counts = [
        Entry(
            rows_in_folds(record, count) if each == "cross_validation" else f"{count:,}",
            _(ROWSETS[each][1]),
            True,
        )
        for each, count in ((each, record.counts[each]) for each in rowsets)
    ]
    rows = [
        (
            Entry(_score_title(name, record.unit), _(SCORES[name][1])),
            *(_score(name, each, record.scores[each].get(name)) for each in rowsets),
        )
        for name in record.scores["training"]
    ]
    corner = _("Threshold {value}").format(value=shown(record.threshold)) if record.has_threshold else ""
    return Sheet(((Entry(corner), *titles), *rows, (Entry(_("Rows")), *counts)))


def _group_score_sheet(record: FitRecord) -> Sheet:
    """Builds a row for each group and set of rows, and ends each set with all its rows together."""
    names = map(Entry, group_names(record))
    fits = [(name, each.record) for name, each in zip(names, record.groups, strict=True) if each.record]
    scores = [name for name in fits[0][1].scores["training"] if name not in ("mse", "baseline_accuracy")]
    fits.append((Entry(_("All"), _("Every row is predicted by the fit of its own group.")), record))
    rows = [
        (
            name,
            Entry(_(ROWSETS[rowset][0]), _(ROWSETS[rowset][1])),
            *(_score(score, rowset, fit.scores[rowset].get(score)) for score in scores),
            Entry(f"{fit.counts[rowset]:,}", is_number=True),
        )
        for rowset in ROWSETS
        for name, fit in fits
        if rowset in fit.scores
    ]
    titles = (_score_title(name, record.unit) for name in scores)
    return Sheet((headings(group_heading(record), "", *titles, _("Rows")), *rows))


def confusion_sheet(
    confusion: Confusion, labels: tuple[str, ...], rowset: ScoredSet, *, has_scores: bool = True
) -> Sheet:
    """Builds the confusion matrix. With more than two classes, each row may end in its class's scores."""
    kinds = (
        (_("{count:,} true negatives"), _("{count:,} false positives")),
        (_("{count:,} false negatives"), _("{count:,} true positives")),
    )
    why = _("{count:,} rows are “{actual}”, and are predicted to be “{predicted}”.")
    names, has_two = [isolated(each) for each in labels], len(labels) == 2
    meanings = OF_ONE_CLASS if has_scores and not has_two else {}
    rows = [
        (
            Entry(_("actual {label}").format(label=names[actual])),
            *(
                Entry(
                    kinds[actual][predicted].format(count=count) if has_two else f"{count:,}",
                    why.format(count=count, actual=names[actual], predicted=names[predicted]),
                    not has_two,
                )
                for predicted, count in enumerate(counts)
            ),
            *(
                replace(_score(name, rowset, value), why=_(meanings[name]).format(label=names[actual]))
                for name, value in confusion.of_class(actual).items()
                if name in meanings
            ),
        )
        for actual, counts in enumerate(confusion.counts)
    ]
    corner = _(COUNTED_ROWS[rowset]).format(count=confusion.count)
    predictions = (_("predicted {label}").format(label=each) if has_two else f"→ {each}" for each in names)
    return Sheet((headings(corner, *predictions, *(_(SCORES[name][0]) for name in meanings)), *rows))


def threshold_sheet(scores: ClassScores) -> Sheet:
    """Lists the counts and scores at each threshold where a prediction changes, or at 2,000 or so of them."""
    names, rows = ("precision", "recall", "specificity", "f1"), []
    edges = np.unique([each for z in (scores.zeros, scores.ones) for each in z[spread_out(len(z), 1000)]])
    # Each threshold lies just below a row's f, so that it still counts that row when it is typed in.
    for threshold in np.unique(np.floor(sigmoid(edges) * 1e8) / 1e8).tolist():
        counts, found = np.ravel(scores.confusion(threshold).counts), scores.at(threshold)
        texts = (f"{threshold:.8f}", *map(str, counts))
        rows.append(
            (
                *(Entry(each, is_number=True) for each in texts),
                *(_score(n, "training", found[n]) for n in names),
            )
        )
    kinds = _("true negatives"), _("false positives"), _("false negatives"), _("true positives")
    return Sheet((headings(_("Threshold"), *kinds, *(_(SCORES[name][0]) for name in names)), *rows))


def comparison_sheet(fits: Sequence[tuple[str, str, str, FitRecord]]) -> Sheet:
    """Builds a table with a column for each fit, given as its name, data, settings and record.

    The facts that all the fits share come last.
    """
    names, sources, settings, records = map(list, zip(*fits, strict=True))
    scores = [
        (
            Entry(f"{_(SCORES[name][0])}, {_(ROWSETS[rowset][0]).lower()}", _(SCORES[name][1])),
            *(_score(name, rowset, each.scores.get(rowset, {}).get(name)) for each in records),
        )
        for name in SCORES
        for rowset in COMPARED_ROWSETS
        if name != "baseline_accuracy" and any(name in each.scores.get(rowset, {}) for each in records)
    ]
    shared = [name for name in records[0].inputs if all(name in each.inputs for each in records)]
    facts = {
        _("Data"): sources,
        _("Target y"): [with_unit(each.target, each.unit) for each in records],
        _("Own inputs"): [", ".join(name for name in each.inputs if name not in shared) for each in records],
        _("Inputs"): [", ".join(shared)] * len(records),
        _("Settings"): settings,
        _("Fit each group"): [each.each.name if each.each else "" for each in records],
        _("Threshold"): [shown(each.threshold) if each.has_threshold else "" for each in records],
        _("Rows"): [
            rows_in_folds(each, count) if each.fold_count else f"{count:,}"
            for each in records
            for count in [each.counts.get("training", 0)]
        ],
    }
    rows = [
        (Entry(title), *(Entry(text, text) for text in texts)) for title, texts in facts.items() if any(texts)
    ]
    differing = [row for row in rows if len({*row[1:]}) > 1]
    return Sheet(
        (
            headings("", *names),
            *differing,
            *scores,
            *_parameter_rows(records),
            *(_said_once(row) for row in rows if row not in differing),
        )
    )


def _parameter_rows(records: Sequence[FitRecord]) -> list[tuple[Entry, ...]]:
    """Builds a row for each parameter and derived quantity. Weights are matched by their terms."""
    columns = []
    for record in records:
        is_listed = record.step is None and len(record.shown_parameters) <= MOST_COMPARED_PARAMETERS
        columns.append(
            {parameter_title(record, each): each for each in record.shown_parameters if is_listed}
            | {plain_symbol(each.symbol): each for each in record.derived}
        )
    rows = []
    for title in dict.fromkeys(title for column in columns for title in column):
        found = [column.get(title) for column in columns]
        texts = [f"{with_error(each)} {isolated(each.unit)}".strip() if each else "" for each in found]
        rows.append((Entry(title), *(Entry(text, text, True) for text in texts)))
    return rows


def _said_once(row: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return (*row[:2], *[Entry(_("the same"), row[1].why)] * (len(row) - 2))
