"""Formula columns, conditions and results, without a window."""

import json

import numpy as np
import pytest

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
