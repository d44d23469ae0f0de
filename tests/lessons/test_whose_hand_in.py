"""A score is held when the uploader, the typed ID and the typed name point at different students."""

import csv
from dataclasses import replace

import pytest

from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.gradebook_report import fill_gradebook
from costfit_gui.lessons.desk.grading import grade
from costfit_gui.lessons.desk.reviews import CreditKey, Reviews, WrittenAnswerKey
from costfit_gui.lessons.desk.sheet import MarkSheet
from tests.lessons.classmates import TESTS

IDS = [f"2027000{number}" for number in range(1, 7)]
ANA, KIM, BEN, DEE, EVE = IDS[:5]
NAMES = ["Ana Maria Silva", "Minsu Kim", "Ode, Ben", "Dee Fox", "Eve Park", "José Ruiz"]
LIST = [["ID", "Name", "Grade"], *([each, name, ""] for each, name in zip(IDS, NAMES, strict=True))]
WORKSHEET = [
    ["Identifier", "Full name", "Grade", "Maximum grade"],
    *([f"Participant {number}", name, "", "100"] for number, name in enumerate(NAMES, 1)),
]
"""It has no student IDs."""


@pytest.fixture(scope="module")
def graded():
    folder = TESTS / "released/format-2/class"
    return grade(folder / "handout.costfit", folder / "hand-ins")


@pytest.fixture
def fill(graded, tmp_path):
    """Gives one hand-in's sheet, the grades by student, and who is said to have no hand-in."""

    def fill(table, uploader, student_id, name, credit=None, points=1):
        with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)
        path = f"{uploader}_assignsubmission_file/a.costfit" if uploader else "a.costfit"
        hand_in = replace(graded.hand_ins[0], file=path, student_id=student_id, name=name)
        (why,) = (each for each in graded.questions if not each.task.is_checked)
        entries = {("points", WrittenAnswerKey(student_id, *why.key, hand_in.answer_to(why))): points}
        entries |= {("credited", CreditKey(path, student_id)): credit} if credit else {}
        sheet = MarkSheet.of(
            replace(graded, hand_ins=(hand_in,)),
            Reviews().with_entries(entries),
            Gradebook(tmp_path / "in.csv"),
        )
        report = fill_gradebook(sheet, 2)
        grades = {table[row][1]: cell for row, cell in report.filled.written.items()}
        (missing,) = (line for line in report.lines if line.startswith("No hand-in"))
        return sheet.cells(hand_in), grades, missing

    return fill


@pytest.mark.parametrize(
    ("table", "uploader", "student_id", "name", "students"),
    [
        (LIST, "", DEE, "Ben Ode", ["Ode, Ben", "Dee Fox"]),
        (LIST, "", DEE, "ben", ["Ode, Ben", "Dee Fox"]),
        (LIST, "", DEE, "Kim Min-su", ["Minsu Kim", "Dee Fox"]),
        (LIST, "", DEE, "Jose Ruiz", ["José Ruiz", "Dee Fox"]),
        (LIST, "Dee Fox_4", DEE, "Eve Park", ["Eve Park", "Dee Fox"]),
        (LIST, "Ana Silva_1", DEE, "", ["Ana Maria Silva"]),
        (LIST, "Zed Stranger_9", DEE, "", []),
        (WORKSHEET, "Dee Fox_4", EVE, "Eve Park", ["Eve Park", "Dee Fox"]),
    ],
)
def test_a_disputed_score_is_held_with_the_reason(fill, table, uploader, student_id, name, students):
    cells, grades, missing = fill(table, uploader, student_id, name)
    status, _file, note = cells[5:8]
    assert (status, grades) == ("ID mismatch", {}) and "Dee Fox" not in missing
    assert all(each in note and each not in missing for each in students)


@pytest.mark.parametrize(
    ("table", "uploader", "student_id", "name", "student"),
    [
        (LIST, "", KIM, "김민수", "Minsu Kim"),
        (LIST, "김민수_2", KIM, "Kim Minsu", "Minsu Kim"),
        (LIST, "김민수_2", KIM, "김민수", "Minsu Kim"),
        (LIST, "Ana Silva_1", ANA, "Ana Silva", "Ana Maria Silva"),
        (LIST, "", BEN, "Benny", "Ode, Ben"),
        (LIST, "", BEN, "", "Ode, Ben"),
        ([*LIST, ["20270007", "Dee Fox", ""]], "", DEE, "Dee Fox", "Dee Fox"),
        (WORKSHEET, "Ben Ode_3", DEE, "Ben Ode", "Ode, Ben"),
    ],
)
def test_a_name_that_points_at_nobody_else_holds_nothing(fill, table, uploader, student_id, name, student):
    assert list(fill(table, uploader, student_id, name)[1]) == [student]


def test_a_whole_name_outweighs_a_longer_one(fill):
    assert fill([*LIST, ["20270007", "Ana Silva", ""]], "", ANA, "Ana Silva")[1] == {}


def test_only_a_decision_that_finds_a_student_releases_the_score(fill):
    assert list(fill(LIST, "", DEE, "Ben Ode", credit=BEN)[1]) == ["Ode, Ben"]
    assert list(fill(LIST, "", DEE, "Ben Ode", credit=DEE)[1]) == ["Dee Fox"]
    assert list(fill(WORKSHEET, "Dee Fox_4", EVE, "Eve Park", credit="Eve Park")[1]) == ["Eve Park"]
    assert fill(WORKSHEET, "Dee Fox_4", EVE, "Eve Park", credit=EVE)[1] == {}


def test_a_student_who_typed_no_id_is_not_said_to_have_no_hand_in(fill):
    _cells, grades, missing = fill(LIST, "", "", "Eve Park")
    assert grades == {} and "Eve Park" not in missing and "Dee Fox" in missing


def test_a_score_is_rounded_only_after_it_is_scaled(fill):
    """5⅔ of 7 is 80.95 of 100, and 5.67 of 7 would be 81."""
    cells, grades, _missing = fill(WORKSHEET, "Dee Fox_4", DEE, "Dee Fox", points=2 / 3)
    assert (cells[2], grades) == (5.67, {"Dee Fox": "80.95"})
