"""Find the rows that sum others, by their arithmetic."""

import re

import numpy as np
import pandas as pd

COINCIDENCE = 1e-6  # a sum is believed if chance would give it less often than this
MOST_COLUMNS = 50
_CLOSING = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean):?", re.IGNORECASE)


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> pd.Index:
    """`numbers` has each cell's value, or NaN."""
    numbers = numbers.loc[:, numbers.count() > len(numbers) / 2].replace([np.inf, -np.inf], np.nan)
    numbers = numbers[sorted(numbers, key=lambda name: name != target)[:MOST_COLUMNS]]
    steps = np.array(
        [np.diff(np.unique(c.dropna())).min(initial=np.inf) for _, c in numbers.items()]
    )
    rows, n_before = cells.index, 0
    while len(rows) != n_before and len(rows) > 3:  # a grand total shows once subtotals are gone
        n_before = len(rows)
        for order in (rows, rows[::-1]) if len(steps) else ():
            order = order[order.isin(rows)]
            rows = rows.drop(order[_closing_runs(numbers.loc[order].fillna(0).to_numpy(), steps)])
        # A closing average, or the total of rows that were since filtered out, sums nothing.
        first = cells.iloc[:, :2].loc[rows].astype(str)
        if any(
            _CLOSING.fullmatch(c.iloc[-1].strip()) and c.eq(c.iloc[-1]).sum() == 1
            for _, c in first.items()
        ):
            rows = rows[:-1]
    if target in numbers and numbers[target].min() >= 0:
        rows = rows.drop(_halves_of_groups(cells.loc[rows], numbers.loc[rows, target]))
    return cells.index.difference(rows)


def _closing_runs(values: np.ndarray, steps: np.ndarray) -> list[int]:
    """Follow the rows that each sum all those since the last such row."""
    found, chances, start, window = [], [], 0, 64
    while start + 2 < len(values):
        part = values[start : start + window]
        sums, sizes = (np.cumsum(each, axis=0) - each for each in (part, np.abs(part)))
        n = np.maximum(np.cumsum(part != 0, axis=0) - 1, 1)
        # The parts may have been rounded after they were summed.
        slack = np.minimum(steps * np.sqrt(n), 1e-4 * np.abs(part))
        is_sum = (np.abs(part - sums) <= slack + 1e-9 * sizes) & (part != 0) & (n > 1)
        # A sum of one sign stands far above its parts, and one of both signs is easily met.
        with np.errstate(all="ignore"):
            chance = (
                np.maximum(steps, 2 * slack)
                * n
                / sizes
                * np.where(np.abs(part) > 0.9 * sizes, 1 / n**3, n)
            )
        chance = np.where(is_sum, np.minimum(chance, 1), 1).prod(axis=1)
        if len(hits := np.flatnonzero(chance < 0.01)):
            found.append(start + hits[chance[hits] < max(COINCIDENCE, chance.min() * 1.01)][0])
            chances.append(chance[found[-1] - start])
            start, window = found[-1] + 1, 64
        elif start + window >= len(values):
            break
        else:
            window *= 4
    if len(values) - start <= 1 and np.prod(chances) < 100 * COINCIDENCE:
        return found  # together they account for the whole table
    return [row for row, chance in zip(found, chances, strict=True) if chance < COINCIDENCE]


def _halves_of_groups(cells: pd.DataFrame, target: pd.Series) -> pd.Index:
    """Wherever it stands, a row such as "All regions" is half of the sum for its year."""
    for key in [np.zeros(len(cells)), *(column for _, column in cells.iloc[:, :10].items())]:
        groups = target.groupby(pd.factorize(np.asarray(key, object).astype(str))[0])
        n_parts = (target > 0).groupby(groups.ngroup()).transform("sum") - 1
        is_half = np.isclose(2 * target, groups.transform("sum"), 1e-5, 0) & (n_parts > 1)
        chance = (1 / (n_parts**2 * target.nunique()))[is_half].prod()
        if is_half.sum() >= 0.9 * groups.ngroups and chance < 100 * COINCIDENCE:
            return cells.index[is_half]
    return cells.index[:0]
