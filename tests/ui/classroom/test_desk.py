import csv
import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from costfit_gui.cli import main
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import lab_to_bytes, save_lab
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.desk.sheet import ABOUT
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.ui.marking.gradebook_dialog import GradebookDialog
from tests.lessons.classmates import LESSON, finished, right_texts, tried
from tests.ui.student import wait_until

IDS = [f"0{2700 + number}" for number in range(41)]
GUESSER, COPIER, COPIED, LATE, MISSING = 0, 1, 2, 39, 40
HALF_FORGETTERS = range(10, 24)


def class_of_forty():
    handout = make_handout(example_lab("houses"), "Week 3", [parse_lesson(LESSON)], recipe=Recipe(size=12))
    labs = [Course(handout).signed(f"Student {number}", each) for number, each in enumerate(IDS[:MISSING])]
    labs[GUESSER] = tried(tried(labs[GUESSER], "pick", "1", "2"), "slope", "1", "2", "3")
    for number in HALF_FORGETTERS:
        labs[number] = tried(labs[number], "cost", str(2 * typed_number(right_texts(labs[number])["cost"])))
    blank, labs = labs[COPIER], list(map(finished, labs))
    for answer in labs[COPIED].classroom.answers:
        blank = tried(blank, answer.task, answer.text)
    labs[COPIER] = blank
    return handout, labs


def rows_of(content, encoding):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline="")))


