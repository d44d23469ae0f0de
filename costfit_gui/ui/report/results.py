"""The sections about the data and the present fit."""

import numpy as np

from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.results.results import FitRecord
from costfit_gui.files.tables.new_row import typed_inputs
from costfit_gui.settings.catalogue import explain, model_summary
from costfit_gui.state.fitting.report_contents import PrintedFit
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.ui.fit.panel import FitPanel
from costfit_gui.ui.report.paper import Paper
from costfit_gui.ui.report.section import Subject, figure_of, without_readouts
from costfit_gui.ui.results.classes import RocPanel, TradeOffPanel
from costfit_gui.ui.results.figure import FigurePanel
from costfit_gui.ui.results.residuals import ResidualsPanel
from costfit_gui.ui.theme import LIGHT
from costfit_gui.words.editing import handling_lines
from costfit_gui.words.fits import coding_sentences
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.models.laws import law_sentence
from costfit_gui.words.results.groups import group_heading, group_names
from costfit_gui.words.results.inverse import inverse_notes, inverse_sheet
from costfit_gui.words.results.parameters import cautions, obstacle_sentence, results_title
from costfit_gui.words.results.predictions import best_prediction
from costfit_gui.words.results.scores import confusion_sheet, score_sheet
from costfit_gui.words.results.typeset import (
    derived_lines,
    model_lines,
    printed_parameters,
    typeset_definitions,
)
from costfit_gui.words.runs.verdicts import status_sentence
from costfit_gui.words.sheets import Entry, Sheet, headings
from costfit_gui.words.typesetting import column_symbol, plain_symbol, typeset_text


def write_data(paper: Paper, subject: Subject) -> None:
    lab, present = subject.session.lab, subject.contents.present
    if present is None or present.results is None:
        paper.text(lab.title)
        return
    selection = present.results.problem.data.selection
    counts = {name: f"{len(getattr(selection, name)):,}" for name in ("training", "validation", "test")}
    unused = lab.table.row_count - selection.row_count
    text = _("Rows: {training} used, {unused} left out.") if unused else _("All {training} rows are used.")
    if len(selection.validation):
        text = _(
            "Rows: {training} for training, {validation} for validation, {test} for testing, "
            "{unused} left out."
        )
    elif len(selection.test):
        text = _("Rows: {training} for training, {test} for testing, {unused} left out.")
    paper.text(" · ".join(filter(None, [isolated(lab.title), text.format(**counts, unused=f"{unused:,}")])))
    paper.text(lab.credit, LIGHT.muted, scale=0.85)
    paper.formulas(typeset_definitions(lab.table, lab.model))
    paper.text("\n".join([*handling_lines(lab.table, lab.model), *coding_sentences(lab.table, selection)]))


def write_columns(paper: Paper, subject: Subject) -> None:
    if not (results := subject.contents.results):
        return
    data = results.problem.data
    columns, training = data.table.columns, data.selection.training
    names = [f"x: {x.name if x.is_indicator else columns[x.column].label}" for x in data.selection.inputs]
    names.append(f"y: {columns[data.spec.columns[-1]].label}")
    rows = [
        (
            Entry(name[:200]),
            *(
                Entry(shown(float(each(values))), is_number=True)
                for each in (np.min, np.mean, np.max, np.std)
            ),
        )
        for name, values in zip(names, (*training.inputs, training.y), strict=True)
    ]
    if data.rows.outputs > 1:
        rows.pop()  # The numbers of many classes are only labels, and have no mean.
    paper.sheet(Sheet((headings(_("Column"), _("Lowest"), _("Mean"), _("Highest"), _("SD (m)")), *rows)))


def write_figure(paper: Paper, subject: Subject) -> None:
    session, fit = subject.session, subject.contents.present
    if fit and fit.results and fit.results.fit:
        panel = FigurePanel(session, ResultsSource(fit.results, fit.record))
        paper.figures([figure_of(panel, may_have_equation="equation" not in subject.shown)], 14)
    elif fit:
        paper.figures([without_readouts(figure_of(FitPanel(session, session.runners["fit"])))], 14)


