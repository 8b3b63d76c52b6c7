"""Measure how often `assess` and the published methods miss, and print Markdown tables.

    python benchmarks/calibration.py [held_out] [rows] [structured] [populations] [widths] [others]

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
from held_out import held_out
from populations import populations
from report import misses, print_table
from saved import saved
from suite import Case, plain_cases, structured_cases, suite

import cvcompanion as cvc
from cvcompanion.intervals.contest import make_contest
from cvcompanion.intervals.ends import interval_from
from cvcompanion.intervals.evidence import Question
from cvcompanion.intervals.level import Level
from cvcompanion.measures import MEASURES, Difference
from cvcompanion.simulation import Comparison, Scenario

SEED = 2024
_last_fits: dict[str, Any] = {}


def assess_at(level: float, *arguments: Any, loss: Any, rng: int, **options: Any) -> cvc.Interval:
    """`assess` or `compare`, sharing one set of fits between the two levels."""
    *models, X, y = arguments
    if _last_fits.get("X") is not X:
        structure = {name: options.get(name) for name in ("groups", "time")}
        contest = make_contest(models, X, y, [loss], None, [None] * len(models), **structure)
        (measure,) = contest.measures
        question = (
            Question(Difference.of(measure), (0, 1)) if models[1:] else Question(measure, (0,))
        )
        evidence = contest.run([question], rng, 1, None).evidence(question)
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


def nested(case: Case) -> dict[str, Callable]:
    return {
        "nested 95": partial(nested_at, 0.95, case.nested_repeats),
        "nested": partial(nested_at, 0.9, case.nested_repeats),
    }


def peers(case: Case) -> dict[str, Callable]:
    """Neither knows of groups, time or a second model. Nested CV needs a mean of losses."""
    if isinstance(case.scenario, Comparison):
        return {}
    is_a_mean = case.scenario.loss is None or MEASURES[case.scenario.loss].is_row_mean
    methods = {"Nested CV": partial(cvc.nested_cv, n_repeats=case.nested_repeats)}
    return (methods if is_a_mean else {}) | {"Corrected t": cvc.corrected_t}


def study(name: str, scenario: Scenario, methods: Any, n_simulations: int) -> pd.DataFrame:
    options = {"n_simulations": n_simulations, "confidence_level": 0.9, "rng": SEED, "n_jobs": -1}
    runs = cvc.coverage_study({name: scenario}, methods, **options)
    mistakes = (runs.estimate - runs.true_error).abs().groupby(runs.method)
    return cvc.summarize_coverage(runs).assign(fixed_width=2 * mistakes.quantile(0.9))


def n_simulations(case: Case, share: float) -> int:
    return max(20, round(share * case.n_simulations))


def run(name: str, case: Case, methods: Any, share: float) -> pd.DataFrame:
    _last_fits.clear()
    return saved(study, name, case.scenario, methods, n_simulations(case, share))


def verdict(case: Case, ours: pd.Series, nested: pd.Series, tail: float) -> str:
    width, allowed = ours.median_width / nested.median_width, 1.4 * tail
    if case.heavy_tails:
        allowed = max(allowed, tail + (nested.above - tail) / 2)
        checks = {"above": ours.above <= allowed, "width": width <= 1.35}
    else:
        checks = {"below": ours.below <= allowed + 1e-9, "above": ours.above <= allowed + 1e-9}
        checks["width"] = width <= case.widest
    return ", ".join(f"**{name}**" for name, met in checks.items() if not met) or "none"


def against_peers(name: str, case: Case, share: float) -> dict[str, str]:
    found = run(name, case, OURS | peers(case), share)
    widths = found.median_width / found.median_width["assess"]
    row = {"Scenario": name, "Ours, 90%": misses(found.loc["assess"])}
    row["±"] = f"{100 * np.sqrt(0.05 * 0.95 / n_simulations(case, share)):.1f}"
    for peer in ("Nested CV", "Corrected t"):
        row[peer] = f"{misses(found.loc[peer])} ({widths[peer]:.2f})" if peer in widths else ""
    return row | {"Ours, 95%": misses(found.loc["assess 95"])}


def against_aims(name: str, case: Case, share: float) -> dict[str, str]:
    found = pd.concat([run(name, case, methods, share) for methods in (OURS, nested(case))])
    row = {"Scenario": name + " (heavy)" * case.heavy_tails}
    for level, tag, tail in (("90%", "", 0.05), ("95%", " 95", 0.025)):
        ours, theirs = found.loc["assess" + tag], found.loc["nested" + tag]
        row |= {
            f"Nested {level}": misses(theirs),
            f"`assess` {level}": misses(ours),
            f"Width {level}": f"{ours.median_width / theirs.median_width:.2f}",
            f"Short at {level}": verdict(case, ours, theirs, tail),
        }
    return row | {"Fits": f"{found.n_fits['assess']:,.0f}"}


def other_methods(name: str, case: Case, share: float) -> dict[str, str]:
    methods = {
        "Naive": cvc.naive_cv,
        "Holdout": cvc.holdout,
        "Corrected t": cvc.corrected_t,
        "Conservative z": partial(cvc.conservative_z, n_repeats=5),
        ".632+": partial(cvc.bootstrap_632, n_resamples=50),
    }
    found = run(name, case, methods, share / 2)
    widths = found.median_width / found.median_width["Naive"]
    return {"Scenario": name} | {k: f"{misses(v)} ({widths[k]:.1f})" for k, v in found.iterrows()}


def alone(name: str, case: Case, share: float) -> dict[str, str]:
    found = run(name, case, OURS, share)
    ours = found.loc["assess"]
    return {
        "Scenario": name,
        "90%": misses(ours),
        "Width": f"{ours.median_width / ours.fixed_width:.2f}",
        "Bias": f"{ours.bias:+,.4g}",
        "95%": misses(found.loc["assess 95"]),
    }


def width_cases(_: Path | None) -> dict[str, Case]:
    cases = suite(None) | structured_cases()
    return {
        name: cases[name] for name in ("time: a steady market", "LightGBM", "A forest of 20 trees")
    }


def against_the_simpler(name: str, case: Case, share: float) -> dict[str, str]:
    """What a reader might use instead: rows at random for time, or else the corrected t."""
    has_time = "time" in case.scenario.draw(0).structure
    peer = partial(cvc.assess, time=None) if has_time else cvc.corrected_t
    ours, theirs = (
        row for _, row in run(name, case, {"a": cvc.assess, "b": peer}, share).iterrows()
    )
    row = {"Scenario": name, "Ours": misses(ours), "Peer": misses(theirs)}
    return row | {"Width": f"{ours.median_width / theirs.median_width:.2f}"}


def main() -> None:
    tables = {
        "held_out": (held_out, against_peers),
        "rows": (suite, against_aims),
        "structured": (lambda _: structured_cases(), alone),
        "populations": (populations, alone),
        "widths": (width_cases, against_the_simpler),
        "others": (lambda _: plain_cases(), other_methods),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--data", type=Path, help="a folder with the four real tables")
    parser.add_argument("--share", type=float, default=1, help="of the full simulations")
    parser.add_argument("--only", default="", help="run the scenarios whose name has this")
    arguments = parser.parse_args()
    for cases, row in (tables[name] for name in arguments.tables):
        chosen = [pair for pair in cases(arguments.data).items() if arguments.only in pair[0]]
        print_table([row(name, case, arguments.share) for name, case in chosen])


if __name__ == "__main__":
    main()
