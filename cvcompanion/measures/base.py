"""What every measure knows.

Inside the package a measure is worked with as a *cost*, for which lower is better: one minus the
accuracy, or the mean squared error for RMSE. `Measure.report` turns a cost back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Batch, Data, Need, Predictions
from cvcompanion.fitting.predictions import select

# How the uncertainty of a cost is shaped: like that of a mean, a proportion, a ratio of two
# spreads, or a difference that has no floor to lean away from.
Shape = Literal["mean", "share", "ratio", "difference"]


@dataclass(frozen=True)
class Tested:
    """Some rows, each with one prediction."""

    data: Data
    rows: NDArray | slice
    predicted: Predictions
    models: NDArray | None = None  # which fit made each prediction, if there were several

    @property
    def truth(self) -> NDArray:
        return self.data.truth[self.rows]

    @property
    def weights(self) -> NDArray | None:
        """With a mean of 1."""
        if self.data.weights is None:
            return None
        weights = self.data.weights[self.rows]
        if not weights.any():
            raise InputError("Every held-out row of one split has a sample_weight of 0.")
        return weights / weights.mean()

    def weigh(self, values: NDArray) -> NDArray:
        weights = self.weights
        return values if weights is None else weights * values

    def require_classes(self, measure: "Measure", wanted: Sequence[int]) -> None:
        present = np.bincount(self.truth, self.weights, len(self.data.labels)) > 0
        for number in wanted:
            if not present[number]:
                raise measure.lacks_class(self.data, number)


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    words: str
    needs: tuple[Need, ...] = ("predictions",)
    for_classes: bool | None = False  # None if it suits numbers too
    floor: float = 0.0  # the range of the cost
    ceiling: float = np.inf
    worst: float = np.inf  # the most that one row can cost
    origin: float = 0.0  # what is reported is origin + step * cost ** power
    step: float = 1.0
    power: float = 1.0
    shape: Shape = "mean"
    bias: int = (
        0  # from k informative rows, the cost runs high by about this share of itself over k
    )
    counts_mistakes: bool = False  # a row is right or wrong, with nothing between

    is_row_mean: ClassVar[bool] = False
    is_quick: ClassVar[bool] = True
    ranks_classes: ClassVar[bool] = False  # every test set needs each class

    def effects(self, tested: Tested) -> NDArray:
        """The cost plus each row's first-order effect on it, so that their mean is the cost."""
        raise NotImplementedError

    def cost(self, tested: Tested) -> float:
        return float(self.effects(tested).mean())

    def bind(self, data: Data, positive: int) -> Self:
        """Check that the measure suits these rows, and settle what depends on them."""
        return self

    def n_informative(self, data: Data, calls: NDArray | None = None) -> float:
        """How many rows the measure really rests on. ``calls`` has each class's share of them."""
        if self.is_row_mean or not data.labels:
            return data.effective_rows()
        present = np.flatnonzero(data.class_counts)
        fewest = min(data.effective_rows(data.truth == number) for number in present)
        return min(data.effective_rows(), 2 * fewest)

    def cost_of_guessing(self, data: Data) -> float:
        """At even odds, if the measure rewards a rule as it punishes its opposite; or else -inf."""
        return -np.inf

    def batch_effects(self, data: Data, batch: Batch) -> NDArray:
        """Effects (rounds, rows, slots) within each round, and NaN for a row that is not tested."""
        testers = batch.testers
        effects = np.full(testers.shape, np.nan)
        for round_, models in enumerate(testers[..., 0]):
            rows = np.flatnonzero(models >= 0)
            predicted = select(batch.predicted, (round_, rows, 0))
            effects[round_, rows, 0] = self.effects(Tested(data, rows, predicted, models[rows]))
        return effects

    def score(self, data: Data, rows: NDArray, predicted: Predictions) -> float:
        """As a scikit-learn scorer gives it, with higher better."""
        reported = self.report(self.cost(Tested(data, rows, predicted)))
        return reported if self.higher_is_better else -reported

    @property
    def higher_is_better(self) -> bool:
        return self.step < 0

    @property
    def has_worst_case(self) -> bool:
        return bool(np.isfinite(self.worst))

    @property
    def of_one_model(self) -> "Measure":
        return self

    @property
    def notes(self) -> list[str]:
        return []

    def check_range(self, costs: ArrayLike) -> None:
        """A range that is stated or inferred wrongly must not cut the answer down."""
        costs = np.asarray(costs)
        for cost in costs.min(), costs.max():
            if not self.floor - 1e-9 <= cost <= self.ceiling + 1e-9:
                low, high = sorted(map(self.report, (self.floor, self.ceiling)))
                raise InputError(
                    f"{self.name} gave {self.report(cost):g}, outside its range of {low:g} to "
                    f"{high:g}. State the right one with cvcompanion.measure(..., bounds=...)."
                )

    def report(self, cost: float) -> float:
        return float(
            self.origin + self.step * (cost if self.power == 1 else abs(cost) ** self.power)
        )

    def slope(self, cost: float) -> float:
        """How fast the reported figure moves with the cost."""
        return self.step * self.power * (abs(cost) ** (self.power - 1) if cost else 1)

    def combine(self, costs: Sequence[float]) -> float:
        """The cost, from that of each model involved."""
        return costs[0]

    def combine_effects(self, effects: Sequence[NDArray]) -> NDArray:
        return effects[0]

    def is_nonnegative(self, effects: NDArray) -> bool:
        return bool(self.floor >= 0 or effects.min() >= 0)

    def subject(self, fitted: str) -> str:
        return f"the model {fitted}"

    def note_when_constant(self, cost: float) -> str:
        return (
            "The held-out losses did not vary, and this loss has no known worst case, so the "
            "interval does not allow for mistakes too rare to have been seen."
        )

    def lacks_class(self, data: Data, number: int) -> InputError:
        return InputError(
            f"{self.name} needs class {data.labels[number]!r} among the held-out rows of every "
            f"split or period, and one has none. It has {data.class_counts[number]} rows in all. "
            "With rows at random, use assess or a stratified splitter."
        )
