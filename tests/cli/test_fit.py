"""`costfit fit` and `costfit check`."""

import json
import subprocess
import sys

import pytest

from costfit_gui.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points.csv").write_text("size,same,name,price\n1,7,a,1\n2,7,b,2\n3,7,c,3\n,7,d,4\n")
    (tmp_path / "mine.csv").write_text("w,b\n0.4667,0.1067\n")
    (tmp_path / "empty.txt").write_text("")


def result_of(capsys, command):
    assert main([*command.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_one_step(capsys):
    result = result_of(capsys, "fit points.csv --scaling none --alpha 0.1 --steps 1")
    assert [*result["w"], result["b"], result["J"]] == pytest.approx([7 / 15, 0.2, 0.47037037])
    assert [result[key] for key in ("status", "steps", "rows_used", "rows_skipped")] == [
        "unfinished",
        1,
        3,
        1,
    ]
    assert [*result["optimum"]["w"], result["optimum"]["b"]] == pytest.approx([1, 0], abs=1e-15)


def test_steps_makes_exactly_that_many_updates_unless_the_numbers_near_overflow(capsys):
    assert result_of(capsys, "fit points.csv --steps 5e3 --start -1,2")["steps"] == 5000
    result = result_of(capsys, "fit points.csv --steps 5000 --alpha 50")
    assert result["status"] == "diverged" and 1e290 < result["J"] < 1e301


def test_the_advice_names_its_option(capsys):
    assert main(["fit", "points.csv", "--alpha", "50"]) == 0
    assert "Try: Use α = 1 (--alpha 1)" in capsys.readouterr().out.splitlines()


def test_huber_rmsprop_decay_and_momentum(capsys):
    plain = "fit points.csv --scaling none --alpha 0.1 --steps 2"
    huber = result_of(capsys, f"{plain} --loss huber --delta 0.5 --decay 1")
    assert [*huber["w"], huber["b"]] == pytest.approx([0.1 + 0.05, 0.05 + 0.025])
    assert huber["loss"] == {"name": "huber", "delta": 0.5}
    assert result_of(capsys, f"{plain} --optimizer rmsprop --steps 1")["w"] == pytest.approx([0.1 * 10**0.5])
    limit = result_of(capsys, f"{plain} --optimizer momentum --momentum 0.5")["alpha_limit"]
    assert limit == pytest.approx(1.5 * result_of(capsys, plain)["alpha_limit"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--delta 1", "--loss huber"),
        ("--loss huber --delta 0", "--delta"),
        ("--momentum 0.5", "--optimizer momentum"),
        ("--optimizer momentum --momentum 1", "--momentum"),
        ("--decay -1", "--decay"),
        ("--test-fraction 2", "--test-fraction"),
        ("--model logistic --loss huber", "huber"),
    ],
)
def test_a_setting_that_cannot_be_used_is_named_by_its_option(capsys, options, cause):
    assert main(["fit", "points.csv", *options.split()]) == 2
    assert cause in capsys.readouterr().err


def test_the_report_for_people(capsys):
    assert main(["fit", "points.csv"]) == 0
    assert "\nprice = 1·size + 0\nJ = 0\nR² = 1\n\nConverged by step" in capsys.readouterr().out


def test_check_names_the_mistake(capsys):
    command = "check points.csv mine.csv --scaling none --alpha 0.1"
    result = result_of(capsys, command)
    assert [result[key] for key in ("matches", "first_difference", "mistake")] == [False, 1, "sequential"]
    assert main(command.split()) == 0
    assert "Compute every derivative first" in capsys.readouterr().out


def test_check_accepts_the_history_that_fit_wrote(capsys):
    result_of(capsys, "fit points.csv --history out.csv")
    result = result_of(capsys, "check points.csv out.csv")
    assert [result[key] for key in ("matches", "first_difference", "mistake")] == [True, None, None]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("fit", "FILE"),
        ("fit absent.csv", "absent.csv"),
        ("fit absent.costfit", "absent.costfit"),
        ("fit empty.txt", "empty.txt"),
        ("fit points.csv --x weight", "weight"),
        ("fit points.csv --x same", "same"),
        ("fit points.csv --y name", "name"),
        ("fit points.csv --x 4 --y 4", "price"),
        ("fit points.csv --model logistic", "price"),
        ("fit points.csv --swap size", "size"),
        ("fit points.csv --alpha nan", "alpha"),
        ("fit points.csv --alpha 0", "alpha"),
        ("fit points.csv --steps 1.5", "steps"),
        ("fit points.csv --steps 1e12", "steps"),
        ("fit points.csv --degree 16", "degree"),
        ("fit points.csv --start 1,2,3", "start"),
        ("fit points.csv --l2 -1", "l2"),
        ("fit points.csv --test-fraction 1", "test-fraction"),
        ("fit points.csv --seed -1", "seed"),
        ("fit points.csv --loss log", "loss"),
        ("fit points.csv --mistake no-sigmoid", "no-sigmoid"),
        ("fit points.csv --encoding rot13", "rot13"),
        ("fit points.csv --history points.csv", "history"),
        ("fit points.csv --history absent/out.csv", "out.csv"),
        ("fit points.csv --colour red", "colour"),
        ("check points.csv", "HISTORY"),
        ("check points.csv absent.txt", "absent.txt"),
        ("check points.csv empty.txt", "empty.txt"),
        ("check points.csv mine.csv --degree 3", "mine.csv"),
        ("check points.csv mine.csv --start 1,2,3", "start"),
        ("check points.csv mine.csv --mistake b-sign", "mistake"),
    ],
)
def test_bad_input_exits_2_with_one_line_that_names_it(command, named, capsys):
    assert main(command.split()) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert named in error


def test_neither_command_imports_qt():
    script = (
        "import sys; from costfit_gui.cli import main;"
        "status = main(['fit', 'points.csv', '--history', 'h.csv']) + main(['check', 'points.csv', 'h.csv']);"
        "sys.exit(status or any(name.startswith(('PySide', 'pyqtgraph')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_value_may_start_with_a_minus_sign(capsys):
    result = result_of(capsys, "bias-variance --truth -x^2 --noise 0 --degrees 2 --repeats 2")
    assert result["degrees"][0]["bias_squared"] == pytest.approx(0, abs=1e-20)
