"""Data splitting: one training set and one test set."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvcompanion.checks import Seed
from cvcompanion.errors import InputError
from cvcompanion.intervals.level import Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike
from cvcompanion.result import Interval
from cvcompanion.splits import TEST, train_test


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
    splits: Any = None,
    pos_label: Any = None,
) -> Interval:
    """The mean loss on one test set, with its standard error.

    The interval is for the model that was tested, and not for a refit to all the rows.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs, pos_label
        As for `assess`.
    test_size : float or int
        The share, or the number, of rows to hold out at random.
    splits : scikit-learn splitter, or list of one (train, test) pair, optional
        Your own split, such as ``ShuffleSplit(1)``, in place of ``test_size``.

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("holdout", estimator, X, y, loss, level, rng, n_jobs, pos_label)
    split = train_test(run.data.n_rows, test_size, 1, run.listed(splits), run.rng, run.strata)
    if split.n_rounds != 1:
        raise InputError(
            f"holdout takes one split, as [(train, test)]; got {split.n_rounds}. "
            "For several, use corrected_t."
        )
    [(blocks, effects)] = run.effects(split)
    tested = effects[blocks == TEST]
    if len(tested) < 2:
        raise InputError("Too few rows: holdout needs at least 2 to test on. Raise test_size.")
    return run.interval(
        tested.mean(),
        tested.std(ddof=1) / np.sqrt(len(tested)),
        target="the model fitted to the training rows alone, on new rows from the same source",
        n_tested=len(tested),
    )
