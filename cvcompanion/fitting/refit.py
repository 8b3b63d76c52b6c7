"""Held-out predictions for any estimator: a fresh copy is fitted in every split."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import config_context, get_config, set_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing, get_tags

from cvcompanion.checks import count
from cvcompanion.errors import FitError, InputError
from cvcompanion.fitting.data import Data, count_rows, take_rows
from cvcompanion.fitting.predictions import Need, Predictions
from cvcompanion.fitting.problem import Problem
from cvcompanion.progress import Warnings, in_background

INNER_FOLDS = 5  # a class with fewer rows can break a model's own cross-validation
Job = tuple[NDArray, NDArray, int]  # training rows, test rows and a seed


@dataclass(frozen=True)
class Refitted:
    """What a worker sends home."""

    predicted: list[Predictions]
    warnings: Warnings
    failure: Exception | None  # sent as a value, since raising it in a worker loses its cause

    def __reduce__(self) -> tuple:
        """An exception that cannot be unpickled would break the pool, so its words go instead."""
        failure = self.failure
        try:
            deepcopy(failure)  # rebuilds it as unpickling does
        except Exception:
            failure = RuntimeError(f"{type(failure).__name__}: {failure}")
        return Refitted, (self.predicted, self.warnings, failure)


class Refitter:
    """Fits copies of a problem's estimator. One seed gives one model."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._data = problem, problem.data
        model = clone(problem.estimator)
        parts = [model, *model.get_params(deep=True).values()]
        self._template = model, list(_unseeded(parts))
        self._is_search = any(hasattr(part, "cv") for part in parts)
        self._pairwise = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.pairwise
        self._config = get_config()  # workers do not inherit it
        # A model with no steps inside sees only these numbers, so one look at them is enough.
        X, is_bare = problem.data.X, not any(hasattr(part, "fit") for part in parts[1:])
        if is_bare and isinstance(X, np.ndarray) and X.dtype.kind == "f" and not problem.params:
            self._config["assume_finite"] |= bool(max(X.max(initial=0), -X.min(initial=0)) < 1e30)

    def run(self, jobs: list[Job]) -> Refitted:
        """Fit and predict each job, stopping at the first that fails."""
        predicted, failure = [], None
        with in_background() as warnings, config_context(**self._config):
            for train, test, seed in jobs:
                try:
                    model = self.fit(train, seed)
                    # A resample of a few rows can leave none out.
                    predicted.append(self.predict(model, test, train) if len(test) else {})
                except Exception as error:
                    failure = error
                    break
                if len(predicted) == 1 and not self._is_search:
                    set_config(skip_parameter_validation=True)  # they have passed once
        return Refitted(predicted, warnings, failure)

    def fit(self, train: NDArray, seed: int) -> Any:
        data, (model, unseeded) = self._data, deepcopy(self._template)
        for number, part in enumerate(unseeded):
            part.random_state = (seed + 1_000_003 * number) % 2**31
        if self._is_search and (data.groups is not None or data.time is not None):
            from cvcompanion.fitting.inner_splits import respect_structure  # slow to import

            respect_structure(model, data, train)
        params = {
            name: take_rows(value, train) if count_rows(value) == data.n_rows else value
            for name, value in self._problem.params.items()
        }
        model.fit(self._features(train, train), data.y[train], **params)
        return model

    def predict(self, model: Any, test: NDArray, train: NDArray) -> Predictions:
        """What is needed from ``model``, for the ``test`` rows."""
        features, data = self._features(test, train), self._data
        predicted: dict[Need, NDArray] = {}
        probabilities = None
        for need in self._problem.needs:
            if need == "predictions":
                values = _numbered(np.asarray(model.predict(features)).reshape(len(test)), data)
            elif need == "scores" and _ranks_by_margin(model, data):
                values = np.asarray(model.decision_function(features))
                values = values.reshape(len(test)) if len(data.labels) == 2 else values
            else:
                if probabilities is None:
                    probabilities = _for_every_class(model, features, data)
                values = probabilities
                if need == "likelihoods":
                    _refuse_unseen_class(model, data, test)
                    values = probabilities[np.arange(len(test)), data.truth[test]]
                elif need == "scores" and len(data.labels) == 2:
                    values = probabilities[:, 1]
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                row = test[np.nonzero(~np.isfinite(values))[0][0]]
                raise InputError(f"the prediction is NaN or infinite for row {row}")
            predicted[need] = values
        return predicted

    def _features(self, rows: NDArray, train: NDArray) -> Any:
        taken = take_rows(self._data.X, rows)
        return _safe_indexing(taken, train, axis=1) if self._pairwise else taken


