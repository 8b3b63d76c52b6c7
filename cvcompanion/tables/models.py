"""The models that can be asked for by name, and a user's own."""

import importlib
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cvcompanion.errors import InputError
from cvcompanion.tables.encoding import MOST_CATEGORIES, Encoder, as_array

MOST_DENSE_CELLS = 2_000_000  # one-hot cells; larger tables are sparse, or codes for trees
# Each name's description, for a number and for classes.
NAMED_MODELS = {
    "linear": ("ridge regression", "penalised logistic regression"),
    "forest": ("a random forest of 100 trees",) * 2,
    "boosting": ("gradient-boosted trees",) * 2,
    "baseline": ("always the mean", "always the commonest class"),
}


def make_models(
    names: list[str], own: dict[str, Any], features: pd.DataFrame, classify: bool, seed: int
) -> tuple[dict[str, Any], Any]:
    """Return the estimators by name, and their X: the frame if a model of the user's needs it."""
    is_category, coded = (features.dtypes == "object").to_numpy(), as_array(features)
    width = features.loc[:, is_category].nunique().clip(upper=MOST_CATEGORIES).sum()
    is_large = width > MOST_CATEGORIES and width * len(features) > MOST_DENSE_CELLS
    look_up = [FunctionTransformer(lambda rows: coded[rows.index])] if own else []

    def make(name: str) -> Any:
        form = ("sparse" if name == "linear" else "codes") if is_large else "dense"
        steps = [] if name == "baseline" else [*look_up, Encoder(is_category, form)]
        return make_pipeline(*steps, _estimator(name, classify, seed))

    models = {name: own[name] if name in own else make(name) for name in names}
    return models, features.reset_index(drop=True) if own else coded


def _estimator(name: str, classify: bool, seed: int) -> BaseEstimator:
    if name == "linear":
        return LogisticRegression(max_iter=1000) if classify else Ridge(tol=1e-6)
    from sklearn import dummy, ensemble  # slow to import, and the default does not need them

    if name == "baseline":
        return dummy.DummyClassifier() if classify else dummy.DummyRegressor()
    if name == "boosting":
        if classify:
            return ensemble.HistGradientBoostingClassifier(early_stopping=False, random_state=seed)
        return ensemble.HistGradientBoostingRegressor(early_stopping=False, random_state=seed)
    if classify:
        return ensemble.RandomForestClassifier(random_state=seed)
    return ensemble.RandomForestRegressor(max_features=1 / 3, min_samples_leaf=3, random_state=seed)


def import_model(reference: str) -> Any:
    """Return the estimator at ``module:object``; a class or function there is called for one."""
    module, _, attribute = reference.partition(":")
    if not module or not attribute:
        names = ", ".join(NAMED_MODELS)
        raise InputError(f"no model is called {reference!r}; use {names}, or module:object")
    # An installed command, unlike `python`, does not look in the current folder by itself.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        model = getattr(importlib.import_module(module.removesuffix(".py")), attribute)
        if isinstance(model, type) or (callable(model) and not hasattr(model, "fit")):
            model = model()
    except Exception as error:  # the user's module can raise anything
        raise InputError(f"cannot load {reference!r}: {type(error).__name__}: {error}") from error
    if not isinstance(model, BaseEstimator):
        raise InputError(f"{reference!r} is a {type(model).__name__}, not a scikit-learn estimator")
    return model
