"""The recommended intervals. The method is this project's own; docs/assess.md has it in full."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from cvcompanion.checks import Seed, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import Fitter, Problem, make_problem
from cvcompanion.intervals.evidence import Evidence, interval_from
from cvcompanion.intervals.forward import forward_evidence
from cvcompanion.intervals.level import Level
from cvcompanion.intervals.reshuffled import FEWEST_FITS, reshuffled_evidence
from cvcompanion.losses import LossLike
from cvcompanion.result import Interval


def assess(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
) -> Interval:
    """An interval for the error of ``estimator``, once fitted to all of ``X`` and ``y``.

    It reshuffles cross-validation to measure how the held-out losses move together, allows for
    their skew, and chooses its own number of repetitions.

    Parameters
    ----------
    estimator : scikit-learn estimator or pipeline
        It is copied for each fit. Any ``random_state`` left at None is seeded from ``rng``.
    X : array, DataFrame, sparse matrix or list
        Rows are taken by position, and reach the estimator untouched.
    y : array
        One number or label for each row.
    loss : str or callable, optional
        ``"squared_error"`` (a regressor's default), ``"rmse"``, ``"absolute_error"``,
        ``"zero_one"`` (a classifier's default), ``"log_loss"``, ``"brier"``, or
        ``loss(y_true, y_pred)`` returning one loss for each row, from that row alone.
        `assess` and `compare` also take ``"roc_auc"``, for which higher is better.
    confidence_level : float
        Between 0 and 1.
    alternative : {"two-sided", "less", "greater"}
        ``"less"`` gives an upper bound, and ``"greater"`` a lower one.
    rng : int or numpy.random.Generator, optional
        One seed gives one answer, whatever ``n_jobs`` is.
    n_jobs : int, optional
        As in joblib: one core by default, and all of them for -1.
    groups : array, optional
        A label for each row. No group is on both sides of a split, also within a grid search,
        and the error is for new groups.
    time : array of numbers or dates, optional
        Train on the past and test on what follows, with ties kept together. The error is for
        the next period.

    Returns
    -------
    Interval

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True)
    >>> interval = assess(LinearRegression(), X, y, loss="rmse", rng=0)
    >>> round(interval.low), round(interval.estimate), round(interval.high)
    (51, 55, 58)
    """
    level = Level(confidence_level, alternative)
    problem = make_problem(estimator, X, y, loss, groups=groups, time=time, needs_row_losses=False)
    return interval_from(gather_evidence([problem], rng, n_jobs), [problem], level)


def compare(
    a: Any,
    b: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
) -> Interval:
    """An interval for the error of ``a`` minus the error of ``b``, from the same splits.

    A negative difference favours ``a``. With ``"roc_auc"`` it is the difference in AUC, so a
    positive one does.

    Parameters
    ----------
    a, b : scikit-learn estimators or pipelines
    X, y, loss, confidence_level, alternative, rng, n_jobs, groups, time
        As for `assess`.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> compare(Ridge(0.1), Ridge(10), *load_diabetes(return_X_y=True), rng=0).high < 0
    True
    """
    level = Level(confidence_level, alternative)
    problems = [
        make_problem(model, X, y, loss, groups=groups, time=time, needs_row_losses=False)
        for model in (a, b)
    ]
    if problems[0].loss != problems[1].loss:
        raise InputError("One model is a classifier and one is not. Name a loss that suits both.")
    evidence = gather_evidence(problems, rng, n_jobs)
    target = evidence.target.replace("the model", "the first model minus the second, each")
    return interval_from(replace(evidence, target=target), problems, level)


def gather_evidence(problems: list[Problem], seed: Seed, n_jobs: int | None) -> Evidence:
    """Run the fits. The models share splits and seeds, so identical ones differ by zero."""
    rng = check_rng(seed)
    model_seed = int(rng.integers(2**31))
    with ExitStack() as stack:
        fitters = [
            stack.enter_context(Fitter(p, FEWEST_FITS, model_seed, n_jobs)) for p in problems
        ]
        fitters[-1].progress = fitters[0].progress
        if problems[0].time is None:
            return reshuffled_evidence(fitters, rng)
        return forward_evidence(fitters)