def _numbered(predictions: NDArray, data: Data) -> NDArray:
    if data.classes is None:
        return predictions
    if predictions.dtype.kind in "biuf" and data.classes.dtype.kind in "biuf":
        numbers = np.minimum(data.classes.searchsorted(predictions), len(data.classes) - 1)
        is_known = data.classes[numbers] == predictions
    else:
        numbers = pd.Index(data.classes).get_indexer(predictions)
        is_known = numbers >= 0
    if not is_known.all():
        raise InputError(f"it predicted {predictions[~is_known].tolist()[0]!r}, which y lacks")
    return numbers


def _ranks_by_margin(model: Any, data: Data) -> bool:
    prefers = len(data.labels) == 2 or not hasattr(model, "predict_proba")
    return prefers and hasattr(model, "decision_function")


def _for_every_class(model: Any, features: Any, data: Data) -> NDArray:
    """A class that the model never met has no chance."""
    assert data.classes is not None
    given = model.predict_proba(features)
    places = pd.Index(data.classes).get_indexer(model.classes_)
    probabilities = np.zeros((len(given), len(data.classes)))
    probabilities[:, places[places >= 0]] = given[:, places >= 0]
    return probabilities


def _refuse_unseen_class(model: Any, data: Data, test: NDArray) -> None:
    if len(model.classes_) < len(data.labels):
        for row in test[~np.isin(data.y[test], model.classes_)]:
            raise InputError(
                f"class {data.labels[data.truth[row]]!r} is too rare for log loss: the model "
                "never saw it in training, so its loss is infinite. Try 'brier' or 'zero_one'"
            )


def _unseeded(parts: list[Any]) -> Iterator[Any]:
    for part in parts:
        if getattr(part, "random_state", 0) is None and not isinstance(part, FrozenEstimator):
            yield part
    # get_params does not reach the candidate models in a search's grid.
    for part in parts:
        for name in ("param_grid", "param_distributions"):
            for candidate in _models_in(getattr(part, name, None)):
                yield from _unseeded([candidate, *candidate.get_params(deep=True).values()])


def _models_in(grid: Any) -> Iterator[Any]:
    if isinstance(grid, dict | list | tuple):
        for item in grid.values() if isinstance(grid, dict) else grid:
            yield from _models_in(item)
    elif hasattr(grid, "get_params") and not isinstance(grid, type):
        yield grid


def fit_error(problem: Problem, where: str, train: NDArray, cause: Exception) -> FitError:
    """Name the split, and a class that was nearly absent from it, which is the usual cause."""
    data, scarcity = problem.data, ""
    if data.classes is not None:
        in_training = np.bincount(data.truth[train], minlength=len(data.classes))
        rare = int(in_training.argmin())
        if in_training[rare] < INNER_FOLDS:
            scarcity = (
                f". Class {data.labels[rare]!r} has {count(data.class_counts[rare], 'row')}, and "
                f"this split trained on {in_training[rare]}. If that is the cause, merge it with "
                "another class, drop it, or bring more of it. The model raised"
            )
    error = FitError(f"{problem.name} failed in {where}{scarcity}: {type(cause).__name__}: {cause}")
    error.__cause__ = cause
    return error
