"""The user's rows, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils import _safe_indexing

from cvcompanion.checks import check_column, number_values
from cvcompanion.errors import InputError
from cvcompanion.fitting.copies import find_copies
from cvcompanion.timeline import Timeline, make_timeline

# The variance of a squared error is a fourth power, which must fit in a float.
SMALLEST_RESPONSE, LARGEST_RESPONSE = 1e-60, 1e60


@dataclass(frozen=True)
class Data:
    """``X`` is the user's own object, untouched."""

    X: Any
    y: NDArray
    classes: NDArray | None  # None for a regressor
    truth: NDArray  # y, with each class as its number
    weights: NDArray | None = None
    groups: NDArray | None = None  # numbered from 0
    time: Timeline | None = None
    group_names: Sequence[Any] = ()

    @property
    def n_rows(self) -> int:
        return len(self.y)

    def effective_rows(self, rows: NDArray | None = None) -> float:
        """How many equal rows would say as much as those marked, by Kish's formula."""
        if self.weights is None:
            return self.n_rows if rows is None else int(np.count_nonzero(rows))
        weights = self.weights if rows is None else self.weights[rows]
        return float(weights.sum() ** 2 / (weights @ weights or 1))

    @cached_property
    def class_counts(self) -> NDArray:
        return np.bincount(self.truth, minlength=len(self.labels))

    @property
    def labels(self) -> list[Any]:
        """The classes as plain Python values, for messages."""
        return [] if self.classes is None else self.classes.tolist()

    @cached_property
    def copies(self) -> NDArray | None:
        """For each row, the position of the first that it is a copy of, or its own."""
        return None if self.X is None else find_copies(self.X, self.truth)

    @cached_property
    def units(self) -> NDArray | None:
        """What a split must keep whole, numbered from 0: groups, and a row with its copies."""
        if self.copies is None:
            return self.groups
        own = np.arange(self.n_rows) if self.groups is None else self.groups
        links = coo_array((np.ones(self.n_rows), (own, own[self.copies])), (own.max() + 1,) * 2)
        return connected_components(links, directed=False)[1][own].astype(np.int64)

    @property
    def n_units(self) -> int:
        return self.n_rows if self.units is None else int(self.units.max()) + 1

    @property
    def unit_name(self) -> str:
        if self.groups is not None:
            return "groups"
        return "rows" if self.copies is None else "distinct rows"

    def copies_notes(self, consequence: str) -> list[str]:
        if self.copies is None:
            return []
        n_copies = np.count_nonzero(self.copies != np.arange(self.n_rows))
        verb = "is a copy" if n_copies == 1 else "are copies"
        return [
            f"{n_copies:,} of the {self.n_rows:,} rows {verb} of another, beyond what chance "
            f"explains. {consequence}"
        ]


def take_rows(values: Any, rows: NDArray) -> Any:
    return values[rows] if isinstance(values, np.ndarray) else _safe_indexing(values, rows)


def count_rows(values: Any) -> int | None:
    """None for what does not hold rows."""
    if isinstance(values, str | bytes | dict | set):
        return None
    if hasattr(values, "shape"):
        return values.shape[0] if values.shape else None
    return len(values) if hasattr(values, "__len__") else None


def make_data(
    X: Any,
    y: ArrayLike,
    *,
    classify: bool,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    gap: Any = None,
) -> Data:
    n_rows = count_rows(X)
    if n_rows is None:
        raise InputError(f"X must be an array, a DataFrame or a list; got {type(X).__name__}.")
    y = check_column("y", y, n_rows)
    if n_rows < 2:
        raise InputError(f"Too few rows: there must be at least 2, and there are {n_rows}.")
    classes, truth = number_values(y) if classify else (None, check_size(y))
    if classes is not None and len(classes) < 2:
        raise InputError(
            f"y holds only one class, {classes.tolist()[0]!r}; a classifier needs two."
        )
    group_names, groups = check_groups(groups, n_rows)
    return Data(
        X.tocsr() if issparse(X) else X,
        y,
        classes,
        truth,
        check_weights(sample_weight, n_rows),
        groups,
        make_timeline(time, gap, n_rows),
        group_names,
    )


def check_size(y: NDArray) -> NDArray:
    size = float(np.abs(y).max()) if y.dtype.kind == "f" else 0
    if size and not SMALLEST_RESPONSE <= size <= LARGEST_RESPONSE:
        raise InputError(
            f"The largest response is {size:.3g} in size, and must lie between "
            f"{SMALLEST_RESPONSE:g} and {LARGEST_RESPONSE:g}. Give y in other units."
        )
    return y


def check_groups(groups: ArrayLike | None, n_rows: int) -> tuple[list[Any], NDArray | None]:
    """The groups' names, and each row's place among them."""
    if groups is None:
        return [], None
    names, places = number_values(check_column("groups", groups, n_rows))
    return names.tolist(), places


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> NDArray | None:
    if sample_weight is None:
        return None
    weights = check_column("sample_weight", sample_weight, n_rows)
    if weights.dtype.kind not in "biuf":
        raise InputError(f"The weights must be numbers; the first is {weights.tolist()[0]!r}.")
    if weights.min() < 0 or np.count_nonzero(weights) < 2:
        raise InputError("The weights must be numbers from 0 up, with at least two above 0.")
    return weights.astype(float)
