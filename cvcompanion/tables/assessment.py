"""Read a table, choose its rows and columns, and assess a model on it."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

import cvcompanion as cvc
from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError
from cvcompanion.losses import LOSSES
from cvcompanion.tables.columns import type_columns
from cvcompanion.tables.encoding import as_array, category_allowance
from cvcompanion.tables.layout import table_from_frame
from cvcompanion.tables.models import NAMED_MODELS, import_model, named_model
from cvcompanion.tables.names import find_column, find_columns
from cvcompanion.tables.reading import read_table
from cvcompanion.tables.result import TableAssessment
from cvcompanion.tables.screening import screen, suspicions
from cvcompanion.tables.target import prepare_target

_KINDS = {"f": "numbers", "M": "dates", "O": "categories"}


def assess_table(
    source: str | Path | pd.DataFrame,
    target: str,
    *,
    model: str = "linear",
    loss: str | None = None,
    level: float = 0.95,
    limit: float | None = None,
    groups: str | None = None,
    time: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    categories: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    seed: int = 0,
) -> TableAssessment:
    """Put an interval on the error of a model that predicts `target` from the other columns.

    `source` is a DataFrame, or the path of a CSV, TSV, Excel or Parquet file. The options are
    those of ``cvcompanion assess``. With a `limit`, the interval is one-sided.
    """
    _check_options(loss, level, seed)
    own_model = None if model in NAMED_MODELS else import_model(model)
    if isinstance(source, pd.DataFrame):
        table = table_from_frame(source)
    else:
        table = read_table(Path(source), target, sheet)

    names = list(table.cells)
    target = find_column(target, names)
    groups = find_column(groups, names) if groups else None
    time = find_column(time, names) if time else None
    drop, keep, categories = (find_columns(given, names) for given in (drop, keep, categories))
    if target in (groups, time, *drop):
        raise InputError(f"{target!r} is the target, so it cannot be in --drop, --groups or --time")
    required = [name for name in (target, groups, time) if name]
    if groups and groups != time:
        categories.append(groups)  # only equality matters, so no spelling is ambiguous

    table.cells = table.cells.drop(columns=[name for name in drop if name not in required])
    frame, remarks = type_columns(table, categories=categories, decimal=decimal, dates=dates)
    frame, rows_left_out = _complete_rows(frame, required)
    if time and frame[time].dtype == object:
        raise InputError(f"--time needs numbers or dates, but {time!r} holds text")
    y = prepare_target(frame[target], _implied_task(loss, own_model))
    classify = y.dtype != float

    left_out = dict.fromkeys(drop, "was given to --drop")
    if groups and groups not in keep:
        left_out[groups] = "names the groups"
    features = frame.drop(columns=[target, *left_out], errors="ignore")
    left_out |= {name: why for name, why in screen(features, y).items() if name not in keep}
    features = features.drop(columns=list(left_out), errors="ignore")
    if features.columns.empty:
        reasons = "".join(f"; {name!r} {why}" for name, why in list(left_out.items())[:3])
        raise InputError(f"no column is left to predict from{reasons} (--keep uses one anyway)")
    notes = table.notes + [note for name, note in remarks.items() if name not in left_out]
    notes += suspicions(features, y)
    if not classify and y.nunique() <= 10:
        notes.append(f"{target!r} has {y.nunique()} values; --categories makes them classes.")

    if own_model is None:
        is_category = (features.dtypes == "object").to_numpy()
        estimator, X = named_model(model, classify, is_category, seed), as_array(features)
        notes += _pooled_categories(features.loc[:, is_category])
    else:
        estimator, X = own_model, features
    loss = loss or ("zero_one" if classify else "rmse")
    # A linear fit is so small that BLAS threads spend longer waiting than working.
    threads = 1 if model == "linear" else None
    with threadpool_limits(threads), warnings.catch_warnings(record=True) as raised:
        interval = cvc.assess(
            estimator,
            X,
            y.to_numpy(),
            loss=loss,
            confidence_level=level,
            alternative=_alternative(limit, loss),
            rng=seed,
            n_jobs=-1 if model in ("forest", "boosting") else None,
            groups=frame[groups].to_numpy() if groups else None,
            time=frame[time].to_numpy() if time else None,
        )
    notes += dict.fromkeys(f"Warning: {' '.join(str(each.message).split())}" for each in raised)

    return TableAssessment(
        interval=interval,
        target_column=target,
        classes=tuple(map(str, sorted(y.unique()))) if classify else (),
        model=model,
        model_description=NAMED_MODELS[model][classify]
        if own_model is None
        else type(own_model).__name__,
        rows_read=len(table.cells),
        rows_used=len(frame),
        rows_left_out=rows_left_out,
        columns_used={name: _KINDS[dtype.kind] for name, dtype in features.dtypes.items()},
        columns_left_out=left_out,
        groups=groups,
        time=time,
        seed=seed,
        limit=limit,
        table_notes=tuple(notes),
    )


def _check_options(loss: str | None, level: float, seed: int) -> None:
    if loss is not None:
        check_choice("--loss", loss, list(LOSSES))
    if not 0 < level < 1:
        raise InputError(f"--level must lie between 0 and 1, such as 0.9, not {level:g}")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must lie between 0 and {2**32 - 1}")


def _alternative(limit: float | None, loss: str) -> str:
    """Return the side that a limit asks about."""
    if limit is None:
        return "two-sided"
    if not 0 <= limit < math.inf:
        raise InputError(f"--limit must be a number from 0 up, not {limit:g}")
    if limit > 1 and loss in ("zero_one", "roc_auc"):
        raise InputError(f"--limit for {loss} is a share, such as 0.1, not {limit:g}")
    return "greater" if loss == "roc_auc" else "less"


def _implied_task(loss: str | None, own_model: object) -> bool | None:
    """Return whether the options call for classes, or None if they leave it open."""
    if own_model is not None:
        return is_classifier(own_model)
    # Only the losses for classes have a worst case.
    return LOSSES[loss].for_classes if loss else None


def _complete_rows(frame: pd.DataFrame, required: list[str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """Leave out the rows with a gap in a required column, and count them by column."""
    left_out = {}
    for name in required:
        if n_gaps := int(frame[name].isna().sum()):
            left_out[name] = n_gaps
            frame = frame.dropna(subset=[name])
    return frame, left_out


def _pooled_categories(categories: pd.DataFrame) -> list[str]:
    allowance = category_allowance(categories.shape[1])
    return [
        f"{name!r} has {n:,} categories; the model tells the commonest {allowance} apart."
        for name, n in categories.nunique().items()
        if n > allowance
    ]
