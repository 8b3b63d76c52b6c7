"""Outputs that carry a record for the build in their metadata."""

from typing import Any

from IPython.display import display

RECORDS = "cvcompanion"


def display_markdown(markdown: str, **records: Any) -> None:
    display({"text/markdown": markdown}, metadata={RECORDS: records}, raw=True)
