"""The tasks `gradient-descent` and `sgd`: the weights after a given number of updates."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from pureerm.erm import mse_gradient, mse_objective
from pureerm.linalg import Matrix, Vector
from pureerm.solvers import gradient_descent
from pureerm.verify.task import Case, Cases, Convention, Dial, Formula, Mistake, Symptom, Task
from pureerm.verify.tasks import data
from pureerm.verify.tasks.intercepts import with_own_intercept
from pureerm.verify.tasks.scales import OTHER_SCALES, UNSCALED, Scale
from pureerm.verify.values import distance

Slips = Sequence[tuple[str, Formula, str]]  # name, what it computes, advice


def _setting(random: Random, X: data.Rows, y: list[float], whole: bool) -> tuple[Any, ...]:
    """X, y, a start, and a rate that moves w a good way at each step without reaching the end."""
    start = data.numbers(random, len(X[0]), whole=whole)
    while not any(mse_gradient(X, y, start)):
        start[0] += 1
    rate = 0.25 * len(X) / sum(entry * entry for x in X for entry in x)
    return X, y, start, float(f"{rate:.0e}")


def _hard_settings(random: Random) -> Iterator[tuple[tuple[Any, ...], str]]:
    X = data.features(random, 7, 3)
    y = data.targets(random, X)
    yield _setting(random, data.in_mixed_units(X, 3), y, False), data.MIXED_UNITS
    yield _setting(random, data.with_offset(X, 1e4), y, False), data.LARGE_OFFSETS


def _descent_cases(random: Random) -> Iterator[Case]:
    settings = [_setting(random, *example) for example in data.examples(random)]
    for i, steps in (0, 1), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (2, 4), (3, 5), (4, 1), (5, 12):
        yield Case((*settings[i], steps))
    yield Case((*settings[2], 3))  # again, to see whether anything is kept between calls
    yield Case((*settings[1], 0), "no steps")
    for setting, kind in _hard_settings(random):
        yield Case((*setting, 3), kind)


def _descend(X: Matrix, y: Vector, start: Vector, rate: Any, steps: int) -> Vector:
    return next(islice(gradient_descent(mse_objective(X, y), start, rate), steps, None))


def _one_at_a_time(X: Matrix, y: Vector, start: Vector, rate: Any, steps: int) -> Any:
    w = list(start)
    for _ in range(steps):
        for d in range(len(w)):
            w[d] -= rate * mse_gradient(X, y, w)[d]
    return w


def _never_reset(
    divisor: Formula, X: Matrix, y: Vector, w: Vector, rate: Any, steps: int
) -> Vector:
    """An accumulator that is averaged in place carries over only 1/divisor(N) of itself."""
    total = 0 * w
    for _ in range(steps):
        total = total / divisor(len(y)) + mse_gradient(X, y, w)
        w -= rate * total
    return w


def _lagging(X: Matrix, y: Vector, w: Vector, rate: Any, steps: int) -> Vector:
    before = w
    for _ in range(steps):
        before, w = w, w - rate * mse_gradient(X, y, before)
    return w


def _ascend(X: Matrix, y: Vector, w: Vector, rate: Any, steps: int) -> Vector:
    for _ in range(steps):
        w += rate * mse_gradient(X, y, w)
    return w


def _counting(taken: Formula) -> Formula:
    return lambda X, y, start, rate, steps: _descend(X, y, start, rate, taken(steps))


def _departs(step: int, actual: Any, expected: Any, *arguments: Any) -> bool:
    return bool((distance(actual, expected) > 1e-6) == (arguments[-1] >= step))


def _rate_of_one_step(actual: Vector, X: Matrix, y: Vector, start: Vector) -> Any:
    g = mse_gradient(X, y, start)
    return (start - actual) @ g / (g @ g)


def _at_scale(formula: Formula, scale: Scale, X: Any, y: Any, w: Any, rate: Any, steps: Any) -> Any:
    return formula(X, y, w, rate * scale.factor(len(y)), steps)


def _task(
    name: str,
    parameters: Sequence[str],
    returns: str,
    cases: Cases,
    at_scale: Formula,
    formula: Formula,
    slips: Slips,
    others: Sequence[Symptom | Dial],
) -> Task:
    """Each slip may come with each scale, since learners copy their gradient from any book."""
    scaled = [
        Convention(s.name, s.description, partial(at_scale, formula, s)) for s in OTHER_SCALES
    ]
    mistakes = [
        Mistake(slip + (s.name and f"; also {s.description}"), partial(at_scale, wrong, s), advice)
        for s in (UNSCALED, *OTHER_SCALES)
        for slip, wrong, advice in slips
    ]
    oracle = partial(at_scale, formula, UNSCALED)
    known = [*mistakes, *others]
    task = Task(name, parameters, returns, cases, oracle, scaled, known, keeps=("start",))
    return with_own_intercept(task)


_ASCENT = "ascent: the sign is reversed, so each step goes uphill"
_DOWNHILL = "Subtract the gradient, 2Xᵀ(Xw − y)/N."
_NEVER_RESET = "the gradient's accumulator is never reset"
_STALE = "a stale gradient: it is always taken at the start"

GRADIENT_DESCENT = _task(
    "gradient-descent",
    ("X", "y", "start", "rate", "steps"),
    "w after that many steps on the MSE",
    _descent_cases,
    _at_scale,
    _descend,
    [
        (
            "the weights are updated one at a time",
            _one_at_a_time,
            "Compute the whole gradient at the old w, and only then change w.",
        ),
        *(
            (_NEVER_RESET, partial(_never_reset, divisor), "Start each step's sum from zero.")
            for divisor in (lambda N: 1, lambda N: N, lambda N: N / 2)
        ),
        (
            _STALE,
            lambda X, y, w, rate, steps: w - steps * rate * mse_gradient(X, y, w),
            "Compute the predictions and the gradient inside the loop.",
        ),
        ("a stale gradient: it is one step old", _lagging, "Take the gradient at the latest w."),
        (_ASCENT, _ascend, _DOWNHILL),
        ("one step too many", _counting(lambda steps: steps + 1), "Check the loop's bounds."),
        (
            "one step too few",
            _counting(lambda steps: max(steps - 1, 0)),
            "Check the loop's bounds, and which w is returned.",
        ),
        (
            "only one step is taken",
            _counting(lambda steps: min(steps, 1)),
            "Is the return inside the loop, or does each step begin at the start?",
        ),
        (
            "start is ignored: it begins at zero",
            lambda X, y, w, rate, steps: _descend(X, y, 0 * w, rate, steps),
            "",
        ),
        ("w is never updated", lambda X, y, w, rate, steps: w, "Keep the result of each step."),
    ],
    [
        Dial("rate", lambda w, X, y, w0, _, k: _rate_of_one_step(w, X, y, w0) if k == 1 else None),
        *(
            Symptom(f"right at first, but it departs at step {step}", partial(_departs, step))
            for step in (2, 3, 4)
        ),
    ],
)


def _sgd_cases(random: Random) -> Iterator[Case]:
    def shuffled(N: int) -> list[int]:
        order = random.sample(range(N), N)
        return order if order != sorted(order) else order[::-1]

    settings = [_setting(random, *example) for example in data.examples(random)]
    for i, B in (0, 3), (0, 1), (0, 2), (1, 2), (1, 4), (2, 7), (2, 1), (3, 3), (4, 4), (5, 5):
        case = Case((*settings[i], shuffled(len(settings[i][0])), B))
        yield case
    yield case  # again, to see whether it shuffles by itself
    yield Case((*settings[2], shuffled(7), 10), "a batch larger than the data")
    yield Case((*settings[2], random.choices(range(7), k=7), 3), "rows drawn with replacement")
    for setting, kind in _hard_settings(random):
        yield Case((*setting, shuffled(7), 3), kind)


def _batches(order: Any, B: int) -> list[list[int]]:
    return [list(order[first : first + B]) for first in range(0, len(order), B)]


def _one_pass(
    X: Matrix,
    y: Vector,
    w: Vector,
    rate: Formula,
    order: Any,
    B: int,
    *,
    batches: Formula = _batches,
    weight: Formula = lambda n, B, N: 1,
) -> Vector:
    """SGD, with a `rate(n)` for a batch of n rows. `weight` and `batches` are open to mistakes."""
    J = mse_objective(X, y)
    for batch in batches(order, B):
        n = len(batch)
        w -= rate(n) * weight(Fraction(n), B, len(y)) * J.gradient(w, batch)
    return w


def _sgd_at_scale(
    formula: Formula, scale: Scale, X: Any, y: Any, w: Any, rate: Any, *rest: Any
) -> Any:
    return formula(X, y, w, lambda n: rate * scale.factor(n), *rest)


def _apart(moved: str, X: Matrix, y: Vector, w: Vector, rate: Formula, order: Any, B: int) -> Any:
    X = Matrix(X[n] for n in order) if moved == "X" else X
    y = Vector(y[n] for n in order) if moved == "y" else y
    return _one_pass(X, y, w, rate, range(len(y)), B)


def _stale_pass(X: Matrix, y: Vector, w: Vector, rate: Formula, order: Any, B: int) -> Vector:
    steps = (_one_pass(X, y, w, rate, batch, B) - w for batch in _batches(order, B))
    return sum(steps, w)


def _accumulating_pass(X: Matrix, y: Vector, w: Vector, rate: Formula, order: Any, B: int) -> Any:
    J, total = mse_objective(X, y), 0 * w
    for batch in _batches(order, B):
        total += len(batch) * J.gradient(w, batch)
        w -= rate(len(batch)) * total / len(batch)
    return w


def _weighted(weight: Formula) -> Formula:
    return partial(_one_pass, weight=weight)


def _batched(batches: Formula) -> Formula:
    return partial(_one_pass, batches=batches)


_OWN_SIZE = "Divide each batch's sum, once, by the number of rows in that batch."

SGD = _task(
    "sgd",
    ("X", "y", "start", "rate", "order", "batch_size"),
    "w after one pass over the row indices `order`, each step on its batch's MSE",
    _sgd_cases,
    _sgd_at_scale,
    _one_pass,
    [
        ("each example's gradient is divided by N", _weighted(lambda n, B, N: n / N), _OWN_SIZE),
        ("the batch's mean is also divided by N", _weighted(lambda n, B, N: n**0 / N), _OWN_SIZE),
        ("the batch is averaged twice", _weighted(lambda n, B, N: 1 / n), _OWN_SIZE),
        ("the batch is averaged twice", _weighted(lambda n, B, N: n**0 / B), _OWN_SIZE),
        (
            "the short last batch is divided by batch_size",
            _weighted(lambda n, B, N: n / B),
            _OWN_SIZE,
        ),
        (
            "the short last batch is dropped",
            _batched(lambda order, B: [b for b in _batches(order, B) if len(b) == B]),
            "N // batch_size batches leave some rows out.",
        ),
        (
            "the last batch is dropped",
            _batched(lambda order, B: _batches(order, B)[:-1]),
            "Check the loop's bounds.",
        ),
        *(
            ("X and y are shuffled apart", partial(_apart, moved), "Index both by the same rows.")
            for moved in "Xy"
        ),
        ("order is ignored", partial(_apart, ""), "Take the rows as `order` lists them."),
        (
            "all the data is used in each step",
            _batched(lambda order, B: [range(len(order))] * len(_batches(order, B))),
            "Take the gradient on the batch's rows only.",
        ),
        (
            "batch_size is ignored: it steps after each example",
            _batched(lambda order, B: _batches(order, 1)),
            "Average the batch's gradients, then step once.",
        ),
        (
            "only the first batch is used",
            _batched(lambda order, B: _batches(order, B)[:1]),
            "Is the return inside the loop?",
        ),
        (_STALE, _stale_pass, "Take each batch's gradient at the latest w."),
        (_NEVER_RESET, _accumulating_pass, "Start each batch's sum from zero."),
        (_ASCENT, _weighted(lambda n, B, N: -1), _DOWNHILL),
    ],
    [
        Dial(
            "rate",
            lambda w, X, y, w0, _, order, B: (
                _rate_of_one_step(w, X, y, w0) if len(y) == B else None
            ),
        )
    ],
)
