"""Decide whether the target is a number or a class, and check that it can be predicted."""

import pandas as pd

from cvcompanion.checks import count
from cvcompanion.errors import InputError

MIN_ROWS = 20
MAX_CLASSES = 100


def prepare_target(target: pd.Series, classify: bool | None) -> pd.Series:
    """Return floats for a regression and integers or text for a classification.

    `classify` is what the loss or the model implies. Without it, text and numbers with two
    values are classes.
    """
    name, n_values = target.name, target.nunique()
    if len(target) < MIN_ROWS:
        raise InputError(f"the table has {count(len(target), 'usable row')}; {MIN_ROWS} are needed")
    if n_values == 1:
        raise InputError(f"the target {name!r} is constant, so there is nothing to predict")
    if target.dtype not in (float, object):
        raise InputError(f"the target {name!r} holds dates; it must hold numbers or classes")
    if classify is None:
        classify = target.dtype == object or n_values == 2
    if not classify:
        if target.dtype == object:
            raise InputError(
                f"the target {name!r} holds classes, but the loss or model is for numbers"
            )
        return target
    if n_values > min(MAX_CLASSES, len(target) / 2):
        raise InputError(
            f"the target {name!r} has {n_values:,} different values, such as "
            f"{str(target.iloc[0])!r:.60}, which is too many to predict as classes"
        )
    if target.dtype == object:
        return target
    # Whole numbers stay numbers, for a user's model that names a class: class_weight={1: 5}.
    return target.astype(int) if (target % 1 == 0).all() else target.astype(str).astype(object)
