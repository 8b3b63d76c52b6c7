"""Any scikit-learn scorer, called on a stand-in that replays held-out predictions."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from cvcompanion.errors import InputError
from cvcompanion.fitting import Data, Need, Predictions
from cvcompanion.fitting.data import take_rows
from cvcompanion.measures.base import Tested
from cvcompanion.measures.jackknife import Jackknifed
from cvcompanion.progress import in_background

_METHODS: dict[str, Need] = {
    "predict": "predictions",
    "predict_proba": "probabilities",
    "decision_function": "scores",
}


class _Replay(BaseEstimator):
    """Has the methods whose predictions it holds, and records which of them are called."""

    def __init__(self, classes_: NDArray | None, predicted: Predictions) -> None:
        self.classes_, self.predicted, self.called = classes_, predicted, []  # type: ignore[var-annotated]

    def __sklearn_tags__(self) -> Any:
        kind = "regressor" if self.classes_ is None else "classifier"
        return replace(super().__sklearn_tags__(), estimator_type=kind)

    def __getattr__(self, method: str) -> Any:
        need = _METHODS.get(method)
        if need is None or need not in self.predicted:
            raise AttributeError(f"a scorer may use only the model's predictions, and not {method}")

        def replay(_: Any) -> NDArray:
            self.called.append(need)
            values = self.predicted[need]
            is_labels = need == "predictions" and self.classes_ is not None
            return self.classes_[values] if is_labels else values  # type: ignore[index]

        replay.__name__ = method
        return replay


def from_scorer(scorer: Any, data: Data, name: str | None = None) -> Jackknifed:
    """A ``neg_`` name gives the positive error; an object gives what it gives."""
    is_plain = not type(scorer).__module__.startswith("sklearn.")
    name = name or (getattr(scorer, "__name__", "") if is_plain else str(scorer))
    sign = -1 if name.startswith("neg_") else 1
    # A scorer states no range and can be wrong about its direction, so we try it.
    truth, everyone = data.truth, np.arange(data.n_rows)
    shuffled = np.random.default_rng(0).permutation(truth)
    mistaken = (truth + 1) % len(data.labels) if data.labels else shuffled
    trials = [truth, np.where(everyone % 7 == 0, mistaken, truth), mistaken]
    replays = [_Replay(data.classes, _certain_of(each, data)) for each in trials]
    with in_background():
        try:
            best, near, worst = (
                round(sign * _call(scorer, each, data, everyone, is_plain), 12) for each in replays
            )
        except Exception as error:
            raise InputError(f"The scorer {name} cannot score these rows: {error}") from error
    found = Jackknifed(
        name=name.removeprefix("neg_") or "scorer",
        words=name.removeprefix("neg_").replace("_", " ") if name.isidentifier() else "score",
        needs=tuple(dict.fromkeys(replays[0].called)),
        function=partial(_score, scorer, sign, is_plain),
        sees_features=is_plain,
        floor=-np.inf,
        step=1 if best < worst else -1 if best > worst else -sign,
    )
    if best not in (0, 1) or not min(best, worst) <= near <= max(best, worst) or best == worst:
        return found
    found = replace(found, floor=0, origin=best, shape="ratio" if best else "mean")
    if (best, worst) != (1, 0) or not data.labels:
        return found
    return replace(found, ceiling=1, worst=1, shape="share")


def _certain_of(truth: NDArray, data: Data) -> Predictions:
    if data.classes is None:
        return {"predictions": truth}
    probabilities = (truth[:, None] == np.arange(len(data.labels))).astype(float)
    scores = 2.0 * truth - 1 if len(data.labels) == 2 else probabilities
    return {"predictions": truth, "probabilities": probabilities, "scores": scores}


def _score(scorer: Any, sign: int, is_plain: bool, tested: Tested) -> float:
    replay = _Replay(tested.data.classes, tested.predicted)
    return sign * _call(scorer, replay, tested.data, tested.rows, is_plain)


def _call(scorer: Any, replay: _Replay, data: Data, rows: Any, is_plain: bool) -> float:
    X = take_rows(data.X, rows) if is_plain and data.X is not None else None
    weights = {} if data.weights is None else {"sample_weight": data.weights[rows]}
    return float(scorer(replay, X, data.y[rows], **weights))
