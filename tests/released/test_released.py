"""What a released version saved opens whole, with the same numbers and marks."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from costfit_gui.cli import main
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes, load_lab
from costfit_gui.lessons.course import Course, open_page
from tests.files.sample_lab import contents

FOLDER = Path(__file__).parent / "0.1.0"
RESULTS = json.loads((FOLDER / "results.json").read_text(encoding="utf-8"))
WORDING = ("message", "notes")


def assert_holds(now, then, within=1e-9):
    """Later versions may add keys."""
    if isinstance(then, dict):
        for key in then.keys() - WORDING:
            assert_holds(now[key], then[key], within)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, within)
    else:
        assert now == (pytest.approx(then, rel=within) if isinstance(then, float) else then)


@pytest.mark.parametrize("path", sorted(FOLDER.parent.rglob("*.costfit")), ids=lambda path: str(path)[-30:])
def test_it_survives_being_saved_again(path):
    lab = load_lab(path)
    assert contents(lab_from_bytes(lab_to_bytes(lab))) == contents(lab)


@pytest.mark.parametrize("name", ["kept-runs", "classes"])
def test_a_lab_gives_the_same_run(name, capsys):
    assert main(["fit", str(FOLDER / f"{name}.costfit"), "--json"]) == 0
    assert_holds(json.loads(capsys.readouterr().out), RESULTS[name])


def test_a_lab_gives_the_same_training_sets(capsys):
    assert main(["bias-variance", str(FOLDER / "kept-runs.costfit"), "--degrees", "1,3", "--json"]) == 0
    assert_holds(json.loads(capsys.readouterr().out), RESULTS["bias-variance"])


@pytest.mark.parametrize(("name", "count"), [("kept-runs", 10), ("classes", 2)])
def test_every_kept_run_is_still_what_its_settings_give(name, count):
    lab = load_lab(FOLDER / f"{name}.costfit")
    assert len(lab.fit_runs.kept) == count
    for kept in lab.fit_runs.kept:
        problem = prepare(lab.table, kept.subject)
        trace = run_to_end(problem, kept.run)
        assert not kept.is_stale(problem) and trace.steps == kept.steps[-1]
        np.testing.assert_allclose(trace.costs[list(kept.steps)], kept.costs, rtol=1e-9)


def test_a_lab_in_mid_lesson_has_its_page_its_answers_and_the_students_own_work():
    lab = load_lab(FOLDER / "mid-lesson.costfit")
    lesson, page = open_page(lab.classroom)
    assert (lesson.id, lesson.pages.index(page), lab.classroom.student_name) == ("update", 1, "김철수")
    grades = [
        each.mark.grade for (lesson_id, _task), each in Course(lab).records().items() if lesson_id == "cost"
    ]
    assert len(grades) == len(lab.classroom.answers) and set(grades) <= {"right", "written"}
    own = load_lab(FOLDER / "kept-runs.costfit")
    assert contents(replace(Course(lab).left(), classroom=own.classroom)) == contents(own)


@pytest.mark.parametrize("kind", ["table", "line", "curve", "classes"])
def test_hand_ins_get_the_same_marks(kind, tmp_path):
    def rows(path):
        return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))

    folder, sheet = FOLDER / f"class-{kind}", tmp_path / "marks.csv"
    assert (
        main(["grade", str(folder / "handout.costfit"), str(folder / "hand-ins"), "--csv", str(sheet)]) == 0
    )
    now, then = rows(sheet)[1:], rows(folder / "marks.csv")[1:]
    # Ada Lee typed 11,989 for 11.989, which that release marked wrong. She gains its point.
    then[1][2], then[1][12] = str(int(then[1][2]) + 1), "1"
    assert [row[:3] + row[4:7] + row[8:] for row in now] == [row[:6] + row[7:] for row in then]
    assert {row[3] for row in now} == {""}, "they hold no record of first tries"


def test_a_lesson_file_has_the_same_answers(capsys):
    assert main(["lesson", "check", str(FOLDER / "springs.toml"), "--id", "0123"]) == 0
    assert capsys.readouterr().out.lower() == (FOLDER / "springs.txt").read_text(encoding="utf-8").lower()


def test_a_lab_in_mid_lesson_is_fitted_on_its_own_data(capsys):
    assert main(["fit", str(FOLDER / "mid-lesson.costfit"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert_holds(result, RESULTS["kept-runs"])
    assert "during a lesson" in result["notes"][0] and "2 rows excluded" in result["notes"][1]


def test_the_runs_of_a_comparison_are_known_in_either_language():
    kept = load_lab(FOLDER / "kept-runs.costfit").fit_runs.kept
    assert [run.is_comparison for run in kept] == [False] * 6 + [True] * 4
