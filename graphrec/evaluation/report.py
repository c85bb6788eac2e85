"""Findings as one HTML page that loads nothing and runs nothing."""

import base64
import io
from html import escape
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphrec.evaluation.report_data import LEGEND, Chart, Findings, Section, readable

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title} · graphrec</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 80rem; margin: 2rem auto;
  padding: 0 1rem; }}
h2 {{ margin-top: 2.5rem; }}
img {{ max-width: 100%; display: block; }}
div {{ overflow: auto; max-height: 36rem; }}
table {{ border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .2rem .6rem; text-align: left; white-space: pre;
  border-bottom: 1px solid #ddd; }}
th {{ position: sticky; top: 0; background: #f3f3f3; }}
</style>
<h1>{title}</h1>
{body}
</html>
"""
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


def render(findings: Findings) -> str:
    has_intervals = any(name.endswith("_high") for name in findings.table.columns)
    notes = [*findings.notes, *[LEGEND] * has_intervals]
    body = [f"<p>{escape(note)}</p>" for note in notes] + list(map(_section, findings.sections))
    return PAGE.format(title=escape(findings.title), body="\n".join(body))


def _section(section: Section) -> str:
    parts = [f"<h2>{escape(section.title)}</h2>", f"<p>{escape(section.text)}</p>"]
    for chart in section.charts:
        picture = base64.b64encode(_draw(chart, section.table)).decode()
        words = escape(f"{', '.join(chart.ys)} by {chart.x}")
        parts.append(f'<img alt="{words}" src="data:image/svg+xml;base64,{picture}">')
    table = readable(section.table).to_html(index=False, border=0, escape=True)
    return "\n".join([*parts, f"<div>{table}</div>"])


def _draw(chart: Chart, table: pd.DataFrame) -> bytes:
    """Rows that share an x and a series are averaged."""
    with matplotlib.rc_context(STYLE):
        width = 12 if len(chart.ys) > 1 or table[chart.x].nunique() > 6 else 7
        figure = Figure((width, 3.8), layout="constrained")
        for axes, y in zip(
            figure.subplots(1, len(chart.ys), squeeze=False)[0], chart.ys, strict=True
        ):
            _draw_panel(axes, chart, table, y)
        if chart.series:
            handles = axes.containers
            names = [str(name) for name in table[chart.series].unique()]
            figure.legend(
                handles, names, loc="outside right upper", frameon=False, title=chart.series
            )
        figure.savefig(buffer := io.BytesIO(), format="svg", metadata={"Date": None})
    return buffer.getvalue()


def _draw_panel(axes: Axes, chart: Chart, table: pd.DataFrame, y: str) -> None:
    xs = table[chart.x].unique()
    is_scale = chart.kind == "lines" and pd.api.types.is_numeric_dtype(table[chart.x])
    places = np.asarray(xs) if is_scale else np.arange(len(xs))
    series = (
        [rows for _, rows in table.groupby(chart.series, sort=False)] if chart.series else [table]
    )
    for number, rows in enumerate(series):
        means = rows.groupby(chart.x)[list(rows.filter([y, f"{y}_high"]))].mean().reindex(xs)
        reach = means[f"{y}_high"] - means[y] if f"{y}_high" in means else None
        colour, thin = COLOURS[number % len(COLOURS)], {"elinewidth": 0.7}
        if chart.kind == "lines":
            marker = MARKERS[number % len(MARKERS)]
            axes.errorbar(
                places, means[y], reach, color=colour, marker=marker, markersize=4, elinewidth=0.5
            )
        elif chart.series:
            width = 0.8 / len(series)
            axes.bar(places - 0.4 + width * (number + 0.5), means[y], width, color=colour)
        else:
            axes.barh(places, means[y], xerr=reach, color=colour, error_kw=thin)
    axes.set_title(y)
    if chart.kind == "bars" and not chart.series:
        axes.set_yticks(places, map(str, xs))
        axes.invert_yaxis()
        axes.grid(axis="x")
        return
    axes.grid(axis="y")
    if is_scale:
        axes.set_xlabel(chart.x)
        axes.set_xticks(places, [f"{x:g}" for x in xs])
    else:
        axes.set_xticks(places, map(str, xs), rotation=20, ha="right")
