"""Impute, scale and one-hot encode inside each split, without ColumnTransformer's overhead."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

_MOST_CATEGORIES_PER_COLUMN = 50
_MOST_CATEGORIES_IN_ALL = 2_000


def as_array(features: pd.DataFrame) -> np.ndarray:
    """Write categories as codes, dates as days and gaps as NaN. This learns nothing from rows."""
    columns = []
    for _, column in features.items():
        if column.dtype == object:
            columns.append(pd.factorize(column, use_na_sentinel=False)[0])
        elif column.dtype == float:
            columns.append(column)
        else:
            columns.append((column - pd.Timestamp(0, unit="s")) / pd.Timedelta(days=1))
    return np.column_stack(columns).astype(float)


def category_allowance(n_columns: int) -> int:
    """Return how many of its commonest categories each of `n_columns` gets to tell apart."""
    return int(
        np.clip(_MOST_CATEGORIES_IN_ALL // max(n_columns, 1), 2, _MOST_CATEGORIES_PER_COLUMN)
    )


class Encoder(TransformerMixin, BaseEstimator):
    """Prepare the output of `as_array` for a model, from the training rows alone.

    Numbers are standardised; a gap becomes the mean, and is flagged in a column of its own.
    Common categories get a column each, and rare or unseen ones get none.
    """

    def __init__(self, is_category: np.ndarray) -> None:
        self.is_category = is_category

    def fit(self, X: np.ndarray, y: object = None) -> Self:
        numbers = X[:, ~self.is_category]
        known = ~np.isnan(numbers)
        n_known = np.maximum(known.sum(axis=0), 1)
        self.mean_ = np.nansum(numbers, axis=0) / n_known
        spread = np.sqrt(np.nansum((numbers - self.mean_) ** 2, axis=0) / n_known)
        # A column that is constant here, up to rounding, must stay at zero on other rows too.
        self.spread_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)
        self.has_gaps_ = ~known.all(axis=0)

        allowance = category_allowance(self.is_category.sum())
        self.categories_ = []
        for codes in X[:, self.is_category].T:
            counts = np.bincount(codes.astype(int))
            commonest = np.argsort(-counts, kind="stable")[:allowance]
            self.categories_.append(commonest[counts[commonest] > 0])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        numbers = X[:, ~self.is_category]
        gaps = np.isnan(numbers)
        scaled = np.where(gaps, 0, (numbers - self.mean_) / self.spread_)
        one_hot = [
            codes[:, None] == categories
            for codes, categories in zip(X[:, self.is_category].T, self.categories_, strict=True)
        ]
        return np.hstack([scaled, gaps[:, self.has_gaps_], *one_hot])
