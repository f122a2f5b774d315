"""Ways to minimise an objective. Read: closed_form, descent, batches, stopping."""

from pureerm.solvers.batches import shuffled_epochs, uniform_draws
from pureerm.solvers.closed_form import normal_equations, normal_equations_by_sums
from pureerm.solvers.descent import gradient_descent, sgd
from pureerm.solvers.stopping import Run, by_epoch, for_steps, until_converged

__all__ = [
    "Run",
    "by_epoch",
    "for_steps",
    "gradient_descent",
    "normal_equations",
    "normal_equations_by_sums",
    "sgd",
    "shuffled_epochs",
    "uniform_draws",
    "until_converged",
]
