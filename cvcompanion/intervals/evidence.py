"""What held-out predictions say about one question."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting import Data
from cvcompanion.measures import Measure


@dataclass(frozen=True)
class Question:
    """A measure of one model, or a `Difference` between two, which are given by position."""

    measure: Measure
    models: tuple[int, ...]

    @property
    def key(self) -> tuple[str, tuple[int, ...]]:
        return self.measure.name, self.models

    @property
    def parts(self) -> list["Question"]:
        """For a difference, the question about each model alone."""
        each = self.measure.of_one_model
        return [Question(each, (model,)) for model in self.models] if self.models[1:] else []


@dataclass(frozen=True)
class Evidence:
    cost: float
    standard_error: float
    df: float
    by_unit: NDArray  # each row's or group's share in the cost
    n_informative: float
    n_fits: int
    target: str
    notes: tuple[str, ...] = ()
    leans: tuple[float, float] = (0, 0)  # the skewness that the fits add toward each end
    least_lean: float = -np.inf  # a floor on the skewness that the units give it
    guessing: float = -np.inf  # its cost, if a fit can beat it by luck in either direction
    parts: tuple["Evidence", ...] = ()  # for a difference on shuffled rows, each model alone

    @property
    def n_tested(self) -> float:
        return min(len(self.by_unit), self.n_informative)


def by_group(values: NDArray, groups: NDArray | None) -> NDArray:
    """Turn (rounds, rows) into (rounds, groups) with the same mean, weighting groups by size."""
    if groups is None:
        return values
    _, groups = np.unique(groups, return_inverse=True)
    mean, mean_size = values.mean(), len(groups) / (groups.max() + 1)
    return mean + np.array([np.bincount(groups, row - mean) for row in values]) / mean_size


def new_units(data: Data) -> str:
    """What the error is for. Where it depends on a group's size, how groups count matters."""
    if data.groups is None:
        return "new rows"
    is_by_size = data.weights is None and np.ptp(np.bincount(data.groups)) > 0
    return "new groups" + " (each counting by its rows)" * bool(is_by_size)
