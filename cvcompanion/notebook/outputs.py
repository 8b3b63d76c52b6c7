"""Outputs that carry a record for the build in their metadata."""

import re
from typing import Any

from IPython.display import display

RECORDS = "cvcompanion"
CODE_ESCAPE_OR_MATH = re.compile(r"(`+).*?\1|\\.|(\$\$?)(?:\\.|[^\\$])+\2", re.DOTALL)


def display_markdown(markdown: str, **records: Any) -> None:
    display(
        {"text/markdown": for_jupyter(markdown)},
        metadata={RECORDS: {"markdown": markdown, **records}},
        raw=True,
    )


def for_jupyter(markdown: str) -> str:
    """Put each escaped dollar in a span, or JupyterLab sets the text between two as math."""
    return CODE_ESCAPE_OR_MATH.sub(
        lambda match: r"<span>\$</span>" if match[0] == r"\$" else match[0], markdown
    )
