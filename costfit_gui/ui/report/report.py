"""The PDF report: the workspace in view, at the step in view, and the student's answers."""

from collections.abc import Callable
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QIODevice, QSize
from PySide6.QtGui import QFontMetrics, QImage
from PySide6.QtWidgets import QApplication

from costfit_gui import __version__
from costfit_gui.core.bias_variance.sets import Bootstrap
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import has_rows, is_linear
from costfit_gui.core.models.written_fit import fit_at
from costfit_gui.files.atomic import atomic_write
from costfit_gui.lessons.course import Course, Marks, answered_count, lessons_of
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.marking import GRADE_NAMES, answer_text
from costfit_gui.settings.catalogue import explain, run_summary
from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance.errors import ErrorsPanel
from costfit_gui.ui.bias_variance.fan import FanPanel
from costfit_gui.ui.descent.cost import CostPanel
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.fit.panel import FitPanel
from costfit_gui.ui.report.paper import Paper
from costfit_gui.ui.theme import LIGHT, paper_colours
from costfit_gui.ui.widgets.cards import Panel, still_picture
from costfit_gui.words.bias_variance import (
    PART_NAMES,
    agreement_sentence,
    columns_sentence,
    error_names,
    method_sentence,
    model_name,
    verdict_sentence,
)
from costfit_gui.words.editing import changes_sentence
from costfit_gui.words.language import _, current_language
from costfit_gui.words.models import MODEL_WORDS
from costfit_gui.words.runs import coding_sentence, equation, status_sentence
from costfit_gui.words.worked_step import worked_step

GRADE_COLOURS = {"right": LIGHT.best, "wrong": LIGHT.error}


def write_report(session: Session, path: Path, marks: Marks | None = None) -> None:
    """Marks that are not given are computed here. Raises UserError if the file cannot be written."""
    lab = session.lab
    marks = Course(lab).marks() if marks is None else marks
    title = (lab.classroom.handout and lab.classroom.handout.title) or _("Lab report")
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    with closing(Paper(buffer, title)) as paper:
        _title_block(paper, title, lab)
        if session.runner:
            _descent(paper, session, session.runner)
        else:
            _bias_variance(paper, session)
        _answers(paper, lab, marks)
    with atomic_write(path) as file:
        file.write(buffer.data().data())


def _title_block(paper: Paper, title: str, lab: Lab) -> None:
    paper.heading(title, 2)
    for name, value in ((_("Name"), lab.classroom.student_name), (_("Student ID"), lab.classroom.student_id)):
        if value:
            paper.table_row((name, value), (1, 5))
    paper.text(f"{date.today().isoformat()} · costfit {__version__}", LIGHT.muted)
    if current_language() != "en":
        paper.text(_("This report’s own wording is model-translated."), LIGHT.muted)


def _descent(paper: Paper, session: Session, runner: Runner) -> None:
    frame, lab = runner.frame, session.lab
    if runner.workspace == "fit":
        _data(paper, lab, frame)
    else:
        paper.heading(_("Function"))
        paper.text(f"J = {lab.function.formula}")
    paper.heading(_("Settings and result"))
    if frame is None:
        paper.text(runner.refusal or _("Preparing the data…"))
        return
    _settings(paper, frame)

    paper.heading(_("Figures"), keep=15)
    kinds: dict[str, Any] = {_("Fit"): FitPanel} if runner.workspace == "fit" else {}
    kinds |= {_("Cost"): CostPanel, _("J per iteration"): HistoryPanel}
    paper.pictures([(name, _figure(partial(kind, session, runner), 22)) for name, kind in kinds.items()])
    paper.heading(_("Step {step}, worked out").format(step=f"{frame.snapshot.step:,}"))
    with paper_colours():
        paper.formulas(worked_step(frame.snapshot, runner.pair))


def _data(paper: Paper, lab: Lab, frame: Frame | None) -> None:
    paper.heading(_("Data"))
    paper.text(lab.title, bold=True)
    paper.text(lab.credit, LIGHT.muted)
    paper.text(changes_sentence(lab.table), LIGHT.error)
    if frame is None or not has_rows(problem := frame.problem):
        paper.text(_("Rows: {count}").format(count=f"{lab.table.row_count:,}"))
        return
    training, test, table = problem.data.selection.training, problem.data.selection.test, problem.data.table
    counts = _("Rows: {used} for training, {test} for testing, {unused} left out.")
    unused = table.row_count - len(training) - len(test)
    paper.text(counts.format(used=f"{len(training):,}", test=f"{len(test):,}", unused=f"{unused:,}"))
    paper.gap(0.4)
    shares = (3, 1.2, 1.2, 1.2, 2)
    paper.table_row(
        (_("Column"), _("Lowest"), _("Mean"), _("Highest"), _("Standard deviation")), shares, LIGHT.muted
    )
    for index, values in zip(problem.data.spec.columns, (*training.inputs, training.y), strict=True):
        role, label = "y" if index == problem.data.spec.y else "x", table.columns[index].label[:200]
        name = label if label == role else f"{role}: {label}"
        numbers = values.min(), values.mean(), values.max(), values.std()
        paper.table_row((name, *map(shown, numbers)), shares)
    for coding in problem.data.selection.codings:
        paper.text(coding_sentence(table, coding), LIGHT.muted)


