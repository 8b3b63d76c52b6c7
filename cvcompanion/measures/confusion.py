"""Measures that depend on three shares of the rows for each class: the hits, the rows that are
of the class, and the rows that are called so. Each is a formula in those, with the classes last.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Data
from cvcompanion.measures.base import Measure, Tested

Formula = Callable[[NDArray, NDArray, NDArray], NDArray]
NUDGE = 1e-30


@dataclass(frozen=True, kw_only=True)
class Confusion(Measure):
    formula: Formula  # one value for each class if `picks` is set
    picks: int | None = None  # the positive class (0), or the other one (1)
    chosen: int = 0

    def bind(self, data: Data, positive: int) -> Self:
        if self.picks is None:
            return self
        if len(data.labels) > 2:
            instead = "balanced_accuracy" if self.picks else f"{self.name}_macro"
            raise InputError(
                f"{self.name} needs two classes and y has {len(data.labels)}. Try {instead!r}."
            )
        words = f"{self.words} (with {data.labels[positive]!r} as the positive class)"
        return replace(self, words=words, chosen=positive ^ self.picks)

    def n_informative(self, data: Data, calls: NDArray | None = None) -> float:
        if self.picks is None:
            return super().n_informative(data)
        if self.formula is _precision and calls is not None:
            return calls[self.chosen] * data.effective_rows()
        return data.effective_rows(data.truth == self.chosen)

    def cost_of_guessing(self, data: Data) -> float:
        shares = np.full(len(data.labels), 1 / len(data.labels))
        return float(self._cost(shares**2, shares, shares)) if self.picks is None else -np.inf

    def cost(self, tested: Tested) -> float:
        return float(self._cost(*self._shares(tested)))

    def effects(self, tested: Tested) -> NDArray:
        tested.require_classes(self, [] if self.picks is None else [self.chosen])
        shares, truth, called = self._shares(tested), tested.truth, tested.predicted["predictions"]
        # A tiny imaginary step in each share gives the derivatives, exact to rounding.
        nudged = shares + 1j * NUDGE * np.eye(shares.size).reshape(-1, *shares.shape)
        slopes = self._cost(*nudged.transpose(1, 0, 2)).imag.reshape(shares.shape) / NUDGE
        own = slopes[0, truth] * (truth == called) + slopes[1, truth] + slopes[2, called]
        return self._cost(*shares) + tested.weigh(own - (slopes * shares).sum())

    def _shares(self, tested: Tested) -> NDArray:
        truth, called = tested.truth, tested.predicted["predictions"]
        weights, n_classes = tested.weights, len(tested.data.labels)
        counts = [
            np.bincount(truth, tested.weigh(truth == called), n_classes),
            np.bincount(truth, weights, n_classes),
            np.bincount(called, weights, n_classes),
        ]
        return np.array(counts) / len(truth)

    def _cost(self, hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
        value = self.formula(hits, actual, called)
        return (
            (value if self.picks is None else value[..., self.chosen]) - self.origin
        ) / self.step


def _ratio(above: NDArray, below: NDArray) -> NDArray:
    """Zero where there is nothing to divide by, as in scikit-learn."""
    is_defined = below.real > 1e-14
    return is_defined * above / np.where(is_defined, below, 1)


def _recall(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return _ratio(hits, actual)


def _precision(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return _ratio(hits, called)


def _f1(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return _ratio(2 * hits, actual + called)


def _jaccard(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return _ratio(hits, actual + called - hits)


def _macro(by_class: Formula, hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return by_class(hits, actual, called).sum(-1) / ((actual + called).real > 0).sum(-1)


def _weighted(by_class: Formula, hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return (by_class(hits, actual, called) * actual).sum(-1)


def _balanced_accuracy(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    return _recall(hits, actual, called).sum(-1) / (actual.real > 0).sum(-1)


def _matthews(hits: NDArray, actual: NDArray, called: NDArray) -> NDArray:
    spreads = (1 - (actual**2).sum(-1)) * (1 - (called**2).sum(-1))
    root = np.sqrt(np.where(spreads.real > 1e-14, spreads, 0))
    return _ratio(hits.sum(-1) - (actual * called).sum(-1), root)


_share = partial(
    Confusion,
    for_classes=True,
    ceiling=1,
    worst=1,
    origin=1,
    step=-1,
    shape="share",
    counts_mistakes=True,
)
# A mean over classes is as skewed as its rarest class, wherever between 0 and 1 it lies.
_mean = partial(_share, shape="mean")
_AVERAGES = {"macro": (_mean, _macro), "weighted": (_share, _weighted)}
_BY_CLASS = {"precision": _precision, "recall": _recall, "F1": _f1}
CONFUSION_MEASURES = [
    _mean(name="balanced_accuracy", words="balanced accuracy", formula=_balanced_accuracy),
    _share(name="jaccard", words="Jaccard index", formula=_jaccard, picks=0),
    _share(name="specificity", words="specificity", formula=_recall, picks=1),
    _share(name="matthews_corrcoef", words="Matthews correlation", formula=_matthews, step=-2),
    *(_share(name=w.lower(), words=w, formula=f, picks=0) for w, f in _BY_CLASS.items()),
    *(
        make(name=f"{words.lower()}_{kind}", words=f"{kind} {words}", formula=partial(mean, f))
        for words, f in _BY_CLASS.items()
        for kind, (make, mean) in _AVERAGES.items()
    ),
]
