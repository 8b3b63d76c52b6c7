"""Time the package against its peers in the same run, on one thread, and print Markdown tables.

python benchmarks/speed.py [targets] [shapes] [methods] [cores] [practice] [test_sets]
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from cvmatrix import CVMatrix
from report import print_table
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import cvcompanion as cvc
from cvcompanion.fitting.lasso_logistic import HAS_ALPHA, logistic_regression
from cvcompanion.splits import k_fold

Rows = Iterator[dict[str, str]]


def data(model: Any, n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    signal = X[:, : 4 if p > 10 else 1].sum(axis=1)
    if is_classifier(model):
        return X, (signal + rng.logistic(size=n) > 0).astype(int)
    return X, signal + rng.normal(size=n)


def per_fit(job: Callable[[], int], seconds: float = 0.5) -> float:
    """The quickest of the runs that fit in ``seconds``; ``job`` returns its number of fits."""
    times, deadline = [], perf_counter() + seconds
    while not times or perf_counter() < deadline:
        start = perf_counter()
        n_fits = job()
        times.append((perf_counter() - start) / n_fits)
    return min(times)


def nested_rows(n: int, n_fits: int) -> list[tuple[np.ndarray, np.ndarray]]:
    splits = k_fold(n, 10, -(-n_fits // 55), None, np.random.default_rng(0), nested=True)
    rows = (
        splits.pattern.rows(f, blocks)[:2] for blocks in splits.rounds for f in range(54, -1, -1)
    )
    return list(islice(rows, n_fits))


def loop(model: Any, X: Any, y: np.ndarray, n_fits: int) -> float:
    """Seconds for each fit of a clone-fit-predict loop over nested CV's splits."""
    splits, rows = nested_rows(len(y), n_fits), getattr(X, "iloc", X)

    def job() -> int:
        for train, test in splits:
            clone(model).fit(rows[train], y[train]).predict(rows[test])
        return n_fits

    return per_fit(job, 0.2)


def cvmatrix_loop(X: np.ndarray, y: np.ndarray) -> float:
    splits = nested_rows(len(y), 11_000)

    def job() -> int:
        matrices = CVMatrix(center_X=True, center_Y=True, scale_X=False, scale_Y=False)
        matrices.fit(X, y)
        for _, test in splits:
            (gram, moments), (x_mean, _, y_mean, _) = matrices.training_XTX_XTY(test)
            (X[test] - x_mean) @ np.linalg.solve(gram, moments) + y_mean
        return len(splits)

    return per_fit(job, 2)


def nested(model: Any, X: Any, y: np.ndarray, seconds: float = 0.3, **options: Any) -> float:
    return per_fit(lambda: cvc.nested_cv(model, X, y, rng=0, **options).n_fits, seconds)


def compared(peer: float, ours: float) -> dict[str, str]:
    times = {"Peer, µs a fit": peer * 1e6, "Ours": ours * 1e6, "Ratio": peer / ours}
    return {name: f"{value:,.{1 if value < 100 else 0}f}" for name, value in times.items()}


def l1_logistic(alpha: float, n: int) -> LogisticRegression:
    return logistic_regression(alpha * 0.8 * n, l1_ratio=1)


def targets() -> Rows:
    for name, model, n, p in [
        ("Least squares", LinearRegression(), 100, 20),
        ("Logistic, no penalty", logistic_regression(alpha=0), 100, 10),
        ("Lasso, alpha 0.2", Lasso(0.2), 100, 500),
        ("Lasso, alpha 0.15", Lasso(0.15), 100, 500),
        ("Lasso, alpha 0.1", Lasso(0.1), 100, 500),
        ("L1 logistic, 0.159 a row", l1_logistic(0.159, 90), 90, 1000),
        ("L1 logistic, 0.05 a row", l1_logistic(0.05, 90), 90, 1000),
    ]:
        X, y = data(model, n, p)
        peer = loop(model, X, y, 11_000 if name == "Least squares" else 1100)
        yield {"Model": name, "n, p": f"{n}, {p}"} | compared(peer, nested(model, X, y, 2))
    X, y = data(LinearRegression(), 100, 20)
    against_peer = compared(cvmatrix_loop(X, y), nested(LinearRegression(), X, y, 2))
    yield {"Model": "Least squares, against cvmatrix", "n, p": "100, 20"} | against_peer


