"""Put a chapter's own pictures inside it, so that they show wherever it goes."""

import base64
import mimetypes
import re
from html import escape
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

# Code comes first, so that an image quoted inside it is passed over.
CODE_OR_IMAGE = re.compile(
    r"(?P<ticks>`+).*?(?P=ticks)"
    r"|!\[(?P<alt>[^\]]*)\]\(<?(?P<path>(?:[^()<>\"]|\([^()]*\))+?)>?(?: \"[^\"]*\")?\)"
    r"|(?P<tag><img\s[^>]*?src=)[\"'](?P<source>[^\"']+)[\"']",
    re.DOTALL,
)


def inline_images(cell: NotebookNode, folder: Path) -> str:
    """A path may start from the book's folder, as one in code does, or from the chapter's."""

    def address(path: str) -> str | None:
        if pasted := cell.get("attachments", {}).get(unquote(path).removeprefix("attachment:")):
            kind, content = next(iter(pasted.items()))
            return data_address(kind, base64.b64decode(content))
        kind = mimetypes.guess_type(path)[0] or ""
        for file in (folder.parent / unquote(path), folder / unquote(path)):
            if kind.startswith("image/") and ":" not in path and file.is_file():
                return data_address(kind, file.read_bytes())
        return None

    def inline(match: re.Match[str]) -> str:
        found = None if match["ticks"] else address(match["path"] or match["source"])
        if found and match["tag"]:
            return f'{match["tag"]}"{found}"'
        if not found:
            return match[0]
        # Alone on a line, a bare tag would stop the next line from being read as Markdown.
        return f'<span><img alt="{escape(match["alt"])}" src="{found}"></span>'

    return CODE_OR_IMAGE.sub(inline, cell.source)


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
