"""Takes the manual's pictures and the README's film: python -m tests.ui.manual_pictures"""

import os
import tempfile
from pathlib import Path

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.lab.generate import Recipe, generate
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.examples import example_lab

os.environ["COSTFIT_HOME"] = tempfile.mkdtemp()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.state.fitting.report_contents import ReportUpdater
from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.ui.dialogs.manual import MANUAL
from costfit_gui.ui.marking.desk import MarkingWindow
from costfit_gui.ui.report.dialog import TYPING_PAUSE_MS, ReportDialog
from costfit_gui.ui.shell.app import open_window
from tests.core.textbook import THREE_POINTS, student_run
from tests.ui.classroom.test_desk import class_of_forty
from tests.ui.student import Student, wait_until


def save(picture, name):
    picture.save(str(MANUAL / "images" / f"{name}.png"))


def save_small(picture, name):
    """With 256 colours, a picture of a whole window takes a third of the room."""
    image = Image.fromqpixmap(picture).convert("RGB")
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    image.save(MANUAL / "images" / f"{name}.png", optimize=True)


def cards(student, *names):
    """The part of the window that holds these panels."""
    area = QRect()
    for name in names:
        card = student.panel(name).parentWidget()
        area |= QRect(card.mapTo(student.window, QPoint()), card.size())
    return student.window.grab(area)


def side_by_side(pictures):
    sheet = QImage(sum(each.width() for each in pictures), pictures[0].height(), QImage.Format.Format_RGB32)
    with QPainter(sheet) as painter:
        for number, picture in enumerate(pictures):
            painter.drawPixmap(number * picture.width(), 0, picture)
    return sheet


