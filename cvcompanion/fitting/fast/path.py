"""Find a problem's fast path, and run it a batch of rounds at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.model_selection import GridSearchCV

from cvcompanion.fitting.fast.agreement import check_agreement, stall_note
from cvcompanion.fitting.fast.recognise import recognise
from cvcompanion.fitting.fast.search import search_solver
from cvcompanion.fitting.fast.solvers import Solver, find_solver, from_linear
from cvcompanion.fitting.predictions import Batch
from cvcompanion.fitting.problem import Problem
from cvcompanion.progress import Warnings
from cvcompanion.splits import Pattern, Splits
from cvcompanion.threads import one_blas_thread

BATCH_VALUES = 50_000  # a batch's predictions stay in the processor's cache
BATCH_WORK = 300_000_000  # and it is short enough for Ctrl-C to be heard


@dataclass(frozen=True)
class FastPath:
    problem: Problem
    solver: Solver
    is_cheap: bool = True  # false for a search, in which each fit is dozens

    def predictions(self, splits: Splits, n_jobs: int | None) -> Iterator[tuple[Batch, NDArray]]:
        """Yield each batch, and which of its fits were solved."""
        pattern = splits.pattern
        by_memory = BATCH_VALUES // (self.problem.data.n_rows * pattern.tester.shape[1])
        by_time = BATCH_WORK // (self.solver.work_per_fit * pattern.n_fits)
        size = max(1, int(min(by_memory, by_time)))
        if size >= splits.n_rounds:
            return (self._batch(pattern, blocks) for blocks in splits.batches(size))
        # The kernels release the GIL, so threads spread the work with nothing to start up.
        return Parallel(n_jobs, require="sharedmem", return_as="generator")(
            delayed(self._batch)(pattern, blocks) for blocks in splits.batches(size)
        )

    def _batch(self, pattern: Pattern, blocks: NDArray) -> tuple[Batch, NDArray]:
        linear, solved = self.solver.predict(pattern, blocks)
        data = self.problem.data
        truth = None if data.classes is None else data.truth[:, None]
        return Batch(pattern, blocks, from_linear(linear, self.problem.needs, truth)), solved


def find_fast_path(problem: Problem, notes: list[str], warnings: Warnings) -> FastPath | None:
    """A fast path that agrees with scikit-learn. What its trial fits show joins the arguments."""
    has_own_params = len(problem.params) > (problem.data.weights is not None)
    if has_own_params or (problem.params and get_config()["enable_metadata_routing"]):
        return None
    with one_blas_thread():
        if type(problem.estimator) is GridSearchCV:
            search = search_solver(problem, notes, warnings)
            return FastPath(problem, search, is_cheap=False) if search else None
        model = recognise(problem.estimator, problem.data.labels or (0, 1))
        if model is None or (solver := find_solver(model, problem.data)) is None:
            return None
        agreement = check_agreement(problem, model, solver, warnings)
    if agreement.has_stalled:
        notes.append(stall_note(problem))
    return FastPath(problem, solver) if agreement.holds else None
