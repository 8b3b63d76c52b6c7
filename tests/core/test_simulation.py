"""Scenarios' true errors, best subsets, and coverage studies."""

from dataclasses import replace
from functools import partial
from itertools import combinations

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cvcompanion as cvc
from cvcompanion.simulation import (
    Comparison,
    CountyFarms,
    DriftingFarms,
    Farmland,
    LinearScenario,
    LogisticScenario,
    Population,
    Scenario,
    kent_sample,
    study,
)
from cvcompanion.simulation.best_subset import best_subsets
from cvcompanion.simulation.gaussian import NOISES

SMALL = LinearScenario(30, 2)
TILTED = {"coefficients": (1, -0.5), "intercept": 0.7, "correlation": 0.6}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "user_cache_path", lambda name: tmp_path / "cache" / name)
    return tmp_path / "cache"


@pytest.mark.parametrize(
    "scenario",
    [
        *(LinearScenario(20, 4, noise=noise, noise_sd=2, **TILTED) for noise in NOISES),
        LinearScenario(20, 4, make_pipeline(StandardScaler(), Lasso(0.3)), "rmse", **TILTED),
        LinearScenario(10, 4, loss="absolute_error", **TILTED),
        LogisticScenario(40, 4, **TILTED),
        LogisticScenario(40, 4, LogisticRegression(), "log_loss", **TILTED),
        LogisticScenario(40, 4, LogisticRegression(), "brier", **TILTED),
        LogisticScenario(40, 1),
        LogisticScenario(40, 2, coefficients=(0,), intercept=1),
        Farmland(15),
        Farmland(15, n_features=6),
    ],
)
def test_true_errors_against_a_large_test_set(scenario):
    sample = scenario.draw(0)
    model = scenario.estimator.fit(sample.X, sample.y)
    size = "n_farms" if isinstance(scenario, Farmland) else "n_rows"
    new = replace(scenario, **{size: 400_000}).draw(1)
    if scenario.loss in ("log_loss", "brier"):
        right = model.predict_proba(new.X)[np.arange(400_000), new.y]
        losses = -np.log(right) if scenario.loss == "log_loss" else (1 - right) ** 2
    else:
        losses = np.abs(model.predict(new.X) - new.y) ** (1 + (scenario.loss != "absolute_error"))
    truth = scenario.true_error(sample) ** (2 if scenario.loss == "rmse" else 1)
    n_rows = 20_000 if scenario.loss == "brier" else 400_000  # it has no closed form
    assert truth == pytest.approx(losses.mean(), abs=4 * losses.std() / np.sqrt(n_rows))


def test_a_population_is_judged_on_the_rows_not_drawn():
    X, y = np.arange(30.0)[:, None], np.random.default_rng(0).normal(size=30)
    scenario = Population(X, y, 10, Ridge())
    sample = scenario.draw(0)
    rest = ~np.isin(y, sample.y)
    residuals = Ridge().fit(sample.X, sample.y).predict(X[rest]) - y[rest]
    assert scenario.true_error(sample) == pytest.approx(np.mean(residuals**2))


@pytest.mark.parametrize("seed", range(8))
def test_best_subsets_against_brute_force(seed):
    rng, p = np.random.default_rng(seed), seed + 1
    X = rng.normal(size=(20, p)) + rng.normal(size=(20, 1))
    y = X @ rng.normal(size=p) + 3 * rng.normal(size=20)
    intercepts, slopes = best_subsets(X, y)

    def rss(columns):
        return np.linalg.lstsq(np.column_stack([np.ones(20), X[:, columns]]), y)[1][0]

    best = [min(map(rss, combinations(range(p), size))) for size in range(p + 1)]
    assert ((y[:, None] - intercepts - X @ slopes) ** 2).sum(axis=0) == pytest.approx(best)
    assert np.count_nonzero(slopes, axis=0).tolist() == list(range(p + 1))


@pytest.mark.parametrize(
    ("method", "n", "ours", "theirs", "below", "above"),
    [
        (cvc.naive_cv, 40, 400, 4000, 0.232, 0.170),
        (cvc.naive_cv, 100, 400, 4000, 0.096, 0.113),
        (cvc.naive_cv, 400, 400, 4000, 0.054, 0.073),
        (cvc.nested_cv, 100, 100, 1000, 0.006, 0.055),
    ],
)
def test_misses_match_the_authors_r_package(method, n, ours, theirs, below, above):
    rows = cvc.coverage_study(
        LinearScenario(n, 20), [method], n_simulations=ours, confidence_level=0.9, rng=0
    )
    found = cvc.summarize_coverage(rows).iloc[0]
    for share, expected in ((found.below, below), (found.above, above)):
        error = np.sqrt(expected * (1 - expected) * (1 / ours + 1 / theirs))
        assert share == pytest.approx(expected, abs=3.5 * error)
    exact = (1 + 1 / n) * (n - 2) / (n - 22)
    assert found.true_error == pytest.approx(exact, abs=3.5 * found.true_error_se)


