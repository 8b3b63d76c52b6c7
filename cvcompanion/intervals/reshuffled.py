"""Evidence from reshuffled 5-fold and 10-fold CV, for independent rows or groups."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from cvcompanion.errors import InputError
from cvcompanion.fitting import Data
from cvcompanion.intervals.covariance import inflation_of, leans_of
from cvcompanion.intervals.evidence import Evidence, Question, by_group, new_units
from cvcompanion.intervals.scores import Scorekeeper, Scores, effects_for
from cvcompanion.intervals.unit_variance import variance_of_mean
from cvcompanion.measures import Measure
from cvcompanion.splits import deal, k_fold_pattern

FEWEST_ROWS, FEWEST_GROUPS, FEWEST_OF_A_CLASS = 10, 5, 4
FEWEST_FITS, SHORTEST_RUN = 30, 20  # by default, and on request
MOST_RATIO = 1.25  # of the error with ten folds to that with five; more means a few wild fits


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
    scores: Scores = field(default_factory=dict)
    folds: list[NDArray] = field(default_factory=list)  # of the units


class Reshuffled:
    """Keeps reshuffling until every question's width is steady, or the fits allowed are spent."""

    def __init__(
        self,
        keeper: Scorekeeper,
        questions: list[Question],
        rng: np.random.Generator,
        max_fits: int | None,
    ) -> None:
        data = keeper.data
        unit_of_row = np.arange(data.n_rows) if data.units is None else data.units
        strata, most_folds = _strata(data, keeper.measures, unit_of_row)
        self._keeper = keeper
        self._coarse = coarse = _Rounds(min(5, most_folds // 2))
        self._fine = fine = _Rounds(min(10, most_folds))

        is_fast = all(fitter.fast_path and fitter.fast_path.is_cheap for fitter in keeper.fitters)
        effort = FAST if is_fast and all(each.is_quick for each in keeper.measures) else REFIT
        usual = min(effort.most_fits, max(effort.most_rows_fitted // data.n_rows, FEWEST_FITS))
        allowed = min(usual, max_fits or usual)
        self._is_cut_short = allowed < usual
        goal = min(effort.first_fits, allowed)
        keeper.expect(allowed)
        while True:
            n_fine = max(1, goal // 2 // fine.n_folds)
            n_coarse = (goal - n_fine * fine.n_folds) // coarse.n_folds
            # The ten-fold share moves in steps, and must not carry the total past the limit.
            n_fine = min(n_fine, (allowed - len(coarse.folds) * coarse.n_folds) // fine.n_folds)
            for rounds, wanted in ((coarse, n_coarse), (fine, n_fine)):
                n_new = wanted - len(rounds.folds)
                new = [deal(data.n_units, rounds.n_folds, rng, strata) for _ in range(n_new)]
                rounds.folds += new
                pattern = k_fold_pattern(rounds.n_folds)
                keeper.add(rounds.scores, pattern, [folds[unit_of_row] for folds in new])
            self._weighed = {question.key: self._weigh(question) for question in questions}
            noise = max(noise for _, noise in self._weighed.values())
            if noise <= effort.width_noise or goal == allowed:
                return
            goal = min(allowed, int(goal * max(1.5, 1.2 * (noise / effort.width_noise) ** 2)))

    @property
    def description(self) -> str:
        data = self._keeper.data
        whole = "" if data.units is None else f" of {data.n_units:,} {data.unit_name}"
        folds = f"{self._coarse.n_folds}- and {self._fine.n_folds}-fold"
        return f"repeated {folds} cross-validation{whole}"

    def evidence(self, question: Question) -> Evidence:
        evidence = (self._weighed.get(question.key) or self._weigh(question))[0]
        return replace(evidence, parts=tuple(map(self.evidence, question.parts)))

    def _weigh(self, question: Question) -> tuple[Evidence, float]:
        """The evidence so far, and the relative sd that its width would have between seeds."""
        data, measure, coarse, fine = self._keeper.data, question.measure, self._coarse, self._fine
        coarse_effects, fine_effects = (effects_for(question, r.scores) for r in (coarse, fine))
        coarse_rows, fine_rows = map(measure.combine_effects, (coarse_effects, fine_effects))
        coarse_units, fine_units = (by_group(rows, data.units) for rows in (coarse_rows, fine_rows))
        units, n = fine_units.mean(axis=0), fine_units.shape[1]

        # Both runs train on fewer rows than the final model; follow a 1/n curve to all the rows.
        coarse_gap, fine_gap = 1 / (coarse.n_folds - 1), 1 / (fine.n_folds - 1)
        step = fine_gap / (coarse_gap - fine_gap)
        pairs = zip(coarse_effects, fine_effects, strict=True)
        cost = measure.combine([_extrapolate(*pair, step, measure.of_one_model) for pair in pairs])
        grows_with_cost = measure.shape != "share" and measure.is_nonnegative(fine_effects[0])
        scale = cost / units.mean() if grows_with_cost and units.mean() > 0 else 1.0

        inflation, inflation_noise = inflation_of(
            coarse_units, np.array(coarse.folds), measure.shape == "difference", self._is_cut_short
        )
        independent, df = variance_of_mean(fine_rows.mean(axis=0), data)
        variance = inflation * independent
        if self._is_cut_short:
            # Few shuffles leave their own luck in the estimate. Rows move in pairs, hence the 2.
            shuffling = 2 * coarse_units.var(axis=0, ddof=1).mean() / n
            from_fine = (1 + step) ** 2 * fine_gap / coarse_gap / len(fine_units)
            variance += shuffling * (from_fine + step**2 / len(coarse_units))

        noise = 0.0
        if variance > 0:
            deviations = (units - units.mean()) ** 2
            wobble = fine_units.var(axis=0, ddof=1) if len(fine_units) > 1 else deviations
            total = deviations.sum() or np.inf
            # Noise in a unit's mean loss moves the variance, and the skewness about as much again.
            from_units = 4 * (deviations / total) @ (wobble / total) / len(fine_units)
            noise = float(np.sqrt(from_units + (inflation_noise / inflation / 2) ** 2))
        if measure.shape == "difference" and units.std() < coarse_units.mean(axis=0).std():
            # Two models agree more as they learn.
            scale = _further(units.std() / coarse_units.mean(axis=0).std(), step)
        error = scale * np.sqrt(variance)
        by_model = [by_group(own, data.units) for own in coarse_effects]
        subject = measure.subject("fitted to all the rows")
        evidence = Evidence(
            cost,
            error,
            df,
            units,
            self._keeper.n_informative(question),
            self._keeper.n_fits(question),
            f"{subject}, on {new_units(data)} from the same source",
            tuple(self._keeper.notes(question)),
            leans_of(measure, by_model, inflation, error),
            guessing=measure.cost_of_guessing(data),
        )
        return evidence, noise


def _strata(
    data: Data, measures: list[Measure], unit_of_row: NDArray
) -> tuple[NDArray | None, int]:
    """How to spread the classes over the folds, and the most folds that can be filled."""
    n_units, unit = data.n_units, data.unit_name
    if data.groups is None and n_units < FEWEST_ROWS:
        raise InputError(f"Too few {unit}: {FEWEST_ROWS} are needed; there are {n_units}.")
    if data.classes is None:
        return None, n_units
    n_classes = len(data.classes)
    present = np.unique(unit_of_row * n_classes + data.truth)
    units_with = np.bincount(present % n_classes)
    ranking = next((measure for measure in measures if measure.ranks_classes), None)
    # Equal classes were sampled so by design. Plain folds would then train each model on a
    # majority that is its test's minority, and make a coin flip look worse than a coin flip.
    is_by_design = data.groups is None and np.ptp(units_with) == 0
    if ranking is None and units_with.min() >= 10 and not is_by_design:
        return None, n_units
    if ranking and units_with.min() < FEWEST_OF_A_CLASS:
        raise InputError(
            f"{ranking.name} needs each class in at least {FEWEST_OF_A_CLASS} {unit}; class "
            f"{data.labels[units_with.argmin()]!r} is in {units_with.min()}."
        )
    # Units that hold two classes sort between those that hold either, so both stay contiguous.
    rank = np.argsort(np.argsort(units_with, kind="stable"))[present % n_classes]
    strata = np.bincount(present // n_classes, rank) / np.bincount(present // n_classes)
    return strata, int(units_with.min()) if ranking else n_units


def _extrapolate(coarse: NDArray, fine: NDArray, step: float, measure: Measure) -> float:
    before, now = coarse.mean(), fine.mean()
    if not (measure.is_nonnegative(coarse) and measure.is_nonnegative(fine)):
        return now + step * (now - before)
    return now * _further(now / before, step) if before else now


def _further(ratio: float, step: float) -> float:
    """The factor from the finer folds to all the rows, given that from the coarser to the finer.

    One over the error is taken to be linear in 1 / n, as it is for least squares.
    """
    return 1 / (1 + step * (1 - min(ratio, MOST_RATIO)))
