"""Make the cross-validation inside a model, such as a grid search, respect groups and time."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import TargetEncoder

from cvcompanion.errors import InputError
from cvcompanion.fitting.problem import Problem
from cvcompanion.splits import TEST, TRAIN, forward_rounds

# These hand every training row, in order, to the estimators inside them.
_KEEP_ROWS = (Pipeline, TransformedTargetRegressor, VotingClassifier, VotingRegressor)


def respect_structure(model: Any, problem: Problem, train: NDArray) -> None:
    """Replace each ``cv`` in ``model`` by splits of its training rows that leak nothing."""
    parts = {"": model} | {f"{name}__": p for name, p in model.get_params(deep=True).items()}
    for path, part in parts.items():
        if not _splits_rows(part):
            continue
        for outer_path, outer in parts.items():
            wraps = path != outer_path and path.startswith(outer_path)
            if wraps and not isinstance(outer, _KEEP_ROWS):
                raise InputError(
                    f"{type(part).__name__} runs its own cross-validation inside "
                    f"{type(outer).__name__}, where groups and time cannot reach it. "
                    "Keep one level of inner cross-validation"
                )
        part.cv = _inner_splits(part.cv, problem, train)


def _splits_rows(part: Any) -> bool:
    # TargetEncoder's folds only build a feature, and it takes no list of splits.
    if isinstance(part, TargetEncoder | type) or not hasattr(part, "get_params"):
        return False
    return "cv" in part.get_params(deep=False) and not isinstance(part.cv, str)


def _inner_splits(cv: Any, problem: Problem, train: NDArray) -> list[tuple[NDArray, NDArray]]:
    groups = None if problem.groups is None else problem.groups[train]
    y = problem.y[train]
    n_folds = int(cv if isinstance(cv, Integral) else getattr(cv, "n_splits", 5))
    if problem.time is not None:
        rounds = forward_rounds(problem.time[train], groups, n_folds)
        return [(np.flatnonzero(r == TRAIN), np.flatnonzero(r == TEST)) for r in rounds]
    if "Group" not in type(cv).__name__:
        splitter = GroupKFold if problem.classes is None else StratifiedGroupKFold
        cv = splitter(min(n_folds, len(set(groups if groups is not None else []))))
    return list(cv.split(y, y, groups))
