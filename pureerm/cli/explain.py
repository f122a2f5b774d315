"""`pureerm explain`: from a slide to its code."""

import argparse

from pureerm.show.topics import explain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topic",
        metavar="TOPIC",
        nargs="*",
        help="such as ridge, jacobian or sgd, or a slide's title (default: list the topics)",
    )


def run(arguments: argparse.Namespace) -> int:
    print(explain(" ".join(arguments.topic) or None))
    return 0
