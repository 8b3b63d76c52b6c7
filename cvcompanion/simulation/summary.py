"""Rates from a coverage study, each with its Monte Carlo error."""

import pandas as pd

from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError


def missed_sides(truth: pd.Series, study: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Where the truth lies below, and above. An end that is NaN holds nothing, so it misses."""
    ran = study.get("failure", "") == ""
    return ran & ~(truth >= study.low), ran & ~(truth <= study.high)


def summarize_coverage(study: pd.DataFrame, *, against: str = "conditional") -> pd.DataFrame:
    """Misses on each side, width and bias, for each scenario and method.

    Parameters
    ----------
    study : DataFrame
        From `coverage_study`.
    against : {"conditional", "design", "expected"}
        Judge each interval against its own model's true error (Err_XY), against its mean over
        new responses at the same features (Err_X), where the scenario knows that, or against the
        mean true error over the scenario's simulations, which estimates Err.

    Returns
    -------
    DataFrame
        Indexed by method, and first by scenario if there are several. ``below``, ``above`` and
        ``miss`` are shares of the simulations; ``above`` means that the truth lay above the
        interval. They, ``width``, ``bias``, ``estimate`` and ``true_error`` are means, and each
        has its Monte Carlo standard error in a column that ends in ``_se``. Simulations that
        failed are counted in ``n_failed``, and in nothing else.
    """
    check_choice("against", against, ["conditional", "design", "expected"])
    keys = ["scenario", "method"] if study.scenario.nunique() > 1 else ["method"]
    n_tried = study.groupby(keys, sort=False).size()
    study = study[study.failure == ""] if "failure" in study else study
    truth = study.err_x if against == "design" else study.true_error
    if against == "expected":
        truth = truth.groupby(study.scenario).transform("mean")
    if truth.hasnans:
        raise InputError(
            "Err_X is not known for this scenario. LinearScenario knows it for least squares with "
            "squared error, and your own can with an err_x method."
        )
    below, above = missed_sides(truth, study)
    scored = study.assign(below=below, above=above, miss=below | above, bias=study.estimate - truth)
    columns = {
        name + suffix: (name, statistic)
        for name in ["below", "above", "miss", "width", "bias", "estimate", "true_error"]
        for suffix, statistic in [("", "mean"), ("_se", "sem")]
    }
    summary = scored.groupby(keys, sort=False).agg(
        **columns,
        median_width=("width", "median"),
        n_fits=("n_fits", "mean"),
        n_simulations=("miss", "size"),
    )
    return summary.assign(n_failed=n_tried.reindex(summary.index) - summary.n_simulations)
