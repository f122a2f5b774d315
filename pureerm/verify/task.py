"""A task declares what a function should compute, on which inputs, and how people get it wrong.

The candidate gets each case's arguments as they are written: floats, ints and lists. Every
function declared here gets them exactly: floats as Fractions, in a Vector or a Matrix.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from pureerm.errors import InputError

ORDINARY = "ordinary"

Formula = Callable[..., Any]


class Case(NamedTuple):
    """One call. Any `kind` but "ordinary" names what makes it hard, such as "mixed units"."""

    arguments: tuple[Any, ...]
    kind: str = ORDINARY
    unique: bool = True  # if not, any answer that minimises the task's objective is right
    optional: bool = False  # sound methods fail here too, so a failure is only noted


Cases = Callable[[Random], Iterable[Case]]


class Convention(NamedTuple):
    """Another answer that is right by another book. `description` gives both readings."""

    name: str
    description: str
    oracle: Formula
    objective: Formula | None = None
    cases: Cases | None = None  # if it needs other arguments, such as one more weight
    parameters: Sequence[str] | None = None
    mistakes: Sequence["Mistake"] = ()  # on those cases


class Mistake(NamedTuple):
    """A known mistake: `compute` returns what code with that mistake returns."""

    name: str
    compute: Formula
    advice: str = ""


class Symptom(NamedTuple):
    """A known mistake whose result cannot be predicted, only recognised.

    `shows(actual, expected, *arguments)` must be true in one case and false in none; None means
    that a case cannot tell. `actual` and `expected` are floats and lists, and `actual` is None
    where the candidate gave nothing finite of that shape.
    """

    name: str
    shows: Callable[..., bool | None]
    advice: str = ""
    mild: bool = False  # it can also explain a result that is merely imprecise
    decisive: bool = False  # it is looked for before any other explanation
    raises: str = ""  # a pattern for the candidate's error, wherever it gave no usable value


class Dial(NamedTuple):
    """A family of mistakes: the right formula, but with one parameter off by any factor.

    `read(actual, *arguments)` is the value of the parameter that would give `actual`, or None if
    this case cannot tell. The factor found is then tried on every case.
    """

    parameter: str
    read: Formula
    advice: str = ""


class Weakness(NamedTuple):
    """A known way to be fragile: it fails on each kind of hard case in `fails`, and on no other.

    It may also fail on those in `may_fail`. `bound(condition)` is the most error that it explains.
    With `overflows`, the numbers returned on each kind in `fails` must be infinite or NaN.
    """

    name: str
    fails: Sequence[str]
    may_fail: Sequence[str] = ()
    advice: str = ""
    bound: Callable[[float], float] | None = None
    overflows: bool = False


class Task(NamedTuple):
    """`oracle` returns a number, a Vector, a Matrix, text, or a tuple of those."""

    name: str
    parameters: Sequence[str]
    returns: str  # in words, for messages
    cases: Cases  # smallest first
    oracle: Formula
    conventions: Sequence[Convention] = ()
    mistakes: Sequence[Mistake | Symptom | Dial] = ()
    weaknesses: Sequence[Weakness] = ()
    objective: Formula | None = None  # objective(answer, *arguments), for cases that are not unique
    tolerance: float = 1e-11  # the relative error allowed on a well-conditioned case
    rough: float = 1e-3  # up to here, an answer is imprecise rather than wrong
    condition: Formula | None = None  # by default it is measured, by nudging the floats
    keeps: Sequence[str] = ()  # parameters that it is a mistake to change
    default: str = ""  # this convention's description, for those who chose another

    @property
    def signature(self) -> str:
        return f"f({', '.join(self.parameters)})"

    def in_convention(self, name: str) -> "Task":
        """This task, with the named convention as the right one and its own as "default"."""
        if name == "default" and all(c.name != name for c in self.conventions):
            return self
        for chosen in self.conventions:
            if set(chosen.name.split("+")) == set(re.split("[+,]", name)):
                description = self.default or f"the default convention: {self.returns}"
                default = Convention("default", description, self.oracle, self.objective)
                others = [c for c in (default, *self.conventions) if c is not chosen]
                if chosen.cases:  # only those that take the same arguments are in reach
                    others = [c._replace(cases=None) for c in others if c.cases is chosen.cases]
                return self._replace(
                    returns=f"the answer in the convention {name}",
                    oracle=chosen.oracle,
                    objective=chosen.objective,
                    cases=chosen.cases or self.cases,
                    parameters=chosen.parameters or self.parameters,
                    conventions=others,
                    mistakes=chosen.mistakes if chosen.cases else self.mistakes,
                )
        known = ", ".join(["default", *self.convention_parts])
        raise InputError(f"{self.name} has no convention {name!r}. Choose from: {known}.")

    @property
    def convention_parts(self) -> dict[str, str]:
        """The name and description of each convention that is not made of others, joined by +."""
        return {c.name: c.description for c in self.conventions if "+" not in c.name}