def write_equation(paper: Paper, subject: Subject) -> None:
    if fit := subject.contents.present:
        model_of(paper, fit)
    frame = subject.session.runners["fit"].frame
    if frame and frame.problem.is_trained and frame.is_at_end and frame.verdict and frame.verdict.fix:
        paper.text(status_sentence(frame.trace, frame.verdict), LIGHT.error)


def model_of(paper: Paper, fit: PrintedFit) -> None:
    if fit.results:
        paper.formulas(model_lines(fit.results))
    elif fit.record.has_named_parameters:
        right = typeset_text(fit.model.equation, fit.record.inputs)
        paper.formulas([Line(f"{column_symbol(fit.record.target)} = {right}")])
    about = [model_summary(fit.model, with_formulas=False)]
    about += [results_title(fit.record)] if fit.record.scores else []
    paper.text(law_sentence(fit.results.problem.data.table, fit.model, plain_symbol) if fit.results else "")
    paper.text(" · ".join(about), LIGHT.muted)
    paper.text("\n".join(cautions(fit.results)) if fit.results else "", LIGHT.error)
    paper.text("" if fit.record.scores else obstacle_sentence(fit.record), LIGHT.error)


def write_parameters(paper: Paper, subject: Subject) -> None:
    if fit := subject.contents.present:
        parameters_of(paper, fit.record, subject)


def parameters_of(paper: Paper, record: FitRecord, subject: Subject) -> None:
    if not record.scores:
        return
    sheets, note = printed_parameters(record, is_whole=subject.lists_every_parameter)
    for sheet in sheets:
        paper.sheet(sheet)
    paper.formulas(derived_lines(record))
    paper.text(f"{note} {obstacle_sentence(record)}".strip(), LIGHT.muted)


def write_inverse(paper: Paper, subject: Subject) -> None:
    if (fit := subject.contents.present) and fit.results:
        paper.sheet(inverse_sheet(fit.record))
        refusal = fit.results.no_inverse
        paper.text(explain(refusal) if refusal else "\n".join(inverse_notes(fit.record)), LIGHT.error)


def scores_of(paper: Paper, record: FitRecord) -> None:
    paper.sheet(score_sheet(record) if record.groups else score_sheet(record).turned())


def write_scores(paper: Paper, subject: Subject) -> None:
    if not ((fit := subject.contents.present) and fit.results):
        return
    scores_of(paper, fit.record)
    paper.text(explain(fit.results.no_folds) if fit.results.no_folds else "", LIGHT.muted)
    for rowset, confusion in fit.record.confusions.items():
        if rowset in (ResultsSource(fit.results).rowset, "test"):
            paper.sheet(confusion_sheet(confusion, fit.record.classes, rowset))


def write_residuals(paper: Paper, subject: Subject) -> None:
    if (fit := subject.contents.present) and fit.record.scores:
        paper.figures(
            [figure_of(ResidualsPanel(subject.session, ResultsSource(fit.results, fit.record)))], 10
        )


def write_thresholds(paper: Paper, subject: Subject) -> None:
    if (fit := subject.contents.present) and fit.record.scores:
        source = ResultsSource(fit.results, fit.record)
        panels = [kind(subject.session, source) for kind in (TradeOffPanel, RocPanel)]
        paper.figures([figure_of(each) for each in panels], 13)


def write_prediction(paper: Paper, subject: Subject) -> None:
    fit, new_row = subject.contents.present, subject.session.runners["fit"].options.new_row
    if not (fit and (results := fit.results) and results.fits):
        return
    if (inputs := typed_inputs(results.problem, new_row)) is None:
        return
    data = results.problem.data
    labels = (data.table.columns[index].label for index in data.spec.x)
    paper.text(
        ",  ".join(f"{isolated(label)} = {isolated(dict(new_row)[label].strip())}" for label in labels)
    )
    paper.join_to_next()
    names = [f"{group_heading(fit.record)} = {each}:  " for each in group_names(fit.record)] or [""]
    for name, part in zip(names, [each.results for each in results.groups] or [results], strict=True):
        if part and part.fit:
            answer, sentences = best_prediction(part.fit, inputs)
            paper.text(name + answer, bold=True)
            paper.text("\n".join(sentences))
            low, high = part.problem.data.selection.training.input_ranges
            if np.any((inputs < low) | (inputs > high)):
                paper.text(_("This lies outside the data, where the model may not hold."), LIGHT.error)
