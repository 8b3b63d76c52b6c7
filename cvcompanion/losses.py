"""The loss on one held-out row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError

RowLoss = Callable[[NDArray, NDArray], ArrayLike]
LossLike = str | RowLoss | None

# scikit-learn's log_loss clips probabilities at the same place.
SMALLEST_PROBABILITY = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Loss:
    """A loss, what it needs from the model, and the values that it can take."""

    name: str
    words: str
    rows: RowLoss  # gets class numbers, not labels, unless it needs "prediction"
    needs: Literal["prediction", "probabilities", "score"] = "prediction"
    low: float = 0.0
    high: float = np.inf
    worst: float = np.inf  # the most that one row can cost

    @property
    def per_row(self) -> bool:
        """Whether a row's loss is free of the other rows in its split."""
        return self.needs != "score"

    def report(self, mean: float) -> float:
        """Turn a mean of row losses into the figure that the user asked for."""
        return float({"rmse": np.sqrt(abs(mean)), "roc_auc": 1 - mean}.get(self.name, mean))


def _squared_error(truth: NDArray, prediction: NDArray) -> NDArray:
    return np.square(np.subtract(truth, prediction, dtype=float))


def _absolute_error(truth: NDArray, prediction: NDArray) -> NDArray:
    return np.abs(np.subtract(truth, prediction, dtype=float))


def _zero_one(truth: NDArray, prediction: NDArray) -> NDArray:
    return truth != prediction


def _log_loss(classes: NDArray, probabilities: NDArray) -> NDArray:
    given_to_truth = probabilities[np.arange(len(classes)), classes].astype(float)
    return -np.log(np.clip(given_to_truth, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY))


def _brier(classes: NDArray, probabilities: NDArray) -> NDArray:
    n_classes = probabilities.shape[1]
    if n_classes == 2:
        return _squared_error(classes, probabilities[:, 1])
    return _squared_error(classes[:, None] == np.arange(n_classes), probabilities).sum(axis=1)


def _misranking(classes: NDArray, scores: NDArray) -> NDArray:
    """The share of the other class that each row is ranked wrongly against; the mean is 1 - AUC."""
    positive = classes == 1
    if positive.all() or not positive.any():
        raise InputError("roc_auc needs both classes among the held-out rows of every split")
    wrong = np.empty(len(scores))
    for side, signed in ((positive, scores), (~positive, -scores)):
        rivals = np.sort(signed[~side])
        beaten = rivals.searchsorted(signed[side]) + rivals.searchsorted(signed[side], "right")
        wrong[side] = 1 - beaten / (2 * len(rivals))
    return wrong


LOSSES = {
    loss.name: loss
    for loss in [
        Loss("squared_error", "mean squared error", _squared_error),
        Loss("rmse", "root mean squared error", _squared_error),
        Loss("absolute_error", "mean absolute error", _absolute_error),
        Loss("zero_one", "misclassification rate", _zero_one, high=1, worst=1),
        Loss(
            "log_loss", "log loss", _log_loss, "probabilities", worst=-np.log(SMALLEST_PROBABILITY)
        ),
        Loss("brier", "Brier score", _brier, "probabilities", high=1, worst=1),
        Loss("roc_auc", "ROC AUC", _misranking, "score", high=1, worst=1),
    ]
}


def resolve_loss(loss: LossLike, n_classes: int | None) -> Loss:
    """Find the loss that the user asked for. ``n_classes`` is None for a regressor."""
    if callable(loss):
        name = getattr(loss, "__name__", "<lambda>").replace("<lambda>", "custom")
        name = f"custom {name}" if name in LOSSES else name
        return Loss(name, f"mean {name} loss", loss, low=-np.inf)
    default = "squared_error" if n_classes is None else "zero_one"
    found = LOSSES[check_choice("loss", default if loss is None else loss, list(LOSSES))]
    if n_classes is None and np.isfinite(found.worst):
        raise InputError(
            f"loss={found.name!r} needs a classifier. For a regressor use 'squared_error', "
            "'rmse' or 'absolute_error'."
        )
    if found.name == "roc_auc" and n_classes != 2:
        raise InputError(f"roc_auc needs two classes and y has {n_classes}. Try 'log_loss'.")
    if found.name == "brier" and n_classes != 2:
        return replace(found, high=2, worst=2)
    return found
