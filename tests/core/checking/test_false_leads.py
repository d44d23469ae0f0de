"""`costfit check` on programs that are easy to misjudge."""

import json
from pathlib import Path

import pytest

from costfit_gui.cli import main
from tests.core.textbook import THREE_POINTS, as_text, student_run

FOLDER = Path(__file__).with_name("false_leads")
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))


def result_of(capsys, *arguments):
    assert main(["check", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_each_false_lead(case, capsys):
    options = [f"--model={case.get('model', 'linear')}", *case.get("options", [])]
    result = result_of(capsys, FOLDER / case["file"], FOLDER / case["history"], *options)
    for key, wanted in case["expect"].items():
        if not isinstance(wanted, dict):
            assert result[key] == wanted
        elif "not" in wanted:
            assert result[key] != wanted["not"]
        else:
            assert wanted["contains"] in result[key]


def test_the_model_that_was_inferred_is_the_one_that_is_named(capsys):
    result = result_of(capsys, FOLDER / "line.csv", FOLDER / "no_b_printed.txt", "--alpha=0.001")
    assert result["inferred"] == {"scaling": "none", "half": False, "intercept": False}
    assert result["notes"][0] == "Compared with: α = 0.001, not scaled, b = 0, 1/m."


def test_one_row_needs_no_options(capsys):
    result = result_of(capsys, FOLDER / "one_row.csv", FOLDER / "one_row.txt")
    assert (result["matches"], result["inferred"]["alpha"]) == (True, 0.02)


def test_an_inferred_alpha_comes_first_and_the_typed_one_settles_it(capsys, tmp_path):
    data, history = tmp_path / "points.csv", tmp_path / "mine.csv"
    data.write_text("x,y\n1,1\n2,2\n3,3\n")
    history.write_text(as_text(student_run(*THREE_POINTS, 0.01, 9, bug="no-average"), "J,w,b"))
    result = result_of(capsys, data, history)
    assert (result["matches"], result["update"], result["inferred"]["alpha"]) == (True, "right", 0.03)

    assert main(["check", str(data), str(history)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("α = 0.03 was inferred from your numbers. Which α did you type?")
    assert "with --alpha" in printed and "Compared with: α = 0.03, not scaled." in printed
    assert "Your code is right" not in printed
    assert result_of(capsys, data, history, "--alpha=0.01")["mistake"] == "no-average"
