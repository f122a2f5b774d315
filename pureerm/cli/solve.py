"""`pureerm solve`: worked steps on the student's own numbers."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from pureerm.errors import InputError
from pureerm.show import steps
from pureerm.show.steps.typed import MAX_CHARACTERS

_DESCENT = ["lam", "intercept", "rate", "steps", "start", "scale"]
METHODS: dict[str, tuple[Callable[..., steps.Worked], list[str]]] = {
    "elimination": (steps.solve_steps, []),
    "normal-equations": (steps.normal_equation_steps, ["lam", "intercept"]),
    "gd": (steps.gradient_descent_steps, _DESCENT),
    "sgd": (steps.sgd_steps, [*_DESCENT, "order", "batch_size", "seed"]),
}
EXAMPLES = """examples:
  pureerm solve "2 1; 1 3" "5 5"
  pureerm solve "2x + y = 5; x + 3y = 5" --latex
  pureerm solve "1 2 3" "2 3 5" --method normal-equations --intercept
  pureerm solve "1 0; 1 2" "1 5" --method gd --rate 0.1 --steps 2
  pureerm solve data.csv --method sgd --rate 1/20 --order "3 1 2"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    # Or argparse would take "-1/2" and "-x+y=1" for options.
    parser._negative_number_matcher = re.compile(r"-[\d.]|-[^-].*=")
    add = parser.add_argument
    add("A", help='A or X: rows like "2 1; 1 3", equations, a file, or - for standard input')
    add("b", nargs="?", help="b or y (default: the last column of the first argument)")
    add("--method", choices=METHODS, default="elimination", help="default: elimination")
    add("--latex", action="store_true", help="write LaTeX")
    add = parser.add_argument_group("normal-equations, gd and sgd").add_argument
    add("--intercept", action="store_true", default=None, help="add a column of ones to X")
    add("--ridge", dest="lam", help="add LAM times the squared weights to the objective")
    add = parser.add_argument_group("gd and sgd").add_argument
    add("--rate", metavar="R", help="the learning rate")
    add("--steps", metavar="K", type=int, help="default: 3")
    add("--start", metavar="W", help="the first weights (default: zeros)")
    add("--scale", choices=["mean", "sum"], help="of the losses (default: mean; with --ridge, sum)")
    add = parser.add_argument_group("sgd").add_argument
    add("--order", help='the examples to take, numbered from 1, like "3 1 2" (default: in turn)')
    add("--batch-size", metavar="B", type=int, help="default: 1")
    add("--seed", metavar="S", type=int, help="shuffle the examples")


def run(arguments: argparse.Namespace) -> int:
    work, allowed = METHODS[arguments.method]
    given = {name: getattr(arguments, name) for name in METHODS["sgd"][1]}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in allowed:
            methods = " or ".join(method for method in METHODS if name in METHODS[method][1])
            flag = "ridge" if name == "lam" else name.replace("_", "-")
            raise InputError(f"--{flag} needs --method {methods}.")
    if "rate" in allowed and "rate" not in options:
        raise InputError("descent needs a learning rate. Give one, such as --rate 0.1.")
    worked = work(_source(arguments.A), arguments.b and _source(arguments.b), **options)
    print(worked.latex() if arguments.latex else worked)
    return 1 if getattr(worked.answer, "size", None) == 0 else 0


def _source(argument: str) -> str | Path:
    """Typed numbers, or the file that holds them."""
    if argument == "-":
        return sys.stdin.buffer.read(MAX_CHARACTERS + 1).decode("utf-8-sig", "replace")
    is_numbers = re.fullmatch(r"[-\d./ ]+", argument)  # even if a file has that name
    is_file = os.path.exists(argument) or re.search(r"\w\.[A-Za-z]{2,4}$", argument)
    return Path(argument) if is_file and not is_numbers else argument
