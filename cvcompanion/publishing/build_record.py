"""The record of a build: what it would take to get the same numbers again."""

import os
import platform
from collections.abc import Mapping
from html import escape
from typing import Any

from cvcompanion.publishing.book import Options
from cvcompanion.publishing.myst import raw_html, scrolling
from cvcompanion.publishing.parameters import STORY_NAMES
from cvcompanion.publishing.runs import Run, versions


def build_record(runs: list[Run], options: Options) -> str:
    summary = {
        "Profile": options.profile,
        "Solutions": "included" if options.solutions else "left out",
        "Time to run the chapters": f"{sum(run.seconds for run in runs):.0f} s",
        "Machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
    }
    story = {
        name: ", ".join(dict.fromkeys(values))
        for name in STORY_NAMES
        if (values := [str(run.parameters[name]) for run in runs if name in run.parameters])
    }
    blocks = [_table(summary), "## Story and seed", _table(story), "## Chapters"]
    for run in runs:
        settings = ", ".join(
            f"<code>{escape(f'{name} = {value!r}')}</code>"
            for name, value in run.parameters.items()
        )
        blocks += [
            f"[{run.title}](../{run.page}.ipynb) ran in {run.seconds:.1f} s.",
            raw_html(f'<p class="cvc-settings">{settings}</p>'),
        ]
    return "\n\n".join([*blocks, "## Versions", _table(versions())])


def _table(rows: Mapping[str, Any]) -> str:
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th><td>{escape(str(value))}</td></tr>'
        for name, value in rows.items()
    )
    return scrolling(f"<table><tbody>{body}</tbody></table>")
