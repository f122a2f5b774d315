import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import floats, fractions, problems

from pureerm import (
    L2,
    LinearModel,
    Objective,
    PureermError,
    SquaredLoss,
    design_matrix,
    feature_matrix,
    gradient,
    mse,
    mse_expanded,
    mse_gradient,
    mse_objective,
    polynomial_features,
    residuals,
    ridge_objective,
    rmse,
    zeros,
)

X, y, w = [[1, 0], [1, 2], [1, 3]], [1, 2, 7], [1, 1]
scales = st.sampled_from(["sum", "mean"])


def objective(X, y, scale, lam, loss=None):
    loss = loss or SquaredLoss()
    return Objective(X, y, model=LinearModel(), loss=loss, scale=scale, regularizer=L2(), lam=lam)


def test_design_matrix_starts_with_ones():
    assert design_matrix([[2, 3], [4, 5]]) == [[1, 2, 3], [1, 4, 5]]


def test_nonlinear_features_by_hand():
    assert polynomial_features([[2, 3]], 2) == [[2, 4, 3, 9]]
    assert feature_matrix(lambda x: [1, abs(x)], [-2, 3]) == [[1, 2], [1, 3]]


def test_squared_error_by_hand():
    assert residuals(X, y, w) == [0, -1, 3]
    assert mse(X, y, w) == 10 / 3 and rmse(X, y, w) == pytest.approx(math.sqrt(10 / 3))
    assert mse_gradient(X, y, w) == [-4 / 3, -14 / 3]


def test_regularised_risk_by_hand():
    assert ridge_objective(X, y, 3).value(w) == 10 + 3 * 2
    assert objective(X, y, "mean", 3).value(w) == 10 / 3 + 3 * 2
    assert ridge_objective(X, y, 3).value(w, [2]) == 9 + 2
    assert ridge_objective(X, y, 3).value(w, [1, 2]) == 10 + 4
    assert mse_objective(X, y).gradient(w, [1, 2]) == [-2, -7]


@given(problems())
def test_the_expansion_and_its_gradient(problem):
    X, y, w = problem
    assert mse_expanded(X, y, w) == mse(X, y, w) == mse_objective(X, y).value(w)
    assert mse_gradient(X, y, w) == gradient(lambda v: mse(X, y, v), w)


@given(problems(), scales, fractions.map(abs), st.data())
def test_the_chain_rule_equals_finite_differences(problem, scale, lam, data):
    X, y, w = problem
    J = objective(X, y, scale, lam)
    batch = data.draw(st.none() | st.lists(st.integers(0, len(y) - 1), min_size=1, max_size=4))
    assert J.gradient(w, batch) == gradient(lambda v: J.value(v, batch), w)


@given(problems(), scales, fractions.map(abs))
def test_per_example_objectives_make_up_the_whole(problem, scale, lam):
    X, y, w = problem
    J, N = objective(X, y, scale, lam), len(y)
    share = Fraction(1, N if scale == "mean" else 1)
    assert share * sum(J.value(w, [n]) for n in range(N)) == J.value(w)
    assert share * sum((J.gradient(w, [n]) for n in range(N)), zeros(len(w))) == J.gradient(w)


def test_whole_numbers_with_a_fraction_for_lambda_stay_exact():
    assert objective(X, y, "mean", Fraction(1, 7)).value(w) == Fraction(10, 3) + Fraction(2, 7)


@given(problems(floats))
def test_a_loss_of_the_users_own(problem):
    class LogCosh:
        def value(self, y, prediction):
            return math.log(math.cosh(prediction - y))

        def derivative(self, y, prediction):
            return math.tanh(prediction - y)

    X, y, w = problem
    J = objective(X, y, "sum", 0.5, LogCosh())
    assert list(J.gradient(w)) == pytest.approx(list(gradient(J.value, w)), abs=1e-9)


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: mse_objective(X, y).value(w, [3]), "from 0 to 2"),
        (lambda: mse_objective(X, y).value(w, [-1]), "from 0 to 2"),
        (lambda: mse_objective(X, y).gradient(w, []), "from 0 to 2"),
        (lambda: objective(X, y, "half", 0), "sum"),
        (lambda: ridge_objective(X, y, -1), "lam is -1"),
        (
            lambda: Objective(X, y, model=LinearModel(), loss=SquaredLoss(), scale="sum", lam=1),
            "L2",
        ),
        (lambda: polynomial_features([2], 10**6), "limit is 50"),
        (lambda: polynomial_features([1e200], 2), "too large"),
    ],
)
def test_misuse_is_named(compute, message):
    with pytest.raises(PureermError, match=message):
        compute()