def cores() -> Rows:
    model = DecisionTreeRegressor()
    X, y = data(model, 100, 20)
    nested(model, X, y, 0, n_jobs=2, n_repeats=2)  # starts the workers
    for n_jobs in (1, 2):
        peer = loop(model, X, y, 5500)
        yield {"A tree, on cores": str(n_jobs)} | compared(peer, nested(model, X, y, n_jobs=n_jobs))


def shapes() -> Rows:
    """The ratio to the loop, for arrays and then for DataFrames."""
    sizes = [(40, 2), (40, 5000), (300, 200), (1000, 20), (1000, 1000), (10_000, 200), (100_000, 2)]
    for n, p in [*sizes, (100_000, 50)]:
        alpha = 1.5 * np.sqrt(np.log(p) / n)
        models = {
            "Least squares": LinearRegression(),
            "Scaled ridge": make_pipeline(StandardScaler(), Ridge()),
            "Logistic": LogisticRegression(),
            "Lasso": Lasso(alpha),
            "L1 logistic": l1_logistic(alpha / 3, n),
        }
        row, n_fits = {"n, p": f"{n:,}, {p:,}"}, 3 if n * p > 100_000 else 20
        for name, model in models.items():
            X, y = data(model, n, p)
            n_repeats = 1 if n * p > 50_000 else 20
            ratios = [
                loop(model, table, y, n_fits) / nested(model, table, y, 0, n_repeats=n_repeats)
                for table in ([X] if n * p > 500_000 else [X, pd.DataFrame(X)])
            ]
            row[name] = " / ".join(f"{ratio:,.{1 if ratio < 10 else 0}f}" for ratio in ratios)
        yield row


def methods() -> Rows:
    """The ratio to the same call on a subclass, which is refitted."""

    class Refitted(Ridge):
        pass

    models = {
        "n=100, p=20": (100, 20, []),
        "Scaled, then quadratic": (200, 5, [StandardScaler(), PolynomialFeatures()]),
        "n=20,000, p=30": (20_000, 30, []),
    }
    names = ["naive_cv", "holdout", "corrected_t", "conservative_z", "bootstrap_632", "assess"]
    for method in (getattr(cvc, name) for name in names):
        row = {"Method": f"`{method.__name__}`"}
        for title, (n, p, steps) in models.items():
            X, y = data(Ridge(), n, p)
            slow, fast = (
                per_fit(lambda: method(model, X, y, rng=0).n_fits, 0.1)  # noqa: B023
                for model in (make_pipeline(*steps, last) for last in (Refitted(), Ridge()))
            )
            row[title] = f"{slow / fast:,.1f}"
        yield row


def seconds(job: Callable[[], Any], at_least: float = 0.5) -> float:
    return per_fit(lambda: (job(), 1)[1], at_least)


