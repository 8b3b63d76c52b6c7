"""Rows in time: which come before which, and how they fall into periods."""

import re
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import check_column, number_values
from cvcompanion.errors import InputError
from cvcompanion.splits import TEST, TRAIN, UNUSED

FEWEST_PERIODS = 3


@dataclass(frozen=True)
class Timeline:
    ranks: NDArray  # of each row's time; equal for ties
    cutoffs: NDArray  # a model that predicts this row may learn only from lower ranks

    def take(self, rows: NDArray) -> Self:
        return type(self)(self.ranks[rows], self.cutoffs[rows])

    def forward_rounds(self, groups: NDArray | None, n_periods: int) -> list[NDArray]:
        """`TRAIN_TEST` rounds that test on the later half of the rows, a period at a time."""
        starts, rounds = self._period_starts(n_periods), []
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
            tested = (start <= self.ranks) & (self.ranks < end)
            past = self.ranks < self.cutoffs[tested].min()
            if not past.any():
                continue
            if groups is not None:
                past &= ~np.isin(groups, groups[tested])
            if not past.any():
                raise InputError(
                    "With both groups and time, every earlier row shares a group with the period "
                    "being tested. To predict the future of groups already seen, pass time alone."
                )
            rounds.append(np.select([past, tested], [TRAIN, TEST], UNUSED))
        if starts and not rounds:
            raise InputError("gap is so long that it leaves no rows to train on.")
        return rounds

    def _period_starts(self, n_periods: int) -> list[int]:
        """Ties share a period, and a moment with few rows joins its neighbour's."""
        moments, counts = np.unique(self.ranks, return_counts=True)
        if len(moments) < 2:
            raise InputError("time has one distinct value, so there is no past to train on.")
        rows_before, n_rows = np.cumsum(counts)[:-1], len(self.ranks)
        size = n_rows / (2 * n_periods)
        starts: list[int] = []
        end = n_rows
        for wanted in n_rows - size * np.arange(1, n_periods + 1):
            allowed = np.flatnonzero((size / 2 <= rows_before) & (rows_before <= end - size / 2))
            if not len(allowed) or (end <= n_rows / 2 and len(starts) >= FEWEST_PERIODS):
                break
            nearest = allowed[np.abs(rows_before[allowed] - wanted).argmin()]
            starts.insert(0, moments[nearest + 1])
            end = rows_before[nearest]
        return starts


def make_timeline(time: ArrayLike | None, gap: Any, n_rows: int) -> Timeline | None:
    if time is None:
        if gap is not None:
            raise InputError("gap is measured in time, so it needs time too.")
        return None
    moments, ranks = number_values(_sortable(check_column("time", time, n_rows)))
    if gap is None:
        return Timeline(ranks, ranks)
    index = pd.Index(moments)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if pd.api.types.is_numeric_dtype(index):
        if not (isinstance(gap, Real) and float(gap) >= 0):
            raise InputError(f"time holds numbers, so gap must be a number from 0 up; got {gap!r}.")
        index = index.astype(float)
    else:
        gap = _duration(gap)
        index = index if isinstance(index, pd.TimedeltaIndex) else pd.DatetimeIndex(index)
    return Timeline(ranks, np.searchsorted(index.to_numpy(), (index - gap).to_numpy())[ranks])


def _duration(gap: Any) -> pd.Timedelta:
    has_unit = isinstance(gap, timedelta | np.timedelta64) or str(gap)[-1:].isalpha()
    has_unit &= not re.search(
        r"\d ?[mM]$", str(gap)
    )  # pandas reads minutes, where months are meant
    duration = pd.to_timedelta(gap, errors="coerce") if has_unit else pd.NaT
    if not duration >= pd.Timedelta(0):
        raise InputError(f"time holds dates, so gap must be such as '7 days'; got {gap!r}.")
    return duration


def _sortable(time: NDArray) -> NDArray:
    """Text sorts "10/1" before "9/1", so it is accepted only as ISO dates."""
    if not isinstance(time[0], str | bytes):
        return time
    dates = pd.to_datetime(time, format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        raise InputError(
            f"time must hold numbers, dates, or text such as 2024-01-31; got "
            f"{str(time[dates.isna()][0])!r}. Convert it first, with pandas.to_datetime."
        )
    return dates.tz_localize(None).to_numpy()
