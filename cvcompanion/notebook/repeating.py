"""Repeat a chapter's own experiment on every core."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray

from cvcompanion.progress import Warnings, in_background, pass_on


def repeat(
    experiment: Callable[[np.random.Generator], ArrayLike], n_times: int, seed: int
) -> NDArray:
    """Call ``experiment`` with ``n_times`` independent generators, and stack the results."""
    rngs = np.random.default_rng(seed).spawn(n_times)
    outcomes = Parallel(n_jobs=-1)(delayed(_quietly)(experiment, rng) for rng in rngs)
    pass_on({key: message for _, raised in outcomes for key, message in raised.items()})
    return np.array([result for result, _ in outcomes])


def _quietly(experiment: Callable, rng: np.random.Generator) -> tuple[ArrayLike, Warnings]:
    with in_background() as raised:
        return experiment(rng), raised
