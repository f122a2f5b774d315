"""What every fitting task shares: its oracle, its objective, and both in each convention."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from pureerm.linalg import Matrix, Vector
from pureerm.verify.task import Convention, Formula, Symptom, Weakness
from pureerm.verify.tasks import data
from pureerm.verify.tasks.intercepts import PLACES, on_ones, placed, with_ones
from pureerm.verify.tasks.scales import OWN_INTERCEPT, PENALTY_SCALES, UNSCALED, Scale, joined
from pureerm.verify.values import distance

NO_INTERCEPT = "no intercept, or no column of ones"

UNFINISHED = Weakness(
    "it depends on the features' scale, as an iteration that stops too soon does",
    (data.MIXED_UNITS,),
    (data.LARGE_OFFSETS, data.DEPENDENT, data.WIDE),
    "Scale the features inside the solver, or stop only when the gradient is small.",
)

DIVERGES = Weakness(
    "it overflows when features are large, as an iteration with a fixed rate does",
    (data.MIXED_UNITS, data.LARGE_OFFSETS),
    (data.NEAR_DEPENDENT, data.DEPENDENT, data.WIDE),
    "Scale the features inside the solver, or choose the rate from X.",
    overflows=True,
)


def _falls_short(actual: Any, expected: Any, X: Matrix, *rest: Any) -> bool | None:
    """Descent from zero covers part of the way along each axis of a quadratic bowl.

    So it stays inside the ball whose diameter runs from zero to the minimiser. And it is
    slowest where the bowl is flat, so what is left of the way is no steeper than the whole.
    """
    if actual is None:
        return False
    if distance(actual, expected) < 1e-3:
        return None
    w, way = Vector(actual), Vector(expected)
    left = way - w
    is_flatter = (X @ left).norm() * way.norm() <= 1.01 * (X @ way).norm() * left.norm()
    if w @ left <= 0 or not is_flatter:
        return False
    return True if w.norm() > way.norm() / 4 else None  # any tiny w could pass both tests


FALLS_SHORT = Symptom(
    "the weights fall short of the minimiser, as when an iteration stops too soon",
    _falls_short,
    "Go on until the gradient is small. If nothing iterates, look for a penalty that is too large.",
)


class Minimiser(NamedTuple):
    """Of loss(X, y, w), plus lam·penalty(w) if there is a penalty. `fit` is ours, from fitting/."""

    fit: Callable[..., Any]
    loss: Formula | None = None  # needed only where the minimiser may not be unique
    penalty: Formula | None = None

    def oracle(self, X: Matrix, y: Vector, *lam: Any) -> Any:
        return self.fit(X, y, *lam, intercept=False).weights

    def objective(self, w: Vector, X: Matrix, y: Vector, *lam: Any, free: str = "") -> Any:
        """`free` is the place of an intercept in w, which the penalty leaves alone."""
        assert self.loss
        value = self.loss(with_ones(X, free) if free else X, y, w)
        weights = {"": w, "first": w[1:], "last": w[:-1]}[free]
        return value + (lam[0] * self.penalty(weights) if self.penalty else 0)

    def conventions(self, *more: Convention) -> list[Convention]:
        """Each way to treat the intercept, at each scale of λ."""
        layouts = [Convention("", "", self.oracle, self.objective), *self._layouts(), *more]
        scales = (UNSCALED, *PENALTY_SCALES) if self.penalty else (UNSCALED,)
        return [
            Convention(
                *joined(scale, layout),
                scaled(layout.oracle, scale),
                scaled(layout.objective, scale) if layout.objective and self.loss else None,
            )
            for layout in layouts
            for scale in scales
            if scale.name or layout.name
        ]

    def _layouts(self) -> Iterator[Convention]:
        unpenalised = " (not penalised)" if self.penalty else ""
        for place in PLACES:
            yield Convention(
                f"intercept-{place}",
                OWN_INTERCEPT.format(place + unpenalised),
                partial(self._with_intercept, place),
                partial(self.objective, free=place),
            )
        for place in PLACES if self.penalty else ():
            yield Convention(
                f"intercept-{place}-penalised",
                f"its own intercept, {place}, and the intercept is penalised like any weight",
                partial(on_ones, self.oracle, place),
                partial(self._objective_with_ones, place),
            )
        yield Convention(
            "intercept-hidden",
            "an intercept that is fitted but not returned, or centred data",
            lambda *arguments: self.fit(*arguments, intercept=True).weights,
        )

    def _with_intercept(self, place: str, *arguments: Any) -> Vector:
        fit = self.fit(*arguments, intercept=True)
        return placed(fit.intercept, fit.weights, place)

    def _objective_with_ones(self, place: str, w: Vector, X: Matrix, *rest: Any) -> Any:
        return self.objective(w, with_ones(X, place), *rest)


def scaled(formula: Formula, scale: Scale) -> Formula:
    """`formula`, whose last arguments are y and lam, with lam multiplied as `scale` says."""
    if scale is UNSCALED:
        return formula
    return lambda *arguments: formula(
        *arguments[:-1], arguments[-1] * scale.factor(len(arguments[-2]))
    )
