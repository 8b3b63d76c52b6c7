"""Held-out losses: by refitting any estimator, or by a fast path that gives the same."""

from cvcompanion.fitting.fitter import Fitter, held_out_losses
from cvcompanion.fitting.problem import Problem, make_problem

__all__ = ["Fitter", "Problem", "held_out_losses", "make_problem"]
