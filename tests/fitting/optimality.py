"""The optimality conditions of the lasso, absolute loss and GLMs in mpmath, and awkward data."""

import json
import math
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import mpmath
from fitting.reference import design, exact, nearest
from hypothesis import strategies as st

COLUMNS = {
    "normal": lambda r, n: r.gauss(0, 1),
    "whole": lambda r, n: r.randint(-2, 2),
    "indicator": lambda r, n: int(r.random() < 0.4),
    "tenths": lambda r, n: r.randint(0, 9) / 10,
    "timestamp": lambda r, n: 1_750_000_000_000 + r.randint(0, 1000),
    "dollars": lambda r, n: r.lognormvariate(12, 2),
    "tiny": lambda r, n: r.gauss(0, 1) * 1e-170,
    "huge": lambda r, n: r.gauss(0, 1) * 1e170,
    "leverage": lambda r, n: r.gauss(0, 1) * (1e12 if n == 0 else 1),
}
LAMBDAS = [1e-300, 1e-30, 1e-8, 0.01, 1, 2, 30, 1e12, 1e300]


def awkward_table(random, N, D, *, dependent=True):
    """Columns in all sorts of units. Some may be constant, or exact multiples of others."""
    columns = []
    for _ in range(D):
        if dependent and columns and random.random() < 0.2:
            factor = random.choice([1, -1, 2])
            columns.append([factor * x for x in random.choice(columns)])
        elif dependent and random.random() < 0.05:
            columns.append([random.choice([0, 7])] * N)
        else:
            draw = COLUMNS[random.choice(list(COLUMNS))]
            columns.append([draw(random, n) for n in range(N)])
    return [list(row) for row in zip(*([3] * N if set(x) == {1} else x for x in columns))]


def awkward_targets(random, N):
    draw = COLUMNS[random.choice(list(COLUMNS))]
    return [draw(random, n) for n in range(N)]


randoms = st.randoms(use_true_random=True)  # Hypothesis chooses the seed


def hard_cases(*models):
    cases = json.loads((Path(__file__).parents[1] / "hard-cases.json").read_text())
    return [case for case in cases if case["model"] in models]


def lasso_with_signs(X, y, lam, signs, intercept=True):
    """(b, w) with these signs that zeroes the gradient. It fails unless that is a minimiser."""
    with mpmath.workdps(2200):
        A, y, lam = design(X, intercept), mpmath.matrix([exact(v) for v in y]), exact(lam)
        s = [0] * intercept + list(signs)
        used = [j for j in range(A.cols) if s[j] or j < intercept]
        w = mpmath.zeros(A.cols, 1)
        if used:
            G, c = A.T * A, A.T * y
            G = mpmath.matrix([[G[j, k] for k in used] for j in used])
            for j, w_j in zip(used, mpmath.lu_solve(G, [c[j] - lam * s[j] / 2 for j in used])):
                w[j] = w_j
        g = 2 * A.T * (y - A * w)
        for j in range(intercept, A.cols):
            assert w[j] * s[j] >= 0, f"weight {j} has the wrong sign"
            assert abs(g[j]) <= lam * (1 + exact(10) ** -400), f"weight {j} should not be zero"
        return [0.0] * (not intercept) + [nearest(w_j) for w_j in w]


def least_absolute_sum(X, y, intercept=True):
    """The least Σ|r| over every fit that passes through some of the rows, in Fractions."""
    rows = [[Fraction(v) for v in [1] * intercept + [*x, y_n]] for x, y_n in zip(X, y)]
    best = sum(abs(row[-1]) for row in rows)
    for chosen in (c for k in range(len(rows[0])) for c in combinations(range(len(rows)), k)):
        left = rows
        for n in chosen:  # taking row n out of all the rows leaves the residuals in the last column
            j = next((j for j, a in enumerate(left[n][:-1]) if a), None)
            if j is not None:
                pivot = left[n]
                left = [[a - row[j] / pivot[j] * p for a, p in zip(row, pivot)] for row in left]
        best = min(best, sum(abs(row[-1]) for row in left))
    return best


def glm_by_mpmath(model, X, y, lam, start, intercept=True, digits=2500):
    """Newton's method from `start`, a (b, w) for each block, until the gradient vanishes.

    A λ far below every other number picks the least norm.
    """
    with mpmath.workdps(digits):
        A, K, tiny = design(X, intercept), len(start), exact(10) ** -(digits // 2)
        P = A.cols
        w = mpmath.matrix([exact(w_j) for block in start for w_j in block[not intercept :]])
        penalty = ([tiny] * intercept + [exact(lam) + tiny] * (P - intercept)) * K
        if model != "softmax" and intercept:
            penalty[0] = 0
        for _ in range(30):
            g = mpmath.matrix([2 * p * w_j for p, w_j in zip(penalty, w)])
            H = 2 * mpmath.diag(penalty)
            for x, y_n in zip(A.tolist(), y):
                powers = [mpmath.exp(mpmath.fdot(x, w[k * P : (k + 1) * P])) for k in range(K)]
                total = {"poisson": 1, "logistic": 1 + powers[0], "softmax": sum(powers)}[model]
                p = [power / total for power in powers]
                for i in range(K * P):
                    k = i // P
                    g[i] += (p[k] - exact(y_n == k if model == "softmax" else y_n)) * x[i % P]
                    for j in range(K * P):
                        c = p[k] * ((k == j // P) - p[j // P] * (model != "poisson"))
                        H[i, j] += c * x[i % P] * x[j % P]
            step = mpmath.lu_solve(H, g)
            w -= step
            if mpmath.norm(step, math.inf) < exact(10) ** -(digits // 4):
                floor = exact(10) ** -(digits // 5)
                found = [nearest(w_j) if abs(w_j) > floor else 0.0 for w_j in w]
                return [[0.0] * (not intercept) + found[k * P : (k + 1) * P] for k in range(K)]
    raise AssertionError("the start is not near a minimiser")


def has_direction(free, fixed):
    """Whether some d has aᵀd ≥ 0 for each free row, not all zero, and aᵀd = 0 for the fixed ones.

    By Fourier–Motzkin elimination, which is exact, and fast enough for a few small rows.
    """
    total = [sum(column) for column in zip(*free)]
    loose = [*free, *fixed, *([-a for a in row] for row in fixed)]
    rows = {(*map(Fraction, row), 0) for row in loose} | {(*map(Fraction, total), 1)}
    for j in range(len(total)):
        ups, downs = [r for r in rows if r[j] > 0], [r for r in rows if r[j] < 0]
        sums = [[a / u[j] - b / d[j] for a, b in zip(u, d)] for u in ups for d in downs]
        rows = {r for r in rows if not r[j]}
        rows |= {tuple(a / max(map(abs, r)) for a in r) for r in sums if any(r)}
    return bool(free) and all(row[-1] <= 0 for row in rows)
