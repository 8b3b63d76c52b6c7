"""Nested cross-validation, as in Bates, Hastie and Tibshirani (2024)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import Seed
from cvcompanion.intervals.level import THIS_MODEL, Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import k_fold


def nested_cv(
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
    n_repeats: int = 200,
    folds: Any = None,
) -> Interval:
    """Measure how far CV lands from the truth, by checking an inner CV against a held-out fold.

    This is not the nested CV used for tuning. A repetition takes K (K + 1) / 2 fits.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    n_folds, n_repeats : int
        The number of folds, K, and of reshuffles.
    folds : scikit-learn splitter, or array of int of shape (repeats, rows), optional
        Your own folds, such as ``RepeatedKFold()``, in place of ``n_folds`` and ``n_repeats``.

    Returns
    -------
    Interval

    References
    ----------
    Bates, Hastie and Tibshirani (2024), "Cross-validation: what does it estimate and how well
    does it do it?", JASA 119(546).

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> cvc.nested_cv(LinearRegression(), *load_diabetes(return_X_y=True), rng=0).n_fits
    11000
    """
    level = Level(confidence_level, alternative)
    run = Run("nested_cv", estimator, X, y, loss, level, rng, n_jobs, needs_row_losses=True)
    n = run.data.n_rows
    splits = k_fold(n, n_folds, n_repeats, run.listed(folds), run.rng, nested=True)
    k = len(splits.pattern.tester)

    totals = sum(_sums(*batch) for batch in run.effects(splits))
    a_minus_b, outer_mean, inner_mean, inner_squares = np.divide(totals, splits.n_rounds)
    n_inner = splits.n_rounds * n * (k - 1)
    inner_variance = max(inner_squares - inner_mean**2, 0) * n_inner / (n_inner - 1)

    naive_error = np.sqrt(inner_variance / n)
    measured_error = np.sqrt(max((k - 1) / k * a_minus_b, 0))
    standard_error = np.clip(measured_error, naive_error, np.sqrt(k) * naive_error)
    estimate = inner_mean - (1 + (k - 2) / k) * (inner_mean - outer_mean)

    notes, ends = [], None
    if measured_error != standard_error:
        limit = (
            "the naive one" if measured_error < naive_error else f"sqrt({k}) times the naive one"
        )
        notes.append(f"The standard error was held at its limit, {limit}.")
    if run.measure.counts_mistakes and naive_error > 0:
        # The authors' arcsine scale, on which a proportion's variance is 1 / 4n.
        centre = np.arcsin(np.sqrt(np.clip(estimate, 0, 1)))
        margin = level.quantile() * (standard_error / naive_error) / np.sqrt(4 * n)
        low, high = np.sin(np.clip([centre - margin, centre + margin], 0, np.pi / 2)) ** 2
        ends = (low, high)
    return run.interval(
        estimate, standard_error, ends=ends, target=THIS_MODEL, n_tested=n, notes=notes
    )


def _sums(folds: NDArray, losses: NDArray) -> NDArray:
    """Sum over repetitions: mean(a - b), and the means of e_out, e_in and e_in squared.

    ``losses[r, i, j]`` is row i's loss under the fit without its own fold and fold j.
    """
    n_repeats, n, k = losses.shape
    cell = (folds + k * np.arange(n_repeats)[:, None]).ravel()  # a row's repetition and fold
    outer = losses.reshape(-1, k)[np.arange(len(cell)), folds.ravel()]
    size, outer_sum = np.bincount(cell), np.bincount(cell, outer)
    outer_mean = outer_sum / size
    inner_sum = (np.ones(n) @ losses).ravel() - outer_sum
    a = (inner_sum / (n - size) - outer_mean) ** 2
    b = np.bincount(cell, (outer - outer_mean[cell]) ** 2) / (size - 1) / size
    inner_squares = np.vdot(losses, losses) - outer @ outer
    n_inner = n * (k - 1)
    return np.array([a.sum() - b.sum(), outer.sum(), inner_sum.sum(), inner_squares]) / [
        k,
        n,
        n_inner,
        n_inner,
    ]
