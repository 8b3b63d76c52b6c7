"""The same figure for a phone, and for a wide screen or a slide.

Only one from `figure` is changed. Any other is left as its author made it.
"""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cvcompanion.plots.style import OURS

# In inches. At these sizes a slide of 1280 by 720 pixels has no label under 20 of them.
ONE_PANEL, SEVERAL_PANELS, TALLEST = 6.8, 9.0, 4.1
ON_A_PHONE = 4.7
MOST_IN_A_LINE = 4


def narrow(fig: Figure) -> None:
    if fig.get_label() == OURS:
        fig.set_figwidth(ON_A_PHONE)


def widen(fig: Figure) -> None:
    """Set the panels side by side."""
    specs: list[Any] = [ax.get_subplotspec() for ax in fig.axes]
    grids = {spec and spec.get_gridspec() for spec in specs}
    if fig.get_label() != OURS or len(grids) != 1 or (grid := grids.pop()) is None:
        return
    axes, height = fig.axes, fig.get_figheight()
    # Panels of unequal heights, or on top of one another, belong where they are.
    if len(axes) == 1 or len(set(specs)) < len(axes) or len(set(grid.get_height_ratios())) > 1:
        fig.set_size_inches(ONE_PANEL, height if height > 1.25 * TALLEST else min(height, TALLEST))
        return
    n_lines = -(-len(axes) // MOST_IN_A_LINE)
    n_columns = -(-len(axes) // n_lines)
    places = fig.add_gridspec(n_lines, n_columns, wspace=0.08)
    same_scale = all(_same_y_axis(ax, axes[0]) for ax in axes)
    x_labels = {ax.get_xlabel() for ax in axes} - {""}
    for place, ax in enumerate(axes):
        ax.set_subplotspec(places[place])
        ax.tick_params(labelbottom=True, labelleft=not (same_scale and place % n_columns))
        if place and ax.get_ylabel() == axes[0].get_ylabel():
            ax.set_ylabel("")
        if len(x_labels) == 1:
            ax.set_xlabel("")
    if len(x_labels) == 1:
        fig.supxlabel(x_labels.pop())
    fig.set_size_inches(SEVERAL_PANELS, min(n_lines * height / grid.nrows + 1, TALLEST))


def _same_y_axis(ax: Axes, other: Axes) -> bool:
    return ax.get_shared_y_axes().joined(ax, other) or ax.get_ylim() == other.get_ylim()
