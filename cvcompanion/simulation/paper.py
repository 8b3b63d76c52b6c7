"""The coverage experiments of Bates, Hastie and Tibshirani, as set up in their R scripts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cvcompanion.checks import Seed, check_rng
from cvcompanion.errors import InputError
from cvcompanion.fitting.lasso_logistic import LassoLogistic
from cvcompanion.intervals.naive import naive_cv
from cvcompanion.simulation.gaussian import LinearScenario, LogisticScenario
from cvcompanion.simulation.population import Population
from cvcompanion.simulation.scenario import Scenario

OPENING_PENALTY = 0.159  # glmnet's lambda in the authors' opening example
PILOT_SAMPLES = 8
FOUR_ONES = (1.0,) * 4


def paper_experiments(rng: Seed = None, communities_path: str = "") -> dict[str, Scenario]:
    """Every simulated coverage experiment, by name.

    Like glmnet, the lasso models standardise within each fit. Apart from the opening example,
    each penalty is chosen once, by CV on pilot samples, and then held fixed.

    Parameters
    ----------
    rng : int or Generator, optional
        For the pilot samples.
    communities_path : str
        A CSV file of the UCI Communities and Crime table, to add its two experiments.
    """
    communities = _read_communities(Path(communities_path)) if communities_path else None
    rng = check_rng(rng)
    lasso = make_pipeline(StandardScaler(), Lasso(max_iter=20_000))
    sparse = make_pipeline(StandardScaler(), LassoLogistic(OPENING_PENALTY))
    scattered = rng.permutation([2.0] * 4 + [0.0] * 996).tolist()

    experiments: dict[str, Scenario] = {}
    for n in (40, 100, 200, 400, 1600):
        experiments[f"Least squares, n={n}"] = LinearScenario(n, 20)
    for strength in (1, 2):
        experiments[f"Logistic, signal {strength}"] = LogisticScenario(coefficients=(strength,))
    opening = LogisticScenario(90, 1000, sparse, coefficients=FOUR_ONES)
    experiments["Sparse logistic, n=90"] = opening
    to_tune: dict[str, Any] = {
        "Sparse logistic, n=200": replace(opening, n_rows=200),
        "Sparse logistic, correlated": replace(opening, coefficients=scattered, correlation=0.5),
    }
    for n in (50, 100):
        to_tune[f"Sparse linear, n={n}"] = LinearScenario(n, 500, lasso, coefficients=FOUR_ONES)
    for n in (50, 100) if communities else ():
        assert communities is not None
        to_tune[f"Crime, n={n}"] = Population(*communities, n, lasso)
    return experiments | {name: _tuned(scenario, rng) for name, scenario in to_tune.items()}


def _tuned(scenario: Any, rng: np.random.Generator) -> Scenario:
    """Walk down from a penalty that keeps nothing, until the pilots' CV error turns up."""
    pilots = [scenario.draw(rng) for _ in range(PILOT_SAMPLES)]
    loss = "log_loss" if is_classifier(scenario.estimator) else None
    best, lowest = None, np.inf
    for alpha in pilots[0].y.std() * np.geomspace(0.5, 0.01, 22):
        model = clone(scenario.estimator)
        model[-1].alpha = float(f"{alpha:.3g}")
        error = np.mean([naive_cv(model, p.X, p.y, loss=loss, rng=0).estimate for p in pilots])
        if error < lowest:
            best, lowest = model, float(error)
        elif error > 1.02 * lowest:
            break
    return replace(scenario, estimator=best)


def _read_communities(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The table with or without its header: skip five label columns and any with gaps."""
    table = pd.read_csv(path, header=None, dtype=str)
    if table.shape[1] != 128:
        raise InputError(f"Communities and Crime has 128 columns; {path} has {table.shape[1]}.")
    numbers = table.iloc[:, 5:].apply(pd.to_numeric, errors="coerce")
    complete = numbers.dropna(how="all").dropna(axis=1).to_numpy()
    return complete[:, :-1], complete[:, -1]
