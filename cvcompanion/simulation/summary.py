"""Rates from a coverage study, each with its Monte Carlo error."""

import pandas as pd

from cvcompanion.checks import check_choice


def missed_sides(truth: pd.Series, study: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Where the truth lies below, and above. An end that is NaN holds nothing, so it misses."""
    return ~(truth >= study.low), ~(truth <= study.high)


def summarize_coverage(study: pd.DataFrame, *, against: str = "conditional") -> pd.DataFrame:
    """Misses on each side, width and bias, for each scenario and method.

    Parameters
    ----------
    study : DataFrame
        From `coverage_study`.
    against : {"conditional", "expected"}
        Judge each interval against its own model's true error (Err_XY), or against the mean true
        error over the scenario's simulations, which estimates Err.

    Returns
    -------
    DataFrame
        Indexed by method, and first by scenario if there are several. ``below``, ``above`` and
        ``miss`` are shares of the simulations; ``above`` means that the truth lay above the
        interval. They, ``width``, ``bias``, ``estimate`` and ``true_error`` are means, and each
        has its Monte Carlo standard error in a column that ends in ``_se``.
    """
    truth = study.true_error
    if check_choice("against", against, ["conditional", "expected"]) == "expected":
        truth = truth.groupby(study.scenario).transform("mean")
    below, above = missed_sides(truth, study)
    scored = study.assign(below=below, above=above, miss=below | above, bias=study.estimate - truth)
    grouped = scored.groupby(
        ["scenario", "method"] if study.scenario.nunique() > 1 else ["method"], sort=False
    )
    columns = {
        name + suffix: (name, statistic)
        for name in ["below", "above", "miss", "width", "bias", "estimate", "true_error"]
        for suffix, statistic in [("", "mean"), ("_se", "sem")]
    }
    return grouped.agg(
        **columns,
        median_width=("width", "median"),
        n_fits=("n_fits", "mean"),
        n_simulations=("miss", "size"),
    )
