"""An interval for one fixed model, from its predictions on a test set."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import check_column, listing, number_values
from cvcompanion.errors import InputError
from cvcompanion.fitting import Data, Need
from cvcompanion.fitting.data import check_groups, check_size, check_weights, count_rows
from cvcompanion.fitting.predictions import call_shares
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Evidence, by_group, new_units
from cvcompanion.intervals.level import Level
from cvcompanion.intervals.unit_variance import variance_of_mean
from cvcompanion.measures import LossLike, Tested, find_measure, is_for_classes
from cvcompanion.result import Interval

FEWEST_UNITS = 3
MOST_GUESSED_CLASSES = 20


def assess_predictions(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    pos_label: Any = None,
) -> Interval:
    """An interval for the error of one fixed model, from its predictions on a test set.

    The model must owe nothing to these rows. **Out-of-fold predictions are not a test set:** they
    come from several models that share training rows, so this interval would be too narrow for
    them. Use `assess` instead.

    Parameters
    ----------
    y_true : array
        One number or label for each test row.
    y_pred : array
        What the measure takes: numbers, labels, probabilities or scores. The last two have a
        column for each class, in sorted order. With two classes one column is enough, and is for
        ``pos_label``, or else for the class that sorts last.
    loss : str, scorer or callable, optional
        As for `assess`. The default is ``"zero_one"`` for labels, and for whole-number
        predictions of up to 20 values, and otherwise ``"squared_error"``.
    confidence_level, alternative, pos_label
        As for `assess`.
    groups : array, optional
        A label for each row. Uncertainty is then counted by group, and the error is for new groups.
    sample_weight : array, optional
        Weighs the measure.

    Returns
    -------
    Interval

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> truth, called = [1] * 40 + [0] * 160, [1] * 30 + [0] * 170
    >>> recall = cvc.assess_predictions(truth, called, loss="recall")
    >>> round(recall.low, 2), recall.estimate, round(recall.high, 2)
    (0.6, 0.75, 0.86)
    """
    level, n_rows = Level(confidence_level, alternative), count_rows(y_true) or 0
    if n_rows < FEWEST_UNITS:
        raise InputError(f"y_true must hold at least {FEWEST_UNITS} rows; it has {n_rows}.")
    y, given = check_column("y_true", y_true, n_rows), _check_predictions(y_pred, n_rows)
    classes, truth = _classes(y, given) if _are_classes(loss, y, given) else (None, check_size(y))
    weights, groups = check_weights(sample_weight, n_rows), check_groups(groups, n_rows)[1]
    data, notes = Data(None, y, classes, truth, weights, groups), []

    measure = find_measure(loss, data, pos_label)
    if "predictions" not in measure.needs and given.ndim == 1 and len(data.labels) == 2:
        pos_label = data.labels[1] if pos_label is None else pos_label
        measure = find_measure(loss, data, pos_label)
        if data.labels != [0, 1]:
            notes.append(f"y_pred was taken to be for class {pos_label!r}; see pos_label.")
    predicted = {need: _as_needed(need, given, data, pos_label) for need in measure.needs[:1]}
    effects = measure.effects(Tested(data, slice(None), predicted))
    has_calls = data.labels and "predictions" in predicted
    calls = call_shares(predicted["predictions"], len(data.labels)) if has_calls else None
    units = by_group(effects[None], groups)[0]
    if len(units) < FEWEST_UNITS:
        raise InputError(f"Too few groups: {FEWEST_UNITS} are needed; there are {len(units)}.")
    variance, df = variance_of_mean(effects, data)
    evidence = Evidence(
        float(effects.mean()),
        float(np.sqrt(variance)),
        df,
        units,
        n_informative=measure.n_informative(data, calls),
        n_fits=0,
        target=f"the model that made these predictions, on {new_units(data)} like these",
        notes=tuple(notes),
    )
    return interval_from("assess_predictions", evidence, measure, data, level)


def _check_predictions(y_pred: ArrayLike, n_rows: int) -> NDArray:
    values = np.asarray(y_pred)
    if values.ndim == 2 and values.shape[1] > 1:
        return np.column_stack([check_column("y_pred", column, n_rows) for column in values.T])
    return check_column("y_pred", y_pred, n_rows)


def _are_classes(loss: LossLike, y: NDArray, given: NDArray) -> bool:
    stated = is_for_classes(loss)
    if stated is not None:
        return stated
    if y.dtype.kind not in "iuf" or given.ndim > 1 or ((y == 0) | (y == 1)).all():
        return True
    if given.dtype.kind == "f" or (y % 1).any():
        return False
    is_few = len(number_values(y)[0]) <= MOST_GUESSED_CLASSES
    if loss is None and not is_few:
        raise InputError("These whole numbers could be classes or amounts. Name the loss.")
    return is_few


def _classes(y: NDArray, given: NDArray) -> tuple[NDArray, NDArray]:
    """Those of y, and any that is only predicted."""
    classes, truth = number_values(y)
    if given.ndim == 1 and _are_labels(given, y):
        seen, called = classes, number_values(given)[0]
        # Beside two classes, many whole numbers are scores.
        classes = np.union1d(seen, called) if len(seen) != 2 else seen
        truth = classes.searchsorted(seen)[truth]
    if len(classes) < 2:
        raise InputError(f"y_true holds only one class, {classes.tolist()[0]!r}.")
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise InputError("This measure is for classes, and y_true holds fractions.")
    return classes, truth


def _are_labels(given: NDArray, y: NDArray) -> bool:
    if given.dtype.kind in "biuf":
        return y.dtype.kind in "biuf" and (given.dtype.kind != "f" or not (given % 1).any())
    return y.dtype.kind not in "biuf"


def _as_needed(need: Need, given: NDArray, data: Data, pos_label: Any) -> NDArray:
    n_classes = len(data.labels)
    if need == "predictions":
        return _as_predictions(given, data)
    if given.dtype.kind not in ("biuf" if need == "scores" else "f"):
        raise InputError("This measure needs probabilities or scores in y_pred, and not labels.")
    if given.shape[1:] != (n_classes,) and (given.ndim > 1 or n_classes > 2):
        raise InputError(
            f"y_pred needs a column for each of the classes {listing(data.labels)}; its shape is "
            f"{given.shape}."
        )
    is_reversed = given.ndim == 1 and pos_label == data.labels[0]
    if need == "scores":
        scores = given[:, 1] if given.shape[1:] == (2,) else given
        return -scores.astype(float) if is_reversed else scores
    if given.ndim == 1:
        given = np.column_stack([1 - given, given])[:, :: -1 if is_reversed else 1]
    if given.min() < 0 or np.abs(given.sum(axis=1) - 1).max() > 0.02:
        raise InputError("y_pred must hold probabilities, from 0 to 1, that add up to 1 in a row.")
    return given[np.arange(len(given)), data.truth] if need == "likelihoods" else given


def _as_predictions(given: NDArray, data: Data) -> NDArray:
    if given.ndim == 1 and data.classes is None and given.dtype.kind in "biuf":
        return given
    distinct, places = number_values(given.ravel())
    numbers = {label: number for number, label in enumerate(data.labels)}
    for value in distinct[: len(numbers) + 1].tolist():
        if value not in numbers or given.ndim > 1:
            raise InputError(
                f"This measure needs one prediction for each row, like those in y_true, and y_pred "
                f"holds {value!r}."
                + " For probabilities, use 'log_loss' or 'roc_auc'."
                * isinstance(value, float)
            )
    return np.array([numbers[value] for value in distinct.tolist()])[places]
