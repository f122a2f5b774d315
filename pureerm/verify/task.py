"""A task declares what a function should compute, on which inputs, and how people get it wrong.

The candidate gets each case's arguments as they are written: floats, ints and lists. Every
function declared here gets them exactly: floats as Fractions, in a Vector or a Matrix.
"""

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


class Mistake(NamedTuple):
    """A known mistake: `compute` returns what code with that mistake returns."""

    name: str
    compute: Formula
    advice: str = ""


class Symptom(NamedTuple):
    """A known mistake whose result cannot be predicted, only recognised.

    `shows(actual, expected, *arguments)` must hold in every case. `actual` and `expected` are
    floats and lists, and `actual` is None where the candidate gave nothing finite of that shape.
    """

    name: str
    shows: Callable[..., bool]
    advice: str = ""


class Weakness(NamedTuple):
    """A known way to be fragile: it fails on each kind of hard case in `fails`, and on no other.

    It may also fail on those in `may_fail`. `bound(condition)` is the most error that it explains.
    """

    name: str
    fails: Sequence[str]
    may_fail: Sequence[str] = ()
    advice: str = ""
    bound: Callable[[float], float] | None = None


class Task(NamedTuple):
    """`oracle` returns a number, a Vector, a Matrix, text, or a tuple of those."""

    name: str
    parameters: Sequence[str]
    returns: str  # in words, for messages
    cases: Cases  # smallest first
    oracle: Formula
    conventions: Sequence[Convention] = ()
    mistakes: Sequence[Mistake | Symptom] = ()
    weaknesses: Sequence[Weakness] = ()
    objective: Formula | None = None  # objective(answer, *arguments), for cases that are not unique
    tolerance: float = 1e-11  # the relative error allowed on a well-conditioned case
    rough: float = 1e-3  # up to here, an answer is imprecise rather than wrong
    condition: Formula | None = None  # by default it is measured, by nudging the floats
    keeps: Sequence[str] = ()  # parameters that it is a mistake to change

    @property
    def signature(self) -> str:
        return f"f({', '.join(self.parameters)})"

    def in_convention(self, name: str) -> "Task":
        """This task, with the named convention as the right one and its own as "default"."""
        if name == "default":
            return self
        for chosen in self.conventions:
            if chosen.name == name:
                default = Convention("default", self.returns, self.oracle, self.objective)
                others = [default, *(c for c in self.conventions if c is not chosen)]
                return self._replace(
                    returns=f"the answer in the convention {name}",
                    oracle=chosen.oracle,
                    objective=chosen.objective,
                    cases=chosen.cases or self.cases,
                    parameters=chosen.parameters or self.parameters,
                    conventions=[] if chosen.cases else others,
                    mistakes=[] if chosen.cases else self.mistakes,
                )
        known = ", ".join(["default", *(c.name for c in self.conventions)])
        raise InputError(f"{self.name} has no convention {name!r}. Choose from: {known}.")