def test_from_a_handout_to_forty_hand_ins_to_a_canvas_and_a_moodle_gradebook(
    pupil, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    handout, labs = class_of_forty()
    save_lab(Path("week.costfit"), handout)
    for number, lab in enumerate(labs[:LATE]):
        (folder := Path(f"moodle/학생 {number}_{number}_assignsubmission_file_")).mkdir(parents=True)
        save_lab(folder / "lab.costfit", lab)
    pupil.paths += [tmp_path / "week.costfit", tmp_path / "moodle"]
    desk = pupil.open_desk()

    pupil.click(desk.tabs.buttons[desk.reading])
    assert desk.reading.text.toPlainText().endswith("says Student 0.")
    pupil.type(desk.reading.points, "5")
    assert "0 to 2 points" in desk.message.text() and desk.reading.students.currentRow() == 0
    pupil.type(desk.reading.comment, "<i>Say more</i>")
    pupil.type(desk.reading.points, "1.5")
    assert desk.reading.students.currentRow() == 1 and not desk.reading.points.text()

    save_lab(Path("moodle/late.costfit"), labs[LATE])
    pupil.click(desk.buttons["again"])
    pupil.click(desk.tabs.buttons[desk.reading])
    desk.reading.students.setCurrentRow(1)
    for _student in range(1, LATE):
        pupil.type(desk.reading.points, "0")
    pupil.click(desk.tabs.buttons[desk.slips])
    said = " ".join(each.text() for each in desk.slips.findChildren(QLabel))
    assert "14 of 40 left out the ½" in said and "25 of 40 right at the first try" in said
    assert "Student" not in said and "027" not in said
    pupil.click(desk.tabs.buttons[desk.fits])
    grid = np.linspace(0, 10, 101)
    lines = np.array(
        [np.polyval(np.polyfit(*(each.values for each in lab.table.columns), 1), grid) for lab in labs]
    )
    error, bias, variance = (typed_number(each) for each in desk.fits.sum.text().split() if each[0].isdigit())
    wanted = np.mean((lines.mean(axis=0) - 2 * grid - 1) ** 2), lines.var(axis=0).mean()
    assert (bias, variance, error) == pytest.approx((*wanted, sum(wanted)), rel=1e-3)

    moodle = '이름,성,"ID 번호",기관,"과제: Week 3 (실제)","강좌 합계 (실제)"\n'
    moodle += "".join(f'하늘,김,{each},"",-,-\n' for each in IDS[1:])
    Path("moodle.csv").write_bytes(moodle.encode("cp949"))
    pupil.paths += [tmp_path / "moodle.csv", tmp_path / "moodle-out.csv", tmp_path / "feedback"]
    pupil.click(desk.buttons["gradebook"])
    dialog = desk.findChild(GradebookDialog)
    told = dialog.preview.toPlainText()
    assert "No hand-in: 02740 하늘" in told and "Not on the roster: 02700" in told
    assert "until these students’ answers have points: 02739 Student 39" in told
    pupil.click(dialog.save)
    dialog.close()
    scores = [
        "1" if number == COPIER else "4" if number in HALF_FORGETTERS else "5" for number in range(LATE)
    ]
    wanted = moodle.splitlines(keepends=True)
    wanted[1:LATE] = [
        line.replace("-", score, 1) for line, score in zip(wanted[1:LATE], scores[1:], strict=True)
    ]
    assert Path("moodle-out.csv").read_bytes() == "".join(wanted).encode("cp949")

    pupil.click(desk.buttons["feedback"])
    wait_until(lambda: "40" in desk.message.text())
    written = {path: path.stat().st_mtime_ns for path in Path("feedback").iterdir()}
    pupil.paths.append(tmp_path / "feedback")
    asked = []
    monkeypatch.setattr("costfit_gui.ui.marking.desk.ask", lambda _parent, text, _answers: asked.append(text))
    pupil.click(desk.buttons["feedback"])
    assert asked == ["This folder already has feedback files (40). Replace them?"]
    assert written == {path: path.stat().st_mtime_ns for path in Path("feedback").iterdir()}
    desk.close()
    guessers, copiers = (
        " ".join(
            PdfReader(f"feedback/{IDS[each]}-Student-{each}-feedback.pdf").pages[0].extract_text().split()
        )
        for each in (GUESSER, COPIER)
    )
    assert "Comment: <i>Say more</i>" in guessers and "4.5 / 7" in guessers
    assert f"The answer: {right_texts(labs[COPIER])['cost']}" in copiers and IDS[COPIED] not in copiers

    # The command finds the points that were given in the window. Canvas's own IDs look like the students'.
    with zipfile.ZipFile("canvas.zip", "w") as archive:
        for number, lab in enumerate(labs):
            archive.writestr(
                f"student_{'LATE_' * (number == LATE)}{IDS[-number]}_77_lab.costfit", lab_to_bytes(lab)
            )
    canvas = "Student,ID,SIS User ID,Section,Current Score\r\n    Points Possible,,,,(read only)\r\n"
    canvas += "".join(f'"Kim, {number}",{IDS[-number]},{each},A,\r\n' for number, each in enumerate(IDS))
    Path("canvas.csv").write_bytes(canvas.encode("utf-8-sig"))
    arguments = "--csv marks.csv --gradebook canvas.csv --gradebook-out out.csv"
    assert main(["grade", "week.costfit", "canvas.zip", *arguments.split()]) == 0
    assert "No hand-in: 02740 Kim, 40" in capsys.readouterr().out
    filled = rows_of(Path("out.csv").read_bytes(), "utf-8-sig")
    assert [row[:-1] for row in filled] == rows_of(canvas.encode(), "utf-8")
    assert [row[-1] for row in filled] == ["Week 3", "7", "4.5", *scores[1:], "", ""]

    marks = list(csv.DictReader(Path("marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [marks[each]["First-try score"] for each in (GUESSER, COPIED, HALF_FORGETTERS[0])] == [
        "4.5",
        "5",
        "2",
    ]
    assert "1.1, 1.2 are right for the numbers of 02702" in marks[COPIER]["Note"]
    assert "text for 1.4 is the same as that of 02701" in marks[COPIED]["Note"]
    assert marks[LATE]["Note"].startswith("Late.")
    assert sum("the same as" in row["Note"] or "right for" in row["Note"] for row in marks) == 2


def test_the_instructor_overrules_a_computed_mark_in_any_language(pupil, tmp_path):
    handout, labs = class_of_forty()
    save_lab(tmp_path / "week.costfit", handout)
    (tmp_path / "in").mkdir()
    save_lab(tmp_path / "in" / "a.costfit", labs[GUESSER])
    pupil.paths += [tmp_path / "week.costfit", tmp_path / "in"]
    desk = pupil.open_desk()
    sheet = desk.marking_state.sheet
    (hand_in,) = sheet.graded.hand_ins
    place = next(place for place, (each, _has_points) in enumerate(sheet.columns) if each.task.id == "pick")
    assert sheet.points(hand_in, sheet.columns[place][0]) == 0
    desk.marks.table.setCurrentIndex(desk.marks.table.model().index(0, len(ABOUT) + place))
    pupil.press(Qt.Key.Key_Return, widget=desk.marks.table)
    assert desk.reading.isVisible() and desk.reading.points.placeholderText() == "0"
    pupil.type(desk.reading.points, "0.5")
    changed = desk.marking_state.sheet
    assert changed.score(hand_in) == sheet.score(hand_in) + 0.5
    assert changed.score(hand_in, first_try=True) == sheet.score(hand_in, first_try=True)
    assert "You gave the points" in " ".join(changed.notes(hand_in))
    assert [written.text for written, _review in changed.reviews.given] == [
        hand_in.records[sheet.columns[place][0].key].answer.text
    ]


HIDING = """
id = "hiding"
title = "Hiding"
[[page]]
title = "One"
setup.data = "three-points"
[[page.task]]
id = "cost"
kind = "number"
ask = "J?"
check = "cost"
step = 0
hides = ["history"]
"""


@pytest.mark.parametrize(("counting", "is_shown"), [("falling", False), ("last", False), ("first", True)])
def test_a_wrong_try_does_not_uncover_an_answer_that_could_still_earn_points(pupil, counting, is_shown):
    handout = make_handout(example_lab("houses"), "Week", [parse_lesson(HIDING)], counting=counting)
    pupil.open_lab(handout)
    assert pupil.window.focusWidget() is pupil.side.name
    pupil.sign("Kim", "1")
    pupil.click(pupil.side.starts["hiding"])
    pupil.type(pupil.task("cost").field, "5")
    assert pupil.session.shows_panel("history") == is_shown
    pupil.type(pupil.task("cost").field, "14/6")
    assert pupil.session.shows_panel("history")


def test_points_that_raise_the_maximum_are_announced_and_stand_before_the_answer(pupil, tmp_path):
    lesson = parse_lesson(LESSON.replace("points = 2\n", ""))
    handout = make_handout(example_lab("houses"), "Week 3", [lesson])
    save_lab(tmp_path / "week.costfit", handout)
    (tmp_path / "in").mkdir()
    save_lab(tmp_path / "in/a.costfit", finished(Course(handout).signed("A", "1")))
    pupil.paths += [tmp_path / "week.costfit", tmp_path / "in"]
    desk = pupil.open_desk()
    pupil.click(desk.tabs.buttons[desk.reading])
    pupil.type(desk.reading.points, "2")
    assert "from 5 to 7 for everyone" in desk.message.text()
    pupil.click(desk.tabs.buttons[desk.marks])
    header = desk.marks.table.horizontalHeader()
    assert header.visualIndex(header.count() - 1) == header.count() - 2
    assert desk.marks.table.findChild(QLabel).text() == "Student ID"
