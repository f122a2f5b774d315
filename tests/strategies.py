"""Hypothesis strategies that several test folders share."""

from fractions import Fraction

from hypothesis import strategies as st

from pureerm import Matrix, Vector

sizes = st.integers(1, 4)
seeds = st.integers(0, 2**32)
fractions = st.builds(Fraction, st.integers(-9, 9), st.integers(1, 4))
floats = st.integers(-3000, 3000).map(lambda n: n / 997)
layouts = st.sampled_from(["numerator", "denominator"])


def vectors(D, entries=fractions):
    return st.lists(entries, min_size=D, max_size=D).map(Vector)


def matrices(N, D, entries=fractions):
    return st.lists(vectors(D, entries), min_size=N, max_size=N).map(Matrix)


@st.composite
def problems(draw, entries=fractions):
    """X, y and some weights w."""
    N, D = draw(st.integers(1, 6)), draw(sizes)
    return draw(matrices(N, D, entries)), draw(vectors(N, entries)), draw(vectors(D, entries))
