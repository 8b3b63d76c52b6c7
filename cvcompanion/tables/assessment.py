"""Read a table, choose its rows and columns, and assess a model on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.base import is_classifier

from cvcompanion.checks import check_choice, did_you_mean, listing
from cvcompanion.errors import InputError
from cvcompanion.intervals.leaderboard import leaderboard
from cvcompanion.measures.names import check_name, is_for_classes, side_of_limit
from cvcompanion.progress import collecting_warnings
from cvcompanion.tables.cells import read_numbers
from cvcompanion.tables.columns import Hints, type_columns
from cvcompanion.tables.layout import same_names
from cvcompanion.tables.models import NAMED_MODELS, import_model, make_models
from cvcompanion.tables.reading import read_table
from cvcompanion.tables.result import KINDS, TableAssessment
from cvcompanion.tables.screening import screen
from cvcompanion.tables.target import prepare_target, usable_rows

RARE_CLASS = 0.4  # of the share that even classes would have, so a fifth of the rows for two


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
    own = {name: import_model(name) for name in models if ":" in name}
    models = [check_choice("model (yours is module:object)", m, NAMED_MODELS | own) for m in models]
    cells, notes, delimiter = read_table(source, target, sheet, encoding, header)
    names = list(cells)
    target = _find_column(target, names)
    groups, time, weights = (n and _find_column(n, names) for n in (groups, time, weights))
    drop, keep, categories = (_find_columns(given, names) for given in (drop, keep, categories))
    if target in (groups, time, weights, *drop):
        raise InputError(f"{target!r} is the target, so no other option can name it")
    required = [name for name in (target, groups, time, weights) if name]
    as_labels = None if groups == time else groups
    hints = Hints(required, as_labels, categories, decimal, dates, _listed(gaps), delimiter)
    typed, remarks = type_columns(cells.drop(columns=list({*drop} - {*required})), hints)
    frame, rows_left_out = usable_rows(typed, required)
    if time and frame[time].dtype == object:
        raise InputError(f"--time needs numbers or dates, but {time!r} holds text")
    implied = [*map(is_classifier, own.values()), *map(is_for_classes, losses)]
    y = prepare_target(frame[target], next((each for each in implied if each is not None), None))
    classes = {str(label): label for label in sorted(set(y))} if y.dtype != float else {}
    losses = losses or ["zero_one" if classes else "rmse"]

    roles = {groups: "names the groups", weights: "holds the weights"}
    left_out = {name: why for name, why in roles.items() if name and name not in (time, *keep)}
    left_out |= dict.fromkeys(drop, "was given to --drop")
    reasons, doubts = screen(frame.drop(columns=[target, *left_out], errors="ignore"), y)
    left_out |= {name: why for name, why in reasons.items() if name not in (time, *keep)}
    features = frame.drop(columns=[target, *left_out], errors="ignore")
    if features.columns.empty:
        why = "".join(f"; {name!r} {why}" for name, why in list(left_out.items())[:3])
        raise InputError(f"no column is left to predict from{why} (--keep uses one anyway)")
    notes += [note for name, note in [*remarks, *doubts.items()] if note and name not in left_out]
    if not classes and y.nunique() <= 10:
        notes.append(f"{target!r} has {y.nunique()} values; --categories makes them classes.")

    estimators, X = make_models(own, features, bool(classes))
    named_class = same_names(str(positive), list(classes)) if positive is not None else []
    columns = {"groups": groups, "time": time, "sample_weight": weights}
    options: dict[str, Any] = {key: frame[name].to_numpy() for key, name in columns.items() if name}
    options["alternative"] = "two-sided" if limit is None else side_of_limit(losses[0], limit)
    options |= {"confidence_level": level, "rng": seed, "gap": gap, "max_fits": max_fits}
    options["pos_label"] = classes[named_class[0]] if named_class else positive
    options["n_jobs"] = -1 if {"forest", "boosting"} & set(models) else None
    is_rare = classes and y.value_counts(normalize=True).min() < RARE_CLASS / len(classes)
    baseline = None
    with collecting_warnings() as raised:
        board = leaderboard({m: estimators[m] for m in models}, X, y, loss=losses, **options)
        if is_rare and "baseline" not in models:
            baseline = leaderboard(estimators["baseline"], X, y, loss=losses[0], **options).winner
    notes += [f"Warning: {' '.join(message.split())}" for message in raised.values()]
    best, written = board.best, cells[target].loc[frame.index[:100]].map(str)
    descriptions = NAMED_MODELS.get(best) or (type(own[best]).__name__,) * 2
    return TableAssessment(
        interval=board.winner if models[1:] else next(iter(board.intervals[best].values())),
        target_column=target,
        task="classification" if classes else "regression",
        classes=tuple(classes),
        model=best,
        model_description=descriptions[bool(classes)],
        rows_read=len(typed),
        rows_used=len(frame),
        rows_left_out=rows_left_out,
        columns_used={name: KINDS[dtype.kind] for name, dtype in features.dtypes.items()},
        columns_left_out=left_out,
        groups=groups,
        time=time,
        seed=seed,
        limit=limit,
        table_notes=tuple(notes),
        weights=weights,
        baseline=baseline,
        leaderboard=board if models[1:] or losses[1:] else None,
        unit="" if classes else read_numbers(written).unit.max(),
    )


def _find_column(name: str, names: Sequence[str]) -> str:
    if len(matches := same_names(name, names)) > 1:
        raise InputError(f"{name!r} could be any of {listing(matches)}; type one of them exactly")
    if not matches:
        garbled = "" if name.isascii() else " If those look garbled, add --encoding."
        raise InputError(f"no column is called {name!r}. {did_you_mean(name, names)}{garbled}")
    return matches[0]


def _find_columns(given: str | Sequence[str], names: list[str]) -> list[str]:
    """Commas separate names, unless a column has them in its own."""
    split = ([name] if same_names(name, names) else name.split(",") for name in _listed(given))
    return [_find_column(part, names) for parts in split for part in parts]


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))
