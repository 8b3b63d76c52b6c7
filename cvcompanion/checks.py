"""Checks on arguments that several functions share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError

Seed = int | np.random.Generator | np.random.SeedSequence | None


def check_count(name: str, value: Any, minimum: int) -> int:
    """Return ``value`` if it is a whole number of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or value < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")
    return int(value)


def check_limit(size: float, most: float, unit: str) -> None:
    """Refuse a table that is larger than we can handle."""
    if size > most:
        raise InputError(f"the table is over the limit of {most:,} {unit}; use a part of it")


def did_you_mean(given: Any, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest names, or lists some if none is near."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(str(given).casefold(), by_folded):
        return f"Did you mean {' or '.join(repr(by_folded[name]) for name in nearest)}?"
    return f"Choose from {listing(by_folded.values(), most=12)}."


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items, and count the rest."""
    quoted = [repr(item) for item in items]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def count(number: int, noun: str) -> str:
    """Return "1 row" or "2 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    """Return ``value`` if it is one of ``choices``, and otherwise suggest the nearest."""
    if isinstance(value, str) and value in choices:
        return value
    raise InputError(f"Unknown {name}: {value!r}. {did_you_mean(value, choices)}")


def check_rng(rng: Seed) -> np.random.Generator:
    """Turn a seed into a generator."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        other = "" if isinstance(rng, Integral) else ", or a NumPy Generator"
        raise InputError(f"rng must be a whole number from 0 up{other}; got {rng!r}.") from None


def check_column(name: str, values: Any, n_rows: int) -> NDArray:
    """Return one value for each row as a plain array, refusing gaps."""
    import pandas as pd
    from pandas.api.types import infer_dtype

    column = np.asarray(values)
    if column.dtype.kind == "U" and not isinstance(values, np.ndarray):
        column = np.asarray(values, dtype=object)  # or a NaN among words would become "nan"
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(f"{name} must hold one value for each row; its shape is {column.shape}.")
    if len(column) != n_rows:
        raise InputError(f"There are {n_rows} rows but {name} has {len(column)}; they must match.")
    if column.dtype == object and infer_dtype(column) != "string" and not pd.isna(column).any():
        plain = np.array(column.tolist())
        column = plain if plain.ndim == 1 else column  # tuples are labels too
    gaps = np.flatnonzero(~np.isfinite(column) if column.dtype.kind == "f" else pd.isna(column))
    if len(gaps):
        raise InputError(
            f"{name} is missing (NaN) or infinite in {len(gaps)} of {n_rows} rows, first at "
            f"position {gaps[0]}. Drop those rows or fill them in."
        )
    return column


def number_values(values: NDArray) -> tuple[NDArray, NDArray]:
    """The distinct values in order, and each row's place among them."""
    import pandas as pd

    places, distinct = pd.factorize(values, sort=True)  # np.unique is slow on text
    return np.asarray(distinct), places
