"""Repeat a chapter's own experiment on every core."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray


def repeat(
    experiment: Callable[[np.random.Generator], ArrayLike], n_times: int, seed: int
) -> NDArray:
    """Call ``experiment`` with ``n_times`` independent generators, and stack the results."""
    rngs = np.random.default_rng(seed).spawn(n_times)
    return np.array(Parallel(n_jobs=-1)(map(delayed(experiment), rngs)))
