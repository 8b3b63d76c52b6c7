"""Held-out losses for any estimator: a fresh copy is fitted in every split."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context, set_config
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import _safe_indexing, get_tags

from cvcompanion.errors import FitError, InputError
from cvcompanion.fitting.problem import Problem
from cvcompanion.progress import WarningRelay, Warnings, in_background
from cvcompanion.splits import Pattern


class Refitter:
    """Fits copies of a problem's estimator. One seed gives one model."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._template = clone(problem.estimator)
        self._unseeded = list(_unseeded_parts(self._template))
        self._pairwise = (
            hasattr(self._template, "__sklearn_tags__")
            and get_tags(self._template).input_tags.pairwise
        )

    def fit(self, train: NDArray, seed: int) -> Any:
        for number, part in enumerate(self._unseeded):
            part.random_state = (seed + 1_000_003 * number) % 2**31
        model = deepcopy(self._template)
        if self._problem.groups is not None or self._problem.time is not None:
            from cvcompanion.fitting.inner_splits import respect_structure  # slow to import

            respect_structure(model, self._problem, train)
        model.fit(self._features(train, train), self._problem.y[train])
        return model

    def predict(self, model: Any, test: NDArray, train: NDArray) -> NDArray:
        """What the loss needs from ``model``, for the ``test`` rows."""
        problem, features = self._problem, self._features(test, train)
        if problem.loss.needs == "prediction":
            return np.asarray(model.predict(features)).reshape(len(test))
        if problem.loss.needs == "score" and hasattr(model, "decision_function"):
            return model.decision_function(features)
        assert problem.classes is not None
        seen = np.searchsorted(problem.classes, model.classes_)
        if problem.loss.name == "log_loss" and len(seen) < len(problem.classes):
            _refuse_unseen_class(problem, np.setdiff1d(problem.truth[test], seen))
        probabilities = np.zeros((len(test), len(problem.classes)))
        probabilities[:, seen] = model.predict_proba(features)
        return probabilities[:, 1] if problem.loss.needs == "score" else probabilities

    def losses(self, train: NDArray, test: NDArray, seed: int) -> NDArray:
        if not len(test):
            return np.empty(0)
        prediction = self.predict(self.fit(train, seed), test, train)
        losses = self._problem.row_losses(self._problem.truth[test], prediction)
        if not np.isfinite(losses).all():
            row = test[~np.isfinite(losses)][0]
            raise InputError(f"the prediction or its loss is NaN or infinite for row {row}")
        return losses

    def _features(self, rows: NDArray, train: NDArray) -> Any:
        X = self._problem.X
        taken = X[rows] if isinstance(X, np.ndarray) else _safe_indexing(X, rows)
        return _safe_indexing(taken, train, axis=1) if self._pairwise else taken


def _unseeded_parts(estimator: Any) -> Iterator[Any]:
    parts = [estimator, *estimator.get_params(deep=True).values()]
    for part in parts:
        if getattr(part, "random_state", 0) is None and not isinstance(part, FrozenEstimator):
            yield part
    # get_params does not reach the candidate models in a search's grid.
    for part in parts:
        for name in ("param_grid", "param_distributions"):
            for candidate in _models_in(getattr(part, name, None)):
                yield from _unseeded_parts(candidate)


def _models_in(grid: Any) -> Iterator[Any]:
    if isinstance(grid, dict | list | tuple):
        for item in grid.values() if isinstance(grid, dict) else grid:
            yield from _models_in(item)
    elif hasattr(grid, "get_params") and not isinstance(grid, type):
        yield grid


@contextmanager
def fitting_all_rows(problem: Problem, relay: WarningRelay) -> Iterator[None]:
    """Report the failure or the warnings of a fit to all the rows as those of a split are."""
    try:
        with in_background() as warnings:
            yield
    except Exception as error:
        raise fit_error(problem, "the fit to all the rows", error) from error
    relay.pass_on(warnings)


def fit_error(problem: Problem, where: str, cause: Exception) -> FitError:
    name = type(problem.estimator).__name__
    error = FitError(f"{name} failed in {where}: {type(cause).__name__}: {cause}")
    error.__cause__ = cause
    return error


def _refuse_unseen_class(problem: Problem, unseen: NDArray) -> None:
    if len(unseen) and problem.classes is not None:
        count = np.count_nonzero(problem.truth == unseen[0])
        raise InputError(
            f"class {problem.classes[unseen[0]].item()!r} is too rare for log loss ({count} of "
            f"{problem.n_rows} rows): the model never saw it in training, so its loss is "
            "infinite. Merge it with another class, or use loss='brier' or 'zero_one'"
        )


@dataclass(frozen=True)
class Refitted:
    """What a worker sends home."""

    losses: list[tuple[NDArray, NDArray, NDArray]]  # test rows, their slots, their losses
    warnings: Warnings
    failure: Exception | None  # sent as a value, since raising it in a worker loses its cause

    def __reduce__(self) -> tuple:
        """An exception that cannot be unpickled would break the pool, so its words go instead."""
        failure = self.failure
        try:
            deepcopy(failure)  # rebuilds it as unpickling does
        except Exception:
            failure = RuntimeError(f"{type(failure).__name__}: {failure}")
        return Refitted, (self.losses, self.warnings, failure)


def refit(
    problem: Problem, pattern: Pattern, blocks: NDArray, fits: NDArray, seed: int
) -> Refitted:
    """Refit some fits of one round, stopping at the first that fails."""
    losses, failure = [], None
    with in_background() as warnings, config_context():
        refitter = Refitter(problem)
        parts = [problem.estimator, *problem.estimator.get_params().values()]
        is_search = any(hasattr(part, "cv") for part in parts)
        for fit in fits.tolist():
            train, test, slots = pattern.rows(fit, blocks)
            try:
                losses.append((test, slots, refitter.losses(train, test, seed + fit)))
            except Exception as error:
                failure = error
                break
            if not is_search:  # its settings have passed once, and will not change
                set_config(skip_parameter_validation=True)
    return Refitted(losses, warnings, failure)
