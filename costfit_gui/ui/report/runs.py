"""The sections about a descent, a typed function, and bias and variance."""

from costfit_gui.core.bias_variance.sets import Bootstrap
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.digits import shown
from costfit_gui.core.formula import LEFT_SIDE
from costfit_gui.core.models.problem import has_rows
from costfit_gui.settings.catalogue import run_summary
from costfit_gui.state.running.runner import Frame
from costfit_gui.ui.bias_variance.errors import ErrorsPanel
from costfit_gui.ui.bias_variance.fan import FanPanel
from costfit_gui.ui.descent.cost import CostPanel
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.fit.panel import FitPanel
from costfit_gui.ui.network.panel import NetworkPanel
from costfit_gui.ui.report.paper import Paper
from costfit_gui.ui.report.section import Subject, figure_of, without_readouts
from costfit_gui.ui.theme import LIGHT
from costfit_gui.words.bias_variance import (
    PART_NAMES,
    agreement_sentence,
    caution,
    columns_sentence,
    error_names,
    method_sentence,
    model_title,
    parameters_sentence,
    verdict_sentence,
)
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.results.scores import HELD_OUT_COSTS
from costfit_gui.words.results.typeset import LEADING_COUNT
from costfit_gui.words.runs.verdicts import status_sentence
from costfit_gui.words.typesetting import plain_symbol, typeset_text, with_powers_of_ten
from costfit_gui.words.worked_step import worked_step


def write_function(paper: Paper, subject: Subject) -> None:
    paper.formulas([Line(f"J = {typeset_text(LEFT_SIDE.sub('', subject.session.lab.function.formula))}")])


def write_descent(paper: Paper, subject: Subject) -> None:
    session, runner = subject.session, subject.session.runner
    if not (runner and (frame := runner.frame)):
        return
    paper.text(run_summary(frame.problem, frame.trace.run, with_formulas=False))
    paper.text(
        status_sentence(frame.trace, frame.verdict) if frame.verdict else _("The descent has not been run.")
    )
    paper.text(f"{_('At step {step}:').format(step=f'{frame.snapshot.step:,}')}  {_numbers_of(frame)}")
    results = subject.contents.results
    has_best = bool(results and results.fit) and not frame.problem.is_trained
    is_at_best = frame.is_at_end and frame.verdict and frame.verdict.status == "converged"
    if results and results.groups:
        paper.text(_("The descent uses all the rows together."), LIGHT.muted)
    if has_rows(frame.problem) and frame.problem.data.spec.scaled and not frame.problem.is_trained:
        paper.text(_("The map shows the scaled parameters, which descent works with."), LIGHT.muted)
    paper.join_to_next(len(paper.blocks))
    if has_best and not is_at_best:
        paper.figures([without_readouts(figure_of(FitPanel(session, runner), _("Fit")))], 14)
    history = without_readouts(figure_of(HistoryPanel(session, runner), _("J per iteration")))
    if frame.problem.is_trained:
        paper.figures([history], 12)
        paper.figures([without_readouts(figure_of(NetworkPanel(session, runner), _("Network")))], 16)
    else:
        paper.figures([figure_of(cost := CostPanel(session, runner), cost.title), history], 16)


def _numbers_of(frame: Frame) -> str:
    problem, snapshot = frame.problem, frame.snapshot
    values = problem.values_of(snapshot.theta) if has_rows(problem) else snapshot.readout
    is_listed = len(problem.names) <= LEADING_COUNT and not problem.is_trained
    numbers = {
        **{name: value for name, value in zip(problem.names, values, strict=False) if is_listed},
        "J": snapshot.cost,
        **{_(HELD_OUT_COSTS[name]): cost for name, cost in snapshot.held_out_costs.items()},
        "R²": snapshot.r_squared,
        _("accuracy"): snapshot.confusion.accuracy if snapshot.confusion else None,
    }
    return ",  ".join(
        f"{plain_symbol(name)} = {with_powers_of_ten(shown(value))}"
        for name, value in numbers.items()
        if value is not None
    )


def write_step(paper: Paper, subject: Subject) -> None:
    if (runner := subject.session.runner) and (frame := runner.frame):
        # At the end of a run nothing moves any more, so the working would show nothing.
        snapshot = snapshot_at(frame.trace, 0, frame.threshold) if frame.is_at_end else frame.snapshot
        paper.formulas(worked_step(snapshot, runner.pair))


def write_study(paper: Paper, subject: Subject) -> None:
    if (study := subject.session.study_updater.study) is None:
        return
    spec, errors = study.sets.spec, study.current
    if isinstance(study.sets, Bootstrap):
        paper.text(subject.session.lab.title)
        paper.text(columns_sentence(study.sets))
    else:
        truth = typeset_text(LEFT_SIDE.sub("", spec.truth))
        paper.formulas([Line(f"f(x) = {truth},    σ = {shown(spec.noise)}")])
    paper.text(method_sentence(study.sets, errors))
    paper.gap(0.5)
    paper.text(model_title(study.sets, errors), bold=True)
    values = {_(PART_NAMES[part]): value for part, value in errors.parts.items()}
    values |= dict(zip(error_names(study.sets.has_classes), (errors.train, errors.test), strict=True))
    for name, value in values.items():
        paper.table_row((name, shown(value)), (1, 3))
    paper.text(parameters_sentence(study.fan.parameters))
    paper.text(agreement_sentence(errors))
    paper.text(verdict_sentence(study.rivals, errors))
    paper.text(caution(study.sets, errors, study.rivals.best))


def write_fan(paper: Paper, subject: Subject) -> None:
    _study_figure(paper, subject, FanPanel)


def write_errors(paper: Paper, subject: Subject) -> None:
    _study_figure(paper, subject, ErrorsPanel)


def _study_figure(paper: Paper, subject: Subject, kind: type[FanPanel | ErrorsPanel]) -> None:
    if subject.session.study_updater.study:
        parts = figure_of(kind(subject.session))
        paper.figures([without_readouts(parts) if "bias-variance" in subject.shown else parts], 14)
