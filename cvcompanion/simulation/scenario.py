"""What a scenario is: a source of data sets that can tell any fitted model's true error."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cvcompanion.checks import Seed
from cvcompanion.errors import InputError
from cvcompanion.fitting import classifies, make_data, make_problem
from cvcompanion.fitting.refit import Refitter
from cvcompanion.measures import LossLike, Tested, find_measure

TEST_ROWS = 20_000  # stand in for the population where there is no closed form


@dataclass(frozen=True)
class Sample:
    """One data set.

    Attributes
    ----------
    X : array
        The features.
    y : array
        The responses.
    true_error : callable
        Takes a fitted model and returns its expected loss on a new row.
    structure : dict
        ``groups`` or ``time``, if the rows have them.
    """

    X: Any
    y: NDArray
    true_error: Callable[[Any], float]
    structure: dict[str, NDArray] = field(default_factory=dict)


class Scenario(ABC):
    """Subclass this, with ``estimator``, ``loss`` and `draw`, to study a setting of your own."""

    estimator: Any
    loss: LossLike

    @abstractmethod
    def draw(self, rng: Seed = None) -> Sample:
        """Draw one data set."""

    @property
    def estimators(self) -> tuple[Any, ...]:
        """The leading arguments of an interval method."""
        return (self.estimator,)

    def with_loss(self, loss: LossLike) -> Self:
        """The same scenario, judged by another loss. Override this if `draw` is your own."""
        if not type(self).draw.__module__.startswith("cvcompanion."):
            raise InputError(
                f"A method sets loss={loss!r}, and {type(self).__name__} gives its true error in "
                f"{self.loss!r}. Set the loss on the scenario, or give it a with_loss method."
            )
        changed = copy(self)
        changed.loss = loss
        return changed

    def true_error(self, sample: Sample, seed: int = 0) -> float:
        """Err_XY: the true error of the estimator once it is fitted to all of ``sample``."""
        return self._true_error_of(self.estimator, sample, seed)

    def err_x(self, sample: Sample) -> float:
        """Err_X: the mean true error over new responses at these features, or NaN if unknown."""
        return np.nan

    def _true_error_of(self, estimator: Any, sample: Sample, seed: int) -> float:
        data = make_data(sample.X, sample.y, classify=classifies(estimator))
        model = Refitter(make_problem(estimator, data)).fit(np.arange(data.n_rows), seed)
        return float(sample.true_error(model))


def measured_error(model: Any, X: Any, y: NDArray, loss: LossLike) -> float:
    """A fitted model's error on these rows."""
    data = make_data(X, y, classify=classifies(model))
    measure, everyone = find_measure(loss, data), np.arange(data.n_rows)
    predicted = Refitter(make_problem(model, data, measure.needs)).predict(
        model, everyone, everyone
    )
    return measure.report(measure.cost(Tested(data, everyone, predicted)))


@dataclass
class Comparison(Scenario):
    """For studying `compare`: the truth is the scenario's error minus that of ``rival``.

    Parameters
    ----------
    scenario : Scenario
        Gives the data, the loss and the first model.
    rival : estimator
        The second model.
    """

    scenario: Scenario
    rival: Any

    def __post_init__(self) -> None:
        self.estimator, self.loss = self.scenario.estimator, self.scenario.loss

    def draw(self, rng: Seed = None) -> Sample:
        return self.scenario.draw(rng)

    def with_loss(self, loss: LossLike) -> Self:
        return replace(self, scenario=self.scenario.with_loss(loss))

    @property
    def estimators(self) -> tuple[Any, ...]:
        return self.estimator, self.rival

    def true_error(self, sample: Sample, seed: int = 0) -> float:
        return super().true_error(sample, seed) - self._true_error_of(self.rival, sample, seed)
