"""`pureerm fit` against certified and published results."""

import json
import math
import re
from decimal import Decimal

import pytest

from pureerm.cli import main

NIST = {
    "Norris": [],
    "Pontius": ["--degree", "2"],
    "NoInt1": ["--no-intercept"],
    "NoInt2": ["--no-intercept"],
    "Filip": ["--degree", "10"],
    "Longley": [],
    **{f"Wampler{k}": ["--degree", "5"] for k in range(1, 6)},
}
FILES = ["iris.data", "AccordPrice.csv", "Advertising.csv", "Auto.csv", "diabetes.data"]
FILES += ["prostate_corrected.data", "winequality-red.csv", "ex1data1.txt"]


@pytest.fixture
def fit(capsys):
    def fit(*arguments):
        assert main(["fit", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return fit


def coefficients(result):
    return [result["intercept"]] * result["has_intercept"] + list(result["weights"].values())


def assert_certified(found, certified):
    """Each rounds to its 15 certified digits, give or take the float's own last place."""
    assert len(found) == len(certified)
    for x, text in zip(found, certified):
        half_a_digit = Decimal(5).scaleb(Decimal(text).adjusted() - 15)
        assert abs(Decimal(x) - Decimal(text)) <= half_a_digit + Decimal(math.ulp(x))


@pytest.mark.parametrize("form", ["csv", "skip 60", "skip 59", "as it is"])
@pytest.mark.parametrize("name", NIST)
def test_nist(fit, reference_data, tmp_path, name, form):
    path = reference_data / "nist" / f"{name}.dat"
    lines = path.read_text().splitlines()
    weights, errors = zip(*re.findall(r"^ +B\d+ +(\S+) +(\S+)", "\n".join(lines[30:60]), re.M))
    options = ["--skip", form[-2:], "--target", 1] if "skip" in form else []
    if form == "csv":
        path = tmp_path / "nist.csv"
        path.write_text(
            "\n".join(",".join(line.replace("Data:", "").split()) for line in lines[59:])
        )
    result = fit(path, *options, *NIST[name])
    assert_certified(coefficients(result), weights)
    assert result["standard_errors"] == pytest.approx(list(map(float, errors)), rel=1e-13, abs=0)
    r_squared = re.search(r"R-Squared +(\S+)", "\n".join(lines))[1]
    assert result["r_squared"] == pytest.approx(float(r_squared), rel=1e-13)


def test_longley_by_name(fit):
    """NIST's certified values."""
    certified = "-3482258.63459582 15.0618722713733 -0.358191792925910E-01 -2.02022980381683 "
    certified += "-1.03322686717359 -0.511041056535807E-01 1829.15146461355"
    assert_certified(coefficients(fit("longley")), certified.split())


@pytest.mark.parametrize("ratio", ["1", "0.1"])
def test_wampler_from_its_formula(fit, tmp_path, ratio):
    weights = [Decimal(ratio) ** k for k in range(6)]
    rows = (f"{x},{sum(w * x**k for k, w in enumerate(weights))}" for x in range(21))
    (tmp_path / "w.csv").write_text("\n".join(rows))
    result = fit(tmp_path / "w.csv", "--degree", 5)
    assert coefficients(result) == list(map(float, weights))
    assert (result["standard_errors"], result["r_squared"]) == ([0] * 6, 1)


@pytest.fixture(params=FILES)
def case(request, reference_data):
    folder = reference_data / "files"
    [case] = (
        c for c in json.loads((folder / "expected.json").read_text()) if c["file"] == request.param
    )
    return [
        folder / case["file"],
        "--target",
        case["target"],
        "--features",
        *case["features"],
    ], case


def test_teaching_files(fit, case):
    arguments, expected = case
    result = fit(*arguments)
    assert coefficients(result) == [expected["intercept"], *expected["weights"]]
    assert result["rows"] == expected["rows"]


@pytest.mark.parametrize("method", ["gd", "sgd", "minibatch"])
def test_teaching_files_by_descent(fit, case, method):
    arguments, expected = case
    result = fit(*arguments, "--method", method)
    assert result["mse"] <= 1.01 * fit(*arguments)["mse"]
    if method == "gd":
        exact = [expected["intercept"], *expected["weights"]]
        assert coefficients(result) == pytest.approx(exact, rel=1e-6)


def test_advertising_standard_errors(fit, reference_data):
    """James, Witten, Hastie and Tibshirani, Table 3.4."""
    result = fit(reference_data / "files" / "Advertising.csv", "--target", "sales")
    assert [round(e, 4) for e in result["standard_errors"]] == [0.3119, 0.0014, 0.0086, 0.0059]


def test_warpbreaks(fit, reference_data):
    result = fit(
        reference_data / "files" / "warpbreaks.csv", "--target", "breaks", "--loss", "poisson"
    )
    assert result["baselines"] == {"wool": "A", "tension": "L"}
    assert [round(w, 5) for w in coefficients(result)] == [3.69196, -0.20599, -0.32132, -0.51849]
    assert round(result["deviance"], 2) == 210.39


def test_a_course_exercise_of_exactly_1500_steps(fit, reference_data):
    """A rate of 0.01 on half the MSE is 0.005 on the MSE."""
    path = reference_data / "files" / "ex1data1.txt"
    result = fit(path, "--method", "gd", "--rate", 0.005, "--steps", 1500)
    assert [round(w, 4) for w in coefficients(result)] == [-3.6303, 1.1664]
    assert not result["converged"] and "exactly 1,500 steps" in result["method"]
