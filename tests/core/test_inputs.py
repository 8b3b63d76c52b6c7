"""Awkward and mistaken inputs, in every method."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import cvcompanion as cvc
from cvcompanion.fitting.lasso_logistic import logistic_regression
from cvcompanion.intervals import reshuffled


def compare(model, X, y, **options):
    is_classes = not isinstance(model, type) and is_classifier(model)
    return cvc.compare(model, logistic_regression(100) if is_classes else Lasso(), X, y, **options)


METHODS = {
    "naive_cv": partial(cvc.naive_cv, n_folds=5),
    "wald_cv": partial(cvc.wald_cv, n_folds=5),
    "nested_cv": partial(cvc.nested_cv, n_folds=4, n_repeats=1),
    "holdout": cvc.holdout,
    "corrected_t": partial(cvc.corrected_t, n_repeats=8),
    "conservative_z": partial(cvc.conservative_z, n_repeats=3, n_halvings=1),
    "bootstrap_632": partial(cvc.bootstrap_632, n_resamples=8),
    "assess": cvc.assess,
    "compare": compare,
}
resampling = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
every = pytest.mark.parametrize(
    "method", [*METHODS.values(), cvc.mallows_cp], ids=[*METHODS, "mallows_cp"]
)
RNG = np.random.default_rng(0)
X = RNG.normal(size=(48, 3))
Y = X[:, 0] + RNG.normal(size=48)


@pytest.fixture(autouse=True)
def few_refits(monkeypatch):
    """These tests are about inputs, so a rough interval will do."""
    monkeypatch.setattr(reshuffled, "REFIT", reshuffled.Effort(20, 20, 500_000, 1))


def figures(interval):
    return interval.estimate, interval.low, interval.high


@pytest.mark.parametrize("name", [name for name in METHODS if name != "compare"])
def test_rows_sorted_by_class(name):
    assert METHODS[name](GaussianNB(), *load_iris(return_X_y=True), rng=0).estimate < 0.2


@resampling
@pytest.mark.parametrize("loss", ["zero_one", "log_loss"])
def test_kinds_of_label(method, loss):
    plain, words = (Y > 0).astype(int), np.where(Y > 0, "yes", "no")
    expected = figures(method(LogisticRegression(), X, plain, loss=loss, rng=0))
    for labels in [
        Y > 0,
        words.tolist(),
        plain[:, None],
        pd.Series(words, index=np.arange(48)[::-1]),
        pd.Series(Y > 0, dtype="boolean"),
        pd.Series(plain, dtype="Int64"),
        pd.Categorical(words, categories=["yes", "unused", "no"]),
        pd.DataFrame({"y": words}),
        pl.Series(words, dtype=pl.Categorical),
        pl.DataFrame({"y": Y > 0}),
    ]:
        found = method(LogisticRegression(), X, labels, loss=loss, rng=0)
        assert figures(found) == pytest.approx(expected)


@every
@pytest.mark.parametrize("refit", [False, True])
def test_rows_are_taken_by_position(method, refit):
    model = make_pipeline(*[FunctionTransformer()] * refit, LinearRegression())
    expected = figures(method(model, X, Y, rng=0))
    shuffled = np.random.default_rng(0).permutation(48)
    for features, target in [
        (pd.DataFrame(X, index=shuffled), pd.Series(Y)),
        (pd.DataFrame(X, index=shuffled % 3), pd.DataFrame(Y, index=shuffled)),
        (pl.DataFrame(X), pl.Series(Y)),
        (X.tolist(), Y.tolist()),
    ]:
        assert figures(method(model, features, target, rng=0)) == pytest.approx(expected)


@every
def test_sparse_features(method):
    model = make_pipeline(FunctionTransformer(), LinearRegression())
    expected = figures(method(model, X, Y, rng=0))
    found = method(model, sparse.coo_array(X), Y[:, None], rng=0)
    assert figures(found) == pytest.approx(expected, abs=1e-4)


@every
def test_text_and_gaps_reach_the_pipeline(method):
    frame = pd.DataFrame({"x": np.where(X[:, 0] > 1, np.nan, X[:, 0]), "soil": ["a", "b"] * 24})
    columns = make_column_transformer((SimpleImputer(), ["x"]), (OneHotEncoder(), ["soil"]))
    model = make_pipeline(columns, LinearRegression())
    if method is compare:
        found = cvc.compare(model, DummyRegressor(), frame, Y, rng=0)
    else:
        found = method(model, frame, Y, rng=0)
    assert found.low < found.estimate < found.high


@resampling
@pytest.mark.parametrize("seed", range(3))
def test_a_class_with_one_row(method, seed):
    y = [1] * 5 + [2] * 4 + [3]
    try:
        found = method(DummyClassifier(), X[:10], y, loss="log_loss", rng=seed)
    except cvc.FitError as error:
        assert "is too rare for log loss" in str(error)
    else:
        assert np.isfinite(figures(found)).all()


def test_the_rare_class_is_named_and_other_losses_work():
    y = [1] * 5 + [2] * 4 + [3]
    with pytest.raises(cvc.FitError, match="class 3 is too rare"):
        cvc.naive_cv(DummyClassifier(), X[:10], y, loss="log_loss")
    by_class = np.array([(25 + 16 + 1), (25 + 36 + 1), (25 + 16 + 81)]) / 81
    found = cvc.naive_cv(DummyClassifier(), X[:10], y, loss="brier")
    assert found.estimate == pytest.approx(by_class @ [0.5, 0.4, 0.1])


@pytest.mark.parametrize("name", [name for name in METHODS if name != "compare"])
@pytest.mark.parametrize("loss", ["zero_one", "log_loss", "brier"])
def test_no_mistakes_is_not_certainty(name, loss):
    y = np.arange(48) % 2
    found = METHODS[name](GaussianNB(), X + 100 * y[:, None], y, loss=loss, rng=0)
    assert found.estimate == pytest.approx(0)
    assert found.high > 0.05


@pytest.mark.parametrize("name", [name for name in METHODS if name != "compare"])
def test_no_mistakes_under_a_loss_of_ones_own_gets_a_note(name):
    y = np.arange(48) % 2
    found = METHODS[name](GaussianNB(), X + 100 * y[:, None], y, loss=np.not_equal, rng=0)
    assert 0.05 < found.high <= 1
    found = METHODS[name](DummyRegressor(), X, 0 * Y, loss=np.not_equal, rng=0)
    assert "no known worst case" in found.notes[-1]


@pytest.mark.parametrize(
    ("method", "option", "count"),
    [
        (cvc.nested_cv, "n_repeats", 100),
        (cvc.corrected_t, "n_repeats", 100),
        (cvc.conservative_z, "n_halvings", 30),
        (cvc.bootstrap_632, "n_resamples", 100),
    ],
)
def test_the_width_settles_with_more_repetitions(method, option, count):
    few, many = (method(LinearRegression(), X, Y, rng=0, **{option: count * k}) for k in (1, 10))
    assert many.standard_error == pytest.approx(few.standard_error, rel=0.35)


@every
def test_a_failed_fit_is_named_and_keeps_its_cause(method):
    def fail(X):
        raise KeyError("no such column")

    model = make_pipeline(FunctionTransformer(fail), LinearRegression())
    with pytest.raises(cvc.FitError, match=r"(split|all the rows).*no such column") as caught:
        method(model, X, Y, rng=0)
    assert isinstance(caught.value.__cause__, KeyError)


@every
def test_warnings_are_passed_on_once(method):
    def grumble(X):
        warnings.warn(f"the sum is {abs(X.sum())}", stacklevel=1)
        return X

    with warnings.catch_warnings(record=True, action="always") as caught:
        method(make_pipeline(FunctionTransformer(grumble), LinearRegression()), X, Y, rng=0)
    assert [str(warning.message)[:10] for warning in caught] == ["the sum is"]


def test_a_prediction_that_is_nan_is_an_error():
    class Blank(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), np.nan)

    with pytest.raises(cvc.FitError, match="NaN or infinite for row"):
        cvc.naive_cv(Blank(), X, Y)


@every
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.append(Y[1:], np.nan)}, "first at position 47"),
        ({"y": np.append(Y[1:], np.inf).astype(object)}, "first at position 47"),
        ({"y": ["a", np.nan, "b"] * 16}, "first at position 1"),
        ({"y": ["a", None, "b"] * 16}, "first at position 1"),
        ({"y": pd.Categorical(["a", None, "b"] * 16)}, "first at position 1"),
        ({"y": pl.Series(["a", None, "b"] * 16)}, "first at position 1"),
        ({"y": ["a", "b"] * 24}, "needs numbers in y"),
        ({"y": Y[1:]}, "48 rows but y has 47"),
        ({"y": X}, "one value for each row"),
        ({"X": X[:1], "y": Y[:1]}, "Too few rows"),
        ({"X": None}, "X must be"),
        ({"confidence_level": 90}, r"such as 0\.9;"),
        ({"loss": "squred_error"}, "Did you mean 'squared_error'"),
        ({"loss": "log_loss"}, "needs a classifier"),
        ({"alternative": "lesser"}, "Did you mean 'less'"),
        ({"model": LinearRegression}, r"Pass an instance, LinearRegression\(\)"),
    ],
)
def test_mistakes_get_a_short_error(method, change, message):
    arguments = {"model": LinearRegression(), "X": X, "y": Y, "rng": 0} | change
    with pytest.raises(cvc.InputError, match=message) as caught:
        method(arguments.pop("model"), arguments.pop("X"), arguments.pop("y"), **arguments)
    assert len(str(caught.value)) < 200


@every
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [10, 11, 12])
def test_very_few_rows(method, n):
    found = method(LinearRegression(), X[:n, :1], Y[:n], rng=0)
    assert np.isfinite(figures(found)).all()
    assert found.low <= found.estimate <= found.high


@every
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("loss", ["squared_error", "rmse"])
@pytest.mark.parametrize("value", [0, 0.1])
def test_a_constant_response(method, loss, value):
    found = method(LinearRegression(), X, np.full(48, value), loss=loss, rng=0)
    assert figures(found) == pytest.approx((0, 0, 0), abs=1e-9)
    assert "nan" not in str(found)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        (cvc.naive_cv, {"n_folds": 49}, "Lower n_folds"),
        (cvc.naive_cv, {"folds": np.arange(48) % 3 + 1}, "from 0"),
        (cvc.nested_cv, {"n_folds": 2}, "at least 3"),
        (cvc.holdout, {"splits": [([0, 1, 2], [2, 3])]}, "row 2 twice"),
        (cvc.holdout, {"splits": [([0, 1], [2, 48])]}, "outside 0 to 47"),
        (cvc.corrected_t, {"test_size": 1.5}, "test_size"),
        (cvc.conservative_z, {"test_size": 0.6}, "fewer than half"),
        (cvc.naive_cv, {"rng": -1}, "rng must be"),
    ],
)
def test_mistaken_splits(method, options, message):
    with pytest.raises(cvc.InputError, match=message):
        method(LinearRegression(), X, Y, **options)
