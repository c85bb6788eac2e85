"""Findings as one HTML page that loads nothing and runs nothing."""

import base64
from html import escape

from graphrec.evaluation.metric_meanings import MEANINGS, better_way, is_lower_better
from graphrec.evaluation.report_charts import draw
from graphrec.evaluation.report_data import LEGEND, Findings, Section, readable

ARROWS = "↑ marks a metric for which higher is better, and ↓ one for which lower is."
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title} · graphrec</title>
<style>
body {{ font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 80rem;
  margin: 1.5rem auto; padding: 0 .75rem; overflow-wrap: anywhere; }}
h2 {{ margin-top: 2.5rem; }}
p, li {{ max-width: 48rem; }}
ul {{ padding-left: 1.2rem; }}
.summary {{ font-size: 1.1rem; font-weight: 600; }}
.charts {{ display: flex; flex-wrap: wrap; align-items: start; gap: 1rem; margin-bottom: 1rem; }}
img {{ max-width: 100%; }}
.table {{ overflow: auto; max-height: 36rem; }}
table {{ border-spacing: 0; font-size: 13px; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .2rem .4rem; text-align: left; white-space: pre; background: #fff;
  border-bottom: 1px solid #ddd; }}
thead th {{ position: sticky; top: 0; z-index: 1; background: #f3f3f3; }}
tr > :first-child {{ position: sticky; left: 0; border-right: 1px solid #ddd; }}
thead th:first-child {{ z-index: 2; }}
td:first-child {{ width: max-content; max-width: 38vw; white-space: normal;
  overflow-wrap: break-word; }}
</style>
<h1>{title}</h1>
<p class="summary">{summary}</p>
{body}
</html>
"""


def render(findings: Findings) -> str:
    has_intervals = any(name.endswith("_high") for name in findings.table.columns)
    notes = [*findings.notes, *[LEGEND] * has_intervals, ARROWS]
    body = [f"<p>{escape(note)}</p>" for note in notes] + list(map(_section, findings.sections))
    meanings = [
        f"<li><b>{name}</b> is {escape(MEANINGS[name])}: {better_way(name)}.</li>"
        for name in findings.table.columns
        if name in MEANINGS
    ]
    body += ["<h2>Metrics</h2>", "<ul>", *meanings, "</ul>"]
    return PAGE.format(
        title=escape(findings.title), summary=escape(findings.summary), body="\n".join(body)
    )


def _section(section: Section) -> str:
    pictures = []
    for chart in section.charts:
        for y in chart.ys:
            picture = base64.b64encode(draw(chart, section.table, y)).decode()
            words = escape(f"{y} by {chart.x}: {better_way(y)}")
            pictures.append(f'<img alt="{words}" src="data:image/svg+xml;base64,{picture}">')
    table = readable(section.table).rename(columns=_with_arrow)
    return "\n".join(
        [
            f"<h2>{escape(section.title)}</h2>",
            f"<p>{escape(section.text)}</p>",
            f'<div class="charts">{"".join(pictures)}</div>',
            f'<div class="table" tabindex="0">{table.to_html(index=False, border=0)}</div>',
        ]
    )


def _with_arrow(column: str) -> str:
    if column not in MEANINGS:
        return column
    return f"{column} {'↓' if is_lower_better(column) else '↑'}"
