"""Compiled loops for `GramSolver`."""

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting.fast.compiled import inner, kernel

ROWS_AT_ONCE = 512


@inner
def _gather(table: NDArray, rows: NDArray, out: NDArray) -> None:
    for i in range(len(rows)):
        row = rows[i]
        for j in range(table.shape[1]):
            out[i, j] = table[row, j]


@kernel
def block_grams(table: NDArray, blocks: NDArray, n_blocks: int) -> tuple[NDArray, NDArray, NDArray]:
    """Each block's flattened Gram matrix, the rows in block order, and where each block starts."""
    n_rounds, n_rows = blocks.shape
    width = table.shape[1]
    grams = np.zeros((n_rounds, n_blocks, width * width))
    rows = np.empty((n_rounds, n_rows), np.int64)
    bounds = np.zeros((n_rounds, n_blocks + 2), np.int64)
    buffer, product = np.empty((min(n_rows, ROWS_AT_ONCE), width)), np.empty((width, width))
    flat = product.reshape(width * width)
    for r in range(n_rounds):
        for i in range(n_rows):
            bounds[r, blocks[r, i] + 2] += 1
        for k in range(n_blocks):
            bounds[r, k + 2] += bounds[r, k + 1]
        for i in range(n_rows):
            rows[r, bounds[r, blocks[r, i] + 1]] = i
            bounds[r, blocks[r, i] + 1] += 1
        for k in range(n_blocks):
            for start in range(bounds[r, k], bounds[r, k + 1], ROWS_AT_ONCE):
                stop = min(start + ROWS_AT_ONCE, bounds[r, k + 1])
                part = buffer[: stop - start]
                _gather(table, rows[r, start:stop], part)
                np.dot(part.T, part, product)
                for j in range(len(flat)):
                    grams[r, k, j] += flat[j]
    return grams, rows, bounds


@inner
def _factorise(a: NDArray, pivots: NDArray, sums: NDArray) -> None:
    """Cholesky, with reciprocals on the diagonal. The last row becomes the forward solution."""
    width, _, n_fits = a.shape
    for j in range(width - 1):
        for i in range(j, width):
            for f in range(n_fits):
                sums[f] = a[i, j, f]
            for quad in range(j // 4):
                k = 4 * quad
                for f in range(n_fits):
                    sums[f] -= (
                        a[i, k, f] * a[j, k, f]
                        + a[i, k + 1, f] * a[j, k + 1, f]
                        + a[i, k + 2, f] * a[j, k + 2, f]
                        + a[i, k + 3, f] * a[j, k + 3, f]
                    )
            for k in range(j - j % 4, j):
                for f in range(n_fits):
                    sums[f] -= a[i, k, f] * a[j, k, f]
            if i == j:
                for f in range(n_fits):
                    pivots[f] = sums[f] if sums[f] < pivots[f] else pivots[f]
                    a[j, j, f] = 1 / np.sqrt(sums[f]) if sums[f] > 1e-30 else 0.0
            else:
                for f in range(n_fits):
                    a[i, j, f] = sums[f] * a[j, j, f]


@kernel
def solve_together(systems: NDArray) -> tuple[NDArray, NDArray]:
    """Solve (rounds, width, width, fits) normal equations whose last row is the right side.

    The fits are the innermost loop, so the processor works on several at once. Returns the
    coefficients and each fit's smallest pivot.
    """
    n_rounds, width, _, n_fits = systems.shape
    coefficients = np.zeros((n_rounds, width, n_fits))
    pivots = np.full((n_rounds, n_fits), np.inf)
    sums = np.empty(n_fits)
    for r in range(n_rounds):
        a, b = systems[r], coefficients[r]
        _factorise(a, pivots[r], sums)
        for j in range(width - 2, -1, -1):
            for f in range(n_fits):
                sums[f] = a[width - 1, j, f]
            for k in range(j + 1, width - 1):
                for f in range(n_fits):
                    sums[f] -= a[k, j, f] * b[k, f]
            for f in range(n_fits):
                b[j, f] = sums[f] * a[j, j, f]
    return coefficients, pivots


@kernel
def predict_blocks(
    table: NDArray,
    coefficients: NDArray,
    rows: NDArray,
    bounds: NDArray,
    tester: NDArray,
    out: NDArray,
) -> None:
    """Predict each block by the fits that test it. The target's coefficient is zero."""
    n_rounds, width, _ = coefficients.shape
    n_blocks, n_slots = tester.shape
    size = min(len(table), ROWS_AT_ONCE)
    buffer, product = np.empty((size, width)), np.empty((size, n_slots))
    chosen = np.empty((n_slots, width))
    for r in range(n_rounds):
        for k in range(n_blocks):
            if tester[k, 0] < 0:
                for i in range(bounds[r, k], bounds[r, k + 1]):
                    out[r, rows[r, i], 0] = 0.0
                continue
            for slot in range(n_slots):
                for j in range(width):
                    chosen[slot, j] = coefficients[r, j, tester[k, slot]]
            for start in range(bounds[r, k], bounds[r, k + 1], ROWS_AT_ONCE):
                count = min(ROWS_AT_ONCE, bounds[r, k + 1] - start)
                _gather(table, rows[r, start : start + count], buffer)
                np.dot(buffer[:count], chosen.T, product[:count])
                for i in range(count):
                    row = rows[r, start + i]
                    for slot in range(n_slots):
                        out[r, row, slot] = product[i, slot]
