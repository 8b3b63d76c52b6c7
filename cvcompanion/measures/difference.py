"""One model's measure minus another's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting import Data
from cvcompanion.measures.base import Measure


@dataclass(frozen=True, kw_only=True)
class Difference(Measure):
    """Its cost is the difference as it is reported, whichever way is better."""

    each: Measure

    @classmethod
    def of(cls, each: Measure) -> Self:
        reach = abs(each.report(each.ceiling) - each.report(each.floor))
        return cls(
            each=each,
            name=each.name,
            words=f"difference in {each.words}",
            floor=-reach,
            ceiling=reach,
            shape="difference",
            counts_mistakes=each.counts_mistakes,
        )

    @property
    def of_one_model(self) -> Measure:
        return self.each

    @property
    def notes(self) -> list[str]:
        return self.each.notes

    def n_informative(self, data: Data, calls: NDArray | None = None) -> float:
        return self.each.n_informative(data, calls)

    def combine(self, costs: Sequence[float]) -> float:
        return self.each.report(costs[0]) - self.each.report(costs[1])

    def combine_effects(self, effects: Sequence[NDArray]) -> NDArray:
        first, second = (
            self.each.report(cost := float(np.mean(own))) + self.each.slope(cost) * (own - cost)
            for own in effects
        )
        return first - second

    def is_nonnegative(self, effects: NDArray) -> bool:
        return False

    def subject(self, fitted: str) -> str:
        return f"the first model minus the second, each {fitted}"

    def note_when_constant(self, cost: float) -> str:
        if cost:
            return "The difference between the two models did not vary from row to row."
        return "The two models had the same loss on every held-out row."
