"""Numbers as the book's prose quotes them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cvcompanion.plots.style import method_name


def dollars(amount: float) -> str:
    """Whole dollars, with the sign escaped for Markdown."""
    return f"{'−' * bool(amount < 0)}\\${abs(amount):,.0f}"


def rate(happened: ArrayLike) -> str:
    """How often something happened, with its Monte Carlo standard error."""
    return f"{mean_of(100 * np.asarray(happened, float), '.1f')}%"


def miss_rate(row: pd.Series, side: str = "miss") -> str:
    """One rate from a row of `summarize_coverage`."""
    return _with_error(100 * row[side], 100 * row[f"{side}_se"], ".1f") + "%"


def mean_of(values: ArrayLike, spec: str = ".2f") -> str:
    """A simulated mean, with its Monte Carlo standard error."""
    values = np.asarray(values, float)
    return _with_error(values.mean(), values.std(ddof=1) / np.sqrt(values.size), spec)


def correlation(a: ArrayLike, b: ArrayLike) -> tuple[float, str]:
    """A simulated correlation, as a number and as text with its Monte Carlo standard error."""
    value = float(np.corrcoef(np.asarray(a), np.asarray(b))[0, 1])
    return value, _with_error(value, (1 - value**2) / np.sqrt(np.size(a) - 1), ".2f")


def coverage_table(
    summary: pd.DataFrame, *extra: str, unit: float = 1, spec: str = ".3f"
) -> pd.DataFrame:
    """Misses in percent from `summarize_coverage`, then the ``extra`` columns, in ``unit``."""
    table = pd.DataFrame(index=summary.index)
    for column in ["below", "above", *extra]:
        scale, style = (100, ".1f") if column in ("below", "above", "miss") else (1 / unit, spec)
        title = column.replace("_", " ").capitalize() + " (%)" * (scale == 100)
        if column == "n_fits":
            table["Fits"] = summary[column].map("{:,.0f}".format)
            continue
        pairs = scale * summary[[column, f"{column}_se"]].to_numpy()
        table[title] = [_with_error(value, error, style) for value, error in pairs]
    return table.rename(index=method_name).rename_axis([None] * table.index.nlevels)


def _with_error(value: float, error: float, spec: str) -> str:
    return f"{value:{spec}} ± {error:{spec.lstrip('+')}}".replace("-", "−").replace(
        " ", "\N{NO-BREAK SPACE}"
    )
