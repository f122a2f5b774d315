import math
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pureerm import Matrix, PureermError, check_gradient, check_jacobian


def single(x):
    return struct.unpack("f", struct.pack("f", x))[0]


SMOOTH = {
    "large": (lambda t: 1e8 * t * t, lambda t: 2e8 * t, [1, 0.3, 1e-20, 1e9]),
    "small": (lambda t: 1e-8 * t * t, lambda t: 2e-8 * t, [1, 0.3]),
    "offset in f": (lambda t: 1e12 + t * t, lambda t: 2 * t, [1, 0.3]),
    "offset in x": (lambda t: (t - 1e9) ** 2, lambda t: 2 * (t - 1e9), [1e9 + 1, 0]),
    "cancelled offset": (lambda t: (1e8 + math.sin(t)) - 1e8, math.cos, [1, 0.3]),
    "a term in steps": (lambda t: t + ((1e8 + t) - 1e8), lambda t: 2, [1, 0.3]),
    "far out": (math.sin, math.cos, [1e6, 1e12]),
    "edge at 0": (math.log, lambda t: 1 / t, [1e-3, 1e-9, 1e-100, 1e100]),
    "edge at 1": (lambda t: math.log(1 - t), lambda t: -1 / (1 - t), [0.999, 1 - 1e-9]),
    "complex beyond the edge": (lambda t: t**0.5, lambda t: 0.5 / t**0.5, [1e-12]),
    "overflow nearby": (math.exp, math.exp, [700, -700]),
    "near a kink": (abs, lambda t: math.copysign(1, t), [1e-3, -1e-9]),
    "float32": (lambda t: single(math.exp(single(t))), math.exp, [1, 0.3, 5]),
    "ripple": (lambda t: t + math.sin(1e3 * t) / 1e3, lambda t: 1 + math.cos(1e3 * t), [0.3]),
}


@pytest.mark.parametrize("name", SMOOTH)
def test_the_right_slope_passes_and_a_wrong_one_fails(name):
    f, slope, points = SMOOTH[name]
    for x in points:
        assert check_gradient(f, slope, x).verdict == "correct"
        assert check_gradient(f, -slope(x), x).diagnosis == "the sign is reversed"
        assert check_gradient(f, 1.1 * slope(x), x).verdict == "wrong"


@pytest.mark.parametrize(
    ("f", "x", "why"),
    [
        (abs, 0, "kink"),
        (lambda t: max(t, 0), 0, "kink"),
        (lambda t: abs(t - 1) + t * t + 5, 1, "kink"),
        (math.floor, 1, "jump"),
        (math.sqrt, 0, "both sides"),
        (lambda t: 1e20 + t * t, 1, "rounding"),
    ],
)
def test_undecided_whatever_is_claimed(f, x, why):
    for claim in 0, 0.5, 2:
        report = check_gradient(f, claim, x)
        assert report.verdict == "undecided" and not report
        assert why in report.diagnosis


def test_a_slope_lost_in_an_inner_sum_is_not_held_against_the_claim():
    report = check_gradient(lambda t: math.log(1 + math.exp(t)), math.exp, -50)
    assert report.verdict == "undecided"
    assert check_gradient(lambda t: (1e15 + math.sin(t)) - 1e15, math.cos, 1).verdict == "undecided"


def test_a_wide_step_is_not_trusted_over_a_ripple():
    assert check_gradient(math.sin, 0, 1e9).verdict == "wrong"
    assert check_gradient(lambda t: t + math.sin(1e3 * t) / 1e3, 1, 0.3).verdict == "wrong"


@pytest.mark.parametrize(
    ("f", "x"),
    [(lambda t: t * t, 0), (math.cos, 0), (lambda t: t**6, 0), (lambda t: max(t, 0), -0.001)],
)
def test_a_slope_of_zero_is_decided(f, x):
    assert check_gradient(f, 0, x).verdict == "correct"
    assert check_gradient(f, 0.01, x).verdict == "wrong"


@given(
    st.lists(st.floats(0.1, 3), min_size=2, max_size=4),
    st.integers(-12, 12),
    st.sampled_from([-1, 2, 0.5, 1.01, 7]),
)
def test_units_decide_nothing(x, exponent, factor):
    unit = 10.0**exponent

    def f(v):
        return unit * math.log(sum(map(math.exp, v)))

    def grad(v):
        return [unit * math.exp(v_i) / sum(map(math.exp, v)) for v_i in v]

    assert check_gradient(f, grad, x)
    assert check_gradient(f, lambda v: [factor * g for g in grad(v)], x).verdict == "wrong"


@pytest.mark.parametrize(
    ("claim", "diagnosis"),
    [
        ([1, 2, 3], "the result is off by a factor 1/2"),
        ([-6, -12, -18], "the sign is reversed, and the result is off by a factor 3"),
        ([6, 4, 2], "the right entries in the wrong order"),
        ([2, -4, 6], "the wrong sign in 1 of 3 entries: [1]"),
        ([2, 5, math.nan], "a wrong value in 2 of 3 entries: [1], [2]"),
        ([2, 4], "the wrong shape: a vector of 2 entries, where shape (3,) is expected"),
    ],
)
def test_the_mistake_is_named(claim, diagnosis):
    assert check_gradient(lambda x: x @ x, lambda x: claim, [1, 2, 3]).diagnosis == diagnosis


