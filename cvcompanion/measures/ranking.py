"""Measures of how well scores put the classes in order."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Data
from cvcompanion.measures.base import Measure, Tested


@dataclass(frozen=True, kw_only=True)
class AreaUnderCurve(Measure):
    """Rows are ranked only against others that the same fit scored."""

    in_pairs: bool = False  # each class against each other one, and not against all the rest
    by_size: bool = False

    ranks_classes: ClassVar[bool] = True

    def bind(self, data: Data, positive: int) -> Self:
        if self.name == "roc_auc" and len(data.labels) > 2:
            raise InputError(
                f"roc_auc needs two classes and y has {len(data.labels)}. Try 'roc_auc_ovr'."
            )
        return self

    def cost_of_guessing(self, data: Data) -> float:
        return 0.5

    def effects(self, tested: Tested) -> NDArray:
        truth, scores = tested.truth, tested.predicted["scores"]
        weights, n_classes = tested.weigh(np.ones(len(truth))), len(tested.data.labels)
        models = np.zeros(len(truth), int) if tested.models is None else tested.models
        held = np.bincount(models * n_classes + truth, weights, (models.max() + 1) * n_classes)
        if not held.all():
            raise self.lacks_class(tested.data, int(held.argmin()) % n_classes)
        shares = np.bincount(truth, weights) / len(truth)
        if scores.ndim == 1:
            return np.add(*_misranking(scores, truth == 1, weights, models))
        costs, effects = np.zeros(n_classes), np.zeros(len(truth))
        importance = shares if self.by_size else np.full(n_classes, 1 / n_classes)
        classes = range(n_classes)
        for a, b in permutations(classes, 2) if self.in_pairs else enumerate(classes):
            rows = np.flatnonzero((truth == a) | (truth == b)) if self.in_pairs else slice(None)
            cost, moved = _misranking(
                scores[rows, a], truth[rows] == a, weights[rows], models[rows]
            )
            # A contest counts half for each of its two classes.
            part = 1 / (2 * (n_classes - 1)) if self.in_pairs else 1 / 2
            np.add.at(costs, [a, b], part * cost)
            effects[rows] += (
                part * (importance[a] + importance[b]) * moved * len(truth) / len(moved)
            )
        if self.by_size:  # a row also moves its class's share, and so the weights of the mean
            effects += weights * (costs[truth] - shares @ costs)
        return importance @ costs + effects


@dataclass(frozen=True, kw_only=True)
class AveragePrecision(Measure):
    """Scores are pooled over a round's fits: within one small fold it would be far too high."""

    positive: int = 1

    ranks_classes: ClassVar[bool] = True

    def bind(self, data: Data, positive: int) -> Self:
        if len(data.labels) > 2:
            raise InputError(f"{self.name} needs two classes and y has {len(data.labels)}.")
        words = f"{self.words} (with {data.labels[positive]!r} as the positive class)"
        return replace(self, words=words, positive=positive)

    def n_informative(self, data: Data, calls: NDArray | None = None) -> float:
        return data.effective_rows(data.truth == self.positive)

    def effects(self, tested: Tested) -> NDArray:
        tested.require_classes(self, [self.positive])
        is_positive, scores = tested.truth == self.positive, tested.predicted["scores"]
        level = np.unique(-scores if self.positive else scores, return_inverse=True)[1]
        weights = tested.weigh(np.ones(len(level)))
        positives = np.bincount(level, weights * is_positive)
        called = np.maximum(np.bincount(level, weights).cumsum(), 1e-300)
        precision = positives.cumsum() / called
        value = positives @ precision / positives.sum()

        def from_here_down(values: NDArray) -> NDArray:
            return values[::-1].cumsum()[::-1][level]

        # A row is called at every lower threshold, and a positive one is also a threshold itself.
        gain = is_positive * (precision[level] - value + from_here_down(positives / called))
        gain -= from_here_down(positives * precision / called)
        return 1 - value - weights * gain * len(level) / positives.sum()


def _misranking(
    scores: NDArray, is_positive: NDArray, weights: NDArray, models: NDArray
) -> tuple[float, NDArray]:
    """One minus the AUC, and DeLong's effect of each row on it."""
    level = np.unique(scores, return_inverse=True)[1]
    if models.any():
        level = np.unique(models * len(level) + level, return_inverse=True)[1]
    wrong = np.empty(len(level))
    for side in (is_positive, ~is_positive):
        rivals = weights * ~side
        at_level, in_model = np.bincount(level, rivals), np.bincount(models, rivals)
        below = (at_level.cumsum() - at_level / 2)[level] - (in_model.cumsum() - in_model)[models]
        share_below = (below / in_model[models])[side]
        wrong[side] = 1 - share_below if side is is_positive else share_below
    cost = float(np.average(wrong, weights=weights))
    # AUC is a mean over either class, so a row counts inversely to its class's share.
    class_weights = np.bincount(is_positive, weights)[is_positive.astype(int)]
    moved = weights * (wrong - cost) * len(level) / class_weights
    return cost, moved - moved.mean() * weights / weights.mean()


_SCORED: dict[str, Any] = {"needs": ("scores",), "for_classes": True, "origin": 1, "step": -1}
_auc = partial(AreaUnderCurve, ceiling=1, worst=1, **_SCORED)
RANKING_MEASURES = [
    _auc(name="roc_auc", words="ROC AUC"),
    _auc(name="roc_auc_ovr", words="mean ROC AUC of each class against the rest"),
    _auc(name="roc_auc_ovo", words="mean ROC AUC over pairs of classes", in_pairs=True),
    _auc(
        name="roc_auc_ovr_weighted",
        words="weighted mean ROC AUC of each class against the rest",
        by_size=True,
    ),
    _auc(
        name="roc_auc_ovo_weighted",
        words="weighted mean ROC AUC over pairs of classes",
        in_pairs=True,
        by_size=True,
    ),
    AveragePrecision(
        name="average_precision",
        words="average precision",
        ceiling=1,
        worst=1,
        shape="share",
        bias=-1,  # each positive counts itself in its own precision
        **_SCORED,
    ),
]
