"""A real table as a scenario."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import classifies, make_data
from cvcompanion.fitting.data import take_rows
from cvcompanion.measures import LossLike, find_measure
from cvcompanion.simulation.scenario import Sample, Scenario, measured_error

PERIODS_IN_A_WINDOW = 20  # as in assess, which cuts the later half into ten


@dataclass
class Population(Scenario):
    """Draw ``n_rows`` from a real table; rows that were not drawn give the true error.

    The table should be many times larger than a draw, or the truth is noisy too.

    Parameters
    ----------
    X, y : arrays
        The whole table's features and responses.
    n_rows : int
        How many rows each data set draws.
    estimator, loss
        As for `assess`.
    groups : array, optional
        Whole groups are drawn until they hold ``n_rows``, and the other groups give the truth.
    time : array, optional
        Rows are drawn from a random window of time that holds half of the table. The truth comes
        from all the rows of the next period, which is a twentieth as long, or one whole moment.
    """

    X: Any
    y: NDArray
    n_rows: int
    estimator: Any
    loss: LossLike = None
    groups: Any = None
    time: Any = None

    def __post_init__(self) -> None:
        structure = {"groups": self.groups, "time": self.time}
        data = make_data(self.X, self.y, classify=classifies(self.estimator), **structure)
        find_measure(self.loss, data)
        self.X, self.y, self.groups = data.X, data.y, data.groups
        self.time = None if data.time is None else data.time.ranks
        most = len(self.y) - 2 if self.time is None else len(self.y) // 2
        if check_count("n_rows", self.n_rows, 2) > most:
            raise InputError(f"n_rows must leave some of the {len(self.y)} rows to test on.")

    def draw(self, rng: Seed = None) -> Sample:
        rng, everyone = check_rng(rng), np.arange(len(self.y))
        pool, later = (everyone, everyone) if self.time is None else self._window(rng)
        units = everyone if self.groups is None else self.groups
        turn = np.argsort(rng.permutation(units.max() + 1))[units]
        pool = pool[np.argsort(turn[pool], kind="stable")]
        drawn = pool[turn[pool] <= turn[pool[: self.n_rows][-1]]]
        rest = later[~np.isin(units[later], units[drawn])]

        def true_error(model: Any) -> float:
            return measured_error(model, take_rows(self.X, rest), self.y[rest], self.loss)

        structure = {"groups": self.groups, "time": self.time}
        given = {name: values[drawn] for name, values in structure.items() if values is not None}
        return Sample(take_rows(self.X, drawn), self.y[drawn], true_error, given)

    def _window(self, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        """The rows of a window, and those of the period after it."""
        in_order, length = np.sort(self.time), len(self.time) // 2
        period = max(length // PERIODS_IN_A_WINDOW, 1)
        start = rng.integers(len(in_order) - length - period + 1)
        first, now, last = in_order[[start, start + length, start + length + period - 1]]
        is_past, is_next = (
            (first <= self.time) & (self.time < now),
            (now <= self.time) & (self.time <= last),
        )
        return np.flatnonzero(is_past), np.flatnonzero(is_next)
