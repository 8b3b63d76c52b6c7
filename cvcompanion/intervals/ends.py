"""From evidence to an interval's ends, by the shape of the measure. See docs/assess.md."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, gammaincinv, ndtr

from cvcompanion.fitting import Data
from cvcompanion.intervals.evidence import Evidence
from cvcompanion.intervals.level import Level
from cvcompanion.measures import Measure
from cvcompanion.result import Interval

# A sample that falls short has missed the tail, and with it some of the skewness. So for a loss
# with no ceiling, each end doubts the skewness by this factor, and the upper end has a floor.
SKEWNESS_DOUBT, LEAST_SKEWNESS = 4 / 3, 2.4
USUAL_KURTOSIS = 15  # of a squared normal
FEWEST_DF = 3

Ends = tuple[float, float]


def interval_from(
    method: str, evidence: Evidence, measure: Measure, data: Data, level: Level
) -> Interval:
    n_tested, unseen = evidence.n_tested, level.unseen_share(evidence.n_tested)
    centred = replace(evidence, cost=evidence.cost * (1 - measure.bias / max(n_tested, 2)))
    notes, low, high = list(evidence.notes), measure.floor, measure.ceiling
    if np.isfinite(evidence.standard_error):
        ends_at = partial(_RULES[measure.shape], centred, measure, unseen=unseen)
        low, high = ends_at(level)
        if high <= evidence.guessing:
            high = _wary_of_luck(high, ends_at(level.with_half_the_risk())[1], evidence)
        notes += _concentration(evidence.by_unit, measure, data)
    return level.interval(
        method,
        measure,
        evidence.cost,
        evidence.standard_error,
        ends=(min(low, evidence.cost), max(high, evidence.cost)) if measure.bias else (low, high),
        target=evidence.target,
        n_tested=n_tested,
        n_fits=evidence.n_fits,
        notes=notes,
    )


def _wary_of_luck(high: float, stricter: float, evidence: Evidence) -> float:
    """A fit follows a chance pattern whichever way it points, and so has two chances to shine.

    So an upper end must beat guessing at half the risk. Two standard errors further down, the
    direction is no longer in doubt.
    """
    room = (evidence.guessing - stricter) / max(2 * evidence.standard_error, 1e-300)
    just_worse = evidence.guessing + 1e-9  # so that a limit at guessing is not met
    return min(high + np.clip(1 - room, 0, 1) * (stricter - high), just_worse)


def _of_a_mean(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """The ends for the mean of a gamma distribution that is as skewed as the losses."""
    units, n = evidence.by_unit, len(evidence.by_unit)
    skewness = _skewness(units)
    if not measure.has_worst_case and units.mean() > 0 and measure.is_nonnegative(units):
        skewness = max(skewness, 2 * units.std(ddof=1) / units.mean())  # if it starts at zero
    below = above = max(skewness, evidence.least_lean * np.sqrt(n))
    df = evidence.df
    if np.isinf(measure.ceiling) and above > 0:
        below, above = below / SKEWNESS_DOUBT, max(above * SKEWNESS_DOUBT, LEAST_SKEWNESS)
        # Tails that already look heavy are likely to be heavier than they look.
        df = min(df, max(n / 2 / max(_moment(units, 4) - USUAL_KURTOSIS, 1e-9), FEWEST_DF))
    # In a mean over classes, a rare one that happened never to be caught shows no spread.
    df_below = evidence.df
    if measure.for_classes and not measure.is_row_mean:
        df_below = min(df_below, max(evidence.n_informative / 2 - 1, FEWEST_DF))
    low, high = _skewed_ends(evidence, level, (below, above), (df_below, df))
    return low, max(high, unseen * min(measure.worst, 1)) if measure.has_worst_case else high


def _of_a_share(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Jeffreys' interval, at the count of trials that would give this standard error."""
    share = float(np.clip(evidence.cost, 0, 1))
    low = high = share
    if 0 < share < 1 and evidence.standard_error > 1e-12:
        count = share * (1 - share) / (level.widening(evidence.df) * evidence.standard_error) ** 2
        shapes = count * share + 0.5, count * (1 - share) + 0.5
        low, high = betaincinv(*shapes, [level.tail, 1 - level.tail])
    return min(low, share, 1 - unseen), max(high, share, unseen)


