"""The shipped data sets are what they say they are, and the generators follow their formulas."""

import math
from pathlib import Path
from statistics import correlation, fmean, stdev

import pytest
from data.synthetic_sets import RECIPES

import pureerm
from pureerm import least_squares, load_dataset
from pureerm.data.datasets import DATASETS
from pureerm.errors import InputError

SETS = Path(pureerm.__file__).parent / "data" / "sets"
GENERATORS = [name for name in pureerm.__all__ if name.startswith("make_")]


@pytest.mark.parametrize("name", DATASETS)
def test_each_loads_whole_and_says_where_it_is_from(name):
    table, text = load_dataset(name), (SETS / f"{name}.csv").read_text()
    assert table.rows == len(table.y) == sum(line[0] != "#" for line in text.splitlines()) - 1
    assert (
        (DATASETS[name].origin == "synthetic")
        == text.startswith("# Synthetic")
        == (name in RECIPES)
    )


@pytest.mark.parametrize("name", RECIPES)
def test_synthetic_sets_follow_their_recipes(name):
    assert (SETS / f"{name}.csv").read_text().splitlines() == list(RECIPES[name]())


def test_iris_is_scikit_learns():
    iris = pytest.importorskip("sklearn.datasets").load_iris()
    X, y = load_dataset("iris", target="species")
    assert (X.tolist(), list(y)) == (iris.data.tolist(), iris.target.tolist())


@pytest.mark.parametrize("name", ["boston", None, "../sets/iris"])
def test_an_unknown_name_lists_the_known(name):
    with pytest.raises(InputError, match="cars, exams, iris"):
        load_dataset(name)


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_decides(name):
    make = getattr(pureerm, name)
    assert make(seed=1) == make(seed=1) != make(seed=2)
    assert len(make(7)[0]) == len(make(7)[1]) == 7
    for options in ({"N": 0}, {"N": 2.5}, {"seed": None}):
        with pytest.raises(InputError, match=next(iter(options))):
            make(**options)


def test_without_noise_the_truth_comes_back():
    for data, truth in [
        (pureerm.make_line(intercept=-3, slope=0.5, noise=0), [-3, 0.5]),
        (pureerm.make_linear(noise=0, correlation=0.9), [1, 2, -1, 0.5]),
        (pureerm.make_sparse(30, 5, noise=0), [0, 3, -2, 1, 0, 0]),
    ]:
        fit = least_squares(*data)
        assert [fit.intercept, *fit.weights] == pytest.approx(truth, abs=1e-12)
    X, y = pureerm.make_sine(noise=0)
    assert list(y) == [math.sin(2 * math.pi * x) for [x] in X]
    X, y = pureerm.make_outliers(5, outliers=2, noise=0)
    assert [y_n - 1 - 2 * x for [x], y_n in zip(X, y)] == pytest.approx([0, 0, 0, 30, 30], abs=1e-9)


def test_distributions():
    X, y = pureerm.make_linear(4000, [0, 0], noise=3, correlation=0.5)
    assert (correlation(*X.T), stdev(X.T[0]), stdev(y)) == pytest.approx((0.5, 1, 3), rel=0.06)
    _, counts = pureerm.make_counts(4000, [0], intercept=math.log(4))
    assert (fmean(counts), stdev(counts)) == pytest.approx((4, 2), rel=0.04)
    _, labels = pureerm.make_classes(4000, [0], intercept=math.log(3))
    assert fmean(labels) == pytest.approx(0.75, abs=0.02)
    X, labels = pureerm.make_clusters(4, [[1, 2], [3, 4]], spread=0)
    assert (X.tolist(), list(labels)) == ([[1, 2], [3, 4]] * 2, [0, 1, 0, 1])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("make_line", {"noise": -1}),
        ("make_line", {"slope": math.nan}),
        ("make_outliers", {"outliers": 31}),
        ("make_sparse", {"nonzero": 21}),
        ("make_linear", {"correlation": 2}),
        ("make_linear", {"weights": []}),
        ("make_counts", {"weights": [100]}),
        ("make_clusters", {"centres": [[1, 2], [3]]}),
    ],
)
def test_bad_arguments_are_named(name, options):
    with pytest.raises(InputError, match=next(iter(options))):
        getattr(pureerm, name)(**options)
