"""Choose a solver for a problem."""

from dataclasses import replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import clone
from sklearn.preprocessing import PolynomialFeatures

from cvcompanion.fitting.data import Data
from cvcompanion.fitting.fast.recognise import LinearModel
from cvcompanion.fitting.predictions import Need, Predictions
from cvcompanion.splits import Pattern


class Solver(Protocol):
    @property
    def work_per_fit(self) -> float:
        """Rough multiply-adds, to size batches."""

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        """Linear predictors (rounds, rows, slots), and which of (rounds, fits) are certain."""


def from_linear(linear: NDArray, needs: tuple[Need, ...], truth: NDArray | None) -> Predictions:
    """What a model with these linear predictors says. ``truth`` is None for a regressor."""
    if truth is None:
        return dict.fromkeys(needs, linear)
    makers = {
        "predictions": lambda: (linear > 0).view(np.int8),
        "probabilities": lambda: np.stack([expit(-linear), expit(linear)], axis=-1),
        "likelihoods": lambda: expit(linear * (2.0 * truth - 1)),
        "scores": lambda: linear,
    }
    return {need: makers[need]() for need in needs}


def find_solver(model: LinearModel, data: Data) -> Solver | None:
    """None if refitting is the only sure or the quicker way."""
    X, y = _dense_numbers(data.X), _numeric_target(model, data)
    if X is None or y is None or not _is_tame(X):
        return None
    # An expansion at the front learns nothing from the rows, so it is done once.
    while model.steps and type(model.steps[0]) is PolynomialFeatures:
        X = np.asarray(clone(model.steps[0]).fit_transform(X))
        model = replace(model, steps=model.steps[1:])
        if not _is_tame(X):
            return None
    # Imported here, so that the compiler loads only when a fast path is taken.
    if not model.is_iterative:
        from cvcompanion.fitting.fast.least_squares import least_squares_solver

        solver = least_squares_solver(model, X, y, data.weights)
        if solver is not None or data.weights is None:
            return solver
    from cvcompanion.fitting.fast.penalised import penalised_solver

    return penalised_solver(model, X, y, data.weights)


def _is_tame(X: NDArray) -> bool:
    lowest, highest = X.min(axis=0), X.max(axis=0)
    size, spread = np.maximum(-lowest, highest), highest - lowest
    varies = spread > 0
    if not (size.max() < 1e30 and varies.any()):  # also false for NaN
        return False
    # Rounding decides what scikit-learn does with a column that barely varies.
    return not (spread < np.maximum(1e-8 * size, 1e-100))[varies].any()


def _dense_numbers(X: Any) -> NDArray | None:
    if len(getattr(X, "shape", (0, 0))) != 2 or hasattr(X, "tocsr"):
        return None
    try:
        values = np.asarray(X)
        if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "biufO":
            return None
        return values.astype(float, order="C", copy=False)
    except (TypeError, ValueError):
        return None


def _numeric_target(model: LinearModel, data: Data) -> NDArray | None:
    y, classes = data.y, data.classes
    if classes is None:
        return y.astype(float) if y.dtype.kind in "biuf" and not model.logistic else None
    is_continuous = y.dtype.kind == "f" and (classes != classes.round()).any()
    return None if len(classes) != 2 or is_continuous else data.truth.astype(float)
