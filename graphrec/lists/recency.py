"""What sells now, and what has just come in."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from time import monotonic
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints, Mask
from graphrec.core.times import DAY, latest_time, now
from graphrec.engine.ranking import ItemWeights, RowSums
from graphrec.model.model import ModelReader
from graphrec.model.specs import FIRST_EVENTS
from graphrec.results import Path
from graphrec.signals.base import Explaining, Queries, Scorer, Scores, Scoring
from graphrec.signals.popularity import ITEM_STATISTICS
from graphrec.snapshot.sales import Sales
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.fields import read_listing_times

# An item has had its chance after so long, or once a build finds so many buyers.
NEW_FOR, ENOUGH_BUYERS = 30 * DAY, 5
# So many sales take milliseconds to count, and so are not counted again for each event.
MANY_SALES, RECOUNT_SECONDS = 20_000, 1.0
_ARRIVAL_NAME = re.compile(r"add|creat|publish|releas|launch|arriv|listed|since|first|^date$")


class SameForAll(Scorer):
    """A score for each of some items, whoever asks."""

    def __init__(self, kind: str, words: str, items: Ints, scores: Floats) -> None:
        self._kind, self._words = kind, words
        ends = np.array([0]), np.array([len(items)])
        self._sums = RowSums(
            np.arange(2), *ends, np.ones(1), items.astype(np.int32), scores.astype(np.float32)
        )

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        return Scores(self._sums)

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        return (Path(self._kind, share, self._words) for share in asked.shares.shares.tolist())

    def scoring(self, snapshot: Snapshot) -> Scoring:
        ones = np.ones(len(snapshot.stock.keys), np.float32)
        return Scoring([(self, ones[:0])], ItemWeights(ones, np.zeros_like(ones)))


def trending(snapshot: Snapshot, seconds: int) -> Scoring:
    """An item's score is its number of customers in the window, each by their weightiest event."""
    recent, window = snapshot.sales, seconds * 1000
    sales = recent.covering(snapshot.build, window)
    last = snapshot.stock.remembered(("trending", seconds), list[tuple[Sales, Scoring, float]])
    for known, scoring, counted_at in last:
        is_recent = len(sales.items) > MANY_SALES and monotonic() < counted_at + RECOUNT_SECONDS
        if known is sales or is_recent:
            return scoring
    keys, totals = recent.totals(sales, window)
    items = snapshot.stock.find(keys)
    scorer = SameForAll("trending", "It is selling now.", items[items >= 0], totals[items >= 0])
    scoring = scorer.scoring(snapshot)
    last[:] = [(sales, scoring, monotonic())]
    return scoring


def newest(snapshot: Snapshot) -> Scoring:
    """An item's score is 1 / (1 + its age in days), counted back from the newest."""

    def compute() -> Scoring:
        times = _arrivals(snapshot).times
        items = np.flatnonzero(~np.isnan(times))
        ages = (times[items].max(initial=-np.inf) - times[items]) / DAY
        scorer = SameForAll("newest", "It is one of the latest arrivals.", items, 1 / (1 + ages))
        return scorer.scoring(snapshot)

    return snapshot.stock.remembered("newest", compute)


def awaiting_their_chance(snapshot: Snapshot) -> list[Mask]:
    """The items that have come lately and have few buyers. Then the unsold of a first catalogue,
    whose age is unknown, for as long after it was loaded.
    """

    def compute() -> list[Mask]:
        model, (times, listed) = snapshot.ranker.model, _arrivals(snapshot)
        if not model.has(ITEM_STATISTICS):
            return []
        buyers = model.table(ITEM_STATISTICS)["buyers"]
        buyers = np.pad(buyers, (0, len(times) - len(buyers)))
        today = now() if np.isnan(snapshot.clock) else snapshot.clock
        is_recent = (times > today - NEW_FOR) & (buyers < ENOUGH_BUYERS)
        is_unsold = np.isnan(times) & (buyers == 0) & (listed > now() - NEW_FOR)
        return [mask for mask in (is_recent, is_unsold) if mask.any()]

    return snapshot.stock.remembered(("new", now() // DAY), compute)


class _Arrivals(NamedTuple):
    """When each item came in, and when a catalogue first listed it, or NaN."""

    times: Floats
    listed: Floats


def _arrivals(snapshot: Snapshot) -> _Arrivals:
    """The catalogue's date, or else the earlier of an item's first event and its first listing.

    The first catalogue has all that the shop had by then, so its listing says nothing.
    """

    def compute() -> _Arrivals:
        stock, model = snapshot.stock, snapshot.ranker.model
        listed, firsts = np.full((2, len(stock.keys)), np.nan)
        keys, times = read_listing_times(snapshot.database)
        items = stock.find(keys)
        listed[items[items >= 0]] = times[items >= 0]
        if model.has(FIRST_EVENTS):
            firsts[: len(model.items)] = model.table(FIRST_EVENTS)["at"]
        found = np.fmin(firsts, np.where(listed > times.min(initial=np.inf), listed, np.nan))
        later = found[model.items.n_built :]
        later[np.isnan(later)] = snapshot.build.started
        stated = _stated_arrivals(snapshot)
        return _Arrivals(np.where(stated <= latest_time(), stated, found), listed)

    return snapshot.stock.remembered("arrivals", compute)


def _stated_arrivals(snapshot: Snapshot) -> Floats:
    fields, keys = snapshot.directory.fields, snapshot.stock.keys
    types = fields.columns().types
    dates = (name for name in fields.names() if types.get(name, "").startswith("date"))
    if (name := next(filter(_ARRIVAL_NAME.search, dates), None)) is None:
        return np.full(len(keys), np.nan)
    return np.array(list(map(_milliseconds, map(fields.cells(name).get, keys.tolist()))), float)


def _milliseconds(cell: object) -> float:
    if not isinstance(cell, date):
        return np.nan
    day = datetime(cell.year, cell.month, cell.day, tzinfo=UTC)
    return (cell if isinstance(cell, datetime) else day).timestamp() * 1000
