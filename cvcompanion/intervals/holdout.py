"""Data splitting: one training set and one test set."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvcompanion.checks import Seed, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import held_out_losses, make_problem
from cvcompanion.intervals.level import Level
from cvcompanion.losses import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import TEST, RowSplit, train_test


def holdout(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    test_size: float = 0.2,
    splits: Iterable[RowSplit] | None = None,
) -> Interval:
    """The mean loss on one test set, with its standard error.

    The interval is for the model that was tested, and not for a refit to all the rows.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    test_size : float or int
        The share, or the number, of rows to hold out at random.
    splits : list of one (train, test) pair, optional
        Your own row positions, in place of ``test_size``.
    """
    level, problem = Level(confidence_level, alternative), make_problem(estimator, X, y, loss)
    rng = check_rng(rng)
    split = train_test(problem.n_rows, test_size, 1, splits, rng)
    if split.n_rounds != 1:
        raise InputError(
            f"holdout takes one split, as [(train, test)]; got {split.n_rounds}. "
            "For several, use corrected_t."
        )
    [(blocks, losses)] = held_out_losses(problem, split, rng, n_jobs)
    tested = losses[blocks == TEST]
    if len(tested) < 2:
        raise InputError("Too few rows: holdout needs at least 2 to test on. Raise test_size.")
    return level.interval(
        "holdout",
        problem.loss,
        tested.mean(),
        tested.std(ddof=1) / np.sqrt(len(tested)),
        target="the model fitted to the training rows alone, on new rows from the same source",
        n_tested=len(tested),
        n_fits=1,
    )
