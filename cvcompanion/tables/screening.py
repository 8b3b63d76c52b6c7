"""Find the columns that give the target away, or that a model cannot learn from."""

import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import orthogonal_mp_gram
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from cvcompanion.checks import listing
from cvcompanion.tables.layout import UNNAMED
from cvcompanion.tables.models import MOST_CATEGORIES, as_numbers

# What a column alone leaves unexplained: of the variance of the target's ranks, or of the mistakes
# made by guessing the commonest class. Under the first figure it is left out, and under the second
# it is pointed out. An honest dose or year leaves about 1%, and an iris's petals 5%.
LIMITS = {"numbers": (0.001, 0.02), "classes": (0.02, 0.1)}
FEWEST_ROWS_AS_PROOF, MOST_ROWS = 10, 20_000
TOLERANCE = 1e-3  # allows for a target that was rounded after it was computed


def screen(features: pd.DataFrame, target: pd.Series) -> tuple[dict[str, str], dict[str, str]]:
    """Return, by column, the reasons to leave some out and notes on others."""
    reasons, notes = {}, {}
    gives_away, is_close = LIMITS["numbers" if target.dtype == float else "classes"]
    rows = np.sort(np.random.default_rng(0).permutation(len(target))[:MOST_ROWS])
    for name, column in features.items():
        if column.dtype == object and (n := column.nunique()) > MOST_CATEGORIES:
            notes[name] = f"{name!r} has {n:,} categories; the top {MOST_CATEGORIES} are used."
        left = _unexplained(column.iloc[rows], target.iloc[rows])
        if reason := _useless(column) or _by_order(column, target) or _by_gaps(column, target):
            reasons[name] = reason
        elif left <= gives_away and not (target.dtype == float and _is_time(column)):
            reasons[name] = "gives the target away"
        elif left <= is_close:
            notes[name] = f"{name!r} all but gives the target away; is it known beforehand?"
    if target.dtype == float:
        reasons |= _parts_of_target(features.iloc[rows].drop(columns=[*reasons]), target.iloc[rows])
    return reasons, notes


def _useless(column: pd.Series) -> str:
    name, values, n_distinct = str(column.name), column.dropna(), column.nunique()
    if n_distinct + column.hasnans == 1:
        return "is the same in every row" if n_distinct else "is empty"
    if name.startswith((UNNAMED, "Unnamed: ", "rownames")) and n_distinct == len(column):
        return "holds the rows' names"
    if column.dtype != object or n_distinct <= max(len(values) / 2, FEWEST_ROWS_AS_PROOF):
        return ""
    is_prose = values[:1000].str.count(" ").mean() >= 3
    return "is free text" if is_prose else "is different in most rows, like an identifier"


def _is_time(column: pd.Series) -> bool:
    are_years = column.dtype == float and column.dropna().between(1500, 2100).all()
    return are_years or column.dtype.kind == "M"


def _by_order(column: pd.Series, target: pd.Series) -> str:
    """A serial number tells where a row stands, and files are often sorted by the target."""
    if column.dtype != float or _is_time(column) or not column.is_unique or (column % 1 != 0).any():
        return ""
    counts_up = np.median(np.diff(np.sort(column))) == 1  # rows with no target leave holes
    if not (counts_up or column.is_monotonic_increasing or column.is_monotonic_decreasing):
        return ""
    y = pd.factorize(target.to_numpy()[np.argsort(column.to_numpy())], sort=True)[0]
    ups, downs = np.mean(y[1:] > y[:-1]), np.mean(y[1:] < y[:-1])
    by_chance = 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    if ups + downs < by_chance / 4 or min(ups, downs) < by_chance / 20:
        return "follows an order in which the rows are sorted by the target, and so gives it away"
    is_a_trend = target.dtype == float and abs(np.corrcoef(y, np.arange(len(y)))[0, 1]) > 0.5
    return "numbers the rows" * bool(counts_up and column.min() < len(y) / 10 and not is_a_trend)


def _by_gaps(column: pd.Series, target: pd.Series) -> str:
    for rows, state in ((column.notna(), "filled"), (column.isna(), "empty")):
        if target.dtype != float and FEWEST_ROWS_AS_PROOF <= rows.sum() < len(rows):
            label, n = next(iter(target[rows].value_counts().items()))
            share = (target == label).mean()
            # The other class's rows would seldom be all but absent from these by chance.
            is_one_class = rows.sum() - n <= 0.02 * (1 - share) * n and share**n < 1e-4
            if is_one_class and n > 0.5 * share * len(rows):
                return f"is {state} only when the target is {label!r}, and so gives it away"
    return ""


def _unexplained(column: pd.Series, target: pd.Series) -> float:
    """Numbers may explain the target only through their order, and labels only for other rows."""
    x, y = (pd.factorize(each[column.notna()], sort=True)[0] for each in (column, target))
    if len(x) < FEWEST_ROWS_AS_PROOF or not (x.any() and y.any()):
        return 1.0
    if target.dtype != float:
        if column.dtype != object:  # cut into as many stretches as there are classes
            x = DecisionTreeClassifier(max_leaf_nodes=y.max() + 1).fit(np.c_[x], y).apply(np.c_[x])
        commonest = pd.Series(y).groupby(x).value_counts().groupby(level=0).max()
        before, after = len(y) - np.bincount(y).max(), len(y) - commonest[commonest > 1].sum()
        return after / before if before >= FEWEST_ROWS_AS_PROOF / 2 else 1.0
    ranks = pd.Series(y).rank()
    if column.dtype == object:
        size, total = np.bincount(x)[x], np.bincount(x, ranks)[x]
        others = np.where(size > 1, (total - ranks) / np.maximum(size - 1, 1), ranks.mean())
        return np.mean((ranks - others) ** 2) / ranks.var(ddof=0)
    if column.dtype == float and abs(np.corrcoef(target.rank(), range(len(target)))[0, 1]) > 0.95:
        # Any two series that rise down the file share their ranks. A copy shares the shape too.
        pair = pd.concat([column, target], axis=1, ignore_index=True)
        shapes = pd.concat([pair, np.log(pair[pair > 0])], axis=1).corr()
        return 1 - (shapes.loc[0, 1] ** 2).max(axis=None)
    return 1 - ranks.corr(pd.Series(x).rank()) ** 2


def _parts_of_target(features: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """Find the columns from which the target was computed, each with its reason to be left out."""
    reasons: dict[str, str] = {}
    plain = pd.concat([features.select_dtypes(exclude=object), target], axis=1).apply(as_numbers)
    logs = np.log(plain[plain > 0])
    for formula, table in {"sum or difference": plain, "product or ratio": logs}.items():
        while terms := _terms(table.drop(columns=[*reasons])):
            if not terms[1:] and features[terms[0]].dtype != float:
                break  # a date alone explains a meter's reading, and honestly
            how = f", which is a {formula} of {listing(terms)}; --drop one to use the rest"
            reasons |= dict.fromkeys(terms, f"gives the target away{how if terms[1:] else ''}")
    return reasons


def _terms(table: pd.DataFrame) -> list[str]:
    """A few columns whose weighted sum is the last one, and of which none can be spared."""
    table = table.loc[:, [*(table.iloc[:, :-1].notna().mean() > 0.9), True]].dropna()
    if len(table) < table.shape[1] + FEWEST_ROWS_AS_PROOF or table.iloc[:, -1].nunique() < 2:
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
    return list(table.columns[:-1][in_any_unit.any(axis=0)])
