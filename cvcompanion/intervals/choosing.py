"""Which models could be the best, and what may be said of the one that was picked."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from cvcompanion.intervals.contest import Contest, Results
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Evidence, Question
from cvcompanion.intervals.level import Level
from cvcompanion.measures import Difference
from cvcompanion.result import Interval

MOST_RIVALS = 5  # a model is held against the leaders only, which keeps the work linear
N_DRAWS = 20_000


def find_contenders(
    contest: Contest, results: Results, ranked: list[int], level: Level
) -> list[int]:
    """The models that no other is shown to beat.

    The truly best can be dropped only by one of its m - 1 comparisons, so they share the risk.
    """
    measure = contest.measures[0]
    difference, risk = (
        Difference.of(measure),
        (1 - level.confidence_level) / max(len(ranked) - 1, 1),
    )
    strict = Level(1 - risk, "less" if measure.higher_is_better else "greater")

    def is_beaten(model: int, rival: int) -> bool:
        evidence = results.evidence(Question(difference, (model, rival)))
        gap = interval_from("compare", evidence, difference, contest.data, strict)
        return not gap.low <= 0 <= gap.high

    return [
        model
        for place, model in enumerate(ranked)
        if not any(is_beaten(model, rival) for rival in ranked[: min(place, MOST_RIVALS)])
    ]


def winners_interval(contest: Contest, contenders: list[Evidence], level: Level) -> Interval:
    """The first contender's interval, with the unflattering end set to hold for them all at once.

    Then it holds for whichever was picked. Contenders that err together cost less than others.
    """
    measure, best = contest.measures[0], contenders[0]
    own = interval_from("leaderboard", best, measure, contest.data, level)
    if len(contenders) == 1 or np.isinf(best.standard_error):
        return own
    luck = _joint_luck(contenders)
    tail = min(level.tail, float(ndtr(-np.quantile(luck.max(axis=1), 1 - level.tail))))
    n_tails = 2 if level.alternative == "two-sided" else 1
    strict = Level(1 - n_tails * tail, level.alternative)
    wide = interval_from("leaderboard", best, measure, contest.data, strict)

    # The estimate gives back the luck that a winner has when these costs are the true ones.
    costs, errors = np.transpose([(each.cost, each.standard_error) for each in contenders])
    picked = (costs - errors * luck).argmin(axis=1)
    optimism = max(np.mean(errors[picked] * luck[np.arange(N_DRAWS), picked]), 0)
    low, high = (wide.low, own.high) if measure.higher_is_better else (own.low, wide.high)
    estimate = measure.report(min(best.cost + optimism, measure.ceiling))
    return replace(own, estimate=float(np.clip(estimate, low, high)), low=low, high=high)


def _joint_luck(contenders: list[Evidence]) -> np.ndarray:
    """Standard normal draws (draws, models), correlated as the models' effects are."""
    effects = np.array([each.by_unit - each.by_unit.mean() for each in contenders])
    effects /= np.maximum(np.linalg.norm(effects, axis=1, keepdims=True), 1e-300)
    correlations = effects @ effects.T
    np.fill_diagonal(correlations, 1)
    rng = np.random.default_rng(0)
    return rng.multivariate_normal(np.zeros(len(effects)), correlations, N_DRAWS, method="eigh")
