"""How much held-out losses move together, measured from repeated K-fold CV.

Two rows' held-out losses are correlated only if each row sways the other's prediction. Let
M[i, j] be the change in row i's loss when row j is held out with it. Then the covariance of
their losses, averaged over shuffles, is (1 - q)^2 E[M[i, j] M[j, i]], where q is the chance that
two rows share a fold. Every reshuffle gives a noisy look at M. Looks from different reshuffles
are independent, so their products estimate M[i, j] M[j, i] without bias.
"""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.measures import Measure

MOST_PAIRED_ROUNDS = 32  # pairing rounds is quadratic, so longer runs are paired in parts
ONE_WAY_ALLOWANCE = 0.25  # a model that jumps between shuffles also jumps when refitted
MUTUAL_SKEWNESS = 0.15  # the variance that rows share is a sum of squares, and so is skewed
MOST_LEAN = 0.3  # past this, the first-order rule for a difference overshoots


def inflation_of(
    units: NDArray, folds: NDArray, is_difference: bool, is_cut_short: bool
) -> tuple[float, float]:
    """The variance of the mean over what independent units would give, and its noise."""
    variance = units.mean(axis=0).var(ddof=1)
    # By Cauchy and Schwarz, the covariance cannot pass this; it gets there if all sway is mutual.
    sway = folds.max() * _sway(units)
    if not (variance > 0 and sway > 1e-12 * variance):
        return 1.0, 0.0
    units, ratio = units / np.sqrt(sway), sway / variance
    parts = np.array_split(np.arange(len(units)), -(-len(units) // MOST_PAIRED_ROUNDS))
    covariances, errors = np.transpose([summed_covariance(units[p], folds[p]) for p in parts])
    measured, error = covariances.mean(), float(np.linalg.norm(errors)) / len(parts)
    if is_cut_short:  # a few shuffles cannot show their own error
        error = max(error, 2 / (len(units) - 1))
    # Before it is measured, any mutual share from 0 to 1 is as likely as any other.
    trust = 1 / (1 + 12 * error**2)
    mutual = np.clip(0.5 + trust * (measured - 0.5), 0, 1)
    # Similar classifiers flip on the same few rows, far more than their true difference jumps.
    one_way = min((1 - mutual) * ratio, 1 if is_difference else np.inf)
    return 1 + mutual * ratio + ONE_WAY_ALLOWANCE * one_way, trust * error * ratio


def leans_of(
    measure: Measure, by_model: list[NDArray], inflation: float, standard_error: float
) -> tuple[float, float]:
    """The skewness that the fits add toward each end, from each model's (rounds, units) effects."""
    if len(by_model) == 1:
        return 0, MUTUAL_SKEWNESS * (1 - 1 / inflation)
    poorer, richer = sorted(by_model, key=_sway)
    extra, own, each = _sway(richer) - _sway(poorer), _sway(richer - poorer), measure.of_one_model
    if not (extra and own and standard_error):
        return 0, 0
    error = standard_error / abs(each.slope(richer.mean()))
    # Extra coefficients are worth more than they seem when they happen to come out small, and then
    # the standard error is small too. In least squares, learning one costs the error over n.
    nestedness = min(extra / own, own / extra) ** 2
    one_coefficient = abs(richer.mean()) / richer.shape[1]
    better = min(2 * nestedness * one_coefficient / error, MOST_LEAN)
    # The richer model's own error is skewed upward, as a gamma distribution is.
    is_open_ended = np.isinf(each.ceiling) and each.is_nonnegative(richer)
    worse = 2 * extra / _sway(richer) * error / richer.mean() if is_open_ended else 0
    return (better, worse) if (richer is by_model[0]) != each.higher_is_better else (worse, better)


def _sway(units: NDArray) -> float:
    return units.var(axis=0, ddof=1).mean()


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
