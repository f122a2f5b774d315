import math
from random import Random

import pytest
from fitting.optimality import has_direction, randoms
from hypothesis import given, settings
from hypothesis import strategies as st

from pureerm import logistic_regression, poisson_regression, softmax_regression
from pureerm.errors import NoMinimiserError


def is_refused(fit, *arguments, **options):
    try:
        fit(*arguments, **options)
    except NoMinimiserError:
        return True
    return False


def small_table(random, intercept, D=2):
    X = [[2 * random.randint(-1, 2) for _ in range(D)] for _ in range(random.randint(1, 7))]
    return X, [[1] * intercept + x for x in X]


@settings(max_examples=150)
@given(randoms, st.booleans())
def test_logistic_regression_refuses_exactly_the_separable(random, intercept):
    X, A = small_table(random, intercept)
    y = [random.randint(0, 1) for _ in X]
    margins = [[a * (2 * y_n - 1) for a in row] for row, y_n in zip(A, y)]
    assert is_refused(logistic_regression, X, y, intercept=intercept) == has_direction(margins, [])


@settings(max_examples=150)
@given(randoms, st.booleans())
def test_poisson_regression_refuses_exactly_the_separable(random, intercept):
    X, A = small_table(random, intercept)
    y = [random.choice([0, 0, 1, 4]) for _ in X]
    zeros = [[-a for a in row] for row, y_n in zip(A, y) if not y_n]
    others = [row for row, y_n in zip(A, y) if y_n]
    assert is_refused(poisson_regression, X, y, intercept=intercept) == has_direction(zeros, others)


@given(randoms)
def test_softmax_regression_refuses_exactly_the_separable(random):
    x, y = [random.randint(0, 2) * 2 for _ in range(6)], [0, 1, 2, 0, 1, 2]
    margins = [
        [a * ((k == y_n) - (k == other)) for k in (1, 2) for a in (1, x_n)]
        for x_n, y_n in zip(x, y)
        for other in {0, 1, 2} - {y_n}
    ]
    assert is_refused(softmax_regression, x, y) == has_direction(margins, [])


@pytest.mark.parametrize("overlap", [1e-12, 1e-100, 1e-300])
def test_the_slightest_overlap_gives_a_minimiser(overlap):
    # The two outer rows pull with 2e⁻ʷ, and the two inner ones with half their distance.
    (w,) = logistic_regression([-1, 0, overlap, 1], [0, 1, 0, 1]).weights
    assert w == pytest.approx(math.log(4 / overlap), rel=1e-11)
    assert is_refused(logistic_regression, [-1, 0, -overlap, 1], [0, 1, 0, 1])


@pytest.mark.parametrize("method", ["newton", "gd", "sgd"])
def test_complete_separation_is_explained(method):
    with pytest.raises(NoMinimiserError, match=r"separate the classes completely.*lam=1"):
        logistic_regression(
            [1_750_000_000 + n for n in range(6)], [0, 0, 0, 1, 1, 1], method=method
        )


def test_one_rare_category_in_a_long_table_is_named():
    random = Random(0)
    X = [[random.gauss(0, 1), random.gauss(0, 1), int(n < 2)] for n in range(600)]
    y = [0, 0] + [random.randint(0, 1) for _ in X[2:]]
    with pytest.raises(NoMinimiserError, match=r"column 'x3' .* in part.* 2 of the 600 rows"):
        logistic_regression(X, y)
    with pytest.raises(NoMinimiserError, match=r"column 'x3' .* zero counts \(2 of 600 rows\)"):
        poisson_regression(X, y)
    assert -3 < poisson_regression(X, y, 1).weights[2] < 0


@pytest.mark.parametrize("fit", [logistic_regression, poisson_regression])
def test_no_penalty_helps_an_intercept_that_runs_off(fit):
    with pytest.raises(NoMinimiserError, match="does not help"):
        fit([1, 2, 3], [0, 0, 0], 1)
    assert fit([1, 2, 3], [0, 0, 0], 1, intercept=False).weights[0] < 0


@pytest.mark.parametrize("fit", [logistic_regression, poisson_regression])
def test_rounding_of_typed_decimals_does_not_hide_separation(fit):
    for total in range(4, 30):  # three rows on the line x₁ + x₂ = total/10, and two zeros beyond it
        X = [[k / 10, (total - k) / 10] for k in (1, 2, 3)] + [[0.1, 4.0], [0.3, 4.0]]
        assert is_refused(fit, X, [1, int(fit is poisson_regression), 1, 0, 0])
