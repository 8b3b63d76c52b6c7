"""A model, the rows that it is fitted to, and what is wanted from it, checked once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from cvcompanion.errors import EstimatorError, InputError
from cvcompanion.fitting.data import Data
from cvcompanion.fitting.predictions import Need


@dataclass(frozen=True)
class Problem:
    estimator: Any
    data: Data
    needs: tuple[Need, ...] = ("predictions",)
    params: Mapping[str, Any] = field(default_factory=dict)  # for fit, the weights included
    # Finds the measure behind a grid search's scoring. Measures lie above this package.
    scoring: Callable[[str], Any] | None = None

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    @property
    def notes(self) -> list[str]:
        if not any(map(_is_frozen, _parts(self.estimator))):
            return []
        return [
            "Part of the model was fitted beforehand, and is not refitted in the splits. If it "
            "has seen any of these rows, the result is too good."
        ]


def make_problem(
    estimator: Any,
    data: Data,
    needs: Iterable[Need] = ("predictions",),
    params: Mapping[str, Any] | None = None,
    scoring: Callable[[str], Any] | None = None,
) -> Problem:
    needs, name = tuple(dict.fromkeys(needs)), type(estimator).__name__
    if {"probabilities", "likelihoods"} & set(needs) and not has_method(estimator, "predict_proba"):
        raise InputError(
            f"This loss needs predict_proba, which {name} lacks. Use 'zero_one', or a model "
            "that gives probabilities."
        )
    if _learns_nothing(estimator):
        raise InputError(
            f"This {name} is never refitted, so every split would test it on rows that it may "
            "have learned. Pass the model unfrozen or, if these rows are new to it, give its "
            "predictions to assess_predictions."
        )
    if not isinstance(params, Mapping | None):
        raise InputError(f"params must be a dict of arguments for fit; got {params!r:.60}.")
    params = dict(params or {})
    if data.weights is not None:
        keyword = _weight_keyword(estimator)
        if keyword in params:
            raise InputError(f"params has {keyword} and sample_weight is given too. Keep one.")
        params[keyword] = data.weights
    return Problem(estimator, data, needs, params, scoring)


def classifies(estimator: Any) -> bool:
    """Check that this is an estimator, and say whether it predicts classes."""
    if isinstance(estimator, type):
        name = estimator.__name__
        raise EstimatorError(f"Pass an instance, {name}(), and not the class {name}.")
    for method in ("fit", "get_params", "predict"):
        if not has_method(estimator, method):
            raise EstimatorError(
                f"The model must be a scikit-learn estimator, and {type(estimator).__name__} has "
                f"no {method} method. The arguments go in the order estimator, X, y."
            )
    return hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)


def has_method(estimator: Any, method: str) -> bool:
    """A stack gains its methods only when `fit` makes its default last estimator."""
    if hasattr(estimator, method):
        return True
    return hasattr(type(estimator), method) and any(
        getattr(part, "final_estimator", False) is None for part in _parts(estimator)
    )


def _parts(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params(deep=True).values()]


def _is_frozen(part: Any) -> bool:
    if isinstance(part, type) or not hasattr(part, "fit"):
        return False
    return type(part).__name__ == "FrozenEstimator" or str(vars(part).get("cv")) == "prefit"


def _learns_nothing(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _learns_nothing(estimator[-1])
    if type(estimator).__name__.startswith("Voting"):
        return all(part == "drop" or _learns_nothing(part) for _, part in estimator.estimators)
    clones_itself = hasattr(estimator, "__sklearn_is_fitted__") or "__sklearn_clone__" in vars(
        type(estimator)
    )
    return clones_itself and clone(estimator) is estimator


def _weight_keyword(estimator: Any) -> str:
    """The name under which weights reach the last step, as they would in the user's own fit."""
    from sklearn.utils.validation import has_fit_parameter

    if get_config()["enable_metadata_routing"] or has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    for inner in ("estimator", "regressor"):
        if hasattr(getattr(estimator, inner, None), "fit"):
            return _weight_keyword(getattr(estimator, inner))
    if hasattr(estimator, "estimators"):  # a vote or a stack hands them to each of its models
        return "sample_weight"
    raise InputError(f"{type(estimator).__name__} cannot be fitted with sample_weight.")
