"""Tell rows that were recorded twice from rows that are alike by chance.

Where chance makes rows identical, it also makes near misses: rows that agree everywhere but in
some columns. Those say how many identical rows to expect.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from scipy.special import pdtrc

MOST_PARTS = 32  # wider tables are taken a few columns at a time
ROWS_TO_A_CELL = 5  # columns with so few possible combinations must repeat
COMMON_SHARE, COMMON_LEAD = 0.05, 5
MOST_COUNTED = 5
FEWEST_EVEN_KINDS = 15
DOUBT = 1e-3


def find_copies(X: Any, y: NDArray) -> NDArray | None:
    """For each row, the position of the first that it is a copy of; None if there are none."""
    parts: list[NDArray] = []
    whole = np.zeros(len(y), np.uint64)
    for part in _hashed_parts(X, y):
        parts.append(part * _odd_numbers(len(parts) + 1)[-1])
        whole += parts[-1]
        if len(pd.unique(whole)) == len(y):
            return None
    if np.prod([float(len(pd.unique(part))) for part in parts[1:]]) * ROWS_TO_A_CELL <= len(y):
        return None
    _, first, kind, times = np.unique(
        whole, return_index=True, return_inverse=True, return_counts=True
    )
    if np.gcd.reduce(times) > 1 and len(times) >= FEWEST_EVEN_KINDS:
        return first[kind]  # chance does not repeat every row alike
    by_chance = _matches_by_chance(np.array(parts)[:, first], times)
    is_copied = times > 1 + by_chance
    # One row that is far commoner than any other, such as all zeros, is a typical case.
    runner_up = np.sort(np.append(times[is_copied], [1, 1]))[-2]
    usual = max(COMMON_SHARE * len(y), COMMON_LEAD * runner_up)
    is_copied &= times < usual
    n_repeats = np.minimum(times - 1, MOST_COUNTED)[times < usual].sum()
    expected = np.minimum(by_chance, MOST_COUNTED).sum()
    # Columns that move together make more matches than near misses predict, hence the 2.
    if not is_copied.any() or pdtrc(n_repeats - 1, 2 * expected) > DOUBT:
        return None
    return np.where(is_copied[kind], first[kind], np.arange(len(y)))


def _matches_by_chance(parts: NDArray, times: NDArray) -> NDArray:
    """How many others each distinct row should match, by the most generous run of columns."""
    whole, n_others = parts.sum(axis=0), times.sum() - times

    def others_with_the_same(key: NDArray) -> NDArray:
        number = pd.factorize(key)[0]
        return np.bincount(number, times)[number] - times

    # Runs of several columns, because one dummy column cannot change without another.
    lengths = [2**power for power in range(len(parts).bit_length())]
    runs = {(a, a + n) for n in lengths for a in range(0, len(parts), max(n // 2, 1))}
    expected = np.zeros(len(times))
    for start, stop in runs:
        run = parts[start:stop].sum(axis=0)
        near_misses, agreeing = others_with_the_same(whole - run), others_with_the_same(run)
        expected = np.maximum(expected, near_misses * agreeing / np.maximum(n_others - agreeing, 1))
    return expected


def _hashed_parts(X: Any, y: NDArray) -> Iterator[NDArray]:
    """A number for each row: for y, and then for each few columns of X."""
    yield _hash_cells(y)
    if not (issparse(X) or isinstance(X, pd.DataFrame)):
        X = np.asarray(X, None if hasattr(X, "shape") else object).reshape(len(y), -1)
    edges = np.unique(np.linspace(0, X.shape[1], MOST_PARTS + 1).astype(int))
    for columns in map(slice, edges[:-1], edges[1:]):
        if issparse(X):
            cells = X[:, columns]
            cells.data = _hash_cells(cells.data) * (cells.data != 0)
        elif isinstance(X, pd.DataFrame):
            cells = np.transpose([_hash_cells(c.to_numpy()) for _, c in X.iloc[:, columns].items()])
        else:
            cells = _hash_cells(X[:, columns].ravel()).reshape(len(y), -1)
        yield pd.util.hash_array(cells @ _odd_numbers(cells.shape[1]))


def _hash_cells(cells: NDArray) -> NDArray:
    if cells.dtype.kind in "biuf":
        return pd.util.hash_array(cells + 0)  # minus zero becomes zero
    if cells.dtype.kind in "mM":
        return pd.util.hash_array(cells)
    texts = [repr(c.tolist() if isinstance(c, np.ndarray) else c) for c in cells.tolist()]
    return pd.util.hash_array(np.array(texts, object))


def _odd_numbers(count: int) -> NDArray:
    """Multipliers that make a sum of hashes depend on their order."""
    return pd.util.hash_array(np.arange(1, count + 1)) | np.uint64(1)
