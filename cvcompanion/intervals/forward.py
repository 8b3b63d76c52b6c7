"""Evidence from training on the past and testing on what follows."""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.intervals.evidence import Evidence, Question, by_group
from cvcompanion.intervals.scores import Scorekeeper, Scores, effects_for
from cvcompanion.splits import TEST, TRAIN_TEST
from cvcompanion.timeline import FEWEST_PERIODS

MOST_PERIODS = 10
DRIFT_ALLOWANCE = 1.5  # drift is persistent, so a few periods understate it
ROWS_IN_A_PERIOD = 10  # fewer periods are used if they would be smaller than this
ROWS_FOR_A_RATIO = 40  # R² divides by a period's own variance, which few rows can put near zero


class Forward:
    """Forecasts the next period's error from the errors of the periods before it."""

    def __init__(self, keeper: Scorekeeper) -> None:
        data = keeper.data
        assert data.time is not None
        n_usable = min(measure.n_informative(data) for measure in keeper.measures)
        has_ratio = any(measure.shape == "ratio" for measure in keeper.measures)
        size = ROWS_FOR_A_RATIO if has_ratio else ROWS_IN_A_PERIOD
        n_periods = int(np.clip(n_usable // (2 * size), FEWEST_PERIODS, MOST_PERIODS))
        rounds = data.time.forward_rounds(data.units, n_periods)
        self._tested = np.array(rounds) == TEST
        if len(rounds) < 2 or self._tested.sum() < 2 * len(rounds):
            raise InputError(
                "Too few rows or times: time needs at least 3 distinct values with a fair share "
                "of the rows each, and about 12 rows, to show how the error changes."
            )
        self._keeper = keeper
        self._scores: Scores = {}
        keeper.expect(len(rounds))
        keeper.add(self._scores, TRAIN_TEST, rounds)

    @property
    def description(self) -> str:
        apart = "" if self._keeper.data.groups is None else " in other groups"
        return f"predicting each of the last {len(self._tested)} periods from earlier rows{apart}"

    def evidence(self, question: Question) -> Evidence:
        data, measure = self._keeper.data, question.measure
        (period, rows), n_periods = np.nonzero(self._tested), len(self._tested)
        effects = [own[self._tested] for own in effects_for(question, self._scores)]
        values, sizes = measure.combine_effects(effects), np.bincount(period)
        errors = np.bincount(period, values) / sizes
        groups = None if data.units is None else data.units[rows]
        units = by_group((values - errors[period] + values.mean())[None], groups)[0]
        if len(units) < 3:
            raise InputError(f"Too few {data.unit_name}: the later half must hold at least 3.")
        # The variance that chance alone gives a period's error; groups that fill a period hide it.
        chance = units.var(ddof=1) / len(units) * len(rows) / np.maximum(sizes - 1, 1)
        weights, variance, drift_share = _forecast(errors, chance, sizes)

        by_period = [np.bincount(period, own) / sizes for own in effects]
        # A falling trend is followed no further than the best period seen.
        costs = [max(weights @ own, own.min()) for own in by_period]
        is_unbounded = np.isinf(measure.ceiling) and measure.is_nonnegative(errors) and errors.all()
        df = 1 / (drift_share**2 / (n_periods - 1) + (1 - drift_share) ** 2 / (len(units) - 1))
        cost, error = measure.combine(costs), float(np.sqrt(variance))
        if measure.shape == "ratio" and 0 < cost < errors.mean():
            error *= cost / errors.mean()  # its ends are multiples of the cost
        return Evidence(
            cost,
            error,
            df,
            by_group(values[None], groups)[0],
            self._keeper.n_informative(question) * len(rows) / data.n_rows,
            self._keeper.n_fits(question),
            f"{measure.subject('fitted to all the rows')}, as expected in the conditions of the "
            f"next period. The score on its {sizes.mean():,.0f} or so rows will vary more",
            (
                f"Each of the last {n_periods} periods was predicted from the rows before it. This "
                "assumes that the error will go on changing as it did between them; a new kind of "
                "shock, or a longer horizon, is not covered.",
                *self._keeper.notes(question),
            ),
            least_lean=np.sqrt(variance) / errors.mean() if is_unbounded else -np.inf,
        )


def _forecast(errors: NDArray, chance: NDArray, sizes: NDArray) -> tuple[NDArray, float, float]:
    """Weights on the periods, the forecast's variance, and the share of that due to drift.

    The weights carry a straight line through the periods' errors one period further. Spread
    between periods beyond chance is drift, and the next period may drift as far again. A period
    counts by its rows throughout, so a small one cannot decide the answer.
    """
    shares = sizes / sizes.sum()
    spread = shares @ (errors - shares @ errors) ** 2
    excess = (spread - (shares * (1 - shares)) @ chance) / (1 - shares @ shares)
    drift = DRIFT_ALLOWANCE * max(excess, 0)
    middles = shares.cumsum() - shares / 2
    past, ahead = middles - 0.5, 0.5 + 0.5 / len(shares)
    weights = shares * (1 + past * ahead / (shares @ past**2))
    from_drift = drift * (1 + weights @ weights)
    variance = from_drift + weights**2 @ chance
    return weights, variance, from_drift / variance if variance else 0
