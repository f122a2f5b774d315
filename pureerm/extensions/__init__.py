"""Where the lectures point onward: the same objective with another model, loss or regularizer."""
