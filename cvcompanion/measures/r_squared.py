"""R squared, whose cost is the squared error as a share of the response's variance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.measures.base import Measure, Tested
from cvcompanion.measures.row_losses import SQUARED_ERROR


@dataclass(frozen=True, kw_only=True)
class RSquared(Measure):
    def effects(self, tested: Tested) -> NDArray:
        y = tested.data.y[tested.rows].astype(float)
        errors = SQUARED_ERROR.losses(tested.data, tested.truth, tested.predicted["predictions"])
        spreads = (y - tested.weigh(y).mean()) ** 2
        variance = tested.weigh(spreads).mean()
        if np.ptp(y) == 0 or variance == 0:
            raise InputError("r2 needs responses that vary among the held-out rows. Try 'rmse'.")
        cost = tested.weigh(errors).mean() / variance
        return cost + tested.weigh(errors - cost * spreads) / variance


# The variance is taken about the sample's own mean, so it runs low.
R_SQUARED = RSquared(name="r2", words="R²", origin=1, step=-1, shape="ratio", bias=1)
