"""The .632 and .632+ bootstrap estimates of Efron and Tibshirani (1997)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import Fitter, Problem, make_problem
from cvcompanion.intervals.level import Level
from cvcompanion.losses import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import bootstrap

MOST_PAIRED_VALUES = 1_000


def bootstrap_632(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    n_resamples: int = 200,
    plus: bool = True,
) -> Interval:
    """Blend the training error, which is too low, with the out-of-bag error, which is too high.

    The estimate is the published one. The standard error is ours, and is naive: that of the rows'
    mean out-of-bag losses, scaled to the estimate.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    n_resamples : int
        The number of bootstrap samples.
    plus : bool
        Whether to give the out-of-bag error more weight when the model overfits (.632+).
    """
    level, problem = Level(confidence_level, alternative), make_problem(estimator, X, y, loss)
    rng, n = check_rng(rng), problem.n_rows
    splits = bootstrap(n, check_count("n_resamples", n_resamples, 1), rng)
    totals, counts = np.zeros(n), np.zeros(n)
    with Fitter(problem, splits.n_fits, int(rng.integers(2**31)), n_jobs) as fitter:
        for copies, losses in fitter.losses(splits):
            totals += np.nansum(losses, axis=(0, 2))
            counts += (copies == 0).sum(axis=0)
        fitted = fitter.training_predictions()
    by_row = totals[counts > 0] / counts[counts > 0]
    if len(by_row) < 2:
        raise InputError("Too few rows were ever left out of a resample. Raise n_resamples.")

    training, out_of_bag = problem.row_losses(problem.truth, fitted).mean(), by_row.mean()
    estimate = 0.368 * training + 0.632 * out_of_bag
    if plus:
        no_information = _no_information_error(problem, fitted)
        capped = min(out_of_bag, no_information)
        overfitting = (capped - training) / (no_information - training) if capped > training else 0
        estimate += (0.632 / (1 - 0.368 * overfitting) - 0.632) * (capped - training)
    scale = estimate / out_of_bag if problem.loss.low == 0 and out_of_bag > 0 else 1
    return level.interval(
        "bootstrap_632",
        problem.loss,
        estimate,
        scale * by_row.std(ddof=1) / np.sqrt(len(by_row)),
        target="models of this kind on average, over training sets of this size",
        n_tested=len(by_row),
        n_fits=splits.n_fits + 1,
        notes=["The standard error treats the rows' out-of-bag losses as independent."],
    )


def _no_information_error(problem: Problem, fitted: NDArray) -> float:
    """The mean loss over all pairings of a response with a prediction, one response at a time."""
    values, counts = np.unique(problem.truth, return_counts=True)
    if problem.classes is None and len(values) > MOST_PAIRED_VALUES:
        if problem.loss.name in ("squared_error", "rmse"):
            return problem.y.var() + fitted.var() + (problem.y.mean() - fitted.mean()) ** 2
        # Neighbouring responses are merged, which keeps the time linear in the rows.
        runs = np.array_split(np.sort(problem.truth), MOST_PAIRED_VALUES)
        values, counts = np.array([[run.mean(), len(run)] for run in runs]).T
    means = [problem.row_losses(np.full(len(fitted), value), fitted).mean() for value in values]
    return float(np.average(means, weights=counts))
