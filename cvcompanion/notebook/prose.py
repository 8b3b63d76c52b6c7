"""Prose whose numbers and verdicts come from the run."""

import inspect
import re

from cvcompanion.notebook.outputs import display_markdown


def say(markdown: str) -> None:
    """Display Markdown, less the indentation of a triple-quoted string."""
    display_markdown(inspect.cleandoc(markdown))


def finding(key: str, claim: str, holds: bool, evidence: str) -> None:
    """State a claim if this run bears it out, and say so if it does not.

    Parameters
    ----------
    key : str
        The name by which ``book/claims.yml`` and tests refer to the finding.
    claim : str
        One sentence: what the chapter finds at its usual settings.
    holds : bool
        Whether this run agrees.
    evidence : str
        The measured numbers, worded to be true either way.
    """
    evidence = re.sub(r"(?<=\s)-(?=\d)", "\N{MINUS SIGN}", inspect.cleandoc(evidence))
    display_markdown(
        verdict(claim, holds, evidence),
        finding={"key": key, "claim": claim, "holds": bool(holds), "evidence": evidence},
    )


def verdict(claim: str, holds: bool, evidence: str) -> str:
    """Word a finding as Markdown."""
    if holds:
        return f"**{claim}** {evidence}"
    return (
        f"**With these settings, the run does not bear out the usual finding** “{claim}” {evidence}"
    )
