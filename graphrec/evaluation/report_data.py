"""What a report is made of, and how tables of metrics read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from graphrec.core.significance import SIGNIFICANCE
from graphrec.evaluation import groups
from graphrec.evaluation.experiment import Evaluation
from graphrec.evaluation.protocol import RATING_METRICS
from graphrec.evaluation.report_summary import best_of

LEGEND = (
    "± is the reach of a 95% confidence interval over users. * marks the best of a column, and "
    "any that a paired test cannot tell from it (Holm-corrected, at 5%)."
)


@dataclass(frozen=True)
class Chart:
    """A panel for each of `ys`, with a line or a colour for each value of `series`."""

    kind: Literal["bars", "lines"]
    x: str
    ys: Sequence[str]
    series: str | None = None


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: pd.DataFrame
    charts: Sequence[Chart] = ()
    summary: str = ""


@dataclass(frozen=True)
class Findings:
    title: str
    notes: Sequence[str]
    sections: Sequence[Section]

    @property
    def table(self) -> pd.DataFrame:
        return self.sections[0].table

    @property
    def summary(self) -> str:
        """What is best, and how sure that is."""
        return self.sections[0].summary


def headline_metrics(metrics: Sequence[str]) -> list[str]:
    """The first metric of lists and the first of ratings. One of accuracy goes before others."""
    metrics = sorted(metrics, key=lambda metric: metric in ("coverage", "novelty"))
    firsts = {metric in RATING_METRICS: metric for metric in reversed(metrics)}
    return [firsts[kind] for kind in sorted(firsts)]


def findings_of(evaluation: Evaluation) -> Findings:
    table, metrics = evaluation.table, evaluation.metrics
    headline = headline_metrics(metrics)
    sections: list[Section] = []
    rule = "Each held-out item counts as a right answer."
    if (least := evaluation.min_rating) is not None:
        rule = (
            f"Only a held-out item rated {least:g} or more counts as a right answer, and lists are "
            "scored for the users who have one."
        )
    if "rated_users" in table:
        rule += (
            " Predicted ratings are scored on all held-out ratings, for the users in rated_users."
        )
    parts = {
        groups.SEEN: ("Users seen in training", rule),
        groups.VISITORS: (
            "Visitors",
            f"Each is known only by the history of their session. {rule}",
        ),
        groups.UNSEEN: ("Users unseen in training", "They get the visitor's list: best-sellers."),
        groups.ACTIVITY: ("By activity", "Seen users, by how many items they have in training."),
        groups.GAP: ("By gap", "Held-out items, by when they follow the user's last earlier one."),
        groups.CONCEPT: (
            "By concept",
            "Seen users' held-out items of one concept, in whole lists.",
        ),
    }
    for prefix, (title, text) in parts.items():
        rows = table[table["group"].str.startswith(prefix)]
        if len(rows) and prefix in (groups.SEEN, groups.VISITORS, groups.UNSEEN):
            rows = rows.sort_values(
                headline[0], ascending=headline[0] in RATING_METRICS, kind="stable"
            )
            drawn = [*headline, *(m for m in ("coverage", "novelty") if m in metrics)]
            charts = [Chart("bars", "method", list(dict.fromkeys(drawn)))] if not sections else []
            summary = " ".join(best_of(rows, metric) for metric in headline)
            sections.append(Section(title, text, rows.drop(columns="group"), charts, summary))
        elif len(rows):
            rows = rows.assign(group=rows["group"].str.removeprefix(prefix))
            kept = rows.filter(
                regex=f"^(group|method|(rated_)?users|({'|'.join(headline)})(_low|_high|_p)?)$"
            )
            kind: Any = "lines" if prefix == groups.ACTIVITY else "bars"
            sections.append(Section(title, text, kept, [Chart(kind, "group", headline, "method")]))
    return Findings("Evaluation", evaluation.notes, sections)


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Texts for people: each metric with its interval and its mark, in one cell."""
    cells: dict[str, list[str]] = {}
    for name in table.columns:
        metric, _, part = name.rpartition("_")
        if part in ("low", "high", "p") and metric in table:
            continue
        cells[name] = [_number(name, value) for value in table[name]]
        if f"{name}_high" in table:
            reaches = table[f"{name}_high"] - table[name]
            cells[name] = [
                cell if pd.isna(reach) else f"{cell} ±{_number(name, reach).removeprefix('0')}"
                for cell, reach in zip(cells[name], reaches, strict=True)
            ]
        if f"{name}_p" in table and table[f"{name}_p"].notna().any():
            marked = table[name].notna() & ~(table[f"{name}_p"] < SIGNIFICANCE)
            cells[name] = [c + "* "[not m] for c, m in zip(cells[name], marked, strict=True)]
    return pd.DataFrame(cells)


def _number(column: str, value: Any) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if pd.isna(value):
        return ""
    if column in ("mu", "alpha", "beta", "rho", "noise"):
        return f"{value:g}"
    return f"{value:.2f}" if column == "novelty" or column.endswith("seconds") else f"{value:.4f}"
