"""Rows that were recorded twice, and rows that are alike by chance."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

import cvcompanion as cvc
from cvcompanion.fitting.copies import find_copies

RNG = np.random.default_rng(0)
X, COINS = RNG.normal(size=(150, 3)), RNG.integers(2, size=150)
TWICE = RNG.permutation(300) % 150
TREE = DecisionTreeClassifier()


@pytest.mark.parametrize(
    "structure", [{}, {"groups": np.arange(300)}, {"time": np.arange(300)}], ids=list
)
def test_copies_do_not_flatter(structure):
    found = cvc.assess(TREE, X[TWICE], COINS[TWICE], rng=0, max_fits=50, **structure)
    assert found.low < 0.5 < found.high
    assert "150 of the 300 rows are copies" in str(found)


def test_compare_keeps_them_together_and_a_published_method_says_that_it_does_not():
    stump = DecisionTreeClassifier(max_depth=1)
    difference = cvc.compare(TREE, stump, X[TWICE], COINS[TWICE], rng=0, max_fits=50)
    assert difference.low < 0 < difference.high
    naive = cvc.naive_cv(TREE, X[TWICE], COINS[TWICE], rng=0)
    assert naive.estimate < 0.15
    assert "flatters" in naive.notes[0]


@pytest.mark.parametrize(
    "features",
    [
        X,
        X[:, :1],
        X.round(1),
        RNG.integers(2, size=(150, 40)),
        csr_matrix(X * (X > -1)),
        pd.DataFrame(X).assign(soil="clay", day=pd.Timestamp(0), gap=np.nan),
        pl.DataFrame(X),
        [f"document {i}" for i in range(150)],
        X.reshape(150, 3, 1),
    ],
    ids=lambda each: type(each).__name__,
)
@pytest.mark.parametrize("rows", [TWICE, np.r_[:150, :15], np.r_[:150, np.arange(200) % 10]])
def test_copies_are_found(features, rows):
    from sklearn.utils import _safe_indexing

    copies = find_copies(_safe_indexing(features, rows), COINS[rows])
    is_first = ~pd.Series(rows).duplicated()
    assert np.mean(rows[copies] == rows) > 0.98
    assert np.mean(copies[~is_first] != np.flatnonzero(~is_first)) > 0.95


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_noisy", [False, True])
def test_rows_that_repeat_by_chance_are_not_copies(seed, is_noisy):
    rng, n = np.random.default_rng(seed), 500
    party = rng.integers(2, size=(n, 1))
    for features in [
        rng.integers(2, size=(n, 3)),
        rng.integers(2, size=(n, 12)),
        rng.integers(40, size=(n, 1)),
        rng.integers(18, 90, size=(n, 2)),
        rng.poisson(0.3, size=(n, 8)),
        np.hstack([np.eye(6)[rng.integers(6, size=n)] for _ in range(4)]),
        party ^ (rng.random((n, 16)) < 0.1),
        rng.normal(size=(n, 3)) * (rng.random((n, 1)) < 0.6),
    ]:
        signal = features[:, 0] + is_noisy * rng.normal(size=n) * features[:, 0].std()
        assert find_copies(features, (signal > signal.mean()).astype(int)) is None


def test_the_one_repeat_among_the_irises_is_chance():
    assert find_copies(*load_iris(return_X_y=True)) is None
