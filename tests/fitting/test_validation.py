import statistics
from fractions import Fraction
from random import Random

import pytest
from fitting.reference import TINY, coefficients, ridge_floats

from pureerm import PureermError, choose_degree, choose_lambda, cross_validate, ridge_path
from pureerm.extensions.splits import k_folds


def data(N, D):
    random = Random(N)
    X = [[random.gauss(3, 1) * 10**d for d in range(D)] for _ in range(N)]
    return X, [row[0] + random.gauss(0, 1) for row in X]


def fold_errors(X, y, lam, held_out, standardise):
    train = [n for n in range(len(y)) if n not in held_out]
    if standardise:
        spreads = [statistics.pstdev(X[n][d] for n in train) for d in range(len(X[0]))]
        X = [[x / spread for x, spread in zip(row, spreads)] for row in X]
    b, *w = ridge_floats([X[n] for n in train], [y[n] for n in train], lam or TINY)
    return [(y[n] - b - sum(w_d * x for w_d, x in zip(w, X[n]))) ** 2 for n in held_out]


@pytest.mark.parametrize(("N", "D"), [(13, 2), (7, 6), (6, 8)])
@pytest.mark.parametrize(("lam", "standardise"), [(0, False), (2.5, False), (2.5, True)])
def test_cross_validation_equals_refitting_by_mpmath(N, D, lam, standardise):
    X, y = data(N, D)
    errors = [fold_errors(X, y, lam, fold, standardise) for fold in k_folds(N, 3, seed=4)]
    found = cross_validate(X, y, lam=lam, folds=3, seed=4, standardise=standardise)
    assert found.by_fold == pytest.approx(list(map(statistics.mean, errors)), rel=1e-9)
    assert found.mse == pytest.approx(sum(map(sum, errors)) / N, rel=1e-9)
    if N % 3 == 0:
        assert found.standard_error == pytest.approx(statistics.stdev(found.by_fold) / 3**0.5)


def test_a_training_set_may_hold_a_column_of_ones():
    assert cross_validate([1, 1, 1, 0], [2, 2, 2, 6], folds=4).mse == 4


@pytest.mark.parametrize(("N", "D"), [(13, 2), (4, 6)])
def test_the_ridge_path_shrinks_the_weights(N, D):
    X, y = data(N, D)
    lams = [1e-3, 1, Fraction(100, 3), 1e9]
    path = ridge_path(X, y, lams)
    assert [coefficients(fit) for fit in path] == [ridge_floats(X, y, lam) for lam in lams]
    norms = [fit.weights.norm() for fit in path]
    assert norms == sorted(norms, reverse=True)


def test_choosing_lambda_avoids_both_extremes():
    random = Random(0)
    X = [[random.gauss(0, 1) for _ in range(24)] for _ in range(30)]
    y = [sum(row) + random.gauss(0, 2) for row in X]
    best, fit, scores = choose_lambda(X, y, [0, 4, 1e6], folds=5)
    assert best == 4 and coefficients(fit) == ridge_floats(X, y, 4, digits=60)
    assert scores[0] == cross_validate(X, y, folds=5)


def test_choosing_the_degree_finds_a_cubic():
    random = Random(0)
    x = [random.uniform(-2, 2) for _ in range(40)]
    choice = choose_degree(x, [x_n**3 + random.gauss(0, 0.3) for x_n in x], [1, 2, 3, 14])
    assert choice.best == 3 and len(choice.fit.weights) == 3


def test_a_bad_lambda_is_named_by_position():
    with pytest.raises(PureermError, match=r"lams\[1\] is -1"):
        ridge_path([1, 2], [1, 2], [1, -1])
