from pathlib import Path

from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.ui.marking.desk import MarkingWindow
from costfit_gui.ui.marking.gradebook_dialog import GradebookDialog
from costfit_gui.ui.marking.rubric_dialog import RubricDialog
from costfit_gui.ui.shell.viewer import LabViewer
from tests.lessons.open_class import write_class
from tests.ui.student import wait_until

Key = Qt.Key
LESSON = """id = "week"
title = "Week"
[[page]]
title = "One"
setup.data = "three-points"
[[page.task]]
id = "cost"
kind = "number"
check = "cost"
ask = "J?"
hint = ["First hint.", "Second hint."]
explain = "Well done!"
[[page.task]]
id = "guess"
kind = "choice"
predict = true
ask = "Which?"
choice = [{ text = "One" }, { text = "Two", right = true }]
"""


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def desk_in(pupil):
    pupil.menu("mark")
    desk = pupil.window.findChild(MarkingWindow)
    desk.activateWindow()
    wait_until(desk.isActiveWindow)
    return desk


def test_open_homework_goes_from_a_zip_to_the_gradebook_by_keyboard(pupil, tmp_path):
    def press(*keys):
        for key in keys:
            pupil.press(key, widget=QApplication.activePopupWidget())

    write_class(tmp_path)
    pupil.session.edit("", lambda lab: lab.with_model(degree=2))
    own, handed_in = pupil.session.lab, (tmp_path / "springs.zip").read_bytes()
    pupil.paths += [tmp_path / name for name in ("springs.zip", "canvas.csv", "out.csv", "feedback")]
    desk = desk_in(pupil)
    desk.buttons["place"].menu().actions()[1].trigger()
    desk.buttons["stop"].click()
    pupil.settle()
    assert "cancelled" in desk.message.text() and not desk.progress.isVisible()
    pupil.click(desk.buttons["again"])
    labs = desk.labs
    pupil.click(labs.criteria)
    pupil.click(desk.findChild(RubricDialog).save)
    desk.activateWindow()
    wait_until(desk.isActiveWindow)

    press(Key.Key_Return, Key.Key_Return, Key.Key_1, Key.Key_Return)
    pupil.type(labs.overall.comment, "Give <b>units</b>.")
    assert labs.who.full_text == "202700 김민수" and "same as that of 202701" in labs.notes.text()
    press(Key.Key_9, Key.Key_Return)
    assert "0 to 3 points" in desk.message.text()
    press(Key.Key_Escape, *[Key.Key_Return] * 3, Key.Key_Down, Key.Key_Return)
    assert labs.students.currentRow() == 2 and not labs.overall.comment.text()
    press(Key.Key_PageUp)
    assert labs.overall.comment.text() == "Give <b>units</b>."
    pupil.type(labs.overall.penalty, "25")

    pupil.click(labs.open)
    viewer = desk.findChild(LabViewer)
    assert viewer.session.lab.classroom.student_name == "이서연"
    viewer.session.edit("", lambda lab: lab.with_model(degree=3))
    viewer.close()
    pupil.click(desk.buttons["gradebook"])
    dialog = desk.findChild(GradebookDialog)
    pupil.click(dialog.save)
    dialog.close()
    scores = [line.split(",")[-1] for line in (tmp_path / "out.csv").read_text("utf-8").splitlines()[2:]]
    assert scores == ["15", *[""] * 7, "14", ""]
    pupil.click(desk.buttons["feedback"])
    wait_until(lambda: not desk.progress.isVisible())
    assert len(list((tmp_path / "feedback").glob("*.pdf"))) == 9
    feedback = text_of(tmp_path / "feedback/202700-김민수-feedback.pdf")
    assert all(
        each in feedback for each in ("7.5 / 10", "25%", "Give <b>units</b>.", "Discussion 4 / 4", "spring 0")
    )
    assert "Before the penalty 10 / 10" in feedback and "RMSE" in feedback
    assert "202701" not in feedback
    desk.close()
    pupil.settle()
    assert pupil.session.lab is own and (tmp_path / "springs.zip").read_bytes() == handed_in

    desk = desk_in(pupil)
    assert desk.labs.isVisible() and desk.labs.students.currentRow() == 2
    desk.close()


def test_a_missed_task_gets_one_hint_at_a_time_and_its_working_in_the_feedback(pupil, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_lab(
        Path("week.costfit"), handout := make_handout(example_lab("houses"), "Week", [parse_lesson(LESSON)])
    )
    pupil.open_lab(Course(handout).signed("Kim", "1"))
    pupil.click(pupil.side.starts["week"])
    cost, guess = pupil.task("cost"), pupil.task("guess")
    for answer in ("50", "60"):
        pupil.type(cost.field, answer)
    assert pupil.feedback(cost) == "That try was wrong. Second hint."
    pupil.click(cost.earlier_hints)
    assert pupil.feedback(cost) == "That try was wrong. First hint. Second hint."
    pupil.click(guess.options.button(1))
    pupil.click(guess.check)
    assert guess.feedback.property("kind") == "info" and guess.is_done

    Path("in").mkdir()
    save_lab(Path("in/kim.costfit"), pupil.session.lab)
    pupil.example("houses")
    pupil.paths += [tmp_path / name for name in ("week.costfit", "in", "feedback")]
    desk = pupil.open_desk()
    desk.marks.table.selectRow(0)
    pupil.type(desk.marks.overall.comment, "See me.")
    pupil.type(desk.marks.overall.penalty, "50")
    pupil.click(desk.buttons["feedback"])
    wait_until(lambda: not desk.progress.isVisible())
    desk.close()
    feedback = text_of("feedback/1-Kim-feedback.pdf")
    assert "Score 0.5 / 2" in feedback and "See me." in feedback and "Well done" not in feedback
    assert "14 2 × 3" in feedback.partition("60 (wrong)")[2].partition("The answer: 2.333")[0]
