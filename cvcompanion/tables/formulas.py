"""Find the columns from which the target was computed."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import orthogonal_mp_gram
from sklearn.preprocessing import StandardScaler

from cvcompanion.checks import listing
from cvcompanion.tables.encoding import as_numbers

TOLERANCE = 1e-3  # allows for a total that was rounded after it was computed
SPARE_ROWS = 10  # beyond one for each column, since fewer fit anything


def parts_of_target(features: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """Return each part's reason to be left out."""
    reasons: dict[str, str] = {}
    numbers = features.select_dtypes(exclude=object).apply(as_numbers)
    # A date alone explains a meter's reading, and honestly.
    dates = features.select_dtypes(exclude=[object, float])
    numbers = numbers.drop(columns=[name for name in dates if _terms(numbers[[name]], target)])
    for formula, on_scale in {"sum or difference": lambda x: x, "product or ratio": log}.items():
        while terms := _terms(on_scale(numbers), on_scale(target)):
            how = f", which is a {formula} of {listing(terms)}; --drop one to use the rest"
            reasons |= dict.fromkeys(terms, f"gives the target away{how if terms[1:] else ''}")
            numbers = numbers.drop(columns=terms)
    return reasons


def _terms(numbers: pd.DataFrame, target: pd.Series) -> list[str]:
    """A few columns whose weighted sum is the target, and of which none can be spared."""
    numbers = numbers.loc[:, numbers.notna().mean() > 0.9]
    table = numbers.set_axis(range(numbers.shape[1]), axis=1).assign(target=target).dropna()
    if len(table) < numbers.shape[1] + SPARE_ROWS or table.iloc[:, -1].nunique() < 2:
        return []
    standard = StandardScaler().fit_transform(table.to_numpy())
    x, y = standard[:, :-1], standard[:, -1]
    gram, along = x.T @ x / len(y), x.T @ y / len(y)
    residual = np.std(y - x @ np.linalg.lstsq(gram, along, rcond=1e-12)[0]) + 1e-7
    if residual > TOLERANCE:
        return []
    with warnings.catch_warnings(action="ignore"):  # of columns that repeat others
        weights = orthogonal_mp_gram(gram, along, tol=4 * residual**2, norms_squared=np.ones(1))
    weights, parts = np.ravel(weights), np.flatnonzero(weights)
    lost_without = np.abs(weights[parts]) / np.linalg.inv(gram[parts][:, parts]).diagonal() ** 0.5
    in_any_unit = gram[parts[lost_without > 10 * residual]] ** 2 > 1 - TOLERANCE**2
    return list(numbers.columns[in_any_unit.any(axis=0)])


def log(values: Any) -> Any:
    return np.log(values.where(values > 0))
