"""How much held-out losses move together, measured from repeated K-fold CV.

Two rows' held-out losses are correlated only if each row sways the other's prediction. Let
M[i, j] be the change in row i's loss when row j is held out with it. Then the covariance of
their losses, averaged over shuffles, is (1 - q)^2 E[M[i, j] M[j, i]], where q is the chance that
two rows share a fold. Every reshuffle gives a noisy look at M. Looks from different reshuffles
are independent, so their products estimate M[i, j] M[j, i] without bias.
"""

import numpy as np
from numpy.typing import NDArray


def summed_covariance(losses: NDArray, folds: NDArray) -> tuple[float, float]:
    """One row's covariance with all the others, and its Monte Carlo error.

    ``losses`` and ``folds`` have a row for each reshuffle and a column for each row of data.
    """
    n_rounds, n = losses.shape
    n_folds = folds.max() + 1
    member = (folds[:, None, :] == np.arange(n_folds)[:, None]).astype(np.float32)
    sizes = member[0].sum(axis=1)
    q = float(sizes @ (sizes - 1)) / (n * (n - 1))
    moved = losses - losses.mean(axis=0)
    scale = moved.std()
    if q == 0 or scale == 0:
        return 0.0, 0.0
    moved = (moved / scale).astype(np.float32)

    # cell[r, k, s, l] sums round r's movements over the rows in its fold k and round s's fold l.
    cell = (member * moved[:, None, :]).reshape(-1, n) @ member.reshape(-1, n).T
    cell = cell.reshape(n_rounds, n_folds, n_rounds, n_folds).astype(float)
    in_own_fold, in_other_fold = cell[:, :, 0].sum(axis=2), cell.sum(axis=1)
    together_once = np.einsum("sl,rsl->rs", in_own_fold, in_other_fold)
    totals = in_own_fold.sum(axis=1)
    # Sum over i != j of moved[r, i] (same[r, i, j] - q) moved[s, j] (same[s, i, j] - q).
    products = (
        np.einsum("rksl,slrk->rs", cell, cell)
        - q * (together_once + together_once.T)
        + q**2 * np.outer(totals, totals)
        - (1 - q) ** 2 * (moved @ moved.T)
    )
    lost_to_centring = ((n_rounds - 1) ** 2 + 1) / n_rounds**2
    products *= scale**2 / (q**2 * (n - 1) * lost_to_centring)

    pairs = products[~np.eye(n_rounds, dtype=bool)].reshape(n_rounds, -1)
    between_pairs = pairs.var() * 2 / (n_rounds * max(n_rounds - 3, 1))
    between_rounds = max(pairs.mean(axis=1).var() - pairs.var() / n_rounds, 0) * 4 / n_rounds
    return float(pairs.mean()), float(np.sqrt(between_pairs + between_rounds))
