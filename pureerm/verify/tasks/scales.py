"""The ways in which books scale an objective: a sum or a mean, with or without a half."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from pureerm.verify.task import Convention


class Scale(NamedTuple):
    name: str
    description: str
    factor: Callable[[int], Fraction]  # of N, the number of examples


UNSCALED = Scale("", "", lambda N: Fraction(1))

# As multiples of the MSE.
OTHER_SCALES = (
    Scale("half", "half the MSE, or a dropped factor 2", lambda N: Fraction(1, 2)),
    Scale("sum", "the sum of squares for their mean, or a dropped 1/N", Fraction),
    Scale("half-sum", "half the sum of squares, or a dropped factor 2/N", lambda N: Fraction(N, 2)),
)

# The factor is what each does to λ, in effect: a minimiser depends only on the two terms' ratio.
PENALTY_SCALES = (
    Scale("mean", "the mean loss for the sum, or λ scaled by N", Fraction),
    Scale("half-loss", "half the loss, or λ scaled by 2", lambda N: Fraction(2)),
    Scale("half-penalty", "half the penalty, or λ scaled by 1/2", lambda N: Fraction(1, 2)),
    Scale("half-mean", "half the mean loss, or λ scaled by 2N", lambda N: Fraction(2 * N)),
    Scale(
        "mean+half-penalty",
        "the mean loss and half the penalty, or λ scaled by N/2",
        lambda N: Fraction(N, 2),
    ),
    Scale("mean-penalty", "a penalty divided by N, or λ scaled by 1/N", lambda N: Fraction(1, N)),
)

OWN_INTERCEPT = "its own intercept, {}, or a column of ones added to X"


def joined(*parts: Scale | Convention) -> tuple[str, str]:
    """The name and description of several conventions at once. The default ones have neither."""
    named = [part for part in parts if part.name]
    return "+".join(p.name for p in named), "; ".join(p.description for p in named)
