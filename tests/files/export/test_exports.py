import csv
from dataclasses import replace

import numpy as np
import pytest

from costfit_gui.cli import main
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.files.export.spreadsheets import export_history, export_predictions, write_csv


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_korean_excel_gets_its_mark_and_no_formula(tmp_path):
    texts = ["=1+1", "+a", "-a", "@a", "  =a", "＝a"]
    write_csv(tmp_path / "a.csv", ["=이름", "n"], [*([text, -1.5] for text in texts), ['a,"b"\n', np.nan]])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    expected = [["'=이름", "n"], *(["'" + text, "-1.5"] for text in texts), ['a,"b"\n', ""]]
    assert read(tmp_path / "a.csv") == expected


@pytest.mark.parametrize("separator", ",;\t")
def test_no_formula_appears_wherever_a_spreadsheet_splits_the_lines(tmp_path, separator):
    texts = ["x;=1+1", "x; -2;", 'x;"=1";', " \t=a", "\r=a", "a\n@b", "a,=1"]
    write_csv(tmp_path / "a.csv", texts, [[1.5, *texts[1:]], texts[::-1]])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for line in csv.reader(file, delimiter=separator) for cell in line]
    assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))] == []
    assert [cell.replace("'", "") for cell in read(tmp_path / "a.csv")[0]] == texts


def test_the_history_has_every_step_in_the_datas_units(tmp_path):
    x, y = np.array([[10, 20, 40, 45], [3, 1, 4, 1]]), np.array([1, 3, 2, 5])
    problem = prepare(Table.of_numbers(a=x[0], b=x[1], y=y), ModelSpec(x=(0, 1), y=2))
    trace = run_to_end(problem, RunSpec(steps=2500, stop_early=False))
    export_history(tmp_path / "h.csv", trace)
    header, *rows = read(tmp_path / "h.csv")
    assert header == ["step", "J", "w1", "w2", "b", "w1_scaled", "w2_scaled", "b_scaled"]
    assert [row[0] for row in rows] == [str(step) for step in range(2501)]
    numbers = np.array(rows, dtype=float)
    assert numbers[:, 1] == pytest.approx(((numbers[:, 2:4] @ x + numbers[:, 4:5] - y) ** 2).mean(axis=1) / 2)
    assert np.array_equal(numbers[:, 5:], trace.thetas)


def test_a_history_whose_j_would_take_minutes_has_it_at_some_steps(tmp_path, monkeypatch):
    monkeypatch.setattr("costfit_gui.files.export.spreadsheets.MOST_NUMBERS_FOR_COSTS", 50_000)
    x, y = np.linspace(-2, 2, 1000), np.arange(1000) % 3 == 0
    problem = prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, "logistic"))
    export_history(
        tmp_path / "h.csv", run_to_end(problem, RunSpec(steps=1205, stop_early=False, batch_size=8))
    )
    _header, *rows = read(tmp_path / "h.csv")
    assert len(rows) == 1206 and all(all(row[2:]) for row in rows)
    measured = np.array([row for row in rows if row[1]], dtype=float)
    assert measured[:, 0].tolist() == [*range(21), *range(100, 1201, 100), 1205]
    z = measured[:, 2:3] * x + measured[:, 3:4]
    assert measured[:, 1] == pytest.approx((np.logaddexp(0, z) - y * z).mean(axis=1))


def test_the_history_of_a_typed_function(tmp_path):
    spec, run = PRESETS["parabola"]
    export_history(tmp_path / "h.csv", run_to_end(prepare_function(spec), replace(run, steps=1)))
    assert read(tmp_path / "h.csv") == [["step", "J", "w"], ["0", "25", "0"], ["1", "16", "1"]]


def test_the_command_writes_the_history_but_never_over_its_data(tmp_path):
    data = tmp_path / "d.csv"
    data.write_text("x,y\n1,1\n2,2\n3,3\n")
    assert main(["fit", str(data), "--steps", "2", "--history", str(tmp_path / "h.csv")]) == 0
    assert len(read(tmp_path / "h.csv")) == 4
    assert main(["fit", str(data), "--history", str(data)]) == 2
    assert data.read_text() == "x,y\n1,1\n2,2\n3,3\n"


def test_every_row_with_inputs_gets_a_prediction(tmp_path):
    columns = [
        replace(Column.of_cells("day", [0, 0.5, None, "soon", 366]), is_date=True),
        Column.of_cells("x", [1, 2, 3, "?", 5], "mm"),
        Column.of_cells("y", [3, 4, None, 1, 0]),
    ]
    problem = prepare(Table(tuple(columns), np.arange(5) == 4), ModelSpec(x=(1,), y=2, scaled=False))
    export_predictions(tmp_path / "p.csv", problem, np.array([2.0, 1.0]))
    assert read(tmp_path / "p.csv") == [
        ["day", "x (mm)", "y", "predicted y", "residual (y − f)", "use of the row"],
        ["1970-01-01", "1", "3", "3", "0", "training"],
        ["1970-01-01 12:00:00", "2", "4", "5", "-1", "training"],
        ["", "3", "", "7", "", "left out"],
        ["soon", "?", "1", "", "", "left out"],
        ["1971-01-02", "5", "0", "11", "-11", "excluded"],
    ]


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1)])
def test_classes_are_predicted_in_their_own_words_at_the_threshold(tmp_path, labels):
    table = Table.of([Column.of_cells("x", [-1, 0, 1, 2]), Column.of_cells("y", labels * 2)])
    problem = prepare(table, ModelSpec(x=(0,), y=1, model="logistic", scaled=False))
    export_predictions(tmp_path / "p.csv", problem, np.array([1.0, 0.0]), threshold=0.8)
    header, *rows = read(tmp_path / "p.csv")
    assert header[2] == f"P(y = {labels[1]})"
    assert [float(row[2]) for row in rows] == pytest.approx([0.2689, 0.5, 0.7311, 0.8808], abs=1e-4)
    assert [row[3] for row in rows] == [str(labels[n]) for n in (0, 0, 0, 1)]
