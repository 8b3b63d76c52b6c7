"""Measure start-up, memory, a forest's wait and steadiness, and print Markdown tables.

python benchmarks/costs.py [waits] [large_tables] [steadiness]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from report import print_table
from suite import Case, suite

import cvcompanion as cvc

SETUP = """
import numpy as np, cvcompanion as cvc
from sklearn.linear_model import *
rng = np.random.default_rng(0)
X = rng.normal(size={shape}); y = X[:, 0] + rng.normal(size=len(X))
"""
PEAK = "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"


def timed(*arguments: str, **environment: str) -> tuple[str, str]:
    start = perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, check=True, capture_output=True
    )
    return f"{perf_counter() - start:.1f} s", done.stdout.decode().strip()


def waits() -> Iterator[dict[str, str]]:
    """Each is a new process, with its imports."""
    small = SETUP.format(shape=(100, 10))
    with tempfile.TemporaryDirectory() as folder:
        for model, target in [("LinearRegression", "y"), ("LogisticRegression", "y > 0")]:
            for state in ("compiling", "cached"):
                code = small + f"cvc.nested_cv({model}(), X, {target})"
                seconds = timed("-c", code, NUMBA_CACHE_DIR=folder)[0]
                yield {"Job": f"First `nested_cv` of `{model}`, {state}", "Cost": seconds}
        X = np.random.default_rng(0).normal(size=(200, 9))
        for task, target in [("numbers", X.sum(axis=1)), ("classes", X.sum(axis=1) > 0)]:
            path = Path(folder) / "table.csv"
            pd.DataFrame(X[:, :6]).add_prefix("x").assign(y=target).to_csv(path, index=False)
            seconds = timed("-m", "cvcompanion", "assess", str(path), "--target", "y")[0]
            yield {"Job": f"`cvcompanion assess`, 200 rows, {task}", "Cost": seconds}
    large = SETUP.format(shape=(100_000, 50)) + "cvc.nested_cv(LinearRegression(), X, y)"
    yield {
        "Job": "`nested_cv`, n=100,000, p=50",
        "Cost": "{}, {} MB".format(*timed("-c", large + PEAK)),
    }
    forest = (
        "from sklearn.ensemble import RandomForestRegressor as F; cvc.assess(F(), X, y, n_jobs=2)"
    )
    seconds = timed("-c", SETUP.format(shape=(200, 10)) + forest)[0]
    yield {"Job": "`assess`, a 100-tree forest, n=200, two cores", "Cost": seconds}


def large_tables() -> Iterator[dict[str, str]]:
    """Thirty columns of 50 categories."""
    rng, labels = np.random.default_rng(0), np.array([f"kind {n}" for n in range(50)], object)
    for n_rows in (20_000, 75_000, 300_000):
        codes = rng.integers(50, size=(n_rows, 30))
        frame, row = pd.DataFrame(labels[codes]).add_prefix("x"), {"Rows": f"{n_rows:,}"}
        y = codes[:, 0] / 10 + rng.normal(size=n_rows)
        with tempfile.TemporaryDirectory() as folder:
            files = {"Parquet, numbers": f"{folder}/a.parquet", "CSV, classes": f"{folder}/a.csv"}
            frame.assign(y=y).to_parquet(f"{folder}/a.parquet")
            frame.assign(y=y > 2.5).to_csv(f"{folder}/a.csv", index=False)
            for kind, path in files.items():
                code = f"from cvcompanion.tables import *; assess_table({path!r}, 'y')"
                row[kind] = "{}, {} MB".format(*timed("-c", code + PEAK))
        yield row


def _unsteadiness(case: Case, method: Callable, data_seed: int, n_seeds: int) -> list[float]:
    sample, scenario = case.scenario.draw(data_seed), case.scenario
    options = {"loss": scenario.loss, "confidence_level": 0.9}
    runs = [
        method(scenario.estimator, sample.X, sample.y, rng=s, **options) for s in range(n_seeds)
    ]
    widths = np.array([run.high - run.low for run in runs])
    return [100 * widths.std(ddof=1) / widths.mean(), np.mean([run.n_fits for run in runs])]


def steadiness() -> Iterator[dict[str, str]]:
    """The width's sd between eight seeds, as the median of three data sets."""
    for name, case in suite(None).items():
        row, is_fast = {"Scenario": name}, case.n_simulations > 500
        for method in (cvc.assess, cvc.nested_cv)[: 1 + is_fast]:
            job = delayed(partial(_unsteadiness, case, method, n_seeds=8))
            sd, n_fits = np.median(Parallel(-1)(map(job, range(3))), axis=0)
            row[f"`{method.__name__}`"] = f"{sd:.1f}% on {n_fits:,.0f} fits"
        yield row if is_fast else row | {"`nested_cv`": "not run"}


if __name__ == "__main__":
    for table in (waits, large_tables, steadiness):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print_table(list(table()))
