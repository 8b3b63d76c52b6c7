"""The steps that the published methods share: check the arguments, fit, and word the result."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike, NDArray

from cvcompanion.checks import Seed, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting import Fitter, Need, classifies, make_data, make_problem
from cvcompanion.intervals.level import Level
from cvcompanion.measures import LossLike, find_measure
from cvcompanion.measures.names import search_scoring
from cvcompanion.progress import progress_bar
from cvcompanion.result import Interval
from cvcompanion.splits import Splits, listed


class Run:
    """One call of a published method."""

    def __init__(
        self,
        method: str,
        estimator: Any,
        X: Any,
        y: ArrayLike,
        loss: LossLike,
        level: Level,
        rng: Seed,
        n_jobs: int | None,
        pos_label: Any = None,
        *,
        needs_row_losses: bool = False,
    ) -> None:
        self.data = data = make_data(X, y, classify=classifies(estimator))
        self.measure = find_measure(loss, data, pos_label)
        if needs_row_losses and not self.measure.is_row_mean:
            raise InputError(
                f"{method} needs a loss for each row, and {self.measure.name} has none. "
                "Use cvcompanion.assess or corrected_t, which accept it."
            )
        scoring = partial(search_scoring, data)
        self.problem = make_problem(estimator, data, self.measure.needs, scoring=scoring)
        self.rng, self.n_fits = check_rng(rng), 0
        self._method, self._level, self._n_jobs = method, level, n_jobs
        self._calls: NDArray | None = None
        self._notes = data.copies_notes(
            "This method can test a model on copies of its training rows, which flatters it. "
            "Drop the copies, or use assess, which keeps them together."
        )

    @property
    def strata(self) -> NDArray | None:
        """A measure that is not a mean needs its classes in every test set."""
        return self.data.truth if self.data.labels and not self.measure.is_row_mean else None

    def listed(self, splitter: Any) -> Any:
        return listed(splitter, self.data.X, self.data.y)

    @contextmanager
    def fitter(self, n_fits: int, also: Need | None = None) -> Iterator[Fitter]:
        problem, seed = self.problem, int(self.rng.integers(2**31))
        if also and also not in problem.needs:
            problem = replace(problem, needs=(*problem.needs, also))
        with (
            progress_bar(n_fits, "fits") as progress,
            Fitter(problem, n_fits, seed, self._n_jobs, progress) as fitter,
        ):
            yield fitter
        self.n_fits += fitter.n_fits
        self._notes += fitter.notes

    def effects(self, splits: Splits) -> Iterator[tuple[NDArray, NDArray]]:
        """Yield a few rounds at a time: blocks (rounds, rows), and effects (rounds, rows, slots).

        For a mean of losses the effects are the losses. A row that is not tested has NaN.
        """
        with self.fitter(splits.n_fits) as fitter:
            for batch in fitter.predictions(splits):
                if not self.measure.is_row_mean:
                    self._calls = batch.calls(len(self.data.labels))
                yield batch.blocks, self.measure.batch_effects(self.data, batch)

    def interval(
        self,
        cost: float,
        standard_error: float,
        *,
        n_tested: int,
        notes: Iterable[str] = (),
        **details: Any,
    ) -> Interval:
        share_tested = n_tested / self.data.n_rows
        return self._level.interval(
            self._method,
            self.measure,
            cost,
            standard_error,
            n_tested=share_tested * self.measure.n_informative(self.data, self._calls),
            n_fits=self.n_fits,
            notes=[*self._notes, *notes],
            **details,
        )
