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
from cvcompanion.plots.layouts import narrow, widen

PIXELS_PER_INCH = 96


def show(fig: Figure, name: str, alt: str, *, widget: str | None = None, data: Any = None) -> None:
    """Display a figure and close it.

    Parameters
    ----------
    fig : matplotlib.figure.Figure
        Its suptitle states the finding, and becomes its caption and the title of its slide.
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
    record: dict[str, Any] = {
        "name": name,
        "alt": " ".join(alt.split()),
        "title": " ".join(fig.get_suptitle().split()),
        "widget": widget,
        "data": json.dumps(data, allow_nan=False, separators=(",", ":"), default=_as_list),
    }
    whole, png = _drawing(fig), _save(fig, format="png")
    _remove_title(fig)
    narrow(fig)
    record["narrow"] = _drawing(fig)
    widen(fig)
    record["wide"] = _drawing(fig)
    plt.close(fig)
    display(
        {
            "image/svg+xml": whole["svg"],
            "image/png": base64.b64encode(png).decode("ascii"),
            "text/plain": record["alt"],
        },
        metadata={
            RECORDS: {"figure": record},
            "image/png": {"width": whole["width"], "alt": record["alt"]},
        },
        raw=True,
    )


def _drawing(fig: Figure) -> dict[str, Any]:
    width, height = (round(inches * PIXELS_PER_INCH) for inches in fig.get_size_inches())
    # A fixed salt and no date make the same figure give the same file.
    with plt.rc_context({"svg.hashsalt": "cvcompanion"}):
        svg = _save(fig, format="svg", metadata={"Date": None}).decode("utf-8")
    return {"svg": svg, "width": width, "height": height}


def _remove_title(fig: Figure) -> None:
    """A page or a slide sets it in its own type."""
    for title in [text for text in fig.texts if text.get_text() == fig.get_suptitle()]:
        fig.set_figheight(fig.get_figheight() - title.get_window_extent().height / fig.dpi)
        title.set(visible=False, in_layout=False)


def _save(fig: Figure, **options: Any) -> bytes:
    buffer = io.BytesIO()
    fig.savefig(buffer, dpi=2.5 * PIXELS_PER_INCH, facecolor="white", **options)
    return buffer.getvalue()


def _as_list(array: Any) -> Any:
    return array.tolist()
