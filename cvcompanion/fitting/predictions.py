"""What a fitted model says about rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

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
