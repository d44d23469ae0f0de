"""Formula columns, conditions and results, without a window."""

import json

import numpy as np
import pytest
from scipy.optimize import curve_fit

from costfit_gui.cli import main


@pytest.fixture
def run(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(
        "T,t,kind,D\n1,9,a,2\n2,7,b,9\n3,8,c,19\n4,1,a,50\n5,2,b,160\n6,5,c,400\n7,3,a,0\n"
    )

    def run(*options):
        status = main(["fit", str(tmp_path / "a.csv"), *options])
        output = capsys.readouterr()
        return json.loads(output.out, parse_constant=pytest.fail) if "--json" in options else (status, output)

    return run


def test_results_are_those_of_the_minimum_wherever_the_run_ends(run):
    options = "--column", "v = 2u", "--column", "u (K) = ln(D)", "--where", "T > 1", "--derive", "k = w/2"
    found = run(*options, "--x", "T", "--y", "v", "--steps", "0", "--folds", "5", "--json")
    (w, _b), covariance = np.polyfit([2, 3, 4, 5, 6], np.log([9, 19, 50, 160, 400]), 1, cov=True)
    results = found["results"]
    assert (found["rows_used"], found["w"], results["test"]) == (5, [0], None)
    assert [each["name"] for each in results["parameters"]] == ["T", "b"]
    assert [results["derived"][0][key] for key in ("value", "se")] == pytest.approx(
        [w, covariance[0, 0] ** 0.5]
    )
    assert results["cross_validation"]["rmse"] > results["training"]["rmse"]
    assert "± 0.039" in run(*options, "--x", "T", "--y", "v")[1].out


def test_a_name_matches_exactly_first_and_nothing_is_cross_validated_unasked(run):
    found = run("--x", "t", "--x", "KIND", "--json")
    assert (found["terms"], found["results"]["cross_validation"]) == (["t", "(kind = b)", "(kind = c)"], None)


def test_without_a_minimum_every_result_is_null(run):
    results = run(
        "--column", "big = D > 20", "--where", "D > 0", "--model", "logistic", "--derive", "u = w", "--json"
    )["results"]
    assert (
        {each["value"] for each in results["parameters"] + results["derived"]}
        == {results["training"]}
        == {None}
    )
    assert "separates" in results["notes"][0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--column", "a = b", "--column", "b = a"], "circular"),
        (["--column", "ln(D)"], "NAME = FORMULA"),
        (["--column", "D = 1"], "already called"),
        (["--column", "a = 1", "--column", "a = 2"], "already called"),
        (["--where", "D < 0"], "D < 0"),
        (["--derive", "Q = v"], "“v”"),
        (["--derive", "w = 1"], "taken"),
        (["--folds", "1"], "--folds"),
        (["--folds", "3", "--group", "kind"], "not both"),
        (["--group", "kind", "--where", 'kind = "a"'], "has 1"),
        (["--threshold", "2"], "--threshold"),
    ],
)
def test_bad_input_gets_one_line(run, options, cause):
    status, output = run(*options)
    assert (status, output.out, output.err.count("\n")) == (2, "", 1) and cause in output.err


def test_an_equation_gives_its_minimum_under_its_own_names_even_without_a_step(run):
    options = "--y", "D", "--where", "D > 0", "--equation", "A*exp(k*T)", "--sigma", "t", "--steps", "0"
    x, y, sigma = np.arange(1, 7), np.array([2, 9, 19, 50, 160, 400]), np.array([9, 7, 8, 1, 2, 5])
    right, covariance = curve_fit(lambda x, a, k: a * np.exp(k * x), x, y, (1, 1), sigma)
    results = run(*options, "--json")["results"]
    assert [each["name"] for each in results["parameters"]] == ["A", "k"]
    assert [each["value"] for each in results["parameters"]] == pytest.approx(right, rel=1e-5)
    assert [each["se"] for each in results["parameters"]] == pytest.approx(
        np.diag(covariance) ** 0.5, rel=1e-4
    )
    misses = (right[0] * np.exp(right[1] * x) - y) / sigma
    assert results["training"]["reduced_chi_squared"] == pytest.approx(misses @ misses / 4)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--equation", "A*epx(T)"), "epx"),
        (("--equation", "A*T", "--guess", "B=1"), "--guess"),
        (("--equation", "A*T", "--hold", "A=1"), "held"),
        (("--equation", "A*T", "--degree", "2"), "--degree"),
        (("--x", "T", "--hold", "w=1"), "--equation"),
        (("--x", "T", "--loss", "y^2"), "must contain f"),
        (("--x", "T", "--loss", "absolute", "--optimizer", "newton"), "curvature"),
    ],
)
def test_a_wrong_equation_or_loss_is_refused_by_name(run, options, named):
    status, output = run("--y", "D", *options)
    assert status == 2 and named in output.err


def test_signed_errors_have_no_minimum(run):
    found = run("--x", "T", "--y", "D", "--loss", "f - y", "--json")
    assert found["status"] == "no_minimum" and "positive and negative errors cancel" in found["message"]


def fitted(tmp_path, capsys, text, *options):
    (tmp_path / "b.csv").write_text(text, encoding="utf-8")
    assert main(["fit", str(tmp_path / "b.csv"), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "cells",
    [
        ["1 ± 0.1", "2 ± 0.1", "4 ± 0.2", "10 ± 5"],
        ["1+-0.1", "2+-0.1", "4+-0.2", "10+-5"],
        ["1 ± 10%", "2 ± 5%", "4 ± 5%", "10 ± 50%"],
    ],
)
@pytest.mark.parametrize("columns", [(), ("--x", "load", "--y", "stretch")])
def test_uncertainties_in_the_cells_weigh_the_rows_and_say_so(tmp_path, capsys, cells, columns):
    text = "load,stretch\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells))
    weighted, plain = (fitted(tmp_path, capsys, text, *columns, *more) for more in ((), ("--sigma", "none")))
    right = np.polyfit(range(4), [1, 2, 4, 10], 1, w=[10, 10, 5, 0.2])
    assert [*weighted["optimum"]["w"], weighted["optimum"]["b"]] == pytest.approx(right)
    assert "Each row has the weight 1/σ², with σ from “stretch uncertainty”." in weighted["notes"]
    assert plain["optimum"]["w"] == pytest.approx([2.9])


@pytest.mark.parametrize("last", ["10", "10 ± 0"])
def test_where_a_row_lacks_its_uncertainty_all_rows_count_equally(tmp_path, capsys, last):
    found = fitted(tmp_path, capsys, f"load,stretch\n0,1 ± 0.1\n1,2 ± 0.1\n2,4 ± 0.2\n3,{last}\n")
    assert (found["rows_used"], found["optimum"]["w"]) == (4, pytest.approx([2.9]))


def test_wild_rows_are_named_in_the_notes(tmp_path, capsys):
    rows = (f"{day},{-999 if day in (8, 20) else 18 + day / 5 + day % 3 / 9}\n" for day in range(1, 31))
    (note,) = fitted(tmp_path, capsys, "day,temp\n" + "".join(rows))["results"]["notes"]
    assert note.startswith("Rows 8, 20 (temp = −999")


def test_a_last_column_of_0_and_1_is_still_fitted_by_a_line_unless_asked(tmp_path, capsys):
    assert fitted(tmp_path, capsys, "hours,passed\n1,0\n2,1\n3,0\n4,1\n")["loss"]["name"] == "squared"
