"""Which rows are held out.

A *round* deals every row into one of a few *blocks*. A `Pattern` then says which blocks each
fit trains on and which it predicts. K-fold, nested, holdout, forward and bootstrap splits are
all rounds of this kind, so a fast path has one shape of job to solve.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import check_count
from cvcompanion.errors import InputError

MAX_FOLDS = 5_000
MAX_NESTED_FOLDS = 200
UNUSED, TRAIN, TEST = 0, 1, 2
RowSplit = tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True)
class Pattern:
    """The fits of one round."""

    train: NDArray  # (fits, blocks): how many copies of each block a fit trains on
    tester: NDArray  # (blocks, slots): the fits that predict a block, or -1
    parents: NDArray  # (fits, 2): two earlier fits that together leave out the same rows, or -1

    @property
    def n_fits(self) -> int:
        return len(self.train)

    def rows(self, fit: int, blocks: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """A fit's training rows, its test rows, and the slot of each test row."""
        test, slots = (self.tester == fit)[blocks].nonzero()
        return np.arange(len(blocks)).repeat(self.train[fit][blocks]), test, slots

    def describe(self, fit: int, round_: int) -> str:
        """Name a fit in an error message."""
        if self.n_fits == 1:
            return f"split {round_}"
        folds = " and ".join(f"fold {k}" for k in np.flatnonzero(self.train[fit] == 0))
        return f"the split with {folds} held out (repetition {round_})"


@dataclass(frozen=True)
class Splits:
    """Rounds of one pattern, drawn only when asked for, so that they take no memory."""

    pattern: Pattern
    n_rounds: int
    rounds: Iterable[NDArray]  # each round's block for every row; read once

    @property
    def n_fits(self) -> int:
        return self.n_rounds * self.pattern.n_fits

    def batches(self, size: int) -> Iterator[NDArray]:
        rounds = iter(self.rounds)
        while batch := list(islice(rounds, size)):
            yield np.array(batch, dtype=np.int64)


def _single_fit(copies: Sequence[int], test_block: int) -> Pattern:
    tester = np.full((len(copies), 1), -1)
    tester[test_block] = 0
    return Pattern(np.array([copies], np.int8), tester, np.full((1, 2), -1))


TRAIN_TEST = _single_fit([0, 1, 0], TEST)


@lru_cache(maxsize=4)
def k_fold_pattern(n_folds: int) -> Pattern:
    """Fit ``k`` leaves out fold ``k``."""
    if n_folds > MAX_FOLDS:
        raise InputError(f"At most {MAX_FOLDS:,} folds are supported; got {n_folds:,}.")
    train = 1 - np.eye(n_folds, dtype=np.int8)
    no_parents = np.full((n_folds, 2), -1)
    return Pattern(train, np.arange(n_folds)[:, None], no_parents)


@lru_cache(maxsize=4)
def nested_pattern(n_folds: int) -> Pattern:
    """Slot ``j`` of a row in fold ``i`` comes from the fit without folds ``i`` and ``j``."""
    if n_folds > MAX_NESTED_FOLDS:
        raise InputError(f"Nested CV supports at most {MAX_NESTED_FOLDS} folds; got {n_folds:,}.")
    pairs = np.transpose(np.triu_indices(n_folds, 1))
    left_out = np.vstack([np.transpose(np.diag_indices(n_folds)), pairs])
    fits = np.arange(len(left_out))
    train = np.ones((len(fits), n_folds), np.int8)
    train[fits[:, None], left_out] = 0
    tester = np.empty((n_folds, n_folds), np.int64)
    tester[left_out[:, 0], left_out[:, 1]] = tester[left_out[:, 1], left_out[:, 0]] = fits
    return Pattern(train, tester, np.vstack([np.full((n_folds, 2), -1), pairs]))


def deal(
    n_rows: int, n_folds: int, rng: np.random.Generator, strata: NDArray | None = None
) -> NDArray:
    """Shuffle rows into folds whose sizes, also within a stratum, differ by at most one."""
    order = rng.permutation(n_rows)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    folds = np.empty(n_rows, np.int64)
    folds[order] = np.arange(n_rows) % n_folds
    return folds


