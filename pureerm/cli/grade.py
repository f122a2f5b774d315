"""`pureerm grade`: one submission, or a class."""

import argparse
import json
from pathlib import Path

from pureerm.grading.assignment import load
from pureerm.grading.grader import PUBLIC_SEED, Grader
from pureerm.grading.submission import read_submission


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignment", help="a folder, or a built-in assignment's name or number")
    parser.add_argument("submission", type=Path, help="a .py or .ipynb file")
    parser.add_argument("--json", action="store_true", help="as Gradescope's results.json")
    parser.add_argument("--seed", default=PUBLIC_SEED, help="any secret text, for unseen cases")


def run(arguments: argparse.Namespace) -> int:
    grader = Grader(load(arguments.assignment), seed=arguments.seed)
    result = grader.grade(read_submission(arguments.submission))
    print(json.dumps(result.to_json(), indent=2) if arguments.json else result)
    return 0
