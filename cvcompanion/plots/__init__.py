"""The book's figures and its one style."""

from cvcompanion.plots.coverage import draw_intervals, draw_misses, log_axis, miss_bars
from cvcompanion.plots.style import (
    COLORS,
    figure,
    label,
    label_ends,
    method_color,
    method_name,
    percent,
    retitle,
    thousands,
)
from cvcompanion.plots.text import correlation, coverage_table, dollars, mean_of, miss_rate, rate

__all__ = [
    "COLORS",
    "correlation",
    "coverage_table",
    "dollars",
    "draw_intervals",
    "draw_misses",
    "figure",
    "label",
    "label_ends",
    "log_axis",
    "mean_of",
    "method_color",
    "method_name",
    "miss_bars",
    "miss_rate",
    "percent",
    "rate",
    "retitle",
    "thousands",
]
