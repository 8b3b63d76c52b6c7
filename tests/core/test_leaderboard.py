"""Many models; weights and fit parameters; a budget; and a grid search's fast path."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cvcompanion as cvc
from cvcompanion.fitting.fast import find_fast_path
from cvcompanion.fitting.lasso_logistic import HAS_ALPHA
from cvcompanion.intervals.contest import make_contest

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
Y = 2 * X[:, 0] + RNG.normal(size=120)
MODELS = {"mean": DummyRegressor(), "line": LinearRegression(), "ridge <b>": Ridge(0.1)}


@pytest.mark.parametrize(
    "structure", [{}, {"groups": np.arange(120) // 4}, {"time": np.arange(120)}], ids=list
)
def test_a_leaderboard_ranks_by_its_first_measure_and_drops_the_clearly_worse(structure):
    board = cvc.leaderboard(MODELS, X, 3 * X[:, 0] + Y, loss=["r2", "rmse"], rng=0, **structure)
    assert board.best == board.table.r2.idxmax() == board.contenders[0]
    assert set(board.contenders) == {"line", "ridge <b>"}
    assert list(board.table) == [
        "r2",
        "r2_low",
        "r2_high",
        "rmse",
        "rmse_low",
        "rmse_high",
        "contender",
    ]
    assert "3 models on 120 rows" in str(board)
    assert "<b>" not in board._repr_html_()
    assert len(board.plot().axes) == 2


def test_one_model_gives_what_assess_gives_and_more_measures_cost_no_fits():
    alone = cvc.assess(Ridge(), X, Y, loss="rmse", rng=0)
    board = cvc.leaderboard(Ridge(), X, Y, loss=["rmse", "r2", "absolute_error"], rng=0)
    assert board.intervals["Ridge"]["rmse"] == alone
    assert (board.winner.high, board.intervals["Ridge"]["r2"].n_fits) == (alone.high, alone.n_fits)


def test_the_winner_pays_for_independent_rivals_and_not_for_twins():
    def allowance(models):
        board = cvc.leaderboard(models, X, noise, rng=0, max_fits=20)
        own = board.intervals[board.best]["zero_one"]
        return (board.winner.high - own.high) / own.standard_error

    class Hashing(LogisticRegression):
        def predict(self, X):
            return np.sin(1000 * self.tol * X[:, 0]) > 0

    noise = np.arange(120) % 2 == 0
    assert allowance({k: Hashing(tol=1) for k in range(10)}) == pytest.approx(0, abs=0.05)
    # The 97.5% point of the largest of ten independent normals is 2.80, and of one, 1.96.
    assert allowance({k: Hashing(tol=k + 1) for k in range(10)}) == pytest.approx(
        2.8 - 1.96, abs=0.15
    )


def test_weights_and_parameters_follow_their_rows():
    seen = []

    class Spy(RegressorMixin, BaseEstimator):
        def fit(self, X, y, sample_weight, offset, flag):
            seen.append(
                (sample_weight == 1 + X[:, 0]).all() and (offset == -X[:, 0]).all() and flag
            )
            self.fitted_ = True
            return self

        def predict(self, X):
            return np.zeros(len(X))

    rows = np.arange(120)
    params = {"spy__offset": pd.Series(-rows, index=rows[::-1]), "spy__flag": "on"}
    found = cvc.assess(
        make_pipeline(Spy()), rows[:, None], Y, sample_weight=1 + rows, params=params, rng=0
    )
    assert seen == ["on"] * found.n_fits
    assert found.estimate == pytest.approx(np.average(Y**2, weights=1 + rows))


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (KNeighborsRegressor(), {"sample_weight": np.ones(120)}, "cannot be fitted with"),
        (Ridge(), {"sample_weight": -np.ones(120)}, "from 0 up"),
        (Ridge(), {"max_fits": 19}, "at least 20"),
        (Ridge(), {"params": {"colour": 1}}, "colour"),
    ],
)
def test_unusable_options(model, options, message):
    with pytest.raises(ValueError, match=message):
        cvc.assess(model, X, Y, **options)


@pytest.mark.parametrize("max_fits", [20, 27, 45, 99, 130, 333])
@pytest.mark.parametrize("model", [Ridge(), KNeighborsRegressor(1)])
def test_a_budget_is_kept_and_costs_width(model, max_fits):
    wide = RNG.normal(size=(40, 15))
    short, full = (cvc.assess(model, wide, Y[:40], rng=0, max_fits=n) for n in (max_fits, None))
    assert short.n_fits <= max_fits
    assert short.standard_error / short.estimate > 0.75 * full.standard_error / full.estimate


def test_lightgbm_as_people_write_it():
    frame = pd.DataFrame(X, columns=list("abc")).assign(soil=pd.Categorical(["clay", "loam"] * 60))
    y, weights = np.where(Y > 1.5, "default", "paid"), RNG.uniform(1, 2, 120)
    boosted = LGBMClassifier(n_estimators=15, min_child_samples=5, verbose=-1, n_jobs=1)
    options = {"loss": "roc_auc", "rng": 0, "max_fits": 20}
    found = cvc.assess(
        boosted,
        frame,
        y,
        sample_weight=weights,
        params={"categorical_feature": ["soil"]},
        **options,
    )
    assert 0.7 < found.low < found.high <= 1


def test_a_sampling_pipeline_is_never_tested_on_made_up_rows():
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE()
    make_sampling_pipeline = pytest.importorskip("imblearn.pipeline").make_pipeline
    y, options = Y > 1.5, {"loss": "roc_auc", "rng": 0, "max_fits": 20}
    # A search after the sampler sees other rows, so it must keep its own folds.
    tuned = GridSearchCV(LogisticRegression(), {"fit_intercept": [True]}, cv=2)
    sampling = make_sampling_pipeline(StandardScaler(), smote, tuned)
    found = cvc.assess(sampling, X[:, 1:], y, groups=np.arange(120) // 2, **options)
    assert found.low < 0.5 < found.high


PENALTIES = {f"logisticregression__{'alpha' if HAS_ALPHA else 'C'}": np.logspace(-3, 2, 6)}
SCALED = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))


@pytest.mark.parametrize(
    "search",
    [
        GridSearchCV(SCALED, PENALTIES),
        GridSearchCV(SCALED, PENALTIES, scoring="f1", cv=3),
        GridSearchCV(SCALED, PENALTIES, scoring="roc_auc", cv=3),
        GridSearchCV(SCALED, PENALTIES, scoring="neg_log_loss", cv=3),
        GridSearchCV(Ridge(), {"alpha": [0.001, 0.01, 0.03, 0.1]}),
        GridSearchCV(Lasso(), {"alpha": [0.01, 0.03, 0.1]}, scoring="neg_mean_absolute_error"),
    ],
)
def test_a_fast_search_picks_what_scikit_learn_picks(search):
    x, y = (load_breast_cancer if is_classifier(search) else load_diabetes)(return_X_y=True)
    problem = make_contest([search], x, y, [None], None, [None]).problems[0]
    solver, rng = find_fast_path(problem, [], {}).solver, np.random.default_rng(0)
    for _ in range(6):
        train = np.flatnonzero(rng.random(len(y)) < 0.8)
        assert solver.choose(train) == clone(search).fit(x[train], y[train]).best_index_


@pytest.mark.parametrize(
    "structure", [{}, {"groups": np.arange(120) // 4}, {"time": np.arange(120)}], ids=list
)
def test_a_fast_search_gives_the_interval_of_a_refitted_one(structure):
    fast, plain = (
        cvc.assess(kind(Ridge(), {"alpha": [0.1, 3]}, cv=3), X, Y, rng=0, max_fits=20, **structure)
        for kind in (GridSearchCV, type("Plain", (GridSearchCV,), {}))
    )
    assert (fast.low, fast.high) == pytest.approx((plain.low, plain.high))
