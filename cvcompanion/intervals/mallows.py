"""Mallows' Cp."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from scipy.special import chdtri
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline

from cvcompanion.checks import Seed
from cvcompanion.errors import InputError
from cvcompanion.fitting.refit import fit_error
from cvcompanion.intervals.level import Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike
from cvcompanion.progress import in_background, pass_on
from cvcompanion.result import Interval


def mallows_cp(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Interval:
    """The training error of least squares plus its expected optimism, 2 * d * variance / n.

    Here d counts the fitted coefficients, and the noise variance is RSS / (n - d). The ends come
    from the chi-squared distribution of RSS.

    Parameters
    ----------
    estimator : LinearRegression, or a pipeline that ends in one
        Earlier steps must not look at ``y``.
    loss : "squared_error" or "rmse"
    X, y, confidence_level, alternative, rng, n_jobs
        As for `assess`. Nothing is random, and there is one fit.

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("mallows_cp", estimator, X, y, loss, level, rng, n_jobs)
    data = run.data
    model = clone(estimator)
    last = model[-1] if isinstance(model, Pipeline) else model
    if type(last) is not LinearRegression or run.measure.name not in ("squared_error", "rmse"):
        raise InputError("mallows_cp needs LinearRegression with squared error. Try assess.")
    if last.positive:
        raise InputError("mallows_cp needs positive=False to count coefficients. Try assess.")
    with in_background() as warnings:
        try:
            features = data.X
            if last is not model and len(model) > 1:
                features = model[:-1].fit_transform(features, data.y)
            # Only the dense solver reports the rank.
            features = features.toarray() if issparse(features) else features
            residuals = data.y - last.fit(features, data.y).predict(features)
        except Exception as error:
            everyone = np.arange(data.n_rows)
            raise fit_error(run.problem, "the fit to all the rows", everyone, error) from error
    pass_on(warnings)
    run.n_fits = 1
    n, d = data.n_rows, last.rank_ + last.fit_intercept
    if n <= d:
        raise InputError(f"Too few rows: mallows_cp needs more than the {d} coefficients.")
    df = n - d
    estimate = residuals @ residuals / df * (1 + d / n)
    return run.interval(
        estimate,
        estimate * np.sqrt(2 / df),
        ends=(estimate * df / chdtri(df, level.tail), estimate * df / chdtri(df, 1 - level.tail)),
        target="least squares on average over new responses at these same features",
        n_tested=n,
        notes=["Cp assumes that the model is right and that the noise is normal, of one variance."],
    )
