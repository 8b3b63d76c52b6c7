"""Checks on arguments that several functions share."""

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


def check_choice(name: str, value: Any, choices: list[str]) -> str:
    """Return ``value`` if it is one of ``choices``, and otherwise suggest the nearest."""
    if isinstance(value, str) and value in choices:
        return value
    nearest = get_close_matches(str(value).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise InputError(f"Unknown {name} {value!r}.{hint} Choose from: {', '.join(choices)}.")


def check_rng(rng: Seed) -> np.random.Generator:
    """Turn a seed into a generator."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number from 0 up, or a NumPy Generator; got {rng!r}."
        ) from None


def check_column(name: str, values: Any, n_rows: int) -> NDArray:
    """Return one value for each row as a plain array, refusing gaps."""
    import pandas as pd

    column = np.asarray(values)
    if column.dtype.kind == "U" and not isinstance(values, np.ndarray):
        column = np.asarray(values, dtype=object)  # or a NaN among words would become "nan"
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(f"{name} must hold one value for each row; its shape is {column.shape}.")
    if len(column) != n_rows:
        raise InputError(f"X has {n_rows} rows but {name} has {len(column)}; they must match.")
    if column.dtype == object and not pd.isna(column).any():
        plain = np.array(column.tolist())
        column = plain if plain.ndim == 1 else column  # tuples are labels too
    gaps = np.flatnonzero(~np.isfinite(column) if column.dtype.kind == "f" else pd.isna(column))
    if len(gaps):
        raise InputError(
            f"{name} is missing (NaN) or infinite in {len(gaps)} of {n_rows} rows, first at "
            f"position {gaps[0]}. Drop those rows or fill them in."
        )
    return column
