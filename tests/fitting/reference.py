"""Least squares and ridge by mpmath, with none of our code."""

from fractions import Fraction

import mpmath


def exact(x):
    x = Fraction(x)
    return mpmath.mpf(x.numerator) / x.denominator


def nearest(x):
    """An mpf as the nearest float. Our inputs leave nothing but a true zero below 1e-600."""
    return (
        float(Fraction(*mpmath.libmp.to_rational(x._mpf_))) if abs(x) > exact(10) ** -600 else 0.0
    )


def design(X, intercept):
    return mpmath.matrix([[1] * intercept + [exact(x) for x in row] for row in X])


def ridge_by_mpmath(X, y, lam=0, intercept=True, weights=None, digits=2500):
    """(b, w₁, …) as mpf. For the minimum norm, take λ → 0: `lam=TINY`."""
    with mpmath.workdps(digits):
        A = design(X, intercept)
        AtS = A.T * mpmath.diag([exact(s) for s in weights or [1] * len(y)])
        penalty = mpmath.diag([0] * intercept + [exact(lam)] * len(X[0]))
        solution = mpmath.lu_solve(AtS * A + penalty, AtS * mpmath.matrix([exact(v) for v in y]))
        return [mpmath.mpf(0)] * (not intercept) + list(solution)


def ridge_floats(*arguments, **options):
    return [nearest(x) for x in ridge_by_mpmath(*arguments, **options)]


TINY = Fraction(1, 10**1200)


def coefficients(fit):
    return [fit.intercept, *fit.weights]
