"""From what the user passed as ``loss`` to a measure."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from cvcompanion.checks import check_choice, listing
from cvcompanion.errors import InputError
from cvcompanion.fitting import Data
from cvcompanion.measures.base import Measure
from cvcompanion.measures.confusion import CONFUSION_MEASURES
from cvcompanion.measures.own import OwnMeasure, from_function, name_of
from cvcompanion.measures.r_squared import R_SQUARED
from cvcompanion.measures.ranking import RANKING_MEASURES
from cvcompanion.measures.row_losses import ROW_LOSSES, pinball
from cvcompanion.measures.scorers import from_scorer

LossLike = str | Callable[..., Any] | OwnMeasure | None

MEASURES: dict[str, Measure] = {
    each.name: each for each in [*ROW_LOSSES, R_SQUARED, *CONFUSION_MEASURES, *RANKING_MEASURES]
}
# scikit-learn's names, with or without their "neg_", and common short ones.
_OTHER_NAMES = {
    "mean_squared_error": "squared_error",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "absolute_error",
    "mean_absolute_percentage_error": "mape",
    "mean_poisson_deviance": "poisson_deviance",
    "brier_score": "brier",
    "f1_micro": "accuracy",
    "mse": "squared_error",
    "mae": "absolute_error",
    "auc": "roc_auc",
}
_AFFIRMATIVE = ("1", "1.0", "true", "yes", "y", "positive")


def built_in(name: Any) -> Measure | None:
    if not isinstance(name, str):
        return None
    name = name.removeprefix("neg_")
    if quantile := re.fullmatch(r"pinball_(\d*\.?\d+)", name):
        return pinball(float(quantile[1]))
    return MEASURES.get(_OTHER_NAMES.get(name, name))


def is_for_classes(loss: LossLike) -> bool | None:
    """Whether a loss needs classes, or None if only the model or the rows can say."""
    if isinstance(loss, OwnMeasure) and loss.need != "predictions":
        return True
    found = built_in(loss)
    return None if found is None else found.for_classes


def higher_is_better(name: str) -> bool:
    found = built_in(name)
    if found is None:
        return name in get_scorer_names() and not name.startswith("neg_")
    return found.higher_is_better


def side_of_limit(name: str, limit: float) -> str:
    """The ``alternative`` that tests whether a named measure is at least as good as a limit."""
    found = built_in(name)
    is_a_share = found is not None and found.ceiling == 1 and found.name != "brier"
    if not math.isfinite(limit) or (is_a_share and limit > 1):
        kind = "a share, such as 0.1" if is_a_share else "a number"
        raise InputError(f"limit must be {kind}, not {limit:g}")
    return "greater" if higher_is_better(name) else "less"


def find_measure(loss: LossLike, data: Data, pos_label: Any = None) -> Measure:
    positive = _positive_class(data, pos_label)
    if isinstance(loss, OwnMeasure):
        # scikit-learn's metrics expect the probability of the class that sorts last.
        return from_function(loss, data, 1 if pos_label is None else positive)
    if callable(loss):
        if _is_scorer(loss):
            return from_scorer(loss, data)
        name = f"custom {name_of(loss)}" if name_of(loss) in MEASURES else name_of(loss)
        return from_function(OwnMeasure(loss, name), data, positive)
    found = built_in(("zero_one" if data.labels else "squared_error") if loss is None else loss)
    if found is None:
        return from_scorer(get_scorer(check_name(loss)), data, loss)
    if found.for_classes and not data.labels:
        raise InputError(
            f"loss={found.name!r} needs a classifier. For a regressor use 'squared_error', "
            "'rmse', 'absolute_error' or 'r2'."
        )
    if not found.for_classes and data.y.dtype.kind not in "biuf":
        raise InputError(
            f"loss={found.name!r} needs numbers in y, which holds values such as "
            f"{str(data.y[0])!r}. Convert y to numbers, or use a classifier with 'zero_one'."
        )
    return found.bind(data, positive)


def search_scoring(data: Data, name: Any) -> Measure:
    """The measure by which a grid search picks. scikit-learn's positive class is 1."""
    found = built_in(name)
    if found is None or name not in get_scorer_names():
        raise InputError(f"{name!r} is not built in.")
    bound = find_measure(name, data, 1 if 1 in data.labels else None)
    if replace(bound, words=found.words) != bound and 1 not in data.labels:
        raise InputError(f"{name} needs a class called 1.")
    return bound


def check_name(name: Any) -> str:
    if name == "pinball":
        raise InputError("Name the quantile that the model predicts, as in 'pinball_0.9'.")
    if isinstance(name, list | tuple):
        raise InputError("loss takes one measure. For several at once, use leaderboard.")
    if built_in(name):
        return name
    return check_choice("loss", name, [*MEASURES, "pinball_0.5", *get_scorer_names()])


def _is_scorer(function: Any) -> bool:
    """A scorer takes a model, X and y, where a loss takes two arguments."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # NumPy's functions have none
        return False
    required = [
        each
        for each in signature.parameters.values()
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    return len(required) == 3


def _positive_class(data: Data, pos_label: Any) -> int:
    """The one named; else one that says yes; else the rarer, which is what people look for."""
    labels = data.labels
    if pos_label is not None:
        if pos_label not in labels:
            known = f"the classes are {listing(labels)}" if labels else "the model has no classes"
            raise InputError(f"pos_label is {pos_label!r}, but {known}.")
        return labels.index(pos_label)
    for number, label in enumerate(labels):
        if str(label).lower() in _AFFIRMATIVE:
            return number
    return len(labels) - 1 - int(data.class_counts[::-1].argmin()) if labels else 1
