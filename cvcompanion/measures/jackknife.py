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
        self.check_range(cost := (value - self.origin) / self.step)
        return cost

    def effects(self, tested: Tested) -> NDArray:
        rows, cost = np.arange(tested.data.n_rows)[tested.rows], self.cost(tested)
        units = rows if tested.data.units is None else tested.data.units[rows]
        units, sizes = np.unique(units, return_inverse=True, return_counts=True)[1:]
        rng = np.random.default_rng(0)

        def cost_of(kept: NDArray) -> float:
            return self.cost(Tested(tested.data, rows[kept], select(tested.predicted, kept)))

        with in_background():  # the cost of all the rows has already given any warning
            kinds = self._kinds(tested)
            if kinds.max() < MOST_DELETIONS:
                firsts = np.unique(kinds, return_index=True)[1]
                without = np.array([cost_of(np.arange(len(rows)) != first) for first in firsts])
                moved = (len(rows) - 1) * (without[kinds].mean() - without[kinds])
            else:
                bundle_of_unit = rng.permutation(len(sizes)) % MOST_DELETIONS
                bundles, in_bundle = bundle_of_unit[units], np.bincount(bundle_of_unit)
                without = np.array([cost_of(bundles != each) for each in range(len(in_bundle))])
                totals = (without.mean() - without) * (len(rows) - np.bincount(bundles))
                # A bundle's effect is spread over its units so that the variance is kept.
                moved = (totals / np.sqrt(in_bundle))[bundles] / sizes[units]
            if np.count_nonzero(without != cost) == 1 and len(without) > 4:
                raise InputError(f"The {self.words} rests on a single row, so it has no interval.")
            # Leaving out a few rows says little of a median, which moves in a few jumps.
            if len(np.unique(without)) < len(without) / 3 and moved.any():
                halves = (rng.permutation(len(sizes))[units] % 2 == 0 for _ in range(N_HALVES))
                spread = np.std([cost_of(half) for half in halves])
                moved *= spread * len(rows) / np.linalg.norm(np.bincount(units, moved))
        return cost + moved - moved.mean()

    def _kinds(self, tested: Tested) -> NDArray:
        """Rows with the same response, prediction and weight have the same effect."""
        if self.sees_features:
            return np.arange(len(tested.truth))
        columns = [tested.truth, tested.weigh(np.ones(len(tested.truth)))]
        columns += [c for v in tested.predicted.values() for c in v.reshape(len(v), -1).T]
        cells = pd.DataFrame(dict(enumerate(columns)))
        return pd.factorize(pd.util.hash_pandas_object(cells, index=False))[0]
