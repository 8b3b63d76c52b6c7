"""A confidence level, and the last step that every method shares."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import ndtri, stdtrit

from cvcompanion.checks import check_choice
from cvcompanion.errors import InputError
from cvcompanion.losses import Loss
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

    def quantile(self, df: float | None = None) -> float:
        """Of the normal distribution, or of Student's t."""
        return float(-ndtri(self.tail) if df is None else -stdtrit(df, self.tail))

    def unseen_share(self, n_tested: int) -> float:
        """The exact binomial bound on the share of rows unlike any that was tested."""
        return 1 - self.tail ** (1 / n_tested)

    def interval(
        self,
        method: str,
        loss: Loss,
        estimate: float,
        standard_error: float,
        *,
        target: str,
        n_tested: int,
        n_fits: int,
        ends: tuple[float, float] | None = None,
        df: float | None = None,
        notes: Iterable[str] = (),
        is_difference: bool = False,
    ) -> Interval:
        """Finish an interval whose figures are means of row losses; symmetric unless given ends."""
        notes = list(notes)
        margin = self.quantile(df) * standard_error
        low, high = ends or (estimate - margin, estimate + margin)
        floor, ceiling = loss.low, loss.high
        if is_difference:
            floor, ceiling = floor - ceiling, ceiling - floor
        elif np.isfinite(loss.worst) and standard_error < 1e-12:
            unseen = self.unseen_share(n_tested)
            low = min(low, estimate * (1 - unseen))
            high = max(high, estimate + unseen * (loss.worst - estimate))
            notes.append(
                "The held-out losses did not vary, so the interval allows for mistakes too rare "
                "to have been seen."
            )
        elif standard_error == 0:
            notes.append(
                "The held-out losses did not vary, and this loss has no known worst case, so the "
                "interval does not allow for mistakes too rare to have been seen."
            )
        open_below = self.alternative == ("less" if loss.per_row or is_difference else "greater")
        if self.alternative != "two-sided":
            low, high = (floor, high) if open_below else (low, ceiling)
        if min(estimate, low) < floor or max(estimate, high) > ceiling:
            notes.append("The interval was cut off at the end of the loss's range.")
        estimate, low, high = np.clip([estimate, low, high], floor, ceiling)

        if not is_difference:
            if loss.name == "rmse":
                standard_error /= 2 * np.sqrt(estimate) or np.sqrt(standard_error) or 1
            estimate, (low, high) = loss.report(estimate), sorted(map(loss.report, (low, high)))
        return Interval(
            float(estimate),
            float(low),
            float(high),
            float(standard_error),
            float(self.confidence_level),
            method,
            loss.name,
            target,
            n_fits,
            tuple(notes),
            self.alternative,
        )
