"""Pictures of intervals against the truth."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from cvcompanion.plots.style import COLORS, figure, method_color, method_name, percent


def draw_intervals(ax: Axes, runs: pd.DataFrame, method: str) -> None:
    """One method's intervals from a study, each measured from its own true error."""
    runs = runs[runs.method == method]
    runs = runs.iloc[np.argsort((runs.estimate - runs.true_error).to_numpy())]
    missed = (runs.below | runs.above).to_numpy()
    ax.vlines(
        np.arange(len(runs)),
        runs.low - runs.true_error,
        runs.high - runs.true_error,
        colors=[method_color(method) if miss else "#C9C9C9" for miss in missed],
        linewidth=np.where(missed, 2.2, 1.3),
    )
    ax.axhline(0, color=COLORS["truth"], linewidth=1)
    ax.set_title(
        f"{method_name(method)}: {missed.sum()} of {len(runs)} miss", color=method_color(method)
    )
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)


def miss_bars(summary: pd.DataFrame, title: str, *, promised: float = 0.05) -> Figure:
    """Misses below (left) and above (right), with whiskers of one Monte Carlo error."""
    is_grouped = summary.index.nlevels == 2
    groups = summary.groupby(level=0, sort=False) if is_grouped else [("", summary)]
    height = 1.3 + 0.25 * len(summary) + 0.4 * len(groups) * is_grouped
    fig, axes = figure(title, height=height, rows=len(groups), sharex=True, squeeze=False)
    reach = 1.2 * max(2 * promised, summary[["below", "above"]].max(axis=None))
    for ax, (name, rows) in zip(axes[:, 0], groups, strict=True):
        methods = list(rows.index.get_level_values(-1))
        for place, (method, row) in enumerate(zip(methods, rows.itertuples(), strict=True)):
            ax.barh(
                place,
                [-row.below, row.above],
                xerr=[row.below_se, row.above_se],
                color=[(method_color(method), 0.5), (method_color(method), 1.0)],
                height=0.7,
                error_kw={"linewidth": 1},
            )
        ax.set_yticks(range(len(methods)), map(method_name, methods))
        ax.set(xlim=(-reach, reach), ylim=(len(methods) - 0.4, -0.6))
        ax.set_title(str(name), loc="center", parse_math=False)
        for side in (-promised, promised):
            ax.axvline(side, color=COLORS["limit"], linestyle="--", linewidth=1)
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], symmetric=True))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):.0%}"))
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
    ax.set_xlabel(f"← Truth below · truth above →\nDashes: the promised {100 * promised:.3g}%")
    return fig


def draw_misses(
    ax: Axes, rows: pd.DataFrame, name: str = "_", color: str = "naive", **style: object
) -> None:
    """Total misses against the numeric index of ``rows``, beside the promised 10%."""
    ax.plot(rows.index, rows["miss"], marker="o", color=COLORS[color], label=name, **style)  # type: ignore[arg-type]
    ax.errorbar(rows.index, rows["miss"], rows["miss_se"], fmt="none", color=COLORS[color], lw=1)
    ax.axhline(0.1, color=COLORS["limit"], linestyle="--", linewidth=1)
    log_axis(ax, list(rows.index))
    ax.set_ylim(
        0, max(ax.get_ylim()[1] * (len(ax.containers) > 1), 1.15 * rows["miss"].max(), 0.15)
    )
    ax.set_ylabel("Misses")
    percent(ax.yaxis)


def log_axis(ax: Axes, values: list[float]) -> None:
    """A logarithmic x axis with a tick at each value."""
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:,g}" for value in values])
    ax.xaxis.set_minor_locator(NullLocator())
