"""Hold a solver against scikit-learn's own fit, since that fit is the model that the user gets.

A solver finds the optimum. scikit-learn stops near it, or, on columns of very different sizes,
far from it and without a warning.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cvcompanion.fitting.fast.recognise import LinearModel
from cvcompanion.fitting.fast.solvers import Solver
from cvcompanion.fitting.problem import Problem
from cvcompanion.fitting.refit import Refitter
from cvcompanion.progress import Warnings
from cvcompanion.splits import Pattern

# Gaps are root mean squares, as a share of the log odds' or of the residuals'.
AGREED, STALLED = 0.01, 0.1
PLAINLY_AGREED = 0.002  # a fit that stops this near is not about to stall on other rows
MOST_TRIALS = 4
_TRIAL = Pattern(np.array([[1, 0]], np.int8), np.zeros((2, 1), np.int64), np.full((1, 2), -1))


@dataclass(frozen=True)
class Agreement:
    gap: float
    doubt: float  # how far scikit-learn's linear predictor may be from ours, where it matters

    @property
    def holds(self) -> bool:
        return self.gap <= AGREED

    @property
    def has_stalled(self) -> bool:
        return STALLED < self.gap < np.inf


def stall_note(problem: Problem) -> str:
    return (
        f"{problem.name} stops well short of its best coefficients on these columns, and the "
        "result is for the model as it is really fitted. The usual causes are columns of very "
        "different sizes, and float32: try a StandardScaler in front, on float64."
    )


def check_agreement(
    problem: Problem, model: LinearModel, solver: Solver, warnings: Warnings
) -> Agreement:
    """Fit nine tenths of the rows both ways. The gap is infinite if either way fails."""
    data = problem.data
    if _is_exact(model, problem):
        return Agreement(0, 0)
    refitter = Refitter(replace(problem, needs=("scores" if model.logistic else "predictions",)))
    everyone, gaps, doubts = np.arange(data.n_rows), [], []
    for trial in range(MOST_TRIALS):
        left_out = everyone % 10 == trial
        linear, solved = solver.predict(_TRIAL, left_out[None].astype(np.int64))
        if not solved.all():
            continue
        result = refitter.run([(everyone[~left_out], everyone, 0)])
        if result.failure is not None:
            return Agreement(np.inf, np.inf)  # refitting reports it, and names the split
        warnings |= result.warnings
        ours, (theirs,) = linear[0, :, 0], result.predicted[0].values()
        size = max(_rms(ours), 1) if model.logistic else _rms(ours - data.y) + 1e-9 * _rms(data.y)
        gaps.append(_rms(ours - theirs) / (size or 1))
        # A class turns on single rows near the boundary, and a squared error on all rows alike.
        near = np.abs(ours - theirs)[np.abs(ours) < 3].max(initial=_rms(ours - theirs) / 4)
        doubts.append(near if model.logistic else _rms(ours - theirs) / 2)
        if not PLAINLY_AGREED < max(gaps) <= STALLED:
            break
    return Agreement(max(gaps, default=np.inf), 2 * max(doubts, default=np.inf))


def _is_exact(model: LinearModel, problem: Problem) -> bool:
    """Least squares and ridge are solved outright, in the precision of X."""
    dtype = np.asarray(problem.data.X[:1]).dtype
    is_double = dtype == np.float64 or (dtype.kind in "iu" and not model.steps)
    return is_double and not model.is_iterative and not problem.params


def _rms(values: NDArray) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=float))))
