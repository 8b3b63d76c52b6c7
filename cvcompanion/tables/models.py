"""The models that can be asked for by name, and a user's own."""

import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import dummy, ensemble, linear_model
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cvcompanion.errors import InputError
from cvcompanion.tables.encoding import MOST_CATEGORIES, Encoder, as_numbers

MOST_DENSE_CELLS = 2_000_000  # one-hot cells; larger tables are sparse, or codes for trees
# Each name's description, for a number and for classes.
NAMED_MODELS = {
    "linear": ("ridge regression", "penalised logistic regression"),
    "forest": ("a random forest of 100 trees",) * 2,
    "boosting": ("gradient-boosted trees",) * 2,
    "baseline": ("always the mean", "always the commonest class"),
}
_ESTIMATORS = {
    ("linear", False): linear_model.Ridge(tol=1e-6),
    ("linear", True): linear_model.LogisticRegression(max_iter=1000),
    ("forest", False): ensemble.RandomForestRegressor(max_features=1 / 3, min_samples_leaf=3),
    ("forest", True): ensemble.RandomForestClassifier(),
    ("boosting", False): ensemble.HistGradientBoostingRegressor(early_stopping=False),
    ("boosting", True): ensemble.HistGradientBoostingClassifier(early_stopping=False),
}


def make_models(own: dict, features: pd.DataFrame, classify: bool) -> tuple[dict[str, Any], Any]:
    """Return every estimator by name, and their X: the frame if a model of the user's needs it."""
    coded = np.column_stack([as_numbers(column) for _, column in features.items()])
    widths = np.where(features.dtypes == "object", coded.max(axis=0) + 1, 0)
    widths = widths.clip(max=MOST_CATEGORIES).astype(np.int32)
    is_large = widths.sum() > max(MOST_CATEGORIES, MOST_DENSE_CELLS / len(features))
    look_up = [FunctionTransformer(lambda rows: coded[rows.index])] if own else []
    models = {"baseline": dummy.DummyClassifier() if classify else dummy.DummyRegressor()}
    for name, large_form in {"linear": "sparse", "forest": "codes", "boosting": "codes"}.items():
        encoder = Encoder(widths, large_form if is_large else "dense")
        models[name] = make_pipeline(*look_up, encoder, _ESTIMATORS[name, classify])
    return models | own, features.reset_index(drop=True) if own else coded


def model_notes(features: pd.DataFrame, y: pd.Series) -> Iterator[tuple[str, str]]:
    if y.dtype == float and y.nunique() <= 10:
        yield y.name, f"{y.name!r} has {y.nunique()} values; --categories makes them classes."
    for name, column in features.items():
        if column.dtype == object and (n := column.nunique()) > MOST_CATEGORIES:
            yield name, f"{name!r} has {n:,} categories; the top {MOST_CATEGORIES} are told apart."


def import_model(reference: str) -> Any:
    """Return the estimator at ``module:object``; a class or function there is called for one."""
    if ":" not in reference:
        names = ", ".join(NAMED_MODELS)
        raise InputError(f"no model is called {reference!r}; use {names}, or module:object")
    # An installed command, unlike `python`, does not look in the current folder by itself.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        model = pkgutil.resolve_name(reference.replace(".py:", ":"))
        if isinstance(model, type) or (callable(model) and not hasattr(model, "fit")):
            model = model()
    except Exception as error:  # the user's module can raise anything
        raise InputError(f"cannot load {reference!r}: {type(error).__name__}: {error}") from error
    if not isinstance(model, BaseEstimator):
        raise InputError(f"{reference!r} is a {type(model).__name__}, not a scikit-learn estimator")
    return model
