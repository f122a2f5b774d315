"""One line on a terminal that says how a long run is going."""

import sys
import time

from pureerm.linalg import Scalar

DELAY, INTERVAL = 1.0, 0.1  # seconds before the first line, and between lines


class Progress:
    """Silent unless stderr is a terminal. Leaving the `with` block wipes the line."""

    def __init__(self) -> None:
        self._is_wanted = sys.stderr is not None and sys.stderr.isatty()
        self._due, self._width = time.monotonic() + DELAY, 0

    def show(self, text: str) -> None:
        if self._is_wanted and (now := time.monotonic()) >= self._due:
            print("\r" + text.ljust(self._width), end="", file=sys.stderr, flush=True)
            self._due, self._width = now + INTERVAL, len(text)

    def __call__(self, steps: int, objective: Scalar) -> None:
        """What a fit calls after each pass over the data."""
        if self._is_wanted:
            self.show(f"fitting: step {steps:,}, objective {float(objective):.8g}")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
