"""Shrink a tall table for squared error, which sees a block only through its Gram matrix.

Each block is replaced by a few made-up rows with the same Gram matrix, so a fit costs the same
however many rows there were.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Compressed:
    columns: NDArray
    target: NDArray
    blocks: NDArray
    rows: list[NDArray]  # the real rows of each block
    deviations: NDArray  # (fits, features), over each fit's real training rows
    is_accurate: NDArray  # false for a fit in which some column barely varies


def compress(columns: NDArray, target: NDArray, blocks: NDArray, copies: NDArray) -> Compressed:
    """The first of ``columns`` must be the intercept's."""
    rows = [np.flatnonzero(blocks == block) for block in range(copies.shape[1])]
    parts = (np.vstack([columns.take(each, axis=1), target[each]]) for each in rows)
    grams = np.array([part @ part.T for part in parts])
    squares = grams.diagonal(axis1=1, axis2=2)

    # On a common scale, rounding in a large column cannot swamp a small one.
    sizes = np.sqrt(np.maximum(squares, 1e-300))[:, :, None]
    values, vectors = np.linalg.eigh(grams / sizes / sizes.transpose(0, 2, 1))
    made_up = np.hstack(list(sizes * vectors * np.sqrt(np.maximum(values, 0))[:, None, :]))

    counts, sums = np.hsplit(copies @ grams[:, 0, :-1], [1])
    mean_squares = copies @ squares[:, 1:-1] / counts
    variances = mean_squares - (sums / counts) ** 2
    is_accurate = variances > 1e-6 * mean_squares
    return Compressed(
        np.ascontiguousarray(made_up[:-1]),
        made_up[-1].copy(),
        np.repeat(np.arange(len(rows)), len(made_up)),
        rows,
        np.sqrt(np.where(is_accurate, variances, 1)),
        is_accurate.all(axis=1),
    )
