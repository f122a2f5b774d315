"""Beyond linear regression. README.md has the questions; `pureerm homework check` marks them.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

import math

from pureerm import Matrix, Vector

STUDENT_ID = ""  # it decides your numbers in the written questions


def logistic_loss(X, y, w):
    """(the mean logistic loss, its gradient by w). Each y is 0 or 1."""
    raise NotImplementedError  # your code here


def poisson_gradient(X, y, hours, w):
    """The gradient by w of the mean of μ − y·log μ, where μ = hours·exp(wᵀx)."""
    raise NotImplementedError  # your code here


def softmax_gradient(X, y, W):
    """The gradient of the mean of −log p_y by W, which has a row for each class."""
    raise NotImplementedError  # your code here


def network_predict(X, W, b, v, c):
    """vᵀtanh(Wx + b) + c for each row x of X."""
    raise NotImplementedError  # your code here


def network_gradient(X, y, W, b, v, c):
    """The gradients of the network's MSE by (W, b, v, c), each in the shape of that weight."""
    raise NotImplementedError  # your code here


def fit_ratings(X, start, lam, rounds):
    """(z, f) after that many rounds from f = start. A 0 in X is a rating that is missing."""

    raise NotImplementedError  # your code here


def train_network(X, y, W, b, v, c, rate, steps):
    """[MSE at the start, MSE after each step of gradient descent, …]."""

    raise NotImplementedError  # your code here


# (the logistic probability, the factor on the Poisson μ).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   b = -0.5
#   w = 0.2
#   x = 5
links_by_hand = None

# (∂J/∂v, ∂J/∂w).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   x = [3, -2]
#   y = [34, 5]
#   w = 2
#   b = 2
#   v = 4
backprop_by_hand = None

# ([the first new centre, the second], the objective).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   x = [5, 16, 17, 12, 6]
#   centres = [0, 17]
k_means_by_hand = None

# The letters of the true claims, such as {"a", "b"}.
beyond_facts = None


if __name__ == "__main__":
    import sys
    from random import Random

    from pureerm import load_dataset

    # Your functions get arrays if you use NumPy, as they do when they are marked.
    given = sys.modules["numpy"].array if "numpy" in sys.modules else list
    X, y = load_dataset("sine")
    X, y = given([[4 * x[0] - 2] for x in X[:30]]), given(list(y[:30]))  # centred, where tanh bends
    starts = {"zeros": [[0.0] * 4] * 3, "alike": [[0.5] * 4] * 3}
    for seed in 1, 2:
        random = Random(seed)
        starts[f"random {seed}"] = [[random.gauss(0, 1) for _ in range(4)] for _ in range(3)]

    shown = 0, 10, 100, 1000
    print("MSE at step", *(f"{step:7}" for step in shown))
    for name, (w, b, v) in starts.items():
        W = given([[w_j] for w_j in w])
        curve = train_network(X, y, W, given(b), given(v), 0.0, 0.1, shown[-1])
        print(f"{name:11}", *(f"{curve[step]:7.3f}" for step in shown))
