"""The loss ℓ: what it costs to predict ŷ when the truth is y."""

from typing import Any, Protocol

from pureerm.linalg import Scalar


class Loss(Protocol):
    """Any object with these two methods works with every general solver."""

    def value(self, y: Any, prediction: Any) -> Scalar:
        """ℓ(y, ŷ)."""

    def derivative(self, y: Any, prediction: Any) -> Any:
        """∂ℓ/∂ŷ."""


class SquaredLoss:
    """The square of the error.

    CS771, "Linear Regression with Squared Loss"; 10-315, "Risk in Regression".
    """

    def value(self, y: Scalar, prediction: Scalar) -> Scalar:
        """ℓ(y, ŷ) = (y − ŷ)²."""
        return (y - prediction) * (y - prediction)  # unlike **, this overflows to inf quietly

    def derivative(self, y: Scalar, prediction: Scalar) -> Scalar:
        """∂ℓ/∂ŷ = 2(ŷ − y)."""
        return 2 * (prediction - y)
