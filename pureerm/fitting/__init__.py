"""What users call for an answer: the lectures' methods, with precision, scaling and statistics.

    the fits          least_squares, lasso, absolute, glm, softmax, network, unsupervised
    their results     fit, statistics; validation and held_out for choosing among them
    exact data        columns, gram, sums
    the last digit    precise, refinement, equations, dependence, design, certainty
    by descent        plan, scaling, rates, descent, squared_descent, glm_descent, tracking
    one fit's own     active_set (lasso), vertex (absolute), singular (low rank),
                      families, likelihood and separation (GLMs)

docs/precision.md explains the method.
"""
