"""The recommended intervals. The method is this project's own; docs/assess.md has it in full."""

from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from cvcompanion.checks import Seed
from cvcompanion.intervals.contest import make_contest
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Question
from cvcompanion.intervals.level import Level
from cvcompanion.measures import Difference, LossLike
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
    gap: Any = None,
    sample_weight: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    pos_label: Any = None,
    max_fits: int | None = None,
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
    loss : str, scorer or callable, optional
        A measure's name, such as ``"squared_error"`` (a regressor's default), ``"rmse"``,
        ``"r2"``, ``"zero_one"`` (a classifier's default), ``"accuracy"``, ``"f1"`` or
        ``"roc_auc"``. Any of scikit-learn's scorer names or scorer objects works, and a ``neg_``
        name gives the positive error. So does a `measure` of your own, or a plain
        ``loss(y_true, y_pred)`` that returns one loss for each row, from that row alone.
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
        Train on the past and test on what follows, with ties kept together. The error is the one
        to expect in the conditions of the next period.
    gap : number, timedelta or str, optional
        With ``time``, how much time to leave between training and test rows: a number if the
        times are numbers, and such as ``"7 days"`` if they are dates.
    sample_weight : array, optional
        Weighs both the fits and the measure. In a pipeline it goes to the last step.
    params : dict, optional
        Passed to ``fit``, as in ``cross_validate``. A value for each row follows its rows.
    pos_label : optional
        The positive class, for measures such as recall. By default it is the one called 1, True
        or "yes", or else the rarer.
    max_fits : int, optional
        The most fits to make, from 20 up. A shorter run gives a wider interval.

    Returns
    -------
    Interval

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = load_diabetes(return_X_y=True)
    >>> interval = cvc.assess(LinearRegression(), X, y, loss="rmse", rng=0)
    >>> round(interval.low), round(interval.estimate), round(interval.high)
    (51, 55, 58)
    """
    level = Level(confidence_level, alternative)
    structure = {"groups": groups, "time": time, "gap": gap, "sample_weight": sample_weight}
    contest = make_contest([estimator], X, y, [loss], pos_label, [params], **structure)
    question = Question(contest.measures[0], (0,))
    evidence = contest.run([question], rng, n_jobs, max_fits).evidence(question)
    return interval_from("assess", evidence, question.measure, contest.data, level)


def assess_at_levels(
    estimator: Any, X: Any, y: ArrayLike, levels: Iterable[float], rng: Seed = None
) -> list[Interval]:
    """`assess` with its defaults, at several confidence levels from one set of fits."""
    contest = make_contest([estimator], X, y, [None], None, [None])
    question = Question(contest.measures[0], (0,))
    evidence = contest.run([question], rng, None, None).evidence(question)
    return [
        interval_from("assess", evidence, question.measure, contest.data, Level(each, "two-sided"))
        for each in levels
    ]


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
    gap: Any = None,
    sample_weight: ArrayLike | None = None,
    params: Mapping[str, Any] | None = None,
    pos_label: Any = None,
    max_fits: int | None = None,
) -> Interval:
    """An interval for the error of ``a`` minus the error of ``b``, from the same splits.

    A negative difference favours ``a``. With a measure for which higher is better, such as
    accuracy, a positive one does.

    Parameters
    ----------
    a, b : scikit-learn estimators or pipelines
        The two recipes.
    X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    groups, time, gap, sample_weight, params, pos_label, max_fits
        As for `assess`. ``params`` goes to both models, and ``max_fits`` is for each.

    Returns
    -------
    Interval

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> cvc.compare(Ridge(0.1), Ridge(10), *load_diabetes(return_X_y=True), rng=0).high < 0
    True
    """
    level = Level(confidence_level, alternative)
    structure = {"groups": groups, "time": time, "gap": gap, "sample_weight": sample_weight}
    contest = make_contest([a, b], X, y, [loss], pos_label, [params, params], **structure)
    question = Question(Difference.of(contest.measures[0]), (0, 1))
    evidence = contest.run([question], rng, n_jobs, max_fits).evidence(question)
    return interval_from("compare", evidence, question.measure, contest.data, level)
