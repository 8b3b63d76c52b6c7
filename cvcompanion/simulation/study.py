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

Method = Callable[..., Interval | tuple[float, float]]
BATCH = 20  # simulations that are saved together
FIELDS = ["estimate", "low", "high", "standard_error", "n_fits"]
COLUMNS = ["scenario", "simulation", "method", "true_error", *FIELDS, "err_x", "failure"]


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
        Where the data sets and their true errors come from.
    methods : list of interval functions, or dict of them by name
        A method is called as ``method(estimator, X, y, ...)``, and returns an `Interval` or a
        plain ``(low, high)``, in the units of the scenario's loss. It is given those of ``loss``,
        ``confidence_level``, ``alternative``, ``rng`` (a whole number), ``n_jobs`` and the
        sample's ``groups`` and ``time`` that it takes, by name or through ``**kwargs``. Use
        `functools.partial` to set options, which win over the study's. A method with a ``loss``
        of its own is judged against the true error in that loss.
    n_simulations : int
        For each scenario.
    confidence_level, alternative, rng, n_jobs
        As for `assess`. Simulations are spread over the jobs.

    Returns
    -------
    DataFrame
        A row for each scenario, simulation and method. ``below`` and ``above`` say where the
        truth lies when it is missed; an end that is NaN counts as a miss. ``failure`` holds the
        error of a simulation that raised one, which is reported and does not end the study unless
        the first twenty all do. `summarize_coverage` turns the rows into rates.

    Examples
    --------
    >>> import cvcompanion as cvc
    >>> from cvcompanion.simulation import LinearScenario
    >>> crowded = LinearScenario(n_rows=40, n_features=20)
    >>> study = cvc.coverage_study(crowded, [cvc.naive_cv], n_simulations=100, rng=0)
    >>> bool(cvc.summarize_coverage(study).loc["naive_cv", "miss"] > 0.15)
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
    rows: list[dict] = []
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
    rows.sort(key=lambda row: order[row["scenario"]])
    study = pd.DataFrame(rows, columns=COLUMNS)
    _report_trouble(study)
    below, above = missed_sides(study.true_error, study)
    return study.assign(width=study.high - study.low, below=below, above=above)


def _report_trouble(study: pd.DataFrame) -> None:
    for name, rows in study.groupby("method", sort=False):
        failures = rows.failure[rows.failure != ""]
        if len(failures):
            message = f"failed in {len(failures)} of {len(rows)} simulations, which the rates omit"
            warnings.warn(f"{name} {message}. The first: {failures.iloc[0]}", stacklevel=3)
        if n_broken := (rows.low.isna() | rows.high.isna()).sum() - len(failures):
            message = f"gave {n_broken} intervals with NaN ends; they count as misses"
            warnings.warn(f"{name} {message}.", stacklevel=3)


@dataclass(frozen=True)
class _Experiment:
    name: Any
    scenario: Scenario
    methods: dict[str, Method]
    level: Level
    entropy: int


def _simulate(
    experiment: _Experiment, number: int, start: int, stop: int
) -> tuple[list[dict], Warnings]:
    """``number`` stands for the experiment in the saved work's key."""
    with in_background() as raised, one_blas_thread():
        rows = [row for each in range(start, stop) for row in _simulation(experiment, each)]
    # A method that always fails has a bug, and its traceback is the help that is wanted.
    for name in experiment.methods if start == 0 else ():
        errors = [row["failure"] for row in rows if row["method"] == name]
        if all(errors):
            raise errors[0]
    for row in rows:
        row["failure"] = f"{type(e).__name__}: {e}" if (e := row["failure"]) else ""
    return rows, raised


def _simulation(experiment: _Experiment, number: int) -> Iterable[dict[str, Any]]:
    drawn: list[tuple[Any, Sample, int, dict[str, float]]] = []

    def draw(loss: Any) -> tuple[Sample, int, dict[str, float]]:
        """Each loss has its own truth, for the same rows."""
        if not any(loss == known for known, *_ in drawn):
            own = scenario if loss == scenario.loss else scenario.with_loss(loss)
            entropy = [experiment.entropy, crc32(str(experiment.name).encode()), number]
            rng = check_rng(np.random.SeedSequence(entropy))
            sample, seed = own.draw(rng), int(rng.integers(2**31))
            truths = {"true_error": own.true_error(sample, seed), "err_x": own.err_x(sample)}
            if np.isnan(truths["true_error"]):
                raise InputError(f"The true error of {experiment.name} is NaN.")
            drawn.append((loss, sample, seed, truths))
        return next(each[1:] for each in drawn if each[0] == loss)

    scenario = experiment.scenario
    for name, method in experiment.methods.items():
        row: dict[str, Any] = {"scenario": experiment.name, "simulation": number, "method": name}
        own = getattr(method, "keywords", {})
        try:
            if "pos_label" in own:
                raise InputError(f"{name} sets pos_label, which the truth ignores. Call it 1.")
            sample, seed, truths = draw(own.get("loss", scenario.loss))
            offered = {"loss": scenario.loss, "rng": seed, "n_jobs": 1, **vars(experiment.level)}
            options = _accepted(method, offered | sample.structure) | own
            result = method(*scenario.estimators, sample.X, sample.y, **options)
            yield row | truths | _figures(result) | {"failure": None}
        except Exception as error:
            yield row | {"failure": error}


def _figures(result: Any) -> dict[str, float]:
    if hasattr(result, "low"):
        return {field: getattr(result, field, np.nan) for field in FIELDS}
    if np.shape(result) != (2,) or result[0] > result[1]:
        raise InputError(f"A method must return an Interval or (low, high); got {result!r:.80}.")
    return {"low": float(result[0]), "high": float(result[1])}


def _saving_in(folder: Path) -> Callable[..., tuple[list[dict], Warnings]]:
    try:
        return joblib.Memory(folder, verbose=0).cache(_simulate, ignore=["experiment"])
    except OSError:  # with nowhere to write, the study still runs, but cannot resume
        return _simulate


def _accepted(method: Method, options: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(method).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {name: value for name, value in options.items() if takes_all or name in parameters}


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
