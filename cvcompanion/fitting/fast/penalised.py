"""Logistic regression, the lasso and the elastic net, started from neighbouring fits.

A start or a working set only saves time: a fit counts as solved when it meets the optimality
conditions of its own training rows on every column, and the optimum is unique.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from cvcompanion.fitting.fast.compression import compress
from cvcompanion.fitting.fast.newton_kernels import solve_round
from cvcompanion.fitting.fast.recognise import LinearModel
from cvcompanion.splits import Pattern, k_fold_pattern

MOST_ACTIVE_COLUMNS = 400
FEWEST_COMPRESSED_ROWS = 1_000
MOST_WEIGHTS = 10_000_000  # fits x rows that are held at once
_ALL_ROWS = Pattern(np.ones((1, 1), np.int8), np.zeros((1, 1), int), np.full((1, 2), -1))


@dataclass(frozen=True)
class NewtonSolver:
    model: LinearModel
    columns: NDArray  # (1 + features, rows); the first is the intercept's, or zero
    target: NDArray
    weights: NDArray | None
    offset: float  # taken off the target
    start: NDArray  # the coefficients and the gradient of the fit to all rows
    work_per_fit: float

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        linear = np.zeros((*blocks.shape, pattern.tester.shape[1]))
        solved = np.zeros((len(blocks), pattern.n_fits), bool)
        n_rows = len(self.target)
        if (
            pattern.n_fits * max(len(self.columns), n_rows * (not self.compresses(pattern)))
            <= MOST_WEIGHTS
        ):
            copies = pattern.train.astype(float)
            for round_ in range(len(blocks)):
                solved[round_] = self.solve(pattern, copies, blocks[round_], linear[round_])[0]
        linear += self.offset
        return linear, solved

    def solve(
        self, pattern: Pattern, copies: NDArray, blocks: NDArray, out: NDArray
    ) -> tuple[NDArray, NDArray, NDArray]:
        """Which fits were solved, their coefficients and their gradients; predictions go to out."""
        model, width = self.model, len(self.columns)
        scaled, per_fit = bool(model.steps), self._per_fit(copies, blocks)

        def run(
            columns: NDArray,
            target: NDArray,
            blocks: NDArray,
            moments: NDArray,
            scaled: bool,
            out: NDArray,
        ) -> tuple[NDArray, NDArray, NDArray]:
            return solve_round(
                columns,
                target,
                np.ones(len(target)) if self.weights is None else self.weights,
                blocks,
                copies,
                pattern.tester,
                pattern.parents,
                self.start,
                per_fit,
                moments,
                (float(model.l1), float(model.l2), float(model.intercept_scaling is not None)),
                (model.logistic, scaled),
                min(MOST_ACTIVE_COLUMNS, width),
                out,
            )

        moments = np.empty((pattern.n_fits if scaled else 1, 2 * width))
        moments[:, :width], moments[:, width:] = 0, 1
        if not self.compresses(pattern):
            return run(self.columns, self.target, blocks, moments, scaled, out)

        small = compress(self.columns, self.target, blocks, copies)
        if scaled:
            moments[:, width + 1 :] = 1 / small.deviations
        unused = np.empty((len(small.target), out.shape[1]))
        solved, coefficients, gradients = run(
            small.columns, small.target, small.blocks, moments, False, unused
        )
        slopes = coefficients * moments[:, width:]
        for rows, fits in zip(small.rows, pattern.tester, strict=True):
            if fits[0] >= 0:
                out[rows] = (slopes[fits] @ self.columns.take(rows, axis=1)).T
        return solved & small.is_accurate, coefficients, gradients

    def _per_fit(self, copies: NDArray, blocks: NDArray) -> NDArray:
        def in_training(values: NDArray | None) -> NDArray:
            return copies @ np.bincount(blocks, values, copies.shape[1])

        model, per_fit = self.model, np.ones((4, len(copies)))
        per_fit[0] = total = in_training(None)
        if self.weights is not None:
            total = in_training(self.weights)
        if model.per_row:
            per_fit[1] = total
        if model.class_weight == "balanced":
            positive = in_training(
                (self.target > 0) * (1 if self.weights is None else self.weights)
            )
            per_fit[2:] = total / 2 / np.maximum([total - positive, positive], 1e-300)
        elif model.logistic:
            per_fit[2], per_fit[3] = model.class_weight
        return per_fit

    def compresses(self, pattern: Pattern) -> bool:
        width, n_rows = self.columns.shape
        is_tall = n_rows >= max(3 * len(pattern.tester) * (width + 1), FEWEST_COMPRESSED_ROWS)
        # Few active columns out of many are quicker to read than a Gram matrix is to build.
        n_active = np.count_nonzero(self.start[0])
        is_crowded = n_active == 0 or width <= max(8 * n_active, 100)
        is_plain = self.model.intercept and not self.model.logistic and self.weights is None
        return is_tall and is_crowded and is_plain


def penalised_solver(
    model: LinearModel, X: NDArray, y: NDArray, weights: NDArray | None
) -> NewtonSolver | None:
    """None if the fit to all rows has no unique optimum, or if refitting would be quicker."""
    if [type(step) for step in model.steps] not in ([], [StandardScaler]):
        return None
    n_rows, n_features = X.shape
    free_intercept = model.intercept and model.intercept_scaling is None
    if free_intercept or model.steps:
        varies = np.ptp(X, axis=0) > 0
        X = X if varies.all() else X[:, varies]
        X = X - X.mean(axis=0)
    if not model.l1 and not model.steps and model.l2 and n_rows < X.shape[1]:
        # A ridge penalty is the same in any orthonormal basis, and the rows span a small one.
        X = np.transpose(np.linalg.qr(X.T, mode="r"))
    if not model.l1 and not _beats_refitting(model, n_rows * n_features, n_rows, X.shape[1]):
        return None
    columns = np.empty((1 + X.shape[1], n_rows))
    columns[0], columns[1:] = (model.intercept_scaling or 1) * model.intercept, X.T
    offset = float(np.median(y)) if model.intercept and not model.logistic else 0.0
    target = 2 * y - 1 if model.logistic else y - offset

    weights = weights if weights is None else np.require(weights, float, ["C", "W"])
    solver = NewtonSolver(model, columns, target, weights, offset, np.zeros((2, len(columns))), 0)
    solved, coefficients, gradient = solver.solve(
        _ALL_ROWS, np.ones((1, 1)), np.zeros(n_rows, np.int64), np.empty((n_rows, 1))
    )
    n_active = int(np.count_nonzero(coefficients))
    # Compressed, a fit sees a few times as many rows as there are columns.
    n_seen = min(n_rows, 10 * len(columns)) if solver.compresses(k_fold_pattern(10)) else n_rows
    if not solved[0] or not _beats_refitting(model, n_rows * n_features, n_seen, n_active):
        return None
    work = 4 * (n_rows * len(columns) + n_seen * n_active**2)
    start = np.vstack([coefficients, gradient])
    return replace(solver, start=start, work_per_fit=work)


def _beats_refitting(model: LinearModel, n_values: int, n_rows: int, n_active: int) -> bool:
    """A Newton step is quadratic in the active columns; scikit-learn's solvers are linear."""
    newton = (3 if model.logistic else 2) * n_active**2 * (n_rows + n_active)
    refit = (2e7 if model.logistic else 6e6) + 200 * n_values
    return n_active < 0.7 * MOST_ACTIVE_COLUMNS and newton < refit
