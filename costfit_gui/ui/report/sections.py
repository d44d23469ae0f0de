"""The list of the report's sections, and the user's choice and order of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.core.models.problem import has_rows
from costfit_gui.files.tables.new_row import typed_inputs
from costfit_gui.state.fitting.report_contents import is_present_model
from costfit_gui.state.session import Session
from costfit_gui.ui.report import answers, kept, results, runs
from costfit_gui.ui.report.section import Section, always, never
from costfit_gui.words.language import UserError, _
from costfit_gui.words.runs.names import name_with_data

OWN_TEXT = "discussion"


def _in_fit(session: Session) -> bool:
    return session.workspace == "fit"


def _in_function(session: Session) -> bool:
    return session.workspace == "function"


def _in_study(session: Session) -> bool:
    return session.workspace == "bias_variance"


def _has_runner(session: Session) -> bool:
    return session.runner is not None


def _in_lesson(session: Session) -> bool:
    return bool(session.lab.classroom.lesson)


def _descends(session: Session) -> bool:
    return _in_lesson(session) or _in_function(session)


def _has_minimum(session: Session) -> bool:
    frame = session.runners["fit"].frame
    return not (frame and frame.problem.is_trained)


def _is_one_fit(session: Session) -> bool:
    return _in_fit(session) and not _has_groups(session)


def _has_groups(session: Session) -> bool:
    return _in_fit(session) and session.lab.results.each is not None


def _has_y_values(session: Session) -> bool:
    return _in_fit(session) and bool(session.lab.results.levels or session.lab.results.readings)


def _predicts_numbers(session: Session) -> bool:
    return _in_fit(session) and not session.lab.model.has_classes


def _has_threshold(session: Session) -> bool:
    return _is_one_fit(session) and session.lab.model.has_threshold


def _has_new_row(session: Session) -> bool:
    runner = session.runners["fit"]
    if not (_in_fit(session) and runner.frame and has_rows(problem := runner.frame.problem)):
        return False
    return typed_inputs(problem, runner.options.new_row) is not None


def _has_kept_fits(session: Session) -> bool:
    return _in_fit(session) and bool(_other_fits(session))


def _has_answers(session: Session) -> bool:
    return bool(session.lab.classroom.handout or session.lab.classroom.answers)


def usual_sections(session: Session) -> list[Section]:
    """Return every section in its usual order, whether it applies or not."""
    return [
        Section("data", _("Data"), _in_fit, results.write_data),
        Section("columns", _("Summary of the columns"), _in_fit, results.write_columns, never),
        Section("figure", _("Figure"), _in_fit, results.write_figure),
        Section("equation", _("Model"), _in_fit, results.write_equation),
        Section("parameters", _("Parameters"), _is_one_fit, results.write_parameters, _has_minimum),
        Section("groups", _("Parameters of each group"), _has_groups, results.write_parameters),
        Section("x-from-y", _("x from y"), _has_y_values, results.write_inverse),
        Section("prediction", _("Prediction"), _has_new_row, results.write_prediction),
        Section("scores", _("Scores"), _in_fit, results.write_scores),
        Section("residuals", _("Residuals"), _predicts_numbers, results.write_residuals),
        Section("thresholds", _("Threshold and ROC curve"), _has_threshold, results.write_thresholds),
        Section("comparison", _("Comparison of fits"), _has_kept_fits, kept.write_comparison),
        *_kept_sections(session),
        Section("function", _("Function"), _in_function, runs.write_function),
        Section("descent", _("Gradient descent"), _has_runner, runs.write_descent, _descends, needs_run=True),
        Section("step", _("Worked step"), _has_runner, runs.write_step, _in_lesson, needs_run=True),
        Section("bias-variance", _("Bias and variance"), _in_study, runs.write_study),
        Section("many-fits", _("Many fits"), _in_study, runs.write_fan),
        Section("errors", _("Parts of the error"), _in_study, runs.write_errors),
        Section(OWN_TEXT, _("Discussion"), always, lambda _paper, _subject: None, shows_results=False),
        Section("answers", _("Answers"), _has_answers, answers.write_answers, shows_results=False),
    ]


def _other_fits(session: Session) -> list[KeptRun]:
    lab = session.lab
    return [
        run
        for run in lab.fit_runs.kept
        if run.subject and (run.record or run.ran_on(lab.table))
        if not (run.is_comparison or is_present_model(run, lab))
    ]


def _kept_sections(session: Session) -> list[Section]:
    sections, seen = [], Counter[str]()
    for run in _other_fits(session):
        seen[name := name_with_data(run)] += 1
        sections.append(
            Section(
                f"kept:{seen[name]}:{run.data_title}:{run.name}",
                _("Kept fit: {name}").format(name=name),
                _in_fit,
                partial(kept.write_kept_fit, run),
                always if run.is_of_this_table or run.is_source else never,
                kept=run,
            )
        )
    return sections


def ordered_sections(session: Session, text: ReportText) -> list[Section]:
    """Return every section in the user's order. One that was not placed follows its usual neighbour."""
    usual = {each.name: each for each in usual_sections(session)}
    names = list(dict.fromkeys(each.name for each in text.sections if each.name in usual))
    for before, name in zip([None, *usual], usual, strict=False):
        if name not in names:
            names.insert(names.index(before) + 1 if before else 0, name)
    return [usual[name] for name in names]


def offered_sections(session: Session, text: ReportText) -> list[Section]:
    return [
        each
        for each in ordered_sections(session, text)
        if each.applies(session) and not (each.shows_results and session.withholds_answers)
    ]


def shown_sections(session: Session, text: ReportText) -> list[Section]:
    return [
        each
        for each in offered_sections(session, text)
        if (each.is_usual(session) if (is_shown := text.choice_of(each.name).is_shown) is None else is_shown)
    ]


def with_every_choice(session: Session, text: ReportText) -> ReportText:
    """Return the text with an entry for every section, ready for one of them to be changed or moved.

    Those of fits that are kept but have no section for now, such as the present one, stay too.
    """
    names = [each.name for each in ordered_sections(session, text)] + [each.name for each in text.sections]
    return replace(text, sections=tuple(map(text.choice_of, dict.fromkeys(names))))


def with_only(session: Session, text: ReportText, names: Sequence[str]) -> ReportText:
    """Return the text with just the named sections, in their order. "kept" stands for every kept fit."""
    offered = [each.name for each in usual_sections(session) if each.applies(session)]
    short = {name: name.partition(":")[0] for name in offered}
    if unknown := [name for name in names if name not in short.values()]:
        choices = ", ".join(dict.fromkeys(short.values()))
        raise UserError(f"This report has no section “{unknown[0]}”. Choose from: {choices}.")
    shown = [name for wanted in names for name in offered if short[name] == wanted]
    order = dict.fromkeys([*shown, *offered])
    return replace(
        text, sections=tuple(replace(text.choice_of(name), is_shown=name in shown) for name in order)
    )


def text_under(section: Section, text: ReportText) -> str:
    return text.text if section.name == OWN_TEXT else text.choice_of(section.name).text
