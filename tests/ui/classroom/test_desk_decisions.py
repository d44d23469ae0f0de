"""What the desk asks the instructor: which column, whether to replace, whose hand-in, and whose points."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from costfit_gui.ui.marking.credit_dialog import CreditDialog
from costfit_gui.ui.marking.desk import MarkingWindow
from costfit_gui.ui.marking.gradebook_dialog import GradebookDialog
from tests.lessons.classmates import released_class


@pytest.fixture(autouse=True)
def in_the_class_folder(tmp_path, monkeypatch):
    released_class(tmp_path)
    monkeypatch.chdir(tmp_path)


def open_desk(pupil, place="hand-ins"):
    pupil.paths += [Path("handout.costfit").absolute(), Path(place).absolute()]
    before = pupil.window.findChildren(MarkingWindow)
    pupil.menu("mark")
    (desk,) = (each for each in pupil.window.findChildren(MarkingWindow) if each not in before)
    pupil.click(desk.buttons["handout"])
    desk.buttons["place"].menu().actions()[0].trigger()
    pupil.settle()
    return desk


def open_gradebook(pupil, desk, file):
    pupil.paths.append(Path(file).absolute())
    pupil.click(desk.buttons["gradebook"])
    return desk.findChild(GradebookDialog)


def saved_copy(pupil, dialog, name="out.csv"):
    pupil.paths.append(Path(name).absolute())
    pupil.click(dialog.save)
    return Path(name).read_text(encoding="utf-8")


def test_the_window_asks_which_column_and_replaces_only_when_told(pupil):
    text = Path("moodle-quiz-first.csv").read_text().replace("Lab 1", "3주차")
    Path("in.csv").write_text(text := text.replace("91.00,-", "91.00,2.00"), encoding="utf-8")
    dialog = open_gradebook(pupil, open_desk(pupil), "in.csv")
    assert not dialog.save.isEnabled() and not dialog.replace.isVisible()
    assert "Quiz: 3주차 (Real); Assignment: 3주차 (Real)" in dialog.preview.toPlainText()
    pupil.choose(dialog.column, "7. Quiz: 3주차 (Real)")
    pupil.click(dialog.replace)
    pupil.choose(dialog.column, "8. Assignment: 3주차 (Real)")
    assert "differs: 0271 S1 Made (2.00 → 5.5)" in dialog.preview.toPlainText()
    assert saved_copy(pupil, dialog) == text
    pupil.click(dialog.replace)
    assert saved_copy(pupil, dialog) == text.replace("91.00,2.00", "91.00,5.5")
    assert saved_copy(pupil, dialog, "in.csv") == text and "Choose another name" in dialog.message.text()


def test_the_desk_reassigns_a_mismatch_and_remembers_it(pupil):
    shutil.unpack_archive("canvas-wrong-uploader.zip", "in")
    desk = open_desk(pupil, "in")
    dialog = open_gradebook(pupil, desk, "canvas-none.csv")
    assert "Credited to nobody" in dialog.preview.toPlainText() and "5.5" not in saved_copy(pupil, dialog)
    dialog.close()
    pupil.click(desk.buttons["again"])
    desk.marks.table.selectRow(0)
    assert "“0270 Made, S0” uploaded it" in desk.marks.notes.text()
    pupil.click(desk.marks.credit)
    asking = desk.findChild(CreditDialog)
    assert (asking.student_id.text(), asking.found.text()) == ("0270", "In the gradebook: 0270 Made, S0")
    pupil.type(asking.student_id, " ", enter=False)
    assert not asking.credit.isEnabled()
    pupil.type(asking.student_id, "0270")
    assert "You credited it to 0270" in desk.marks.notes.text()
    desk.close()
    pupil.settle()
    desk = open_desk(pupil, "in")
    lines = saved_copy(pupil, dialog := open_gradebook(pupil, desk, "canvas-none.csv")).splitlines()
    assert [line.rpartition(",")[2] for line in lines[3:6]] == ["5.5", "", ""]
    dialog.close()
    desk.marks.table.selectRow(0)
    pupil.click(desk.marks.credit)
    pupil.click(desk.findChild(CreditDialog).nobody)
    assert desk.marking_state.sheet.counted == {}
    pupil.click(desk.tabs.buttons[desk.slips])
    assert not [each for each in desk.slips.findChildren(QLabel) if "at the first try" in each.text()]


@pytest.mark.parametrize(("answer", "score"), [("Keep theirs", "6"), ("Use mine", "5.5")])
def test_two_desks_merge_their_marking_and_ask_where_they_disagree(pupil, answer, score):
    first, second, asked = open_desk(pupil), open_desk(pupil), []

    def give(desk, row, field, text):
        pupil.click(desk.tabs.buttons[desk.reading])
        desk.reading.students.setCurrentRow(row)
        pupil.type(getattr(desk.reading, field), text)

    def reply():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            next(each for each in box.buttons() if each.text() == answer).click()

    timer = QTimer(interval=10, timeout=reply, timerType=Qt.TimerType.PreciseTimer)
    timer.start()
    give(first, 0, "points", "1")
    give(second, 0, "points", "0.5")
    give(first, 1, "comment", "More, please")
    give(second, 2, "points", "2")
    timer.stop()
    assert asked == [
        "Another marking window has changed the points of 0270 for 1.4.\n\nTheirs: 1\nYours: 0.5"
    ]
    Path("in.csv").write_text("name,id\nA,0270\nB,0271\nC,0272\n")
    copy = saved_copy(pupil, open_gradebook(pupil, first, "in.csv"))
    assert copy == f"name,id,3주차\nA,0270,{score}\nB,0271,5.5\nC,0272,4.5\n"
    assert "More, please" in Path("handout.marking.json").read_text(encoding="utf-8")


def test_the_preview_lists_each_score(pupil):
    dialog = open_gradebook(pupil, open_desk(pupil), "moodle-quiz-first.csv")
    pupil.choose(dialog.column, dialog.column.itemText(dialog.column.count() - 1))
    summary, *_others, scores = dialog.preview.toPlainText().split("\n\n")
    assert summary.startswith(f"Scores for the copy: {len(scores.splitlines())},")
    saved = saved_copy(pupil, dialog).splitlines()
    assert all(any(row.endswith(f",{line.split()[-1]}") for row in saved) for line in scores.splitlines())
