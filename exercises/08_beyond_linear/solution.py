"""Beyond linear regression. README.md has the questions; `pureerm homework check` marks them.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

import math

from pureerm import Matrix, Vector

STUDENT_ID = ""  # it decides your numbers in the written questions


def logistic_loss(X, y, w):
    """(the mean logistic loss, its gradient by w). Each y is 0 or 1."""
    # BEGIN SOLUTION
    X = Matrix(X)
    p = Vector(1 / (1 + math.exp(-s)) for s in X @ Vector(w))
    losses = [-math.log(p_n if y_n else 1 - p_n) for p_n, y_n in zip(p, y)]
    return sum(losses) / len(y), X.T @ (p - Vector(y)) / len(y)
    # END SOLUTION


def poisson_gradient(X, y, hours, w):
    """The gradient by w of the mean of μ − y·log μ, where μ = hours·exp(wᵀx)."""
    # BEGIN SOLUTION
    X = Matrix(X)
    mu = Vector(t * math.exp(s) for t, s in zip(hours, X @ Vector(w)))
    return X.T @ (mu - Vector(y)) / len(y)
    # END SOLUTION


def softmax_gradient(X, y, W):
    """The gradient of the mean of −log p_y by W, which has a row for each class."""
    # BEGIN SOLUTION
    X, W, errors = Matrix(X), Matrix(W), []
    for x, y_n in zip(X, y):
        scores = W @ x
        powers = [math.exp(s - max(scores)) for s in scores]
        errors.append([power / sum(powers) - (k == y_n) for k, power in enumerate(powers)])
    return Matrix(errors).T @ X / len(y)
    # END SOLUTION


def network_predict(X, W, b, v, c):
    """vᵀtanh(Wx + b) + c for each row x of X."""
    # BEGIN SOLUTION
    W, b, v = Matrix(W), Vector(b), Vector(v)
    return [v @ Vector(map(math.tanh, W @ x + b)) + c for x in Matrix(X)]
    # END SOLUTION


def network_gradient(X, y, W, b, v, c):
    """The gradients of the network's MSE by (W, b, v, c), each in the shape of that weight."""
    # BEGIN SOLUTION
    X, W, b, v = Matrix(X), Matrix(W), Vector(b), Vector(v)
    hidden = Matrix([map(math.tanh, W @ x + b) for x in X])
    e = Vector(2 * (v @ h + c - y_n) / len(y) for h, y_n in zip(hidden, y))
    delta = Matrix(
        [e_n * v_j * (1 - h_j**2) for v_j, h_j in zip(v, h)] for e_n, h in zip(e, hidden)
    )
    return delta.T @ X, [sum(column) for column in delta.T], hidden.T @ e, sum(e)
    # END SOLUTION


def fit_ratings(X, start, lam, rounds):
    """(z, f) after that many rounds from f = start. A 0 in X is a rating that is missing."""

    # BEGIN SOLUTION
    def best(ratings, others):
        seen = [(rating, other) for rating, other in zip(ratings, others) if rating]
        return sum(r * u for r, u in seen) / (sum(u * u for _, u in seen) + lam)

    f = start
    for _ in range(rounds):
        z = [best(row, f) for row in X]
        f = [best(column, z) for column in zip(*X)]
    return z, f
    # END SOLUTION


def train_network(X, y, W, b, v, c, rate, steps):
    """[MSE at the start, MSE after each step of gradient descent, …]."""

    # BEGIN SOLUTION
    def error(weights):
        r = Vector(y) - Vector(network_predict(X, *weights))
        return r @ r / len(y)

    weights = Matrix(W), Vector(b), Vector(v), c
    curve = [error(weights)]
    for _ in range(steps):
        dW, db, dv, dc = network_gradient(X, y, *weights)
        weights = [
            u - rate * du for u, du in zip(weights, (Matrix(dW), Vector(db), Vector(dv), dc))
        ]
        curve.append(error(weights))
    return curve
    # END SOLUTION


# (the logistic probability, the factor on the Poisson μ).
links_by_hand = (0.622, 1.49)  # SOLUTION

# (∂J/∂v, ∂J/∂w).
backprop_by_hand = (-16, -24)  # SOLUTION

# ([the first new centre, the second], the objective).
k_means_by_hand = ([5.5, 15], 14.5)  # SOLUTION

# The letters of the true claims, such as {"a", "b"}.
beyond_facts = {"a", "d", "f"}  # SOLUTION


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
