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
from cvcompanion.fitting import make_problem
from cvcompanion.fitting.refit import fitting_all_rows
from cvcompanion.intervals.level import Level
from cvcompanion.losses import LossLike
from cvcompanion.progress import WarningRelay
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
    """
    level, problem = Level(confidence_level, alternative), make_problem(estimator, X, y, loss)
    model = clone(estimator)
    last = model[-1] if isinstance(model, Pipeline) else model
    if type(last) is not LinearRegression or problem.loss.name not in ("squared_error", "rmse"):
        raise InputError("mallows_cp needs LinearRegression with squared error. Try assess.")
    if last.positive:
        raise InputError("mallows_cp needs positive=False to count coefficients. Try assess.")
    with fitting_all_rows(problem, WarningRelay()):
        features = problem.X
        if last is not model and len(model) > 1:
            features = model[:-1].fit_transform(features, problem.y)
        # Only the dense solver reports the rank.
        features = features.toarray() if issparse(features) else features
        residuals = problem.y - last.fit(features, problem.y).predict(features)
    n, d = problem.n_rows, last.rank_ + last.fit_intercept
    if n <= d:
        raise InputError(f"Too few rows: mallows_cp needs more than the {d} coefficients.")
    df = n - d
    estimate = residuals @ residuals / df * (1 + d / n)
    return level.interval(
        "mallows_cp",
        problem.loss,
        estimate,
        estimate * np.sqrt(2 / df),
        ends=(estimate * df / chdtri(df, level.tail), estimate * df / chdtri(df, 1 - level.tail)),
        target="least squares on average over new responses at these same features",
        n_tested=n,
        n_fits=1,
        notes=["Cp assumes that the model is right and that the noise is normal, of one variance."],
    )
