"""Print the correct digits of each solver on NIST's linear least squares sets.

    python tests/benchmarks/accuracy.py FOLDER

FOLDER holds the .dat files of NIST's Statistical Reference Datasets. It needs the `peers` extra
and R. Each solver runs with its default settings, on powers made in the way that its users would.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import warnings
from fractions import Fraction
from pathlib import Path

import pureerm

SETS = "Norris", "Pontius", "Filip", "Longley", "Wampler1", "Wampler5"


class Problem:
    def __init__(self, path):
        lines = path.read_text().splitlines()
        self.path, self.table = path, [line.split() for line in lines[60:] if line.strip()]
        self.certified = [
            Fraction(line.split()[1]) for line in lines[30:60] if re.match(r"\s*B\d", line)
        ]
        self.degree = (len(self.certified) - 1) // (len(self.table[0]) - 1)
        self.y = [float(row[0]) for row in self.table]
        self.inputs = [list(map(float, row[1:])) for row in self.table]
        self.X = pureerm.polynomial_features(self.inputs, self.degree).tolist()
        self.design = [[1.0, *row] for row in self.X]

    def digits(self, found):
        errors = [
            abs(Fraction(w) / c - 1) if math.isfinite(w) else 1
            for w, c in zip(found, self.certified)
        ]
        return min(15, max(0, -math.log10(max(errors) or 1e-15)))


def command(problem):
    options = "--skip", "60", "--target", "1", "--degree", str(problem.degree), "--json"
    output = subprocess.check_output(
        [sys.executable, "-m", "pureerm", "fit", problem.path, *options]
    )
    fit = json.loads(output)
    return [fit["intercept"], *fit["weights"].values()]


def from_floats(problem):
    fit = pureerm.least_squares(problem.inputs, problem.y, degree=problem.degree)
    return [fit.intercept, *fit.weights]


def slides(problem):
    try:
        return pureerm.normal_equations(problem.design, problem.y)
    except pureerm.PureermError:
        return [math.nan]


def numpy(problem):
    from numpy.linalg import lstsq

    return lstsq(problem.design, problem.y)[0]


def scikit_learn(problem):
    from sklearn.linear_model import LinearRegression

    fit = LinearRegression().fit(problem.X, problem.y)
    return [fit.intercept_, *fit.coef_]


def statsmodels(problem):
    from statsmodels.api import OLS

    return OLS(problem.y, problem.design).fit(method="qr").params


def r(problem):
    table = "".join(" ".join(map(repr, [y, *x])) + "\n" for y, x in zip(problem.y, problem.X))
    script = "cat(sprintf('%.17g', coef(lm(V1 ~ ., read.table(file('stdin'))))))"
    output = subprocess.check_output(["Rscript", "-e", script], input=table, text=True)
    return list(map(float, output.replace("NA", "nan").split()))


SOLVERS = {
    "`pureerm fit`": command,
    "`least_squares`, from floats": from_floats,
    "`normal_equations`, in floats": slides,
    "NumPy `lstsq`": numpy,
    "scikit-learn": scikit_learn,
    "statsmodels, QR": statsmodels,
    "R `lm`": r,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    problems = [Problem(folder / f"{name}.dat") for name in SETS]
    warnings.simplefilter("ignore")  # the peers'
    print("| solver |", " | ".join(SETS), "|\n" + "|---" * (len(SETS) + 1) + "|")
    for name, solver in SOLVERS.items():
        digits = (f"{problem.digits(solver(problem)):.1f}" for problem in problems)
        print(f"| {name} |", " | ".join(digits), "|")


if __name__ == "__main__":
    main()
