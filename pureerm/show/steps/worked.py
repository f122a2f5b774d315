"""A piece of working, written once and shown as text, as LaTeX or in a notebook.

A sentence is a string with its mathematics between dollar signs. A displayed formula is a tuple of
strings, numbers and matrices, side by side. Mathematics is written as the terminal shows it
(R₂ ← R₂ − 1/2·R₁), and `latex_of` translates it.
"""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pureerm.errors import InputError
from pureerm.linalg import Matrix, Scalar, Vector

MAX_DIGITS = 300  # in a numerator or a denominator

_PLAIN, _LOW, _HIGH = "0123456789()", "₀₁₂₃₄₅₆₇₈₉₍₎", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾"
_SYMBOLS = {"−": "-", "·": r"\cdot ", "←": r"\leftarrow ", "↔": r"\leftrightarrow ", "‖": r"\|"}
_SYMBOLS |= {"ᵀ": r"^\top ", "∇": r"\nabla ", "η": r"\eta ", "λ": r"\lambda ", "≈": r"\approx "}
_SYMBOLS |= {"ŷ": r"\hat{y}", "′": "'"}
_REWRITES = [
    (r"(?<=\d)e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}"),
    (r"(\d+)/(\d+)", r"\\frac{\1}{\2}"),
    (f"[{_LOW}]+", r"_{\g<0>}"),
    (f"[{_HIGH}]+", r"^{\g<0>}"),
    ("MSE", r"\\mathrm{MSE}"),
    ("  +", r" \\qquad "),
]


class Grid(NamedTuple):
    """A matrix's entries as text. An augmented one has a bar before its last column."""

    rows: list[list[str]]
    augmented: bool = False

    def lines(self) -> list[str]:
        widths = [max(map(len, column)) for column in zip(*self.rows)]
        rows = [list(map(str.rjust, row, widths)) for row in self.rows]
        bar = " | " if self.augmented else "  " * (len(widths) > 1)
        return [f"[ {'  '.join(row[:-1])}{bar}{row[-1]} ]" for row in rows]

    def latex(self) -> str:
        columns = "r" * (len(self.rows[0]) - 1) + "|" * self.augmented + "r"
        tall = any("/" in entry for row in self.rows for entry in row)
        gap = r" \\[4pt] " if tall else r" \\ "  # or fractions in neighbouring rows would touch
        body = gap.join(" & ".join(map(latex_of, row)) for row in self.rows)
        return rf"\left[\begin{{array}}{{{columns}}} {body} \end{{array}}\right]"


Formula = tuple[str | Grid, ...]
Line = str | Formula


class Worked:
    """Steps to read: `print` them, take their `latex()`, or leave them last in a notebook's cell.

    `answer` is what they arrive at, in Fractions.
    """

    def __init__(self, lines: Iterable[Line], answer: Any) -> None:
        self.lines, self.answer = tuple(lines), answer

    def __repr__(self) -> str:
        return "\n\n".join(
            line.replace("$", "") if isinstance(line, str) else _side_by_side(line)
            for line in self.lines
        )

    def latex(self) -> str:
        """Paragraphs to paste into a document that uses amsmath."""
        return self._typeset(r"\[", r"\]")

    _repr_latex_ = latex

    def _repr_markdown_(self) -> str:
        return self._typeset("$$", "$$")

    def _typeset(self, opening: str, closing: str) -> str:
        def paragraph(line: Line) -> str:
            if isinstance(line, str):
                return re.sub(r"\$(.*?)\$", lambda found: f"${latex_of(found[1]).strip()}$", line)
            parts = (latex_of(part) if isinstance(part, str) else part.latex() for part in line)
            return f"{opening} {' '.join(parts)} {closing}"

        return "\n\n".join(map(paragraph, self.lines))


def formula(*parts: str | Scalar | Vector | Matrix | Grid) -> Formula:
    """A displayed line. Two spaces in a row set one part of it apart from the next."""
    return tuple(map(_shown, parts))


def in_decimals(value: Scalar | Vector) -> Formula:
    """The end of a formula, "≈ 0.333333", or nothing if the numbers are whole."""
    entries = list(value) if isinstance(value, Vector) else [value]
    if all(Fraction(x).denominator == 1 for x in entries):
        return ()
    rounded = [f"{float(_short(x)):.6g}" for x in entries]
    sign = "=" if list(map(Fraction, rounded)) == entries else "≈"
    return sign, Grid([[x] for x in rounded]) if isinstance(value, Vector) else rounded[0]


def grid(rows: Iterable[Iterable[Scalar]], *, augmented: bool = False) -> Grid:
    return Grid([list(map(number, row)) for row in rows], augmented)


def number(x: Scalar) -> str:
    return str(_short(x))


def subscript(n: object) -> str:
    return str(n).translate(str.maketrans(_PLAIN, _LOW))


def superscript(n: int) -> str:
    """⁽ⁿ⁾, which counts steps or examples."""
    return f"({n})".translate(str.maketrans(_PLAIN, _HIGH))


def latex_of(text: str) -> str:
    r"""
    >>> print(latex_of("R₂ ← R₂ − 1/2·R₁"))
    R_{2} \leftarrow R_{2} - \frac{1}{2}\cdot R_{1}
    """
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = text.translate(str.maketrans(_LOW + _HIGH, _PLAIN * 2))
    return re.sub("  +", " ", text.translate(str.maketrans(_SYMBOLS)))


def _short(x: Scalar) -> Fraction:
    x = Fraction(x)
    if max(abs(x.numerator), x.denominator) >= 10**MAX_DIGITS:
        raise InputError(
            f"the fractions grow past {MAX_DIGITS} digits, which nobody could check by hand. "
            "Use rounder numbers or fewer steps, or `pureerm fit` for the answer alone."
        )
    return x


def _shown(part: str | Scalar | Vector | Matrix | Grid) -> str | Grid:
    if isinstance(part, (str, Grid)):
        return part
    if isinstance(part, Vector):
        return grid([x] for x in part)
    return grid(part) if isinstance(part, Matrix) else number(part)


def _side_by_side(parts: Formula) -> str:
    boxes: list[Sequence[str]] = [[p] if isinstance(p, str) else p.lines() for p in parts]
    height = max(map(len, boxes))

    def centred(box: Sequence[str]) -> list[str]:
        blank = [" " * len(box[0])]
        above = (height - len(box)) // 2
        return [*blank * above, *box, *blank * (height - len(box) - above)]

    return "\n".join(f"    {' '.join(row)}".rstrip() for row in zip(*map(centred, boxes)))
