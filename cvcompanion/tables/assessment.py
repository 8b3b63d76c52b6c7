"""Read a table, choose its rows and columns, and assess a model on it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

from cvcompanion.errors import InputError
from cvcompanion.intervals.leaderboard import leaderboard
from cvcompanion.measures.names import built_in, check_name, higher_is_better, is_for_classes
from cvcompanion.progress import collecting_warnings
from cvcompanion.tables.columns import Hints, type_columns
from cvcompanion.tables.encoding import MOST_CATEGORIES
from cvcompanion.tables.layout import table_from_frame
from cvcompanion.tables.models import NAMED_MODELS, import_model, make_models
from cvcompanion.tables.names import find_column, find_columns
from cvcompanion.tables.numerals import read_numbers
from cvcompanion.tables.reading import read_table
from cvcompanion.tables.result import TableAssessment
from cvcompanion.tables.screening import screen
from cvcompanion.tables.target import prepare_target

RARE_CLASS = 0.4  # of the share that even classes would have, so a fifth of the rows for two
_KINDS = {"f": "numbers", "M": "dates", "O": "categories"}


def assess_table(
    source: str | Path | pd.DataFrame,
    target: str,
    *,
    model: str | Sequence[str] = "linear",
    loss: str | Sequence[str] | None = None,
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
    weights: str | None = None,
    gap: float | str | None = None,
    positive: str | None = None,
    max_fits: int | None = None,
    encoding: str | None = None,
    header: int | None = None,
    gaps: Sequence[str] | None = None,
) -> TableAssessment:
    """Put an interval on the error of a model that predicts `target` from the other columns.

    `source` is a DataFrame, or the path of a CSV, TSV, Excel or Parquet file. Every other argument
    is the option of that name of ``cvcompanion assess``. The result prints as the command does,
    and has its JSON keys as attributes, with the interval's own under ``interval``.
    """
    models, losses = _listed(model), list(map(check_name, _listed(loss)))
    if not 0 < level < 1:
        raise InputError(f"--level must lie between 0 and 1, such as 0.9, not {level:g}")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must lie between 0 and {2**32 - 1}")
    own_models = {name: import_model(name) for name in models if name not in NAMED_MODELS}
    if isinstance(source, pd.DataFrame):
        table = table_from_frame(source)
    else:
        table = read_table(Path(source), target, sheet, encoding, header)

    names = list(table.cells)
    target = find_column(target, names)
    groups, time, weights = (name and find_column(name, names) for name in (groups, time, weights))
    drop, keep, categories = (find_columns(given, names) for given in (drop, keep, categories))
    if target in (groups, time, weights, *drop):
        raise InputError(f"{target!r} is the target, so no other option can name it")
    required = [name for name in (target, groups, time, weights) if name]
    table.cells = table.cells.drop(columns=[name for name in drop if name not in required])
    gaps = gaps if gaps is None else _listed(gaps)
    hints = Hints(required, None if groups == time else groups, categories, decimal, dates, gaps)
    frame, remarks = type_columns(table, hints)
    rows_left_out = {}
    for name in required:
        if n_gaps := int(frame[name].isna().sum()):
            rows_left_out[name], frame = n_gaps, frame.dropna(subset=[name])
    if time and frame[time].dtype == object:
        raise InputError(f"--time needs numbers or dates, but {time!r} holds text")
    implied = [*map(is_classifier, own_models.values()), *map(is_for_classes, losses)]
    try:
        y = prepare_target(frame[target], next((k for k in implied if k is not None), None))
    except InputError as error:
        lost = (f"; {n:,} rows with no {name!r} were left out" for name, n in rows_left_out.items())
        raise InputError(f"{error}{''.join(lost)}") from None
    classify = y.dtype != float
    losses = losses or ["zero_one" if classify else "rmse"]

    roles = {groups: "names the groups", weights: "holds the weights"}
    left_out = {name: why for name, why in roles.items() if name and name not in (time, *keep)}
    left_out |= dict.fromkeys(drop, "was given to --drop")
    features = frame.drop(columns=[target, *left_out], errors="ignore")
    reasons, suspicions = screen(features, y)
    left_out |= {name: why for name, why in reasons.items() if name not in (time, *keep)}
    features = features.drop(columns=list(left_out), errors="ignore")
    if features.columns.empty:
        why = "".join(f"; {name!r} {why}" for name, why in list(left_out.items())[:3])
        raise InputError(f"no column is left to predict from{why} (--keep uses one anyway)")
    remarked = [*remarks.items(), *suspicions.items()]
    notes = table.notes + [note for name, note in remarked if name not in left_out]
    notes += _model_notes(features, y)

    estimators, X = make_models([*models, "baseline"], own_models, features, classify, seed)
    guess = estimators["baseline"] if "baseline" in models else estimators.pop("baseline")
    classes = {str(label).lower(): label for label in y.unique().tolist()} if classify else {}
    is_rare = classify and y.value_counts(normalize=True).min() < RARE_CLASS / len(classes)
    options: dict[str, Any] = {
        "confidence_level": level,
        "alternative": _alternative(limit, losses[0]),
        "rng": seed,
        "n_jobs": -1 if {"forest", "boosting"} & set(models) else None,
        "groups": frame[groups].to_numpy() if groups else None,
        "time": frame[time].to_numpy() if time else None,
        "sample_weight": frame[weights].to_numpy() if weights else None,
        "gap": gap,
        "pos_label": None if positive is None else classes.get(str(positive).lower(), positive),
        "max_fits": max_fits,
    }
    # A linear fit is so small that BLAS threads spend longer waiting than working.
    with threadpool_limits(1 if models == ["linear"] else None), collecting_warnings() as raised:
        board = leaderboard(estimators, X, y.to_numpy(), loss=losses, **options)
        baseline = None
        if is_rare and "baseline" not in models:
            baseline = leaderboard(guess, X, y.to_numpy(), loss=losses[0], **options).winner
    notes += [f"Warning: {' '.join(message.split())}" for message in raised.values()]
    best = board.best
    return TableAssessment(
        interval=board.winner if models[1:] else next(iter(board.intervals[best].values())),
        target_column=target,
        classes=tuple(map(str, sorted(y.unique()))) if classify else (),
        model=best,
        model_description=NAMED_MODELS.get(best, (type(estimators[best]).__name__,) * 2)[classify],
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
        weights=weights,
        baseline=baseline,
        leaderboard=board if models[1:] or losses[1:] else None,
        unit=""
        if classify
        else read_numbers(table.cells[target].dropna()[:100].map(str)).unit.max(),
    )


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))


def _alternative(limit: float | None, loss: str) -> str:
    """Return the side that a limit asks about."""
    if limit is None:
        return "two-sided"
    if not math.isfinite(limit):
        raise InputError(f"--limit must be a number, not {limit:g}")
    if limit > 1 and loss != "brier" and getattr(built_in(loss), "ceiling", 0) == 1:
        raise InputError(f"--limit for {loss} is a share, such as 0.1, not {limit:g}")
    return "greater" if higher_is_better(loss) else "less"


def _model_notes(features: pd.DataFrame, y: pd.Series) -> list[str]:
    notes = []
    if y.dtype == float and y.nunique() <= 10:
        notes.append(f"{y.name!r} has {y.nunique()} values; --categories makes them classes.")
    return notes + [
        f"{name!r} has {n:,} categories, of which the commonest {MOST_CATEGORIES} are told apart."
        for name, column in features.items()
        if column.dtype == object and (n := column.nunique()) > MOST_CATEGORIES
    ]
