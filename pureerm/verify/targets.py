"""From what a user types, such as fit.py:ridge, to a candidate in another process."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from pureerm.errors import InputError
from pureerm.verify.checks import Run
from pureerm.verify.command import run_command
from pureerm.verify.process import Patience
from pureerm.verify.runner import Child
from pureerm.verify.suite import Outcome, Suite

HERE = Path(__file__).resolve().parent
IMPORT_SECONDS = 60

# Each is followed by the candidate's file and the function's name.
ADAPTERS = {
    ".r": ("Rscript", "--vanilla", str(HERE / "adapters" / "adapter.R")),
    ".m": (
        "octave",
        "--no-gui",
        "--norc",
        "--no-history",
        "-q",
        str(HERE / "adapters" / "adapter.m"),
    ),
}


def split_target(target: str) -> tuple[str, str]:
    """
    >>> split_target("C:/work/fit.py:Model.fit"), split_target("C:/work/fit.m")
    (('C:/work/fit.py', 'Model.fit'), ('C:/work/fit.m', ''))
    """
    place, colon, name = target.rpartition(":")
    is_path = not colon or "/" in name or "\\" in name
    return (target, "") if is_path else (place.rstrip(":"), name)


def patience_for(seconds: float | None) -> Patience:
    """A stated limit holds as it is. By default, an endless loop has its verdict in two seconds."""
    return Patience(seconds) if seconds else Patience(1.5, most=15)


@contextmanager
def opened(
    target: str,
    *,
    seconds: float | None,
    megabytes: int,
    convention: str = "default",
    inputs: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[Run]:
    """A way to run `target` on a suite. A file that cannot be loaded gives errors as outcomes."""
    (place, name), patience = split_target(target), patience_for(seconds)
    path, suffix = Path(place), Path(place).suffix.lower()
    is_module = suffix not in (".py", *ADAPTERS) and all(map(str.isidentifier, place.split(".")))
    if suffix in ADAPTERS:
        if settings or inputs:
            raise InputError("settings and inputs apply only to Python. Leave them out.")
        program, *options = ADAPTERS[suffix]
        if not shutil.which(program):
            raise InputError(f"{program} is not on the PATH. Install it, or use --command.")
        command = [program, *options, str(path.resolve()), name or path.stem]
        run = partial(run_command, command, patience=patience, megabytes=megabytes)
        yield run if path.is_file() else _failing(f"there is no file {place}")
        return
    if not all(map(str.isidentifier, name.split("."))) or not (is_module or suffix == ".py"):
        raise InputError(
            f"{target} names no function. Write FILE.py:FUNCTION, MODULE:NAME, FILE.R:FUNCTION "
            "or FILE.m, or run any other program with --command."
        )
    try:
        source = None if is_module else decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        yield _failing(f"cannot read {place}: {getattr(error, 'strerror', None) or error}")
        return
    with Child(
        source,
        place if is_module else os.path.abspath(path),
        load_seconds=patience.seconds,
        import_seconds=IMPORT_SECONDS,
        megabytes=megabytes,
        strict=True,
        folder=os.getcwd() if is_module else os.path.dirname(os.path.abspath(path)),
        setup=(HERE / "estimators.py").read_text(encoding="utf-8"),
    ) as child:
        wrap = f"wrap = lambda f: as_function(f, {dict(settings or {})}, {convention!r})"
        yield lambda suite: child.run(
            name, suite.cases, patience=patience, inputs=inputs, before=wrap
        )


def _failing(message: str) -> Run:
    def run(suite: Suite) -> list[Outcome]:
        return [Outcome(error=message, stopped=True, called=False)]

    return run