def film(student, path):
    """The whole window through a run, slowly at first."""
    frames, last = [], student.runner.frame.trace.steps
    for step in np.unique(np.geomspace(1, last + 1, 70).round()) - 1:
        student.runner.go_to(step)
        student.settle()
        frames.append(
            Image.fromqpixmap(student.window.grab()).convert("RGB").resize((1100, 599), Image.LANCZOS)
        )
    palette = frames[len(frames) * 3 // 4].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(path, save_all=True, append_images=others, duration=[*[110] * len(others), 2000], loop=0)


def students_jobs(student):
    student.example("avrami")
    student.menu("workspace:results")
    student.type(student.panel("parameters").findChild(QLineEdit), "rate = k^(1/n)")
    student.type(student.panel("inverse").findChild(QLineEdit), "0.5")
    save_small(student.window.grab(), "law")

    report = ReportDialog(student.session, ReportUpdater(student.session, student.window), student.window)
    report.show()
    texts = {report.title: "Recrystallization", report.name: "Kim Haneul", report.student_id: "20271234"}
    for field, text in texts.items():
        student.type(field, text, enter=False)
    report.text.setPlainText("The Avrami exponent is 2.80 ± 0.05. The residuals show no pattern.")
    QTest.qWait(4 * TYPING_PAUSE_MS)
    student.settle()
    save_small(report.grab(), "report")
    report.reject()
    student.window.activateWindow()

    penguins = example_lab("penguins")
    student.open_lab(penguins.with_model(x=(3, 5), y=6, model="logistic", test_fraction=0.2))
    student.menu("workspace:results")
    student.panel("confusion")
    save_small(student.window.grab(), "classifier")

    table, model = generate(Recipe("curve", 40))
    student.open_lab(Lab(table, "A curve", model=model).with_model(test_fraction=0.2))
    student.menu("workspace:results")
    student.panel("scores")
    student.panel("choosing")
    save_small(student.window.grab(), "choosing")


def instructors_jobs(student):
    student.example("houses")
    folder, (handout, labs) = Path(tempfile.mkdtemp()), class_of_forty()
    save_lab(folder / "week3.costfit", handout)
    (folder / "hand-ins").mkdir()
    for lab in labs[:14]:
        save_lab(folder / "hand-ins" / f"{lab.classroom.student_id}.costfit", lab)
    student.menu("mark")
    desk = student.window.findChild(MarkingWindow)
    desk.resize(1100, 520)
    desk.marking_state.handout, desk.marking_state.place = folder / "week3.costfit", folder / "hand-ins"
    desk.marking_state.mark()
    student.settle()
    save_small(desk.grab(), "desk")
    desk.close()

    student.menu("lesson:lecture-1-cost")
    student.menu("present")
    student.window.showNormal()
    student.window.resize(1366, 768)
    lessons = student.services.lesson_state
    lecture = next(each for each in lessons.lessons if each.id == "lecture-1-cost")
    lessons.turn_to(lecture, [str(page.title) for page in lecture.pages].index("A run"))
    student.settle()
    student.runner.run()
    student.settle()
    student.runner.go_to(float("inf"))
    student.settle()
    save_small(student.window.grab(), "lecture")


def main():
    preferences().setValue("language", "en")
    preferences().setValue("theme", "light")
    shell = open_window()
    window = shell.window
    window.showNormal()
    window.resize(1366, 744)
    student = Student(shell)
    student.settle()
    for key in list(student.session.notices):
        student.session.dismiss(key)

    student.run_to_end()
    film(student, Path(__file__).parents[2] / "docs" / "demo.gif")
    views = []
    for view in ("curve", "surface", "contour"):
        student.runner.go_to(3 if view == "curve" else 900)
        student.click(student.panel("cost").kind.buttons[view])
        views.append(cards(student, "cost"))
    save(side_by_side(views[:2]), "cost-views")
    student.runner.go_to(150)
    student.settle()
    save(window.grab(), "window")
    student.runner.go_to(float("inf"))
    student.click(student.panel("runs").compare)
    save(cards(student, "fit", "runs"), "runs")
    student.runner.set_options(log_steps=False)

    student.example("three-points")
    student.set("alpha", "0.1")
    for name in ("step", "rows", "sweep"):
        save(cards(student, name), name)
    student.menu("check")
    check = student.services.side_windows.dialogs["check"]
    rows = student_run(*THREE_POINTS, 0.1, 5, bug="sequential")
    check.box.setPlainText(
        "\n".join(f"Iteration {n}: Cost {j:.4f}  w: {w:.4f}, b: {b:.4f}" for n, (j, w, b) in enumerate(rows))
    )
    wait_until(lambda: check.check.is_settled)
    student.settle()
    save(check.grab(), "check")
    check.close()
    window.activateWindow()
    student.set("mistake", "flipped sign on ∂J/∂b")
    student.set("steps", 25)
    student.run_to_end()
    save(cards(student, "fit", "step"), "mistake")
    student.example("three-points")
    student.set("intercept", True)
    for w in ("0", "0.3", "0.6", "0.9", "1.2", "1.9", "1.5"):
        student.type(student.panel("by_hand").sliders[0].field, w)
    save(cards(student, "fit", "by_hand"), "by-hand")

    student.example("study-hours")
    student.run_to_end()
    student.type(student.panel("loss").tried_f, "0.2")
    save(cards(student, "loss"), "loss")
    student.example("two-minima")
    student.run_to_end()
    save(cards(student, "both_costs"), "two-costs")

    strain = np.linspace(0, 0.03, 120)
    load = (
        21_000 * np.tanh((strain * 133) ** 3) ** (1 / 3)
        + 40_000 * strain
        + np.random.default_rng(0).normal(0, 90, 120)
    )
    table = Table.of([Column("strain", strain.round(5)), Column("load", load.round(), unit="N")])
    student.open_lab(Lab(table, "A synthetic tensile test", model=ModelSpec((0,), 1)))
    student.menu("workspace:data")
    editor = student.workspace.editor
    for field, text in ((editor.column_name, "stress"), (editor.unit, "MPa"), (editor.formula, "load/38.16")):
        student.type(field, text, enter=False)
    student.click(editor.as_y)
    student.set("where", "0.001 <= strain <= 0.005")
    save(window.grab(), "data")
    student.open_lab(example_lab("penguins").with_model(x=(0, 4)))
    student.menu("workspace:results")
    save(window.grab(), "results")
    student.menu("workspace:fit")
    student.open_lab(example_lab("penguins").with_model(x=(2, 4)))
    student.set("y", "species")
    student.hold_out("test", "fraction")
    student.run_to_end()
    student.runner.set_options(log_steps=True)
    student.panel("classes")
    save(window.grab(), "softmax")
    table, model = generate(Recipe("spirals", 300))
    student.open_lab(Lab(table, "Two spirals", model=model))
    student.set("model", "Network")
    student.set("hidden", "8, 8")
    student.run_to_end()
    student.panel("step")
    save(window.grab(), "network")

    student.menu("workspace:function")
    student.choose(student.workspace.findChild(QComboBox, "formula"), "Hills and valleys")
    student.runner.set_options(basins=True)
    for start in [(-2.2, 0.7), (0.4, -3.2), (2.2, 0.6), (0.6, 0.8)]:
        student.drag_on(student.panel("cost").plot, start)
    save(window.grab(), "functions")
    student.menu("workspace:bias_variance")
    student.type(student.field("degree").field, "9")
    save(window.grab(), "bias-variance")
    students_jobs(student)
    instructors_jobs(student)
    student.session.halt()


if __name__ == "__main__":
    main()
