"""A grid search over models that have a solver.

Each candidate's inner scores are known to within its doubt. Where that leaves the choice open,
scikit-learn makes the inner fits that decide it, so the choice is scikit-learn's.
"""

from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, check_cv

from cvcompanion.fitting.fast.agreement import Agreement, check_agreement, stall_note
from cvcompanion.fitting.fast.recognise import recognise
from cvcompanion.fitting.fast.solvers import Solver, find_solver, from_linear
from cvcompanion.fitting.predictions import Need
from cvcompanion.fitting.problem import Problem
from cvcompanion.fitting.refit import Refitter
from cvcompanion.progress import Warnings, in_background
from cvcompanion.splits import TEST, TRAIN, TRAIN_TEST, UNUSED, Pattern

MOST_VALUES = 100_000_000  # each candidate keeps a copy of X


@dataclass(frozen=True)
class _Candidate:
    solver: Solver
    agreement: Agreement
    refitter: Refitter


@dataclass(frozen=True)
class SearchSolver:
    problem: Problem
    candidates: list[_Candidate]
    measure: Any
    warnings: Warnings

    @property
    def work_per_fit(self) -> float:
        return 1e7 + 6 * sum(each.solver.work_per_fit for each in self.candidates)

    def predict(self, pattern: Pattern, blocks: NDArray) -> tuple[NDArray, NDArray]:
        linear = np.zeros((*blocks.shape, pattern.tester.shape[1]))
        solved = np.zeros((len(blocks), pattern.n_fits), bool)
        # The trial fits have checked the settings, and the solvers the numbers.
        unchecked = config_context(skip_parameter_validation=True, assume_finite=True)
        with in_background() as warnings, unchecked:
            for round_, fit in np.ndindex(solved.shape):
                train, test, slots = pattern.rows(fit, blocks[round_])
                try:
                    linear[round_, test, slots] = self._search(train, test)
                except Exception:
                    continue  # the whole search is refitted, which reports any real failure
                solved[round_, fit] = True
        self.warnings.update(warnings)
        return linear, solved

    def _search(self, train: NDArray, test: NDArray) -> NDArray:
        best = self.candidates[self.choose(train)]
        if best.agreement.holds:
            blocks = np.full(self.problem.data.n_rows, UNUSED)
            blocks[train], blocks[test] = TRAIN, TEST
            linear, solved = best.solver.predict(TRAIN_TEST, blocks[None])
            if solved.all():
                return linear[0, test, 0]
        return _refitted(best, train, test)

    def choose(self, train: NDArray) -> int:
        """The candidate that a search of these rows picks."""
        folds, n_folds = self._inner_folds(train)
        tests = [np.flatnonzero(folds == fold) for fold in range(n_folds)]
        bounds = [self._bounds(each, folds, tests) for each in self.candidates]
        low, high = np.transpose(bounds, (1, 0, 2))
        while True:
            open_ = high.mean(axis=1) >= low.mean(axis=1).max() - 1e-12
            doubt = np.where(open_[:, None], high - low, 0)
            if open_.sum() == 1 or not doubt.any():
                break
            number, fold = np.unravel_index(doubt.argmax(), doubt.shape)
            rest = np.flatnonzero((folds != fold) & (folds < n_folds))
            linear = _refitted(self.candidates[number], rest, tests[fold])
            low[number, fold] = high[number, fold] = self._score(tests[fold], linear)
        if open_.sum() == 1:
            return int(open_.argmax())
        # Rounding breaks ties, so shares of rows are rounded as scikit-learn's division does.
        scores = [[float(Fraction(s).limit_denominator(10**7)) for s in row] for row in low[open_]]
        return int(np.flatnonzero(open_)[np.mean(scores, axis=1).argmax()])

    def _bounds(self, candidate: _Candidate, folds: NDArray, tests: list[NDArray]) -> NDArray:
        """The lowest and the highest score that each inner fold could have."""
        linear, solved = candidate.solver.predict(_inner_pattern(len(tests)), folds[None])
        data, doubt = self.problem.data, candidate.agreement.doubt
        bounds = np.full((2, len(tests)), [[-1e300], [1e300]])
        for fold in np.flatnonzero(solved[0]):
            rows = tests[fold]
            ours, truth = linear[0, rows, 0], data.truth[rows]
            if data.classes is None:
                away, toward = (
                    np.copysign(doubt, ours - truth),
                    np.clip(truth - ours, -doubt, doubt),
                )
            else:
                toward = np.where(truth, doubt, -doubt)
                away = -toward
            bounds[:, fold] = self._score(rows, ours + away)
            if doubt:
                bounds[1, fold] = self._score(rows, ours + toward)
        return np.sort(bounds, axis=0)

    def _score(self, rows: NDArray, linear: NDArray) -> float:
        data = self.problem.data
        truth = None if data.classes is None else data.truth[rows]
        return self.measure.score(data, rows, from_linear(linear, self.measure.needs, truth))

    def _inner_folds(self, train: NDArray) -> tuple[NDArray, int]:
        """Each training row's fold; other rows get the number of folds."""
        data, search = self.problem.data, copy(self.problem.estimator)
        if getattr(search.cv, "random_state", 0) is None:
            search.cv = copy(search.cv)
            search.cv.random_state = crc32(train.tobytes())
        if data.groups is not None or data.time is not None:
            from cvcompanion.fitting.inner_splits import respect_structure  # slow to import

            respect_structure(search, data, train)
        y = data.y[train]
        pairs = list(check_cv(search.cv, y, classifier=data.classes is not None).split(y, y))
        folds = np.full(data.n_rows, len(pairs))
        for fold, (_, test) in enumerate(pairs):
            folds[train[test]] = fold
        sizes = np.bincount(folds, minlength=len(pairs))[: len(pairs)]
        if sizes.sum() != len(train) or [len(train) - len(a) for a, _ in pairs] != sizes.tolist():
            raise LookupError("these splits are not folds")
        return folds, len(pairs)


