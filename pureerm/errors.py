"""Everything that pureerm raises on purpose is a PureermError."""


class PureermError(Exception):
    """The base of all our errors. The message names the cause and the remedy."""


class InputError(PureermError, ValueError):
    """The input makes no sense as given. A command exits with status 2."""


class ShapeError(InputError):
    """The sizes of vectors or matrices do not fit together."""


class NoAnswerError(PureermError, ArithmeticError):
    """The input is valid, but there is no answer to give. A command exits with status 1."""


class SingularError(NoAnswerError):
    """A system has no unique solution, or none that floats can find."""


class ConvergenceError(NoAnswerError):
    """An iteration diverged or ran out of steps."""


class NoMinimiserError(NoAnswerError):
    """The objective keeps falling as the weights grow, so no finite weights minimise it."""
