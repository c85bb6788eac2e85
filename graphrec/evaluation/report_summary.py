"""The sentence that opens a report: what is best, and how sure that is."""

from collections.abc import Hashable, Mapping, Sequence

import pandas as pd

from graphrec.core.significance import SIGNIFICANCE
from graphrec.evaluation.metric_meanings import is_lower_better

MOST_NAMED = 3


def best_of(table: pd.DataFrame, metric: str, names: Sequence[str] = ("method",)) -> str:
    """Rows go by the columns `names`, and have been tested against the best one."""
    rows = _best_first(table, metric)
    if not len(rows):
        return f"No method has a value for {metric}."
    labels = [_label(row, names) for row in rows.to_dict("records")]
    best = f"{rows[metric].iloc[0]:.4f}"
    if len(rows) == 1:
        return f"{labels[0]} has {best} on {metric}, and nothing to be compared with."
    lead = f"{labels[0]} is best on {metric}, with {best} against "
    lead += f"{rows[metric].iloc[1]:.4f} for {labels[1]}"
    if rows[metric].iloc[0] == rows[metric].iloc[1]:
        return f"{labels[0]} shares the best {metric}, {best}, with {labels[1]}, so none leads."
    p_values = _p_values(rows, metric)
    if p_values.isna().all():
        return f"{lead}, but no test tells whether that is chance."
    tied = [label for label, p in zip(labels[1:], p_values, strict=True) if not p < SIGNIFICANCE]
    if tied:
        return f"{lead}, but a paired test cannot tell it from {_listed(tied)}."
    p = "p < 0.001" if p_values.max() < 0.001 else f"p = {p_values.max():.2g}"
    others = " over every other" if len(rows) > 2 else ""
    return f"{lead}, and its lead{others} is unlikely to be chance ({p})."


def best_within(table: pd.DataFrame, metric: str, column: str, cases: str) -> str:
    """Where methods are compared for each value of `column`. `cases` names those values."""
    groups = [_best_first(rows, metric) for _, rows in table.groupby(column, sort=False)]
    leads = pd.DataFrame(
        [
            (rows["method"].iloc[0], (_p_values(rows, metric) < SIGNIFICANCE).all())
            for rows in groups
            if len(rows) > 1
        ],
        columns=["method", "is_clear"],
    )
    if not len(leads):
        return f"No two methods have a value for {metric}."
    wins = leads.groupby("method", sort=False)["is_clear"].agg(["size", "sum"])
    method, (count, clear) = next(wins.sort_values(["size", "sum"], ascending=False).iterrows())
    return (
        f"{method} is best on {metric} for {count} of {len(leads)} {cases}, and a paired test "
        f"tells it from every other method for {clear or 'none'} of them."
    )


def _best_first(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Of equals, the one that the others were tested against comes first."""
    rows = table.dropna(subset=metric)
    if f"{metric}_p" in rows:
        rows = rows.sort_values(f"{metric}_p", na_position="first")
    return rows.sort_values(metric, ascending=is_lower_better(metric), kind="stable")


def _p_values(rows: pd.DataFrame, metric: str) -> pd.Series[float]:
    return rows.reindex(columns=[f"{metric}_p"]).iloc[1:, 0]


def _label(row: Mapping[Hashable, object], names: Sequence[str]) -> str:
    settings = " ".join(f"{name}={row[name]}" for name in names if name != "method")
    if "method" not in names:
        return settings
    return f"{row['method']} with {settings}" if settings else str(row["method"])


def _listed(labels: list[str]) -> str:
    if len(labels) > MOST_NAMED:
        return f"{len(labels)} others"
    return " or ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))
