"""Make the cross-validation inside a model, such as a grid search, respect groups and time.

These splits lie within the training rows, so they shape the model and cannot flatter its test.
"""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, TimeSeriesSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder

from cvcompanion.fitting.data import Data
from cvcompanion.splits import TEST, TRAIN
from cvcompanion.timeline import Timeline

Pairs = list[tuple[NDArray, NDArray]]


def respect_structure(model: Any, data: Data, train: NDArray) -> None:
    """Replace each ``cv`` that sees the training rows whole and in order."""
    parts = {"": model} | {f"{name}__": p for name, p in model.get_params(deep=True).items()}
    for path, part in parts.items():
        around = (outer for start, outer in parts.items() if path != start == path[: len(start)])
        if _splits_rows(part) and all(map(_hands_on_every_row, around)):
            part.cv = _inner_splits(part, data, train)


def _splits_rows(part: Any) -> bool:
    # TargetEncoder's folds only build a feature, and it takes no list of splits.
    if isinstance(part, TargetEncoder | type) or not hasattr(part, "get_params"):
        return False
    if vars(part).get("store_cv_results"):  # RidgeCV allows this only with its own leave-one-out
        return False
    return "cv" in vars(part) and not isinstance(part.cv, str)


def _hands_on_every_row(outer: Any) -> bool:
    if isinstance(outer, Pipeline):
        return not any(hasattr(step, "fit_resample") for _, step in outer.steps)
    return isinstance(outer, TransformedTargetRegressor | VotingClassifier | VotingRegressor)


def _inner_splits(part: Any, data: Data, train: NDArray) -> Pairs:
    cv, y = part.cv, data.y[train]
    groups = None if data.groups is None else data.groups[train]
    time = None if data.time is None else data.time.take(train)
    n_folds = int(cv if isinstance(cv, Integral) else getattr(cv, "n_splits", 5))
    if isinstance(cv, TimeSeriesSplit):
        # Without time, the user's splitter says that the rows are in order.
        order = np.arange(len(y)) if time is None else np.argsort(time.ranks, kind="stable")
        return [_purged(order[a], order[b], groups, time) for a, b in cv.split(order)]
    if time is None:
        assert groups is not None
        if "Group" not in type(cv).__name__:
            splitter = GroupKFold if data.classes is None else StratifiedGroupKFold
            cv = splitter(min(n_folds, len(np.unique(groups))))
        return list(cv.split(y, y, groups))
    if _tests_every_row(part):
        return _stretches_of_time(time, groups, n_folds)
    rounds = time.forward_rounds(groups, n_folds)
    if not rounds:
        return _stretches_of_time(time, groups, n_folds)
    return [(np.flatnonzero(r == TRAIN), np.flatnonzero(r == TEST)) for r in rounds]


def _tests_every_row(part: Any) -> bool:
    """These call cross_val_predict, which forward splits cannot serve."""
    if isinstance(part, CalibratedClassifierCV):
        return part.ensemble is False
    return isinstance(part, StackingClassifier | StackingRegressor)


def _stretches_of_time(time: Timeline, groups: NDArray | None, n_folds: int) -> Pairs:
    """Each stretch is predicted from all the others."""
    rows_before = np.searchsorted(np.sort(time.ranks), time.ranks)
    folds = rows_before * n_folds // len(rows_before)
    if not folds.any():  # one moment holds nearly every row
        folds = np.arange(len(folds)) % n_folds
    return [
        _purged(np.flatnonzero(folds != k), np.flatnonzero(folds == k), groups, None)
        for k in np.unique(folds)
    ]


def _purged(
    train: NDArray, test: NDArray, groups: NDArray | None, time: Timeline | None
) -> tuple[NDArray, NDArray]:
    """Drop training rows that are too late, or in a tested group, unless that would be all."""
    if time is not None and (early := time.ranks[train] < time.cutoffs[test].min()).any():
        train = train[early]
    if groups is not None and (apart := ~np.isin(groups[train], groups[test])).any():
        train = train[apart]
    return train, test
