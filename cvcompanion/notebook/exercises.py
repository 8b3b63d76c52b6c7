"""Numeric answers, and checks that recognise one without holding it."""

import hashlib
import math
from typing import Any

from cvcompanion.errors import InputError
from cvcompanion.notebook.outputs import display_markdown

# Numbers are rounded to steps of 0.1% before hashing; a check tries the steps within 1%.
STEP = 0.001
STEPS_ALLOWED = 11


def answer(value: float) -> None:
    """Display an exercise's answer, and record it for students' checks and answer keys."""
    if not math.isfinite(value):
        raise InputError(f"An exercise's answer must be a finite number; got {value}.")
    display_markdown(f"**Answer:** {format_answer(value)}", answer=float(value))


def check(my_answer: Any, digest: str) -> None:
    """Say whether a number is within about 1% of the answer behind ``digest``."""
    display_markdown(_feedback(my_answer, digest))


def format_answer(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def digest_of(value: float, salt: str, steps_away: int = 0) -> str:
    step = round(math.log(abs(value)) / STEP) + steps_away if value else None
    hashed = hashlib.sha256(f"{salt} {value < 0} {step}".encode()).hexdigest()
    return f"{salt}:{hashed[:16]}"


def _feedback(my_answer: Any, digest: str) -> str:
    if my_answer is ... or my_answer is None:
        return "Not answered yet: put your number in `my_answer`."
    try:
        value = float(my_answer)
    except (TypeError, ValueError):
        return "**Not yet:** the answer is a single number."
    salt = digest.partition(":")[0]
    nearby = range(-STEPS_ALLOWED, STEPS_ALLOWED + 1)
    if math.isfinite(value) and any(digest_of(value, salt, steps) == digest for steps in nearby):
        return "**Right.**"
    return "**Not yet.** An answer counts when it is within about 1% of ours."
