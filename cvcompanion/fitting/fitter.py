"""Run the fits of some splits, by a fast path where one applies and by refitting otherwise."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import config_context, get_config

from cvcompanion.fitting.fast import FastPath, find_fast_path
from cvcompanion.fitting.problem import Problem
from cvcompanion.fitting.refit import Refitted, Refitter, fit_error, fitting_all_rows, refit
from cvcompanion.progress import WarningRelay, progress_bar
from cvcompanion.splits import Pattern, Splits
from cvcompanion.threads import one_blas_thread

FEWEST_FAST_FITS = 4  # setting a fast path up costs about two refits
SMALL_TABLE = 100_000  # values; below this, threads wait longer than they work
REFIT_BATCH_VALUES = 2_000_000
Batch = tuple[NDArray, NDArray]


class Fitter:
    """Fits one problem on any number of splits, under one progress bar."""

    def __init__(self, problem: Problem, planned_fits: int, seed: int, n_jobs: int | None) -> None:
        self.problem = problem
        self.fast_path: FastPath | None = (
            find_fast_path(problem) if planned_fits >= FEWEST_FAST_FITS else None
        )
        self.n_fits = 0
        self.progress = progress_bar(planned_fits, "fits")
        self._n_rounds = 0
        self._seed = seed
        self._n_jobs = n_jobs
        self._fits_per_task = max(1, planned_fits // 500)
        self._warnings = WarningRelay()
        self._is_small = np.prod(getattr(problem.X, "shape", problem.n_rows)) < SMALL_TABLE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.progress.close()

    def losses(self, splits: Splits) -> Iterator[Batch]:
        """Yield a few rounds at a time: blocks (rounds, rows), losses (rounds, rows, slots).

        A row that a round does not test has NaN for its loss.
        """
        pattern = splits.pattern
        for blocks, losses, solved in self._without_refitting(splits):
            self.progress.update(int(solved.sum()))
            if not solved.all():
                with one_blas_thread() if self._is_small else nullcontext():
                    self._refit(pattern, blocks, losses, ~solved)
            self.n_fits += solved.size
            self._n_rounds += len(blocks)
            yield blocks, losses

    def training_predictions(self) -> NDArray:
        """Predict every row from the model fitted to them all."""
        refitter, everyone = Refitter(self.problem), np.arange(self.problem.n_rows)
        with fitting_all_rows(self.problem, self._warnings):
            return refitter.predict(refitter.fit(everyone, self._seed), everyone, everyone)

    def _without_refitting(self, splits: Splits) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
        if self.fast_path is not None:
            yield from self.fast_path.losses(splits, self._n_jobs)
            return
        n_slots = splits.pattern.tester.shape[1]
        for blocks in splits.batches(max(1, REFIT_BATCH_VALUES // (self.problem.n_rows * n_slots))):
            unsolved = np.zeros((len(blocks), splits.pattern.n_fits), bool)
            yield blocks, np.full((*blocks.shape, n_slots), np.nan), unsolved

    def _refit(self, pattern: Pattern, blocks: NDArray, losses: NDArray, wanted: NDArray) -> None:
        tasks = [
            (round_, fits[start : start + self._fits_per_task])
            for round_, fits in enumerate(map(np.flatnonzero, wanted))
            for start in range(0, len(fits), self._fits_per_task)
        ]
        # A fit's seed depends on its place in the whole run, and so not on n_jobs.
        seed, config = self._seed + self.n_fits, get_config()
        results = Parallel(self._n_jobs, return_as="generator")(
            delayed(_refit_with)(
                config, self.problem, pattern, blocks[round_], fits, seed + round_ * pattern.n_fits
            )
            for round_, fits in tasks
        )
        for (round_, fits), result in zip(tasks, results, strict=True):
            self._warnings.pass_on(result.warnings)
            if result.failure is not None:
                which = pattern.describe(fits[len(result.losses)])
                number = self._n_rounds + round_
                where = (
                    f"the split with {which} (repetition {number})" if which else f"split {number}"
                )
                # Raised inside joblib's generator, so that it cancels the other tasks quietly.
                results.throw(fit_error(self.problem, where, result.failure))
            for rows, slots, values in result.losses:
                losses[round_, rows, slots] = values
            self.progress.update(len(fits))


def _refit_with(
    config: dict, problem: Problem, pattern: Pattern, blocks: NDArray, fits: NDArray, seed: int
) -> Refitted:
    """Workers do not inherit scikit-learn's settings, such as DataFrame output."""
    with config_context(**config):
        return refit(problem, pattern, blocks, fits, seed)


def held_out_losses(
    problem: Problem, splits: Splits, rng: np.random.Generator, n_jobs: int | None
) -> Iterator[Batch]:
    """`Fitter.losses`, for a method that needs one set of splits."""
    with Fitter(problem, splits.n_fits, int(rng.integers(2**31)), n_jobs) as fitter:
        yield from fitter.losses(splits)
