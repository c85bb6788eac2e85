"""A user's own items: those that they keep coming back to, and those that are due again."""

from collections.abc import Iterable

import numpy as np

from graphrec.core.sparse import Floats, run_starts
from graphrec.engine.ranking import RowSums
from graphrec.model.facts import Facts
from graphrec.model.model import ModelReader
from graphrec.model.specs import CLOCK
from graphrec.model.tables import Scope, TableSpec
from graphrec.model.training import TrainingData
from graphrec.results import Path
from graphrec.signals.base import Explaining, Fit, Queries, Scores, Signal

# The share of an item's buyers who came back for it, and how soon they did, in milliseconds.
REPEATS = TableSpec(
    "repeats",
    Scope.ITEM_VALUES,
    {"rate": "f4", "interval": "f4", "is_repeated": "?"},
    defaults={"interval": 1},
)
# An item's own figures count as much as the shop's after this many buyers, and this many repeats.
PRIOR_BUYERS, PRIOR_REPEATS = 5, 2
PARTS = ("rate", "share", "share squared", "due", "due share", "last", "2 steps")


class Repeats(Signal):
    name = "repeats"
    words = "You chose it before, and people come back to it."

    @classmethod
    def for_shop(cls, facts: Facts) -> type[Signal] | None:
        return cls if (facts.pairs.counts > 1).any() else None

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        of_time = dict.fromkeys(PARTS[3:], 0.3 * data.shop.is_ordered)
        return dict.fromkeys(PARTS[:3], 0.3) | of_time

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        shop = data.shop
        came_back = shop.pairs.counts > 1
        returners = np.bincount(shop.pairs.items, came_back, data.n_items)
        rates = (returners + PRIOR_BUYERS * came_back.mean()) / (data.buyers + PRIOR_BUYERS)
        intervals = _intervals(shop, data.n_items)
        table = REPEATS.table(rate=rates, interval=intervals, is_repeated=returners > 0)
        return Fit({REPEATS: table})

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        history, table = queries.history, model.table(REPEATS)
        items, share = history["item"], history["share"]
        rate = table["rate"][items]
        newest = history["at"][history.indptr[history.row_ids]]
        elapsed = np.fmax(newest, model.table(CLOCK)["now"]) - history["at"]
        due = _due(np.nan_to_num(elapsed / table["interval"][items], nan=1))
        steps = history["step"]
        parts = (
            rate,
            share * rate,
            share**2,
            due * rate,
            due * share,
            steps == 0,
            np.exp2(-steps / 2),
        )
        data = (weights @ np.array(parts) * history["like"]).astype(np.float32)
        indptr = np.arange(history.n_rows + 1)
        ones = np.ones(history.n_rows)
        return Scores(RowSums(indptr, history.indptr[:-1], history.indptr[1:], ones, items, data))

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        _, _, items, shares = asked.shares
        for share, name in zip(shares.tolist(), asked.names.item(items), strict=True):
            yield Path("again", share, self.words, item_id=name.id)


class Due(Repeats):
    """For the list `again`: by how due each item is."""

    words = "You have had it before, and may need it again."
    weights = np.array([part in ("due", "due share") for part in PARTS], float)

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        sums = super().score(model, queries, weights).sums
        # What was bought just now is not due, and comes last.
        return Scores(sums._replace(data=np.maximum(sums.data, np.float32(1e-6))))


def _due(intervals_passed: Floats) -> Floats:
    """From 0 at a purchase to 1 after its usual interval, and then slowly down, as people lapse."""
    return np.asarray(2 * intervals_passed / (1 + intervals_passed**2))


def _intervals(shop: Facts, n_items: int) -> Floats:
    """The geometric mean of each item's gaps. Each buyer counts once, however often they came."""
    repeated = np.flatnonzero(shop.pairs.counts[shop.pair_of_events] > 1)
    pairs, times = shop.pair_of_events[repeated], shop.events.at[repeated]
    order = np.lexsort((times, pairs))
    gaps = np.diff(times[order])
    is_gap = (np.diff(pairs[order]) == 0) & (gaps > 0)
    if not is_gap.any():
        return np.ones(n_items)
    logs, pairs = np.log(gaps[is_gap]), pairs[order][1:][is_gap]
    bounds = run_starts(pairs)
    of_buyers = np.add.reduceat(logs, bounds[:-1]) / np.diff(bounds)
    items = shop.pairs.items[pairs[bounds[:-1]]]
    totals = np.bincount(items, of_buyers, n_items) + PRIOR_REPEATS * np.median(of_buyers)
    return np.asarray(np.exp(totals / (np.bincount(items, minlength=n_items) + PRIOR_REPEATS)))
