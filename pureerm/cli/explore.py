"""`pureerm explore`: the slider demos, in a window."""

import argparse
import os

from pureerm.data.datasets import DATASETS, load_dataset
from pureerm.data.table import read_table
from pureerm.data.text import printable
from pureerm.errors import InputError
from pureerm.show.sliders import explore


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file", metavar="FILE", nargs="?", help="a table as for `pureerm fit`, or a data set's name"
    )
    add("--target", metavar="COL", help="y: a name, or a position from 1")
    add("--feature", "--features", metavar="COL", help="x, if the table has several columns left")
    add("--blind", action="store_true", help="show the RMSE alone, until Reveal is pressed")
    add("--rate", metavar="R", type=float, help="the first learning rate, for x as it is")
    add(
        "--seed",
        metavar="S",
        type=int,
        default=0,
        help="for SGD's order, and --blind's secret line",
    )


def run(arguments: argparse.Namespace) -> int:
    file, feature = arguments.file, arguments.feature
    options = {"blind": arguments.blind, "rate": arguments.rate, "seed": arguments.seed}
    if file is None:
        if arguments.target or feature:
            raise InputError("--target and --feature choose columns of a table. Give its FILE.")
        explore(**options)
        return 0
    read = load_dataset if file.lower() in DATASETS and not os.path.isfile(file) else read_table
    table = read(file, target=arguments.target, features=feature and [feature])
    if len(table.names) != 1:
        raise InputError(
            "a line has one feature of numbers. Choose it with --feature; now there are "
            f"{len(table.names)}: {printable(', '.join(table.names[:20]))}."
        )
    print(table, flush=True)
    explore(*table.exact, target=table.target, **options)
    return 0
