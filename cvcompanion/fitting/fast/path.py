"""Choose a solver for a problem, and turn its predictions into losses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import PolynomialFeatures

from cvcompanion.fitting.fast.recognise import LinearModel, recognise
from cvcompanion.fitting.problem import Problem
from cvcompanion.fitting.refit import Refitter
from cvcompanion.progress import in_background
from cvcompanion.splits import Pattern, Splits
from cvcompanion.threads import one_blas_thread

BATCH_VALUES = 50_000  # a batch's losses stay in the processor's cache
BATCH_WORK = 300_000_000  # and it is short enough for Ctrl-C to be heard
EASY_CONDITION = 100  # below this, scikit-learn's default number of iterations is enough


class Solver(Protocol):
    @property
    def work_per_fit(self) -> float:
        """Rough multiply-adds, to size batches."""

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        """Linear predictors (rounds, rows, slots), and which of (rounds, fits) are certain."""


@dataclass(frozen=True)
class FastPath:
    problem: Problem
    solver: Solver

    def losses(
        self, splits: Splits, n_jobs: int | None
    ) -> Iterator[tuple[NDArray, NDArray, NDArray]]:
        """Yield blocks, losses, and which fits were solved, a batch of rounds at a time."""
        pattern = splits.pattern
        by_memory = BATCH_VALUES // (self.problem.n_rows * pattern.tester.shape[1])
        by_time = BATCH_WORK // (self.solver.work_per_fit * pattern.n_fits)
        size = max(1, int(min(by_memory, by_time)))
        with one_blas_thread():
            if size >= splits.n_rounds:
                yield from (self._batch(pattern, blocks) for blocks in splits.batches(size))
                return
            # The kernels release the GIL, so threads spread the work with nothing to start up.
            yield from Parallel(n_jobs, prefer="threads", return_as="generator")(
                delayed(self._batch)(pattern, blocks) for blocks in splits.batches(size)
            )

    def _batch(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        linear, solved = self.solver.predict(pattern, blocks)
        truth = np.broadcast_to(self.problem.truth[:, None], linear.shape)
        if not self.problem.loss.per_row:
            return blocks, self._split_by_split(pattern, blocks, linear, solved), solved
        if solved.all() and pattern.tester.min() >= 0:
            losses = self._row_losses(truth.ravel(), linear.ravel())
            if np.isfinite(losses.sum()):
                return blocks, losses.reshape(linear.shape), solved
        tester = pattern.tester[blocks]
        rounds = np.broadcast_to(np.arange(len(blocks))[:, None, None], linear.shape)
        known = (tester >= 0) & solved[rounds, tester]
        losses = np.full(linear.shape, np.nan)
        if known.any():
            losses[known] = self._row_losses(truth[known], linear[known])
        # Refitting reports a loss that is not finite, and names its split.
        broken = known & ~np.isfinite(losses)
        solved[rounds[broken], tester[broken]] = False
        return blocks, losses, solved

    def _split_by_split(
        self, pattern: Pattern, blocks: NDArray, linear: NDArray, solved: NDArray
    ) -> NDArray:
        losses = np.full(linear.shape, np.nan)
        for round_, fit in np.argwhere(solved):
            rows, slots = np.nonzero(pattern.tester[blocks[round_]] == fit)
            truth = self.problem.truth[rows]
            if truth.min() == truth.max():
                solved[round_, fit] = False
            else:
                losses[round_, rows, slots] = self._row_losses(truth, linear[round_, rows, slots])
        return losses

    def _row_losses(self, truth: NDArray, linear: NDArray) -> NDArray:
        problem, prediction = self.problem, linear
        if problem.loss.needs == "probabilities":
            prediction = np.column_stack([expit(-linear), expit(linear)])
        elif problem.loss.needs == "prediction" and problem.classes is not None:
            prediction = problem.classes.take(linear > 0)
        return problem.row_losses(truth, prediction)


def find_fast_path(problem: Problem) -> FastPath | None:
    """A fast path for this problem, or None if refitting is the only sure or the quicker way."""
    model = recognise(problem.estimator)
    if model is None:
        return None
    X, y = _dense_numbers(problem.X), _numeric_target(problem)
    if X is None or y is None:
        return None
    # An expansion at the front learns nothing from the rows, so it is done once.
    while model.steps and type(model.steps[0]) is PolynomialFeatures:
        X = np.asarray(clone(model.steps[0]).fit_transform(X))
        model = replace(model, steps=model.steps[1:])
    with one_blas_thread():
        solver = _choose_solver(problem, model, X, y)
    return None if solver is None else FastPath(problem, solver)


def _choose_solver(problem: Problem, model: LinearModel, X: NDArray, y: NDArray) -> Solver | None:
    lowest, highest = X.min(axis=0), X.max(axis=0)
    size, spread = np.maximum(-lowest, highest), highest - lowest
    varies = spread > 0
    if not (size.max() < 1e30 and varies.any()):  # also false for NaN
        return None
    # Rounding decides what scikit-learn does with a column that barely varies.
    if (spread < np.maximum(1e-8 * size, 1e-100))[varies].any():
        return None
    # Imported here, so that the compiler loads only when a fast path is taken.
    if model.logistic or model.per_row:
        from cvcompanion.fitting.fast.penalised import penalised_solver

        solver = penalised_solver(model, X, y)
        # A model that stops short of its optimum is the one that the user will get.
        may_stall = solver is not None and (model.stochastic or solver.condition > EASY_CONDITION)
        return None if may_stall and not _converges(problem) else solver
    from cvcompanion.fitting.fast.least_squares import least_squares_solver

    return least_squares_solver(model, X, y)


def _converges(problem: Problem) -> bool:
    """Whether scikit-learn's own fit to all the rows ends without complaint."""
    try:
        with in_background() as warnings:
            Refitter(problem).fit(np.arange(problem.n_rows), seed=0)
    except Exception:
        return False  # refitting reports it, and names the split
    return not any(issubclass(category, ConvergenceWarning) for category, _ in warnings)


def _dense_numbers(X: Any) -> NDArray | None:
    if len(getattr(X, "shape", (0, 0))) != 2 or hasattr(X, "tocsr"):
        return None
    try:
        values = np.asarray(X)
        if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "biufO":
            return None
        return values.astype(float, order="C", copy=False)
    except (TypeError, ValueError):
        return None


def _numeric_target(problem: Problem) -> NDArray | None:
    y, classes = problem.y, problem.classes
    if classes is None:
        return y.astype(float) if y.dtype.kind in "biuf" else None
    is_continuous = y.dtype.kind == "f" and (classes != classes.round()).any()
    return None if len(classes) != 2 or is_continuous else (y == classes[1]).astype(float)
