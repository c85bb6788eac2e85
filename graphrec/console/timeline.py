"""Events over time, as stacked bars."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from graphrec.store.summaries import DailyEvents

# The most days that each length of bar serves, its name, pandas' code for it, and its label.
PERIODS = (
    (70, "day", "D", "%d %b %Y"),
    (500, "week", "W", "%d %b %Y"),
    (2500, "month", "M", "%b %Y"),
    (np.inf, "year", "Y", "%Y"),
)
MOST_KINDS = 4
NO_KIND, OTHER_KINDS = "purchases and ratings", "other kinds"
# A few stray dates must not squeeze all others into one bar.
STRAY_SHARE = 0.005


class Bar(NamedTuple):
    label: str
    counts: list[int]


class Timeline(NamedTuple):
    """Counts are estimates if `share` is below 1. `strays` lie far outside the bars' dates."""

    period: str
    kinds: list[str]
    bars: list[Bar]
    highest: int
    total: int
    strays: int
    share: float


def timeline_of(events: DailyEvents) -> Timeline | None:
    if not events.rows:
        return None
    table = pd.DataFrame(events.rows, columns=["day", "kind", "events"])
    table["events"] /= events.share
    first, last = np.quantile(
        table["day"], [STRAY_SHARE, 1 - STRAY_SHARE], weights=table["events"], method="inverted_cdf"
    )
    margin = (last - first) / 2 + 7
    shown = table[table["day"].between(first - margin, last + margin)]
    days = shown["day"].max() - shown["day"].min()
    name, code, form = next(period[1:] for period in PERIODS if days <= period[0])
    kinds = shown["kind"].replace("", NO_KIND)
    ranked = list(shown["events"].groupby(kinds).sum().sort_values(ascending=False).index)
    if len(ranked) > MOST_KINDS:
        ranked = [*ranked[: MOST_KINDS - 1], OTHER_KINDS]
    periods = pd.to_datetime(shown["day"], unit="D").dt.to_period(code)
    every = pd.period_range(periods.min(), periods.max())
    sums = shown["events"].groupby([periods, kinds.where(kinds.isin(ranked), OTHER_KINDS)]).sum()
    counts = sums.unstack().reindex(index=every, columns=ranked).fillna(0).round().astype(int)
    labels = [period.start_time.strftime(form).lstrip("0") for period in every]
    bars = list(map(Bar, labels, counts.to_numpy().tolist(), strict=True))
    total, strays = round(shown["events"].sum()), round(table["events"].drop(shown.index).sum())
    highest = max(sum(bar.counts) for bar in bars)
    return Timeline(name, ranked, bars, highest, total, strays, events.share)
