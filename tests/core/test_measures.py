"""Each measure against scikit-learn's, and each row's effect against a numerical derivative."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import (
    GroupKFold,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedKFold,
    StratifiedShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB

import cvcompanion as cvc
from cvcompanion import measures
from cvcompanion.fitting import make_data
from cvcompanion.measures.scorers import _Replay

N = 60
RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 3))
Y = X[:, 0] + RNG.normal(size=150)
LOANS = np.where(Y > 0.8, "default", "paid")
AVERAGED = [
    f"{name}_{kind}" for name in ("precision", "recall", "f1") for kind in ("macro", "weighted")
]
ANY_CLASSES = ["accuracy", "balanced_accuracy", "matthews_corrcoef", "neg_log_loss", *AVERAGED]
BY_CLASSES = {
    0: [
        "r2",
        "neg_root_mean_squared_error",
        "neg_mean_absolute_percentage_error",
        "neg_mean_poisson_deviance",
    ],
    2: ["jaccard", "precision", "recall", "f1", "roc_auc", "average_precision", *ANY_CLASSES],
    4: ["roc_auc_ovr", "roc_auc_ovo", "roc_auc_ovr_weighted", "roc_auc_ovo_weighted", *ANY_CLASSES],
}


def predictions(rng, n_classes):
    if not n_classes:
        y = rng.lognormal(size=N)
        return y, {"predictions": y * rng.lognormal(size=N)}
    y = np.r_[np.arange(n_classes), rng.integers(n_classes, size=N - n_classes)]
    chances = softmax((np.eye(n_classes)[y] + rng.normal(size=(N, n_classes))).round(), axis=1)
    return y, {
        "predictions": chances.argmax(axis=1),
        "probabilities": chances,
        "likelihoods": chances[np.arange(N), y],
        "scores": chances[:, 1] if n_classes == 2 else chances,
    }


@pytest.mark.parametrize(
    ("n_classes", "name"), [(k, n) for k, names in BY_CLASSES.items() for n in names]
)
@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32 - 1))
def test_values_and_effects(n_classes, name, seed):
    rng = np.random.default_rng(seed)
    y, predicted = predictions(rng, n_classes)

    def effects(weights):
        data = make_data(np.zeros(N), y, classify=n_classes > 0, sample_weight=weights)
        measure = measures.find_measure(name, data)
        return measure, measure.effects(measures.Tested(data, slice(None), predicted))

    weights = None if "ovo" in name else rng.uniform(0.5, 2, N)  # scikit-learn has no weighted ovo
    measure, found = effects(weights)
    replay = _Replay(np.arange(n_classes) if n_classes else None, predicted)
    expected = metrics.get_scorer(name)(replay, None, y, sample_weight=weights)
    assert measure.report(found.mean()) == pytest.approx(-expected if "neg_" in name else expected)

    weights = np.ones(N) if weights is None else weights
    for row in range(4):
        moved = effects(weights * (1 + 1e-6 * (np.arange(N) == row)))[1].mean() - found.mean()
        assert found[row] - found.mean() == pytest.approx(N * moved / 1e-6, rel=1e-3, abs=1e-5)


def test_specificity_and_pinball():
    called = np.where(X[:, 0] > 0.5, "default", "paid")
    found = cvc.assess_predictions(LOANS, called, loss="specificity")
    assert found.estimate == pytest.approx(metrics.recall_score(LOANS, called, pos_label="paid"))
    found = cvc.assess_predictions(Y, X[:, 0], loss="pinball_0.9")
    assert found.estimate == pytest.approx(metrics.mean_pinball_loss(Y, X[:, 0], alpha=0.9))


def test_accuracy_mirrors_the_misclassification_rate():
    wrong, right = (
        cvc.assess(LogisticRegression(), X, LOANS, loss=k, rng=0) for k in ("zero_one", "accuracy")
    )
    assert (right.low, right.high) == pytest.approx((1 - wrong.high, 1 - wrong.low))


def test_the_positive_class_is_the_rarer_unless_chosen_and_is_named():
    def run(loss, **options):
        return cvc.assess(LogisticRegression(), X, LOANS, loss=loss, rng=0, **options)

    assert "'default' as the positive class" in str(run("recall"))
    assert run("recall", pos_label="paid").high == run("specificity").high
    with pytest.raises(cvc.InputError, match="the classes are 'default', 'paid'"):
        run("recall", pos_label=1)


@pytest.mark.parametrize("name", BY_CLASSES[2])
@pytest.mark.parametrize("signal", [0, 100])
@pytest.mark.parametrize("structure", [{}, {"time": np.arange(150)}], ids=list)
def test_ends_never_leave_the_range(name, signal, structure):
    y = (np.arange(150) % 6 == 0).astype(int)
    found = cvc.assess(
        LogisticRegression(), X + signal * y[:, None], y, loss=name, rng=0, max_fits=40, **structure
    )
    floor, ceiling = -(name == "matthews_corrcoef"), np.inf if "log" in name else 1
    assert floor <= found.low <= found.estimate <= found.high <= ceiling
    assert found.low < found.high


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("f1", metrics.make_scorer(metrics.fbeta_score, beta=1)),
        ("f1", cvc.measure(metrics.f1_score, bounds=(0, 1), higher_is_better=True)),
        ("brier", cvc.measure(lambda y, p: (y - p) ** 2, needs="probabilities", bounds=(0, 1))),
        ("accuracy", lambda y, called: y == called),
        ("accuracy", lambda model, X, y: np.mean(model.predict(X) == y)),
    ],
)
def test_a_scorer_or_a_measure_of_ones_own_agrees_with_the_built_in_one(name, own):
    ours, theirs = (
        cvc.assess(LogisticRegression(), X, (Y > 0).astype(int), loss=loss, rng=0, max_fits=20)
        for loss in (name, own)
    )
    assert theirs.estimate == pytest.approx(ours.estimate, abs=0.005)
    assert (theirs.low, theirs.high) == pytest.approx((ours.low, ours.high), abs=0.015)


def test_a_scorer_on_many_rows_and_a_median():
    rng = np.random.default_rng(0)
    y = rng.normal(size=2000)
    guess = y + rng.normal(size=2000)
    ours, theirs = (
        cvc.assess_predictions(y, guess, loss=k) for k in ("r2", metrics.get_scorer("r2"))
    )
    assert theirs.standard_error == pytest.approx(ours.standard_error, rel=0.15)
    median = cvc.assess_predictions(y, guess, loss="neg_median_absolute_error")
    # The median of |N(0, 1)| has a standard error of 1 / (2 f sqrt(n)), where f is 0.636.
    assert median.standard_error == pytest.approx(1 / (2 * 0.636 * np.sqrt(2000)), rel=0.25)
    with pytest.raises(cvc.InputError, match="single row"):
        cvc.assess_predictions(y, guess, loss="neg_max_error")


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda y, guess: 1 - (y - guess) ** 2 / y.var(), "depends on other rows"),
        (metrics.r2_score, "wrap it in cvcompanion.measure"),
        ("pinball", "Name the quantile"),
        ("poisson_deviance", "from 0 up"),
        ("f1", "needs a classifier"),
        (["r2", "rmse"], "use leaderboard"),
    ],
)
def test_measures_that_would_mislead_are_refused(loss, message):
    with pytest.raises(cvc.InputError, match=message):
        cvc.assess(LinearRegression(), X, Y, loss=loss)


def test_a_plain_loss_is_told_that_it_gets_classes():
    found = cvc.naive_cv(GaussianNB(), X, Y > 0, loss=lambda y, p: np.not_equal(y, p), rng=0)
    assert "needs='probabilities'" in found.notes[0]


def test_the_published_methods_take_measures_and_splitters():
    x, y = load_breast_cancer(return_X_y=True)
    folds, splits = StratifiedKFold(5), StratifiedShuffleSplit(6, random_state=0)
    pooled = metrics.f1_score(y, cross_val_predict(GaussianNB(), x, y, cv=folds))
    assert cvc.naive_cv(GaussianNB(), x, y, loss="f1", folds=folds).estimate == pytest.approx(
        pooled
    )
    scores = cross_val_score(GaussianNB(), x, y, cv=splits, scoring="roc_auc")
    found = cvc.corrected_t(GaussianNB(), x, y, loss="roc_auc", splits=splits)
    assert found.estimate == pytest.approx(scores.mean())
    assert found.standard_error == pytest.approx(scores.std(ddof=1) * np.sqrt(1 / 6 + 57 / 512))

    x, y = load_diabetes(return_X_y=True)
    one = ShuffleSplit(1, random_state=0)
    expected = cross_val_score(LinearRegression(), x, y, cv=one).item()
    assert cvc.holdout(LinearRegression(), x, y, loss="r2", splits=one).estimate == pytest.approx(
        expected
    )
    assert cvc.nested_cv(LinearRegression(), x, y, folds=RepeatedKFold(n_repeats=2)).n_fits == 30
    assert (
        cvc.naive_cv(LinearRegression(), x, y, folds=GroupKFold(3).split(x, y, y // 9)).n_fits == 3
    )
    for folds, message in ((TimeSeriesSplit(), "every row once"), (GroupKFold(), "needs groups")):
        with pytest.raises(cvc.InputError, match=message):
            cvc.naive_cv(LinearRegression(), x, y, folds=folds)


@pytest.mark.parametrize(
    "loss",
    [
        metrics.make_scorer(metrics.mean_absolute_error),
        metrics.make_scorer(metrics.r2_score),
        cvc.measure(metrics.r2_score),
        cvc.measure(metrics.mean_absolute_error),
    ],
)
def test_which_way_is_better_is_found_by_trial(loss):
    models = {"mean": DummyRegressor(), "line": LinearRegression()}
    board = cvc.leaderboard(models, X[:40], Y[:40], loss=loss, rng=0, max_fits=20)
    assert board.best == "line"
    assert 0.1 < board.winner.estimate < 1.2


def test_a_range_never_cuts_the_answer_down():
    found = cvc.naive_cv(GaussianNB(), X, Y > 0, loss="positive_likelihood_ratio", rng=0)
    assert found.estimate > 2
    percent = cvc.measure(lambda y, called: 100 * (y == called), bounds=(0, 1))
    with pytest.raises(cvc.InputError, match="gave 100, outside its range of 0 to 1"):
        cvc.naive_cv(GaussianNB(), X, Y > 0, loss=percent)


def test_a_metric_gets_the_probability_that_scikit_learn_would_give_it():
    own = cvc.measure(metrics.log_loss, needs="probabilities")
    ours, theirs = (
        cvc.holdout(GaussianNB(), X, LOANS, loss=k, splits=ShuffleSplit(1, random_state=0))
        for k in ("log_loss", own)
    )
    assert theirs.estimate == pytest.approx(ours.estimate)
