"""Nadeau and Bengio's (2003) two intervals from repeated random splits."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import Seed, check_count
from cvcompanion.errors import InputError
from cvcompanion.intervals.level import AVERAGE_MODEL, Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import (
    TEST,
    TRAIN,
    TRAIN_TEST,
    RowSplit,
    Splits,
    count_test_rows,
    random_split,
    train_test,
)


def corrected_t(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    test_size: float = 0.1,
    n_repeats: int = 25,
    splits: Any = None,
    pos_label: Any = None,
) -> Interval:
    """A t interval over random splits, widened for the overlap between their training sets.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs, pos_label
        As for `assess`.
    test_size : float or int
        The share, or the number, of rows to hold out in each split.
    n_repeats : int
        The number of splits.
    splits : scikit-learn splitter, or iterable of (train, test), optional
        Your own splits, such as ``RepeatedStratifiedKFold()``, in place of ``test_size`` and
        ``n_repeats``.

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("corrected_t", estimator, X, y, loss, level, rng, n_jobs, pos_label)
    n, n_repeats = run.data.n_rows, check_count("n_repeats", n_repeats, 2)
    rounds = train_test(n, test_size, n_repeats, run.listed(splits), run.rng, run.strata)
    j = check_count("The number of splits", rounds.n_rounds, 2)
    means, n_train, n_test = _split_means(run, rounds)
    return run.interval(
        means.mean(),
        means.std(ddof=1) * np.sqrt(1 / j + n_test.mean() / n_train.mean()),
        df=j - 1,
        target=AVERAGE_MODEL,
        n_tested=min(n, int(n_test.sum())),
    )


def conservative_z(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    test_size: float = 0.1,
    n_repeats: int = 15,
    n_halvings: int = 10,
    splits: Iterable[RowSplit] | None = None,
) -> Interval:
    """A normal interval whose standard error comes from comparing disjoint halves of the rows.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    test_size : float or int
        The share, or the number, of all rows to hold out; a half holds out as many.
    n_repeats : int
        J, the number of splits of all the rows and of each half.
    n_halvings : int
        M, how many times the rows are halved.
    splits : iterable of (train, test), optional
        Your own J splits of all the rows, then J for each half of each halving.

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("conservative_z", estimator, X, y, loss, level, rng, n_jobs, needs_row_losses=True)
    n = run.data.n_rows
    if splits is None:
        j, m = check_count("n_repeats", n_repeats, 1), check_count("n_halvings", n_halvings, 1)
        n_test = count_test_rows(test_size, n)
        if n_test >= n // 2:
            raise InputError(f"test_size must hold out fewer than half of the {n} rows.")
        rounds = Splits(TRAIN_TEST, j * (1 + 2 * m), _halvings(n, n_test, j, m, run.rng))
    else:
        rounds = train_test(n, test_size, n_repeats, splits, run.rng)
        j = sum(int(np.count_nonzero(blocks)) > (n + 1) // 2 for blocks in rounds.rounds)
        if j == 0 or rounds.n_rounds == j or (rounds.n_rounds - j) % (2 * j):
            raise InputError(
                "splits must list J splits of all the rows, then J for each half of each "
                f"halving; got {j} of all the rows among {rounds.n_rounds}."
            )
    means, _, n_tests = _split_means(run, rounds)
    halves = means[j:].reshape(-1, 2, j).mean(axis=2)
    return run.interval(
        means[:j].mean(),
        np.sqrt(np.mean((halves[:, 0] - halves[:, 1]) ** 2) / 2),
        target=AVERAGE_MODEL,
        n_tested=min(n, int(n_tests[:j].sum())),
    )


def _halvings(n: int, n_test: int, j: int, m: int, rng: np.random.Generator) -> Iterator[NDArray]:
    yield from (random_split(n, np.arange(n), n_test, rng) for _ in range(j))
    for _ in range(m):
        for half in rng.permutation(n)[: n - n % 2].reshape(2, -1):
            yield from (random_split(n, half, n_test, rng) for _ in range(j))


def _split_means(run: Run, splits: Splits) -> NDArray:
    """Each split's mean loss, number of training rows, and number of test rows."""
    return np.hstack(
        [
            [np.nanmean(losses, axis=(1, 2)), (blocks == TRAIN).sum(1), (blocks == TEST).sum(1)]
            for blocks, losses in run.effects(splits)
        ]
    )
