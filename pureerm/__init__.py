"""Empirical risk minimisation and linear regression in pure Python, right to the last digit."""

from pureerm.calculus import gradient, hessian, jacobian
from pureerm.erm import *
from pureerm.errors import PureermError
from pureerm.linalg import *
from pureerm.solvers import *

__version__ = "0.1.0"
