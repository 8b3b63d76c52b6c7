"""Time the package against its peers in the same run, on one thread, and print Markdown tables.

python benchmarks/speed.py [targets] [shapes] [methods] [cores]
"""

import sys
from collections.abc import Callable, Iterator
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from cvmatrix import CVMatrix
from report import print_table
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

import cvcompanion as cvc
from cvcompanion.fitting.lasso_logistic import logistic_regression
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
    return logistic_regression(1, C=1 / (alpha * 0.8 * n), solver="liblinear")


def targets() -> Rows:
    for name, model, n, p in [
        ("Least squares", LinearRegression(), 100, 20),
        ("Logistic, no penalty", LogisticRegression(C=np.inf), 100, 10),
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


if __name__ == "__main__":
    for model in (LinearRegression(), LogisticRegression()):
        cvc.naive_cv(model, *data(model, 100, 2))  # loads the compiled code
    with threadpool_limits(1):
        for table in (targets, cores, shapes, methods):
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print_table(list(table()))
