"""The plain counts that a method for the next item or basket has to beat."""

from collections.abc import Iterable

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, from_scipy, pair_keys, stack
from graphrec.engine.ranking import RowSums
from graphrec.model.history import WEIGHTINGS
from graphrec.model.model import ModelReader
from graphrec.model.specs import HISTORY
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.results import Path
from graphrec.signals.base import Explaining, Fit, Queries, Scores, Signal
from graphrec.signals.item_rows import ItemRows


class Transitions(ItemRows):
    """A first-order Markov chain: each item's share of what came in the basket after another's."""

    name = "transitions"
    table = TableSpec("transitions", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        return dict.fromkeys(WEIGHTINGS, 0.0) | {"last": 1.0}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        shop, n_items = data.shop, data.n_items
        taken = shop.keeping(shop.event_weights > 0)
        keys, basket_of = np.unique(
            pair_keys(taken.events.users, taken.baskets_ago), return_inverse=True
        )
        baskets = csr_from(basket_of, taken.events.items, 1, len(keys)).to_scipy(n_items).sign()
        later = np.flatnonzero(np.diff(keys) == 1)
        before, after = baskets[later + 1].T.tocsr(), baskets[later]

        def block(first: int, stop: int) -> Csr:
            counts = from_scipy(before[first:stop] @ after)
            shares = counts.with_data(counts.data / counts.totals()[counts.row_ids])
            # Of equal counts, the better-selling item's is kept.
            ties = data.buyers[counts.indices] / (float(data.buyers.max()) + 1)
            weights = counts.data + ties.astype(float)
            return shares.where(counts.is_heaviest(weights, data.settings.links))

        links = stack(data.workers.map_blocks("Counting steps", block, n_items, 256))
        return Fit({cls.table: cls.table.from_csr(links)})

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [("next", "People who took “{}” took this next.")] * len(entries)


class Frequency(Signal):
    """A user's own items, by how often they took each."""

    name = "frequency"

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        return {"share": 1.0}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        """Histories whose `share` does not fade: it is the item's share of the user's events."""
        facts, history = data.facts, data.history
        counts = facts.given.with_data(
            np.bincount(facts.pair_of_events, facts.event_weights.clip(0))
        )
        shares = counts.data / np.maximum(counts.totals(), 1)[counts.row_ids]
        pairs = np.searchsorted(
            pair_keys(counts.row_ids, counts.indices), pair_keys(history.row_ids, history["item"])
        )
        columns = {**history.columns, "share": shares[pairs]}
        return Fit({HISTORY: HISTORY.table(history.indptr, **columns)})

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        if not queries.allow_repeats:
            return Scores()
        history = queries.history
        shares = history["share"] * (history["like"] > 0)
        indptr, own = np.arange(history.n_rows + 1), np.full(history.n_rows, weights[0])
        starts, stops = history.indptr[:-1], history.indptr[1:]
        return Scores(RowSums(indptr, starts, stops, own, history["item"], shares))

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        _, _, items, shares = asked.shares
        for share, name in zip(shares.tolist(), asked.names.item(items), strict=True):
            yield Path("again", share, "You chose it before.", item_id=name.id)
