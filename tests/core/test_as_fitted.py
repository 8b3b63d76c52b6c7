"""The model that is assessed is the one that scikit-learn's own `fit` returns."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import cvcompanion as cvc
from cvcompanion.fitting.lasso_logistic import logistic_regression

COLUMNS = {
    "unix seconds": lambda rng, n: 1.7e9 + rng.integers(0, 3e7, n),
    "yyyymmdd": lambda rng, n: 20240000 + 100 * rng.integers(1, 13, n) + rng.integers(1, 29, n),
    "price": lambda rng, n: rng.lognormal(12.5, 0.5, n).round(),
    "year": lambda rng, n: rng.integers(1950, 2025, n),
    "age": lambda rng, n: rng.integers(18, 90, n),
    "rate": lambda rng, n: rng.beta(2, 5000, n),
    "flag": lambda rng, n: rng.random(n) < 0.1,
    "postcode": lambda rng, n: rng.choice(rng.integers(10_000, 99_999, 8), n),
}
DEFAULTS = [
    LinearRegression(),
    Ridge(),
    Lasso(0.05),
    ElasticNet(0.05),
    LogisticRegression(),
    logistic_regression(l1_ratio=1, random_state=0),
    LogisticRegression(solver="liblinear"),
]


def table(rng, columns, n=300):
    useful = rng.normal(size=(n, 3))
    X = np.column_stack([useful, *(COLUMNS[name](rng, n) for name in columns)])
    return X, 2 * useful.sum(axis=1) + rng.logistic(size=n)


@pytest.mark.parametrize("model", DEFAULTS, ids=str)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 2**32 - 1),
    st.lists(st.sampled_from(list(COLUMNS)), max_size=3),
    st.sampled_from([np.float64, np.float32]),
    st.booleans(),
)
def test_default_refits_on_columns_as_people_have_them(model, seed, columns, dtype, scaled):
    X, y = table(np.random.default_rng(seed), columns)
    X, folds = X.astype(dtype), PredefinedSplit(np.arange(300) // 60)
    model = make_pipeline(StandardScaler(), model) if scaled else model
    y, loss, method = (
        (y > 0, "brier", "predict_proba") if is_classifier(model) else (y, None, "predict")
    )
    with warnings.catch_warnings(action="ignore"):
        predicted = cross_val_predict(model, X, y, cv=folds, method=method).reshape(300, -1)[:, -1]
        found = cvc.naive_cv(model, X, y, loss=loss, folds=folds)
    assert found.estimate == pytest.approx(np.mean((y - predicted) ** 2), rel=0.01)


@pytest.mark.parametrize("column", ["unix seconds", "yyyymmdd"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_stalled_solver_is_assessed_as_it_is_and_named(column):
    X, y = table(np.random.default_rng(0), [column], n=20_300)
    y, model = y > 0, LogisticRegression()
    true_error = 1 - clone(model).fit(X[:300], y[:300]).score(X[300:], y[300:])
    found = cvc.assess(model, X[:300], y[:300], rng=0, max_fits=50)
    plain = type("Plain", (LogisticRegression,), {})()
    assert found.estimate == cvc.assess(plain, X[:300], y[:300], rng=0, max_fits=50).estimate
    # On yyyymmdd the solver stalls in some fits and not in others, which no interval can foresee.
    assert found.low < true_error < found.high or column == "yyyymmdd"
    assert "stops well short" in found.notes[0]
    assert not cvc.assess(make_pipeline(StandardScaler(), model), X[:300], y[:300], rng=0).notes


def test_a_model_that_is_never_refitted_is_refused_and_a_frozen_part_is_named():
    X, y = table(np.random.default_rng(0), [], n=60)
    frozen = FrozenEstimator(DecisionTreeClassifier().fit(X, y > 0))
    for model in (
        frozen,
        make_pipeline(StandardScaler(), frozen),
        VotingClassifier([("a", frozen)]),
    ):
        for method in (cvc.assess, cvc.naive_cv):
            with pytest.raises(cvc.InputError, match="never refitted"):
                method(model, X, y > 0)
    found = cvc.holdout(CalibratedClassifierCV(frozen), X, y > 0, rng=0)
    assert "fitted beforehand" in found.notes[0]


@pytest.mark.parametrize("method", [cvc.assess, cvc.nested_cv, cvc.corrected_t, cvc.bootstrap_632])
@pytest.mark.parametrize("unit", [1e-50, 1e50])
@pytest.mark.filterwarnings("error")
def test_the_unit_of_the_response_makes_no_difference(method, unit):
    X, y = table(np.random.default_rng(0), [], n=60)
    plain, scaled = (method(Ridge(), X, y * u, loss="rmse", rng=0) for u in (1, unit))
    assert (scaled.low / unit, scaled.high / unit) == pytest.approx((plain.low, plain.high))
    with pytest.raises(cvc.InputError, match="other units"):
        method(Ridge(), X, y * unit**2)


def test_a_class_with_one_row_is_named_when_the_model_fails():
    X, _ = table(np.random.default_rng(0), [], n=60)
    with pytest.raises(cvc.FitError, match="Class 'fraud' has 1 row, and this split trained on 0"):
        cvc.assess(LogisticRegression(), X, ["fraud"] + ["fine"] * 59, rng=0)
