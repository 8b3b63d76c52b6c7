"""Find the rows that can be used, and decide whether the target is a number or a class."""

import pandas as pd

from cvcompanion.errors import InputError

MIN_ROWS, MAX_CLASSES = 20, 100


def usable_rows(frame: pd.DataFrame, required: list[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """Also count the rows that are lost, by the first required column in which they have a gap."""
    gaps = frame[list(dict.fromkeys(required))].isna()
    lost = gaps[gaps.any(axis=1)].idxmax(axis=1).value_counts().to_dict()
    if len(usable := frame.dropna(subset=required)) < MIN_ROWS:
        why = "".join(f"; {n:,} with no {name!r} were left out" for name, n in lost.items())
        raise InputError(f"{MIN_ROWS} usable rows are needed, and there are {len(usable)}{why}")
    return usable, lost


def prepare_target(target: pd.Series, classify: bool | None) -> pd.Series:
    """Return floats, or integers or text for classes. A loss or a model may imply `classify`."""
    it, n_values, is_text = f"the target {target.name!r}", target.nunique(), target.dtype == object
    if n_values == 1:
        raise InputError(f"{it} is constant, gaps aside; if a blank is a class, write it in")
    if target.dtype not in (float, object):
        raise InputError(f"{it} holds dates; it must hold numbers or classes")
    if is_text and classify is False:
        raise InputError(f"{it} holds classes, but the loss or model is for numbers")
    if not (is_text or (n_values == 2 if classify is None else classify)):
        return target
    if n_values > min(MAX_CLASSES, len(target) / 2):
        values = f"{n_values:,} different values, such as {str(target.iloc[0])!r:.60}"
        raise InputError(f"{it} has {values}, which is too many to predict as classes")
    # Whole numbers stay numbers, for a user's model that names a class: class_weight={1: 5}.
    is_whole = not is_text and (target % 1 == 0).all()
    return target.astype(int) if is_whole else target.astype(str).astype(object)
