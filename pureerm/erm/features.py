"""From inputs to the matrix X, which has one row for each example."""

from collections.abc import Callable
from typing import Any

from pureerm.errors import InputError, ShapeError
from pureerm.linalg import Matrix, MatrixLike, Vector, VectorLike, as_count, as_matrix, as_vector
from pureerm.linalg.matrix import is_table
from pureerm.linalg.scalars import TOO_LARGE, as_items

MAX_DEGREE = 50


def design_matrix(X: MatrixLike) -> Matrix:
    """X with a first column of ones, so that θ₀ is the bias in y ≈ Xθ.

    10-315, "Constructing the design matrix".

    >>> design_matrix([5, 7])
    Matrix([[1, 5],
            [1, 7]])
    """
    return Matrix([1, *x] for x in as_inputs(X))


def feature_matrix(phi: Callable[[Any], VectorLike], inputs: VectorLike) -> Matrix:
    """The matrix whose row n is φ(xₙ): y ≈ wᵀφ(x) is still linear in w.

    CS771, "Some Aspects about Linear Regression".
    """
    return as_matrix([phi(x) for x in as_items(inputs, "inputs")], "phi(inputs)")


def polynomial_features(X: MatrixLike, degree: int) -> Matrix:
    """φ(x) = (x, x², …, x^degree) for each feature x in turn. It has no column of ones.

    >>> polynomial_features([2, 3], 3)
    Matrix([[2, 4,  8],
            [3, 9, 27]])
    """
    powers = range(1, as_degree(degree) + 1)
    try:
        return feature_matrix(lambda x: [x_d**k for x_d in x for k in powers], list(as_inputs(X)))
    except OverflowError:
        raise InputError(f"among the powers of X, {TOO_LARGE}") from None


def as_inputs(X: MatrixLike) -> Matrix:
    """X as a Matrix. A flat list is one feature."""
    rows = as_items(X, "X")
    return as_matrix(rows if is_table(rows) else [[x] for x in as_vector(rows, "X")], "X")


def as_examples(X: MatrixLike, y: VectorLike) -> tuple[Matrix, Vector]:
    """X and y, with one target for each row."""
    X, y = as_inputs(X), as_vector(y, "y")
    require_one_each(len(X), len(y), "y")
    return X, y


def require_one_each(rows: int, entries: int, name: str) -> None:
    if rows != entries:
        raise ShapeError(f"X has {rows} rows but {name} has {entries} entries. Give one per row.")


def as_degree(degree: int) -> int:
    if as_count(degree, "degree") > MAX_DEGREE:
        raise InputError(f"degree is {degree}, and the limit is {MAX_DEGREE}. Choose a lower one.")
    return int(degree)
