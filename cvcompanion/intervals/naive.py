"""Intervals that treat the held-out losses of K-fold CV as independent."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvcompanion.checks import Seed
from cvcompanion.intervals.level import THIS_MODEL, Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike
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
    folds: Any = None,
    pos_label: Any = None,
) -> Interval:
    """The usual interval: the mean held-out loss, give or take z * sd / sqrt(n).

    It is here as the baseline. It misses more often than it promises; prefer `assess`.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs, pos_label
        As for `assess`.
    n_folds : int
        The number of folds. Rows are shuffled, and every row is scored.
    folds : scikit-learn splitter or array of int, optional
        In place of ``n_folds``: a splitter such as ``StratifiedKFold(5)``, the (train, test) pairs
        that it gives, or your own fold for each row, counted from 0.

    Returns
    -------
    Interval

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from sklearn.dummy import DummyRegressor
    >>> y = [1.0, 3.0, 1.0, 3.0]
    >>> cvc.naive_cv(DummyRegressor(), [[0]] * 4, y, folds=[0, 0, 1, 1]).estimate
    1.0
    """
    level = Level(confidence_level, alternative)
    run = Run("naive_cv", estimator, X, y, loss, level, rng, n_jobs, pos_label)
    return _k_fold_interval(run, n_folds, folds, ddof=1, target=THIS_MODEL)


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
    folds: Any = None,
    pos_label: Any = None,
) -> Interval:
    """The all-pairs Wald interval of Bayle et al. (2020): `naive_cv` with n, not n - 1, in the sd.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs, n_folds, folds, pos_label
        As for `naive_cv`.

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("wald_cv", estimator, X, y, loss, level, rng, n_jobs, pos_label)
    return _k_fold_interval(run, n_folds, folds, ddof=0, target=FOLD_MODELS)


def _k_fold_interval(run: Run, n_folds: int, folds: Any, *, ddof: int, target: str) -> Interval:
    n = run.data.n_rows
    [(_, effects)] = run.effects(
        k_fold(n, n_folds, 1, run.listed(folds), run.rng, strata=run.strata)
    )
    standard_error = effects.std(ddof=ddof) / np.sqrt(n)
    return run.interval(effects.mean(), standard_error, target=target, n_tested=n)
