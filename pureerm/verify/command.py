"""Run any program as the candidate, once for all cases: see docs/verify-programs.md."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from queue import Empty, Queue
from typing import IO, Any

from pureerm.errors import InputError
from pureerm.verify.process import START_UP, Patience, Process, too_slow
from pureerm.verify.suite import Outcome, Suite
from pureerm.verify.values import flat, is_finite, shape

MAX_LINE = 1 << 20  # bytes
MAX_MESSAGE = 1500  # bytes, from the end of stderr
READY = Outcome(called=False)  # not a result: the program has started up


def request(suite: Suite) -> str:
    """The text that the program reads."""
    lines = []
    for case in suite.cases:
        lines.append(f"case {len(case.arguments)}")
        lines += map(_argument, suite.task.parameters, case.arguments)
    return "\n".join(lines) + "\n"


def run_command(
    command: str | Sequence[str], suite: Suite, *, patience: Patience, megabytes: int
) -> list[Outcome]:
    """A string goes to the shell. The first line gets longer, for the program to start up."""
    text, replies, stderr = request(suite).encode(), Queue[Outcome | None](), bytearray()
    process = Process(command, shell=isinstance(command, str), stderr=subprocess.PIPE)
    popen, outcomes = process.popen, list[Outcome]()

    def write() -> None:
        assert popen.stdin
        with popen.stdin:
            popen.stdin.write(text)

    def read() -> None:
        assert popen.stdout
        for outcome in islice(_replies(popen.stdout), len(suite.cases) + 1):
            replies.put(outcome)
        replies.put(None)

    def listen() -> None:
        assert popen.stderr
        while line := popen.stderr.readline(MAX_LINE):
            stderr[:] = (stderr + line)[-MAX_MESSAGE:]

    try:
        if sys.platform == "linux":
            import resource

            with suppress(OSError, ValueError):
                resource.prlimit(popen.pid, resource.RLIMIT_DATA, (megabytes << 20,) * 2)
        _, _, listener = map(process.in_background, (write, read, listen))
        limit = START_UP * patience.seconds
        while len(outcomes) < len(suite.cases):
            asked = time.monotonic()
            try:
                reply = replies.get(timeout=limit)
            except Empty:
                return [*outcomes, Outcome(error=too_slow(limit), stopped=True)]
            if reply is None:
                error = f'{process.ending()} before it printed a line "result …" for this case'
                listener.join(0.2)
                message = f"{error}\n{stderr.decode(errors='replace')}".strip()
                return [*outcomes, Outcome(error=message, stopped=True, called=bool(outcomes))]
            if reply is not READY:
                outcomes.append(reply)
                patience.answered_in(time.monotonic() - asked)
            limit = patience.seconds
        return outcomes
    finally:
        process.end()


def _argument(name: str, value: Any) -> str:
    size = shape(value)
    if size is None or len(size) > 2 or not is_finite(value):
        raise InputError(f"{name} is not a number, vector or matrix, so only Python can take it.")
    kind = ("number", "vector", "matrix")[len(size)]
    if kind == "vector" and name == "order":
        kind = "indices"
    numbers = (x if type(x) is int else float(x) for x in flat(value))
    return " ".join(map(str, (name, kind, *size, *numbers)))


def _replies(stream: IO[bytes]) -> Iterator[Outcome]:
    """Any other line is the program's own business."""
    is_starting = True
    while line := stream.readline(MAX_LINE):
        word, *rest = line.decode("utf-8-sig", "replace").split(maxsplit=1) or [""]
        text = "".join(rest).strip()
        if word == "error":
            yield Outcome(error=text[:MAX_MESSAGE] or "it reported an error")
        elif word == "result":
            yield _result(text)
        elif (word, text) == ("pureerm", "ready") and is_starting:
            is_starting = False
            yield READY


def _result(text: str) -> Outcome:
    """
    >>> _result("1 2; 3 NA").value, _result("0.5").value
    ([[1.0, 2.0], [3.0, nan]], [0.5])
    """
    try:
        rows = [[float("nan" if x == "NA" else x) for x in row.split()] for row in text.split(";")]
    except ValueError:
        return Outcome(error=f"its result is not numbers with spaces between them: {text[:200]}")
    return Outcome(rows if len(rows) > 1 else rows[0])
