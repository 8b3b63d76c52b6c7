"""Markdown links between pages, which may have been dropped from the book."""

import posixpath
import re
from collections.abc import Mapping

# Code comes first, so that a link quoted inside it is passed over.
CODE_OR_LINK = re.compile(
    r"(?P<ticks>`+).*?(?P=ticks)"
    r"|\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?P<path>[^():\s]+)\.(?:ipynb|md)(?P<anchor>#[^()\s]*)?\)",
    re.DOTALL,
)


def resolve_links(markdown: str, page: str, addresses: Mapping[str, str]) -> str:
    """Point each link on ``page`` at its target's address, or make it text if there is none."""

    def resolve(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        address = addresses.get(_target(match, page))
        return f"[{match['text']}]({address}{match['anchor'] or ''})" if address else match["text"]

    return CODE_OR_LINK.sub(resolve, markdown)


def _target(link: re.Match[str], page: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link["path"]))
