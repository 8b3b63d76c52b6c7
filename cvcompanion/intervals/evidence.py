"""What `assess` and `compare` learn from held-out losses, and the interval that follows.

The constants were set on the development half of the calibration suite; see docs/assess.md.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting import Problem
from cvcompanion.intervals.level import Level
from cvcompanion.losses import Loss
from cvcompanion.result import Interval

# How fast the standard error grows with the error, per unit of skewness over sqrt(n), below and
# above the estimate. Theory gives 2/3. A sample that falls short has missed the tail, and with it
# some of the skewness, so a loss with no ceiling gets more above and less below.
BOUNDED_BEND, UNBOUNDED_BEND = (2 / 3, 2 / 3), (0.45, 0.93)
INFLATION_POWERS = (0.4, 0.2)
EXPONENTIAL_REACH = 0.65  # the standard error grows up to exp(this) times, and no further
HEAVY_SKEWNESS = 3.0  # a little above that of a squared normal


@dataclass(frozen=True)
class Evidence:
    estimate: float
    standard_error: float
    df: float
    by_unit: NDArray  # each row's or group's share in the estimate
    inflation: float  # the estimate's variance over what independent units would give
    n_fits: int
    target: str
    notes: tuple[str, ...] = ()
    least_lean: float = -np.inf  # a floor on the skewness of the estimate


def combine(problems: list[Problem], means: list[float]) -> float:
    """One model's mean row loss, or the difference between two models' reported errors."""
    if len(problems) == 1:
        return means[0]
    return problems[0].loss.report(means[0]) - problems[0].loss.report(means[1])


def contributions(problems: list[Problem], losses: list[NDArray], rows: NDArray) -> NDArray:
    """Each row's first-order effect on `combine`, from (..., rows) losses of each model."""
    loss, values = problems[0].loss, []
    for own in losses:
        mean = own.mean()
        if not loss.per_row:
            # AUC is a mean over either class, so a row counts inversely to its class's share.
            classes = problems[0].truth[rows]
            own = mean + (own - mean) * len(classes) / np.bincount(classes)[classes]
        if len(problems) == 2 and loss.name == "rmse":
            own = (own + mean) / (2 * np.sqrt(mean) or 1)
        values.append(own)
    if len(problems) == 1:
        return values[0]
    return (values[0] - values[1]) * (1 if loss.per_row else -1)


def by_group(values: NDArray, groups: NDArray | None) -> NDArray:
    """Turn (rounds, rows) into (rounds, groups) with the same mean, weighting groups by size."""
    if groups is None:
        return values
    _, groups = np.unique(groups, return_inverse=True)
    mean, mean_size = values.mean(), len(groups) / (groups.max() + 1)
    return mean + np.array([np.bincount(groups, row - mean) for row in values]) / mean_size


def interval_from(evidence: Evidence, problems: list[Problem], level: Level) -> Interval:
    """The interval for one model's error, or for the difference between two."""
    problem, units, is_difference = problems[0], evidence.by_unit, len(problems) == 2
    loss, notes = problem.loss, [*evidence.notes, *_concentration(units, problem)]
    distances = _t_distances(evidence, level) if is_difference else _bent(evidence, loss, level)
    low, high = evidence.estimate + evidence.standard_error * np.array(distances)

    n_tested = len(units)
    if not loss.per_row:
        n_tested = min(n_tested, 2 * np.bincount(problem.truth).min())
    # Mistakes of a kind that no held-out row made may still be this common.
    unseen = level.unseen_share(n_tested)
    if not is_difference and np.isfinite(loss.worst):
        high = max(high, unseen)
    elif is_difference and not units.any():
        notes.append("The two models had the same loss on every held-out row.")
    elif is_difference and loss.name == "zero_one":
        low, high = min(low, evidence.estimate - unseen), max(high, evidence.estimate + unseen)
    return level.interval(
        "compare" if is_difference else "assess",
        loss,
        evidence.estimate,
        evidence.standard_error,
        ends=(low, high),
        target=evidence.target,
        n_tested=n_tested,
        n_fits=evidence.n_fits,
        notes=notes,
        is_difference=is_difference,
    )


def _moment(units: NDArray, order: int) -> float:
    sd = units.std()
    is_constant = sd <= 1e-12 * np.abs(units).max()
    return 0.0 if is_constant else float(np.mean(((units - units.mean()) / sd) ** order))


def _t_distances(evidence: Evidence, level: Level) -> tuple[float, float]:
    """A difference has no floor to lean away from; heavy tails cost it degrees of freedom."""
    units = evidence.by_unit
    from_tails = max(2 * len(units) / max(_moment(units, 4) - 1, 1), 3)
    quantile = level.quantile(min(evidence.df, from_tails))
    return -quantile, quantile


def _bent(evidence: Evidence, loss: Loss, level: Level) -> tuple[float, ...]:
    """How many standard errors each end lies from the estimate, allowing for skew."""
    units, n = evidence.by_unit, len(evidence.by_unit)
    skewness = _moment(units, 3) * np.sqrt(n * (n - 1)) / (n - 2)
    if np.isinf(loss.worst) and units.mean() > 0 and (loss.low == 0 or units.min() >= 0):
        skewness = max(skewness, 2 * units.std(ddof=1) / units.mean())  # a gamma distribution's
    lean = max(skewness / np.sqrt(n), evidence.least_lean)
    below, above = UNBOUNDED_BEND if np.isinf(loss.high) and lean > 0 else BOUNDED_BEND
    below, above = (
        lean * np.array([below, above]) * evidence.inflation ** np.array(INFLATION_POWERS)
    )
    # Tails that already look heavy are likely to be heavier than they look.
    heaviness = np.sqrt(max(skewness / HEAVY_SKEWNESS, 1)) if np.isinf(loss.worst) else 1
    quantile = level.quantile(evidence.df)
    return (
        _stretch(lean / 6 - quantile, below, EXPONENTIAL_REACH),
        _stretch(lean / 6 + quantile, above * heaviness, EXPONENTIAL_REACH * heaviness),
    )


def _stretch(distance: float, bend: float, reach: float) -> float:
    """Exponential near the estimate, and straight once the standard error has grown enough."""
    if bend * distance <= reach:
        return np.expm1(bend * distance) / bend if bend else distance
    return (np.exp(reach) * (1 + bend * distance - reach) - 1) / bend


def _concentration(units: NDArray, problem: Problem) -> list[str]:
    sizes = np.sort(np.abs(units))[::-1]
    count = 1 + int(np.searchsorted(np.cumsum(sizes), sizes.sum() / 2))
    if sizes[0] < 1e-12 or count > max(1, min(len(units) // 20, 20)):
        return []
    unit = "rows" if problem.groups is None else "groups"
    return [
        f"A few {unit} carry most of the loss: {count} of {len(units):,} account for half of it. "
        f"No method can be sure then, because other {unit} like them may not have turned up "
        "yet. The true error may lie outside this interval."
    ]
