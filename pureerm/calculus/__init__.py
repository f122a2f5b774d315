"""Derivatives with vectors and matrices. Read: layouts, identities, differences."""

from pureerm.calculus import identities
from pureerm.calculus.layouts import (
    Layout,
    derivative,
    derivative_shape,
    gradient,
    hessian,
    jacobian,
    partial_derivative,
)

__all__ = [
    "Layout",
    "derivative",
    "derivative_shape",
    "gradient",
    "hessian",
    "identities",
    "jacobian",
    "partial_derivative",
]
