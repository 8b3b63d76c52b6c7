"""Read the optimisation problem off an estimator, if it is one that we can solve."""

from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
import sklearn
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from cvcompanion.fitting.lasso_logistic import INTERCEPT_SCALING, LassoLogistic

# From 1.9, LinearRegression drops singular values below tol; before, those at rounding level.
_TOL_IS_CUTOFF = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)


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
    stochastic: bool = False  # its solver can run out of iterations even on scaled columns
    steps: tuple[Any, ...] = ()  # the scalers and polynomial expansions in front


def recognise(estimator: Any) -> LinearModel | None:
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
    model = read(estimator)
    return model and replace(model, steps=tuple(steps))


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
    cutoff = model.tol if _TOL_IS_CUTOFF else 0.0
    return LinearModel(model.fit_intercept, cutoff=cutoff) if _is_penalty(cutoff) else None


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
    penalty = getattr(model, "penalty", "deprecated")
    share = {"l1": 1, "l2": 0, None: 0, "elasticnet": model.l1_ratio}.get(penalty)
    if penalty == "deprecated":
        share = model.l1_ratio or 0
    if not (isinstance(model.C, Real) and float(model.C) > 0):
        return None
    if share is None or not (_is_penalty(share) and share <= 1):
        return None
    strength = 0.0 if penalty is None else 1 / float(model.C)
    found = LinearModel(model.fit_intercept, True, strength * share, strength * (1 - share))
    if model.solver == "liblinear":
        scaling = model.intercept_scaling
        valid = strength > 0 and share in (0, 1) and _is_penalty(scaling) and scaling > 0
        valid &= penalty != "elasticnet"
        return replace(found, intercept_scaling=float(scaling)) if valid else None
    smooth_solvers = ("lbfgs", "newton-cg", "newton-cholesky", "sag")
    valid = model.solver == "saga" or (share == 0 and model.solver in smooth_solvers)
    return replace(found, stochastic=model.solver in ("sag", "saga")) if valid else None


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
        {"fit_intercept", "penalty", "C", "l1_ratio", "solver", "intercept_scaling"},
    ),
    LassoLogistic: (_lasso_logistic, {"alpha"}),
}
