"""Cores, warnings, failures, memory and imports.

Models are defined inside the tests, so that workers need not import this file.
"""

import io
import subprocess
import sys
import time
import tracemalloc
import warnings

import joblib
import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.tree import ExtraTreeRegressor
from threadpoolctl import threadpool_info

import cvcompanion as cvc
from cvcompanion.progress import progress_bar
from cvcompanion.simulation import LinearScenario

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
Y = X[:, 0] + RNG.normal(size=60)


@pytest.mark.parametrize(
    ("method", "model", "options"),
    [
        (cvc.assess, ExtraTreeRegressor(), {}),
        (cvc.assess, Lasso(0.1), {}),
        (cvc.nested_cv, Ridge(), {}),
        (cvc.nested_cv, ExtraTreeRegressor(), {"n_folds": 3, "n_repeats": 3}),
        (cvc.bootstrap_632, ExtraTreeRegressor(), {"n_resamples": 10}),
    ],
)
def test_one_seed_gives_one_answer(method, model, options):
    one, two = (method(model, X, Y, rng=0, n_jobs=n_jobs, **options) for n_jobs in (1, 2))
    assert one == two
    assert one != method(model, X, Y, rng=1, **options)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_warning_comes_once(n_jobs):
    class Grumbler(DummyRegressor):
        def fit(self, X, y):
            warnings.warn(f"the gap is {y.sum()}", UserWarning, stacklevel=1)
            warnings.warn("this will change", FutureWarning, stacklevel=1)
            return super().fit(X, y)

    with warnings.catch_warnings(record=True, action="always") as caught:
        cvc.naive_cv(Grumbler(), X, Y - Y.mean(), rng=0, n_jobs=n_jobs)
    assert [warning.category for warning in caught] == [UserWarning, FutureWarning]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_failure_names_its_split(n_jobs):
    class Fragile(DummyRegressor):
        def fit(self, X, y):
            if Y[3] not in y:
                raise ZeroDivisionError("row 3 is gone")
            return super().fit(X, y)

    with pytest.raises(
        cvc.FitError, match="Fragile failed in the split with fold 3 held"
    ) as caught:
        cvc.naive_cv(Fragile(), X, Y, folds=np.arange(60) % 5, n_jobs=n_jobs)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_failure_that_cannot_be_unpickled_is_still_reported():
    class OddError(Exception):
        def __init__(self, what, why):
            super().__init__(f"{what} because {why}")

    class Fragile(DummyRegressor):
        def fit(self, X, y):
            raise OddError("broken", "damp")

    with pytest.raises(cvc.FitError, match=r"fold 0.*OddError: broken because damp"):
        cvc.naive_cv(Fragile(), X, Y, n_jobs=2)


def test_memory_does_not_grow_with_repetitions():
    def peak(n_repeats):
        tracemalloc.start()
        try:
            cvc.nested_cv(Ridge(), X.repeat(50, 0), Y.repeat(50), n_repeats=n_repeats, rng=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    cvc.nested_cv(Ridge(), X, Y, n_repeats=1)  # loads the compiled code
    assert peak(200) < 1.25 * peak(10)


def test_importing_loads_nothing_heavy():
    code = "import sys, cvcompanion as cvc; cvc.assess; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, text=True
    )
    assert not {"numba", "matplotlib", "IPython"} & set(loaded.stdout.split())


def test_quick_work_prints_nothing(capsys):
    with progress_bar(10, "fits") as bar:
        bar.update(10)
    assert capsys.readouterr() == ("", "")


def test_a_log_file_gets_few_redraws_and_no_stream_gets_none(monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with progress_bar(10, "fits") as bar:
        assert bar.mininterval >= 5
    monkeypatch.setattr(sys, "stderr", None)
    assert progress_bar(10, "fits").disable


def test_threads_leave_the_users_warnings_and_blas_as_they_were():
    class Slow(DummyRegressor):
        def fit(self, X, y):
            time.sleep(0.001 * (1 + y[0] % 1))
            warnings.warn("inside", stacklevel=1)
            return super().fit(X, y)

    threads = threadpool_info()
    with warnings.catch_warnings(record=True, action="default") as caught:
        filters = list(warnings.filters)
        with joblib.parallel_config(backend="threading"):
            cvc.assess(Slow(), X, Y, rng=0, n_jobs=4)
            scenario = LinearScenario(20, 2, Slow())
            cvc.coverage_study(scenario, [cvc.holdout], n_simulations=80, n_jobs=4)
        assert warnings.filters == filters
        warnings.warn("the user's own", stacklevel=1)
    assert {str(warning.message) for warning in caught} == {"inside", "the user's own"}
    assert threadpool_info()[: len(threads)] == threads