def test_summaries_by_hand():
    rows = pd.DataFrame({"true_error": [0.0, 2, 2, 6], "scenario": "s", "method": "m"})
    rows = rows.assign(estimate=2.0, low=1.0, high=3.0, width=2.0, n_fits=1)
    found = cvc.summarize_coverage(rows).loc["m"]
    assert (found.below, found.above, found.miss, found.bias) == (0.25, 0.25, 0.5, -0.5)
    assert cvc.summarize_coverage(rows, against="expected").miss.item() == 0


def test_groups_time_and_rivals_reach_the_method():
    seen = []

    def method(*arguments, groups=None, time=None, **options):
        seen.append((len(arguments), groups is not None, time is not None))
        run = cvc.compare if len(arguments) == 4 else cvc.assess
        return run(*arguments, groups=groups, time=time, **options)

    scenarios = {
        "g": CountyFarms(),
        "t": DriftingFarms(),
        "c": Comparison(SMALL, LinearRegression()),
    }
    rows = cvc.coverage_study(scenarios, [method], n_simulations=1, rng=0)
    assert seen == [(3, True, False), (3, False, True), (4, False, False)]
    assert rows.true_error.iloc[-1] == 0


NOTEBOOK = """
from functools import partial
import cvcompanion as cvc

def count(*arguments, **options):
    log.write("call")
    return cvc.naive_cv(*arguments, n_folds=FOLDS if options["rng"] % 7 == 0 else 5, **options)

class Method:
    def __call__(self, *arguments, **options):
        return count(*arguments, **options)

FOLDS = 4
method = partial(Method())
"""


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ("FOLDS = 4", "FOLDS = 3"), ("% 7", "% 3"), ("Method()", "count")]
)
def test_an_interrupted_study_resumes_unless_the_method_was_edited(old, new, cache, monkeypatch):
    calls = []

    def write(text):
        if len(calls) == 50:
            raise KeyboardInterrupt
        calls.append(text)

    def run(source, rng=0):
        # As in a notebook whose kernel was restarted. A module is known by its name alone.
        names = {"__name__": "__main__", "log": joblib}
        exec(source, names)
        return cvc.coverage_study(SMALL, {"mine": names["method"]}, n_simulations=45, rng=rng)

    monkeypatch.setattr(joblib, "write", write, raising=False)
    calls[:] = ["an earlier call"] * 8
    with pytest.raises(KeyboardInterrupt):
        run(NOTEBOOK)
    calls.clear()
    resumed = run(NOTEBOOK.replace(old, new))
    assert len(calls) == (45 if old else 5)
    assert old or not list(cache.rglob("*.pkl"))
    calls.clear()
    pd.testing.assert_frame_equal(resumed, run(NOTEBOOK.replace(old, new)))


def test_a_partials_options_win_and_its_loss_has_its_own_truth():
    run = partial(cvc.coverage_study, n_simulations=5, confidence_level=0.9, rng=0)
    for scenario in (SMALL, Population(*kent_sample(), 30, Ridge())):
        plain = run(scenario, [cvc.naive_cv])
        half = run(scenario, [partial(cvc.naive_cv, confidence_level=0.5)])
        assert (half.width / plain.width).to_numpy() == pytest.approx(0.6745 / 1.6449, rel=1e-3)
        rooted = run(scenario, [partial(cvc.naive_cv, loss="rmse")])
        columns = ["true_error", "estimate"]
        pd.testing.assert_frame_equal(rooted[columns] ** 2, plain[columns])


def test_a_scenario_of_ones_own_refuses_a_loss_that_it_cannot_judge():
    class Own(Scenario):
        estimator, loss = Ridge(), "squared_error"

        def draw(self, rng=None):
            return SMALL.draw(rng)

    with pytest.raises(cvc.InputError, match="Set the loss on the scenario"):
        cvc.coverage_study(Own(), [partial(cvc.naive_cv, loss="rmse")], n_simulations=2)


def test_a_method_with_kwargs_is_given_the_groups():
    methods = {
        "named": cvc.assess,
        "passed on": lambda *args, **kwargs: cvc.assess(*args, **kwargs),
    }
    rows = cvc.coverage_study(CountyFarms(), methods, n_simulations=2, rng=0)
    assert rows.high[::2].tolist() == rows.high[1::2].tolist()