def practice() -> Rows:
    """`assess`, against a clone-fit-predict loop over ten folds, for each fit."""
    cancer, diabetes = load_breast_cancer(return_X_y=True), load_diabetes(return_X_y=True)
    scaled = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    grid = {f"logisticregression__{'alpha' if HAS_ALPHA else 'C'}": np.logspace(-3, 2, 6)}
    balanced, tree = LogisticRegression(class_weight="balanced"), DecisionTreeRegressor(max_depth=3)
    search, alphas = GridSearchCV(scaled, grid), {"alpha": np.logspace(-3, 2, 6)}
    for name, model, (X, y), is_weighted in [
        ("Search of 6 scaled logistic models, breast cancer", search, cancer, False),
        ("The same, by AUC", GridSearchCV(scaled, grid, scoring="roc_auc"), cancer, False),
        ("The same search, n=5,000, p=20", search, data(scaled, 5000, 20), False),
        ("Search of 6 ridges, diabetes", GridSearchCV(Ridge(), alphas), diabetes, False),
        ("Search of 6 lassos, diabetes", GridSearchCV(Lasso(), alphas), diabetes, False),
        ("Balanced logistic, n=300, p=10", balanced, data(balanced, 300, 10), False),
        ("Weighted logistic, n=300, p=10", LogisticRegression(), data(balanced, 300, 10), True),
        ("Weighted ridge, n=300, p=10", Ridge(), data(Ridge(), 300, 10), True),
        ("Weighted ridge, n=50,000, p=30", Ridge(), data(Ridge(), 50_000, 30), True),
        ("A tree of depth 3, refitted, n=120, p=5", tree, data(tree, 120, 5), False),
    ]:  # fmt: skip
        yield {"Model": name} | assess_against_loop(model, X, y, is_weighted)

    forest = RandomForestClassifier(20)
    losses = ["f1", "accuracy", "recall", "precision", "roc_auc"]
    for model in (DecisionTreeClassifier(max_depth=3), forest):
        board = partial(cvc.leaderboard, model, *data(model, 300, 10), rng=0, max_fits=80)
        one, five = (seconds(partial(board, loss=loss), 2) / 80 for loss in ("f1", losses))
        yield {"Model": f"{type(model).__name__}: five measures, against one"} | compared(one, five)


def assess_against_loop(model: Any, X: Any, y: np.ndarray, is_weighted: bool) -> dict[str, str]:
    weights = np.random.default_rng(0).exponential(size=len(y)) if is_weighted else None
    # As in assess, half of the fits leave out a fifth of the rows and half a tenth.
    splits = [*KFold(5).split(X), *islice(KFold(10).split(X), 5)]

    def loop() -> None:
        for train, test in splits:
            params = {} if weights is None else {"sample_weight": weights[train]}
            clone(model).fit(X[train], y[train], **params).predict(X[test])

    ours = per_fit(lambda: cvc.assess(model, X, y, sample_weight=weights, rng=0).n_fits, 2)
    # The quickest of many short runs would flatter the loop, so its runs are made as long.
    splits *= max(1, min(25, int(0.1 / seconds(loop, 0))))
    return compared(seconds(loop, 2) / len(splits), ours)


def test_sets() -> Rows:
    """`assess_predictions` on a million rows, against scikit-learn's bare value."""
    rng, n = np.random.default_rng(0), 1_000_000
    sizes, binary, five = (
        rng.lognormal(size=(2, n)),
        rng.integers(2, size=(2, n)),
        rng.integers(5, size=(2, n)),
    )
    words, chances = np.array(["default", "paid"], object)[binary], rng.dirichlet(np.ones(5), n)
    for loss, metric, y, given in [
        ("r2", metrics.r2_score, *sizes),
        ("poisson_deviance", metrics.mean_poisson_deviance, *sizes),
        ("balanced_accuracy", metrics.balanced_accuracy_score, *words),
        ("f1_macro", partial(metrics.f1_score, average="macro"), *five),
        ("log_loss", metrics.log_loss, five[0], chances),
        ("roc_auc", metrics.roc_auc_score, binary[0], chances[:, 0]),
        ("average_precision", metrics.average_precision_score, binary[0], chances[:, 0]),
        ("roc_auc_ovr", partial(metrics.roc_auc_score, multi_class="ovr"), five[0], chances),
        ("roc_auc_ovo", partial(metrics.roc_auc_score, multi_class="ovo"), five[0], chances),
    ]:
        ours = seconds(partial(cvc.assess_predictions, y, given, loss=loss))
        ratio = seconds(partial(metric, y, given)) / ours
        yield {"Measure": f"`{loss}`", "Seconds": f"{ours:.2f}", "Ratio": f"{ratio:.1f}"}


if __name__ == "__main__":
    for model in (LinearRegression(), LogisticRegression()):
        cvc.naive_cv(model, *data(model, 100, 2))  # loads the compiled code
    with threadpool_limits(1):
        for table in (targets, cores, shapes, methods, practice, test_sets):
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print_table(list(table()))
