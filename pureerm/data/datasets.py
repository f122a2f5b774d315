"""The small data sets that ship with the package. Each file starts with its source or recipe."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from pureerm.data.roles import Key, Request
from pureerm.data.table import Table, read_whole
from pureerm.errors import InputError


class Dataset(NamedTuple):
    target: str
    origin: str


DATASETS = {
    "bikes": Dataset("rentals", "synthetic"),
    "cars": Dataset("price", "synthetic"),
    "exams": Dataset("passed", "synthetic"),
    "iris": Dataset("petal_width", "Anderson; Fisher 1936"),
    "longley": Dataset("employed", "Longley 1967"),
    "outliers": Dataset("y", "synthetic"),
    "sine": Dataset("y", "synthetic"),
    "sparse": Dataset("y", "synthetic"),
}


def load_dataset(
    name: str, *, target: Key | None = None, features: Sequence[Key] | None = None
) -> Table:
    """A shipped data set, as `read_table` would give it.

    >>> X, y = load_dataset("cars")
    >>> X.shape, load_dataset("iris", target="species").classes
    ((30, 1), ('setosa', 'versicolor', 'virginica'))
    """
    return read_whole(*dataset_source(name, Request(target, features)))


def dataset_source(name: str, request: Request) -> tuple[str, Request, str]:
    """A data set's file, the request with its own target, and what to call it."""
    if not isinstance(name, str) or name.lower() not in DATASETS:
        raise InputError(f"no data set is called {name!r}. Choose from: {', '.join(DATASETS)}.")
    target, origin = DATASETS[name := name.lower()]
    path = os.path.join(os.path.dirname(__file__), "sets", f"{name}.csv")
    return path, request._replace(own_target=target), f"the data set {name} ({origin})"
