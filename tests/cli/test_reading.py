"""Saying on the command line where the table is, and hearing what was chosen."""

import json

import pytest

from costfit_gui.cli import main


@pytest.fixture
def fit(tmp_path, capsys):
    def run(text, *options):
        (tmp_path / "a.csv").write_text(text)
        assert main(["fit", str(tmp_path / "a.csv"), *options, "--json"]) == 0
        output = capsys.readouterr().out
        return json.loads(output)["optimum"]["w"][0], output

    return run


def test_the_note_on_another_table_gives_the_option_that_reads_it(fit):
    text = "t,d\n1,2\n2,4\n3,6\n4,8\n\nf,z\n10,7\n20,9\n"
    slope, said = fit(text)
    assert slope == pytest.approx(2) and "--cells A7:B9" in said
    assert fit(text, "--cells", "A7:B9")[0] == pytest.approx(0.2)


def test_hours_or_minutes(fit):
    text = "time,y\n0:00,0\n0:30,1800\n1:00,3600\n"
    slope, said = fit(text)
    assert slope == pytest.approx(1) and "--clock m:ss" in said
    assert fit(text, "--clock", "m:ss")[0] == pytest.approx(60)


def test_an_open_choice_of_columns_is_said(fit):
    text = "a,b,c\n1.5,9,3\n2.5,4,5\n4,7,8\n"
    assert "Choose with --x and --y" in fit(text)[1]
    assert "Choose with --x and --y" not in fit(text, "--x", "a", "--y", "b")[1]
