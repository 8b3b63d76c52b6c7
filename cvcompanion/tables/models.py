"""The models that can be asked for by name, and a user's own."""

import pkgutil
import sys
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import dummy, ensemble, linear_model
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from cvcompanion.errors import InputError

MOST_CATEGORIES = 50
MOST_DENSE_CELLS = 2_000_000  # one-hot cells; larger tables are sparse, or codes for trees
NAMED_MODELS = {  # each one's description, for a number and for classes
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


def as_numbers(column: pd.Series) -> Any:
    """Write dates as days, gaps as NaN, and categories as their rank in commonness."""
    if column.dtype == object:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes].astype(float)
    return column if column.dtype == float else (column - column.min()) / pd.Timedelta(days=1)


class Encoder(TransformerMixin, BaseEstimator):
    """Impute, scale and one-hot encode in each split, at a quarter of ColumnTransformer's cost."""

    def __init__(self, widths: np.ndarray, form: str = "dense") -> None:
        self.widths = widths  # each column's count of categories, or 0 for numbers
        self.form = form  # "dense", "sparse", or left as "codes"

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        numbers = np.ma.masked_invalid(X[:, self.widths == 0])
        self.mean_, spread = numbers.mean(axis=0).filled(0), numbers.std(axis=0).filled(0)
        # A column that is constant here, up to rounding, must stay at zero on other rows too.
        self.spread_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)
        self.has_gaps_ = np.isnan(numbers.data).any(axis=0)
        return self

    def transform(self, X: np.ndarray) -> Any:
        numbers, codes = X[:, self.widths == 0], X.compress(self.widths, axis=1).astype(np.int32)
        scaled = np.nan_to_num((numbers - self.mean_) / self.spread_)
        dense = np.hstack([scaled, np.isnan(numbers[:, self.has_gaps_])])
        if self.form == "codes" or not codes.size:
            return np.hstack([dense, codes])
        widths = self.widths[self.widths > 0]
        is_hot, columns = codes < widths, codes + (widths.cumsum(dtype=np.int32) - widths)
        ends = np.append(0, is_hot.sum(axis=1).cumsum())
        hot = sparse.csr_matrix((np.ones(ends[-1]), columns[is_hot], ends), (len(X), widths.sum()))
        if self.form == "sparse":
            return sparse.hstack([sparse.csr_matrix(dense), hot], "csr")
        return np.hstack([dense, hot.toarray()])


def import_model(reference: str) -> Any:
    """Return the estimator at ``module:object``; a class or function there is called for one."""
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
