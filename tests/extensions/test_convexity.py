import decimal
import math
import random
from fractions import Fraction as F
from itertools import combinations, islice

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pureerm.erm import mse_objective, ridge_objective
from pureerm.errors import InputError, NoAnswerError
from pureerm.extensions.convexity import (
    condition_number,
    definiteness,
    largest_stable_rate,
    mse_hessian,
    ridge_hessian,
)
from pureerm.linalg import Matrix, Vector
from pureerm.solvers import gradient_descent

DEFINITE, SEMI, NEITHER = "positive definite", "positive semi-definite", "neither"


@st.composite
def tables(draw, entries=st.integers(-3, 3)):  # noqa: B008
    D = draw(st.integers(1, 4))
    return Matrix(draw(st.lists(st.lists(entries, min_size=D, max_size=D), min_size=1, max_size=5)))


@st.composite
def symmetric(draw):
    """Often singular, and often just on the wrong side of it."""
    X = draw(tables())
    H = (X.T @ X).tolist()
    i = draw(st.integers(0, len(H) - 1))
    H[i][i] -= draw(st.sampled_from([0, 0, 1, 5]))
    return H


def by_minors(H):
    """Sylvester's criterion, with determinants by cofactors."""

    def det(A):
        minors = ([row[:j] + row[j + 1 :] for row in A[1:]] for j in range(len(A)))
        return sum((-1) ** j * A[0][j] * det(M) for j, M in enumerate(minors)) if A else 1

    subsets = [s for size in range(len(H)) for s in combinations(range(len(H)), size + 1)]
    least = min(det([[H[i][j] for j in s] for i in s]) for s in subsets)
    return DEFINITE if least > 0 else SEMI if least == 0 else NEITHER


def hilbert(n):
    return [[F(1, i + j + 1) for j in range(n)] for i in range(n)]


@given(symmetric(), st.lists(st.floats(-70, 70), min_size=4, max_size=4))
def test_definiteness_agrees_with_the_minors_in_any_units(H, exponents):
    units = [10**e for e in exponents]
    rounded = [[h * u * v for h, v in zip(row, units)] for row, u in zip(H, units)]
    assert definiteness(H) == definiteness(rounded) == by_minors(H)


@pytest.mark.parametrize(("sign", "expected"), [(1, DEFINITE), (0, SEMI), (-1, NEITHER)])
def test_exact_numbers_get_no_tolerance(sign, expected):
    assert definiteness([[F(1, 3), 1], [1, 3 + sign * F(1, 10**200)]]) == expected
    assert definiteness([[1, 10**40], [10**40, 10**80 + sign]]) == expected
    close = [[1.0, 1.0], [1.0, 1 + sign * 2.0**-52]]
    assert (definiteness(close), definiteness(close, tolerance=0)) == (SEMI, expected)


def test_a_zero_diagonal():
    assert definiteness([[0, 1e-300], [1e-300, 1]]) == NEITHER
    assert definiteness([[0.0]]) == SEMI


def test_a_redundant_column_leaves_least_squares_convex_and_ridge_strictly_so():
    draw = random.Random(0).random
    X = [[a, b, a + b] for a, b in ((draw(), 7 * draw()) for _ in range(5000))]
    assert (definiteness(mse_hessian(X)), definiteness(ridge_hessian(X, 0.01))) == (SEMI, DEFINITE)


@given(tables(), st.fractions(0, 9))
def test_the_hessians_give_the_change_in_the_gradient(X, lam):
    X, y, v = X * F(1), range(len(X)), Vector(range(1, len(X.T) + 1))
    for J, H in [
        (mse_objective(X, y), mse_hessian(X)),
        (ridge_objective(X, y, lam), ridge_hessian(X, lam)),
    ]:
        assert J.gradient(2 * v) - J.gradient(v) == H @ v


@given(tables(st.integers(-999, 999)), st.integers(-290, 290))
def test_the_largest_stable_rate_is_right_to_the_last_digit_at_any_scale(X, exponent):
    H = ridge_hessian(X, 1) * 10.0**exponent
    with mpmath.workdps(60):
        expected = float(2 / max(mpmath.eigsy(mpmath.matrix(H.tolist()), eigvals_only=True)))
    assert largest_stable_rate(H) == expected


def test_second_differences_have_known_and_crowded_eigenvalues():
    D = 100
    order = random.Random(0).sample(range(D), D)
    H = [[{0: 2, 1: -1}.get(abs(i - j), 0) for j in order] for i in order]
    angle = math.pi / (2 * D + 2)
    assert largest_stable_rate(H) == pytest.approx(0.5 / math.cos(angle) ** 2, rel=1e-15)
    assert condition_number(H) == pytest.approx(math.tan(angle) ** -2, rel=1e-14)


@pytest.mark.parametrize(("factor", "converges"), [(0.98, True), (1.02, False)])
def test_descent_converges_just_below_the_rate_and_not_above(factor, converges):
    X = [[1, 0], [1, 1], [1, 2]]
    rate = factor * largest_stable_rate(mse_hessian(X))
    w = next(islice(gradient_descent(mse_objective(X, [1, 3, 5]), [0, 0], rate), 500, None))
    assert (w - [1, 2]).norm() < 1e-6 if converges else w.norm() > 1e6


def test_rates_without_upward_curvature():
    assert largest_stable_rate([[0, 0], [0, 0]]) == math.inf
    assert largest_stable_rate([[1, 0], [0, -9]]) == 2
    with pytest.raises(NoAnswerError, match="every rate"):
        largest_stable_rate([[-1, -1], [-1, -1]])


@pytest.mark.parametrize(
    "A", [hilbert(5), hilbert(20), hilbert(7)[:3], [[1, 1.7e9 + t] for t in range(9)]]
)
def test_the_condition_number_is_right_to_the_last_digit(A):
    with mpmath.workdps(120):
        rows = [[mpmath.mpf(F(a).numerator) / F(a).denominator for a in row] for row in A]
        sigma = mpmath.svd_r(mpmath.matrix(rows), compute_uv=False)
        assert condition_number(A) == float(max(sigma) / min(sigma))


def test_extreme_condition_numbers():
    assert condition_number([[2.0**500, 0], [0, -(2.0**-500)]]) == 2.0**1000
    for A in [[0]], [[1, 2], [2, 4]], [[F(1, 3), 1], [1, 3]], [[1e300, 0], [0, 1e-300]]:
        assert condition_number(A) == math.inf


def test_the_callers_decimal_context_is_neither_used_nor_changed():
    with decimal.localcontext(decimal.Context(prec=2, traps=list(decimal.getcontext().traps))):
        assert largest_stable_rate([[2.0, 1.0], [1.0, 2.0]]) == 2 / 3
        assert definiteness([[2.0, 1.0], [1.0, 2.0]]) == DEFINITE
        assert decimal.getcontext().prec == 2


@pytest.mark.parametrize("function", [definiteness, largest_stable_rate])
@pytest.mark.parametrize(
    ("H", "message"),
    [
        ([[1, 2]], "square"),
        ([[1, 2], [3, 4]], r"H\[0\]\[1\] is 2"),
        ([[1e-200, 2e-200], [0, 1e-200]], "symmetric"),
        ([[1, math.nan], [0, 1]], r"H\[0\]\[1\] is nan"),
        ([], "empty"),
    ],
)
def test_bad_input_is_named(function, H, message):
    with pytest.raises(InputError, match=message):
        function(H)
