"""The model f: how weights turn inputs into predictions."""

from collections.abc import Sequence
from typing import Any, Protocol

from pureerm.linalg import Matrix, Vector


class Model(Protocol):
    """A prediction is usually a number, but may be a Vector (a score for each class, say)."""

    def predict(self, w: Vector, X: Matrix) -> Sequence[Any]:
        """f(xₙ) for each row xₙ of X."""

    def backward(self, w: Vector, X: Matrix, r: Any) -> Vector:
        """Σₙ rₙ·∂f(xₙ)/∂w, for a sequence r with one rₙ for each row."""


class LinearModel:
    """f(x) = wᵀx. CS771, "Linear Regression"."""

    def predict(self, w: Vector, X: Matrix) -> Vector:
        """Xw."""
        return X @ w

    def backward(self, w: Vector, X: Matrix, r: Vector) -> Vector:
        """Xᵀr = Σₙ rₙxₙ, since ∂(wᵀxₙ)/∂w = xₙ."""
        return X.T @ r if len(r) > 1 else X[0] * r[0]  # one example needs no transpose
