"""Least squares and ridge one fit at a time, in plain NumPy.

This covers what block Gram matrices cannot: wide tables, an expansion after a scaler, and a
column that is constant in some training set.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from cvcompanion.fitting.fast.recognise import LinearModel
from cvcompanion.splits import Pattern

SMALLEST_RCOND = 1e-8


@dataclass(frozen=True)
class DirectSolver:
    model: LinearModel
    X: NDArray
    y: NDArray
    steps: tuple[NDArray | None, ...]  # None scales; an array lists each product's factors
    inner_products: NDArray | None  # of a wide table's rows, if no step changes them by split
    work_per_fit: float

    @classmethod
    def of(cls, model: LinearModel, X: NDArray, y: NDArray) -> Self:
        steps: list[NDArray | None] = []
        n_rows, width = X.shape
        for step in model.steps:
            if type(step) is StandardScaler:
                steps.append(None)
                continue
            powers = clone(step).fit(np.zeros((1, width))).powers_
            # Short products are padded with an extra column of ones.
            padded = np.column_stack([powers, step.degree - powers.sum(axis=1)])
            steps.append(np.array([np.repeat(np.arange(width + 1), row) for row in padded]).T)
            width = len(powers)
        inner_products = None
        if not steps and width >= n_rows:
            centred = X - X.mean(axis=0) * model.intercept
            inner_products = centred @ centred.T
        work = 1e6 + n_rows * width * min(n_rows, width)
        return cls(model, X, y, tuple(steps), inner_products, work)

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        linear = np.zeros((*blocks.shape, pattern.tester.shape[1]))
        solved = np.zeros((len(blocks), pattern.n_fits), bool)
        self.fill(pattern, blocks, linear, solved)
        return linear, solved

    def fill(self, pattern: Pattern, blocks: NDArray, linear: NDArray, solved: NDArray) -> None:
        """Try the fits that are not yet solved."""
        for round_, fit in np.argwhere(~solved):
            train, test, slots = pattern.rows(fit, blocks[round_])
            prediction = self._predict_one(train, test)
            if prediction is not None:
                linear[round_, test, slots], solved[round_, fit] = prediction, True

    def _predict_one(self, train: NDArray, test: NDArray) -> NDArray | None:
        n, rows = len(train), np.concatenate([train, test])
        offset = self.y[train].mean() * self.model.intercept
        target = self.y[train] - offset
        if self.inner_products is not None:
            products = self.inner_products.take(rows, axis=0).take(train, axis=1)
        else:
            features = self._features(rows, n)
            if features is None:
                return None
            if features.shape[1] < n:
                seen = features[:n]
                solution = self._solve(seen.T @ seen, seen.T @ target)
                return None if solution is None else features[n:] @ solution + offset
            products = (features @ features.T)[:, :n]
        size = products.diagonal().mean()
        if self.model.intercept:
            products = products - products[:n].mean(axis=0)
            products -= products.mean(axis=1, keepdims=True)
            if products.diagonal().mean() < 1e-3 * size:
                return None  # centring cancelled too many digits
            # Centring leaves the constant direction empty. The target has none of it either.
            products[:n] += size / n
        solution = self._solve(products[:n], target)
        return None if solution is None else products[n:] @ solution + offset

    def _features(self, rows: NDArray, n_train: int) -> NDArray | None:
        """What the model would see of ``rows``, learning only from the first ``n_train``."""
        features = self.X[rows]
        for factors in self.steps:
            if factors is not None:
                padded = np.column_stack([features, np.ones(len(rows))])
                features = padded[:, factors[0]]
                for factor in factors[1:]:
                    features *= padded[:, factor]
                continue
            # Starting from a training row makes a constant column exactly zero.
            origin = features[0].copy()
            features -= origin
            features -= features[:n_train].mean(axis=0)
            seen = features[:n_train]
            spread = np.sqrt(np.einsum("ij,ij->j", seen, seen) / n_train)
            if ((spread > 0) & (spread < 1e-8 * np.abs(origin))).any():
                return None
            features /= np.where(spread > 0, spread, 1)
        if self.model.intercept and not (self.steps and self.steps[-1] is None):
            features -= features[0].copy()
            features -= features[:n_train].mean(axis=0)
        used = features[:n_train].any(axis=0)
        if not used.any():
            return None
        return features if used.all() else features[:, used]

    def _solve(self, gram: NDArray, right: NDArray) -> NDArray | None:
        gram = np.asfortranarray(gram.T)
        np.fill_diagonal(gram, gram.diagonal() + self.model.l2)
        norm = lapack.dlange("1", gram)
        factor, solution, failed = lapack.dposv(gram, right, overwrite_a=True)
        smallest = max(SMALLEST_RCOND, (10 * self.model.cutoff) ** 2)
        return solution if not failed and lapack.dpocon(factor, norm)[0] > smallest else None
