"""The book's one style."""

import textwrap
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, ttfFontProperty
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import FuncFormatter, PercentFormatter

WIDTH = 5.4  # inches, as a notebook shows it
TYPEFACE, FONTS = "Source Sans 3", Path(__file__).with_name("fonts")
OURS = "cvcompanion"  # the label of a figure whose panels may be rearranged

# After Okabe and Ito's colour-blind-safe palette. A method keeps its colour throughout the book.
COLORS = {
    "naive": "#C8500A",
    "nested": "#0072B2",
    "assess": "#00865F",
    "holdout": "#B05C94",
    "corrected_t": "#A87B00",
    "conservative_z": "#3D9BD1",
    "bootstrap": "#6A4FA3",
    "cp": "#7A5C3E",
    "truth": "#1A1A1A",
    "limit": "#666666",
    "data": "#8C8C8C",
    "band": "#E6E6E6",
}
METHODS = {
    "naive_cv": ("Naive CV", "naive"),
    "wald_cv": ("Wald CV", "naive"),
    "nested_cv": ("Nested CV", "nested"),
    "assess": ("assess", "assess"),
    "Right split": ("Right split", "assess"),
    "compare": ("compare", "assess"),
    "holdout": ("Holdout", "holdout"),
    "corrected_t": ("Corrected t", "corrected_t"),
    "conservative_z": ("Conservative z", "conservative_z"),
    "bootstrap_632": ("Bootstrap .632+", "bootstrap"),
    "mallows_cp": ("Mallows' Cp", "cp"),
}
STYLE: dict[Any, Any] = {
    "font.family": [TYPEFACE, "DejaVu Sans"],
    "font.size": 11.5,
    "figure.labelsize": "medium",
    "mathtext.fontset": "custom",
    "mathtext.rm": TYPEFACE,
    "mathtext.it": f"{TYPEFACE}:italic",
    "mathtext.cal": f"{TYPEFACE}:italic",
    "axes.titlesize": "medium",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.axisbelow": True,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "legend.frameon": False,
}


def method_name(method: str) -> str:
    return METHODS[method][0] if method in METHODS else method


def method_color(method: str) -> str:
    return COLORS[METHODS[method][1] if method in METHODS else "limit"]


def figure(
    title: str, *, height: float = 3.6, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    """A figure in the book's style, whose ``title`` states the finding."""
    _load_fonts()
    mpl.rcParams.update(STYLE)
    fig = Figure(figsize=(WIDTH, height), layout="constrained")
    fig.set_label(OURS)
    retitle(fig, title)
    return fig, fig.subplots(rows, columns, **options)


def retitle(fig: Figure, title: str) -> None:
    fig.suptitle(
        textwrap.fill(title, 62), x=0.01, ha="left", size=13, weight="bold", parse_math=False
    )


@cache
def _load_fonts() -> None:
    for path in sorted(FONTS.glob("*.otf")):
        face = ttfFontProperty(FT2Font(str(path)))
        # The semibold face serves for bold, or Matplotlib would warn that there is none.
        weight = 700 if "Semibold" in path.name else 400
        fontManager.ttflist.append(replace(face, name=TYPEFACE, weight=weight))


def label(ax: Axes, x: float, y: float, text: str, color: str, **options: Any) -> None:
    """Name a line or a point where it stands, in place of a legend."""
    defaults: dict[str, Any] = {"xytext": (5, 0), "va": "center", "parse_math": False}
    ax.annotate(
        text,
        (x, y),
        textcoords="offset points",
        color=COLORS.get(color, color),
        annotation_clip=False,
        **defaults | options,
    )


def label_ends(ax: Axes) -> None:
    """Name each labelled line at its right end, moving names apart where they would collide."""
    lines: list[Any] = [line for line in ax.get_lines() if str(line.get_label())[0] != "_"]
    ends = [(line.get_xydata()[-1], line.get_label(), line.get_color()) for line in lines]
    ax.autoscale_view()
    ax.figure.draw_without_rendering()  # type: ignore[union-attr]
    lowest_free = -float("inf")
    for (x, y), text, color in sorted(ends, key=lambda end: end[0][1]):
        height = ax.transData.transform((x, y))[1] * 72 / ax.figure.dpi
        placed = max(height, lowest_free)
        label(ax, x, y, text, str(color), xytext=(6, placed - height))
        lowest_free = placed + 13 * (1 + text.count("\n"))


def thousands(axis: Any) -> None:
    """Show an axis of dollars in thousands."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / 1000:,.0f}"))


def percent(axis: Any) -> None:
    axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axis.set_major_locator(mpl.ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
