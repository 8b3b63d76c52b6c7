"""A measure of the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError
from cvcompanion.fitting import Data, Need
from cvcompanion.measures.base import Measure, Tested
from cvcompanion.measures.jackknife import Jackknifed
from cvcompanion.measures.row_losses import RowLoss
from cvcompanion.progress import in_background

TRIAL_ROWS = 200


@dataclass(frozen=True)
class OwnMeasure:
    function: Callable[..., Any]
    name: str
    need: Need = "predictions"
    bounds: tuple[float, float] | None = None  # None for a bare function, which gives row losses
    higher_is_better: bool | None = None


def measure(
    function: Callable[..., Any],
    *,
    needs: str = "predictions",
    bounds: tuple[float, float] = (-np.inf, np.inf),
    higher_is_better: bool | None = None,
    name: str | None = None,
) -> OwnMeasure:
    """Make a measure of your own, to pass as ``loss``.

    Parameters
    ----------
    function : callable
        ``function(y_true, y_pred)`` returns one value for each row, from that row alone, or one
        number for all the rows. The second kind is slower, and with ``sample_weight`` it must take
        that keyword too.
    needs : {"predictions", "probabilities", "scores"}
        What ``y_pred`` holds. With two classes it has one value for each row, for the class
        that sorts last, or for ``pos_label``. With more it has a column for each class, in
        sorted order.
    bounds : (float, float)
        The measure's range, which the interval never leaves.
    higher_is_better : bool, optional
        Which way a leaderboard ranks. By default, the way that perfect predictions move it.
    name : str, optional
        What the result calls it. The default is the function's name.

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> def doubt(y_true, probability):
    ...     return abs(y_true - probability)
    >>> loss = cvc.measure(doubt, needs="probabilities", bounds=(0, 1))
    >>> round(cvc.assess_predictions([0, 1, 1, 0], [0.1, 0.8, 0.6, 0.3], loss=loss).estimate, 2)
    0.25
    """
    need: Any = check_choice("needs", needs, ["predictions", "probabilities", "scores"])
    if not callable(function):
        raise InputError(f"measure takes a function of y_true and y_pred; got {function!r:.60}.")
    if not (np.shape(bounds) == (2,) and None not in bounds and bounds[0] < bounds[1]):
        raise InputError(f"bounds must be (lowest, highest), such as (0, 1); got {bounds!r}.")
    return OwnMeasure(function, name or name_of(function), need, bounds, higher_is_better)


def name_of(function: Any) -> str:
    return getattr(function, "__name__", "<lambda>").replace("<lambda>", "custom")


@dataclass(frozen=True, kw_only=True)
class _OfClasses(RowLoss):
    @property
    def notes(self) -> list[str]:
        return [
            "Your loss was given predicted classes. If it expects probabilities, pass "
            "cvcompanion.measure(loss, needs='probabilities')."
        ]


def from_function(own: OwnMeasure, data: Data, positive: int) -> Measure:
    """Try the function on made-up predictions, to learn which kind it is."""
    if own.need != "predictions" and data.classes is None:
        raise InputError(f"{own.name} needs {own.need}, which only a classifier gives.")
    call = partial(_call, own, positive if len(data.labels) == 2 else None)
    y, made_up, perfect = _trial(own.need, data)
    is_weighted = data.weights is not None
    with in_background():
        values = np.asarray(call(y, made_up), float)
        is_by_row = values.shape == y.shape
        if is_by_row and not np.allclose(values[::2], call(y[::2], made_up[::2]), equal_nan=True):
            raise InputError(
                f"In {own.name}, a row's value depends on other rows, so it is not a row loss. "
                "Name a measure such as 'r2', or return one number and use cvcompanion.measure."
            )
    if not is_by_row and (values.ndim or own.bounds is None):
        raise InputError(
            f"The loss must return one value for each row; for {len(y)} rows it returned shape "
            f"{values.shape}. For one number, wrap it in cvcompanion.measure or make_scorer."
        )
    if is_weighted and not is_by_row and not _takes_weights(own.function):
        raise InputError(
            f"{own.name} gives one number, so with weights it must take sample_weight."
        )
    is_bare_on_classes = own.bounds is None and data.classes is not None
    low, high = own.bounds or (-np.inf, np.inf)
    if is_bare_on_classes and np.isfinite(values).all() and np.ptp(values):
        low, high = values.min(), values.max()  # the trial held every pair of classes
    higher_is_better = own.higher_is_better
    if higher_is_better is None:
        with in_background():
            higher_is_better = np.mean(call(y, perfect)) > values.mean()
    step, best = (-1, high) if higher_is_better else (1, low)
    origin = float(best) if np.isfinite(best) else 0.0
    floor, ceiling = sorted([(low - origin) * step, (high - origin) * step])
    common: dict[str, Any] = {"name": own.name, "needs": (own.need,), "origin": origin}
    common |= {"step": step, "floor": floor + 0.0, "ceiling": ceiling, "worst": ceiling - floor}
    if is_by_row:
        kind = _OfClasses if is_bare_on_classes else RowLoss
        words = f"mean {own.name}" + " loss" * (own.bounds is None)
        return kind(
            function=partial(_as_cost, call, origin, step), words=words, is_users=True, **common
        )
    found = Jackknifed(function=partial(_on_tested, own, call), words=own.name, **common)
    if found.has_worst_case:
        return replace(found, step=step * ceiling, ceiling=1, worst=1, shape="share")
    return found


def _trial(need: Need, data: Data) -> tuple[NDArray, NDArray, NDArray]:
    """Responses, random predictions of them, and perfect ones."""
    rng = np.random.default_rng(0)
    if data.classes is None:
        y = data.y[rng.permutation(min(data.n_rows, TRIAL_ROWS))]
        return y, rng.permutation(y), y
    n_classes = len(data.classes)
    truth, called = np.divmod(rng.permutation(max(n_classes**2, 9)) % n_classes**2, n_classes)
    y = data.classes[truth]
    if need == "predictions":
        return y, data.classes[called], y
    chances = rng.dirichlet(np.ones(n_classes), len(truth))
    both = np.array([chances, 0.01 * chances + 0.99 * (truth[:, None] == np.arange(n_classes))])
    made_up, perfect = both[..., 1] - 0.5 if need == "scores" and n_classes == 2 else both
    return y, made_up, perfect


def _takes_weights(function: Callable) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in parameters)


def _call(
    own: OwnMeasure, positive: int | None, y: NDArray, predicted: NDArray, **more: Any
) -> Any:
    if positive is not None and own.need == "probabilities":
        predicted = predicted[:, positive]
    elif positive == 0 and own.need == "scores":
        predicted = -predicted
    return own.function(y, predicted, **more)


def _as_cost(call: Callable, origin: float, step: int, y: NDArray, predicted: NDArray) -> NDArray:
    return (np.asarray(call(y, predicted), float) - origin) * step


def _on_tested(own: OwnMeasure, call: Callable, tested: Tested) -> float:
    data, predicted = tested.data, tested.predicted[own.need]
    if own.need == "predictions" and data.classes is not None:
        predicted = data.classes[predicted]
    weights = {} if data.weights is None else {"sample_weight": data.weights[tested.rows]}
    return call(data.y[tested.rows], predicted, **weights)
