"""Intervals for several models, side by side."""

import textwrap
from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.figure import Figure

from cvcompanion.plots.style import COLORS, figure
from cvcompanion.result import Interval


def forest_plot(
    intervals: Mapping[str, Mapping[str, Interval]], contenders: Collection[str]
) -> Figure:
    """A panel for each measure. Contenders have filled dots, and the other models hollow ones."""
    models = list(intervals)
    measures = intervals[models[0]]
    if len(contenders) > 1:
        title = f"{len(contenders)} of the {len(models)} models could be the best (filled dots)"
    else:
        title = f"{models[0]} is the best" if models[1:] else str(models[0])
    height = 0.9 + len(measures) * (0.85 + 0.27 * len(models))
    fig, axes = figure(title, height=height, rows=len(measures), squeeze=False)
    for ax, (name, first) in zip(axes[:, 0], measures.items(), strict=True):
        for row, model in enumerate(models):
            each, could_win = intervals[model][name], model in contenders
            color = COLORS["assess" if could_win else "data"]
            # A one-sided interval is drawn from the estimate to its bound.
            low = each.estimate if each.alternative == "less" else each.low
            high = each.estimate if each.alternative == "greater" else each.high
            ax.plot([low, high], [row, row], color=color)
            ax.plot(each.estimate, row, "o", color=color, mfc=color if could_win else "white", ms=7)
        ax.set_yticks(np.arange(len(models)), map(str, models), parse_math=False)
        words = first.measure[0].upper() + first.measure[1:]
        ax.set_title(textwrap.fill(words, max(100 // len(measures), 24)), parse_math=False)
        ax.set_ylim(len(models) - 0.4, -0.6)
        ax.tick_params(axis="y", length=0)
        ax.locator_params(axis="x", nbins=3 if len(measures) > 2 else 4)
        ax.xaxis.set_major_formatter("{x:,.10g}")
        ax.spines["left"].set_visible(False)
    ax.set_xlabel(f"Estimates, with {100 * first.confidence_level:g}% intervals")
    return fig
