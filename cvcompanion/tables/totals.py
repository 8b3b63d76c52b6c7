"""Find the rows that sum up others: they match a statistic of them more exactly than luck would."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CONVINCING = 1e4  # odds against luck; totals that stop short of the table's end need its square
MOST_COLUMNS, LONGEST_FOOT = 10, 8
FAIR = 0.5  # the odds of a row that proves nothing, but may be one of a series of totals
_CLOSING = r"(?i)(grand |sub-?)?(totals?|sum|average|mean|median|count|std)\b.*|min|max|sd"


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> pd.Index:
    """Return the rows of one kind of total. `numbers` has the columns that may be numbers."""
    numbers = numbers[sorted(numbers, key=lambda name: name != target)[:MOST_COLUMNS]]
    down, up = _measure(numbers), _measure(numbers[::-1])
    for statistic in ("sum", "mean", "std", "count") if numbers.size else ():
        for measured, rows in ((down, cells.index), (up, cells.index[::-1])):
            if found := _closing_runs(measured, statistic):
                return rows[found].sort_values()
    # Wherever it stands, a row such as "All regions" sums the others of its year, or of the table.
    for key in [np.zeros(len(cells)), *(pd.factorize(c)[0] for _, c in cells.iloc[:, :10].items())]:
        parts = (numbers.fillna(0), numbers.abs() > 0)
        others, n_others = (each.groupby(key).transform("sum") - each for each in parts)
        odds = pd.Series(_odds(down, others.to_numpy(), n_others.to_numpy()), cells.index)
        by_group = np.log(odds.groupby(key).max().clip(lower=0.01))
        if by_group.median() > 0 and by_group.sum() > np.log(CONVINCING):
            return cells.index[odds > 1]
    # A last total whose parts were hidden is known by its label, or by its size.
    labels, y = cells.iloc[:, :2].astype(str), numbers.get(target, pd.Series([0, 0]))
    lone = labels.iloc[-1][(labels == labels.iloc[-1]).sum() == 1]
    is_near = max(abs(y.iloc[-1] - y[:-1].sum()), y[:-1].abs().max()) < 0.2 * y.iloc[-1]
    is_total = lone.str.fullmatch(_CLOSING).any() or (is_near and not y.is_monotonic_increasing)
    return cells.index[-1:] if is_total and len(cells) > 1 else cells.index[:0]


def _measure(numbers: pd.DataFrame) -> NDArray:
    """Each cell's value, the unit of its last digit, and the scope that luck had to hit it in."""
    size, decimals = numbers.abs(), sum(numbers.round(n) != numbers for n in range(9))
    unit = np.maximum(10.0**-decimals, 1e-6 * size)
    # A value is easy to hit if it is near the one before it, of a usual size, or often repeated.
    jump = numbers.ffill().diff().fillna(numbers).abs()
    scope = jump * (size / size[size > 0].mean()).clip(lower=1) ** 2
    repeats = (numbers.rank(method="max") - numbers.rank(method="min") - 1).clip(lower=0)
    return np.stack([numbers, unit, np.minimum(scope, unit * len(numbers) / repeats)])


def _odds(measured: NDArray, due: NDArray, n_parts: NDArray, slip: float = 0.5) -> NDArray:
    """For each row, the odds against luck having put its cells so near to what is `due`."""
    values, unit, scope = measured
    miss, is_filled = np.abs(values - due), np.abs(values) > 0
    is_match = is_filled & (miss <= unit * np.sqrt(n_parts + 0.5) / 2)  # the parts may be rounded
    by_cell = np.where(is_match, np.fmax(scope * (n_parts > 1) / (unit + 2 * miss) / 2, 1), slip)
    odds = by_cell.prod(axis=1, where=is_filled) / n_parts.max(axis=1, initial=1)
    return np.maximum(odds, FAIR * (is_match == is_filled).all(axis=1)) * is_match.any(axis=1)


def _closing_runs(measured: NDArray, statistic: str) -> list[int]:
    """Follow the rows that each hold the statistic of all those since the last such row."""
    subtotals: list[int] = []
    found: list[int] = []
    values, is_sum, proven = measured[0], statistic == "sum", 0
    start, reach, log_odds, bar = 0, len(values), 0.0, np.log(CONVINCING)
    while start + 1 < len(values) and log_odds > -bar:
        run = measured[:, start : start + reach]
        due = pd.DataFrame(run[0]).expanding().agg(statistic).shift().to_numpy()
        n_parts = np.cumsum(np.abs(run[0]) > 0, axis=0) - 1
        # A row of sums may hold a year or a rate too. Other statistics must hold in every cell.
        odds = _odds(run, due, n_parts.clip(0), slip=0.5 * is_sum)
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
        while is_sum and start < len(values) and _odds(measured[:, [start]], *sums).max() >= FAIR:
            found, start = [*found, start], start + 1
        proven = len(found) if found[1:] and odds[row] > 1 and log_odds > 2 * bar else proven
    return found if start + 1 >= len(values) and log_odds > bar else found[:proven]
