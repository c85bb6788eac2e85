"""A report's charts, each one metric on a figure that a phone shows at nearly its own size."""

import io
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from graphrec.evaluation.metric_meanings import better_way
from graphrec.evaluation.report_data import Chart

STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "graphrec",
    "text.parse_math": False,
}
# The ten strong colours of tab20 first, then their pale twins.
COLOURS = [matplotlib.colormaps["tab20"](n) for n in (*range(0, 20, 2), *range(1, 20, 2))]
MARKERS = "osD^vP"
# In inches.
WIDTH, ROW, LEGEND_ROW = 3.9, 0.24, 0.2
LONGEST_LABEL = 30


def draw(chart: Chart, table: pd.DataFrame, y: str) -> bytes:
    """As SVG. Rows that share an x and a series are averaged."""
    names = list(map(_short, table[chart.series].unique())) if chart.series else []
    columns = max(1, min(3, 42 // (max(map(len, names), default=0) + 5)))
    height = 3.0 if chart.kind == "lines" else 0.8 + ROW * table[chart.x].nunique()
    if names:
        height += LEGEND_ROW * (1.5 + len(names) // columns)
    with matplotlib.rc_context(STYLE):
        figure = Figure((WIDTH, height), layout="constrained")
        axes = figure.subplots()
        _draw_series(axes, chart, table, y)
        figure.suptitle(f"{y}: {better_way(y)}", fontsize=10)
        if names:
            place: Any = {"loc": "outside lower center", "ncols": columns, "columnspacing": 1}
            handles: Any = axes.containers
            figure.legend(handles, names, frameon=False, title=chart.series, **place)
        figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return buffer.getvalue()


def _draw_series(axes: Axes, chart: Chart, table: pd.DataFrame, y: str) -> None:
    xs = table[chart.x].unique()
    is_scale = chart.kind == "lines" and pd.api.types.is_numeric_dtype(table[chart.x])
    places = np.asarray(xs) if is_scale else np.arange(len(xs))
    series = (
        [rows for _, rows in table.groupby(chart.series, sort=False)] if chart.series else [table]
    )
    for number, rows in enumerate(series):
        means = rows.groupby(chart.x)[list(rows.filter([y, f"{y}_high"]))].mean().reindex(xs)
        reach = means[f"{y}_high"] - means[y] if f"{y}_high" in means else None
        colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
        marks: Any = {"color": colour, "marker": marker, "markersize": 4}
        if chart.kind == "lines":
            axes.errorbar(places, means[y], reach, elinewidth=0.5, **marks)
        elif chart.series:  # so many bars would be too thin to tell apart
            axes.errorbar(means[y], places, linestyle="none", **marks)
        else:
            axes.barh(places, means[y], xerr=reach, color=colour, error_kw={"elinewidth": 0.7})
    if chart.kind == "bars":
        axes.set_yticks(places, map(_short, xs))
        axes.invert_yaxis()
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.grid(axis="both" if chart.series else "x")
        return
    axes.grid(axis="y")
    if is_scale:
        axes.set_xlabel(chart.x)
        if len(xs) < 7:
            axes.set_xticks(places, [f"{x:g}" for x in xs])
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=places.max() > 1))
    else:
        axes.set_xticks(places, map(_short, xs), rotation=30, ha="right")


def _short(value: object) -> str:
    """The table has all of it."""
    text = str(value)
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"
