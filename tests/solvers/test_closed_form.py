from fractions import Fraction

import pytest
from fitting.reference import ridge_floats
from hypothesis import given
from strategies import floats, fractions, problems

from pureerm import normal_equations, normal_equations_by_sums, ridge_objective
from pureerm.errors import SingularError

both = pytest.mark.parametrize("formula", [normal_equations, normal_equations_by_sums])


@both
def test_least_squares_by_hand(formula):
    assert formula([[1, 1], [1, 2], [1, 3]], [Fraction(2), 3, 5]) == [Fraction(1, 3), 1.5]


@both
@given(problems(), fractions.filter(bool).map(abs))
def test_the_ridge_gradient_is_zero_there(formula, problem, lam):
    X, y, _ = problem
    assert not any(ridge_objective(X, y, lam).gradient(formula(X, y, lam)))


@both
@given(problems(floats))
def test_floats_match_mpmath(formula, problem):
    X, y, _ = problem
    expected = ridge_floats(X, y, 0.5, intercept=False, digits=50)[1:]
    assert list(formula(X, y, 0.5)) == pytest.approx(expected, abs=1e-12)


@both
def test_dependent_columns_have_no_single_solution(formula):
    with pytest.raises(SingularError, match="least_squares"):
        formula([[1, 2], [2, 4], [3, 6]], [1, 2, 4])
