"""Linear and logistic scenarios on normal features, with closed forms for linear models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from scipy.special import expit, ndtr
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from cvcompanion.checks import Seed, check_choice, check_column, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting.fast.recognise import recognise
from cvcompanion.fitting.lasso_logistic import logistic_regression
from cvcompanion.measures import LossLike
from cvcompanion.simulation.scenario import TEST_ROWS, Sample, Scenario, measured_error

# Each has mean 0 and variance 1.
NOISES = {
    "normal": lambda rng, X: rng.normal(size=len(X)),
    "uniform": lambda rng, X: rng.uniform(-np.sqrt(3), np.sqrt(3), len(X)),
    "t5": lambda rng, X: rng.standard_t(5, len(X)) * np.sqrt(3 / 5),
    "lognormal": lambda rng, X: (rng.lognormal(-0.18, 0.6, len(X)) - 1) / np.sqrt(np.expm1(0.6**2)),
    # The sd is uniform between 0.1 and 1 (mean square 0.37), rising with the first feature.
    "heteroscedastic": lambda rng, X: (
        rng.normal(size=len(X)) * (0.1 + 0.9 * ndtr(X[:, 0])) / np.sqrt(0.37)
    ),
}
_GRID = np.linspace(-8, 8, 3201)
_NORMAL_WEIGHTS = np.exp(-(_GRID**2) / 2) / np.exp(-(_GRID**2) / 2).sum()


def affine_form(model: Any) -> tuple[float, NDArray] | None:
    """The intercept and slopes of a fitted linear model, in the units of X; else None."""
    found = recognise(model)
    if found is None or any(type(step) is not StandardScaler for step in found.steps):
        return None
    last = model[-1] if isinstance(model, Pipeline) else model
    intercept, slopes = np.ravel(last.intercept_)[0], np.ravel(last.coef_)
    for scaler in reversed(found.steps):
        slopes = slopes / scaler.scale_
        intercept -= slopes @ scaler.mean_
    return intercept, slopes


@dataclass
class _NormalFeatures(Scenario):
    n_rows: int = 100
    n_features: int = 20
    estimator: Any = None
    loss: LossLike = None
    coefficients: Sequence[float] = (1.0,)
    intercept: float = 0.0
    correlation: float = 0.0

    def __post_init__(self) -> None:
        check_count("n_rows", self.n_rows, 2)
        check_count("n_features", self.n_features, len(self.coefficients))
        if not -1 < self.correlation < 1:
            raise InputError(f"correlation must lie between -1 and 1; got {self.correlation}.")

    @property
    def slopes(self) -> NDArray:
        return np.pad(
            np.array(self.coefficients, float), (0, self.n_features - len(self.coefficients))
        )

    def draw(self, rng: Seed = None) -> Sample:
        rng = check_rng(rng)
        X, y = self._rows(self.n_rows, rng)
        test_seed = int(rng.integers(2**63))

        def true_error(model: Any) -> float:
            form = affine_form(model)
            exact = None if form is None else self._closed_form(*form)
            if exact is not None:
                return exact
            return measured_error(model, *self._rows(TEST_ROWS, check_rng(test_seed)), self.loss)

        return Sample(X, y, true_error)

    def _rows(self, n_rows: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        X = rng.normal(size=(n_rows, self.n_features))
        if self.correlation:
            X[:, 1:] *= np.sqrt(1 - self.correlation**2)
            X = lfilter([1], [1, -self.correlation], X, axis=1)
        return X, self.responses(X, rng)

    def _covariance(self, a: NDArray, b: NDArray) -> float:
        """Of the projections of a row on ``a`` and on ``b``."""
        forward = [lfilter([1], [1, -self.correlation], v) for v in (a, b)]
        return a @ forward[1] + b @ forward[0] - a @ b

    def responses(self, X: NDArray, rng: np.random.Generator) -> NDArray:
        raise NotImplementedError

    def _closed_form(self, intercept: float, slopes: NDArray) -> float | None:
        raise NotImplementedError


@dataclass
class LinearScenario(_NormalFeatures):
    """y = intercept + X @ coefficients + noise, with standard normal features.

    A linear model's true error is exact for squared error, and for absolute error under normal
    noise. Otherwise it is measured on 20,000 new rows.

    Parameters
    ----------
    n_rows, n_features : int
        The shape of each data set.
    estimator : estimator
        Least squares by default.
    loss : str or callable, optional
        As for `assess`.
    coefficients : sequence of float
        The first few; the rest are zero.
    intercept : float
        The mean response.
    correlation : float
        Features i and j have correlation ``correlation ** abs(i - j)``.
    noise : {"normal", "uniform", "t5", "lognormal", "heteroscedastic"} or callable
        Your own is ``noise(rng, X)``, which returns one value for each row.
    noise_sd : float
        The noise is multiplied by this. Each named kind has a variance of 1.
    """

    estimator: Any = field(default_factory=LinearRegression)
    noise: str | Callable[[np.random.Generator, NDArray], NDArray] = "normal"
    noise_sd: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.noise):
            check_choice("noise", self.noise, list(NOISES))

    def responses(self, X: NDArray, rng: np.random.Generator) -> NDArray:
        """Draw responses at these features."""
        noise = self.noise if callable(self.noise) else NOISES[self.noise]
        drawn = check_column("noise(rng, X)", noise(rng, X), len(X))
        return self.intercept + X @ self.slopes + self.noise_sd * drawn

    def err_x(self, sample: Sample) -> float:
        """Known for least squares with squared error, and noise of one variance."""
        is_plain = type(self.estimator) is LinearRegression and recognise(self.estimator)
        is_even = not callable(self.noise) and self.noise != "heteroscedastic"
        if not (is_plain and self.estimator.fit_intercept and is_even):
            return np.nan
        if self.loss not in (None, "squared_error") or self.n_rows <= self.n_features:
            return np.nan
        # A new row's leverage: it lies about the origin, and the fit about the sample's mean.
        mean = sample.X.mean(axis=0)
        spread = toeplitz(self.correlation ** np.arange(self.n_features)) + np.outer(mean, mean)
        leverage = np.trace(np.linalg.solve((sample.X - mean).T @ (sample.X - mean), spread))
        return self.noise_sd**2 * (1 + 1 / self.n_rows + leverage)

    def _closed_form(self, intercept: float, slopes: NDArray) -> float | None:
        if callable(self.noise):
            return None
        bias, gap = intercept - self.intercept, slopes - self.slopes
        variance = self.noise_sd**2 + self._covariance(gap, gap)
        if self.loss in (None, "squared_error", "rmse"):
            return (bias**2 + variance) ** (0.5 if self.loss == "rmse" else 1)
        if self.loss == "absolute_error" and self.noise == "normal":
            z = bias / np.sqrt(variance)
            return np.sqrt(2 * variance / np.pi) * np.exp(-(z**2) / 2) + bias * (2 * ndtr(z) - 1)
        return None


@dataclass
class LogisticScenario(_NormalFeatures):
    """The log odds that y = 1 are intercept + X @ coefficients.

    A linear model's zero-one loss and log loss are one-dimensional integrals.

    Parameters
    ----------
    n_rows, n_features, loss, coefficients, correlation
        As for `LinearScenario`.
    estimator : classifier
        Logistic regression with no penalty by default.
    intercept : float
        The log odds at the mean of the features. A negative one makes the positive class rare.
    """

    n_features: int = 10
    estimator: Any = field(default_factory=lambda: logistic_regression(alpha=0))

    def responses(self, X: NDArray, rng: np.random.Generator) -> NDArray:
        """Draw classes at these features."""
        return (rng.random(len(X)) < expit(self.intercept + X @ self.slopes)).astype(int)

    def _closed_form(self, intercept: float, slopes: NDArray) -> float | None:
        signal = np.sqrt(self._covariance(self.slopes, self.slopes))
        variance = self._covariance(slopes, slopes)
        shared = self._covariance(slopes, self.slopes) / signal if signal else 0.0
        # Given the true log odds at each grid point, the model's score is normal.
        positive, score = expit(self.intercept + signal * _GRID), intercept + shared * _GRID
        if self.loss in (None, "zero_one"):
            spread = np.sqrt(max(variance - shared**2, 0))
            says_yes = ndtr(score / spread) if spread else score > 0
            return _NORMAL_WEIGHTS @ (positive * (1 - says_yes) + (1 - positive) * says_yes)
        # Larger scores reach the point where probabilities are clipped, which this ignores.
        if self.loss == "log_loss" and abs(intercept) + 4 * np.sqrt(variance) < 36:
            softplus = np.logaddexp(0, intercept + np.sqrt(variance) * _GRID)
            return _NORMAL_WEIGHTS @ (softplus - positive * score)
        return None
