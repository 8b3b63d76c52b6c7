"""The book's running example, after Brian Kent's (2021) simulation of farm prices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.fitting.fast.recognise import recognise
from cvcompanion.measures import LossLike
from cvcompanion.simulation.gaussian import affine_form
from cvcompanion.simulation.scenario import TEST_ROWS, Sample, Scenario, measured_error

MEAN_ACRES, SD_ACRES = 120, 30
_NODES, _WEIGHTS = hermegauss(24)  # exact for polynomial fits up to degree 23


def fair_price(acres: NDArray) -> NDArray:
    """The mean price, in dollars, of a farm of this size."""
    return 2000 * acres + 50 * acres**2


def kent_sample(
    n_farms: int = 100, noise_sd: float = 350_000, seed: int = 18
) -> tuple[NDArray, NDArray]:
    """Acres, as one column, and prices. The defaults give the sample in Kent's digest.

    Parameters
    ----------
    n_farms, noise_sd
        As for `Farmland`.
    seed : int
        For NumPy's legacy generator, which the digest used.
    """
    legacy = np.random.RandomState(seed)
    acres = legacy.normal(MEAN_ACRES, SD_ACRES, n_farms)
    return acres[:, None], fair_price(acres) + legacy.normal(0, noise_sd, n_farms)


@dataclass
class Farmland(Scenario):
    """Farm prices that are quadratic in acreage, with normal noise.

    Parameters
    ----------
    n_farms : int
        The sales in each data set.
    noise_sd : float
        In dollars.
    n_features : int
        With 1, X is the acreage. With more, it is the acreage, its square over 100, and survey
        scores that are standard normal and have no bearing on the price.
    estimator : estimator, optional
        By default, least squares that is quadratic in acreage.
    loss : str or callable
        As for `assess`.
    """

    n_farms: int = 100
    noise_sd: float = 350_000
    n_features: int = 1
    estimator: Any = None
    loss: LossLike = "rmse"

    def __post_init__(self) -> None:
        check_count("n_farms", self.n_farms, 2)
        if check_count("n_features", self.n_features, 1) == 1 and self.estimator is None:
            self.estimator = make_pipeline(PolynomialFeatures(2), LinearRegression())
        elif self.estimator is None:
            self.estimator = LinearRegression()

    def draw(self, rng: Seed = None) -> Sample:
        return Sample(*self._rows(self.n_farms, check_rng(rng)), self.error_of)

    def error_of(self, model: Any) -> float:
        """A fitted model's true error: exact for polynomial least squares, else from new farms."""
        form = affine_form(model)
        is_polynomial = form is not None or (self.n_features == 1 and recognise(model) is not None)
        if not is_polynomial or self.loss not in ("rmse", "squared_error"):
            return measured_error(model, *self._rows(TEST_ROWS, check_rng(0)), self.loss)
        acres = MEAN_ACRES + SD_ACRES * _NODES
        average_farms = self._features(acres, np.zeros((len(acres), self.n_features)))
        gaps = model.predict(average_farms) - fair_price(acres)
        from_scores = 0 if form is None else form[1][2:] @ form[1][2:]
        squared = self.noise_sd**2 + np.average(gaps**2, weights=_WEIGHTS) + from_scores
        return float(np.sqrt(squared) if self.loss == "rmse" else squared)

    def _features(self, acres: NDArray, scores: NDArray) -> NDArray:
        return np.column_stack([acres, acres**2 / 100, scores])[:, : self.n_features]

    def _rows(self, n_farms: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        acres = rng.normal(MEAN_ACRES, SD_ACRES, n_farms)
        price = fair_price(acres) + rng.normal(0, self.noise_sd, n_farms)
        return self._features(acres, rng.normal(size=(n_farms, self.n_features - 1))), price
