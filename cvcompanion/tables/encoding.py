"""Impute, scale and one-hot encode in each split, at a quarter of ColumnTransformer's cost."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

MOST_CATEGORIES = 50


def as_numbers(column: pd.Series) -> Any:
    """Write dates as days, gaps as NaN, and categories as their rank in commonness."""
    if column.dtype == object:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes].astype(float)
    return column if column.dtype == float else (column - column.min()) / pd.Timedelta(days=1)


class Encoder(TransformerMixin, BaseEstimator):
    """Standardise numbers, flag their gaps, and give `widths` columns to each kind of category."""

    def __init__(self, widths: np.ndarray, form: str = "dense") -> None:
        self.widths, self.form = widths, form  # "dense", "sparse", or left as "codes"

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
