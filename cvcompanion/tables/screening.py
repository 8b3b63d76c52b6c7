"""Find the columns that would flatter a model, or that it cannot learn from."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from cvcompanion.tables.layout import UNNAMED
from cvcompanion.tables.names import listing

_IDENTIFIER_NAME = re.compile(
    rf"(?i:(^|[\W_])(p?id|key|index|row|rownames|no|number)$|^id[\W_]|^unnamed: |^{UNNAMED})"
    r"|[a-z](ID|Id)$"
)
_FEWEST_ROWS_AS_PROOF = 10
# Allows for a total that was rounded after it was computed.
_FORMULA_TOLERANCE = 1e-3
_FORMULA_SCALES: dict[str, Callable] = {"sum": np.asarray, "product or ratio": np.log}


def screen(features: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """Return the columns to leave out, each with the reason."""
    reasons = {}
    for name, column in features.items():
        if column.nunique(dropna=False) == 1:
            reasons[name] = "is empty" if column.isna().all() else "is the same in every row"
        elif _copies(column, target):
            reasons[name] = "copies the target"
        elif _identifies_rows(column):
            reasons[name] = "looks like a row identifier"
    if target.dtype == float:
        numbers = features.drop(columns=list(reasons)).select_dtypes(float)
        for formula, scale in _FORMULA_SCALES.items():
            terms = _terms_of_target(numbers, target, scale)
            reason = f"copies the target, which is a {formula} of {listing(terms)}"
            reasons |= dict.fromkeys(terms, reason)
            numbers = numbers.drop(columns=terms)
    return reasons


def suspicions(features: pd.DataFrame, target: pd.Series) -> list[str]:
    """Point out what may be a leak, but may also be honest data."""
    notes = [
        f"{name!r} all but gives the target away; --drop it unless it is known beforehand."
        for name, column in features.items()
        if _nearly_copies(column, target)
    ]
    repeats = pd.concat([features, target], axis="columns").duplicated().mean()
    if repeats > 0.05 and any(features.nunique() > len(features) / 10):
        notes.append(
            f"{repeats:.0%} of the rows repeat another. If they record the same case twice, "
            "the error is understated: remove them, or use --groups."
        )
    return notes


def _identifies_rows(column: pd.Series) -> bool:
    values = column.dropna()
    if len(values) < _FEWEST_ROWS_AS_PROOF or values.nunique() < 0.9 * len(values):
        return False
    if values.dtype != float:
        return values.dtype == object
    counts_up = (np.diff(np.sort(values)) == 1).mean() > 0.9
    return (values % 1 == 0).all() and (counts_up or bool(_IDENTIFIER_NAME.search(column.name)))


def _ranks(column: pd.Series, target: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Number each one's distinct values in order, over the rows where the column has a value."""
    known = column.notna().to_numpy()
    x, y = (pd.factorize(each.to_numpy()[known], sort=True)[0] for each in (column, target))
    return x, y


def _rank_agreement(x: np.ndarray, y: np.ndarray) -> float:
    return abs(np.mean(_standardise(rankdata(x)) * _standardise(rankdata(y))))


def _copies(column: pd.Series, target: pd.Series) -> bool:
    """Say whether the column is the target relabelled, rescaled or rounded."""
    x, y = _ranks(column, target)
    if len(x) < _FEWEST_ROWS_AS_PROOF:
        return False
    n_labels = y.max() + 1
    if 1 < n_labels == x.max() + 1 <= len(x) / 2 and len(set(x * n_labels + y)) == n_labels:
        return True
    if not column.dtype == target.dtype == float or _rank_agreement(x, y) < 0.99:
        return False
    return any((np.diff(x[np.lexsort([x, direction * y])]) >= 0).all() for direction in (1, -1))


def _nearly_copies(column: pd.Series, target: pd.Series) -> bool:
    x, y = _ranks(column, target)
    if len(x) < _FEWEST_ROWS_AS_PROOF:
        return False
    if target.dtype == float:
        return column.dtype == float and _rank_agreement(x, y) > 0.98
    if x.max() >= len(x) / 5:
        return False
    # Compare guessing the class from this column alone with guessing the commonest class.
    counts = np.zeros((x.max() + 1, y.max() + 1))
    np.add.at(counts, (x, y), 1)
    return len(x) - counts.max(axis=1).sum() < 0.05 * (len(x) - counts.sum(axis=0).max())


def _terms_of_target(numbers: pd.DataFrame, target: pd.Series, scale: Callable) -> list[str]:
    """Return the columns of which the target, on this scale, is an exact weighted sum."""
    with np.errstate(all="ignore"):
        x, y = scale(numbers.to_numpy()), scale(target.to_numpy())
    usable = np.isfinite(x).mean(axis=0) > 0.9
    rows = np.flatnonzero(np.isfinite(x[:, usable]).all(axis=1) & np.isfinite(y))
    rows = rows[:: 1 + len(rows) // 20_000]
    if not usable.any() or len(rows) < usable.sum() + _FEWEST_ROWS_AS_PROOF or not y[rows].std():
        return []
    x, y = _standardise(x[np.ix_(rows, usable)]), _standardise(y[rows])
    weights = np.linalg.lstsq(x, y)[0]
    residual = np.std(y - x @ weights)
    if residual > _FORMULA_TOLERANCE:
        return []
    return list(numbers.columns[usable][np.abs(weights) > 10 * residual + 1e-6])


def _standardise(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)
