"""The published methods and the losses, against answers worked out elsewhere."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.datasets import load_iris
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import cvcompanion as cvc
from cvcompanion.simulation import Farmland, kent_sample

PEERS = ["naive_cv", "wald_cv", "nested_cv", "holdout", "corrected_t", "conservative_z"]


class Refitted(LinearRegression):
    pass


def reference(n):
    return json.loads((Path(__file__).parents[1] / "reference" / f"peers_n{n}.json").read_text())


def figures(interval):
    return interval.estimate, interval.low, interval.high


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    return X, X[:, 0] + rng.normal(size=60)


@pytest.mark.parametrize("n", [53, 60])
@pytest.mark.parametrize("model", [LinearRegression, Refitted])
@pytest.mark.parametrize("method", PEERS)
def test_matches_r(method, model, n):
    data = reference(n)
    peer = data[method]
    if "folds" in peer:
        given = {"folds": peer["folds"]}
    else:
        given = {"splits": [(split["train"], split["test"]) for split in peer["splits"]]}
    X = np.reshape(data["X"], (n, -1))
    found = getattr(cvc, method)(model(), X, data["y"], confidence_level=0.9, **given)
    assert figures(found) == pytest.approx((peer["estimate"], peer["low"], peer["high"]), abs=1e-8)


def test_nested_cv_inflates_the_naive_error_as_the_authors_do():
    data = reference(60)
    X, y, folds = np.array(data["X"]), np.array(data["y"]), np.array(data["nested_cv"]["folds"])
    inner = []
    for labels in folds:
        for rest in (labels != k for k in range(labels.max() + 1)):
            cv = PredefinedSplit(labels[rest])
            inner += [(cross_val_predict(Refitted(), X[rest], y[rest], cv=cv) - y[rest]) ** 2]
    inner, peer = np.concatenate(inner), data["nested_cv_uncorrected"]
    found = cvc.nested_cv(LinearRegression(), X, y, folds=folds, confidence_level=0.9)
    assert inner.mean() == pytest.approx(peer["estimate"], abs=1e-8)
    assert found.high - found.low == pytest.approx(peer["high"] - peer["low"], abs=1e-8)
    naive_error = inner.std(ddof=1) / np.sqrt(60)
    assert found.standard_error / naive_error == pytest.approx(peer["inflation"], abs=1e-8)


@pytest.mark.parametrize(
    ("degree", "expected"),
    [(2, (318_844, 281_130, 352_547, 355_572)), (1, (327_222, 289_785, 360_796, 358_301))],
)
def test_kents_farmland_figures(degree, expected):
    X, y = kent_sample()
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
    found = cvc.naive_cv(model, X, y, loss="rmse", confidence_level=0.9, folds=np.arange(100) // 20)
    truth = Farmland().error_of(model.fit(X, y))
    assert (*figures(found), truth) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("method", [*PEERS, "assess", "bootstrap_632", "mallows_cp"])
def test_a_bound_is_one_end_with_the_whole_tail(method, table):
    def run(**options):
        return getattr(cvc, method)(LinearRegression(), *table, rng=0, **options)

    both, less, greater = (
        run(confidence_level=0.9),
        run(alternative="less"),
        run(alternative="greater"),
    )
    assert (less.low, less.high) == pytest.approx((0, both.high))
    assert (greater.low, greater.high) == pytest.approx((both.low, np.inf))
    assert "95% upper confidence bound" in str(less)


@pytest.mark.parametrize(
    ("loss", "metric"),
    [
        ("squared_error", metrics.mean_squared_error),
        ("rmse", metrics.root_mean_squared_error),
        ("absolute_error", metrics.mean_absolute_error),
        (lambda truth, guess: np.abs(1 - guess / truth), metrics.mean_absolute_percentage_error),
    ],
)
def test_regression_losses(loss, metric, table):
    X, y = table
    folds = np.arange(60) % 7
    predicted = cross_val_predict(LinearRegression(), X, y, cv=PredefinedSplit(folds))
    found = cvc.naive_cv(LinearRegression(), X, y, loss=loss, folds=folds)
    assert found.estimate == pytest.approx(metric(y, predicted))


@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression(tol=1e-10)])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classification_losses(model, n_classes, table):
    X, y = table[0], np.digitize(table[1], [0, 1][: n_classes - 1])
    folds = np.arange(60) % 7
    chances = cross_val_predict(model, X, y, cv=PredefinedSplit(folds), method="predict_proba")
    expected = {
        "zero_one": metrics.zero_one_loss(y, chances.argmax(axis=1)),
        "log_loss": metrics.log_loss(y, chances),
        "brier": sum(
            metrics.brier_score_loss(y == k, chances[:, k])
            for k in range(n_classes == 2, n_classes)
        ),
    }
    found = {loss: cvc.naive_cv(model, X, y, loss=loss, folds=folds).estimate for loss in expected}
    assert found == pytest.approx(expected, abs=1e-6)


def test_nested_cv_uses_the_arcsine_scale_for_zero_one_loss():
    X, y = load_iris(return_X_y=True)
    found = cvc.nested_cv(GaussianNB(), X[:, :2], y, n_folds=4, n_repeats=2, rng=0)
    centre, low, high = np.arcsin(np.sqrt(figures(found)))
    assert centre - low == pytest.approx(high - centre)
    assert high - centre >= 1.959 / np.sqrt(4 * 150)


def test_632_plus_sees_through_a_model_that_memorises():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 3)), np.arange(1000) % 2
    plain, plus = (
        cvc.bootstrap_632(KNeighborsClassifier(1), X, y, n_resamples=15, plus=plus, rng=0).estimate
        for plus in (False, True)
    )
    assert plain == pytest.approx(0.316, abs=0.03)
    assert plus == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("seed", range(5))
def test_632_plus_on_small_noise_is_not_negative(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 10)), rng.normal(size=30)
    for model, target in ((LinearRegression(), y), (LogisticRegression(), y > 0)):
        found = cvc.bootstrap_632(model, X, target, rng=seed)
        assert 0 <= found.low < found.estimate < found.high


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error"])
def test_632_plus_on_many_rows(loss):
    y = np.random.default_rng(0).normal(size=5000)
    found = cvc.bootstrap_632(DummyRegressor(), y[:, None], y, loss=loss, n_resamples=30, rng=0)
    power = 2 if loss == "squared_error" else 1
    assert found.estimate == pytest.approx(np.mean(np.abs(y - y.mean()) ** power), rel=0.01)


def test_mallows_cp_counts_independent_columns(table):
    X, y = table
    rss = np.linalg.lstsq(np.column_stack([np.ones(60), X]), y)[1][0]
    cp = rss / 60 + 2 * 4 * (rss / 56) / 60
    low, high = cp * 56 / stats.chi2.ppf([0.975, 0.025], 56)
    assert figures(cvc.mallows_cp(LinearRegression(), X, y)) == pytest.approx((cp, low, high))
    doubled = np.column_stack([X, np.zeros(60)])
    assert cvc.mallows_cp(LinearRegression(), doubled, y).estimate == pytest.approx(cp)
