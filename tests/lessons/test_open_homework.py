import csv
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from costfit_gui.cli import main
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText, SectionChoice
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.course import Course, bundled_lessons, with_classroom
from costfit_gui.lessons.desk import grading
from costfit_gui.lessons.desk.gradebook_report import fill_gradebook
from costfit_gui.lessons.desk.open_work import open_work_of
from costfit_gui.lessons.desk.reviews import Criterion, Reviews, Rubric, load_reviews, merge_reviews
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.words.language import UserError
from tests.lessons import open_class as labs
from tests.lessons.classmates import released_class
from tests.ui.student import numbers_in

RUBRIC = Reviews(rubric=Rubric("Springs", (Criterion("a", "Data", 4), Criterion("b", "=Fit", 6))))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def given(sheet, hand_in, *points):
    entries = {
        ("points", sheet.written(hand_in, each)): n for each, n in zip(sheet.questions, points, strict=True)
    }
    return sheet.with_reviews(sheet.reviews.with_entries(entries))


def test_the_command_lists_every_fit_and_goes_on_after_a_damaged_lab(tmp_path):
    labs.write_class(tmp_path)
    assert main(["grade", "springs.zip", "--csv", "out.csv"]) == 0
    found = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    rows = [next(row for row in found if f"_{500 + number}_" in row["File"]) for number in range(10)]
    assert len(found) == 10 and not any(row["Score"] for row in found)
    assert numbers_in(rows[labs.LINE]["Fit"]) == pytest.approx(
        np.polyfit(*labs.measurements(labs.LINE), 1), rel=1e-4
    )
    assert rows[labs.LINE]["Note"] == "Late. The data is the same as that of 202701."
    assert sum("the same as" in row["Note"] for row in rows) == 2
    assert "own example “Palmer penguins”" in rows[labs.EXAMPLE]["Note"]
    assert "step 200" in rows[labs.NETWORK]["Model"] and "network" in rows[labs.NETWORK]["Fit"]
    assert "needs two columns" in rows[labs.NO_MODEL]["Note"]
    assert (rows[labs.DAMAGED]["Status"], rows[labs.UNSIGNED]["Status"]) == ("damaged", "no ID")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert main(["grade", "springs.zip", "--gradebook", "canvas.csv", "--gradebook-out", "filled.csv"]) == 2


def test_an_example_is_nobodys_copy_and_a_lesson_page_is_not_the_students_work():
    own = labs.own_lab(labs.LINE)
    save_lab(Path("in/0.costfit"), Course(own).turned_to(bundled_lessons()[0], 0))
    for number in (1, 2):
        save_lab(Path(f"in/{number}.costfit"), with_classroom(example_lab("houses"), student_id=f"3{number}"))
    sheet = MarkSheet.of(grading.grade(None, Path("in")), Reviews())
    assert [each.work.example for each in sheet.graded.hand_ins] == ["", "houses", "houses"]
    assert not sheet.likenesses and "load" in sheet.graded.hand_ins[0].work.equation


def test_points_follow_a_file_out_of_its_zip_but_not_to_a_changed_file(tmp_path, monkeypatch):
    labs.write_class(tmp_path, 3)
    sheet = MarkSheet.of(grading.grade(None, Path("springs.zip")), RUBRIC)
    for each in sheet.graded.hand_ins:
        sheet = given(sheet, each, 4, 5)
    merge_reviews(sheet.graded.beside, "open", Reviews(), sheet.reviews)
    with zipfile.ZipFile("springs.zip") as archive:
        archive.extractall("springs")
    grading.grade(None, Path("springs"), known=(known := {}))
    save_lab(next(Path("springs").glob("*_501_*")), labs.own_lab(labs.COPY).with_model(degree=2))
    fitted, fit = [], grading.open_work_of
    monkeypatch.setattr(grading, "open_work_of", lambda *lab: fitted.append(lab) or fit(*lab))
    graded = grading.grade(None, Path("springs"), known=known)
    sheet = MarkSheet.of(graded, load_reviews(graded.beside, "open"))
    assert len(fitted) == 1 and list(map(sheet.score, graded.hand_ins)) == [9, None, 9]
    assert ["earlier version" in " ".join(sheet.notes(each)) for each in graded.hand_ins] == [
        False,
        True,
        False,
    ]


def test_one_unsigned_file_from_two_uploaders_gets_two_scores(tmp_path):
    labs.write_class(tmp_path, 3)
    for name in ("a_500_1_lab", "b_501_2_lab"):
        save_lab(Path(f"in/{name}.costfit"), labs.own_lab(labs.UNSIGNED))
    sheet = MarkSheet.of(grading.grade(None, Path("in")), RUBRIC, Gradebook(Path("canvas.csv")))
    first, second = sheet.graded.hand_ins
    sheet = given(given(sheet, first, 4, 6), second, 1, 1)
    assert list(fill_gradebook(sheet, 4).filled.written.values()) == ["20", "4"]


def test_a_marking_file_without_a_version_is_carried_over_whole():
    released_class(Path())
    path, handout = Path("handout.marking.json"), Path("handout.costfit")
    ((key, old),) = json.loads(path.read_bytes()).items()
    sheet = MarkSheet.of(grading.grade(handout, Path("hand-ins")), seen := load_reviews(handout, key))
    hand_in = sheet.counted["0271"]
    merge_reviews(handout, key, seen, seen.with_entries({("penalty", sheet.whole(hand_in)): 20}))
    new = json.loads(path.read_bytes())
    assert new["version"] == 2
    assert new["assignments"][key]["given"][:2] == old["given"]
    assert sheet.with_reviews(load_reviews(handout, key)).score(hand_in) == pytest.approx(0.8 * 5.5)
    path.write_text(json.dumps(new | {"version": 3}))
    with pytest.raises(UserError, match="newer version"):
        merge_reviews(handout, key, seen, seen)


def test_a_lab_with_groups_shows_no_pooled_fit_and_the_text_under_its_sections():
    table = Table.of_numbers(x=[1, 2, 3] * 2, y=[2, 4, 7, 9, 8, 6], run=[1] * 3 + [2] * 3)
    report = ReportText(text="It is linear.", sections=(SectionChoice("figure", text="Two runs."),))
    work = open_work_of(
        Lab(table, model=ModelSpec((0,), 1), report=report).with_results(each=2), lambda: None
    )
    assert "One fit for each value of" in work.equation and not numbers_in(work.equation)
    assert work.passages == ["Two runs.", "It is linear."]


def test_halves_of_a_hundredth_round_up():
    halves = 13.125, 14.375, 1.005, 2.675, 8.5 * (1 - 15 / 100), 13.1249, 7
    assert list(map(rounded_points, halves)) == [13.13, 14.38, 1.01, 2.68, 7.23, 13.12, 7]


def test_the_gradebook_rounds_a_half_up_and_names_who_uploaded_a_damaged_file(tmp_path):
    labs.write_class(tmp_path)
    graded = grading.grade(None, Path("springs.zip"))
    sheet = MarkSheet.of(graded, RUBRIC, Gradebook(Path("canvas.csv")))
    report = fill_gradebook(given(sheet, sheet.students[0], 4, 2.125), "New")
    assert list(report.filled.written.values()) == ["6.13"]
    assert labs.name_of(labs.DAMAGED) in report.lines[-1].partition("(")[2]


def test_a_typed_equation_is_shown_once():
    work = open_work_of(lab := example_lab("avrami"), lambda: None)
    assert lab.model.equation in work.model
    assert (work.model_above_equation + work.equation).count(lab.model.equation) == 1
