"""Farm prices whose rows are not independent."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression

from cvcompanion.checks import Seed, check_rng
from cvcompanion.measures import LossLike
from cvcompanion.simulation.farmland import MEAN_ACRES, SD_ACRES, fair_price
from cvcompanion.simulation.scenario import TEST_ROWS, Sample, Scenario, measured_error


def _sales(premium: NDArray, noise_sd: float, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    acres = rng.normal(MEAN_ACRES, SD_ACRES, len(premium))
    price = fair_price(acres) + premium + rng.normal(0, noise_sd, len(premium))
    return np.column_stack([acres, acres**2 / 100]), price


@dataclass
class CountyFarms(Scenario):
    """Farms in one county share a price premium. The true error is for farms in new counties.

    Three features describe the county and say nothing of its premium, but let a model memorise it.

    Parameters
    ----------
    n_counties : int
        In each data set.
    farms_per_county : int
        On average; every county has at least one.
    county_sd : float
        The standard deviation of the premiums, in dollars.
    noise_sd, estimator, loss
        As for `Farmland`.
    """

    n_counties: int = 30
    farms_per_county: int = 10
    noise_sd: float = 350_000
    county_sd: float = 350_000
    estimator: Any = field(default_factory=LinearRegression)
    loss: LossLike = "rmse"

    def draw(self, rng: Seed = None) -> Sample:
        rng = check_rng(rng)
        sizes = 1 + rng.poisson(self.farms_per_county - 1, self.n_counties)
        county = np.repeat(np.arange(self.n_counties), sizes)
        X, y = self._rows(county, rng)
        new = self._rows(np.arange(TEST_ROWS), rng)
        return Sample(
            X, y, lambda model: measured_error(model, *new, self.loss), {"groups": county}
        )

    def _rows(self, county: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        traits = rng.normal(size=(county.max() + 1, 4))[county]
        X, price = _sales(self.county_sd * traits[:, 0], self.noise_sd, rng)
        return np.column_stack([X, traits[:, 1:]]), price


@dataclass
class DriftingFarms(Scenario):
    """The market moves each year by ``trend`` plus a random step of sd ``step_sd``, in dollars.

    The model is not told the year. The true error is for the year after the last.

    Parameters
    ----------
    n_years, farms_per_year : int
        The shape of each data set.
    trend, step_sd : float
        The mean and the standard deviation of a year's move.
    noise_sd, estimator, loss
        As for `Farmland`.
    """

    n_years: int = 20
    farms_per_year: int = 20
    noise_sd: float = 350_000
    trend: float = 0
    step_sd: float = 70_000
    estimator: Any = field(default_factory=LinearRegression)
    loss: LossLike = "rmse"

    def draw(self, rng: Seed = None) -> Sample:
        rng = check_rng(rng)
        market = np.cumsum(rng.normal(self.trend, self.step_sd, self.n_years + 1))
        year = np.repeat(np.arange(self.n_years), self.farms_per_year)
        X, y = _sales(market[year], self.noise_sd, rng)
        new = _sales(np.full(TEST_ROWS, market[-1]), self.noise_sd, rng)
        return Sample(X, y, lambda model: measured_error(model, *new, self.loss), {"time": year})
