"""Each fast path against scikit-learn, one held-out row at a time."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_breast_cancer
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

import cvcompanion as cvc
from cvcompanion import splits
from cvcompanion.fitting import make_data, make_problem
from cvcompanion.fitting.fast import find_fast_path
from cvcompanion.fitting.fast.agreement import MOST_TRIALS
from cvcompanion.fitting.lasso_logistic import HAS_ALPHA, logistic_regression

N = 40
TIGHT = {"tol": 1e-11, "max_iter": 100_000}
SEEDS = st.integers(0, 2**32 - 1)
PATTERNS = st.sampled_from(["folds", "nested", "holdout", "bootstrap"])
STEPS = {"s": StandardScaler, "p": PolynomialFeatures}
SHAPES = ["plain", "collinear", "badly scaled", "wide", "rare column", "constant column"]
PENALISED = {
    "lasso": Lasso(0.1, **TIGHT),
    "elastic net": ElasticNet(0.1, l1_ratio=0.4, **TIGHT),
    "logistic": logistic_regression(0, solver="newton-cg", **TIGHT),
    "L2": logistic_regression(2, solver="newton-cg", **TIGHT),
    "L1": logistic_regression(l1_ratio=1, tol=1e-8, max_iter=1000),
    "L1 saga": logistic_regression(l1_ratio=1, solver="saga", **TIGHT),
    "elastic saga": logistic_regression(l1_ratio=0.5, solver="saga", **TIGHT),
    "balanced": logistic_regression(solver="newton-cg", class_weight="balanced", **TIGHT),
}
if not HAS_ALPHA:
    PENALISED["liblinear"] = LogisticRegression(solver="liblinear", intercept_scaling=0.5, **TIGHT)


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def draw(shape, rng, classes=False):
    X = rng.normal(size=(N, 50 if shape == "wide" else 3))
    y = 0.5 + X[:, 0] + 1.5 * rng.normal(size=N)
    if shape == "collinear":
        X[:, 2] = X[:, 0] - 2 * X[:, 1]
    elif shape == "badly scaled":
        X = (X + np.array([0, 100, 0])) * [1e-2, 1, 1e2]
    elif shape == "rare column":
        X[:, 2] = np.arange(N) == 0
    elif shape == "constant column":
        X[:, 2] = 3
    return X, (y > 0).astype(int) if classes else y


def behind(steps, model):
    return make_pipeline(*(STEPS[step]() for step in steps), clone(model))


def one_round(kind, rng):
    made = {
        "folds": splits.k_fold(N, 6, 1, None, rng),
        "nested": splits.k_fold(N, 4, 1, None, rng, nested=True),
        "holdout": splits.train_test(N, 0.2, 1, None, rng),
        "bootstrap": splits.bootstrap(N, 1, rng),
    }[kind]
    return made.pattern, next(made.batches(1))


def fast_path(model, X, y, weights=None):
    data = make_data(X, y, classify=is_classifier(model), sample_weight=weights)
    return find_fast_path(make_problem(model, data), [], {})


def check_against_refits(model, X, y, pattern, blocks, tolerance, weights=None):
    """Return which fits the fast path claimed."""
    path = fast_path(model, X, y, weights)
    if path is None:
        return np.zeros(pattern.n_fits, bool)
    linear, solved = path.solver.predict(pattern, blocks)
    for fit in np.flatnonzero(solved[0]):
        train, test, slots = pattern.rows(fit, blocks[0])
        with warnings.catch_warnings(action="ignore"):
            params = {}
            if weights is not None:
                params = {f"{model.steps[-1][0]}__sample_weight": weights[train]}
            fitted = clone(model).fit(X[train], y[train], **params)
        predict = fitted.decision_function if is_classifier(model) else fitted.predict
        expected = predict(X[test])
        atol = tolerance * max(1, np.abs(expected).max())
        np.testing.assert_allclose(linear[0, test, slots], expected, atol=atol, rtol=0)
    return solved[0]


@pytest.mark.parametrize("shape", SHAPES)
@examples(30)
@given(
    SEEDS,
    PATTERNS,
    st.sampled_from(["", "s", "p", "sp", "ps"]),
    st.sampled_from([0, 0.01, 10]),
    st.booleans(),
)
def test_least_squares_and_ridge(shape, seed, kind, steps, alpha, intercept):
    rng = np.random.default_rng(seed)
    last = Ridge(alpha, solver="svd") if alpha else LinearRegression()
    model = behind(steps, last.set_params(fit_intercept=intercept))
    solved = check_against_refits(model, *draw(shape, rng), *one_round(kind, rng), 1e-6)
    assert solved.all() or shape != "plain"


@pytest.mark.parametrize("name", PENALISED)
@examples(16)
@given(SEEDS, PATTERNS, st.sampled_from(SHAPES), st.sampled_from(["", "s", "ps"]), st.booleans())
def test_penalised_models(name, seed, kind, shape, steps, intercept):
    rng = np.random.default_rng(seed)
    # On these, the reference itself would take too long to converge.
    if shape == "badly scaled" or (shape == "wide" and steps == "ps"):
        steps = "s"
    if shape == "wide" and "saga" in name:
        shape = "plain"
    model = behind(steps, clone(PENALISED[name]).set_params(fit_intercept=intercept))
    X, y = draw(shape, rng, is_classifier(model))
    solved = check_against_refits(model, X, y, *one_round(kind, rng), 1e-4)
    assert solved.all() or shape != "plain" or name == "logistic"


@pytest.mark.parametrize("steps", ["", "s"])
@pytest.mark.parametrize(
    ("model", "shape"),
    [(LinearRegression(), shape) for shape in SHAPES]
    + [(Ridge(), shape) for shape in SHAPES]
    + [(PENALISED[name], "wide") for name in ("lasso", "elastic net", "L2", "L1")]
    + [(PENALISED["logistic"], "plain"), (cvc.LassoLogistic(0.05, tol=1e-9), "plain")],
)
def test_the_fast_path_is_taken(model, shape, steps):
    rng = np.random.default_rng(0)
    X, y = draw(shape, rng, is_classifier(model))
    if shape == "badly scaled":
        X[:, 0] *= 10  # further from where scikit-learn drops a singular value
    assert check_against_refits(behind(steps, model), X, y, *one_round("nested", rng), 1e-3).all()


def test_least_squares_with_many_columns_and_rows():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 60)), rng.normal(size=2000)
    made = splits.k_fold(2000, 3, 1, None, rng, nested=True)
    assert check_against_refits(Ridge(), X, y, made.pattern, next(made.batches(1)), 1e-9).all()


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(), *PENALISED.values()])
@examples(5)
@given(SEEDS, st.sampled_from(["", "s"]))
def test_a_held_out_response_never_moves_its_prediction(model, seed, steps):
    rng = np.random.default_rng(seed)
    X, y = draw("plain", rng, is_classifier(model))
    pattern, blocks = one_round("nested", rng)
    held_out = blocks[0] == 0
    changed = np.where(held_out, 1 - y if is_classifier(model) else y + 100, y)
    (before, solved), (after, still_solved) = (
        fast_path(behind(steps, model), X, target).solver.predict(pattern, blocks)
        for target in (y, changed)
    )
    slots = (solved & still_solved)[0, pattern.tester[0]]
    assert slots.any()
    np.testing.assert_allclose(
        after[0, held_out][:, slots], before[0, held_out][:, slots], atol=1e-4
    )


@pytest.mark.parametrize("steps", ["", "s", "ps"])
@pytest.mark.parametrize(
    "model",
    [
        LinearRegression(),
        Ridge(),
        Lasso(0.1),
        ElasticNet(0.1),
        LogisticRegression(),
        LogisticRegression(class_weight="balanced"),
        logistic_regression(0),
        logistic_regression(l1_ratio=1),
        cvc.LassoLogistic(0.02),
    ],
    ids=str,
)
def test_every_listed_default_takes_its_fast_path(model, steps, monkeypatch):
    rng, calls, fit = np.random.default_rng(0), [], type(model).fit
    X = rng.normal(size=(200, 3))
    y = X[:, 0] + 2 * rng.normal(size=200)
    monkeypatch.setattr(type(model), "fit", lambda *a, **k: calls.append(1) or fit(*a, **k))
    model = behind(steps, model) if steps else model
    for method in (cvc.naive_cv, cvc.nested_cv, cvc.corrected_t, cvc.assess):
        calls.clear()
        assert method(model, X, y > 0 if is_classifier(model) else y, rng=0).n_fits >= 10
        assert len(calls) <= MOST_TRIALS


@pytest.mark.parametrize("name", ["least squares", "ridge", "lasso", "L2", "L1", "balanced"])
@examples(12)
@given(SEEDS, PATTERNS, st.sampled_from(["plain", "constant column"]), st.sampled_from(["", "s"]))
def test_sample_weights(name, seed, kind, shape, steps):
    rng = np.random.default_rng(seed)
    model = behind(
        steps, (PENALISED | {"least squares": LinearRegression(), "ridge": Ridge()})[name]
    )
    weights = 30 * rng.exponential(size=N) * (rng.random(N) < 0.9)
    X, y = draw(shape, rng, is_classifier(model))
    solved = check_against_refits(model, X, y, *one_round(kind, rng), 1e-4, weights)
    assert solved.all() or shape != "plain"


def test_a_separable_split_is_refitted():
    X = np.linspace(-1, 1, N)[:, None]
    y = X[:, 0] > 0
    y[0] = True  # the only row that prevents separation
    pattern, blocks = splits.k_fold_pattern(4), np.arange(N)[None] % 4
    solved = check_against_refits(PENALISED["logistic"], X, y, pattern, blocks, 1e-4)
    assert solved.tolist() == [False, True, True, True]


def test_refitted_splits_are_merged_with_solved_ones():
    class Plain(LogisticRegression):
        pass

    X = np.linspace(-1, 1, N)[:, None]
    y = (X[:, 0] > 0) | (np.arange(N) == 0)
    fast, plain = (
        cvc.nested_cv(
            kind(**logistic_regression(0).get_params()), X, y, n_folds=4, n_repeats=2, rng=0
        )
        for kind in (LogisticRegression, Plain)
    )
    assert (fast.low, fast.high) == pytest.approx((plain.low, plain.high))


def test_a_lasso_with_duplicate_columns_is_refitted():
    X, y = draw("plain", np.random.default_rng(0))
    assert fast_path(Lasso(0.05), X[:, [0, 0, 1]], y) is None


@pytest.mark.parametrize(
    "model",
    [
        type("Subclass", (Ridge,), {})(),
        LinearRegression(positive=True),
        Ridge(solver="sag"),
        Lasso(0.1, positive=True),
        Lasso(0.1, tol=0.1),
        LogisticRegression(class_weight={7: 2}),
        LogisticRegression(max_iter=2),
        make_pipeline(StandardScaler(with_mean=False), Ridge()),
        make_pipeline(MinMaxScaler(), Ridge()),
        make_pipeline(StandardScaler(), PolynomialFeatures(), Lasso()),
    ],
)
def test_other_models_are_refitted(model):
    assert fast_path(model, *draw("plain", np.random.default_rng(0), is_classifier(model))) is None


def test_other_data_are_refitted():
    X, y = draw("plain", np.random.default_rng(0))
    assert fast_path(Ridge(), csr_matrix(X), y) is None
    assert fast_path(Ridge(), np.where(X > 1, np.nan, X), y) is None
    assert fast_path(LogisticRegression(), X, np.arange(N) % 3) is None


def test_a_model_that_does_not_converge_is_assessed_as_it_is():
    X, y = load_breast_cancer(return_X_y=True)
    with pytest.warns(ConvergenceWarning):
        cvc.naive_cv(LogisticRegression(), X, y, n_folds=4, rng=0)
    assert fast_path(LogisticRegression(), X, y) is None
    assert fast_path(behind("s", LogisticRegression()), X, y) is not None


def test_a_lasso_that_does_not_converge_is_refitted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 1)) + 0.01 * rng.normal(size=(N, 2))
    y = 100 * (X[:, 0] - X[:, 1]) + rng.normal(size=N)
    with pytest.warns(ConvergenceWarning):
        Lasso(1e-4).fit(X, y)
    assert fast_path(Lasso(1e-4), X, y) is None


@examples(25)
@given(SEEDS, st.sampled_from(["lasso", "elastic net"]), st.sampled_from(["", "s"]), st.booleans())
def test_a_tall_lasso_is_solved_on_compressed_rows(seed, name, steps, nested):
    rng, n = np.random.default_rng(seed), 1500
    X = (rng.normal(size=(n, 5)) + np.arange(5)) * [1, 1e-2, 1e3, 1, 1]
    X[:, 4] += X[:, 0]
    y = 50 + X[:, 0] + X[:, 2] / 1e3 + rng.normal(size=n)
    made = splits.k_fold(n, 4, 1, None, rng, nested=True) if nested else splits.bootstrap(n, 1, rng)
    model = behind(steps, PENALISED[name])
    assert fast_path(model, X, y).solver.compresses(made.pattern)
    assert check_against_refits(model, X, y, made.pattern, next(made.batches(1)), 1e-8).all()