def test_a_wrong_entry_beside_a_kink_is_still_wrong():
    report = check_gradient(lambda x: abs(x[0]) + x[1], [0, 2], [0, 1])
    assert [entry.position for entry in report.wrong] == [(1,)]
    assert [entry.position for entry in report.undecided] == [(0,)]


def test_a_rough_claim_is_told_its_tolerance():
    assert "tolerance of 0.0001" in repr(check_gradient(math.exp, 1.00005, 0))
    assert check_gradient(math.exp, 1.00005, 0, tolerance=1e-4)


@pytest.mark.parametrize("rows", [[[1, 2], [3, 4]], [[1, 2], [3, 4], [5, 7]]])
def test_the_other_layout_is_named(rows):
    A = Matrix(rows)
    assert check_jacobian(lambda x: A @ x, A, [1, 2])
    assert check_jacobian(lambda x: A @ x, A.T, [1, 2], layout="denominator")
    assert "other layout" in check_jacobian(lambda x: A @ x, A.T, [1, 2]).diagnosis
    assert (
        "other layout" in check_jacobian(lambda x: A @ x, A, [1, 2], layout="denominator").diagnosis
    )


def test_a_jacobian_with_zeros():
    def squares(x):
        return [x_i**2 for x_i in x]

    assert check_jacobian(squares, [[14, 0, 0], [0, 6, 0], [0, 0, 10]], [7, 3, 5])
    report = check_jacobian(squares, [[14, 0, 1], [0, 6, 0], [0, 0, 10]], [7, 3, 5])
    assert report.diagnosis.endswith("[0, 2]")


def test_x_may_be_a_matrix():
    assert check_gradient(
        lambda W: W[0][0] * W[1][2], [[6, 0, 0], [0, 0, 1]], [[1, 2, 3], [4, 5, 6]]
    )


def test_changing_x_is_noted_and_does_no_harm():
    def grad(x):
        x[0] *= 2
        return x

    x = [3.0]
    report = check_gradient(lambda x: x[0] ** 2, grad, x)
    assert report and "changes its argument" in report.notes[0]
    assert x == [3.0]


def test_numpy_functions_work_from_arrays_and_from_lists():
    np = pytest.importorskip("numpy")
    for x in [1, 2], np.array([1, 2]), np.array([[1.0], [2.0]], dtype="float32"):
        assert check_gradient(lambda x: np.sum(x**3), lambda x: 3 * x**2, x)
    assert check_gradient(lambda x: np.log(x).sum(), lambda x: 1 / x, np.array([1e-9, 0.2]))


def test_rounding_in_a_right_gradient_at_the_minimum_is_not_a_mistake():
    np = pytest.importorskip("numpy")
    random = np.random.default_rng(0)
    for _ in range(40):
        X = random.normal(size=(20, 3)) * 10.0 ** random.integers(-3, 4, 3) + 1e4
        y = random.normal(size=20)
        report = check_gradient(
            lambda w, X=X, y=y: np.sum((X @ w - y) ** 2),
            lambda w, X=X, y=y: 2 * (X.T @ X @ w - X.T @ y),
            np.linalg.lstsq(X, y, rcond=None)[0],
        )
        assert report.verdict != "wrong"


@pytest.mark.parametrize(
    ("f", "grad", "x", "message"),
    [
        (sum, [1], [], "x is empty"),
        (sum, [1, 1], [1, math.nan], r"x\[1\]"),
        (sum, [1, 1], "12", "x is"),
        (sum, [1], None, "x is None"),
        (sum, [1], [[1, 2], [3]], r"x\[1\] has 1"),
        (3, [1], [1], "f must be a function"),
        (list, [1, 1], [1, 2], "use check_jacobian"),
        (lambda x: None, [1], [1], "f gives None"),
        (lambda x: math.log(x[0]), [1], [-1], "domain"),
        (sum, lambda x: None, [1], "grad gives None"),
        (sum, lambda x, y: x, [1], "grad cannot be called"),
    ],
)
def test_bad_input_names_its_cause(f, grad, x, message):
    with pytest.raises(PureermError, match=message):
        check_gradient(f, grad, x)


def test_the_other_layout_is_named_together_with_a_second_mistake():
    report = check_jacobian(lambda x: [x[0], x[1], 3 * x[0]], [[-1, 0, -3], [0, -1, 0]], [1, 2])
    assert report.diagnosis == "it is transposed: the other layout; also the sign is reversed"


@pytest.mark.parametrize(
    ("offset", "size", "k"), [(586837246.0, 3e-7, 8630), (54611.0, 5e-11, 4216)]
)
def test_a_ripple_in_the_last_digits_does_not_refute_its_own_slope(offset, size, k):
    slope = size * k * math.cos(k * 1e-4)
    report = check_gradient(lambda t: offset + size * math.sin(k * t), slope, 1e-4)
    assert report.verdict == "undecided"
