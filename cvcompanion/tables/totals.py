"""Find the rows that sum up others, mostly by their arithmetic."""

import numpy as np
import pandas as pd

COINCIDENCE = 1e-6  # a sum is believed if chance would give it less often than this
MOST_COLUMNS, LONGEST_FOOT, MOST_SUBTOTALS = 50, 8, 200
_CLOSING = (
    r"(?i)(grand |sub-?)?(totals?|sum|average|mean|median|count)\b.*"
    r"|(min|max)(imum|\.)?|sd|st(d|andard)?\.? ?dev.*|std"
)


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> pd.Index:
    """Return the rows of one kind of total. `numbers` has each cell's value, or NaN."""
    numbers = numbers.loc[:, numbers.count() > len(numbers) / 2].replace([np.inf, -np.inf], np.nan)
    numbers = numbers[sorted(numbers, key=lambda name: name != target)[:MOST_COLUMNS]]
    statistics, numbers = _statistics(cells, numbers), numbers.fillna(0)
    # Rounded, so that floating-point dust does not pass for precision.
    steps = [np.diff(np.unique(numbers[n].round(10))).min(initial=np.inf) for n in numbers]
    for rows in (numbers, numbers[::-1]):
        if len(found := _closing_runs(rows.to_numpy(), np.array(steps))) > bool(statistics):
            return rows.index[found].sort_values()
    if statistics:
        return cells.index[statistics]
    # A total whose parts were hidden sums nothing that is here.
    for _, labels in cells.iloc[:, :2].astype(str).items():
        is_unique = labels.eq(labels.iloc[-1]).sum() == 1 < len(labels)
        if is_unique and labels[-1:].str.fullmatch(_CLOSING).item():
            return cells.index[-1:]
    if target not in numbers or (y := numbers[target]).min() < 0:
        return cells.index[:0]
    last, rest = y.iloc[-1], y[:-1]
    if max(abs(last - rest.sum()), rest.max()) < 0.2 * last and not y.is_monotonic_increasing:
        return cells.index[-1:]
    # Wherever it stands, a row such as "All regions" is half of the sum for its year.
    for key in [np.zeros(len(y)), *(pd.factorize(c)[0] for _, c in cells.iloc[:, :10].items())]:
        n_parts = (y > 0).groupby(key).transform("sum") - 1
        is_half = np.isclose(2 * y, y.groupby(key).transform("sum"), 1e-5, 0) & (n_parts > 1)
        chance = (1 / (n_parts**2 * y.nunique()))[is_half].groupby(y).max().prod()
        if is_half.sum() >= 0.9 * (key.max() + 1) and chance < 100 * COINCIDENCE:
            return cells.index[is_half]
    return cells.index[:0]


def _statistics(cells: pd.DataFrame, numbers: pd.DataFrame) -> list[int]:
    """The foot from a statistic of all above it, or rows whose lone labels follow their groups."""
    values, words = numbers.to_numpy(float), cells.drop(columns=list(numbers))
    for row in range(max(len(values) - LONGEST_FOOT, LONGEST_FOOT), len(values)):
        is_statistic = _chance_of_statistic(values[row], values[:row]) < 100 * COINCIDENCE
        # A row with the usual labels is data, whose gaps were filled with the mean.
        if is_statistic and (words.empty or not words.duplicated().iloc[row]):
            return list(range(row, len(values)))
    for _, labels in cells.iloc[:, :10].items():
        ends = np.flatnonzero(~labels.duplicated(keep=False))
        if 1 < len(ends) <= min(len(labels) / 3, MOST_SUBTOTALS):
            runs = zip(np.append(0, ends[:-1] + 1), ends, strict=True)
            chances = np.array([_chance_of_statistic(values[b], values[a:b]) for a, b in runs])
            if np.mean(chances < 1) > 0.5 and chances.prod() < COINCIDENCE:
                return list(ends[chances < 1])
    return []


def _chance_of_statistic(row: np.ndarray, above: np.ndarray) -> float:
    """If the row is the sum, mean, sd or count of those above, how often luck would give that."""
    is_used = ~np.isnan(row) & (np.sum(~np.isnan(above), axis=0) > 1)
    row, above = row[is_used], np.ma.masked_invalid(above[:, is_used])
    decimals = sum(row.round(n) != row for n in range(10))
    slack = 0.5 * 10.0**-decimals + 1e-9 * np.abs(row)
    statistics = above.sum(0), above.mean(0), above.std(0, ddof=1), above.count(0)
    if not (len(row) and any((np.abs(each - row) <= slack).all() for each in statistics)):
        return 1
    spread = np.ptp(np.nanpercentile(above.data, [25, 75], axis=0), axis=0)
    # Coarse columns, such as ratings, are near their means too often to prove anything.
    is_fine = 2 * slack < spread / 10
    return np.prod(2 * slack[is_fine] / spread[is_fine])


def _closing_runs(values: np.ndarray, steps: np.ndarray) -> list[int]:
    """Follow the rows that each sum all those since the last such row."""
    chances: dict[int, float] = {}
    start, window, subtotals = 0, 64, np.empty(0)
    while start + 1 < len(values):
        part = values[start : start + window]
        sums, sizes = (np.cumsum(each, axis=0) - each for each in (part, np.abs(part)))
        n = np.maximum(np.cumsum(part != 0, axis=0) - 1, 1)
        # The parts may have been rounded after they were summed.
        slack = np.minimum(steps * np.sqrt(n), 1e-4 * np.abs(part)) + 1e-9 * sizes
        is_sum = (np.abs(part - sums) <= slack) & (part != 0)
        # A sum of one sign stands far above its parts, and one of both signs is easily met.
        ease = np.where(np.abs(part) > 0.9 * sizes, 1 / n**2, n**2) / (sizes + 1e-300)
        tries = np.maximum(np.arange(len(part))[:, None] / n, 1)  # a sum waits through zeros
        by_column = np.minimum(np.maximum(steps, 2 * slack) * ease * tries, 1)
        chance = np.where(is_sum & (n > 1), by_column, 1).prod(axis=1)
        is_twin = len(part) > 1 and is_sum[1].any() and (is_sum[1] | (part[1] == 0)).all()
        if chance.min() < 0.01 or is_twin:  # a group of one row proves nothing, but keeps the chain
            row = 1 if is_twin else int(np.argmax(chance <= max(COINCIDENCE, chance.min())))
            chances[start + row], subtotals = chance[row], np.append(part[row, 0], subtotals[:200])
            start, window = start + row + 1, 64
            # A total of a higher level follows at once, and sums the last few subtotals.
            for higher in values[start : start + 3, 0]:
                if not (higher and np.isclose(subtotals.cumsum(), higher, 1e-5, 0).any()):
                    break
                chances[start], start = chance[row], start + 1
        elif start + window >= len(values):
            break
        else:
            window *= 4
    # A pattern that repeats, such as visits 1, 2, 3, is one coincidence and not many.
    is_whole = len(values) - start <= 1 and np.prod([*{*chances.values()}]) < 100 * COINCIDENCE
    return [row for row, chance in chances.items() if is_whole or chance < COINCIDENCE]