def test_nan_ends_are_misses():
    def broken(*arguments, **options):
        return replace(cvc.naive_cv(*arguments, **options), low=-np.inf, high=np.nan)

    with pytest.warns(UserWarning, match="3 intervals with NaN ends"):
        rows = cvc.coverage_study(SMALL, [broken], n_simulations=3, rng=0)
    assert rows.above.all()
    assert cvc.summarize_coverage(rows).miss.item() == 1


def test_a_study_runs_with_nowhere_to_save(cache):
    cache.write_text("a file in the folder's place")
    assert len(cvc.coverage_study(SMALL, [cvc.naive_cv], n_simulations=3, rng=0)) == 3


def test_the_same_numbers_on_two_cores():
    run = partial(cvc.coverage_study, SMALL, [cvc.holdout], n_simulations=45, rng=0)
    pd.testing.assert_frame_equal(run(), run(n_jobs=2), check_exact=True)


def test_the_same_numbers_on_a_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    run = partial(cvc.coverage_study, SMALL, [cvc.naive_cv], n_simulations=45, rng=0)
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
        distributed.get_task_stream(client) as tasks,
    ):
        spread = run(n_jobs=-1)
    assert tasks.data
    pd.testing.assert_frame_equal(spread, run(), check_exact=True)


def test_a_plain_function_is_a_method_and_its_failures_are_counted():
    def mine(model, X, y, confidence_level):
        if y[0] > 1:
            raise ZeroDivisionError("an awkward sample")
        return 0, 1 + confidence_level / 10

    with pytest.warns(UserWarning, match="mine failed in .* of 40 .*an awkward sample"):
        rows = cvc.coverage_study(SMALL, [mine, cvc.naive_cv], n_simulations=40, rng=0)
    summary, ran = cvc.summarize_coverage(rows), rows.query("method == 'mine' and failure == ''")
    assert 0 < len(ran) < 40
    assert summary.n_failed.tolist() == [40 - len(ran), 0]
    assert summary.above["mine"] == (ran.true_error > 1.095).mean()


@pytest.mark.parametrize(
    ("method", "error"), [(lambda *_: 1 / 0, ZeroDivisionError), (lambda *_: 1.0, cvc.InputError)]
)
def test_a_method_that_always_fails_raises(method, error):
    with pytest.raises(error):
        cvc.coverage_study(SMALL, [method], n_simulations=100)


def test_err_x_is_the_mean_over_new_responses():
    scenario, rng = LinearScenario(20, 4, noise_sd=2, **TILTED), np.random.default_rng(0)
    sample = scenario.draw(rng)
    fits = (
        LinearRegression().fit(sample.X, scenario.responses(sample.X, rng)) for _ in range(1000)
    )
    errors = pd.Series(map(sample.true_error, fits))
    assert scenario.err_x(sample) == pytest.approx(errors.mean(), abs=3.5 * errors.sem())

    rows = cvc.coverage_study(scenario, [cvc.naive_cv], n_simulations=20, rng=0)
    assert (
        cvc.summarize_coverage(rows, against="design").above.item()
        == (rows.err_x > rows.high).mean()
    )
    with pytest.raises(cvc.InputError, match="Err_X is not known"):
        cvc.summarize_coverage(
            cvc.coverage_study(Farmland(), [cvc.holdout], n_simulations=2), against="design"
        )


def test_noise_of_ones_own_need_not_be_standard():
    scenario = LinearScenario(2000, 1, noise=lambda rng, X: 5 + rng.choice([-3, 3], len(X)))
    assert scenario.true_error(scenario.draw(0)) == pytest.approx(9, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_population_with_groups_or_time_keeps_its_truth_apart(seed):
    class Seen(DummyRegressor):
        def predict(self, X):
            tested.append(X[:, 0])
            return super().predict(X)

    rows, tested = np.arange(1000), []
    for structure in ({"groups": rows // 7}, {"time": rows // 10}):
        scenario = Population(rows[:, None], np.sin(rows), 100, Seen(), **structure)
        sample = scenario.draw(seed)
        scenario.true_error(sample)
        assert sample.structure.keys() == structure.keys()
        drawn = sample.X[:, 0]
        if "groups" in structure:
            assert 100 <= len(drawn) == 1000 - len(tested[-1]) < 107
            assert not set(drawn // 7) & set(tested[-1] // 7)
        else:
            assert len(drawn) == 100
            assert drawn.max() < tested[-1].min() <= drawn.min() + 510
            assert len(tested[-1]) in (30, 40)
