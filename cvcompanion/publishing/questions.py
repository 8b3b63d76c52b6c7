"""Questions that a reader answers on the page. They need no script, so they work in Jupyter too."""

import re

from cvcompanion.errors import InputError
from cvcompanion.fingerprints import digest
from cvcompanion.publishing.myst import as_html

CHOICE = re.compile(r"^- \[([ x])\] ", re.MULTILINE)


def question_markdown(source: str) -> str:
    """Turn ``- [x] A choice`` lines, each over an indented ``- reason``, into ones that unfold."""
    question, *parts = CHOICE.split(source)
    choices = [re.split(r"\n\s+- ", text, maxsplit=1) for text in parts[1::2]]
    if "x" not in parts[::2] or any(len(choice) < 2 for choice in choices):
        raise InputError(
            "A question needs a right choice, `- [x]`, and a reason under every choice: "
            + question.strip()
        )
    blocks, name = ['<div class="cvc-question">', question.strip()], digest(source.encode())[:8]
    for mark, (choice, reason) in zip(parts[::2], choices, strict=True):
        kind, verdict = ("right", "Right.") if mark == "x" else ("wrong", "No.")
        summary = f"<summary><span>{as_html(' '.join(choice.split()))}</span></summary>"
        opening = f'<details class="cvc-{kind}" name="{name}">{summary}'
        blocks += [opening, f"**{verdict}** {' '.join(reason.split())}", "</details>"]
    return "\n\n".join([*blocks, "</div>"])
