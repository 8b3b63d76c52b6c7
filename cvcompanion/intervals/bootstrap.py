"""The .632 and .632+ bootstrap estimates of Efron and Tibshirani (1997)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import Seed, check_count
from cvcompanion.errors import InputError
from cvcompanion.fitting import Data
from cvcompanion.intervals.level import Level
from cvcompanion.intervals.run import Run
from cvcompanion.measures import LossLike, RowLoss, Tested
from cvcompanion.measures.row_losses import SQUARED_ERROR
from cvcompanion.result import Interval
from cvcompanion.splits import bootstrap

MOST_PAIRED_VALUES = 1_000


def bootstrap_632(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    *,
    loss: LossLike = None,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
    n_resamples: int = 200,
    plus: bool = True,
) -> Interval:
    """Blend the training error, which is too low, with the out-of-bag error, which is too high.

    The estimate is the published one. The standard error is ours, and is naive: that of the rows'
    mean out-of-bag losses, scaled to the estimate.

    Parameters
    ----------
    estimator, X, y, loss, confidence_level, alternative, rng, n_jobs
        As for `assess`.
    n_resamples : int
        The number of bootstrap samples.
    plus : bool
        Whether to give the out-of-bag error more weight when the model overfits (.632+).

    Returns
    -------
    Interval
    """
    level = Level(confidence_level, alternative)
    run = Run("bootstrap_632", estimator, X, y, loss, level, rng, n_jobs, needs_row_losses=True)
    data, measure, n = run.data, run.measure, run.data.n_rows
    assert isinstance(measure, RowLoss)
    splits = bootstrap(n, check_count("n_resamples", n_resamples, 1), run.rng)
    totals, counts = np.zeros(n), np.zeros(n)
    # Pairing a prediction with other rows' responses takes every class's probability.
    need = "probabilities" if measure.needs == ("likelihoods",) else measure.needs[0]
    with run.fitter(splits.n_fits, also=need) as fitter:
        for batch in fitter.predictions(splits):
            totals += np.nansum(measure.batch_effects(data, batch), axis=(0, 2))
            counts += (batch.blocks == 0).sum(axis=0)
        fitted = fitter.training_predictions()
    by_row = totals[counts > 0] / counts[counts > 0]
    if len(by_row) < 2:
        raise InputError("Too few rows were ever left out of a resample. Raise n_resamples.")

    training, out_of_bag = measure.cost(Tested(data, slice(None), fitted)), by_row.mean()
    estimate = 0.368 * training + 0.632 * out_of_bag
    if plus:
        no_information = _no_information_error(measure, data, fitted[need])
        capped = min(out_of_bag, no_information)
        overfitting = (capped - training) / (no_information - training) if capped > training else 0
        estimate += (0.632 / (1 - 0.368 * overfitting) - 0.632) * (capped - training)
    scale = estimate / out_of_bag if measure.floor == 0 and out_of_bag > 0 else 1
    return run.interval(
        estimate,
        scale * by_row.std(ddof=1) / np.sqrt(len(by_row)),
        target="models of this kind on average, over training sets of this size",
        n_tested=len(by_row),
        notes=["The standard error treats the rows' out-of-bag losses as independent."],
    )


def _no_information_error(measure: RowLoss, data: Data, fitted: NDArray) -> float:
    """The mean loss over all pairings of a response with a prediction, one response at a time."""
    values, counts = np.unique(data.truth, return_counts=True)
    if data.classes is None and len(values) > MOST_PAIRED_VALUES:
        if measure.function is SQUARED_ERROR.function:
            return data.y.var() + fitted.var() + (data.y.mean() - fitted.mean()) ** 2
        # Neighbouring responses are merged, which keeps the time linear in the rows.
        runs = np.array_split(np.sort(data.truth), MOST_PAIRED_VALUES)
        values, counts = np.array([[run.mean(), len(run)] for run in runs]).T

    def mean_loss(value: Any) -> float:
        predicted = fitted[:, value] if measure.needs == ("likelihoods",) else fitted
        return measure.losses(data, np.full(len(fitted), value), predicted).mean()

    return float(np.average([mean_loss(value) for value in values], weights=counts))
