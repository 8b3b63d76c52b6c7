"""What a fitted model says about rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cvcompanion.splits import Pattern

# predictions    a number, or a class's number
# probabilities  one for each class, on the last axis
# likelihoods    the probability of the row's own class, which the model must have met
# scores         a ranking: for the second of two classes, or else one for each class
Need = Literal["predictions", "probabilities", "likelihoods", "scores"]
Predictions = Mapping[Need, NDArray]


def select(predicted: Predictions, index: object) -> Predictions:
    return {need: values[index] for need, values in predicted.items()}  # type: ignore[call-overload]


@dataclass(frozen=True)
class Batch:
    """The held-out predictions of a few rounds."""

    pattern: Pattern
    blocks: NDArray  # (rounds, rows)
    predicted: Predictions  # (rounds, rows, slots, ...); meaningless where a row is not tested

    @property
    def testers(self) -> NDArray:
        """The fit that made each prediction, or -1."""
        return self.pattern.tester[self.blocks]

    def calls(self, n_classes: int) -> NDArray | None:
        """The share of tested rows that were called each class, if classes were called."""
        if not n_classes or "predictions" not in self.predicted:
            return None
        return call_shares(self.predicted["predictions"][self.testers >= 0], n_classes)


def call_shares(called: NDArray, n_classes: int) -> NDArray:
    return np.bincount(called, minlength=n_classes) / max(len(called), 1)
