"""Evidence from training on the past and testing on what follows."""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Fitter
from cvcompanion.intervals.evidence import Evidence, by_group, combine, contributions
from cvcompanion.splits import TEST, TRAIN_TEST, Splits, forward_rounds

MOST_PERIODS = 10
DRIFT_ALLOWANCE = 1.5  # drift is persistent, so a few periods understate it
ROWS_IN_A_PERIOD = 10  # fewer periods are used if they would be smaller than this


def forward_evidence(fitters: list[Fitter]) -> Evidence:
    """Forecast the next period's error from the errors of the periods before it."""
    problems = [fitter.problem for fitter in fitters]
    problem = problems[0]
    assert problem.time is not None
    n_usable = problem.n_rows if problem.loss.per_row else 2 * np.bincount(problem.truth).min()
    n_periods = int(np.clip(n_usable // (2 * ROWS_IN_A_PERIOD), 3, MOST_PERIODS))
    rounds = forward_rounds(problem.time, problem.groups, n_periods)
    period, rows = np.nonzero(np.array(rounds) == TEST)
    if len(rounds) < 2 or len(rows) < 2 * len(rounds):
        raise InputError(
            "Too few rows or times: time needs at least 3 distinct values, and about 12 rows, "
            "to show how the error changes from one period to the next."
        )
    fitters[0].progress.total = len(rounds) * len(fitters)
    losses = [
        np.vstack(
            [batch[..., 0] for _, batch in fitter.losses(Splits(TRAIN_TEST, len(rounds), rounds))]
        )[period, rows]
        for fitter in fitters
    ]

    values, sizes = contributions(problems, losses, rows), np.bincount(period)
    errors = np.bincount(period, values) / sizes
    groups = None if problem.groups is None else problem.groups[rows]
    units = by_group((values - errors[period] + values.mean())[None], groups)[0]
    if len(units) < 3:
        raise InputError("Too few groups: the later half of the rows must hold at least 3.")
    # The variance that chance alone gives a period's error; groups that fill a period hide it.
    chance = units.var(ddof=1) / len(units) * len(rows) / np.maximum(sizes - 1, 1)
    weights, variance, drift_share = _forecast(errors, chance)

    by_period = [np.bincount(period, own) / sizes for own in losses]
    # A falling trend is followed no further than the best period seen.
    means = [max(weights @ own, own.min()) for own in by_period]
    is_positive = len(problems) == 1 and errors.min() > 0 and np.isinf(problem.loss.high)
    df = 1 / (drift_share**2 / (len(rounds) - 1) + (1 - drift_share) ** 2 / (len(units) - 1))
    return Evidence(
        combine(problems, means),
        float(np.sqrt(variance)),
        df,
        by_group(values[None], groups)[0],
        1.0,
        sum(fitter.n_fits for fitter in fitters),
        f"the model fitted to all the rows, over the next period of about {sizes.mean():,.0f} rows",
        (
            f"Each of the last {len(rounds)} periods was predicted from the rows before it. This "
            "assumes that the error will go on changing as it did between them; a new kind of "
            "shock, or a longer horizon, is not covered.",
        ),
        least_lean=np.sqrt(variance) / errors.mean() if is_positive else -np.inf,
    )


def _forecast(errors: NDArray, chance: NDArray) -> tuple[NDArray, float, float]:
    """Weights on the periods, the forecast's variance, and the share of that due to drift.

    The weights carry a straight line through the periods' errors one period further. Spread
    between periods beyond chance is drift, and the next period may drift as far again.
    """
    k = len(errors)
    position = np.arange(k) - (k - 1) / 2
    weights = 1 / k + position * (k + 1) / 2 / (position @ position)
    drift = DRIFT_ALLOWANCE * max(errors.var(ddof=1) - chance.mean(), 0)
    from_drift = drift * (1 + weights @ weights)
    variance = from_drift + weights**2 @ chance
    return weights, variance, from_drift / variance if variance else 0
