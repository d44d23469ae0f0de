"""Saying on the command line where the table is, and hearing what was chosen."""

import json

import pytest
from openpyxl import Workbook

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


def test_a_row_that_is_commented_out_is_not_fitted_and_a_commented_name_is_found(fit):
    text = "#x,a,y\n1,1,2\n2,2,4\n#3,3,90\n4,4,8\n5,5,10\n"
    assert fit(text, "--x", "a", "--y", "y")[0] == fit(text, "--x", "x")[0] == pytest.approx(2)
    assert fit(text, "--equation", "k*x")[0] == pytest.approx(2)


def test_a_y_in_even_steps_beside_a_measured_x_is_questioned(fit):
    rows = "".join(f"{size},{step / 10}\n" for step, size in enumerate([7, 8, 19, 40, 12, 6, 3]))
    assert "Choose with --x and --y" in fit("amplitude,frequency\n" + rows)[1]
    rows = "".join(f"{1 / (1 + step**3):.3f},{10 ** (step / 3):.4g}\n" for step in range(9))
    assert "Choose with --x and --y" in fit("gain,frequency\n" + rows)[1]
    assert "Choose with --x and --y" in fit("m,x\n50,1.2\n100,2.5\n200,4.9\n")[1]


def test_a_last_column_of_classes_is_mentioned(fit):
    assert "--model logistic" in fit("hours,sleep,passed\n1,7.5,0\n2,6,1\n4,8,0\n7,5.5,1\n")[1]


def test_a_column_with_one_number_is_blamed(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("t,d,note\n1,2,\n2,4,7\n3,6,\n4,8,\n")
    assert main(["fit", str(tmp_path / "a.csv"), "--x", "t", "--y", "note"]) == 2
    assert "“note” has a number in only one row" in capsys.readouterr().err


def test_addresses_count_empty_columns_and_a_sheet_of_notes_is_passed_over(tmp_path, capsys):
    book = Workbook()
    for row in [("inner", "outer"), (1, 1), (2, 2), (3, 3)]:
        book.active.append(row)
    sheet = book.create_sheet("curve")
    for row in [("t", "u", "v"), *((t, 2 * t + 1, t * t) for t in range(40))]:
        sheet.append((None, *row))
    book.save(tmp_path / "a.xlsx")
    for options in (["--sheet", "curve", "--cells", "B1:C41"], ["--x", "t", "--y", "u"]):
        assert main(["fit", str(tmp_path / "a.xlsx"), *options, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["optimum"]["w"] == pytest.approx([2])


def test_minutes_that_a_spreadsheet_took_for_hours_are_questioned(fit):
    text = "t mm:ss,y\n00:00:00,0\n00:20:00,20\n00:40:00,40\n01:00:00,60\n"
    assert "--clock m:ss" in fit(text)[1]
    assert fit(text, "--clock", "m:ss")[0] == pytest.approx(1)