def search_solver(problem: Problem, notes: list[str], warnings: Warnings) -> SearchSolver | None:
    search, data = problem.estimator, problem.data
    if problem.params or search.refit is not True or problem.scoring is None:
        return None
    try:
        measure = problem.scoring(search.scoring or ("r2" if data.classes is None else "accuracy"))
        grid = ParameterGrid(search.param_grid)
        estimators = [clone(search.estimator).set_params(**clone(p, safe=False)) for p in grid]
    except (TypeError, ValueError):
        return None
    if len(grid) * np.prod(getattr(data.X, "shape", data.n_rows)) > MOST_VALUES:
        return None
    candidates = []
    needs: tuple[Need, ...] = ("predictions" if data.classes is None else "scores",)
    for estimator in estimators:
        own = replace(problem, estimator=estimator, needs=needs)
        model = recognise(estimator, data.labels or (0, 1))
        if model is None or (solver := find_solver(model, data)) is None:
            return None
        agreement = check_agreement(own, model, solver, warnings)
        if not np.isfinite(agreement.gap):
            return None
        candidates.append(_Candidate(solver, agreement, Refitter(own)))
    if all(candidate.agreement.has_stalled for candidate in candidates):
        notes.append(stall_note(problem))
        return None
    return SearchSolver(problem, candidates, measure, warnings)


def _refitted(candidate: _Candidate, train: NDArray, test: NDArray) -> NDArray:
    (linear,) = candidate.refitter.predict(candidate.refitter.fit(train, 0), test, train).values()
    return linear


@cache
def _inner_pattern(n_folds: int) -> Pattern:
    """K-fold CV of the rows in the first blocks; the last block takes no part."""
    train = np.column_stack([1 - np.eye(n_folds), np.zeros(n_folds)]).astype(np.int8)
    return Pattern(train, np.append(np.arange(n_folds), -1)[:, None], np.full((n_folds, 2), -1))
