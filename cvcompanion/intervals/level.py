"""A confidence level, and the last step that every method shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import ndtri, stdtrit

from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError
from cvcompanion.measures import Measure
from cvcompanion.result import Interval

THIS_MODEL = "the model fitted to all the rows, on new rows from the same source"
AVERAGE_MODEL = "models of this kind on average, over training sets like those in the splits"


@dataclass(frozen=True)
class Level:
    confidence_level: float
    alternative: str

    def __post_init__(self) -> None:
        level = self.confidence_level
        if not (isinstance(level, Real) and 0 < level < 1):
            is_percentage = isinstance(level, Real) and 1 < level < 100
            example = f"{level / 100:g}" if is_percentage else "0.95"
            raise InputError(
                f"confidence_level must lie between 0 and 1, such as {example}; got {level!r}."
            )
        check_choice("alternative", self.alternative, ["two-sided", "less", "greater"])

    @property
    def tail(self) -> float:
        """How often the truth may lie beyond each end."""
        return (1 - self.confidence_level) / (2 if self.alternative == "two-sided" else 1)

    def with_half_the_risk(self) -> "Level":
        return Level((1 + self.confidence_level) / 2, self.alternative)

    def quantile(self, df: float | None = None) -> float:
        """Of the normal distribution, or of Student's t."""
        return float(-ndtri(self.tail) if df is None else -stdtrit(df, self.tail))

    def widening(self, df: float) -> float:
        """Student's quantile over the normal one."""
        return self.quantile(df) / self.quantile() if self.quantile() else 1

    def unseen_share(self, n_tested: float) -> float:
        """The exact binomial bound on the share of rows unlike any that was tested."""
        return 1 - self.tail ** (1 / max(n_tested, 1e-9))

    def interval(
        self,
        method: str,
        measure: Measure,
        cost: float,
        standard_error: float,
        *,
        target: str,
        n_tested: float,
        n_fits: int,
        ends: tuple[float, float] | None = None,
        df: float | None = None,
        notes: Iterable[str] = (),
    ) -> Interval:
        """Finish an interval whose figures are costs. It is symmetric unless given its ends."""
        notes = [*notes, *measure.notes]
        margin = self.quantile(df) * standard_error
        low, high = ends or (cost - margin, cost + margin)
        floor, ceiling = measure.floor, measure.ceiling
        if measure.has_worst_case and standard_error < 1e-12 * measure.worst:
            unseen = self.unseen_share(n_tested)
            low = min(low, cost * (1 - unseen))
            high = max(high, cost + unseen * (measure.worst - cost))
            notes.append(
                "The held-out losses did not vary, so the interval allows for mistakes too rare "
                "to have been seen."
            )
        elif standard_error == 0:
            notes.append(measure.note_when_constant(cost))
        if self.alternative != "two-sided":
            open_below = self.alternative == ("greater" if measure.higher_is_better else "less")
            low, high = (floor, high) if open_below else (low, ceiling)
        if min(cost, low) < floor or max(cost, high) > ceiling:
            notes.append("The interval was cut off at the end of the loss's range.")
        cost, low, high = np.clip([cost, low, high], floor, ceiling)
        low, high = sorted(map(measure.report, (low, high)))
        return Interval(
            measure.report(cost),
            low,
            high,
            float(standard_error * abs(measure.slope(cost or standard_error))),
            float(self.confidence_level),
            method,
            measure.name,
            target,
            n_fits,
            tuple(dict.fromkeys(notes)),
            self.alternative,
            measure.words,
        )
