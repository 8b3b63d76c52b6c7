"""Move a whole new site into place, among whatever else its folder holds."""

import json
import time
from pathlib import Path

from cvcompanion.fingerprints import file_digest
from cvcompanion.publishing.book import BuildError
from cvcompanion.publishing.handover import LEDGER, hand_over, write_ledger


def deploy(built: Path, html: Path) -> None:
    paths = (path for path in sorted(built.rglob("*")) if path.is_file())
    files = {path.relative_to(built).as_posix(): path.read_bytes() for path in paths}
    html = html.resolve()  # it may be a link to a folder that does not exist yet
    if not (html / LEDGER).exists():
        _adopt_first_format(html, list(files))
    kept = hand_over(html, files, replaces=lambda _: True)
    if pages := [path for path in kept if path.suffix == ".html" and path != html / "index.html"]:
        raise BuildError(
            f"The site is new except for {', '.join(map(str, pages))}, which the build did not "
            "write and will not overwrite. Move each away, and build again."
        )


def last_site_notice(html: Path) -> str:
    """What a failed build says of the site that it left alone."""
    marker = html / "searchindex.js"
    if not marker.exists():
        return "No site was written."
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(marker.stat().st_mtime))
    return f"The site in {html} is the old one, from {when}, and is unchanged."


def _adopt_first_format(html: Path, names: list[str]) -> None:
    """Version 0.1 kept no ledger. Its search index names its pages, and dates the build."""
    index = html / "searchindex.js"
    if not (index.exists() and (html / "_static" / "mathjax").is_dir()):
        return
    pages = json.loads(index.read_text(encoding="utf-8").partition("(")[2].rpartition(")")[0])
    ours = {html / name for name in names}
    for page in pages["docnames"]:
        ours |= {html / f"{page}.html", html / f"{page}.ipynb"}
        ours |= set(html.glob(f"_images/{Path(page).name}/*.svg"))
    finished = index.stat().st_mtime + 60
    write_ledger(
        html,
        {
            path.relative_to(html).as_posix(): file_digest(path)
            for path in ours
            if path.is_file() and path.stat().st_mtime <= finished
        },
    )
