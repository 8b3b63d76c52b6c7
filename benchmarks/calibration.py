"""Measure how often every method misses, on the calibration suite, and print Markdown tables.

    python benchmarks/calibration.py [--data FOLDER] [--share 0.1] [--only TEXT]

Each finished scenario is kept in _build/benchmarks, until the package or the scenario changes.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from report import misses, print_table
from saved import saved
from suite import Case, structured_cases, suite

import cvcompanion as cvc
from cvcompanion.intervals.contest import make_contest
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Question
from cvcompanion.intervals.level import Level
from cvcompanion.simulation import Comparison, Scenario

SEED = 2024
_last_fits: dict[str, Any] = {}


def assess_at(level: float, estimator: Any, X: Any, y: Any, **options: Any) -> cvc.Interval:
    """`assess`, sharing one set of fits between the two levels."""
    if _last_fits.get("X") is not X:
        contest = make_contest([estimator], X, y, [options["loss"]], None, [None])
        question = Question(contest.measures[0], (0,))
        evidence = contest.run([question], options["rng"], 1, None).evidence(question)
        _last_fits.update(X=X, result=(evidence, question.measure, contest.data))
    return interval_from("assess", *_last_fits["result"], Level(level, "two-sided"))


def nested_at(level: float, n_repeats: int, model: Any, X: Any, y: Any, **options: Any) -> Any:
    """`nested_cv` at 95%; the 90% interval is the same one, narrowed on its own scale."""
    if level == 0.95:
        options |= {"confidence_level": level, "n_repeats": n_repeats}
        _last_fits["nested"] = cvc.nested_cv(model, X, y, **options)
        return _last_fits["nested"]
    wide = _last_fits["nested"]
    scale: Callable = (lambda p: np.arcsin(np.sqrt(p))) if wide.loss == "zero_one" else float
    back: Callable = (lambda a: np.sin(a) ** 2) if wide.loss == "zero_one" else float
    centre = scale(wide.estimate)
    shrink = Level(level, "two-sided").quantile() / Level(0.95, "two-sided").quantile()
    margin = shrink * (scale(wide.high) - centre)
    return replace(wide, low=back(max(centre - margin, 0)), high=back(centre + margin))


OURS = {"assess 95": partial(assess_at, 0.95), "assess": partial(assess_at, 0.9)}


def published(case: Case) -> dict[str, Callable]:
    return {
        "nested 95": partial(nested_at, 0.95, case.nested_repeats),
        "nested": partial(nested_at, 0.9, case.nested_repeats),
        "naive": cvc.naive_cv,
        "Wald": cvc.wald_cv,
        "holdout": cvc.holdout,
        "corrected t": cvc.corrected_t,
    }


DEAR_METHODS = {
    "conservative z": partial(cvc.conservative_z, n_repeats=5),
    ".632+": partial(cvc.bootstrap_632, n_resamples=50),
}


def study(name: str, scenario: Scenario, methods: Any, n_simulations: int) -> pd.DataFrame:
    options = {"n_simulations": n_simulations, "confidence_level": 0.9, "rng": SEED, "n_jobs": -1}
    return cvc.summarize_coverage(cvc.coverage_study({name: scenario}, methods, **options))


def run(name: str, case: Case, methods: Any, share: float) -> pd.DataFrame:
    _last_fits.clear()
    return saved(study, name, case.scenario, methods, max(20, round(share * case.n_simulations)))


def verdict(case: Case, ours: pd.Series, nested: pd.Series, tail: float) -> str:
    width, allowed = ours.median_width / nested.median_width, 1.4 * tail
    if case.heavy_tails:
        allowed = max(allowed, tail + (nested.above - tail) / 2)
        checks = {"above": ours.above <= allowed, "width": width <= 1.35}
    else:
        checks = {"below": ours.below <= allowed + 1e-9, "above": ours.above <= allowed + 1e-9}
        checks["width"] = width <= case.widest
    return ", ".join(f"**{name}**" for name, met in checks.items() if not met) or "none"


def other_methods(name: str, case: Case, found: pd.DataFrame, share: float) -> dict[str, str]:
    try:
        rest = pd.concat([found.iloc[4:], run(name, case, DEAR_METHODS, share / 4)])
    except cvc.FitError:  # half of the rows, or a resample, can lack the rare class
        rest = found.iloc[4:]
    widths = rest.median_width / found.median_width["nested"]
    cells = {key: f"{misses(each)} ({widths[key]:.2f})" for key, each in rest.iterrows()}
    return cells | {key: "a fit failed" for key in DEAR_METHODS if key not in cells}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with the four real tables")
    parser.add_argument("--share", type=float, default=1, help="of the full simulations")
    parser.add_argument("--only", default="", help="run the scenarios whose name has this")
    arguments = parser.parse_args()
    others = []
    for half, cases in suite(arguments.data).items():
        rows = []
        for name, case in cases.items():
            if arguments.only not in name:
                continue
            found = pd.concat(
                [run(name, case, m, arguments.share) for m in (OURS, published(case))]
            )
            row = {"Scenario": name + " (heavy)" * case.heavy_tails}
            for level, tag, tail in (("90%", "", 0.05), ("95%", " 95", 0.025)):
                ours, nested = found.loc["assess" + tag], found.loc["nested" + tag]
                row |= {
                    f"Nested {level}": misses(nested),
                    f"`assess` {level}": misses(ours),
                    f"Width {level}": f"{ours.median_width / nested.median_width:.2f}",
                    f"Short at {level}": verdict(case, ours, nested, tail),
                }
            rows.append(row | {"Fits": f"{found.n_fits['assess']:,.0f}"})
            others.append({"Scenario": name} | other_methods(name, case, found, arguments.share))
        print(f"### {half}\n")
        print_table(rows)
    print("### The other methods\n")
    print_table(others)

    rows = []
    for name, case in structured_cases().items():
        if arguments.only in name:
            method = cvc.compare if isinstance(case.scenario, Comparison) else cvc.assess
            found = run(name, case, {"ours": method}, arguments.share)
            rows.append({"Scenario": name, "Below / above": misses(found.iloc[0])})
    print("### Differences, groups, time and AUC\n")
    print_table(rows)


if __name__ == "__main__":
    main()
