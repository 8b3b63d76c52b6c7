"""A table's assessment in words for someone who has to decide, and did not run it."""

from html import escape
from typing import TYPE_CHECKING

from IPython.display import HTML

from cvcompanion.result import Interval

if TYPE_CHECKING:
    from cvcompanion.tables import TableAssessment

IN_THE_TARGETS_UNIT = ("rmse", "absolute_error", "median_absolute_error")
MEANINGS = {
    "rmse": "the size of a typical mistake, with large mistakes counting for more",
    "squared_error": "the average of the squared mistakes, so large ones count for far more",
    "absolute_error": "the average size of a mistake, whether too high or too low",
    "median_absolute_error": "the size of mistake that half of all predictions stay under",
    "mape": "the average size of a mistake, as a share of the true value",
    "r2": "the share of the variation that the model accounts for; 1 is perfect",
    "zero_one": "the share of cases that the model gets wrong; 0.1 is one in ten",
    "accuracy": "the share of cases that the model gets right; 0.9 is nine in ten",
    "balanced_accuracy": "the share of each class that is called rightly, averaged over classes",
    "recall": "the share of the cases in that class that the model catches",
    "precision": "the share of the cases that the model flags which are in that class",
    "specificity": "the share of the other cases that the model rightly leaves alone",
    "f1": "high only if the model catches most of that class and raises few false alarms",
    "roc_auc": "the chance of ranking a case of the class above another; 0.5 is guessing",
    "log_loss": "a penalty on the stated probabilities, which is large for confident mistakes",
    "brier": "the average squared gap between a stated probability and what happened",
}


def opening(result: "TableAssessment", baseline: Interval) -> HTML:
    """The question, the answer, and what the measure means."""
    interval, target = result.interval, result.target_column
    level = f"{100 * interval.confidence_level:g}%"

    def amount(value: float, of: Interval = interval) -> str:
        return _with_unit(of.rounded(value), result)

    estimate = f"Our best estimate of the {interval.measure} is {amount(interval.estimate)}."
    if result.limit is None:
        question = f"How well does the model predict {target}?"
        answer = estimate
        detail = f"With {level} confidence it lies between {amount(interval.low)} and "
        detail += f"{amount(interval.high)}."
    else:
        side = "at least" if interval.alternative == "greater" else "at most"
        limit = _with_unit(f"{result.limit:,.12g}", result)
        question = f"In predicting {target}, is the model's {interval.measure} {side} {limit}?"
        answer = "Yes." if result.within_limit else "No: these data do not show that it is."
        claim = "it is" if result.within_limit else "we can say only that it is"
        detail = f"{estimate} With {level} confidence {claim} {side} "
        detail += f"{amount(interval.bound)}{interval.rounding_remark(result.limit)}."
    meaning = MEANINGS.get(interval.loss, "the measure that the model was judged by")
    yardstick = amount(baseline.estimate, baseline)
    return _html(
        f"<p class='question'>{escape(question)}</p><p class='answer'><b>{escape(answer)}</b></p>",
        _paragraph(detail),
        _paragraph(f"The {interval.measure} is {meaning}."),
        _paragraph(f"For comparison, a rule that ignores every column scores {yardstick}."),
    )


def small_print(result: "TableAssessment") -> HTML:
    """What the answer leaves open, without advice that was followed, and how it was reached."""
    cautions = ["It is about the average over new cases. One prediction can be much further off."]
    if not result.groups:
        cautions.append(
            "If the model will serve customers, sites or other groups that are not in the table, "
            "it should be tested on whole groups that it has not seen (--groups)."
        )
    if not result.time:
        cautions.append(
            "It takes new cases to be like these. If the model will predict the future, it should "
            "be tested on rows that came after those it learned from (--time)."
        )
    cautions += [
        "It takes every column that was used to be known when a prediction is needed.",
        "It allows only for the models in this run. The best of many runs looks better than it is.",
        *result.interval.notes,
    ]
    account = [("It is for", result.interval.target), *result.account()]
    return _html(
        "<h2>What this does not say</h2><ul>",
        *(f"<li>{escape(caution)}</li>" for caution in cautions),
        "</ul><h2>How it was found</h2>",
        result.leaderboard._repr_html_() if result.leaderboard else "",
        "<dl>",
        *(f"<dt>{heading}</dt><dd>{escape(text)}</dd>" for heading, text in account),
        "</dl>",
    )


def _with_unit(number: str, result: "TableAssessment") -> str:
    unit = result.unit if result.interval.loss in IN_THE_TARGETS_UNIT else ""
    if unit.endswith(tuple("$€£¥₹")):
        return unit + number
    return f"{number}{'' if unit in ('', '%') else ' '}{unit}"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _html(*parts: str) -> HTML:
    # The last two classes stop MathJax from reading "$5 and $6" as a formula.
    return HTML(f'<div class="cvc-briefing tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>')
