"""The variance of a mean over rows, when only their groups are independent."""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting import Data


def variance_of_mean(effects: NDArray, data: Data) -> tuple[float, float]:
    """The variance of ``effects.mean()`` if the units were independent, and its degrees of freedom.

    A large group drags the mean toward itself, and so hides its own deviation. Each squared
    deviation is scaled up to undo that, and the degrees of freedom are Satterthwaite's for the
    sum. Equal groups get the usual variance, on one fewer than their number.
    """
    if data.units is None:
        return effects.var(ddof=1) / len(effects), len(effects) - 1
    sizes = np.bincount(data.units)
    deviations = np.bincount(data.units, effects - effects.mean()) / len(effects)
    share = np.bincount(data.units, data.weights)
    share, spread = share / share.sum(), _spread_of_means(effects, data.units, sizes)

    # Group means less the overall mean have covariances diag(spread) - drag[i] - drag[j].
    drag = share * spread - share**2 @ spread / 2
    boost = spread / np.maximum(spread - 2 * drag, 1e-12 * spread)
    weight = boost * share**2
    crossed = 2 * weight.sum() * (weight @ drag**2) + 2 * (weight @ drag) ** 2
    wobble = crossed + weight**2 @ (spread * (spread - 4 * drag))
    return boost @ deviations**2, max((share**2 @ spread) ** 2 / max(wobble, 1e-300), 1)


def _spread_of_means(effects: NDArray, groups: NDArray, sizes: NDArray) -> NDArray:
    """Each group mean's variance, up to a factor: a part its rows share, and one they do not."""
    means = np.bincount(groups, effects) / sizes
    within = np.sum((effects - means[groups]) ** 2) / max(len(effects) - len(sizes), 1)
    shared = max(means.var(ddof=1) - within * np.mean(1 / sizes), 0)
    spread = shared + within / sizes
    return spread / spread.max() if spread.max() > 0 else np.ones(len(sizes))
