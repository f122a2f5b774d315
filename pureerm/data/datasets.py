"""The small data sets that ship with the package. Each file starts with its source or recipe."""

import csv
import os
from typing import NamedTuple

from pureerm.errors import InputError
from pureerm.linalg import Matrix, Vector

TARGETS = {
    "bikes": "rentals",
    "cars": "price",
    "exams": "passed",
    "iris": "petal_width",
    "longley": "employed",
    "outliers": "y",
    "sine": "y",
    "sparse": "y",
}


class Table(NamedTuple):
    X: Matrix
    y: Vector


def load_dataset(
    name: str, *, target: str | None = None, features: list[str] | None = None
) -> Table:
    """A shipped data set's columns of numbers."""
    if name not in TARGETS:
        raise InputError(f"no data set is called {name!r}. Choose from: {', '.join(TARGETS)}.")
    with open(os.path.join(os.path.dirname(__file__), "sets", f"{name}.csv")) as file:
        rows = list(csv.DictReader(line for line in file if line[0] != "#"))
    target = target or TARGETS[name]
    features = features or [c for c, cell in rows[0].items() if c != target and not cell.isalpha()]
    y = [row[target] for row in rows]
    return Table(
        Matrix([float(row[c]) for c in features] for row in rows),
        Vector(map(sorted(set(y)).index if y[0].isalpha() else float, y)),
    )
