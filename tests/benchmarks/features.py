"""The wait for each feature, in the window and on the command line, on a small and a large table.

Run it on a display with `python -m tests.benchmarks.features [LARGE_ROWS]`.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

from tests.benchmarks.responsiveness import spin  # It gives the app a folder of its own, so it comes first.

# isort: split
import numpy as np
from PySide6.QtGui import QGuiApplication

from costfit_gui.core.lab.columns import with_formula_column
from costfit_gui.core.lab.equations import with_equation
from costfit_gui.core.lab.lab import Runs
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.spec import Definition, ResultsSpec
from costfit_gui.lessons.course import bundled_lessons
from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.dialogs.column_chooser import ColumnChooser
from costfit_gui.ui.figures.animation import AnimationRecorder
from costfit_gui.ui.figures.output import figure_bytes
from costfit_gui.ui.figures.parts import parts_of, style_for
from costfit_gui.ui.shell.app import open_window
from tests.ui.answering import answering
from tests.ui.student import Student

LONGEST_SMALL, LONGEST_LARGE = 1, 5
HEADER = "t,passed,y,sigma,grade,site," + ",".join(f"u{n}" for n in range(10))
T, PASSED, Y, SIGMA, GRADE, SITE = range(6)
WIDE = (T, *range(SITE, SITE + 11))
"""With the 20 sites, these inputs make 30 terms."""
MODELS = {
    "degree 5": {"x": (T,), "y": Y, "degree": 5},
    "30 terms": {"x": WIDE, "y": Y},
    "σ": {"x": (T, SITE + 1), "y": Y, "sigma": SIGMA, "test_fraction": 0.2},
    "absolute": {"x": (T,), "y": Y, "loss": "absolute"},
    "Huber": {"x": (T,), "y": Y, "loss": "huber"},
    "logistic": {"x": (T, SITE + 1), "y": PASSED, "model": "logistic"},
    "softmax": {"x": (T, SITE + 1), "y": GRADE, "model": "softmax"},
    "network": {"x": (T, SITE + 1), "y": PASSED, "model": "network"},
}
COMMANDS = {
    "Open the file": "fit {} --x t --y y --steps 0",
    "Add a formula column": "fit {} --column v=ln(t+1) --x v --y y --steps 0",
    "Data, summary": "describe {}",
    "Run, degree 5": "fit {} --x t --y y --degree 5",
    "Results, degree 5": "fit {} --x t --y y --degree 5 --folds 5",
    "Check my numbers, degree 5": "check {} export.csv --x t --y y --degree 5",
    "The report, degree 5": "report {} report.pdf --x t --y y --degree 5",
    "GIF, degree 5": "animate {} run.gif --x t --y y --degree 5",
    "Bias and variance": "bias-variance {} --x t --y y --repeats 40",
    "Fit an equation": "fit {} --y y --equation a+c*exp(-k*t)",
    "Whole run, logistic": "fit {} --x t --y passed --model logistic",
    "Whole run, batches of 32": "fit {} --x t --y passed --model logistic --batch-size 32",
}


def write_table(path, rows):
    random = np.random.default_rng(rows)
    t, sigma = random.uniform(0, 9, rows), random.uniform(1, 3, rows)
    y, grade = 21 + 55 * np.exp(-0.4 * t) + random.normal(0, sigma), random.logistic(t / 2).clip(0, 4).round()
    columns = [t, random.logistic(t - 4) > 0, y, sigma, grade, random.integers(20, size=rows)]
    line = "%.6g,%d,%.6g,%.3g,grade %d,site %d" + 10 * ",%.4g"
    np.savetxt(
        path, np.column_stack([*columns, random.normal(size=(rows, 10))]), line, header=HEADER, comments=""
    )
    return path


def command_seconds(line):
    began = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "costfit_gui", *line.split()], stdout=subprocess.DEVNULL, check=True
    )
    return perf_counter() - began


def window_seconds(action):
    """Until no work is left, and its result has been drawn."""
    began = perf_counter()
    action()
    for _twice in range(2):
        spin(300, until=lambda: not has_running_jobs())
    return perf_counter() - began


def with_only(lab, **settings):
    return replace(lab, model=ModelSpec(), results=ResultsSpec(), fit_runs=Runs()).with_model(**settings)


def changing(session, edit, screen="fit", runs=False):
    def action():
        runner = session.runners["fit"]
        runner.reset()
        runner.set_options(tab="step", cost_view="contour")
        session.document.apply("", edit(session.lab))
        session.show_workspace(screen)
        runner.go_to(np.inf if runs else 0)

    return action


def answered(student, command, name):
    def action():
        with answering(Path(name).absolute()):
            student.action(command).trigger()

    return action


def tab_actions(student, name):
    """Every tab of the screen in view, after which each card shows its first again."""
    for card in student.workspace.cards:
        for tab in card.wanted[1:]:
            yield name.format(tab.name), partial(card.choose, tab.name)
        card.choose(card.name)


def table_actions(student, path):
    session, change = student.session, partial(changing, student.session)
    session.document.mark_saved(session.lab, None)
    yield "Open the file", lambda: student.services.opener.open_path(path)
    yield "Add columns from a file", answered(student, "add_columns", path)
    for chooser in student.window.findChildren(ColumnChooser):
        chooser.close()
    yield "Data", change(lambda lab: lab.with_model(**MODELS["30 terms"]), "data")
    yield from tab_actions(student, "Data, {}")
    table = student.contents.table()
    cells, command = table.view.cells, table.commands.actions
    yield "Edit a cell", lambda: cells.setData(cells.index(5, 0), "1.5")
    yield "Sort by words", lambda: cells.sort_by((SITE, False))
    yield "Copy a column", lambda: (table.view.selectColumn(Y), command["copy"].trigger())
    QGuiApplication.clipboard().setText("1.5\t0\t20\t2\tgrade 1\tsite 3\n" * 500)
    yield "Paste 500 rows", lambda: (table.view.select_block(0, 0), command["paste"].trigger())
    yield "Delete them", command["delete_rows"].trigger
    yield "Undo all three", lambda: ([session.document.undo() for _edit in range(3)], cells.sort_by(None))
    formula = Definition("v", "", "ln(t + 1)")
    yield "Add a formula column", change(lambda lab: with_formula_column(lab, formula), "data")
    yield "A condition", change(lambda lab: lab.with_model(where='t > 1 and site != "site 3"'), "data")


def model_actions(student, name):
    """The run has 200 steps, since other benchmarks time descent itself."""
    session, runner = student.session, student.session.runners["fit"]

    def fitted(lab):
        return with_only(lab, **MODELS[name]).with_run(steps=200)

    def film():
        endings = []
        recorder = AnimationRecorder(runner, student.workspace.shown_panels()[:2], Path("run.gif"), session)
        recorder.ended.connect(endings.append)
        spin(300, until=lambda: endings)

    def check(source):
        student.action("check").trigger()
        dialog = student.services.side_windows.dialogs["check"]
        dialog.check.set_source(source)
        spin(300, until=lambda: dialog.check.is_settled)
        dialog.check.set_source("")
        dialog.close()

    def figure(kind):
        panel = student.workspace.figure
        figure_bytes(parts_of(panel, style_for(panel)), style_for(panel), kind)

    yield f"Run, {name}", changing(session, fitted, runs=True)
    yield from tab_actions(student, f"Fit, {{}}, {name}")
    for view in ("surface", "curve", "contour"):
        yield f"Cost {view}, {name}", partial(runner.set_options, cost_view=view)
    yield f"Keep the run, {name}", student.action("keep").trigger
    yield f"Export predictions, {name}", answered(student, "export_predictions", "export.csv")
    yield f"Export the script, {name}", answered(student, "export_script", "export.py")
    yield f"Export the history, {name}", answered(student, "export_history", "export.csv")
    yield f"Check my numbers, {name}", partial(check, Path("export.csv"))
    if name in ("σ", "logistic"):
        steps = "".join(f"\n{0.6 - n / 99},{n**0.7 / 9},{n**0.6 / 80},{n / 70}" for n in range(20))
        yield f"Check numbers of no known program, {name}", partial(check, "J,w1,w2,b" + steps)
    yield f"GIF, {name}", film
    yield f"Results, {name}", partial(session.show_workspace, "results")
    yield from tab_actions(student, f"Results, {{}}, {name}")
    for kind in ("png", "svg", "pdf"):
        yield f"Figure as {kind}, {name}", partial(figure, kind)
    yield f"The report, {name}", answered(student, "report", "report.pdf")
    yield f"Each group, {name}", lambda: session.document.apply("", session.lab.with_results(each=SITE))


def other_actions(student):
    session, change = student.session, partial(changing, student.session)
    lesson, lesson_state = bundled_lessons()[1], student.services.lesson_state
    yield "Save the lab", answered(student, "save_as", "lab.costfit")
    yield "Open the lab", lambda: student.services.opener.open_path(Path("lab.costfit"))
    session.document.apply("", with_only(session.lab, x=(T,), y=Y))
    yield "Bias and variance", change(lambda lab: lab.with_study(source="table", repeats=40), "bias_variance")
    cooling = "a + c*exp(-k*t)"
    yield (
        "Fit an equation",
        change(lambda lab: with_equation(lab.with_model(model="equation"), cooling), runs=True),
    )
    yield "Whole run, logistic", change(partial(with_only, x=(T,), y=PASSED, model="logistic"), runs=True)
    yield "Compare α, logistic", student.action("compare").trigger
    yield "Whole run, batches of 32", change(lambda lab: lab.with_run(batch_size=32), runs=True)
    yield "Export the history of those batches", answered(student, "export_history", "export.csv")
    yield "Start a lesson", lambda: lesson_state.turn_to(lesson, 0)
    yield "Turn its page", lambda: lesson_state.turn_to(lesson, 1)
    yield "Present it", lesson_state.present
    yield (
        "Leave it",
        lambda: (session.set_presenting(False), session.runners["fit"].reset(), lesson_state.leave()),
    )


def actions(student, path):
    yield from table_actions(student, path)
    for name in MODELS:
        yield from model_actions(student, name)
    yield from other_actions(student)


def main():
    sizes, times = (1000, int(sys.argv[1]) if sys.argv[1:] else 200_000), {}
    student = Student(open_window())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for rows in sizes:
            path = write_table(Path(folder, f"{rows}.csv"), rows)
            for name, action in actions(student, path):
                seconds = window_seconds(action)
                command = command_seconds(COMMANDS[name].format(path.name)) if name in COMMANDS else np.nan
                times.setdefault(name, []).extend([seconds, command])
        os.chdir(Path(folder).parent)
    student.session.halt()
    limits = np.repeat([LONGEST_SMALL, LONGEST_LARGE], 2)
    titles = (f"{where}, {rows:,}".rjust(18) for rows in sizes for where in ("window", "command"))
    print(f"{'Seconds, the longest waits first':40}", *titles)
    shares = {name: np.nanmax(seconds / limits) for name, seconds in times.items()}
    for name in sorted(shares, key=shares.get, reverse=True):
        print(f"{name:40}", *(f"{each:18.2f}".replace("nan", "   ") for each in times[name]))
    return int(max(shares.values()) > 1)


if __name__ == "__main__":
    sys.exit(main())
