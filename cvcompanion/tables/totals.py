"""Find the rows that sum up others: they match a statistic of them more exactly than luck would."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CONVINCING = 1e4  # odds against luck; totals that stop short of the table's end need its square
FIRST_COLUMNS, MOST_CELLS, LONGEST_FOOT = 10, 500_000, 8
FAIR = 0.6  # the odds of a row that proves nothing, but may be one of a series of totals
_CLOSING = r"(?i)(grand |sub-?)?(totals?|sum|average|avg|mean|median|count|st\w*\.? ?dev\w*)\b.*"
_CLOSING += "|all|(min|max)imum"  # whole labels only, since names start like these


def find_totals(cells: pd.DataFrame, typed: pd.DataFrame, target: str) -> pd.Index:
    """Return the rows of one kind of total. `typed` has what may be numbers or dates."""
    n_columns = np.clip(MOST_CELLS // len(cells), FIRST_COLUMNS, 5 * FIRST_COLUMNS)
    numbers = typed[sorted(typed.select_dtypes(float), key=lambda name: name != target)[:n_columns]]
    down, up = _measure(numbers), _measure(numbers[::-1])
    for statistic in ("sum", "mean", "std", "count") if numbers.size else ():
        for measured, rows in ((down, cells), (up, cells[::-1])):
            if found := _closing_runs(measured, statistic, rows.iloc[:, :3]):
                return rows.index[found].sort_values()
    # Wherever it stands, "All regions" sums the others of its year, or of its year and sex.
    codes = cells.iloc[:, :FIRST_COLUMNS].apply(lambda column: pd.factorize(column)[0])
    names = [name for name in codes if name != target and codes[name].max() < len(codes) / 3]
    for by in (by for n in {0, 1, max(len(names) - 1, 0)} for by in combinations(names, n)):
        key = codes.groupby([np.zeros(len(codes)), *by]).ngroup().to_numpy()
        if (is_total := _summing_groups(numbers, down, key)).any():
            return cells.index[is_total]
    # A last total whose parts were hidden is known by its label, or by its size.
    labels, y = cells.iloc[:, :2].astype(str), numbers.get(target, pd.Series([np.nan] * 2))
    lone = labels.iloc[-1][(labels == labels.iloc[-1]).sum() == 1]
    is_near = max(abs(y.iloc[-1] - y[:-1].sum()), y[:-1].abs().max()) < 0.2 * y.iloc[-1]
    is_no_name = y.iloc[-1] in (y[:-1].min(), y[:-1].max()) or (cells.iloc[-1] == "").any()
    closing = _CLOSING + "|min|max" * int(is_no_name)
    is_last = lone.str.fullmatch(closing).any() or (is_near and not y.is_monotonic_increasing)
    return cells.index[-1:] if is_last and len(cells) > 1 else cells.index[:0]


def _summing_groups(numbers: pd.DataFrame, measured: NDArray, key: NDArray) -> NDArray:
    """Mark the rows that sum the rest of their groups, or last rows that average them."""
    groups = np.flatnonzero(np.bincount(key) > 2)
    if np.isin(key, groups).mean() < 0.5:
        return np.zeros(len(key), bool)
    parts = numbers.fillna(0), numbers.abs() > 0, numbers.notna()
    sums, n_parts, n = ((p.groupby(key).transform("sum") - p).to_numpy(float) for p in parts)
    varies = numbers.groupby(key).transform("std").to_numpy() > 0  # copies average one another
    as_mean = _odds(measured, sums / n.clip(1), n_parts * varies, "mean")
    as_mean[: -len(groups) - 1] = 0
    for odds in (_odds(measured, sums, n_parts), as_mean):
        by_group = np.log(pd.Series(odds).groupby(key).max()[groups].clip(0.01))
        if by_group.median() > 0 and by_group.sum() > np.log(CONVINCING):
            return odds > 1
    return np.zeros(len(key), bool)


def _measure(numbers: pd.DataFrame) -> NDArray:
    """Each cell's value, the unit of its last digit, and the scope that luck had to hit it in."""
    size = numbers.abs()  # floating-point dust must not pass for precision
    decimals = sum((numbers.round(n) - numbers).abs() > 1e-5 * size for n in range(9))
    unit = np.maximum(10.0**-decimals, 1e-6 * size)
    # A value is easy to hit if it is near the one before it, of a usual size, or often repeated.
    jump = numbers.ffill().diff().fillna(numbers).abs()
    scope = jump * (size / size[size > 0].mean()).clip(lower=1) ** 2
    repeats = (numbers.rank(method="max") - numbers.rank(method="min") - 1).clip(lower=0)
    return np.stack([numbers, unit, np.minimum(scope, unit * len(numbers) / repeats)])


def _odds(measured: NDArray, due: NDArray, n_parts: NDArray, statistic: str = "sum") -> NDArray:
    """For each row, the odds against luck having put its cells so near to what is `due`."""
    values, unit, scope = measured
    miss, is_filled = np.abs(values - due), np.abs(values) > 0
    n_roundings = n_parts if statistic == "sum" else 1
    is_match = is_filled & (miss <= unit * np.sqrt(n_roundings + 0.5) / 2)
    by_cell = np.where(is_match, np.fmax(scope * (n_parts > 1) / (unit + 2 * miss) / 2, 1), 1)
    n_slips = (is_filled & ~is_match).sum(axis=1)
    # A row of sums may hold years and rates too, all the more if the first column is a sum.
    penalty = 0.5 ** np.where(is_match[:, :1].any(axis=1), n_slips.clip(max=2), n_slips)
    odds = by_cell.prod(axis=1) * penalty / n_parts.max(axis=1, initial=1)
    odds = odds if statistic == "sum" else odds * (n_slips == 0)
    return np.maximum(odds, FAIR * (n_slips == 0)) * is_match.any(axis=1)


def _closing_runs(measured: NDArray, statistic: str, labels: pd.DataFrame) -> list[int]:
    """Follow the rows that each hold the statistic of all those since the last such row."""
    # The label that changes least often marks off sections. Weak evidence counts at their ends.
    is_end = min(labels.ne(labels.shift(-1)).to_numpy().T, key=lambda e: (e.sum() < 3, e.sum()))
    found: list[int] = []
    start, length, n_proven, log_odds, bar = 0, len(labels), 0, 0.0, np.log(CONVINCING)
    while start + 1 < len(labels) and log_odds > -bar:
        for stop in (start + 4 * length + 64, start + 64 * length + 4096):
            run = measured[:, start:stop]
            due = pd.DataFrame(run[0]).expanding().agg(statistic).shift().to_numpy()
            odds = _odds(run, due, (np.cumsum(np.abs(run[0]) > 0, axis=0) - 1).clip(0), statistic)
            odds *= (odds > 1) | is_end[start:stop]
            if odds[row := int(odds.argmax())] >= FAIR or stop >= len(labels):
                break
        if odds[row] < FAIR:  # step over totals of totals, or else over a section that has none
            start += 1 if start <= (found[-1] + 2 if found else 0) else is_end[start:].argmax() + 1
            length, log_odds = 0, min(log_odds - bar / 4, 1.5 * bar)
        elif not start and len(labels) - row <= LONGEST_FOOT < row and odds[row] * row > CONVINCING:
            return list(range(row, len(labels)))
        else:
            found.append(start + row)
            start, length, log_odds = start + row + 1, row, log_odds + np.log(odds[row])
            if found[1:] and odds[row] > 1 and log_odds > 2 * bar:
                n_proven = len(found)
    return found if start + 1 >= len(labels) and log_odds > bar else found[:n_proven]
