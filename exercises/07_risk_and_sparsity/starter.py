"""Risk and sparsity. README.md has the questions; `pureerm homework check` marks your answers.

A matrix arrives as a list of rows. If you import NumPy it arrives as an array instead.
"""

from pureerm import Matrix, Vector, mse, normal_equations

STUDENT_ID = ""  # it decides your numbers in the written questions


def empirical_cost(y, predicted, costs):
    """The mean cost of the predictions. In `costs`, the row is the true label."""
    raise NotImplementedError  # your code here


def best_threshold(x, y, thresholds, costs):
    """(t, its empirical risk) for the best rule "predict 1 when x ≥ t". The first wins a tie."""

    raise NotImplementedError  # your code here


def robust_line(x, y):
    """[b, w] of a line that minimises Σ|y − b − wx|."""
    raise NotImplementedError  # your code here


def soft_threshold(z, t):
    """S(z, t): the number z moved t towards 0, and no further than 0."""
    raise NotImplementedError  # your code here


def proximal_steps(X, y, lam, rate, steps):
    """w after that many steps of proximal gradient on ‖y − Xw‖² + lam·Σ|w_d|, from w = 0."""
    raise NotImplementedError  # your code here


def coordinate_sweeps(X, y, lam, sweeps):
    """w after that many sweeps of coordinate descent on the same objective, from w = 0."""
    raise NotImplementedError  # your code here


def select_and_refit(X, y, X_new, y_new, lam, sweeps):
    """(weights kept, the lasso's training MSE, its new MSE, the refitted model's new MSE)."""
    raise NotImplementedError  # your code here


# (the true risk of "predict 1 only when x = 2", the least true risk of any rule).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   P = [[0.44, 0.02], [0.18, 0.11], [0.05, 0.2]]
#   costs = [[0, 2], [7, 0]]
true_risk_by_hand = None

# (the best constant under the squared loss, the best under the absolute loss).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   y = [2.4, 7.1, 40, 7.2, 5.6]
outlier_by_hand = None

# (the lasso's w, the smallest λ that makes it 0).
# Your numbers, if STUDENT_ID is "" (for any other, see `pureerm homework check`):
#   x = [1, 3, 2]
#   y = [-1, -5, -5]
#   lam = 16
lasso_by_hand = None

# The letters of the true claims, such as {"a", "b"}.
risk_facts = None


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
