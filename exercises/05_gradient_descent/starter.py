"""Gradient descent. README.md has the questions; `pureerm homework check` marks your answers.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

import math

from pureerm import Matrix, Vector, design_matrix, mse, mse_gradient

STUDENT_ID = ""  # it decides your numbers in the written questions


def surface(x, y, bs, ws):
    """The MSE of the line b + wx, with a row for each b and a column for each w."""
    raise NotImplementedError  # your code here


def grid_search(J, bs, ws):
    """The [b, w] on the grid at which J(b, w) is least."""
    raise NotImplementedError  # your code here


def random_search(J, low, high, draws):
    """The point at which J is least, among the draws stretched to the box from low to high."""
    raise NotImplementedError  # your code here


def gradient_descent(X, y, start, rate, steps):
    """w after that many steps down the MSE, for X as given."""
    raise NotImplementedError  # your code here


def stable_rate(x):
    """The rate below which descent on the MSE of the line b + wx converges."""
    raise NotImplementedError  # your code here


def best_rate(X, y, w):
    """The rate at which one step from w lowers the MSE the most."""
    raise NotImplementedError  # your code here


def steps_needed(x, y, tolerance, limit):
    """How many steps from (0, 0), at half the stable rate, bring ‖∇J‖ down to the tolerance."""
    raise NotImplementedError  # your code here


# (b, w) after one step.
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   x = [1, 5]
#   y = [7, 15]
#   start = [1, 2]
#   rate = 0.05
step_by_hand = None

# (the best bias, the RMSE there).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   bs = [-3, 22]
#   rmses = [20, 15]
blind_sliders = None

# The letters of the true claims, such as {"a", "b"}.
bowl_facts = None

# (the closed form, one step, the steps that cost as much, the same with 10 times the weights).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   N = 100
#   D = 240
costs = None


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
