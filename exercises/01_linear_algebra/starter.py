"""Linear algebra. README.md has the questions; `pureerm homework check` marks your answers.

A vector is a list of numbers, and a matrix is a list of rows.
"""

import math

STUDENT_ID = ""  # it decides your numbers in the written questions


def matmul(A, B):
    """The product AB: N × K times K × M is N × M."""
    raise NotImplementedError  # your code here


def back_substitute(U, c):
    """The x with Ux = c, for an upper triangular U."""
    raise NotImplementedError  # your code here


def solve(A, b):
    """The x with Ax = b, by elimination with partial pivoting."""
    raise NotImplementedError  # your code here


def rank(A):
    """The number of pivots whose size is above 1e-9."""
    raise NotImplementedError  # your code here


def count_solutions(A, b):
    """Whether Ax = b has "none", "one" or "many"."""
    raise NotImplementedError  # your code here


def signed_distances(X, w, b):
    """How far each row of X is from the hyperplane wᵀx + b = 0: positive where w points."""
    raise NotImplementedError  # your code here


def residuals_through(X, y, chosen):
    """y − ŷ on every example, for the model b + wᵀx that passes through the chosen ones."""
    raise NotImplementedError  # your code here


# (the multiplier, [x₀, x₁]).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   A = [[3, 5], [-5, 2]]
#   b = [4, 14]
elimination_by_hand = None

# Three answers, each "none", "one" or "many".
how_many = None

# Three answers, each "point", "line", "plane", "half-line", "half-plane" or "half-space".
flat_shapes = None

# (the residual, the shortest distance from the line).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   w = 5
#   b = 3
#   x = 5
#   y = 20
two_distances = None


if __name__ == "__main__":
    from pureerm import load_dataset

    X, y = load_dataset("cars")
    cars = sorted(zip(X.tolist(), y))
    X, y = [x for x, _ in cars], [price for _, price in cars]
    print("Lines through all 30 cars:", count_solutions([[1, *x] for x in X], y))
    print("mileages of the pair   cars above the line   largest miss")
    for i, j in (0, 29), (7, 22), (0, 10), (14, 15), (27, 28):
        r = residuals_through(X, y, [i, j])
        above, miss = sum(r_n > 1e-9 for r_n in r), max(map(abs, r))
        print(f"{X[i][0]:12.1f} {X[j][0]:7.1f} {above:21} {miss:14.1f}")
