"""A model, its data and a loss, checked once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import is_classifier

from cvcompanion.checks import check_column
from cvcompanion.errors import EstimatorError, InputError
from cvcompanion.losses import Loss, LossLike, resolve_loss


@dataclass(frozen=True)
class Problem:
    """What is to be assessed. ``X`` is the user's own object, untouched."""

    estimator: Any
    X: Any
    y: NDArray
    loss: Loss
    classes: NDArray | None  # None for a regressor
    truth: NDArray  # y in the form that the loss takes
    groups: NDArray | None = None  # numbered from 0
    time: NDArray | None = None  # ranks from 0, equal for ties

    @property
    def n_rows(self) -> int:
        return len(self.y)

    def row_losses(self, truth: NDArray, prediction: NDArray) -> NDArray:
        losses = np.asarray(self.loss.rows(truth, prediction), dtype=float)
        if losses.shape != truth.shape:
            raise InputError(
                f"The loss must return one value for each row; for {len(truth)} rows it "
                f"returned shape {losses.shape}"
            )
        return losses


def make_problem(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    loss: LossLike,
    *,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    needs_row_losses: bool = True,
) -> Problem:
    """Check the arguments that every method shares."""
    _check_estimator(estimator)
    if not (hasattr(X, "shape") or hasattr(X, "__len__")) or isinstance(X, str | dict):
        raise InputError(f"X must be an array, a DataFrame or a list; got {type(X).__name__}.")
    X = X.tocsr() if issparse(X) else X
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    y = check_column("y", y, n_rows)
    if n_rows < 2:
        raise InputError(f"Too few rows: there must be at least 2, and there are {n_rows}.")

    classes, truth = np.unique(y, return_inverse=True) if _classifies(estimator) else (None, y)
    if classes is not None and len(classes) < 2:
        raise InputError(f"y holds only one class, {classes[0].item()!r}; a classifier needs two.")
    found = resolve_loss(loss, None if classes is None else len(classes))
    if needs_row_losses and not found.per_row:
        raise InputError(
            "This method needs a loss for each row, and roc_auc has none. "
            "Use cvcompanion.assess or cvcompanion.compare, which accept it."
        )
    if np.isinf(found.worst) and not callable(loss) and y.dtype.kind not in "biuf":
        raise InputError(
            f"loss={found.name!r} needs numbers in y, which holds values such as {str(y[0])!r}. "
            "Convert y to numbers, or use a classifier with 'zero_one'."
        )
    if found.needs == "probabilities" and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"loss={found.name!r} needs predict_proba, which {type(estimator).__name__} lacks. "
            "Use 'zero_one', or a model that gives probabilities."
        )
    return Problem(
        estimator,
        X,
        y,
        found,
        classes,
        truth=y if found.needs == "prediction" else truth,
        groups=None if groups is None else _ranks(check_column("groups", groups, n_rows)),
        time=None if time is None else _ranks(_sortable(check_column("time", time, n_rows))),
    )


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise EstimatorError(f"Pass an instance, {name}(), and not the class {name}.")
    for method in ("fit", "predict", "get_params"):
        if not hasattr(estimator, method):
            raise EstimatorError(
                f"The model must be a scikit-learn estimator, and {type(estimator).__name__} has "
                f"no {method} method. The arguments go in the order estimator, X, y."
            )


def _classifies(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)


def _ranks(values: NDArray) -> NDArray:
    return np.unique(values, return_inverse=True)[1]


def _sortable(time: NDArray) -> NDArray:
    """Text sorts "10/1" before "9/1", so it is accepted only as ISO dates."""
    if time.dtype.kind not in "US":
        return time
    import pandas as pd

    dates = pd.to_datetime(time, format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        raise InputError(
            f"time must hold numbers, dates, or text such as 2024-01-31; got "
            f"{str(time[dates.isna()][0])!r}. Convert it first, with pandas.to_datetime."
        )
    return dates.tz_localize(None).to_numpy()
