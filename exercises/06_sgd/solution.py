"""SGD. README.md has the questions; `pureerm homework check` marks your answers.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

from pureerm import Vector, mse

STUDENT_ID = ""  # it decides your numbers in the written questions


def example_gradient(x, y, w):
    """The gradient of (y − wᵀx)² with respect to w, for one row x and one number y."""
    # BEGIN SOLUTION
    x, w = Vector(x), Vector(w)
    return 2 * (w @ x - y) * x
    # END SOLUTION


def sgd_on_draws(X, y, start, rate, draws):
    """w after one step on each of the rows that `draws` lists, in turn."""
    # BEGIN SOLUTION
    w = Vector(start)
    for i in draws:
        w = w - rate * example_gradient(X[i], y[i], w)
    return w
    # END SOLUTION


def batch_gradient(X, y, w, batch):
    """The mean of the gradients of the rows that `batch` lists."""
    # BEGIN SOLUTION
    gradients = [example_gradient(X[i], y[i], w) for i in batch]
    return Vector(sum(column) for column in zip(*gradients)) / len(batch)
    # END SOLUTION


def minibatch_epoch(X, y, start, rate, order, batch_size):
    """w after one step on each batch of `order`. The last batch may be short."""
    # BEGIN SOLUTION
    w = Vector(start)
    for first in range(0, len(order), batch_size):
        w = w - rate * batch_gradient(X, y, w, order[first : first + batch_size])
    return w
    # END SOLUTION


def averaged_sgd(X, y, start, rate, draws, skip):
    """The mean of the weights after each step of SGD, without the first `skip` of them."""
    # BEGIN SOLUTION
    w, path = start, []
    for i in draws:
        w = sgd_on_draws(X, y, w, rate, [i])
        path.append(w)
    return [sum(column) / len(column) for column in zip(*path[skip:])]
    # END SOLUTION


def learning_curve(X, y, start, rate, orders, batch_size, decay):
    """[MSE at the start, MSE after each epoch, …]. Epoch e = 0, 1, … uses rate / (1 + decay·e)."""
    # BEGIN SOLUTION
    w, curve = start, [mse(X, y, start)]
    for e, order in enumerate(orders):
        w = minibatch_epoch(X, y, w, rate / (1 + decay * e), order, batch_size)
        curve.append(mse(X, y, w))
    return curve
    # END SOLUTION


# (w after the two steps of SGD, w after the one step on the batch).
steps_by_hand = (4.36, 5.2)  # SOLUTION

# (the bias that reaches the floor, the rate that lands on it).
one_example = (9, 1 / 20)  # SOLUTION

# (steps of gradient descent, of SGD, of minibatch SGD, rows in the last batch).
counting_steps = (8, 4520, 144, 21)  # SOLUTION

# The letters of the true claims, such as {"a", "b"}.
sgd_facts = {"a", "d", "f"}  # SOLUTION


if __name__ == "__main__":
    import sys
    from random import Random

    from pureerm import design_matrix, make_linear, normal_equations

    # Your functions get arrays if you use NumPy, as they do when they are marked.
    given = sys.modules["numpy"].array if "numpy" in sys.modules else list
    X, y = make_linear(100, [2, -1], intercept=3, noise=1)
    X, start, rate, random = design_matrix(X), [0.0, 0.0, 0.0], 0.03, Random(0)
    orders = [random.sample(range(100), 100) for _ in range(200)]
    least = mse(X, y, normal_equations(X, y))
    X, y = given(X.tolist()), given(y.tolist())

    ways = {"GD": (100, 0), "B = 10": (10, 0), "SGD": (1, 0), "decaying": (1, 1)}
    curves = [
        learning_curve(X, y, given(start), rate, given(orders), *way) for way in ways.values()
    ]
    print(f"The closed form's MSE is {least:.4f}. Above that by:")
    print("epochs", *(f"{name:>10}" for name in [*ways, "averaged"]))
    for E in 1, 2, 5, 10, 20, 50, 100, 200:
        draws = given([i for order in orders[:E] for i in order])
        averaged = mse(X, y, averaged_sgd(X, y, given(start), rate, draws, len(draws) // 2))
        print(f"{E:6}", *(f"{J - least:10.1e}" for J in [*(c[E] for c in curves), averaged]))
