"""Find the rows that sum up others: they match a statistic of them more exactly than luck would."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CONVINCING = 1e4  # odds against luck; totals that stop short of the table's end need its square
FIRST_COLUMNS, MOST_CELLS, LONGEST_FOOT = 10, 500_000, 8
FAIR = 0.6  # the odds of a row that proves nothing, but may be one of a series of totals
_CLOSING = (
    r"(?i)(grand |sub-?)?(totals?|sum|average|avg|mean|median|count)\b.*"
    r"|(min|max)(imum|\.)?|sd|st(d|andard)?\.? ?dev.*|std"
)


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> pd.Index:
    """Return the rows of one kind of total. `numbers` has the columns that may be numbers."""
    words = cells.drop(columns=list(numbers))
    n_columns = np.clip(MOST_CELLS // len(cells), FIRST_COLUMNS, 5 * FIRST_COLUMNS)
    numbers = numbers[sorted(numbers, key=lambda name: name != target)[:n_columns]]
    down, up = _measure(numbers), _measure(numbers[::-1])
    for statistic in ("sum", "mean", "std", "count") if numbers.size else ():
        for measured, rows in ((down, cells.index), (up, cells.index[::-1])):
            if len(found := rows[_closing_runs(measured, statistic)]):
                # A row near the end with the usual labels is data, its gaps filled with the mean.
                may_be_filled = statistic == "mean" and found[0] in rows[-LONGEST_FOOT:]
                if not (may_be_filled and words.loc[rows].duplicated().get(found[0])):
                    return found.sort_values()
    for _, labels in cells.iloc[:, :FIRST_COLUMNS].assign(whole_table=0).items():
        # Wherever it stands, "All regions" sums the others of its year. "East Mean" ends a run.
        kinds = pd.factorize(labels, use_na_sentinel=False)[0]
        is_lone = np.bincount(kinds)[kinds] == 1
        runs = np.cumsum(is_lone[::-1])[::-1]
        if (is_total := _in_groups(numbers, down, kinds, "sum", ~is_lone)).any():
            return cells.index[is_total]
        for statistic in ("sum", "mean"):
            if (is_total := _in_groups(numbers, down, runs, statistic, is_lone)).sum() > 1:
                return cells.index[is_total]
    # A last total whose parts were hidden is known by its label, or by its size.
    labels, y = cells.iloc[:, :2].astype(str), numbers.get(target, pd.Series([0, 0]))
    lone = labels.iloc[-1][(labels == labels.iloc[-1]).sum() == 1]
    is_near = max(abs(y.iloc[-1] - y[:-1].sum()), y[:-1].abs().max()) < 0.2 * y.iloc[-1]
    is_last = lone.str.fullmatch(_CLOSING).any() or (is_near and not y.is_monotonic_increasing)
    return cells.index[-1:] if is_last and len(cells) > 1 else cells.index[:0]


def _in_groups(
    numbers: pd.DataFrame, measured: NDArray, key: NDArray, how: str, may_be: NDArray
) -> NDArray:
    """Mark the rows that sum up the rest of their groups, if most groups have one."""
    groups = np.unique(key[may_be & (np.bincount(key)[key] > 2)])
    if np.isin(key, groups).mean() < 0.5:
        return np.zeros(len(key), bool)
    parts = numbers.fillna(0), numbers.abs() > 0 if how == "sum" else numbers.notna()
    others, n = ((each.groupby(key).transform("sum") - each).to_numpy(float) for each in parts)
    odds = may_be * _odds(measured, others if how == "sum" else others / n.clip(1), n, how)
    by_group = np.log(pd.Series(odds).groupby(key).max()[groups].clip(0.01))
    return (odds > 1) & (by_group.median() > 0 and by_group.sum() > np.log(CONVINCING))


def _measure(numbers: pd.DataFrame) -> NDArray:
    """Each cell's value, the unit of its last digit, and the scope that luck had to hit it in."""
    size = numbers.abs()  # floating-point dust must not pass for precision
    decimals = sum((numbers.round(n) - numbers).abs() > 1e-12 * size for n in range(9))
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


def _closing_runs(measured: NDArray, statistic: str) -> list[int]:
    """Follow the rows that each hold the statistic of all those since the last such row."""
    subtotals: list[int] = []
    found: list[int] = []
    values, is_blank, is_sum, proven = measured[0], np.isnan(measured[0]), statistic == "sum", 0
    start, reach, log_odds, bar = 0, len(values), 0.0, np.log(CONVINCING)
    while start + 1 < len(values) and log_odds > -bar:
        run = measured[:, start : start + reach]
        due = pd.DataFrame(run[0]).expanding().agg(statistic).shift().to_numpy()
        n_parts = np.cumsum(np.abs(run[0]) > 0, axis=0) - 1
        odds = _odds(run, due, n_parts.clip(0), statistic)
        if odds[row := int(odds.argmax())] < FAIR:
            if start + reach >= len(values):
                break
            reach *= 4
            continue
        if start == 0 and len(values) - row <= LONGEST_FOOT < row and odds[row] * row > CONVINCING:
            return list(range(row, len(values)))
        subtotals, found = [start + row, *subtotals[:200]], [*found, start + row]
        start, reach, log_odds = start + row + 1, 4 * row + 64, log_odds + np.log(odds[row])
        # A total of a higher level follows at once, and sums the last few subtotals.
        sums = values[subtotals].cumsum(axis=0), np.c_[1 : len(subtotals) + 1]
        while is_sum and np.array_equal(is_blank[start : start + 1], is_blank[subtotals[:1]]):
            if _odds(measured[:, [start]], *sums).max() < FAIR:
                break
            found, start = [*found, start], start + 1
        proven = len(found) if found[1:] and odds[row] > 1 and log_odds > 2 * bar else proven
    return found if start + 1 >= len(values) and log_odds > bar else found[:proven]
