"""Linear algebra. README.md has the questions; `pureerm homework check` marks your answers.

A vector is a list of numbers, and a matrix is a list of rows.
"""

import math

STUDENT_ID = ""  # it decides your numbers in the written questions


# BEGIN SOLUTION
def dot(u, v):
    return sum(u_k * v_k for u_k, v_k in zip(u, v))


def eliminate(rows, negligible):
    """Bring `rows` to echelon form, in place, and return the number of pivots."""
    k = 0
    for j in range(len(rows[0])):
        best = max(range(k, len(rows)), key=lambda i: abs(rows[i][j]), default=None)
        if best is None or abs(rows[best][j]) <= negligible:
            continue
        rows[k], rows[best] = rows[best], rows[k]
        for i in range(k + 1, len(rows)):
            m = rows[i][j] / rows[k][j]
            rows[i] = [a - m * p for a, p in zip(rows[i], rows[k])]
        k += 1
    return k


def beside(A, b):
    return [[*row, b_i] for row, b_i in zip(A, b)]


# END SOLUTION


def matmul(A, B):
    """The product AB: N × K times K × M is N × M."""
    # BEGIN SOLUTION
    return [[dot(row, column) for column in zip(*B)] for row in A]
    # END SOLUTION


def back_substitute(U, c):
    """The x with Ux = c, for an upper triangular U."""
    # BEGIN SOLUTION
    x = [0] * len(c)
    for i in reversed(range(len(c))):
        x[i] = (c[i] - dot(U[i][i + 1 :], x[i + 1 :])) / U[i][i]
    return x
    # END SOLUTION


def solve(A, b):
    """The x with Ax = b, by elimination with partial pivoting."""
    # BEGIN SOLUTION
    rows = beside(A, b)
    eliminate(rows, negligible=0)
    return back_substitute([row[:-1] for row in rows], [row[-1] for row in rows])
    # END SOLUTION


def rank(A):
    """The number of pivots whose size is above 1e-9."""
    # BEGIN SOLUTION
    return eliminate([list(row) for row in A], negligible=1e-9)
    # END SOLUTION


def count_solutions(A, b):
    """Whether Ax = b has "none", "one" or "many"."""
    # BEGIN SOLUTION
    if rank(beside(A, b)) > rank(A):
        return "none"
    return "one" if rank(A) == len(A[0]) else "many"
    # END SOLUTION


def signed_distances(X, w, b):
    """How far each row of X is from the hyperplane wᵀx + b = 0: positive where w points."""
    # BEGIN SOLUTION
    return [(dot(w, x) + b) / math.sqrt(dot(w, w)) for x in X]
    # END SOLUTION


def residuals_through(X, y, chosen):
    """y − ŷ on every example, for the model b + wᵀx that passes through the chosen ones."""
    # BEGIN SOLUTION
    design = [[1, *x] for x in X]
    theta = solve([design[n] for n in chosen], [y[n] for n in chosen])
    return [y_n - dot(x, theta) for x, y_n in zip(design, y)]
    # END SOLUTION


# (the multiplier, [x₀, x₁]).
elimination_by_hand = (-3 / 5, [-2, 2])  # SOLUTION

# Three answers, each "none", "one" or "many".
how_many = ("none", "many", "one")  # SOLUTION

# Three answers, each "point", "line", "plane", "half-line", "half-plane" or "half-space".
flat_shapes = ("line", "half-plane", "plane")  # SOLUTION

# (the residual, the shortest distance from the line).
two_distances = (-8, 8 / math.sqrt(26))  # SOLUTION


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
