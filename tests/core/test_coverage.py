"""Seeded guards on how often `assess` and `compare` miss. benchmarks/ has the exact rates."""

import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import cvcompanion as cvc
from cvcompanion.intervals.assess import assess_at_levels
from cvcompanion.simulation import (
    Comparison,
    CountyFarms,
    DriftingFarms,
    Farmland,
    LinearScenario,
    LogisticScenario,
)

N_SIMULATIONS = 400


@pytest.mark.parametrize(
    ("scenario", "worst_side"),
    [
        (LinearScenario(100, 20), 0.05),
        (LinearScenario(100, 5, noise="t5"), 0.08),
        (LogisticScenario(100, 5), 0.05),
        (CountyFarms(12), 0.07),
        (DriftingFarms(step_sd=0, trend=30_000), 0.05),
        (Comparison(Farmland(400), LinearRegression()), 0.07),
        (Comparison(LinearScenario(100, 20), Ridge(30)), 0.05),
        (Comparison(LinearScenario(40, 28), Ridge(20)), 0.06),
    ],
    ids=["correlated", "heavy", "classes", "few groups", "trend", "curve", "similar", "crowded"],
)
def test_neither_side_misses_far_more_than_is_documented(scenario, worst_side):
    method = cvc.compare if isinstance(scenario, Comparison) else cvc.assess
    options = {"n_simulations": N_SIMULATIONS, "confidence_level": 0.9, "rng": 0}
    study = cvc.coverage_study(scenario, [method], **options)
    assert max(study.below.sum(), study.above.sum()) <= stats.binom.isf(
        0.005, N_SIMULATIONS, worst_side
    )
    assert (study.below | study.above).mean() > 0.02  # or it is merely wide


def test_the_ends_are_exact_for_a_gamma_distribution():
    n = 4000
    losses = stats.gamma.ppf((np.arange(n) + 0.5) / n, 0.5)
    loss = cvc.measure(lambda y, _: y, bounds=(0, 1000))
    found = cvc.assess_predictions(losses, np.zeros(n), loss=loss, confidence_level=0.9)
    exact = losses.mean() * n / stats.chi2.ppf([0.95, 0.05], n)
    assert np.subtract([found.low, found.high], found.estimate) == pytest.approx(
        exact - found.estimate, rel=0.003
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_higher_level_gives_a_wider_finite_interval_even_around_one_wild_row(seed):
    sample = LinearScenario(12 + 20 * seed, 2).draw(seed)
    sample.y[0] *= 10.0**seed
    levels = [0.1, 0.5, 0.9, 0.99, 0.9999]
    found = assess_at_levels(LinearRegression(), sample.X, sample.y, levels, seed)
    assert found[2] == cvc.assess(
        LinearRegression(), sample.X, sample.y, confidence_level=0.9, rng=seed
    )
    assert (np.diff([each.high for each in found]) > 0).all()
    assert (np.diff([each.low for each in found]) <= 0).all()
    assert np.isfinite(found[-1].high)


def test_a_useless_classifier_is_seldom_said_to_beat_guessing():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    options = {"confidence_level": 0.9, "alternative": "less"}
    highs = np.array(
        [
            cvc.assess(LogisticRegression(), rng.normal(size=(120, 1)), y, rng=rng, **options).high
            for _ in range(N_SIMULATIONS)
        ]
    )
    assert 0.03 * N_SIMULATIONS < np.sum(highs < 0.5) <= stats.binom.isf(0.005, N_SIMULATIONS, 0.1)


def test_one_wild_row_does_not_show_that_a_model_is_better():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), rng.normal(size=200)
    X[0, 0] = 1e4  # only the line extrapolates from it
    found = cvc.compare(LinearRegression(), DummyRegressor(), X, y, confidence_level=0.9, rng=0)
    assert found.low < 0 < found.estimate


@pytest.mark.parametrize(("loss", "favouring"), [("squared_error", 0), ("r2", 1)])
def test_a_difference_leans_toward_the_richer_model_whichever_way_is_better(loss, favouring):
    rng, models = np.random.default_rng(0), (LinearRegression(), DummyRegressor())
    X, y = rng.normal(size=(400, 1)), rng.normal(size=400)
    forth, back = (cvc.compare(*m, X, y, loss=loss, rng=0) for m in (models, models[::-1]))
    assert (forth.low, forth.high) == pytest.approx((-back.high, -back.low))
    assert np.argmax([forth.estimate - forth.low, forth.high - forth.estimate]) == favouring


def test_the_estimate_is_unbiased_for_crowded_least_squares():
    n, p = 60, 36
    study = cvc.coverage_study(LinearScenario(n, p), [cvc.assess], n_simulations=200, rng=0)
    expected = (1 + 1 / n) * (n - 2) / (n - p - 2)
    assert study.estimate.mean() == pytest.approx(expected, abs=3 * study.estimate.sem())
