"""Find the rows that sum others, by their arithmetic."""

import numpy as np
import pandas as pd

COINCIDENCE = 1e-6  # a sum is believed if chance would give it less often than this
MOST_COLUMNS = 50
_CLOSING = r"(?i)(?:grand |sub-?)?(?:totals?|sum|average|mean|median|std|count|min|max)\b"


def find_totals(cells: pd.DataFrame, numbers: pd.DataFrame, target: str) -> pd.Index:
    """Return the rows of one kind of total. `numbers` has each cell's value, or NaN."""
    numbers = numbers.loc[:, numbers.count() > len(numbers) / 2].replace([np.inf, -np.inf], np.nan)
    numbers = numbers[sorted(numbers, key=lambda name: name != target)[:MOST_COLUMNS]].fillna(0)
    # Rounded, so that floating-point dust does not pass for precision.
    steps = [np.diff(np.unique(numbers[n].round(10))).min(initial=np.inf) for n in numbers]
    for rows in (numbers, numbers[::-1]):
        if found := _closing_runs(rows.to_numpy(), np.array(steps)):
            return rows.index[found].sort_values()
    # An average at the foot sums nothing, and nor does a total whose parts were hidden.
    for _, labels in cells.iloc[:, :2].astype(str).items():
        is_unique = labels.eq(labels.iloc[-1]).sum() == 1 < len(labels)
        if is_unique and labels[-1:].str.match(_CLOSING).item():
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
        chance = (1 / (n_parts**2 * y.nunique()))[is_half].prod()
        if is_half.sum() >= 0.9 * (key.max() + 1) and chance < 100 * COINCIDENCE:
            return cells.index[is_half]
    return cells.index[:0]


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
    is_whole = len(values) - start <= 1 and np.prod(list(chances.values())) < 100 * COINCIDENCE
    return [row for row, chance in chances.items() if is_whole or chance < COINCIDENCE]
