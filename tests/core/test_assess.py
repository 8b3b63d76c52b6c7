"""`assess` and `compare`: pairing, groups, time, AUC and cost."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.tree import ExtraTreeRegressor

import cvcompanion as cvc
from cvcompanion.intervals import reshuffled
from cvcompanion.intervals.covariance import summed_covariance
from cvcompanion.splits import deal

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
Y = X[:, 0] + RNG.normal(size=60)
ROWS = np.arange(60)[:, None]
DAYS = RNG.permutation(60) // 3


@pytest.fixture(autouse=True)
def few_refits(request, monkeypatch):
    if "cost" not in request.node.name:
        monkeypatch.setattr(reshuffled, "REFIT", reshuffled.Effort(20, 20, 500_000, 1))


@pytest.fixture
def spy():
    """A model that takes row numbers as X, and the (train, test) pairs that it meets."""
    seen = []

    class Spy(RegressorMixin, BaseEstimator):
        def __init__(self, guess=0):
            self.guess = guess

        def fit(self, X, y):
            self.train_ = X[:, 0]
            return self

        def predict(self, X):
            seen.append((self.train_, X[:, 0]))
            return np.full(len(X), self.guess)

    return Spy(), seen


def figures(interval):
    return interval.estimate, interval.low, interval.high


@pytest.mark.parametrize("structure", [{}, {"groups": DAYS}, {"time": DAYS}])
@pytest.mark.parametrize(
    ("model", "loss"),
    [
        (Ridge(), "rmse"),
        (RandomForestRegressor(2), None),
        (LogisticRegression(), None),
        (LogisticRegression(), "roc_auc"),
    ],
)
def test_identical_models_differ_by_zero(model, loss, structure):
    y = Y > 0 if isinstance(model, LogisticRegression) else Y
    found = cvc.compare(model, model, X, y, loss=loss, rng=0, **structure)
    assert figures(found) == (0, 0, 0)
    assert "same loss" in found.notes[-1]


def test_the_candidates_in_a_grid_are_seeded():
    grid = {"ridge": [ExtraTreeRegressor()]}
    search = GridSearchCV(make_pipeline(Ridge()), grid, cv=2)
    assert cvc.holdout(search, X, Y, rng=0) == cvc.holdout(search, X, Y, rng=0)
    assert grid["ridge"][0].random_state is None


@pytest.mark.parametrize("loss", ["squared_error", "rmse"])
def test_a_difference_is_that_of_the_two_estimates(loss):
    a, b = Ridge(), Ridge(1000)
    forward, backward = (cvc.compare(*pair, X, Y, loss=loss, rng=0) for pair in ((a, b), (b, a)))
    assert figures(forward) == pytest.approx((-backward.estimate, -backward.high, -backward.low))
    first, second = (cvc.assess(model, X, Y, loss=loss, rng=0).estimate for model in (a, b))
    assert forward.estimate == pytest.approx(first - second, rel=0.05)


@pytest.mark.parametrize("search", [False, True])
def test_no_group_is_on_both_sides(spy, search):
    model, seen = spy
    model = make_pipeline(GridSearchCV(model, {"guess": [0]}, cv=2)) if search else model
    found = cvc.assess(model, ROWS, Y, groups=[f"farm {day}" for day in DAYS], rng=0)
    assert len(seen) == found.n_fits * (3 if search else 1)
    assert not any(set(DAYS[train]) & set(DAYS[test]) for train, test in seen)


def test_kinds_of_group():
    expected = cvc.assess(Ridge(), X, Y, groups=DAYS, rng=0)
    for groups in [pd.Categorical(DAYS), pl.Series(DAYS), pd.Series([divmod(d, 4) for d in DAYS])]:
        assert cvc.assess(Ridge(), X, Y, groups=groups, rng=0) == expected


def test_uncertainty_is_counted_by_group():
    def width(copies, **options):
        found = cvc.assess(Ridge(0), X.repeat(copies, 0), Y.repeat(copies), rng=0, **options)
        return found.high - found.low

    assert width(9, groups=np.arange(60).repeat(9)) == pytest.approx(width(1), rel=0.1)
    assert width(9) == pytest.approx(width(1), rel=0.1)  # copies are found unasked


@pytest.mark.filterwarnings("error")
def test_five_groups_are_enough_for_an_interval():
    found = cvc.assess(Ridge(), X, Y, groups=np.arange(60) % 5, rng=0)
    assert 0 <= found.low < found.estimate < found.high < np.inf
    with pytest.raises(cvc.InputError, match="Too few groups"):
        cvc.assess(Ridge(), X, Y, groups=np.zeros(60))
    with pytest.raises(cvc.InputError, match="Too few rows"):
        cvc.assess(Ridge(), X[:9], Y[:9])


@pytest.mark.filterwarnings("error")
def test_fewer_groups_get_the_error_on_each_and_a_plain_statement():
    sites = np.repeat(["north", "south", "west"], [30, 20, 10])
    losses = (Y - cross_val_predict(Ridge(), X, Y, groups=sites, cv=LeaveOneGroupOut())) ** 2
    found = cvc.assess(Ridge(), X, Y, groups=sites, loss="rmse")
    assert figures(found) == pytest.approx((np.sqrt(losses.mean()), 0, np.inf))
    assert "rules nothing out" in str(found)
    assert f"{np.sqrt(losses[50:].mean()):.4g} for 'west'" in str(found)
    board = cvc.leaderboard({"ridge": Ridge(), "mean": DummyRegressor()}, X, Y, groups=sites)
    assert board.contenders == ["ridge", "mean"]


def test_a_search_inside_a_search_keeps_its_own_folds():
    search = GridSearchCV(RidgeCV(), {"fit_intercept": [True]}, cv=2)
    assert cvc.assess(search, X, Y, groups=DAYS, rng=0).estimate == pytest.approx(1, abs=0.5)


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.parametrize("groups", [None, np.arange(60) // 2])
def test_training_rows_come_strictly_before_test_rows(spy, search, groups):
    model, seen = spy
    model = GridSearchCV(model, {"guess": [0]}, cv=2) if search else model
    found = cvc.assess(model, ROWS, Y, time=DAYS, groups=groups, rng=0)
    assert len(seen) >= 3
    for train, test in seen:
        assert DAYS[train].max() < DAYS[test].min()
        if groups is None:
            assert len(test) == np.isin(DAYS, DAYS[test]).sum()
        else:
            assert not set(groups[train]) & set(groups[test])
    assert "assumes" in found.notes[0]


def test_kinds_of_time():
    dates = pd.Timestamp("2024-03-20") + pd.to_timedelta(DAYS, "D")
    zoned = pd.Series(dates.tz_localize("UTC").tz_convert("Europe/Paris"))
    expected = cvc.assess(Ridge(), X, Y, time=DAYS, rng=0)
    for time in [
        dates,
        dates.date,
        dates.to_period("D"),
        dates - dates.min(),
        zoned,
        zoned.astype(str),
        pl.Series(dates.to_numpy()).dt.replace_time_zone("UTC"),
        pd.Categorical(dates),
    ]:
        assert cvc.assess(Ridge(), X, Y, time=time, rng=0) == expected


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ([f"{day + 1}/1/2024" for day in DAYS], "pandas.to_datetime"),
        (pd.to_datetime(["2024-01-01", None] * 30, utc=True), "missing"),
        (np.zeros(60), "one distinct value"),
        (DAYS % 2, "at least 3 distinct"),
    ],
)
def test_unusable_times(time, message):
    with pytest.raises(cvc.InputError, match=message):
        cvc.assess(Ridge(), X, Y, time=time)


def test_auc_is_never_pooled_across_splits():
    class Shifting(ClassifierMixin, BaseEstimator):
        """Ranks perfectly, on a scale that moves from split to split."""

        def fit(self, X, y):
            self.classes_, self.shift_ = np.unique(y), 1000 * X.sum()
            return self

        def decision_function(self, X):
            return X[:, 0] + self.shift_

        predict = decision_function

    found = cvc.assess(Shifting(), X, X[:, 0] > 0, loss="roc_auc", rng=0)
    assert found.low < found.estimate == found.high == 1
    assert cvc.assess(DummyClassifier(), X, Y > 1, loss="roc_auc", rng=0).estimate == 0.5


def test_auc_and_its_bounds_point_the_right_way():
    x = np.random.default_rng(0).normal(size=(600, 2))
    y = x.sum(axis=1) > 1

    def run(**options):
        return cvc.assess(LogisticRegression(), x[:, :1], y, loss="roc_auc", rng=0, **options)

    both, lower = run(confidence_level=0.9), run(alternative="greater")
    assert both.estimate == pytest.approx(roc_auc_score(y, x[:, 0]), abs=0.005)
    assert (lower.low, lower.high) == pytest.approx((both.low, 1))
    better = cvc.compare(LogisticRegression(), DummyClassifier(), x, y, loss="roc_auc", rng=0)
    assert better.low > 0


@pytest.mark.parametrize("method", ["nested_cv", "conservative_z", "bootstrap_632"])
def test_other_methods_refuse_auc(method):
    with pytest.raises(cvc.InputError, match=r"cvcompanion\.assess"):
        getattr(cvc, method)(LogisticRegression(), X, Y > 0, loss="roc_auc")


@pytest.mark.parametrize("model", [DummyRegressor(), Ridge()])
def test_the_cost_of_a_large_table(model):
    y = np.random.default_rng(0).normal(size=100_000)
    found = cvc.assess(model, np.arange(100_000)[:, None], y, rng=0)
    assert found.n_fits <= 30
    assert found.standard_error == pytest.approx(np.sqrt(2 / 100_000), rel=0.05)


def test_the_width_is_steady_between_seeds():
    found = [cvc.assess(LinearRegression(), X, Y, rng=seed) for seed in range(12)]
    widths = np.array([interval.high - interval.low for interval in found])
    assert widths.std() < 0.05 * widths.mean()


def test_a_few_rows_with_most_of_the_loss_get_a_note():
    assert not cvc.assess(Ridge(), X, Y, rng=0).notes
    wild = Y + 30 * (np.arange(60) == 0)
    assert "1 of 60 accounts for half" in str(cvc.assess(Ridge(), X, wild, rng=0))


def test_summed_covariance_against_its_definition():
    rng, n, n_rounds = np.random.default_rng(0), 13, 6
    folds = np.array([deal(n, 5, rng) for _ in range(n_rounds)])
    losses = rng.exponential(size=(n_rounds, n))
    apart = ~np.eye(n, dtype=bool)
    same = folds[:, :, None] == folds[:, None, :]
    q = same[0][apart].mean()
    looks = (losses - losses.mean(axis=0))[:, :, None] * (same - q) / (q * (1 - q))
    products = [(a * b.T)[apart].sum() / n for a, b in itertools.permutations(looks, 2)]
    kept = ((n_rounds - 1) ** 2 + 1) / n_rounds**2
    expected = (1 - q) ** 2 * np.mean(products) / kept * n / (n - 1)
    assert summed_covariance(losses, folds)[0] == pytest.approx(expected, rel=1e-4)
