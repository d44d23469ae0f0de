"""A prediction for a new row in words, with its intervals."""

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown, shown_to
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.words.cells import date_text
from costfit_gui.words.language import _
from costfit_gui.words.models.record import target_name
from costfit_gui.words.results.groups import group_heading, group_names
from costfit_gui.words.sheets import Entry, Sheet, headings

MOST_CLASSES_LISTED = 5


def _spelled(problem: Fit, number: float, error: float | None = None, beside: float | None = None) -> str:
    target = problem.data.table.columns[problem.data.spec.columns[-1]]
    if problem.data.spec.has_classes:
        return shown_to(number, error, beside)
    if target.is_date and np.isfinite(number):
        return date_text(round(number))
    return f"{shown_to(number, error, beside)} {isolated(target.unit)}".rstrip()


@np.errstate(all="ignore")
def prediction_text(problem: Fit, z: Floats, error: float | None = None) -> str:
    """Writes the prediction for the scores z of one row. Of many classes, it lists the likeliest first."""
    data = problem.data
    f, name = data.loss.link.predictions(z), target_name(problem)
    if not np.isfinite(f).all():
        return _("The model has no value here.")
    if not data.spec.has_classes:
        return f"{name} = {_spelled(problem, float(f[0]), error, float(f[0]))}"
    labels = [isolated(each) for each in data.selection.codings[-1].labels]
    if data.spec.has_threshold:
        return f"P({name} = {labels[1]}) = {_spelled(problem, float(f[0]), error, float(f[0]))}"
    order = np.argsort(-f[:, 0], kind="stable")
    chances = [f"P({labels[number]}) = {shown(f[number, 0])}" for number in order[:MOST_CLASSES_LISTED]]
    more = ", …" if len(order) > MOST_CLASSES_LISTED else ""
    return f"{name} = {labels[order[0]]}:  {', '.join(chances)}{more}"


@np.errstate(all="ignore")
def best_prediction(fit: BestFit, inputs: Floats) -> tuple[str, list[str]]:
    """Returns the best fit's prediction for one row of inputs, and a sentence for each of its intervals."""
    problem, z = fit.problem, fit.predictor.scores(fit.theta, inputs[:, None])
    texts = {False: _("95% confidence interval, for the mean: {low} … {high}.")}
    if problem.data.spec.has_classes:
        texts = {False: _("95% confidence interval: {low} … {high}.")}
    else:
        texts[True] = _("95% prediction interval, for one new row: {low} … {high}.")
    sentences, errors, predict = [], [], problem.data.loss.link.predictions
    for of_new_row, text in texts.items():
        ends = fit.interval(inputs[:, None], of_new_row=of_new_row)
        if ends is not None and np.isfinite(ends).all():
            (low, high), value = predict(ends[:, 0]).tolist(), float(predict(z)[0])
            errors.append((high - low) / 4)
            sentences.append(
                text.format(
                    low=_spelled(problem, low, errors[0], value),
                    high=_spelled(problem, high, errors[0], value),
                )
            )
    return prediction_text(problem, z, errors[0] if errors else None), sentences


def group_prediction_sheet(results: Results, record: FitRecord, inputs: Floats) -> Sheet:
    """Builds a row with each fitted group's prediction, which its intervals explain."""
    rows = []
    for name, group in zip(group_names(record), results.groups, strict=True):
        if group.results and group.results.fit:
            answer, intervals = best_prediction(group.results.fit, inputs)
            low, high = group.selection.training.input_ranges
            remark = _("outside its data") if np.any((inputs < low) | (inputs > high)) else ""
            rows.append((Entry(name), Entry(answer, " ".join(intervals)), Entry(remark)))
    return Sheet((headings(group_heading(record), _("predicted"), ""), *rows)).without_empty_columns()
