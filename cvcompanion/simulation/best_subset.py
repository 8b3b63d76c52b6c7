"""Exact best-subset least squares, by branch and bound."""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting.fast.compiled import kernel

MOST_FEATURES = 30


def best_subsets(X: NDArray, y: NDArray) -> tuple[NDArray, NDArray]:
    """For each size from 0 to p, the least-squares fit on the best subset of that size.

    Parameters
    ----------
    X, y : arrays
        The features, in p columns, and the responses.

    Returns
    -------
    intercepts : array, shape (p + 1,)
        One for each size.
    slopes : array, shape (p, p + 1)
        ``intercepts + X @ slopes`` has a column of predictions for each size.
    """
    n, p = X.shape
    if p > MOST_FEATURES or n <= p + 1:
        raise InputError(
            f"best_subsets takes at most {MOST_FEATURES} features, and more rows than "
            f"coefficients; X has {n} rows and {p} features."
        )
    centred = X - X.mean(axis=0)
    gram, moments = centred.T @ centred, centred.T @ y
    inverse = np.linalg.inv(gram)
    full = inverse @ moments
    # With the strongest features first, the largest branches are the ones that get cut.
    order = np.argsort(-(full**2) / inverse.diagonal())
    kept = np.empty((p + 1, p), bool)
    kept[:, order] = _search(inverse[np.ix_(order, order)], full[order])
    systems = np.where(kept[:, :, None] & kept[:, None, :], gram, np.eye(p))
    slopes = np.linalg.solve(systems, (kept * moments)[..., None])[..., 0].T
    return y.mean() - X.mean(axis=0) @ slopes, slopes


@kernel
def _search(inverse: NDArray, full: NDArray) -> NDArray:
    """Walk the tree of dropped features. Dropping never lowers the residual sum of squares."""
    p = len(full)
    inverses, slopes = np.empty((p + 1, p, p)), np.empty((p + 1, p))
    for i in range(p):
        slopes[0, i] = full[i]
        for k in range(p):
            inverses[0, i, k] = inverse[i, k]
    excess, best = np.zeros(p + 1), np.full(p + 1, np.inf)
    kept = np.ones((p + 1, p), np.bool_)
    dropped, depth = np.full(p + 1, p), 0
    while depth >= 0:
        dropped[depth] -= 1
        j, size = dropped[depth], p - depth - 1
        if j <= (dropped[depth - 1] if depth else -1):
            depth -= 1
            continue
        v, b = inverses[depth], slopes[depth]
        cost = excess[depth] + b[j] ** 2 / v[j, j]
        if cost < best[size]:
            best[size] = cost
            for i in range(p):
                kept[size, i] = True
            for level in range(depth + 1):
                kept[size, dropped[level]] = False
        smallest_size = size - (p - 1 - j)
        if smallest_size < size and cost < best[smallest_size]:
            depth += 1
            excess[depth], dropped[depth] = cost, p
            for i in range(j + 1, p):
                ratio = v[j, i] / v[j, j]
                slopes[depth, i] = b[i] - ratio * b[j]
                for k in range(i, p):
                    inverses[depth, i, k] = v[i, k] - ratio * v[j, k]
    return kept
