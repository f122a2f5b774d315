"""The regularizer R: how complex a model with these weights is."""

from typing import Protocol

from pureerm.errors import InputError
from pureerm.linalg import Scalar, Vector, as_scalar


class Regularizer(Protocol):
    def value(self, w: Vector) -> Scalar:
        """R(w)."""

    def gradient(self, w: Vector) -> Vector:
        """∇R(w)."""


class L2:
    """The squared length of w. CS771, "Ridge Regression: Regularized Least Squares"."""

    def value(self, w: Vector) -> Scalar:
        """R(w) = ‖w‖² = wᵀw."""
        return w @ w

    def gradient(self, w: Vector) -> Vector:
        """∇R(w) = 2w."""
        return 2 * w


def as_lambda(lam: Scalar, name: str = "lam") -> Scalar:
    """λ, the weight of the regularizer."""
    lam = as_scalar(lam, name)
    if lam < 0:
        raise InputError(f"{name} is {lam}, which would reward large weights. Use 0 or more.")
    return lam
