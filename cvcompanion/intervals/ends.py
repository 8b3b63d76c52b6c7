"""From evidence to an interval's ends, by the shape of the measure. See docs/assess.md."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from cvcompanion.fitting import Data
from cvcompanion.intervals.evidence import Evidence
from cvcompanion.intervals.level import Level
from cvcompanion.measures import Measure
from cvcompanion.result import Interval

# How fast the standard error grows with the error, per unit of skewness over sqrt(n), below and
# above the estimate. Theory gives 2/3. A sample that falls short has missed the tail, and with it
# some of the skewness, so a loss with no ceiling gets more above and less below.
BOUNDED_BEND, UNBOUNDED_BEND = (2 / 3, 2 / 3), (0.45, 0.93)
INFLATION_POWERS = (0.4, 0.2)
EXPONENTIAL_REACH = 0.65  # the standard error grows up to exp(this) times, and no further
HEAVY_SKEWNESS = 3.0  # a little above that of a squared normal

Ends = tuple[float, float]


def interval_from(
    method: str, evidence: Evidence, measure: Measure, data: Data, level: Level
) -> Interval:
    n_tested = min(len(evidence.by_unit), evidence.n_informative)
    # Mistakes of a kind that no held-out row made may still be this common.
    unseen = level.unseen_share(n_tested)
    centred = replace(evidence, cost=evidence.cost * (1 - measure.bias / max(n_tested, 2)))
    notes, low, high = list(evidence.notes), measure.floor, measure.ceiling
    if np.isfinite(evidence.standard_error):
        low, high = _RULES[measure.shape](centred, measure, level, unseen)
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


def _of_a_mean(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Each end is bent to allow for skew."""
    units, n = evidence.by_unit, len(evidence.by_unit)
    skewness = _moment(units, 3) * np.sqrt(n * (n - 1)) / max(n - 2, 1)
    if not measure.has_worst_case and units.mean() > 0 and measure.is_nonnegative(units):
        skewness = max(skewness, 2 * units.std(ddof=1) / units.mean())  # a gamma distribution's
    lean = max(skewness / np.sqrt(n), evidence.least_lean)
    bends = UNBOUNDED_BEND if np.isinf(measure.ceiling) and lean > 0 else BOUNDED_BEND
    below, above = lean * np.array(bends) * evidence.inflation ** np.array(INFLATION_POWERS)
    # Tails that already look heavy are likely to be heavier than they look.
    heaviness = 1 if measure.has_worst_case else np.sqrt(max(skewness / HEAVY_SKEWNESS, 1))
    quantile = level.quantile(evidence.df)
    distances = (
        _stretch(lean / 6 - quantile, below, EXPONENTIAL_REACH),
        _stretch(lean / 6 + quantile, above * heaviness, EXPONENTIAL_REACH * heaviness),
    )
    low, high = evidence.cost + evidence.standard_error * np.array(distances)
    if measure.has_worst_case:
        high = max(high, unseen * min(measure.worst, 1))
    return low, high


def _of_a_share(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Jeffreys' interval, at the count of trials that would give this standard error."""
    share = float(np.clip(evidence.cost, 0, 1))
    low = high = share
    if 0 < share < 1 and evidence.standard_error > 1e-12:
        widening = level.quantile(evidence.df) / level.quantile() if level.quantile() else 1
        count = share * (1 - share) / (widening * evidence.standard_error) ** 2
        shapes = count * share + 0.5, count * (1 - share) + 0.5
        low, high = betaincinv(*shapes, [level.tail, 1 - level.tail])
    return min(low, share, 1 - unseen), max(high, share, unseen)


def _of_a_ratio(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Symmetric on the log scale."""
    if evidence.cost <= 0:
        return _of_a_difference(evidence, measure, level, 0)
    reach = _heavy_tailed_quantile(evidence, level) * evidence.standard_error / evidence.cost
    return evidence.cost * np.exp(-reach), evidence.cost * np.exp(min(reach, 50))


def _of_a_difference(evidence: Evidence, measure: Measure, level: Level, unseen: float) -> Ends:
    """Symmetric, since there is no floor to lean away from."""
    reach = _heavy_tailed_quantile(evidence, level) * evidence.standard_error
    if measure.counts_mistakes and evidence.by_unit.any():
        reach = max(reach, unseen)
    return evidence.cost - reach, evidence.cost + reach


_RULES: dict[str, Callable[[Evidence, Measure, Level, float], Ends]] = {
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


def _heavy_tailed_quantile(evidence: Evidence, level: Level) -> float:
    """Heavy tails make the standard error unsure, which costs degrees of freedom."""
    units = evidence.by_unit
    from_tails = max(2 * len(units) / max(_moment(units, 4) - 1, 1), 3)
    return level.quantile(min(evidence.df, from_tails))


def _stretch(distance: float, bend: float, reach: float) -> float:
    """Exponential near the estimate, and straight once the standard error has grown enough."""
    if bend * distance <= reach:
        return np.expm1(bend * distance) / bend if bend else distance
    return (np.exp(reach) * (1 + bend * distance - reach) - 1) / bend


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
    unit = data.unit_name
    return [
        f"A few {unit} carry most of the loss: {count} of {len(units):,} account for half of it. "
        f"No method can be sure then, because other {unit} like them may not have turned up "
        "yet. The true error may lie outside this interval."
    ]
