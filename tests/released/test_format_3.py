"""Files of version 3 open whole, with the same numbers and marks."""

import csv
import json
from pathlib import Path

import pytest

from costfit_gui.cli import main
from costfit_gui.files.lab.lab_file import load_lab
from tests.released.test_released import assert_holds

FOLDER = Path(__file__).parent / "format-3"


@pytest.mark.parametrize("name", ["softmax", "network", "groups"])
def test_a_lab_gives_the_same_results_and_has_its_kept_run(name, capsys):
    assert main(["fit", str(FOLDER / f"{name}.costfit"), "--json"]) == 0
    then = json.loads((FOLDER / "results.json").read_text(encoding="utf-8"))[name]
    assert_holds(json.loads(capsys.readouterr().out), then, 1e-6)
    lab = load_lab(FOLDER / f"{name}.costfit")
    (kept,) = lab.fit_runs.kept
    assert kept.record and kept.subject == lab.model and kept.ran_on(lab.table)


def test_the_sections_of_the_report_and_the_equations_of_the_study_are_there():
    lab = load_lab(FOLDER / "groups.costfit")
    assert lab.report.choice_of("figure").text == "One curve each"
    assert lab.report.choice_of("scores").is_shown is False
    assert (lab.bias_variance.equation, lab.bias_variance.against) == ("a*x + b; a*x^2", "step")


def test_open_homework_keeps_its_points_penalty_and_comment(tmp_path):
    sheet = tmp_path / "marks.csv"
    assert main(["grade", str(FOLDER / "springs.zip"), "--csv", str(sheet)]) == 0
    now, then = (
        [
            {heading: cell for heading, cell in row.items() if heading not in ("Note", "Model")}
            for row in csv.DictReader(each.read_text(encoding="utf-8-sig").splitlines())
        ]
        for each in (sheet, FOLDER / "marks.csv")
    )
    assert now == then
