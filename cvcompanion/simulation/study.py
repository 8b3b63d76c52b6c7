"""Draw many data sets, and set each method's interval beside the truth."""

import inspect
import shutil
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import joblib
import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from cvcompanion.checks import Seed, check_count, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fingerprints import fingerprint
from cvcompanion.intervals.level import Level
from cvcompanion.progress import Warnings, in_background, pass_on, progress_bar
from cvcompanion.result import Interval
from cvcompanion.simulation.scenario import Sample, Scenario
from cvcompanion.simulation.summary import missed_sides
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
    interrupted, the same call resumes it, unless the code or the data have changed. The
    saved work is removed when the study ends.

    Parameters
    ----------
    scenario : Scenario, or dict of them by name
    methods : list of interval functions, or dict of them by name
        Use `functools.partial` to set options, which win over the study's. A method with a
        ``loss`` of its own is judged against the true error in that loss. One that takes
        ``groups`` or ``time``, by name or through ``**kwargs``, is given the sample's.
    n_simulations : int
        For each scenario.
    confidence_level, alternative, rng, n_jobs
        As for `assess`. Simulations are spread over the jobs.

    Returns
    -------
    DataFrame
        A row for each scenario, simulation and method. ``below`` and ``above`` say where the
        truth lies when it is missed; an end that is NaN counts as a miss.
        `summarize_coverage` turns it into rates.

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

    # Taken before anything runs, since running may change what a method's closure holds.
    key = None if rng is None or n_simulations <= BATCH else fingerprint(experiments)
    folder = user_cache_path("cvcompanion") / "studies" / str(key)
    simulate = _saving_in(folder) if key else _simulate
    rows: list[tuple] = []
    raised: Warnings = {}
    total = len(experiments) * n_simulations
    # Held here too, so that workers that are threads cannot leave the limit in place.
    with one_blas_thread(), progress_bar(total, "simulations") as progress:
        for batch, its_warnings in joblib.Parallel(n_jobs, return_as="generator")(
            joblib.delayed(simulate)(experiment, number, start, min(start + BATCH, n_simulations))
            for start in range(0, n_simulations, BATCH)
            for number, experiment in enumerate(experiments)
        ):
            rows += batch
            raised |= its_warnings
            progress.update(len(batch) // len(named))
    shutil.rmtree(folder, ignore_errors=True)
    pass_on(raised)

    order = {name: number for number, name in enumerate(scenarios)}
    rows.sort(key=lambda row: order[row[0]])
    study = pd.DataFrame(rows, columns=["scenario", "simulation", "method", "true_error", *FIELDS])
    for name, n_broken in study.method[study.low.isna() | study.high.isna()].value_counts().items():
        warnings.warn(
            f"{name} gave {n_broken} intervals with NaN ends; they count as misses.", stacklevel=2
        )
    below, above = missed_sides(study.true_error, study)
    return study.assign(width=study.high - study.low, below=below, above=above)


@dataclass(frozen=True)
class _Experiment:
    name: Any
    scenario: Scenario
    methods: dict[str, Method]
    level: Level
    entropy: int


def _simulate(
    experiment: _Experiment, number: int, start: int, stop: int
) -> tuple[list[tuple], Warnings]:
    """``number`` stands for the experiment in the saved work's key."""
    with in_background() as raised, one_blas_thread():
        return [row for each in range(start, stop) for row in _simulation(experiment, each)], raised


def _simulation(experiment: _Experiment, number: int) -> Iterable[tuple]:
    def draw(scenario: Scenario) -> tuple[Sample, int, float]:
        rng = check_rng([experiment.entropy, crc32(str(experiment.name).encode()), number])  # type: ignore[arg-type]
        sample, seed = scenario.draw(rng), int(rng.integers(2**31))
        truth = scenario.true_error(sample, seed)
        if np.isnan(truth):
            raise InputError(f"The true error of {experiment.name} is NaN in simulation {number}.")
        return sample, seed, truth

    scenario, level = experiment.scenario, experiment.level
    sample, seed, usual_truth = draw(scenario)
    for name, method in experiment.methods.items():
        own, truth = getattr(method, "keywords", {}), usual_truth
        if "pos_label" in own:
            raise InputError(f"{name} sets pos_label, which the truth ignores. Call that class 1.")
        options: dict[str, Any] = {
            key: value for key, value in sample.structure.items() if _takes(method, key)
        }
        options |= {"loss": scenario.loss, "rng": seed, "n_jobs": 1} | vars(level)
        interval = method(*scenario.estimators, sample.X, sample.y, **(options | own))
        if own.get("loss", scenario.loss) != scenario.loss:
            truth = draw(scenario.with_loss(own["loss"]))[2]
        yield experiment.name, number, name, truth, *(getattr(interval, each) for each in FIELDS)


def _saving_in(folder: Path) -> Callable[..., tuple[list[tuple], Warnings]]:
    try:
        return joblib.Memory(folder, verbose=0).cache(_simulate, ignore=["experiment"])
    except OSError:  # with nowhere to write, the study still runs, but cannot resume
        return _simulate


def _takes(method: Method, argument: str) -> bool:
    parameters = inspect.signature(method).parameters.values()
    return any(each.name == argument or each.kind is each.VAR_KEYWORD for each in parameters)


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
