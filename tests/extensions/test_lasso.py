from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pureerm import LinearModel, Objective, SquaredLoss, for_steps, gradient, ridge_objective
from pureerm.errors import InputError
from pureerm.extensions.glm import LogisticLoss
from pureerm.extensions.lasso import (
    L1,
    coordinate_descent,
    lasso_objective,
    proximal_gradient,
    soft_threshold,
)

numbers = st.fractions(-5, 5, max_denominator=4)
tables = st.lists(st.lists(numbers, min_size=3, max_size=3), min_size=1, max_size=6)


def split(table):
    return [row[:2] for row in table], [row[2] for row in table]


@given(numbers, numbers.map(abs), numbers)
def test_soft_thresholding_minimises_its_objective(z, t, other):
    w = soft_threshold(z, t)
    assert (w - z) ** 2 / 2 + t * abs(w) <= (other - z) ** 2 / 2 + t * abs(other)
    assert (w == 0) == (abs(z) <= t)


@given(tables, st.lists(numbers.filter(bool), min_size=2, max_size=2), numbers.map(abs))
def test_the_gradient_matches_finite_differences_away_from_the_corners(table, w, lam):
    J, w = lasso_objective(*split(table), lam), list(map(float, w))
    assert list(J.gradient(w)) == pytest.approx(list(gradient(J.value, w)), abs=1e-6)


@given(tables, numbers.map(abs))
def test_neither_solver_ever_raises_the_objective(table, lam):
    J = lasso_objective(*split(table), lam)
    for iterates in coordinate_descent(J, [1, 1]), proximal_gradient(J, [1, 1], Fraction(1, 600)):
        history = for_steps(J, iterates, 4).history
        assert all(
            type(after) is Fraction and after <= before for before, after in pairwise(history)
        )


def test_one_step_of_each_by_hand():
    J = lasso_objective([[1, 1], [2, 0]], [Fraction(3), 4], 2)
    # ∇L(0) = (−22, −6), so a step of 1/10 reaches (2.2, 0.6), and the threshold is 0.2.
    step = for_steps(J, proximal_gradient(J, [0, 0], Fraction(1, 10)), 1)
    assert step.weights == [2, Fraction(2, 5)]
    # w₁ = (11 − 1)/5 leaves r = (1, 0), and then x₂ᵀr = 1 is just at the threshold.
    assert for_steps(J, coordinate_descent(J, [0, 0]), 1).weights == [2, 0]


def test_both_solvers_agree_on_a_mean_with_an_exempt_intercept():
    parts = {"model": LinearModel(), "loss": SquaredLoss(), "regularizer": L1([0, 1])}
    J = Objective([[1, -1], [1, 0], [1, 1]], [2, 3, 5], **parts, lam=2 / 3, scale="mean")
    for iterates in coordinate_descent(J, [0, 0]), proximal_gradient(J, [0, 0], 0.4):
        assert list(for_steps(J, iterates, 80).weights) == pytest.approx([10 / 3, 1])


def test_proximal_gradient_takes_any_smooth_loss():
    parts = {"model": LinearModel(), "loss": LogisticLoss(), "regularizer": L1()}
    J = Objective([[1, 0.1], [1, -0.1]], [1, 1], **parts, lam=0.5, scale="sum")
    w = for_steps(J, proximal_gradient(J, [1, 1], 1), 200).weights
    assert w == [pytest.approx(1.0986122886681098), 0]  # 2σ(−w) = λ at w = log 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: soft_threshold(1, -1), "t is -1"),
        (lambda: soft_threshold(float("nan"), 1), "z is nan"),
        (lambda: L1([1, -1]), "negative"),
        (lambda: L1([1, 1]).value([1]), "2 factors for 1"),
        (lambda: next(coordinate_descent(ridge_objective([1], [1], 1), [0])), "L1"),
        (lambda: next(proximal_gradient(ridge_objective([1], [1], 1), [0], 1)), "L1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
