"""The ways in which solving Ax = b through LU factors goes wrong."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pureerm.linalg import Matrix, Vector, identity
from pureerm.linalg.elimination import back_substitute
from pureerm.verify.task import Formula, Mistake, Symptom

Rows = list[list[Any]]

SEPARATE_ROWS = "`[[0] * D] * N` is one row, N times. Write `[[0] * D for _ in range(N)]`."

ALIASED = Symptom(
    "with two or more unknowns its matrix is always singular, as with aliased rows",
    lambda actual, expected, *arguments: actual is None if len(expected) > 1 else None,
    SEPARATE_ROWS,
    raises="^ZeroDivisionError|[Ss]ingular",
)


def _factors(A: Matrix, moved: str = "PLU", *, aliased: bool = False) -> tuple[Matrix, Rows, Rows]:
    """P, L and U with PA = LU, if all three are `moved` by each swap. L's ones are implied."""
    n = len(A)
    L: Rows = [[0] * n] * n if aliased else [[0] * n for _ in A]
    U: Rows = A.tolist()
    factors = {"P": identity(n).tolist(), "L": L, "U": U}
    for k in range(n):
        sizes = [abs(row[k]) for row in U[k:]]
        p = k + sizes.index(max(sizes))
        for rows in (factors[name] for name in moved):
            rows[k], rows[p] = rows[p], rows[k]
        for i in range(k + 1, n):
            L[i][k] = U[i][k] / U[k][k]
            U[i] = [a - L[i][k] * u for a, u in zip(U[i], U[k])]
    return Matrix(factors["P"]), L, U


def _aliased_doolittle(A: Matrix, b: Vector, *, sets_ones: bool) -> Vector:
    """Row i of U, then column i of L, where each factor is really one row."""
    n = len(A)
    L: Rows = [[0] * n] * n
    U: Rows = [[0] * n] * n
    for i in range(n):
        for j in range(i, n):
            U[i][j] = A[i][j] - sum(L[i][k] * U[k][j] for k in range(i))
        for j in range(i + sets_ones, n):
            L[j][i] = (A[j][i] - sum(L[j][k] * U[k][i] for k in range(i))) / U[i][i]
    return _substitute(L, U, b)


def _substitute(L: Rows, U: Rows, b: Vector) -> Vector:
    c: list[Any] = []
    for row, b_i in zip(L, b):
        c.append(b_i - sum(a * c_k for a, c_k in zip(row, c)))
    return Vector(back_substitute(U, c))


def _solved(finish: Formula, A: Matrix, b: Vector, **options: Any) -> Any:
    P, L, U = _factors(A, **options)
    return finish(P, partial(_substitute, L, U), b)


def lu_mistakes() -> Iterator[Mistake]:
    slips: list[tuple[str, Formula]] = [
        ("is inverted: Pᵀb for Pb", lambda P, solve, b: solve(P.T @ b)),
        ("is not applied to the right-hand side", lambda P, solve, b: solve(b)),
        ("is applied to x, not to b", lambda P, solve, b: P @ solve(b)),
        ("is applied to x, not to b", lambda P, solve, b: P.T @ solve(b)),
    ]
    for fault, finish in slips:
        yield Mistake(
            f"the permutation of the LU factors {fault}",
            partial(_solved, finish),
            "If PA = LU, solve LUx = Pb. If A = PLU, as in SciPy, solve LUx = Pᵀb.",
        )
    usual = partial(_solved, lambda P, solve, b: solve(P @ b))
    yield Mistake(
        "the multipliers already in L are not swapped with their rows",
        partial(usual, moved="PU"),
        "When two rows of U change places, so must those of L, left of the diagonal.",
    )
    for compute in (
        *(partial(usual, moved=moved, aliased=True) for moved in ("PLU", "")),
        *(partial(_aliased_doolittle, sets_ones=sets_ones) for sets_ones in (True, False)),
    ):
        yield Mistake("the LU factors have aliased rows", compute, SEPARATE_ROWS)
