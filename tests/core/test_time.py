"""Periods, gaps, and a model's own cross-validation under groups and time."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit

import cvcompanion as cvc
from cvcompanion.simulation import DriftingFarms
from tests.core.test_assess import DAYS, ROWS, X, Y, few_refits, spy  # noqa: F401


@pytest.mark.parametrize("n_extra", [1, 5, 60, 150])
@pytest.mark.parametrize("day", [-1, 1.5, 4])
def test_no_small_period_decides_the_answer(n_extra, day):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000 + n_extra, 1))
    y = 1.5 * x[:, 0] + rng.logistic(size=len(x)) > 0
    x[2000:], y[2000:] = 3 + rng.random((n_extra, 1)), True  # rows that no model gets wrong
    days = np.r_[np.arange(2000) // 500, np.full(n_extra, day)]
    without, found = (
        cvc.assess(LogisticRegression(), x[:n], y[:n], time=days[:n]) for n in (2000, None)
    )
    assert found.estimate == pytest.approx(without.estimate, abs=0.02 + n_extra / 600)
    assert found.low < without.estimate < found.high
    assert "as expected in the conditions of the next period" in str(found)


@pytest.mark.parametrize("structure", [{"time": DAYS}, {"groups": DAYS}, {}], ids=list)
@pytest.mark.parametrize(
    ("model", "loss"),
    [
        (StackingRegressor([("a", Ridge()), ("b", RidgeCV())], cv=3), None),
        (StackingClassifier([("a", LogisticRegression())], cv=2), "brier"),
        (CalibratedClassifierCV(LogisticRegression(), ensemble=False, cv=2), "brier"),
    ],
)
def test_stacks_and_calibrators(model, loss, structure):
    found = cvc.assess(model, X, Y > 0 if loss else Y, loss=loss, rng=0, **structure)
    assert found.low < (0.2 if loss else 1.1) < found.high


@pytest.mark.parametrize("structure", [{"time": np.arange(60)}, {"groups": np.arange(60) // 2}])
def test_an_inner_time_series_split_keeps_its_gap(spy, structure):  # noqa: F811
    model, seen = spy
    search = GridSearchCV(model, {"guess": [0]}, cv=TimeSeriesSplit(2, gap=5))
    cvc.assess(search, ROWS, Y, rng=0, **structure)
    inner = [pair for number, pair in enumerate(seen) if number % 3 < 2]
    assert min(test.min() - train.max() for train, test in inner) > 5


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.parametrize(
    ("time", "gap"),
    [
        (DAYS, 2),
        (pd.Timestamp("2024-03-20") + pd.to_timedelta(DAYS, "D"), "2 days"),
        ((pd.Timestamp("2024-03-20") + pd.to_timedelta(DAYS, "D")).date, pd.Timedelta(days=2)),
    ],
)
def test_a_gap_is_left_before_every_test(spy, search, time, gap):  # noqa: F811
    model, seen = spy
    model = GridSearchCV(model, {"guess": [0]}, cv=2) if search else model
    cvc.assess(model, ROWS, Y, time=time, gap=gap)
    assert {DAYS[test].min() - DAYS[train].max() for train, test in seen} == {3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gap": 2}, "needs time"),
        ({"time": DAYS, "gap": "2 days"}, "must be a number"),
        ({"time": pd.to_datetime(DAYS, unit="D"), "gap": "3m"}, "such as '7 days'"),
        ({"time": DAYS, "gap": -1}, "from 0 up"),
        ({"time": DAYS, "gap": 99}, "no rows to train on"),
        ({"time": pd.to_datetime(DAYS, unit="D"), "gap": 2}, "such as '7 days'"),
    ],
)
def test_unusable_gaps(options, message):
    with pytest.raises(cvc.InputError, match=message):
        cvc.assess(Ridge(), X, Y, **options)


def test_r_squared_through_time_is_neither_pulled_down_nor_vast():
    steady = DriftingFarms(20, 10, step_sd=0, loss="r2")
    study = cvc.coverage_study(steady, [cvc.assess], n_simulations=200, confidence_level=0.9, rng=0)
    assert study.above.sum() <= stats.binom.isf(0.005, 200, 0.05)
    assert study.low.min() > -100
