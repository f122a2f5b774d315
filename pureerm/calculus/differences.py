"""Finite differences: the derivatives of a function of one number, from its values alone."""

from collections.abc import Callable
from typing import Any

Function = Callable[[Any], Any]


def central_difference(f: Function, x: Any, h: Any) -> Any:
    """(f(x + h) − f(x − h)) / 2h = f′(x) + c₂h² + c₄h⁴ + …, so it is exact for a quadratic."""
    return (f(x + h) - f(x - h)) / (2 * h)


def second_difference(f: Function, x: Any, h: Any) -> Any:
    """(f(x + h) − 2f(x) + f(x − h)) / h² = f″(x) + c₂h² + c₄h⁴ + …"""
    return ((f(x + h) - f(x)) - (f(x) - f(x - h))) / h / h
