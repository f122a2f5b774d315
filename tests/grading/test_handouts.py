"""Slips as students type them, and the calls that the handouts quote."""

import re
import runpy
from functools import cache
from pathlib import Path

import pytest
from grading.submissions import lost

from pureerm.grading.assignment import load
from pureerm.grading.grader import Grader
from pureerm.verify.values import flat, rounded

EXERCISES = Path(__file__).parents[2] / "exercises"
ALGEBRA, CALCULUS = "01_linear_algebra", "02_matrix_calculus"
RIDGE, DESCENT = "04_ridge", "05_gradient_descent"

MATMUL = """def matmul(A, B):
    return [[sum(A[i][k] * B[k][j] for k in range({})) for j in range({})] for i in range(len(A))]
"""
QUADRATIC = """def quadratic_gradient(A, x):
    return numerical_gradient(lambda v: Vector(v) @ Matrix(A) @ Vector(v), x, 1e-3)
"""
SQUARES = """def squares_jacobian(A, b, x):
    return numerical_jacobian(lambda v: [z * z for z in Matrix(A) @ v + b], x, 1e-3, "numerator")
"""
WEIGHTS = """def weights_derivative(W, x, t, layout):
    by_row = lambda w, t_i: numerical_gradient(lambda v: (Vector(v) @ x - t_i) ** 2, w, 1e-3)
    like_W = Matrix(map(by_row, W, t))
    return like_W if layout == "denominator" else like_W.T
"""
RATE = """def stable_rate(x):
    p, q, r = 2 * len(x), 2 * sum(x) / len(x), 2 * sum(v * v for v in x) / len(x)
    return 2 / ((p + r) / 2 + math.sqrt(((p - r) / 2) ** 2 + q * q))
"""
SLIPS = [
    (ALGEBRA, MATMUL.format("len(B)", "len(B)"), "a column for each row of B"),
    (ALGEBRA, MATMUL.format("len(B)", "len(A)"), "a column for each row of A"),
    (ALGEBRA, MATMUL.format("len(A)", "len(B[0])"), "a term for each row of A"),
    (CALCULUS, QUADRATIC, "use the formula"),
    (CALCULUS, SQUARES, "use the formula"),
    (CALCULUS, WEIGHTS, "use the formula"),
    (DESCENT, RATE, "first entry of H"),
]


@cache
def grader_of(name):
    return Grader(load(EXERCISES / name))


@pytest.mark.parametrize("name, slip, words", SLIPS, ids=range(len(SLIPS)))
def test_a_slip_is_named(grade, name, slip, words):
    solution = (EXERCISES / name / "solution.py").read_text(encoding="utf-8")
    [(_, feedback)] = lost(grade(f"{solution}\n{slip}", by=grader_of(name))).values()
    assert words in feedback


@pytest.mark.parametrize("name", [ALGEBRA, CALCULUS, RIDGE, DESCENT])
def test_the_quoted_calls_give_the_quoted_numbers(name):
    names = runpy.run_path(str(EXERCISES / name / "solution.py"))
    names.update(X=[[0], [1], [2]], y=[1, 2, 5], g=lambda x: x[0] ** 3 + x[0] * x[1])
    handout = " ".join((EXERCISES / name / "README.md").read_text(encoding="utf-8").split())
    quoted = re.findall(
        r"`(\w+\([^`]*\))` is `?([\[(][-\d., \[\]]+[\])])", handout.replace("−", "-")
    )
    assert quoted
    for call, result in quoted:
        assert flat(rounded(eval(call, names))) == pytest.approx(flat(eval(result)), rel=2e-3), call
