"""Numbers and matrices in LaTeX, which is how Jupyter shows them."""

from collections.abc import Iterable
from fractions import Fraction

from pureerm.linalg.scalars import Scalar


def latex_number(x: Scalar) -> str:
    if isinstance(x, Fraction) and x.denominator > 1:
        return rf"{'-' * (x < 0)}\frac{{{abs(x.numerator)}}}{{{x.denominator}}}"
    digits, _, exponent = str(x).partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def latex_matrix(rows: Iterable[Iterable[Scalar]]) -> str:
    body = r" \\ ".join(" & ".join(map(latex_number, row)) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
