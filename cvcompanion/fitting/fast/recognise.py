"""Read the optimisation problem off an estimator, if it is one that we can solve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from cvcompanion.fitting.lasso_logistic import INTERCEPT_SCALING, LassoLogistic


@dataclass(frozen=True)
class LinearModel:
    """Minimises sum(loss) + l1 * sum(abs(coef)) + l2 / 2 * sum(coef ** 2).

    The loss is half the squared error, or the log loss.
    """

    intercept: bool
    logistic: bool = False
    l1: float = 0.0
    l2: float = 0.0
    per_row: bool = False  # the penalties are multiplied by the number of training rows
    intercept_scaling: float | None = None  # liblinear's constant column, which is penalised
    cutoff: float = 0.0  # singular values below this share of the largest are dropped
    class_weight: tuple[float, ...] | Literal["balanced"] = (1.0, 1.0)
    steps: tuple[Any, ...] = ()  # the scalers and polynomial expansions in front

    @property
    def is_iterative(self) -> bool:
        """Whether scikit-learn approaches the optimum in steps, and so may stop short of it."""
        return self.logistic or self.per_row


def recognise(estimator: Any, labels: Sequence[Any] = (0, 1)) -> LinearModel | None:
    """None for a subclass, or for any option that changes the problem in a way not listed here."""
    steps: list[Any] = []
    if type(estimator) is Pipeline:
        *steps, estimator = (s for _, s in estimator.steps if s not in (None, "passthrough"))
    if not all(map(_is_known_step, steps)) or type(estimator) not in _READERS:
        return None
    kind: type = type(estimator)
    read, understood = _READERS[kind]
    options = vars(estimator)
    if not all(_is_harmless(estimator, name) for name in _defaults(kind).keys() - understood):
        return None
    if not isinstance(options.get("fit_intercept", True), bool | np.bool_):
        return None
    model, class_weight = read(estimator), options.get("class_weight") or {}
    if isinstance(class_weight, dict) and class_weight.keys() <= set(labels):
        class_weight = tuple(class_weight.get(label, 1.0) for label in labels)
    elif class_weight != "balanced":
        return None
    return model and replace(model, steps=tuple(steps), class_weight=class_weight)


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return kind().get_params()


def _is_harmless(estimator: Any, name: str) -> bool:
    kind: type = type(estimator)
    value, default = getattr(estimator, name), _defaults(kind)[name]
    if name in ("copy_X", "random_state", "n_jobs", "warm_start"):
        return True
    # Stopping early on purpose gives a model that is not the optimum.
    if name == "tol":
        return _is_penalty(value) and value <= default
    if name == "max_iter" and default is not None:
        return isinstance(value, Integral) and value >= default
    return value is default or (isinstance(value, Real | str) and value == default)


def _is_known_step(step: Any) -> bool:
    if type(step) is StandardScaler:
        return step.with_mean is True and step.with_std is True
    return (
        type(step) is PolynomialFeatures
        and isinstance(step.degree, Integral)
        and int(step.degree) > 0
    )


def _is_penalty(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < np.inf


def _least_squares(model: LinearRegression) -> LinearModel | None:
    return LinearModel(model.fit_intercept, cutoff=model.tol) if _is_penalty(model.tol) else None


def _ridge(model: Ridge) -> LinearModel | None:
    if not _is_penalty(model.alpha) or model.solver not in ("auto", "cholesky", "svd"):
        return None
    return LinearModel(model.fit_intercept, l2=float(model.alpha))


def _elastic_net(model: ElasticNet) -> LinearModel | None:
    alpha, share = model.alpha, model.l1_ratio
    if not (_is_penalty(alpha) and _is_penalty(share) and alpha > 0 and share <= 1):
        return None
    if model.selection not in ("cyclic", "random"):
        return None
    return LinearModel(model.fit_intercept, l1=alpha * share, l2=alpha * (1 - share), per_row=True)


def _logistic(model: LogisticRegression) -> LinearModel | None:
    """An option that scikit-learn is retiring holds "deprecated" until the user sets it."""
    given = {name: value for name, value in vars(model).items() if str(value) != "deprecated"}
    ratio = given["l1_ratio"] or 0
    share = {"l1": 1, "l2": 0, None: 0}.get(given.get("penalty", "elasticnet"), ratio)
    strength = given.get("alpha")
    if "C" in given:
        strength = 1 / model.C if isinstance(model.C, Real) and float(model.C) > 0 else None
    if given.get("penalty", "") is None:
        strength = 0
    scaling = given.get("intercept_scaling", 1)
    if not (all(map(_is_penalty, (strength, share, scaling))) and share <= 1):
        return None
    assert strength is not None
    return LinearModel(
        model.fit_intercept,
        logistic=True,
        l1=float(strength * share),
        l2=float(strength * (1 - share)),
        intercept_scaling=float(scaling) if model.solver == "liblinear" else None,
    )


def _lasso_logistic(model: LassoLogistic) -> LinearModel | None:
    if not (_is_penalty(model.alpha) and model.alpha > 0):
        return None
    return LinearModel(True, True, model.alpha, per_row=True, intercept_scaling=INTERCEPT_SCALING)


_READERS: dict[type, tuple[Any, set[str]]] = {
    LinearRegression: (_least_squares, {"fit_intercept", "tol"}),
    Ridge: (_ridge, {"fit_intercept", "alpha", "solver"}),
    Lasso: (_elastic_net, {"fit_intercept", "alpha", "selection"}),
    ElasticNet: (_elastic_net, {"fit_intercept", "alpha", "selection", "l1_ratio"}),
    LogisticRegression: (
        _logistic,
        {
            "fit_intercept",
            "penalty",
            "C",
            "alpha",
            "l1_ratio",
            "solver",
            "intercept_scaling",
            "class_weight",
        },
    ),
    LassoLogistic: (_lasso_logistic, {"alpha"}),
}
