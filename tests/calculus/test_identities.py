import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import fractions, layouts, matrices, sizes, vectors

from pureerm import PureermError, derivative
from pureerm.calculus import identities


@given(st.data(), sizes, sizes, fractions, layouts)
def test_every_identity_equals_finite_differences(data, D, N, t, layout):
    u, v = data.draw(vectors(D)), data.draw(vectors(D))
    A, B = data.draw(matrices(D, D)), data.draw(matrices(N, D))
    S = A + A.T
    table = [
        (identities.d_self, (v,), lambda v: v),
        (identities.d_scaled, (t, v), lambda v: t * v),
        (identities.d_dot, (u,), lambda v: u @ v),
        (identities.d_dot, (u,), lambda v: v @ u),
        (identities.d_squared_norm, (v,), lambda v: v @ v),
        (identities.d_quadratic_form, (A, v), lambda v: v @ A @ v),
        (identities.d_symmetric_form, (S, v), lambda v: v @ S @ v),
        (identities.d_matrix_vector, (B,), lambda v: B @ v),
        (identities.d_vector_matrix, (B.T,), lambda v: v @ B.T),
    ]
    for identity, arguments, f in table:
        assert identity(*arguments, layout=layout) == derivative(f, v, layout=layout)


def test_the_symmetric_rule_refuses_other_matrices():
    with pytest.raises(PureermError, match="not symmetric"):
        identities.d_symmetric_form([[1, 2], [3, 4]], [1, 1], layout="numerator")
