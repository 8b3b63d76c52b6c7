"""Least squares and ridge from the Gram matrices of blocks.

A training set's normal equations are the sum of its blocks', so the rows are read once a round,
however many fits it has. Splits that are too ill-conditioned for this go to `DirectSolver`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, qr
from sklearn.preprocessing import StandardScaler

from cvcompanion.fitting.fast.direct import DirectSolver
from cvcompanion.fitting.fast.gram_kernels import block_grams, predict_blocks, solve_together
from cvcompanion.fitting.fast.recognise import LinearModel
from cvcompanion.splits import Pattern

SMALLEST_PIVOT = 1e-6  # as a share of a column's sum of squares; keeps nine digits
CUTOFF_MARGIN = 10  # how far singular values must stay from the point where they are dropped
LARGEST_JOINT_SOLVE = 48  # above this many columns, LAPACK on one fit at a time is quicker
CACHED_VALUES = 60_000
MOST_GRAM_VALUES = 50_000_000


@dataclass(frozen=True)
class GramSolver:
    table: NDArray  # the intercept's column, columns with mean square 1, and the target last
    weighted: NDArray  # the same, with each row times the root of its weight
    offset: float  # taken off the target
    penalty: NDArray  # for each column
    rescale: bool  # the penalty follows each training set's variances, as behind a scaler
    smallest_pivot: float
    direct: DirectSolver | None
    work_per_fit: float

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        n_blocks, width = len(pattern.tester), self.table.shape[1]
        linear = np.zeros((*blocks.shape, pattern.tester.shape[1]))
        solved = np.zeros((len(blocks), pattern.n_fits), bool)
        if n_blocks * width**2 <= MOST_GRAM_VALUES:
            copies = np.ascontiguousarray(pattern.train.T, dtype=float)
            step = max(1, CACHED_VALUES // (width**2 * max(pattern.n_fits, n_blocks)))
            for start in range(0, len(blocks), step):
                some = slice(start, start + step)
                grams, rows, bounds = block_grams(self.weighted, blocks[some], n_blocks)
                coefficients, solved[some] = self._solve(grams, copies)
                predict_blocks(self.table, coefficients, rows, bounds, pattern.tester, linear[some])
            linear += self.offset
        if self.direct is not None:
            self.direct.fill(pattern, blocks, linear, solved)
        return linear, solved

    def _solve(self, grams: NDArray, copies: NDArray) -> tuple[NDArray, NDArray]:
        """Coefficients (rounds, columns, fits), and whether each fit can be trusted."""
        n_rounds, width = len(grams), self.table.shape[1]
        if width <= LARGEST_JOINT_SOLVE:
            coefficients, pivots = solve_together(self._normal_equations(grams, copies))
        else:
            coefficients = np.zeros((n_rounds, width, copies.shape[1]))
            pivots = np.zeros((n_rounds, copies.shape[1]))
            for fit in range(copies.shape[1]):
                for round_, system in enumerate(self._normal_equations(grams, copies[:, [fit]])):
                    factor, solution, failed = lapack.dposv(system[:-1, :-1, 0].T, system[-1, :-1])
                    if not failed:
                        coefficients[round_, :-1, fit] = solution[:, 0]
                        pivots[round_, fit] = factor.diagonal().min() ** 2
        return coefficients, pivots > self.smallest_pivot * len(self.table)

    def _normal_equations(self, grams: NDArray, copies: NDArray) -> NDArray:
        width = self.table.shape[1]
        systems = grams.transpose(0, 2, 1) @ copies
        if self.penalty.any():
            diagonal, penalty = systems[:, :: width + 1], self.penalty[:, None]
            if self.rescale:
                count, sums = systems[:, :1], systems[:, :width]
                variance = diagonal / count - (sums / count) ** 2
                penalty = penalty * variance
            diagonal += penalty
        return systems.reshape(len(grams), width, width, -1)


def least_squares_solver(
    model: LinearModel, X: NDArray, y: NDArray, weights: NDArray | None
) -> GramSolver | DirectSolver | None:
    """The quickest exact solver for this model on these rows."""
    n_rows, n_columns = X.shape
    direct = DirectSolver.of(model, X, y) if weights is None else None
    scaled = [type(step) for step in model.steps] == [StandardScaler] and model.intercept
    if (model.steps and not scaled) or n_columns >= 0.8 * n_rows:
        return direct
    if scaled and model.l2 and weights is not None:
        return None  # the scaler is not weighted, so its variances are not in the Gram matrices

    columns = X[:, np.ptp(X, axis=0) > 0] if model.intercept else X[:, X.any(axis=0)]
    if model.intercept:
        columns -= columns.mean(axis=0)
    size = np.sqrt(np.einsum("ij,ij->j", columns, columns) / n_rows)
    if scaled or model.l2:
        columns /= size
    penalty = np.full(len(size), model.l2) / (1 if scaled else size**2)
    smallest_pivot = SMALLEST_PIVOT
    if not model.l2:
        # Orthonormal columns give the same fit, and collinear ones drop out as in lstsq.
        triangle = qr(columns, mode="raw", check_finite=False)[1]
        _, singular, directions = np.linalg.svd(triangle, full_matrices=False)
        cutoff = max(model.cutoff, np.finfo(float).eps * n_rows)
        kept = singular > singular[0] * min(cutoff / CUTOFF_MARGIN, 1e-12)
        # A split's singular values are about sqrt(pivot) times the whole table's, or more;
        # rescaling within the split can cost the same factor again.
        closeness = CUTOFF_MARGIN * cutoff * singular[0] / singular[kept][-1]
        if closeness >= 1:
            return None
        smallest_pivot = max(SMALLEST_PIVOT, closeness if scaled else closeness**2)
        columns = columns @ (directions[kept].T * (np.sqrt(n_rows) / singular[kept]))
        penalty = np.zeros(columns.shape[1])

    offset = float(np.median(y)) if model.intercept else 0.0
    n_constant = int(model.intercept)
    table = np.ascontiguousarray(
        np.column_stack([np.ones((n_rows, n_constant)), columns, y - offset])
    )
    width = table.shape[1]
    penalty = np.concatenate([np.zeros(n_constant), penalty, [0.0]])
    work = width**3 / 6 + n_rows * width**2 / 10
    weighted = table
    if weights is not None:
        weighted, penalty = (
            table * np.sqrt(weights / weights.mean())[:, None],
            penalty / weights.mean(),
        )
    return GramSolver(table, weighted, offset, penalty, scaled, smallest_pivot, direct, work)
