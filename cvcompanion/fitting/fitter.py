"""Run the fits of some splits, by a fast path where one applies and by refitting otherwise."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from time import perf_counter
from typing import Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from tqdm import tqdm

from cvcompanion.fitting.fast import find_fast_path
from cvcompanion.fitting.predictions import Batch, Need, Predictions
from cvcompanion.fitting.problem import Problem
from cvcompanion.fitting.refit import Job, Refitted, Refitter, fit_error
from cvcompanion.progress import Warnings, pass_on
from cvcompanion.splits import Splits
from cvcompanion.threads import one_blas_thread

FEWEST_FAST_FITS = 4  # setting a fast path up costs about two refits
SMALL_TABLE = 100_000  # values; below this, threads wait longer than they work
REFIT_BATCH_VALUES = 2_000_000
TASK_SECONDS = 0.1  # long enough to hide a task's overhead, and short enough to show progress


class Fitter:
    """Fits one problem on any number of splits. Leaving it passes the model's warnings on."""

    def __init__(
        self, problem: Problem, planned_fits: int, seed: int, n_jobs: int | None, progress: tqdm
    ) -> None:
        self.problem, self.progress, self.notes = problem, progress, problem.notes
        self.n_fits = self._n_rounds = 0
        self._seed, self._n_jobs = seed, n_jobs
        self._warnings: Warnings = {}
        self._fits_per_task = 1
        self.fast_path = None
        if planned_fits >= FEWEST_FAST_FITS:
            self.fast_path = find_fast_path(problem, self.notes, self._warnings)

    def __enter__(self) -> Self:
        data = self.problem.data
        is_small = np.prod(getattr(data.X, "shape", data.n_rows)) < SMALL_TABLE
        self._threads = one_blas_thread() if self.fast_path or is_small else nullcontext()
        self._threads.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.__exit__(None, None, None)
        pass_on(self._warnings)

    def predictions(self, splits: Splits) -> Iterator[Batch]:
        """Yield a few rounds at a time."""
        for batch, solved in self._without_refitting(splits):
            self.progress.update(int(solved.sum()))
            if not solved.all():
                self._refit(batch, np.argwhere(~solved).tolist())
            self.n_fits += solved.size
            self._n_rounds += len(solved)
            yield batch

    def training_predictions(self) -> Predictions:
        """Predict every row from the model fitted to them all."""
        everyone = np.arange(self.problem.data.n_rows)
        result = self._refitter.run([(everyone, everyone, self._seed)])
        self._warnings |= result.warnings
        self.n_fits += 1
        if result.failure is not None:
            raise fit_error(self.problem, "the fit to all the rows", everyone, result.failure)
        return result.predicted[0]

    @cached_property
    def _refitter(self) -> Refitter:
        return Refitter(self.problem)

    def _without_refitting(self, splits: Splits) -> Iterator[tuple[Batch, NDArray]]:
        if self.fast_path is not None:
            yield from self.fast_path.predictions(splits, self._n_jobs)
            return
        data, pattern = self.problem.data, splits.pattern
        n_slots = pattern.tester.shape[1]
        round_values = data.n_rows * n_slots * max(len(data.labels), 1)
        for blocks in splits.batches(max(1, REFIT_BATCH_VALUES // round_values)):
            empty = {
                need: self._empty(need, (*blocks.shape, n_slots)) for need in self.problem.needs
            }
            yield Batch(pattern, blocks, empty), np.zeros((len(blocks), pattern.n_fits), bool)

    def _empty(self, need: Need, shape: tuple[int, ...]) -> NDArray:
        data = self.problem.data
        n_classes = len(data.labels)
        if need == "probabilities" or (need == "scores" and n_classes > 2):
            return np.zeros((*shape, n_classes))
        if need == "predictions" and n_classes:
            return np.zeros(shape, int)
        return np.zeros(shape, float if n_classes or data.y.dtype.kind in "biuf" else object)

    def _refit(self, batch: Batch, wanted: list[list[int]]) -> None:
        pattern = batch.pattern
        places: dict[int, list[tuple[NDArray, NDArray]]] = {}

        def tasks() -> Iterator[tuple[int, list[Job]]]:
            start, fair_share = 0, -(-len(wanted) // (4 * effective_n_jobs(self._n_jobs)))
            while start < len(wanted):
                stop, jobs = start + min(self._fits_per_task, fair_share), []
                places[start] = []
                for round_, fit in wanted[start:stop]:
                    train, test, slots = pattern.rows(fit, batch.blocks[round_])
                    # A fit's seed depends on its place in the whole run, and so not on n_jobs.
                    seed = self._seed + self.n_fits + round_ * pattern.n_fits + fit
                    jobs.append((train, test, seed))
                    places[start].append((test, slots))
                yield start, jobs
                start = stop

        results = Parallel(self._n_jobs, return_as="generator", batch_size=1)(
            delayed(_timed)(self._refitter, *task) for task in tasks()
        )
        for start, result, seconds in results:
            self._warnings |= result.warnings
            if result.failure is not None:
                round_, fit = wanted[start + len(result.predicted)]
                where = pattern.describe(fit, self._n_rounds + round_)
                train = pattern.rows(fit, batch.blocks[round_])[0]
                # Raised inside joblib's generator, so that it cancels the other tasks quietly.
                results.throw(fit_error(self.problem, where, train, result.failure))
            for number, (test, slots) in enumerate(places.pop(start)):
                for need, values in result.predicted[number].items():
                    batch.predicted[need][wanted[start + number][0], test, slots] = values
            self._fits_per_task = max(1, int(TASK_SECONDS * len(result.predicted) / seconds))
            self.progress.update(len(result.predicted))


def _timed(refitter: Refitter, start: int, jobs: list[Job]) -> tuple[int, Refitted, float]:
    began = perf_counter()
    return start, refitter.run(jobs), perf_counter() - began