def k_fold(
    n_rows: int,
    n_folds: int,
    n_repeats: int,
    folds: ArrayLike | None,
    rng: np.random.Generator,
    *,
    nested: bool = False,
    strata: NDArray | None = None,
) -> Splits:
    """Shuffled folds, or the user's own ``folds``."""
    fewest_folds, fewest_rows = (3, 2) if nested else (2, 1)
    rounds: Iterable[NDArray]
    if folds is None:
        n_folds = check_count("n_folds", n_folds, fewest_folds)
        n_repeats = check_count("n_repeats", n_repeats, 1)
        if n_rows < fewest_rows * n_folds:
            raise InputError(
                f"Too few rows for the folds: n_folds={n_folds} needs {fewest_rows * n_folds} "
                f"rows and there are {n_rows}. Lower n_folds or bring more rows."
            )
        in_order = np.arange(n_rows) % n_folds
        rounds = (
            rng.permutation(in_order) if strata is None else deal(n_rows, n_folds, rng, strata)
            for _ in range(n_repeats)
        )
    else:
        rounds = given = _check_folds(folds, n_rows, fewest_folds, fewest_rows)
        n_repeats, n_folds = len(given), int(given.max()) + 1
        if n_repeats > 1 and not nested:
            raise InputError(
                f"folds must test each of the {n_rows} rows once, not {n_repeats} times. "
                "For repeated splits use assess or corrected_t."
            )
    return Splits((nested_pattern if nested else k_fold_pattern)(n_folds), n_repeats, rounds)


def listed(given: Any, X: Any, y: NDArray) -> Any:
    """Run a scikit-learn splitter, or a generator of splits; anything else passes through."""
    if hasattr(given, "get_n_splits"):
        try:
            return list(given.split(X, y))
        except ValueError as error:
            raise InputError(
                f"{type(given).__name__} cannot split these rows: {error} If it needs groups, "
                "pass its split(X, y, groups)."
            ) from error
    return list(given) if isinstance(given, Iterator) else given


def _fold_labels(pairs: Sequence[RowSplit], n_rows: int) -> NDArray:
    """A row of labels for each run of (train, test) pairs that tests every row once."""
    repetitions, labels, fold = [], np.full(n_rows, -1), 0
    for number, pair in enumerate(pairs):
        blocks = _check_split(number, pair, n_rows)
        if (blocks == UNUSED).any() or (labels[blocks == TEST] >= 0).any():
            break
        labels[blocks == TEST], fold = fold, fold + 1
        if labels.min() >= 0:
            repetitions.append(labels)
            labels, fold = np.full(n_rows, -1), 0
    else:
        if not fold:
            return np.array(repetitions)
    raise InputError(
        "folds must test every row once, each time training on all the others, as KFold does. "
        "For random splits use corrected_t, and for rows in time use assess with time=."
    )


def _check_folds(folds: Any, n_rows: int, fewest_folds: int, fewest_rows: int) -> NDArray:
    is_pairs = isinstance(folds, list | tuple) and folds and np.iterable(folds[0])
    if is_pairs and len(folds[0]) == 2 and np.iterable(folds[0][0]):
        folds = _fold_labels(folds, n_rows)
    labels = np.atleast_2d(np.asarray(folds))
    if labels.ndim != 2 or labels.shape[1] != n_rows or labels.size == 0:
        raise InputError(
            f"folds needs one label for each of the {n_rows} rows; its shape is {np.shape(folds)}."
        )
    if labels.dtype.kind not in "iuf" or not np.isin(labels, np.arange(n_rows)).all():
        raise InputError("folds must hold whole numbers that count the folds from 0.")
    labels = labels.astype(np.int64)
    n_folds = labels.max() + 1
    if n_folds < fewest_folds:
        raise InputError(f"folds must name at least {fewest_folds} folds; it names {n_folds}.")
    for repetition in labels:
        sizes = np.bincount(repetition, minlength=n_folds)
        if sizes.min() < fewest_rows:
            raise InputError(
                f"Fold {sizes.argmin()} has {sizes.min()} rows, and each fold needs "
                f"{fewest_rows}. Number the folds from 0, with none skipped."
            )
    return labels


