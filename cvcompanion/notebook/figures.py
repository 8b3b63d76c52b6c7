"""Figures that know their name, finding and alt text."""

import base64
import io
import json
import re
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure

from cvcompanion.errors import InputError
from cvcompanion.notebook.outputs import RECORDS

PIXELS_PER_INCH = 120


def show(fig: Figure, name: str, alt: str, *, widget: str | None = None, data: Any = None) -> None:
    """Display a figure and close it.

    Parameters
    ----------
    fig : matplotlib.figure.Figure
        Its suptitle states the finding, and becomes the title of its slide.
    name : str
        Names the figure's files; unique within the chapter.
    alt : str
        What the figure shows, for those who cannot see it and for a slide's notes.
    widget : str, optional
        The interactive figure that takes this one's place on the site.
    data : optional
        What the widget draws: anything that JSON can hold, NumPy arrays included.
    """
    if not re.fullmatch(r"[\w-]+", name):
        raise InputError(f"A figure's name takes letters, digits, - and _ only; got {name!r}.")
    width, height = (round(inches * PIXELS_PER_INCH) for inches in fig.get_size_inches())
    record = {
        "name": name,
        "alt": " ".join(alt.split()),
        "title": " ".join(fig.get_suptitle().split()),
        "width": width,
        "height": height,
        "widget": widget,
        "data": json.dumps(data, allow_nan=False, separators=(",", ":"), default=_as_list),
    }
    svg, png = _svg(fig), _save(fig, format="png")
    record["untitled_svg"] = _untitled_svg(fig)
    plt.close(fig)
    display(
        {
            "image/svg+xml": svg,
            "image/png": base64.b64encode(png).decode("ascii"),
            "text/plain": record["alt"],
        },
        metadata={RECORDS: {"figure": record}, "image/png": {"width": width, "alt": record["alt"]}},
        raw=True,
    )


def _svg(fig: Figure, **options: Any) -> str:
    # A fixed salt and no date make the same figure give the same file.
    with plt.rc_context({"svg.hashsalt": "cvcompanion"}):
        return _save(fig, format="svg", metadata={"Date": None}, **options).decode("utf-8")


def _untitled_svg(fig: Figure) -> str:
    """Draw the figure for a slide, whose heading already states the finding."""
    titles = [text for text in fig.texts if text.get_text() == fig.get_suptitle()]
    plt.setp(titles, visible=False)
    svg = _svg(fig, bbox_inches="tight")
    plt.setp(titles, visible=True)
    return svg


def _save(fig: Figure, **options: Any) -> bytes:
    buffer = io.BytesIO()
    fig.savefig(buffer, dpi=2 * PIXELS_PER_INCH, facecolor="white", **options)
    return buffer.getvalue()


def _as_list(array: Any) -> Any:
    return array.tolist()
