"""Gradient descent. README.md has the questions; `pureerm homework check` marks your answers.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

import math

from pureerm import Matrix, Vector, design_matrix, mse, mse_gradient

STUDENT_ID = ""  # it decides your numbers in the written questions


def surface(x, y, bs, ws):
    """The MSE of the line b + wx, with a row for each b and a column for each w."""
    # BEGIN SOLUTION
    X = design_matrix(x)
    return [[mse(X, y, [b, w]) for w in ws] for b in bs]
    # END SOLUTION


def grid_search(J, bs, ws):
    """The [b, w] on the grid at which J(b, w) is least."""
    # BEGIN SOLUTION
    return min(([b, w] for b in bs for w in ws), key=lambda point: J(*point))
    # END SOLUTION


def random_search(J, low, high, draws):
    """The point at which J is least, among the draws stretched to the box from low to high."""
    # BEGIN SOLUTION
    points = ([a + u * (z - a) for a, z, u in zip(low, high, draw)] for draw in draws)
    return min(points, key=J)
    # END SOLUTION


def gradient_descent(X, y, start, rate, steps):
    """w after that many steps down the MSE, for X as given."""
    # BEGIN SOLUTION
    w = Vector(start)
    for _ in range(steps):
        w = w - rate * mse_gradient(X, y, w)
    return w
    # END SOLUTION


def stable_rate(x):
    """The rate below which descent on the MSE of the line b + wx converges."""
    # BEGIN SOLUTION
    X = design_matrix(x)
    (p, q), (_, r) = 2 * (X.T @ X) / len(x)
    return 2 / ((p + r) / 2 + math.hypot((p - r) / 2, q))
    # END SOLUTION


def best_rate(X, y, w):
    """The rate at which one step from w lowers the MSE the most."""
    # BEGIN SOLUTION
    g = mse_gradient(X, y, w)
    Xg = Matrix(X) @ g
    return (g @ g) / (2 * (Xg @ Xg) / len(y))
    # END SOLUTION


def steps_needed(x, y, tolerance, limit):
    """How many steps from (0, 0), at half the stable rate, bring ‖∇J‖ down to the tolerance."""
    # BEGIN SOLUTION
    X, rate, w = design_matrix(x), stable_rate(x) / 2, Vector([0, 0])
    for steps in range(limit):
        g = mse_gradient(X, y, w)
        if g.norm() <= tolerance:
            return steps
        w = w - rate * g
    return limit
    # END SOLUTION


# (b, w) after one step.
step_by_hand = (1.4, 3.2)  # SOLUTION

# (the best bias, the RMSE there).
blind_sliders = (13, 12)  # SOLUTION

# The letters of the true claims, such as {"a", "b"}.
bowl_facts = {"a", "e"}  # SOLUTION

# (the closed form, one step, the steps that cost as much, the same with 10 times the weights).
costs = (10_368_000, 48_000, 216, 10_800)  # SOLUTION


if __name__ == "__main__":
    import sys

    from pureerm import load_dataset

    # Your functions get arrays if you use NumPy, as they do when they are marked.
    given = sys.modules["numpy"].array if "numpy" in sys.modules else list
    X, y = load_dataset("cars")
    x, y = [row[0] for row in X], given(y)
    mean = sum(x) / len(x)
    spread = math.sqrt(sum((x_n - mean) ** 2 for x_n in x) / len(x))
    limit = 20_000
    print("mileage               stable rate    steps")
    for name, shift, scale in (
        ("as it is", 0, 1),
        ("less its mean", mean, 1),
        ("over its spread", 0, spread),
        ("both: standardised", mean, spread),
    ):
        z = given([(x_n - shift) / scale for x_n in x])
        steps = steps_needed(z, y, 0.01, limit)
        print(f"{name:20} {stable_rate(z):12.6f} {steps:8}", "(not converged)" * (steps == limit))
