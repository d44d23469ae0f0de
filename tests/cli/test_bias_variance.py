import json
import subprocess
import sys

import numpy as np
import pytest

from costfit_gui.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["bias-variance", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def years(tmp_path):
    noise = np.random.default_rng(0).normal(size=25)
    rows = [f"{2000 + n};{n + e:.2f};{'pass' if n + 9 * e > 12 else 'fail'}" for n, e in enumerate(noise)]
    path = tmp_path / "years.csv"
    path.write_text("\n".join(["Year;Sales;Result", *rows]).replace(".", ","))
    return path


def test_only_a_typed_number_of_sets_is_refused(run, years, monkeypatch):
    monkeypatch.setattr("costfit_gui.core.bias_variance.fitting.MAX_WORK", 1e6)
    table = years, "--x", "Year", "--y", "Sales"
    result = json.loads(run(*table, "--json")[1])
    assert result["repeats"] < 500 and f"{result['repeats']} training sets are" in " ".join(result["notes"])
    assert f"the limit is {result['repeats']} training sets" in run(*table, "--repeats", 500)[2]


def test_the_default_study(run):
    result = json.loads(run("--json")[1])
    assert [row["degree"] for row in result["degrees"]] == list(range(13))
    assert result["best_degree"] == 3
    line = result["degrees"][1]
    assert line["bias_squared"] == pytest.approx(0.2075, abs=0.001)
    assert line["train_mse"] == pytest.approx(0.316, abs=0.01)
    total = line["bias_squared"] + line["variance"] + line["noise"]
    assert total == pytest.approx(line["test_mse"], abs=line["sampling_error"])


def test_every_option_reaches_the_study(run):
    base = ["--degrees", "1,3-4", "--json"]
    changes = ["--truth=x^5", "--points=9", "--noise=1", "--repeats=9", "--l2=1", "--seed=1"]
    changes += ["--spacing=random", "--x-range=-1,1"]
    results = [json.loads(run(*base, change)[1])["degrees"] for change in ["--seed=0", *changes]]
    assert [row["degree"] for row in results[0]] == [1, 3, 4]
    assert len({rows[1]["test_mse"] for rows in results}) == len(results)


def test_the_table_for_people(run):
    lines = run("--truth", "2x", "--noise", 0, "--degrees", "0-1", "--points", 101)[1].splitlines()
    assert "fitted exactly" in lines[0]
    assert lines[3].split() == ["0", "0.34", "0", "0", "0.34", "0.34", "0", "0.34"]
    assert lines[-1] == "Least test error: degree 1"


def test_a_file_has_one_term_for_bias_and_noise(run, years):
    result = json.loads(run(years, "--x", "year", "--y", "sales", "--degrees", "0-15", "--json")[1])
    rows = result["degrees"]
    assert rows[1].keys() - {"parameters"} == {
        "degree",
        "bias_squared_plus_noise",
        "variance",
        "train_mse",
        "test_mse",
    }
    assert rows[1]["bias_squared_plus_noise"] + rows[1]["variance"] == pytest.approx(rows[1]["test_mse"])
    assert result["best_degree"] == np.argmin([row["test_mse"] for row in rows]) > 0
    train = [row["train_mse"] for row in rows]
    assert train == sorted(train, reverse=True)
    assert any("and noise cannot be separated" in note for note in result["notes"])


def test_classes_have_log_loss(run, years):
    result = json.loads(run(years, "--model", "logistic", "--repeats", 20, "--json")[1])
    assert result["degrees"][0].keys() == {"degree", "train_log_loss", "test_log_loss"}
    assert any("separates the classes" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--degrees", "0-99999999999"], "between 0 and 15"),
        (["--degrees", "5-2"], "like 0-12"),
        (["--repeats", "1e9"], "between 2 and 50,000"),
        (["--truth", "ln(x)"], "at x = 0"),
        (["--truth", "__import__('os')"], "unknown name"),
        (["--x-range", "3"], "--x-range"),
        (["--y", "sales"], "--y needs a FILE"),
        (["--all-inputs"], "--all-inputs needs a FILE"),
        (["data.csv", "--noise", "1"], "--noise is for a known truth"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_it_needs_no_qt():
    code = "import sys, costfit_gui.cli as c; c.main(['bias-variance']); sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_equations_are_compared_with_their_mean_parameters(run):
    two_points = ["--truth=sin(pi x)", "--x-range=-1,1", "--points=2", "--noise=0", "--spacing=random"]
    result = json.loads(run(*two_points, "--equation=b; ax", "--json")[1])
    line = json.loads(run(*two_points, "--no-intercept", "--degrees=1", "--json")[1])["degrees"][0]
    assert result["best_equation"] == "ax"
    assert result["equations"][1]["parameters"]["a"] == pytest.approx(line["parameters"]["w"])
    assert "h = ax: a = 1.4" in run(*two_points, "--equation=b; ax", "--repeats=5000")[1]


def test_the_error_by_step(run):
    result = json.loads(run("--by-step", "--degrees=15", "--repeats=50", "--json")[1])
    assert (result["degree"], result["alpha"]) == (15, 0.02)
    assert 0 < result["best_step"] < result["steps"][-1]["step"]
    assert run("--steps=0,5", "--alpha=0.1")[1].endswith("step 5 with α = 0.1\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--alpha=1"], "needs --by-step"),
        (["--by-step", "--degrees=1-3"], "single degree"),
        (["--by-step", "--equation=b; ax"], "single equation"),
        (["--by-step", "--equation=exp(kx)"], "linear in its parameters"),
        (["--by-step", "--alpha=9"], "must be below"),
        (["--steps=0-9999999"], "at most 200"),
        (["--equation=ax", "--l2=1"], "--l2 cannot be used with an equation"),
    ],
)
def test_options_that_do_not_go_together(run, arguments, words):
    status, _out, error = run(*arguments)
    assert status and words in error
