"""Held-out predictions: by refitting any estimator, or by a fast path that gives the same."""

from cvcompanion.fitting.data import Data, make_data
from cvcompanion.fitting.fitter import Fitter
from cvcompanion.fitting.predictions import Batch, Need, Predictions
from cvcompanion.fitting.problem import Problem, classifies, make_problem

__all__ = [
    "Batch",
    "Data",
    "Fitter",
    "Need",
    "Predictions",
    "Problem",
    "classifies",
    "make_data",
    "make_problem",
]
