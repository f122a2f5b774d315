"""The recipes of the shipped synthetic data sets. Run this file to write them again."""

import math
from pathlib import Path
from random import Random

from pureerm.data.generators import make_outliers, make_sine, make_sparse, poisson_draw


def cars():
    random = Random(1)
    yield "# Synthetic, not real sales. price = 22 - 0.12 mileage + normal noise of deviation 1.5."
    yield "# Mileage is in thousands of miles, and price in thousands of dollars."
    yield "mileage,price"
    for _ in range(30):
        mileage = round(random.uniform(5, 140), 1)
        yield f"{mileage},{random.gauss(22 - 0.12 * mileage, 1.5):.1f}"


def exams():
    random = Random(2)
    yield "# Synthetic, not real students. P(passed) = 1 / (1 + exp(8 - 0.5 study - 0.6 sleep))."
    yield "study,sleep,passed"
    for _ in range(80):
        study, sleep = round(random.uniform(0, 16), 1), round(random.uniform(4, 9), 1)
        passed = random.random() < 1 / (1 + math.exp(8 - 0.5 * study - 0.6 * sleep))
        yield f"{study},{sleep},{'yes' if passed else 'no'}"


def bikes():
    random = Random(3)
    yield "# Synthetic, not real counts. rentals is Poisson with mean exp(1.5 + 0.05 temperature),"
    yield "# times exp(-0.7) in rain and exp(0.3) in sun."
    yield "temperature,weather,rentals"
    effects = [("cloud", 0), ("rain", -0.7), ("sun", 0.3)]
    for _ in range(60):
        celsius, (weather, effect) = round(random.uniform(0, 30)), effects[int(3 * random.random())]
        yield f"{celsius},{weather},{poisson_draw(math.exp(1.5 + 0.05 * celsius + effect), random)}"


def sine():
    yield "# Synthetic. y = sin(2 pi x) + normal noise of deviation 0.1."
    yield from _rows("x,y", *make_sine(60))


def outliers():
    yield "# Synthetic. y = 1 + 2x + standard normal noise, with 30 added in the last three rows."
    yield from _rows("x,y", *make_outliers())


def sparse():
    yield "# Synthetic. y = 3 x1 - 2 x2 + x3 + normal noise of deviation 0.5."
    yield from _rows("x1,x2,x3,x4,x5,x6,x7,x8,y", *make_sparse(40, 8))


def _rows(header, X, y):
    yield header
    for x, y_n in zip(X, y):
        yield ",".join(f"{value:.3f}" for value in (*x, y_n))


RECIPES = {recipe.__name__: recipe for recipe in (cars, exams, bikes, sine, outliers, sparse)}

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        path = Path(__file__).parents[2] / "pureerm" / "data" / "sets" / f"{name}.csv"
        path.write_text("".join(f"{line}\n" for line in recipe()), encoding="utf-8")