def _of_a_ratio(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Symmetric on the log scale."""
    if evidence.cost <= 0:
        return _skewed_ends(evidence, level, (0, 0), (evidence.df, evidence.df))
    # Heavy tails make the standard error unsure, which costs degrees of freedom.
    units = evidence.by_unit
    df = min(evidence.df, max(2 * len(units) / max(_moment(units, 4) - 1, 1), FEWEST_DF))
    reach = level.quantile(df) * evidence.standard_error / evidence.cost
    return evidence.cost * np.exp(-reach), evidence.cost * np.exp(min(reach, 50))


def _of_a_difference(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Either model may have a wild row yet to come, so skewness never pulls an end in."""
    lean = _skewness(evidence.by_unit) / np.sqrt(len(evidence.by_unit))
    down, up = (_reach(level, evidence.df, x) for x in np.maximum(evidence.leans, [-lean, lean]))
    low, high = evidence.cost + evidence.standard_error * np.array([-down, up])
    if evidence.parts:  # both errors may lie at the same end of their own intervals
        first, second = (_own_ends(part, measure.of_one_model, level) for part in evidence.parts)
        low, high = min(low, first[0] - second[0]), max(high, first[1] - second[1])
    if measure.counts_mistakes and evidence.by_unit.any():
        return min(low, evidence.cost - unseen), max(high, evidence.cost + unseen)
    return low, high


def _own_ends(evidence: Evidence, measure: Measure, level: Level) -> list[float]:
    """One model's ends, as they are reported."""
    ends = _RULES[measure.shape](evidence, measure, level, level.unseen_share(evidence.n_tested))
    return sorted(map(measure.report, np.clip(ends, measure.floor, measure.ceiling)))


def _skewed_ends(evidence: Evidence, level: Level, skewnesses: Ends, dfs: Ends) -> Ends:
    """Each end has its own skewness of the units. The lean of the fits only ever moves one out."""
    below, above = np.array(skewnesses) / np.sqrt(len(evidence.by_unit))
    down = _reach(level, dfs[0], evidence.leans[0] - below)
    up = _reach(level, dfs[1], evidence.leans[1] + above)
    cost, error = evidence.cost, evidence.standard_error
    return cost - down * error, cost + up * error


_RULES: dict[str, Callable[..., Ends]] = {
    "mean": _of_a_mean,
    "share": _of_a_share,
    "ratio": _of_a_ratio,
    "difference": _of_a_difference,
}


def _moment(units: NDArray, order: int) -> float:
    sd = units.std()
    if sd <= 1e-12 * np.abs(units).max():
        return 0.0
    standard = (units - units.mean()) / sd
    return float(np.mean(standard**2 * standard ** (order - 2)))  # higher powers are slow


def _skewness(units: NDArray) -> float:
    n = len(units)
    return _moment(units, 3) * np.sqrt(n * (n - 1)) / max(n - 2, 1)


def _reach(level: Level, df: float, lean: float) -> float:
    """How many standard errors an end lies out, if the cost's skewness toward it is ``lean``.

    It is exact for a gamma distribution of known shape, and agrees with Cornish and Fisher's
    expansion for any other. One row can give a mean a skewness of 1, and no more.
    """
    if abs(lean) < 1e-4:
        return level.quantile(df)
    shape = 4 / min(lean, 1) ** 2
    if lean < 0:
        return np.sqrt(shape) * (1 - shape / gammaincinv(shape, ndtr(level.quantile(df))))
    return level.widening(df) * np.sqrt(shape) * (shape / gammaincinv(shape, level.tail) - 1)


def _concentration(units: NDArray, measure: Measure, data: Data) -> list[str]:
    if data.weights is not None and data.units is None and len(units) == data.n_rows:
        units = units[data.weights > 0]
    sizes = np.sort(np.abs(units))[::-1]
    count = 1 + int(np.searchsorted(np.cumsum(sizes), sizes.sum() / 2))
    if (
        sizes[0] < 1e-12
        or not measure.of_one_model.is_row_mean
        or count > max(1, min(len(units) // 20, 20))
    ):
        return []
    unit, verb = data.unit_name, "accounts" if count == 1 else "account"
    return [
        f"A few {unit} carry most of the loss: {count} of {len(units):,} {verb} for half of it. "
        f"No method can be sure then, because other {unit} like them may not have turned up "
        "yet. The true error may lie outside this interval."
    ]
