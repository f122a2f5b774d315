"""Risk and sparsity. README.md has the questions; `pureerm homework check` marks your answers.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

from pureerm import Matrix, Vector, mse, normal_equations

STUDENT_ID = ""  # it decides your numbers in the written questions


def empirical_cost(y, predicted, costs):
    """The mean cost of the predictions. In `costs`, the row is the true label."""
    # BEGIN SOLUTION
    return sum(costs[y_n][p_n] for y_n, p_n in zip(y, predicted)) / len(y)
    # END SOLUTION


def best_threshold(x, y, thresholds, costs):
    """(t, its empirical risk) for the best rule "predict 1 when x ≥ t". The first wins a tie."""

    # BEGIN SOLUTION
    def risk(t):
        return empirical_cost(y, [int(x_n >= t) for x_n in x], costs)

    best = min(thresholds, key=risk)
    return best, risk(best)
    # END SOLUTION


def robust_line(x, y):
    """[b, w] of a line that minimises Σ|y − b − wx|."""
    # BEGIN SOLUTION
    points, lines = list(zip(x, y)), []
    for x_i, y_i in points:
        for x_j, y_j in points:
            if x_i < x_j:
                w = (y_j - y_i) / (x_j - x_i)
                lines.append([y_i - w * x_i, w])
    return min(lines, key=lambda bw: sum(abs(y_n - bw[0] - bw[1] * x_n) for x_n, y_n in points))
    # END SOLUTION


def soft_threshold(z, t):
    """S(z, t): the number z moved t towards 0, and no further than 0."""
    # BEGIN SOLUTION
    return max(z - t, 0) + min(z + t, 0)
    # END SOLUTION


def proximal_steps(X, y, lam, rate, steps):
    """w after that many steps of proximal gradient on ‖y − Xw‖² + lam·Σ|w_d|, from w = 0."""
    # BEGIN SOLUTION
    X, y, w = Matrix(X), Vector(y), Vector([0] * len(X[0]))
    for _ in range(steps):
        z = w - rate * 2 * (X.T @ (X @ w - y))
        w = Vector(soft_threshold(z_d, rate * lam) for z_d in z)
    return w
    # END SOLUTION


def coordinate_sweeps(X, y, lam, sweeps):
    """w after that many sweeps of coordinate descent on the same objective, from w = 0."""
    # BEGIN SOLUTION
    X, y, w = Matrix(X), Vector(y), [0] * len(X[0])
    for _ in range(sweeps):
        for d, c in enumerate(X.T):
            r = y - X @ Vector(w) + w[d] * c
            w[d] = soft_threshold(c @ r, lam / 2) / (c @ c)
    return w
    # END SOLUTION


def select_and_refit(X, y, X_new, y_new, lam, sweeps):
    """(weights kept, the lasso's training MSE, its new MSE, the refitted model's new MSE)."""
    # BEGIN SOLUTION
    w = coordinate_sweeps(X, y, lam, sweeps)
    kept, refitted = [d for d, w_d in enumerate(w) if w_d != 0], [0] * len(w)
    if kept:
        for d, w_d in zip(kept, normal_equations([[x[d] for d in kept] for x in X], y)):
            refitted[d] = w_d
    return len(kept), mse(X, y, w), mse(X_new, y_new, w), mse(X_new, y_new, refitted)
    # END SOLUTION


# (the true risk of "predict 1 only when x = 2", the least true risk of any rule).
true_risk_by_hand = (1.01, 0.6)  # SOLUTION

# (the best constant under the squared loss, the best under the absolute loss).
outlier_by_hand = (12.46, 7.1)  # SOLUTION

# (the lasso's w, the smallest λ that makes it 0).
lasso_by_hand = (-9 / 7, 52)  # SOLUTION

# The letters of the true claims, such as {"a", "b"}.
risk_facts = {"a", "c", "e"}  # SOLUTION


if __name__ == "__main__":
    import sys

    from pureerm import design_matrix, load_dataset

    # Your functions get arrays if you use NumPy, as they do when they are marked.
    given = sys.modules["numpy"].array if "numpy" in sys.modules else list
    X, y = load_dataset("outliers")
    print("The data is y = 1 + 2x + noise, with three outliers.")
    print("squared loss:  b = {:.2f}, w = {:.2f}".format(*normal_equations(design_matrix(X), y)))
    b, w = robust_line(given([x[0] for x in X]), given(y.tolist()))
    print(f"absolute loss: b = {b:.2f}, w = {w:.2f}")

    X, y = (given(part.tolist()) for part in load_dataset("sparse"))
    print("\n    λ  kept  training  held out  refitted")
    for lam in 0, 0.3, 1, 3, 10, 30, 100, 300:
        kept, *errors = select_and_refit(X[:12], y[:12], X[12:], y[12:], lam, 300)
        print(f"{lam:5}  {kept:4}", *(f"{error:9.3f}" for error in errors))
