"""The conventions in which a candidate adds its own column of ones, first or last."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from pureerm.erm import design_matrix
from pureerm.linalg import Matrix, Vector
from pureerm.verify.task import Case, Cases, Convention, Formula
from pureerm.verify.tasks.scales import OWN_INTERCEPT

PLACES = ("first", "last")


def with_ones(X: Matrix, place: str) -> Matrix:
    return design_matrix(X) if place == "first" else Matrix([*x, 1] for x in X)


def placed(b: Any, w: Sequence[Any], place: str) -> Vector:
    return Vector([b, *w] if place == "first" else [*w, b])


def with_one_more_weight(formula: Formula, cases: Cases) -> list[Convention]:
    """For a task f(X, y, w, …). Such a candidate needs a longer w, and so cases of its own."""

    def longer(place: str, random: Random) -> Iterator[Case]:
        for case in cases(random):
            X, y, w, *rest = case.arguments
            yield case._replace(arguments=(X, y, list(placed(2.0, w, place)), *rest))

    def oracle(place: str, X: Matrix, *rest: Any) -> Any:
        return formula(with_ones(X, place), *rest)

    return [
        Convention(
            f"intercept-{place}",
            OWN_INTERCEPT.format(place),
            partial(oracle, place),
            cases=partial(longer, place),
        )
        for place in PLACES
    ]
