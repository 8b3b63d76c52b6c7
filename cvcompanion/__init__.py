"""Honest intervals for a model's error. Start with `assess`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cvcompanion.errors import FitError as FitError
    from cvcompanion.errors import InputError as InputError
    from cvcompanion.fitting.lasso_logistic import LassoLogistic as LassoLogistic
    from cvcompanion.intervals.assess import assess as assess
    from cvcompanion.intervals.assess import compare as compare
    from cvcompanion.intervals.bootstrap import bootstrap_632 as bootstrap_632
    from cvcompanion.intervals.fixed_model import assess_predictions as assess_predictions
    from cvcompanion.intervals.holdout import holdout as holdout
    from cvcompanion.intervals.leaderboard import Leaderboard as Leaderboard
    from cvcompanion.intervals.leaderboard import leaderboard as leaderboard
    from cvcompanion.intervals.mallows import mallows_cp as mallows_cp
    from cvcompanion.intervals.naive import naive_cv as naive_cv
    from cvcompanion.intervals.naive import wald_cv as wald_cv
    from cvcompanion.intervals.nested import nested_cv as nested_cv
    from cvcompanion.intervals.subsampling import conservative_z as conservative_z
    from cvcompanion.intervals.subsampling import corrected_t as corrected_t
    from cvcompanion.measures.own import measure as measure
    from cvcompanion.result import Interval as Interval
    from cvcompanion.simulation.study import coverage_study as coverage_study
    from cvcompanion.simulation.summary import summarize_coverage as summarize_coverage

# Names load on first use, so that the command line does not wait for scikit-learn.
_HOMES = {
    "FitError": "errors",
    "InputError": "errors",
    "Interval": "result",
    "LassoLogistic": "fitting.lasso_logistic",
    "Leaderboard": "intervals.leaderboard",
    "assess": "intervals.assess",
    "assess_predictions": "intervals.fixed_model",
    "bootstrap_632": "intervals.bootstrap",
    "compare": "intervals.assess",
    "conservative_z": "intervals.subsampling",
    "corrected_t": "intervals.subsampling",
    "coverage_study": "simulation.study",
    "holdout": "intervals.holdout",
    "leaderboard": "intervals.leaderboard",
    "mallows_cp": "intervals.mallows",
    "measure": "measures.own",
    "naive_cv": "intervals.naive",
    "nested_cv": "intervals.nested",
    "summarize_coverage": "simulation.summary",
    "wald_cv": "intervals.naive",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cvcompanion' has no attribute {name!r}")
    return getattr(import_module(f"cvcompanion.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
