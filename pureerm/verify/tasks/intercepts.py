"""The conventions in which a candidate adds its own column of ones, first or last."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from pureerm.erm import design_matrix
from pureerm.linalg import Matrix, Vector
from pureerm.verify.task import Case, Cases, Convention, Formula, Mistake, Task
from pureerm.verify.tasks.scales import OWN_INTERCEPT, joined

PLACES = ("first", "last")


def with_ones(X: Matrix, place: str) -> Matrix:
    return design_matrix(X) if place == "first" else Matrix([*x, 1] for x in X)


def placed(b: Any, w: Sequence[Any], place: str) -> Vector:
    return Vector([b, *w] if place == "first" else [*w, b])


def with_own_intercept(task: Task) -> Task:
    """For a task f(X, y, w, …). Such a candidate needs a longer w, and so cases of its own."""
    added = []
    for place in PLACES:
        cases = partial(_longer, task.cases, place)
        known = [m for m in task.mistakes if isinstance(m, Mistake)]
        mistakes = [m._replace(compute=partial(on_ones, m.compute, place)) for m in known]
        for base in (Convention("", "", task.oracle), *task.conventions):
            own = Convention(f"intercept-{place}", OWN_INTERCEPT.format(place), base.oracle)
            oracle = partial(on_ones, base.oracle, place)
            added.append(Convention(*joined(base, own), oracle, cases=cases, mistakes=mistakes))
    return task._replace(conventions=[*task.conventions, *added])


def on_ones(formula: Formula, place: str, X: Matrix, *rest: Any) -> Any:
    return formula(with_ones(X, place), *rest)


def _longer(cases: Cases, place: str, random: Random) -> Iterator[Case]:
    for case in cases(random):
        X, y, w, *rest = case.arguments
        yield case._replace(arguments=(X, y, list(placed(2.0, w, place)), *rest))
