"""Impute, scale and one-hot encode inside each split, without ColumnTransformer's overhead."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

MOST_CATEGORIES = 50


def as_array(features: pd.DataFrame) -> np.ndarray:
    """Write dates as days, gaps as NaN, and categories as their rank in commonness."""

    def numbers(column: pd.Series) -> Any:
        if column.dtype == object:
            codes = pd.factorize(column, use_na_sentinel=False)[0]
            return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes]
        return column if column.dtype == float else (column - column.min()) / pd.Timedelta(days=1)

    return np.column_stack([numbers(column) for _, column in features.items()]).astype(float)


class Encoder(TransformerMixin, BaseEstimator):
    """Prepare the output of `as_array` for a model.

    Numbers are standardised; a gap becomes the mean, and is flagged in a column of its own. Common
    categories get a column each, in a "dense" or a "sparse" `form`, or stay as "codes".
    """

    def __init__(self, is_category: np.ndarray, form: str = "dense") -> None:
        self.is_category, self.form = is_category, form

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        numbers = np.ma.masked_invalid(X[:, ~self.is_category])
        self.mean_, spread = (
            np.ma.filled(numbers.mean(axis=0), 0),
            np.ma.filled(numbers.std(axis=0), 0),
        )
        # A column that is constant here, up to rounding, must stay at zero on other rows too.
        self.spread_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)
        self.has_gaps_ = np.isnan(numbers.data).any(axis=0)
        self.widths_ = np.minimum(X.max(axis=0)[self.is_category] + 1, MOST_CATEGORIES).astype(
            np.int32
        )
        return self

    def transform(self, X: np.ndarray) -> Any:
        numbers, codes = (
            X[:, ~self.is_category],
            X.compress(self.is_category, axis=1).astype(np.int32),
        )
        scaled = np.nan_to_num((numbers - self.mean_) / self.spread_)
        dense = np.hstack([scaled, np.isnan(numbers[:, self.has_gaps_])])
        if self.form == "codes" or not codes.size:
            return np.hstack([dense, codes])
        is_hot, firsts = codes < self.widths_, self.widths_.cumsum(dtype=np.int32) - self.widths_
        ends = np.append(0, is_hot.sum(axis=1).cumsum())
        hot = sparse.csr_matrix(
            (np.ones(ends[-1]), (codes + firsts)[is_hot], ends), (len(X), self.widths_.sum())
        )
        if self.form == "sparse":
            return sparse.hstack([sparse.csr_matrix(dense), hot], "csr")
        return np.hstack([dense, hot.toarray()])
