"""Intervals that treat the held-out losses of K-fold CV as independent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvcompanion.checks import Seed, check_rng
from cvcompanion.fitting import Problem, held_out_losses, make_problem
from cvcompanion.intervals.level import THIS_MODEL, Level
from cvcompanion.losses import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import k_fold

FOLD_MODELS = "the models fitted in the folds, on average, on new rows from the same source"


def naive_cv(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    n_folds: int = 10,
    folds: ArrayLike | None = None,
) -> Interval:
    """The usual interval: the mean held-out loss, give or take z * sd / sqrt(n).

    It is here as the baseline. It misses more often than it promises; prefer `assess`.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    n_folds : int
        The number of folds. Rows are shuffled, and every row is scored.
    folds : array of int, optional
        Your own fold for each row, counted from 0, in place of ``n_folds``.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> y = [1.0, 3.0, 1.0, 3.0]
    >>> naive_cv(DummyRegressor(), [[0]] * 4, y, folds=[0, 0, 1, 1]).estimate
    1.0
    """
    level, problem = Level(confidence_level, alternative), make_problem(estimator, X, y, loss)
    return _k_fold_interval("naive_cv", problem, level, n_folds, folds, rng, n_jobs)


def wald_cv(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    n_folds: int = 10,
    folds: ArrayLike | None = None,
) -> Interval:
    """The all-pairs Wald interval of Bayle et al. (2020): `naive_cv` with n, not n - 1, in the sd.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs, n_folds, folds
        As for `naive_cv`.
    """
    level, problem = Level(confidence_level, alternative), make_problem(estimator, X, y, loss)
    return _k_fold_interval("wald_cv", problem, level, n_folds, folds, rng, n_jobs)


def _k_fold_interval(
    method: str,
    problem: Problem,
    level: Level,
    n_folds: int,
    folds: ArrayLike | None,
    seed: Seed,
    n_jobs: int | None,
) -> Interval:
    rng, n = check_rng(seed), problem.n_rows
    ddof, target = (1, THIS_MODEL) if method == "naive_cv" else (0, FOLD_MODELS)
    splits = k_fold(n, n_folds, 1, folds, rng)
    [(_, losses)] = held_out_losses(problem, splits, rng, n_jobs)
    standard_error = losses.std(ddof=ddof) / np.sqrt(n)
    return level.interval(
        method,
        problem.loss,
        losses.mean(),
        standard_error,
        target=target,
        n_tested=n,
        n_fits=splits.n_fits,
    )
