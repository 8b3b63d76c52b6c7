"""The result that every method returns."""

import math
from dataclasses import dataclass
from html import escape

from cvcompanion.checks import count
from cvcompanion.errors import InputError

_SIDES = {"greater": ("lower", "at least", "below"), "less": ("upper", "at most", "above")}


@dataclass(frozen=True)
class Interval:
    """An estimate of a model's error, with a confidence interval.

    It prints as a sentence, followed by its notes.

    Attributes
    ----------
    estimate : float
        The best single figure, in the units of the loss.
    low : float
        The lower end. The open end of a one-sided interval is the end of the loss's range.
    high : float
        The upper end.
    standard_error : float
        In the same units. Some intervals are not symmetric, so use the ends as they are.
    confidence_level : float
        The share of data sets on which the interval is meant to hold the true error.
    method : str
        The function that made the interval.
    loss : str
        The loss's name.
    target : str
        In words, which error this is an interval for.
    n_fits : int
        How many models were fitted.
    notes : tuple of str
        What a reader should know before trusting this interval.
    alternative : str
        ``"two-sided"``, ``"less"`` (an upper bound) or ``"greater"`` (a lower bound).
    measure : str
        In words, what was measured, such as ``"recall of class 'default'"``.
    """

    estimate: float
    low: float
    high: float
    standard_error: float
    confidence_level: float
    method: str
    loss: str
    target: str
    n_fits: int
    notes: tuple[str, ...] = ()
    alternative: str = "two-sided"
    measure: str = ""

    @property
    def bounds(self) -> str:
        """The ends in words, such as "a 95% confidence interval from 51 to 58"."""
        low, high = map(self.rounded, (self.low, self.high))
        level = f"{100 * self.confidence_level:g}%"
        level = f"{'an' if level.startswith('8') else 'a'} {level}"
        return {
            "two-sided": f"{level} confidence interval from {low} to {high}",
            "less": f"{level} upper confidence bound of {high}",
            "greater": f"{level} lower confidence bound of {low}",
        }[self.alternative]

    @property
    def bound(self) -> float:
        """The closed end of a one-sided interval."""
        if self.alternative not in _SIDES:
            raise InputError("This needs a one-sided interval: alternative='less' or 'greater'.")
        return self.low if self.alternative == "greater" else self.high

    def meets(self, limit: float) -> bool:
        """Whether an upper bound is at most ``limit``, or a lower bound at least that."""
        return bool(self.bound >= limit if self.alternative == "greater" else self.bound <= limit)

    def verdict(self, limit: float) -> str:
        """Say whether the limit is met, with the bound that decides it."""
        bound = self.rounded(self.bound) + self.rounding_remark(limit)
        side, meets, misses = _SIDES[self.alternative]
        subject = f"the one-sided {self.confidence_level * 100:g}% {side} bound, {bound},"
        named = f"the limit of {limit:,.12g}"
        if self.meets(limit):
            return f"Yes: {subject} is {meets} {named}."
        return f"No: {subject} is {misses} {named}, so the model is not shown to be within it."

    def rounding_remark(self, limit: float) -> str:
        """For when the bound, as it is printed, falls on the limit or on its other side."""
        shown = float(self.rounded(self.bound).replace(",", ""))
        if (shown - limit) * (self.bound - limit) > 0 or self.bound == limit:
            return ""
        return f" (just {'above' if self.bound > limit else 'below'} the limit before rounding)"

    def _sentence(self) -> str:
        fits = f", {count(self.n_fits, 'fit')}" if self.n_fits else ""
        return (
            f"The estimated {self.measure or self.loss} is {self.rounded(self.estimate)}, with "
            f"{self.bounds} ({self.method}{fits}). This is for {self.target}."
        )

    def rounded(self, value: float) -> str:
        """Round to the standard error's second digit, which is all that the data can support."""
        if value == 0 or not math.isfinite(value):
            return f"{value + 0:g}"
        precision = max(min(self.standard_error or math.inf, abs(value)), abs(value) * 1e-6)
        decimals = 1 - math.floor(math.log10(precision))
        if not -12 < decimals < 9:
            return f"{value:.3g}"
        return f"{round(value, max(decimals, min(0, decimals + 1))):,.{max(decimals, 0)}f}"

    def __str__(self) -> str:
        return "\n".join([self._sentence(), *(f"Note: {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        listed = f"<ul>{notes}</ul>" if notes else ""
        # The last two classes stop MathJax from reading a label such as "$a$" as a formula.
        classes = "cvc-interval tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}"><p>{escape(self._sentence())}</p>{listed}</div>'
