"""A measure known only as a function of many rows. A row's effect is found by leaving it out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting.predictions import select
from cvcompanion.measures.base import Measure, Tested
from cvcompanion.progress import in_background

MOST_DELETIONS = 300  # past this, rows are left out in bundles
N_HALVES = 100


@dataclass(frozen=True, kw_only=True)
class Jackknifed(Measure):
    function: Callable[[Tested], float]  # gives the reported value
    sees_features: bool = False

    is_quick: ClassVar[bool] = False

    def cost(self, tested: Tested) -> float:
        value = float(self.function(tested))
        if not np.isfinite(value):
            raise InputError(f"The {self.words} is {value} on the held-out rows of one split.")
        return (value - self.origin) / self.step

    def effects(self, tested: Tested) -> NDArray:
        rows, cost = np.arange(tested.data.n_rows)[tested.rows], self.cost(tested)

        def cost_of(kept: NDArray) -> float:
            return self.cost(Tested(tested.data, rows[kept], select(tested.predicted, kept)))

        with in_background():  # the cost of all the rows has already given any warning
            kinds, positions = self._kinds(tested), np.arange(len(rows))
            if kinds.max() < MOST_DELETIONS:
                firsts = np.unique(kinds, return_index=True)[1]
                without = np.array([cost_of(positions != first) for first in firsts])[kinds]
                moved = (len(rows) - 1) * (without.mean() - without)
            else:
                moved = _by_bundles(cost_of, tested, rows)
            # Leaving out one row says little of a median, which moves in a few jumps.
            if len(np.unique(moved.round(12))) <= 3 < kinds.max() / 3 and moved.any():
                moved *= self._spread_of_halves(cost_of, len(rows), moved) / moved.std()
        return cost + moved

    def _kinds(self, tested: Tested) -> NDArray:
        """Rows with the same response, prediction and weight have the same effect."""
        if self.sees_features:
            return np.arange(len(tested.truth))
        columns = [tested.truth, tested.weigh(np.ones(len(tested.truth)))]
        columns += [c for v in tested.predicted.values() for c in v.reshape(len(v), -1).T]
        cells = pd.DataFrame(dict(enumerate(columns)))
        return pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]

    def _spread_of_halves(self, cost_of: Callable, n_rows: int, moved: NDArray) -> float:
        if np.unique(moved, return_counts=True)[1].max() > n_rows - 2:
            raise InputError(f"The {self.words} rests on a single row, so it has no interval.")
        rng = np.random.default_rng(0)
        halves = [cost_of(rng.permutation(n_rows) < n_rows // 2) for _ in range(N_HALVES)]
        return float(np.std(halves) * np.sqrt(n_rows))


def _by_bundles(cost_of: Callable, tested: Tested, rows: NDArray) -> NDArray:
    """Leave out whole units, and spread each bundle's effect so that the variance is kept."""
    units = rows if tested.data.units is None else tested.data.units[rows]
    units, sizes = np.unique(units, return_inverse=True, return_counts=True)[1:]
    n_bundles = min(MOST_DELETIONS, len(sizes))
    bundle_of_unit = np.random.default_rng(0).permutation(len(sizes)) % n_bundles
    bundles = bundle_of_unit[units]
    without = np.array([cost_of(bundles != bundle) for bundle in range(n_bundles)])
    totals = (without.mean() - without) * (len(rows) - np.bincount(bundles))
    moved = (totals / np.sqrt(np.bincount(bundle_of_unit)))[bundles] / sizes[units]
    return moved - moved.mean()
