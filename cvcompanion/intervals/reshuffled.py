"""Evidence from reshuffled 5-fold and 10-fold CV, for independent rows or groups."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Fitter, Problem
from cvcompanion.intervals.covariance import summed_covariance
from cvcompanion.intervals.evidence import Evidence, by_group, combine, contributions
from cvcompanion.intervals.level import THIS_MODEL
from cvcompanion.splits import Splits, deal, k_fold_pattern

FEWEST_ROWS, FEWEST_GROUPS, FEWEST_OF_A_CLASS = 10, 5, 4
FEWEST_FITS = 30
MOST_PAIRED_ROUNDS = 32  # pairing rounds is quadratic, so longer runs are paired in parts
EXTRAPOLATION = 0.75  # of what a 1/n learning curve implies; the full step is too noisy
# Of the way that rows sway one another, the share that is mutual: a prior for short runs.
MUTUAL_PRIOR, MUTUAL_PRIOR_SD = 0.3, 0.3
ONE_WAY_ALLOWANCE = 0.25  # a model that jumps between shuffles also jumps when refitted


@dataclass(frozen=True)
class Effort:
    first_fits: int
    most_fits: int
    most_rows_fitted: int
    width_noise: float  # stop once the width's relative sd between seeds is below this


FAST = Effort(first_fits=320, most_fits=2_700, most_rows_fitted=2_700_000, width_noise=0.02)
REFIT = Effort(first_fits=80, most_fits=250, most_rows_fitted=500_000, width_noise=0.04)


@dataclass
class _Rounds:
    """The reshuffles made so far with one number of folds."""

    n_folds: int
    losses: list[list[NDArray]]  # for each model
    folds: list[NDArray] = field(default_factory=list)  # of the units


def reshuffled_evidence(fitters: list[Fitter], rng: np.random.Generator) -> Evidence:
    """Keep reshuffling until the width is steady or the fits allowed are spent."""
    problems = [fitter.problem for fitter in fitters]
    problem = problems[0]
    unit_of_row = np.arange(problem.n_rows) if problem.groups is None else problem.groups
    n_units = int(unit_of_row.max()) + 1
    strata, most_folds = _strata(problem, unit_of_row)
    coarse = _Rounds(min(5, most_folds // 2), [[] for _ in fitters])
    fine = _Rounds(min(10, most_folds), [[] for _ in fitters])

    effort = FAST if all(fitter.fast_path for fitter in fitters) else REFIT
    allowed = min(effort.most_fits, max(effort.most_rows_fitted // problem.n_rows, FEWEST_FITS))
    goal = min(effort.first_fits, allowed)
    fitters[0].progress.total = allowed * len(fitters)
    while True:
        n_fine = max(1, goal // 2 // fine.n_folds)
        n_coarse = (goal - n_fine * fine.n_folds) // coarse.n_folds
        for rounds, wanted in ((coarse, n_coarse), (fine, n_fine)):
            new = [
                deal(n_units, rounds.n_folds, rng, strata) for _ in range(len(rounds.folds), wanted)
            ]
            rounds.folds += new
            for fitter, kept in zip(fitters, rounds.losses, strict=True):
                splits = Splits(
                    k_fold_pattern(rounds.n_folds), len(new), (f[unit_of_row] for f in new)
                )
                kept += [losses[..., 0] for _, losses in fitter.losses(splits)]
        evidence, noise = _weigh(problems, coarse, fine, sum(f.n_fits for f in fitters))
        if noise <= effort.width_noise or goal == allowed:
            return evidence
        goal = min(allowed, int(goal * max(1.5, 1.2 * (noise / effort.width_noise) ** 2)))


def _strata(problem: Problem, unit_of_row: NDArray) -> tuple[NDArray | None, int]:
    """How to keep a scarce class spread over the folds, and the most folds that can be filled."""
    n_units = int(unit_of_row.max()) + 1
    unit, fewest = ("rows", FEWEST_ROWS) if problem.groups is None else ("groups", FEWEST_GROUPS)
    if n_units < fewest:
        raise InputError(f"Too few {unit} for the folds: {fewest} are needed; there are {n_units}.")
    if problem.classes is None:
        return None, n_units
    classes = np.searchsorted(problem.classes, problem.y)
    n_classes = len(problem.classes)
    present = np.unique(unit_of_row * n_classes + classes)
    units_with = np.bincount(present % n_classes)
    if problem.loss.per_row and units_with.min() >= 10:
        return None, n_units
    if not problem.loss.per_row and units_with.min() < FEWEST_OF_A_CLASS:
        rare = problem.classes[units_with.argmin()].item()
        raise InputError(
            f"roc_auc needs each class in at least {FEWEST_OF_A_CLASS} {unit}; class {rare!r} "
            f"is in {units_with.min()}."
        )
    # Units that hold two classes sort between those that hold either, so both stay contiguous.
    rank = np.argsort(np.argsort(units_with, kind="stable"))[present % n_classes]
    strata = np.bincount(present // n_classes, rank) / np.bincount(present // n_classes)
    return strata, n_units if problem.loss.per_row else int(units_with.min())


def _weigh(
    problems: list[Problem], coarse: _Rounds, fine: _Rounds, n_fits: int
) -> tuple[Evidence, float]:
    """The evidence so far, and the relative sd that its width would have between seeds."""
    problem, everyone = problems[0], np.arange(problems[0].n_rows)
    coarse_losses, fine_losses = ([np.vstack(each) for each in r.losses] for r in (coarse, fine))
    coarse_units, fine_units = (
        by_group(contributions(problems, losses, everyone), problem.groups)
        for losses in (coarse_losses, fine_losses)
    )
    units, n = fine_units.mean(axis=0), fine_units.shape[1]

    # Both runs train on fewer rows than the final model; follow their trend to all the rows.
    coarse_gap, fine_gap = 1 / (coarse.n_folds - 1), 1 / (fine.n_folds - 1)
    step = EXTRAPOLATION * fine_gap / (coarse_gap - fine_gap)
    means = [
        _extrapolate(c.mean(), f.mean(), step, is_positive=min(c.min(), f.min()) >= 0)
        for c, f in zip(coarse_losses, fine_losses, strict=True)
    ]
    is_scaled = len(problems) == 1 and fine_losses[0].min() >= 0 and fine_losses[0].any()
    scale = means[0] / fine_losses[0].mean() if is_scaled else 1.0

    inflation, inflation_noise = _inflation(
        coarse_units, np.array(coarse.folds), is_difference=len(problems) == 2
    )
    standard_error = scale * np.sqrt(inflation * units.var(ddof=1) / n)

    noise = 0.0
    if standard_error > 0:
        deviations = (units - units.mean()) ** 2
        wobble = fine_units.var(axis=0, ddof=1) if len(fine_units) > 1 else deviations
        # Noise in a unit's mean loss moves the variance, and the skewness about as much again.
        from_units = 4 * deviations @ wobble / len(fine_units) / deviations.sum() ** 2
        noise = np.sqrt(from_units + (inflation_noise / inflation / 2) ** 2)
    target = (
        THIS_MODEL if problem.groups is None else THIS_MODEL.replace("rows from", "groups from")
    )
    evidence = Evidence(
        combine(problems, means), standard_error, n - 1, units, inflation, n_fits, target
    )
    return evidence, noise


def _extrapolate(coarse: float, fine: float, step: float, *, is_positive: bool) -> float:
    if not is_positive:
        return fine + step * (fine - coarse)
    # A ratio keeps the error positive. Past these limits it reflects a few wild fits.
    return fine * np.clip(fine / coarse, 0.25, 1.25) ** step if coarse else fine


def _inflation(units: NDArray, folds: NDArray, *, is_difference: bool) -> tuple[float, float]:
    """The variance of the mean over what independent units would give, and its noise."""
    variance = units.mean(axis=0).var(ddof=1)
    # By Cauchy and Schwarz, the covariance cannot pass this; it gets there if all sway is mutual.
    sway = folds.max() * units.var(axis=0, ddof=1).mean()
    if not (variance > 0 and sway > 1e-12 * variance):
        return 1.0, 0.0
    parts = np.array_split(np.arange(len(units)), -(-len(units) // MOST_PAIRED_ROUNDS))
    covariances, errors = np.transpose([summed_covariance(units[p], folds[p]) for p in parts])
    measured, error = covariances.mean() / sway, np.linalg.norm(errors) / len(parts) / sway
    trust = MUTUAL_PRIOR_SD**2 / (MUTUAL_PRIOR_SD**2 + error**2)
    mutual = np.clip(MUTUAL_PRIOR + trust * (measured - MUTUAL_PRIOR), 0, 1.2)
    # Between similar models the mutual part is most of the variance, and far from normal.
    counted = 2 * mutual if is_difference else mutual + ONE_WAY_ALLOWANCE * max(1 - mutual, 0)
    return 1 + counted * sway / variance, trust * error * sway / variance
