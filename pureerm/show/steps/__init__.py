"""Worked steps in exact fractions, to hold against a derivation by hand."""

from pureerm.show.steps.descent import gradient_descent_steps, sgd_steps
from pureerm.show.steps.systems import normal_equation_steps, solve_steps
from pureerm.show.steps.worked import Worked

__all__ = ["Worked", "gradient_descent_steps", "normal_equation_steps", "sgd_steps", "solve_steps"]