def _settings(paper: Paper, frame: Frame) -> None:
    problem, trace, snapshot = frame.problem, frame.trace, frame.snapshot
    if problem.data:
        paper.text(_(MODEL_WORDS[problem.data.spec.kind].title), bold=True)
    paper.text(run_summary(problem, trace.run))
    paper.text(status_sentence(trace, frame.verdict) if frame.verdict else _("The descent has not been run."))
    paper.gap(0.4)
    paper.text(_("At step {step}:").format(step=f"{snapshot.step:,}"), LIGHT.muted)
    scores = {
        "J": snapshot.cost,
        _("test J"): snapshot.test_cost,
        "R²": snapshot.r_squared,
        _("accuracy"): snapshot.confusion.accuracy if snapshot.confusion else None,
    }
    if is_linear(problem):
        paper.text(equation(problem, fit_at(problem, snapshot.theta)))
    else:
        scores = dict(zip(problem.names, snapshot.readout, strict=False)) | scores
    paper.text(",  ".join(f"{name} = {shown(value)}" for name, value in scores.items() if value is not None))


def _bias_variance(paper: Paper, session: Session) -> None:
    explorer = session.explorer
    paper.heading(_("Bias and variance"))
    if (study := explorer.study) is None:
        paper.text(explain(explorer.refusal) if explorer.refusal else _("Preparing the data…"))
        return
    spec, errors = study.sets.spec, study.current
    if isinstance(study.sets, Bootstrap):
        paper.text(session.lab.title, bold=True)
        paper.text(changes_sentence(study.sets.table), LIGHT.error)
        paper.text(columns_sentence(study.sets))
    else:
        paper.text(f"f(x) = {spec.truth},  σ = {shown(spec.noise)}")
    paper.text(method_sentence(study.sets))
    paper.heading(_("Settings and result"))
    paper.text(f"{model_name(study.degrees, errors)},  λ = {shown(errors.l2)}", bold=True)
    values = {_(PART_NAMES[part]): value for part, value in errors.parts.items()}
    values |= dict(zip(error_names(study.sets.has_classes), (errors.train, errors.test), strict=True))
    for name, value in values.items():
        paper.table_row((name, shown(value)), (1, 3))
    paper.text(agreement_sentence(errors))
    paper.text(verdict_sentence(study.rivals, errors))

    paper.heading(_("Figures"), keep=20)
    panels = {_("Many fits"): FanPanel, _("Error"): ErrorsPanel}
    paper.pictures([(name, _figure(partial(kind, session), 30)) for name, kind in panels.items()])


def _figure(build: Callable[[], Panel], lines: int) -> QImage:
    """Its size is in lines of text, so that it is the same in large text."""
    return still_picture(build, QSize(30, lines) * QFontMetrics(QApplication.font()).height())


def _answers(paper: Paper, lab: Lab, marks: Marks) -> None:
    """All of a handout's lessons, or else those that the student has begun."""
    classroom = lab.classroom
    for lesson in lessons_of(classroom):
        if not (classroom.handout or answered_count(lesson, classroom)):
            continue
        grades = {task: marks[lesson.id, task.id].grade for task in lesson.tasks}
        paper.heading(_("Answers: {lesson}").format(lesson=lesson.title))
        if checked := sum(task.is_checked for task in grades):
            right = list(grades.values()).count("right")
            paper.text(_("Right: {right} of {checked}").format(right=right, checked=checked), LIGHT.muted)
        for number, (task, grade) in enumerate(grades.items(), 1):
            paper.gap(0.5)
            paper.keep_together(3)
            paper.text(f"{number}. {plain_text(str(task.ask))}")
            answer = answer_text(task, classroom.answer_to(lesson.id, task.id))
            if grade != "written":
                answer = f"{answer}  ({_(GRADE_NAMES[grade])})".strip()
            colour = LIGHT.muted if grade == "blank" else GRADE_COLOURS.get(grade, LIGHT.text)
            paper.text(answer, colour, bold=grade != "blank", indent=1.5)
