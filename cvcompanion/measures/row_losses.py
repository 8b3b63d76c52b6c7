"""Measures that are a mean of one loss for each row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import xlogy

from cvcompanion.errors import FitError, InputError
from cvcompanion.fitting import Batch, Data
from cvcompanion.measures.base import Measure, Tested

# scikit-learn's log_loss clips probabilities at the same place.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)
LARGEST_LOSS = 1e140  # its square, summed over the rows, fits in a float


@dataclass(frozen=True, kw_only=True)
class RowLoss(Measure):
    function: Callable[[NDArray, NDArray], ArrayLike]
    takes_labels: bool = True  # and not class numbers
    is_users: bool = False
    allows: Callable[[NDArray], NDArray] | None = None  # which responses it is defined for
    domain: str = ""  # the same in words

    is_row_mean: ClassVar[bool] = True

    def bind(self, data: Data, positive: int) -> Self:
        if self.allows is not None and not (allowed := self.allows(data.y)).all():
            row = allowed.argmin()
            raise InputError(f"{self.name} needs {self.domain}; y is {data.y[row]:g} in row {row}.")
        if self.function is _brier and len(data.labels) > 2:
            return replace(self, ceiling=2, worst=2)
        return self

    def cost_of_guessing(self, data: Data) -> float:
        return 1 - 1 / len(data.labels) if self.counts_mistakes and data.labels else -np.inf

    def losses(self, data: Data, truth: NDArray, predicted: NDArray) -> NDArray:
        if self.takes_labels and data.classes is not None:
            truth = data.classes[truth]
            predicted = data.classes[predicted] if self.needs == ("predictions",) else predicted
        losses = np.asarray(self.function(truth, predicted), dtype=float)
        if not np.abs(losses).max(initial=0) < LARGEST_LOSS:
            row = np.argmin(np.abs(losses) < LARGEST_LOSS)
            raise FitError(
                f"The {self.words} is {losses[row]:g} for a row whose response is {truth[row]} "
                f"and whose prediction is {predicted[row]}."
                + f" It needs {self.domain}."
                * bool(self.domain)
            )
        if self.is_users and losses.size:
            self.check_range(losses)
        return losses

    def effects(self, tested: Tested) -> NDArray:
        losses = self.losses(tested.data, tested.truth, tested.predicted[self.needs[0]])
        if (weights := tested.weights) is None:
            return losses
        cost = np.mean(weights * losses)
        return cost + weights * (losses - cost)

    def batch_effects(self, data: Data, batch: Batch) -> NDArray:
        """All the rounds at once, since no row's loss depends on another's."""
        if data.weights is not None:
            return super().batch_effects(data, batch)
        predicted = batch.predicted[self.needs[0]]
        truth = np.broadcast_to(data.truth[:, None], predicted.shape[:3])
        if batch.pattern.tester.min() >= 0:
            flat = predicted.reshape(truth.size, *predicted.shape[3:])
            return self.losses(data, truth.ravel(), flat).reshape(truth.shape)
        effects, tested = np.full(truth.shape, np.nan), batch.testers >= 0
        effects[tested] = self.losses(data, truth[tested], predicted[tested])
        return effects


def _squared_error(truth: NDArray, prediction: NDArray) -> NDArray:
    return np.square(np.subtract(truth, prediction, dtype=float))


def _absolute_error(truth: NDArray, prediction: NDArray) -> NDArray:
    return np.abs(np.subtract(truth, prediction, dtype=float))


def _relative_error(truth: NDArray, prediction: NDArray) -> NDArray:
    return _absolute_error(truth, prediction) / np.abs(truth)


def _pinball(quantile: float, truth: NDArray, prediction: NDArray) -> NDArray:
    excess = np.subtract(truth, prediction, dtype=float)
    return np.maximum(quantile * excess, (quantile - 1) * excess)


def _poisson_deviance(truth: NDArray, prediction: NDArray) -> NDArray:
    prediction = np.where(prediction > 0, prediction, np.nan)
    return 2 * np.maximum(xlogy(truth, truth / prediction) - truth + prediction, 0)


def _log_loss(_: NDArray, likelihoods: NDArray) -> NDArray:
    return -np.log(np.clip(likelihoods, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY))


def _brier(classes: NDArray, probabilities: NDArray) -> NDArray:
    n_classes = probabilities.shape[1]
    if n_classes == 2:
        return _squared_error(classes, probabilities[:, 1])
    return _squared_error(classes[:, None] == np.arange(n_classes), probabilities).sum(axis=1)


def pinball(quantile: float) -> RowLoss:
    if not 0 < quantile < 1:
        raise InputError(f"The pinball loss needs a quantile between 0 and 1; got {quantile:g}.")
    return RowLoss(
        name=f"pinball_{quantile:g}",
        words=f"mean pinball loss at the {quantile:g} quantile",
        function=partial(_pinball, quantile),
    )


SQUARED_ERROR = RowLoss(name="squared_error", words="mean squared error", function=_squared_error)
_of_classes = partial(RowLoss, for_classes=True, takes_labels=False, ceiling=1, worst=1)
_ZERO_ONE = _of_classes(
    name="zero_one", words="misclassification rate", function=np.not_equal, counts_mistakes=True
)
ROW_LOSSES = [
    SQUARED_ERROR,
    replace(SQUARED_ERROR, name="rmse", words="root mean squared error", power=0.5),
    RowLoss(name="absolute_error", words="mean absolute error", function=_absolute_error),
    RowLoss(
        name="mape",
        words="mean absolute error as a share of the response",
        function=_relative_error,
        allows=lambda y: y != 0,
        domain="responses other than 0",
    ),
    RowLoss(
        name="poisson_deviance",
        words="mean Poisson deviance",
        function=_poisson_deviance,
        allows=lambda y: y >= 0,
        domain="responses from 0 up, and predictions above 0",
    ),
    _ZERO_ONE,
    replace(_ZERO_ONE, name="accuracy", words="accuracy", origin=1, step=-1),
    _of_classes(
        name="log_loss",
        words="log loss",
        function=_log_loss,
        needs=("likelihoods",),
        ceiling=np.inf,
        worst=-np.log(SMALLEST_PROBABILITY),
    ),
    _of_classes(name="brier", words="Brier score", function=_brier, needs=("probabilities",)),
]
