"""Draw many data sets, and set each method's interval beside the truth."""

import inspect
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import joblib
import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.intervals.level import Level
from cvcompanion.progress import WarningRelay, Warnings, in_background, progress_bar
from cvcompanion.result import Interval
from cvcompanion.simulation.scenario import Scenario
from cvcompanion.threads import one_blas_thread

Method = Callable[..., Interval]
BATCH = 20  # simulations that are saved together
FIELDS = ["estimate", "low", "high", "standard_error", "n_fits"]


def coverage_study(
    scenario: Scenario | Mapping[Any, Scenario],
    methods: Iterable[Method] | Mapping[str, Method],
    *,
    n_simulations: int = 1000,
    confidence_level: float = 0.95,
    alternative: str = "two-sided",
    rng: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Run each method on the same simulated data sets, and record the true error of each.

    A study with a seed saves its work in the user's cache folder as it goes. If it is
    interrupted, the same call resumes it. The saved work is removed when the study ends.

    Parameters
    ----------
    scenario : Scenario, or dict of them by name
    methods : list of interval functions, or dict of them by name
        Use `functools.partial` to set options. A method that takes ``groups`` or ``time`` is
        given the sample's, unless the partial sets them.
    n_simulations : int
        For each scenario.
    confidence_level, alternative, rng, n_jobs
        As for `assess`. Simulations are spread over the jobs.

    Returns
    -------
    DataFrame
        A row for each scenario, simulation and method. ``below`` and ``above`` say where the
        truth lies when it is missed. `summarize_coverage` turns it into rates.

    Examples
    --------
    >>> from cvcompanion import naive_cv, summarize_coverage
    >>> from cvcompanion.simulation import LinearScenario
    >>> study = coverage_study(LinearScenario(40, 20), [naive_cv], n_simulations=100, rng=0)
    >>> bool(summarize_coverage(study).loc["naive_cv", "miss"] > 0.15)
    True
    """
    scenarios = scenario if isinstance(scenario, Mapping) else {type(scenario).__name__: scenario}
    if not scenarios or not all(isinstance(one, Scenario) for one in scenarios.values()):
        raise InputError(
            "scenario must be a Scenario, such as LinearScenario(), or a dict of them."
        )
    level, named = Level(confidence_level, alternative), _name(methods)
    check_count("n_simulations", n_simulations, 1)
    entropy = int(check_rng(rng).integers(2**63))
    experiments = [_Experiment(key, one, named, level, entropy) for key, one in scenarios.items()]

    rows, warnings = [], WarningRelay()
    with progress_bar(len(experiments) * n_simulations, "simulations") as progress:

        def collect(batch: tuple[list[tuple], Warnings]) -> None:
            rows.extend(batch[0])
            warnings.pass_on(batch[1])
            progress.update(len(batch[0]) // len(named))

        for experiment in experiments:
            collect(_simulate(experiment, 0, 1))
        # The first results are part of the key, so that even an edited lambda starts afresh.
        first_results = [f"{v:.9g}" if isinstance(v, float) else v for row in rows for v in row]
        key = joblib.hash([first_results, _settings(experiments), _package_source()])
        folder = user_cache_path("cvcompanion") / "studies" / key
        saved = _simulate_batch if rng is None else _saving_in(folder)
        for batch in joblib.Parallel(n_jobs, return_as="generator")(
            joblib.delayed(saved)(experiment, number, start, min(start + BATCH, n_simulations))
            for start in range(1, n_simulations, BATCH)
            for number, experiment in enumerate(experiments)
        ):
            collect(batch)
    shutil.rmtree(folder, ignore_errors=True)

    order = {name: number for number, name in enumerate(scenarios)}
    rows.sort(key=lambda row: order[row[0]])
    study = pd.DataFrame(rows, columns=["scenario", "simulation", "method", "true_error", *FIELDS])
    return study.assign(
        width=study.high - study.low,
        below=study.true_error < study.low,
        above=study.true_error > study.high,
    )


@dataclass(frozen=True)
class _Experiment:
    name: Any
    scenario: Scenario
    methods: dict[str, Method]
    level: Level
    entropy: int


def _simulate(experiment: _Experiment, start: int, stop: int) -> tuple[list[tuple], Warnings]:
    rows, scenario, level = [], experiment.scenario, experiment.level
    with in_background() as warnings, one_blas_thread():
        for number in range(start, stop):
            rng = check_rng(
                np.random.SeedSequence(
                    [experiment.entropy, crc32(str(experiment.name).encode()), number]
                )
            )
            sample, seed = scenario.draw(rng), int(rng.integers(2**31))
            truth = scenario.true_error(sample, seed)
            for name, method in experiment.methods.items():
                interval = method(
                    *scenario.estimators,
                    sample.X,
                    sample.y,
                    loss=scenario.loss,
                    confidence_level=level.confidence_level,
                    alternative=level.alternative,
                    rng=seed,
                    n_jobs=1,
                    **{
                        key: value for key, value in sample.structure.items() if _wants(method, key)
                    },
                )
                figures = (getattr(interval, field) for field in FIELDS)
                rows.append((experiment.name, number, name, truth, *figures))
    return rows, warnings


def _simulate_batch(
    experiment: _Experiment, number: int, start: int, stop: int
) -> tuple[list[tuple], Warnings]:
    """``number`` stands for the experiment in the saved work's key."""
    return _simulate(experiment, start, stop)


def _saving_in(folder: Path) -> Callable[..., tuple[list[tuple], Warnings]]:
    try:
        return joblib.Memory(folder, verbose=0).cache(_simulate_batch, ignore=["experiment"])
    except OSError:  # with nowhere to write, the study still runs, but cannot resume
        return _simulate_batch


def _wants(method: Method, argument: str) -> bool:
    is_set = argument in getattr(method, "keywords", {})
    return not is_set and argument in inspect.signature(method).parameters


def _name(methods: Iterable[Method] | Mapping[str, Method]) -> dict[str, Method]:
    if isinstance(methods, Mapping):
        named = dict(methods)
    else:
        listed = list(methods) if np.iterable(methods) else [methods]
        named = {getattr(getattr(m, "func", m), "__name__", repr(m)): m for m in listed}
        if len(named) < len(listed) and not isinstance(methods, str):
            raise InputError("Two methods have the same name. Pass a dict that names each.")
    if not named or not all(map(callable, named.values())):
        raise InputError("methods must list interval functions, such as [cvcompanion.naive_cv].")
    return named


def _settings(experiments: list[_Experiment]) -> list:
    options = [getattr(method, "keywords", {}) for method in experiments[0].methods.values()]
    plain = [{k: v for k, v in each.items() if np.isscalar(v)} for each in options]
    return [plain, experiments[0].level, experiments[0].entropy]


@cache
def _package_source() -> str:
    package = Path(__file__).parents[1]
    return joblib.hash([path.read_bytes() for path in sorted(package.rglob("*.py"))])
