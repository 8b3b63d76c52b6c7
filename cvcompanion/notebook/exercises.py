"""Numeric answers, and checks that recognise one without holding it."""

import hashlib
import math
import os
import re
import sys
from collections.abc import Mapping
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


def check(my_answer: Any, digest: str, settings: Mapping[str, Any] | None = None) -> None:
    """Say whether a number is within about 1% of the answer behind ``digest``.

    That answer is for ``settings``, which are compared with the notebook's own. While nbgrader
    marks a notebook, anything but a right answer raises an error, which is how it loses the point.
    """
    theirs = sys._getframe(1).f_globals
    changed = {k: v for k, v in (settings or {}).items() if repr(theirs.get(k, v)) != repr(v)}
    is_right = _matches(_as_number(my_answer), digest)
    display_markdown(_praise(my_answer) if is_right else _help(my_answer, digest, changed))
    if "NBGRADER_EXECUTION" in os.environ and not is_right:
        raise AssertionError("This is not the answer.")


def format_answer(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def digest_of(value: float, salt: str, steps_away: int = 0) -> str:
    step = round(math.log(abs(value)) / STEP) + steps_away if value else None
    hashed = hashlib.sha256(f"{salt} {value < 0} {step}".encode()).hexdigest()
    return f"{salt}:{hashed[:16]}"


def _as_number(given: Any) -> float | None:
    """Python reads 43,591 as a pair of numbers, and people write "$43,591" and "40%"."""
    if isinstance(given, tuple):
        # The last group of 350,000 reaches us as 0.
        given = ",".join(map(str, given))
        given = re.sub(r",0(?=$|[,.])", ",000", given)
    if isinstance(given, str):
        text = re.sub(r"[\s$%_]", "", given).replace("\N{MINUS SIGN}", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
            text = text.replace(",", "")
        if not re.fullmatch(r"-?\d*[.,]?\d+", text):
            return None
        return float(text.replace(",", ".")) / (100 if "%" in given else 1)
    try:
        return float(given)
    except (TypeError, ValueError):
        return None


def _matches(value: float | None, digest: str) -> bool:
    if value is None or not math.isfinite(value):
        return False
    salt, nearby = digest.partition(":")[0], range(-STEPS_ALLOWED, STEPS_ALLOWED + 1)
    return any(digest_of(value, salt, steps) == digest for steps in nearby)


def _praise(my_answer: Any) -> str:
    if isinstance(my_answer, tuple):
        return (
            f"**Right.** To Python a comma makes a pair, so write `{_as_number(my_answer):.12g}`."
        )
    return "**Right.**"


def _help(my_answer: Any, digest: str, changed: Mapping[str, Any]) -> str:
    if my_answer is ... or my_answer is None:
        return "Not answered yet: put your number in `my_answer`."
    value = _as_number(my_answer)
    if value is None:
        return "**Not yet:** the answer is a single number, with no commas in it."
    if changed:
        original = ", ".join(f"`{name} = {each!r}`" for name, each in changed.items())
        return (
            f"**This check cannot tell,** because you have changed the settings. It is for "
            f"{original}. Put that back in the settings cell, and run the notebook again."
        )
    for factor, hint in [
        (0.01, "That is a percentage. Give it as a share, such as 0.4 for 40%."),
        (1000, "That is in thousands. Write the number in full."),
        (-1, "The size is right. Look at the sign."),
    ]:
        if _matches(value * factor, digest):
            return f"**Nearly.** {hint}"
    return "**Not yet.** An answer counts when it is within about 1% of ours."