def count_test_rows(test_size: Any, n_rows: int, minimum: int = 1) -> int:
    """Turn a share of the rows, or a count, into a count."""
    if isinstance(test_size, Integral):
        n_test = int(test_size)
    elif isinstance(test_size, Real) and 0 < float(test_size) < 1:
        n_test = n_rows - round((1 - float(test_size)) * n_rows)
    else:
        raise InputError(f"test_size must be a share below 1 or a row count; got {test_size!r}.")
    if not minimum <= n_test < n_rows:
        raise InputError(
            f"test_size={test_size} holds out {n_test} of {n_rows} rows; it must hold out at "
            f"least {minimum} and leave some to train on. Change it or bring more rows."
        )
    return n_test


def random_split(n_rows: int, pool: NDArray, n_test: int, rng: np.random.Generator) -> NDArray:
    """One `TRAIN_TEST` round that divides the rows in ``pool``."""
    blocks = np.full(n_rows, UNUSED)
    blocks[pool] = TRAIN
    blocks[rng.choice(pool, n_test, replace=False)] = TEST
    return blocks


def train_test(
    n_rows: int,
    test_size: float,
    n_repeats: int,
    splits: Iterable[RowSplit] | None,
    rng: np.random.Generator,
    strata: NDArray | None = None,
) -> Splits:
    """Random splits into training and test rows, or the user's own ``splits``."""
    if splits is not None:
        rounds = [_check_split(number, split, n_rows) for number, split in enumerate(splits)]
        return Splits(TRAIN_TEST, len(rounds), rounds)
    n_test, everyone = count_test_rows(test_size, n_rows), np.arange(n_rows)
    drawn = (
        random_split(n_rows, everyone, n_test, rng)
        if strata is None
        else _stratified_split(strata, n_test, rng)
        for _ in range(n_repeats)
    )
    return Splits(TRAIN_TEST, n_repeats, drawn)


def _stratified_split(strata: NDArray, n_test: int, rng: np.random.Generator) -> NDArray:
    """Test on evenly spaced rows of a shuffle that is sorted by stratum."""
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    blocks = np.full(len(strata), TRAIN)
    blocks[order[((rng.random() + np.arange(n_test)) * len(strata) / n_test).astype(int)]] = TEST
    return blocks


def _check_split(number: int, split: Any, n_rows: int) -> NDArray:
    sides = [np.asarray(side) for side in split] if np.iterable(split) else []
    if len(sides) != 2 or any(s.ndim != 1 or not s.size or s.dtype.kind not in "iu" for s in sides):
        raise InputError(
            f"splits must list (train, test) pairs of row positions; item {number} is not one."
        )
    used = np.concatenate(sides)
    if used.min() < 0 or used.max() >= n_rows:
        raise InputError(f"Split {number} has a row position outside 0 to {n_rows - 1}.")
    if np.bincount(used).max() > 1:
        raise InputError(
            f"Split {number} lists row {np.bincount(used).argmax()} twice; "
            "training and test rows must not overlap or repeat."
        )
    blocks = np.full(n_rows, UNUSED, np.int8)
    blocks[sides[0]], blocks[sides[1]] = TRAIN, TEST
    return blocks


def bootstrap(n_rows: int, n_resamples: int, rng: np.random.Generator) -> Splits:
    """Resamples with replacement. A row's block is the number of times that it was drawn."""
    most_copies = 20  # a row is drawn more often than this with probability below 1e-19
    drawn = (
        np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows) for _ in range(n_resamples)
    )
    return Splits(_single_fit(range(most_copies + 1), test_block=0), n_resamples, drawn)
