from fractions import Fraction
from itertools import pairwise

import pytest
from fitting.optimality import least_absolute_sum, randoms
from hypothesis import given

from pureerm import gradient
from pureerm.errors import ConvergenceError, InputError, SingularError
from pureerm.extensions.absolute import absolute_objective, simplex


def general_position(random, N, D):
    table = [[Fraction(random.randint(-(10**6), 10**6)) for _ in range(D + 1)] for _ in range(N)]
    return [row[:-1] for row in table], [row[-1] for row in table]


@given(randoms)
def test_the_gradient_matches_finite_differences_away_from_the_corners(random):
    X = [[random.uniform(-1, 1) for _ in range(2)] for _ in range(5)]
    J = absolute_objective(X, [random.choice([-9, 9]) for _ in X])
    w = [random.uniform(-1, 1), random.uniform(-1, 1)]
    assert list(J.gradient(w)) == pytest.approx(list(gradient(J.value, w)), abs=1e-8)


@given(randoms)
def test_the_walk_goes_down_to_the_best_of_all_vertices(random):
    X, y = general_position(random, 7, random.randint(1, 3))
    history = list(map(absolute_objective(X, y).value, simplex(X, y)))
    assert all(after <= before for before, after in pairwise(history))
    assert history[-1] == least_absolute_sum(X, y, intercept=False)


def test_a_tie_that_sends_the_walk_round_is_reported():
    with pytest.raises(ConvergenceError, match="least_absolute_deviations"):
        list(simplex([[1]] * 5, [1, 1, 1, 5, 5]))


def test_dependent_columns_and_bad_numbers_are_refused():
    with pytest.raises(SingularError, match="dependent"):
        list(simplex([[1, 2], [2, 4], [4, 8]], [1, 3, 4]))
    with pytest.raises(InputError, match=r"y\[1\]"):
        list(simplex([[1], [2]], [1, None]))
