import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression

import cvcompanion as cvc
from cvcompanion.fitting import Data
from cvcompanion.intervals.unit_variance import variance_of_mean


def grouped(values, sizes):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return values[groups], Data(None, values[groups], None, values[groups], groups=groups)


def test_equal_groups_get_the_usual_variance_and_degrees_of_freedom():
    means = np.random.default_rng(0).normal(size=12)
    assert variance_of_mean(*grouped(means, [7] * 12)) == pytest.approx(
        (means.var(ddof=1) / 12, 11)
    )


@given(st.lists(st.integers(1, 500), min_size=3, max_size=30))
def test_unequal_groups_match_the_matrix_formulas(sizes):
    means, share = np.random.default_rng(0).normal(size=len(sizes)), np.divide(sizes, sum(sizes))
    centre = np.eye(len(sizes)) - share
    form = centre.T @ np.diag(share**2 / np.diag(centre @ centre.T)) @ centre
    assert np.trace(form) == pytest.approx(share @ share), "the form is unbiased"
    expected = means @ form @ means, np.trace(form) ** 2 / np.trace(form @ form)
    assert variance_of_mean(*grouped(means, sizes)) == pytest.approx(expected)


def test_one_large_group_does_not_hide_its_own_luck():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), [400] + [10] * 39)
    n_misses = 0
    for _ in range(60):
        X = rng.normal(size=(len(groups), 1))
        y = rng.normal(size=40)[groups] + rng.normal(size=len(groups))
        found = cvc.assess(LinearRegression(), X, y, groups=groups, confidence_level=0.9, rng=rng)
        model = LinearRegression().fit(X, y)
        n_misses += not found.low < 2 + model.intercept_**2 + model.coef_[0] ** 2 < found.high
    assert n_misses <= 6


def test_a_coin_flip_on_equal_classes_is_wrong_half_of_the_time():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    found = [
        cvc.assess(LogisticRegression(), rng.normal(size=(120, 1)), y, rng=rng) for _ in range(60)
    ]
    assert np.mean([each.estimate for each in found]) == pytest.approx(0.5, abs=0.025)
